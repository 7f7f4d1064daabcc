#include "driver/lsp/session.h"

#include "driver/output/uri.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace kc::lsp {
namespace {

/// For one file; an editor slows down under more.
constexpr size_t mostDiagnostics = 500;

void sendProgress(const std::string &token, const Json &value) {
  sendNotification("$/progress", Json::object({{"token", token}, {"value", value}}));
}

} // namespace

std::string pathOfDocument(const std::string &uri) { return driver::pathOfUri(uri).value_or(uri); }

void Session::setText(const std::string &uri, const Json &version, std::string text) {
  const std::string path = pathOfDocument(uri);
  Document &document = documents_[path];
  document.uri = uri;
  document.version = version;
  document.awaitsDiagnostics = true;
  workspace.open(path, std::move(text));
  cancelProofsThatRead(path);
}

void Session::close(const std::string &uri) {
  const std::string path = pathOfDocument(uri);
  if (!documents_.contains(path))
    return;
  workspace.close(path);
  cancelProofsThatRead(path);
  send(path, Json::array());
  documents_.erase(path);
}

std::shared_ptr<Snapshot> Session::snapshotOf(const std::string &path) {
  Files files = workspace.programOf(path);
  if (files.empty())
    return nullptr;
  std::shared_ptr<Snapshot> snapshot;
  for (const auto &[other, document] : documents_)
    if (document.snapshot && document.snapshot->files == files)
      snapshot = document.snapshot;
  if (!snapshot) {
    driver::CompileOptions options = options_;
    options.verify.reset();
    snapshot = std::make_shared<Snapshot>(std::move(files), std::move(options));
  }
  const auto found = documents_.find(path);
  if (found == documents_.end() || found->second.snapshot == snapshot)
    return snapshot;
  std::shared_ptr<Snapshot> previous = std::exchange(found->second.snapshot, snapshot);
  if (previous && snapshot->hasSyntaxError())
    snapshot->lastWhole = previous->hasSyntaxError() ? previous->lastWhole : previous;
  retired_.push_back(std::move(previous));
  return snapshot;
}

std::string Session::uriOf(const std::string &path) const {
  const auto found = documents_.find(path);
  return found == documents_.end() ? driver::uriOfPath(path) : found->second.uri;
}

Json Session::locationJson(Snapshot &snapshot, Range range) const {
  return Json::object({{"uri", uriOf(snapshot.sources().fileOf(range)->path())},
                       {"range", snapshot.rangeJson(range)}});
}

Json Session::references(const std::string &document, Snapshot &here, uint32_t offset,
                         bool withDefinition) {
  const auto wanted = here.referenceAt(offset);
  Json locations = Json::array();
  if (!wanted || !wanted->definition.known())
    return locations;
  // Each program has offsets of its own, so a definition is known by its place in its file.
  const SourceFile &home = *here.sources().fileOf(wanted->definition);
  const bool isLocal =
      wanted->kind == Reference::Kind::Local || wanted->kind == Reference::Kind::Parameter;
  const bool staysHere = isLocal || !workspace.find(home.path());
  for (const std::string &path :
       staysHere ? std::vector{document} : workspace.usersOf(home.path())) {
    const std::shared_ptr<Snapshot> snapshot = snapshotOf(path);
    const SourceFile *homeThere = snapshot ? snapshot->sourceAt(home.path()) : nullptr;
    if (!homeThere)
      continue;
    const SourceFile *user = snapshot->sourceAt(path);
    const uint32_t definition = wanted->definition.begin - home.base() + homeThere->base();
    const auto isWanted = [&](const Reference &reference) {
      return reference.definition.begin == definition &&
             ir::contentsOf(*user).contains(reference.range.begin) &&
             (withDefinition || reference.range.begin != definition);
    };
    for (const Reference *reference : snapshot->references(isWanted))
      locations.push_back(locationJson(*snapshot, reference->range));
  }
  return locations;
}

Json Session::diagnosticJson(Snapshot &snapshot, const Diagnostic &diagnostic) const {
  std::string message = diagnostic.message;
  Json related = Json::array();
  for (const Note &note : diagnostic.notes)
    if (snapshot.isVisible(note.range))
      related.push_back(Json::object(
          {{"location", locationJson(snapshot, note.range)}, {"message", note.message}}));
    else
      message += fmt::format("\n{}: {}", snapshot.sources().describe(note.range), note.message);
  return Json::object({{"range", snapshot.rangeJson(diagnostic.range)},
                       {"severity", diagnostic.severity == Severity::Error ? 1 : 2},
                       {"code", nameOf(diagnostic.kind)},
                       {"source", "kc"},
                       {"message", message},
                       {"relatedInformation", related}});
}

Json Session::diagnosticsOf(Snapshot &snapshot, const std::string &path) const {
  const SourceFile *source = snapshot.sourceAt(path);
  Json list = Json::array();
  size_t count = 0;
  for (Diagnostic diagnostic : snapshot.diagnostics) {
    // An error that has no text to stand on goes at the top of each open document.
    if (!snapshot.isVisible(diagnostic.range) && diagnostic.severity == Severity::Error &&
        documents_.contains(path) && source) {
      diagnostic.message.insert(0, snapshot.sources().describe(diagnostic.range) + ": ");
      diagnostic.range = {source->base(), source->base()};
    }
    if (snapshot.isVisible(diagnostic.range) &&
        snapshot.sources().fileOf(diagnostic.range) == source && count++ < mostDiagnostics)
      list.push_back(diagnosticJson(snapshot, diagnostic));
  }
  return list;
}

void Session::send(const std::string &path, const Json &diagnostics) {
  Json params = Json::object({{"uri", uriOf(path)}, {"diagnostics", diagnostics}});
  if (const auto found = documents_.find(path); found != documents_.end()) {
    params["version"] = found->second.version;
    found->second.awaitsDiagnostics = false;
  }
  sendNotification("textDocument/publishDiagnostics", params);
  if (diagnostics.empty())
    published_.erase(path);
  else
    published_[path] = diagnostics;
}

void Session::publish() {
  // A file that is not open shows what the first program that holds it found.
  std::map<std::string, std::shared_ptr<Snapshot>> judges;
  for (const auto &[path, sent] : published_)
    judges[path] = nullptr;
  for (auto &[path, document] : documents_) {
    const std::shared_ptr<Snapshot> snapshot = snapshotOf(path);
    if (document.proved && document.proved->files != snapshot->files)
      document.proved = nullptr;
    for (const auto &file : snapshot->files)
      if (!isExtracted(file->path) && !judges[file->path])
        judges[file->path] = snapshot;
    judges[path] = document.proved ? document.proved : snapshot;
  }
  for (const auto &[path, snapshot] : judges) {
    const Json diagnostics = snapshot ? diagnosticsOf(*snapshot, path) : Json::array();
    const auto sent = published_.find(path);
    const auto document = documents_.find(path);
    if ((sent == published_.end() ? !diagnostics.empty() : diagnostics != sent->second) ||
        (document != documents_.end() && document->second.awaitsDiagnostics))
      send(path, diagnostics);
  }
  retired_.clear();
}

void Session::cancelProofsThatRead(const std::string &path) {
  for (RunningProof &running : proofs_)
    for (const auto &file : running.proof->files)
      if (file->path == path && file != workspace.find(path))
        running.proof->cancel();
}

void Session::startProof(const std::string &path) {
  for (RunningProof &running : proofs_)
    if (running.proof->path == path)
      running.proof->cancel();
  const std::string token = fmt::format("kc/proof/{}", ++proofCount_);
  if (reportsProgress) {
    sendRequest(token, "window/workDoneProgress/create", Json::object({{"token", token}}));
    sendProgress(token, Json::object({{"kind", "begin"},
                                      {"title", "Proving"},
                                      {"message", llvm::sys::path::filename(path)},
                                      {"cancellable", true}}));
  }
  proofs_.push_back(
      {token, std::make_unique<Proof>(path, workspace.programOf(path), options_, events_)});
}

void Session::cancelProof(const std::string &progressToken) {
  for (RunningProof &running : proofs_)
    if (running.token == progressToken)
      running.proof->cancel();
}

void Session::collectProofs() {
  proofs_.remove_if([&](const RunningProof &running) {
    const Proof &proof = *running.proof;
    if (!proof.hasEnded())
      return false;
    const auto document = documents_.find(proof.path);
    if (!proof.isCancelled() && document != documents_.end()) {
      document->second.proved = proof.outcome;
      document->second.awaitsDiagnostics = true;
      publish();
    }
    const std::string message = proof.isCancelled() ? "cancelled" : proof.summary;
    if (reportsProgress)
      sendProgress(running.token, Json::object({{"kind", "end"}, {"message", message}}));
    sendLog(LogLevel::Information, fmt::format("proof of {}: {}", proof.path, message));
    return true;
  });
}

} // namespace kc::lsp
