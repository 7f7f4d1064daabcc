// Takes one message at a time and hands it to its method. Only proofs run on other threads.
#include "driver/lsp/server.h"

#include "ast/support/text.h"
#include "driver/lsp/features.h"
#include "driver/lsp/message.h"
#include "driver/lsp/session.h"
#include "driver/lsp/uri.h"

#include <llvm/ADT/StringSwitch.h>

namespace kc::lsp {
namespace {

Position positionIn(const Value &position) {
  return {position.at("line").natural(), position.at("character").natural()};
}

const std::string &uriIn(const Value &params) {
  return params.at("textDocument").at("uri").string();
}

Json capabilities() {
  constexpr int incremental = 2;
  const Json folders = Json::object({{"supported", true}, {"changeNotifications", true}});
  return Json::object(
      {{"positionEncoding", "utf-16"},
       {"textDocumentSync",
        Json::object({{"openClose", true}, {"change", incremental}, {"save", Json::object()}})},
       {"hoverProvider", true},
       {"definitionProvider", true},
       {"referencesProvider", true},
       {"documentSymbolProvider", true},
       {"completionProvider", Json::object({{"triggerCharacters", Json::array({".", ">", "@"})}})},
       {"semanticTokensProvider",
        Json::object({{"legend", semanticTokensLegend()}, {"full", true}})},
       {"inlayHintProvider", true},
       {"workspace", Json::object({{"workspaceFolders", folders}})}});
}

/// The document that a request is about.
struct Target {
  std::string path;
  std::shared_ptr<Snapshot> snapshot;
  const SourceFile *source;

  uint32_t offsetOf(const Value &position) const {
    return snapshot->offsetOf(*source, positionIn(position));
  }
};

class Server {
public:
  Server(const driver::CompileOptions &options, EventQueue &events)
      : events_(events), session_(options, events) {}

  int run();

private:
  enum class State : uint8_t { New, Running, ShutDown };
  using Request = Json (Server::*)(const Value &params);
  using Notification = void (Server::*)(const Value &params);

  void handle(const std::string &text);
  Json answer(const std::string &method, const Value &params);
  void notice(const std::string &method, const Value &params);
  void publishIfStale();
  Target targetOf(const Value &params);

  Json initialize(const Value &params);
  Json shutdown(const Value &);
  Json hover(const Value &params);
  Json definition(const Value &params);
  Json references(const Value &params);
  Json documentSymbols(const Value &params);
  Json completion(const Value &params);
  Json semanticTokens(const Value &params);
  Json inlayHints(const Value &params);

  void initialized(const Value &);
  void didOpen(const Value &params);
  void didChange(const Value &params);
  void didSave(const Value &params);
  void didClose(const Value &params);
  void didChangeFiles(const Value &params);
  void cancelProgress(const Value &params);

  EventQueue &events_;
  Session session_;
  State state_ = State::New;
  bool wasToldToExit_ = false;
  bool diagnosticsAreStale_ = false;
  bool provesOnSave_ = true;
  bool clientWatchesFiles_ = false;
};

int Server::run() {
  while (!wasToldToExit_) {
    // A burst of edits is compiled once, after its last one.
    if (events_.empty())
      publishIfStale();
    const Event event = events_.pop();
    switch (event.kind) {
    case Event::Kind::Message: handle(event.text); break;
    case Event::Kind::Malformed:
      sendError({}, static_cast<int>(ErrorCode::ParseError), event.text);
      break;
    case Event::Kind::ProofEnded: session_.collectProofs(); break;
    case Event::Kind::InputEnded: publishIfStale(); wasToldToExit_ = true;
    }
  }
  return state_ == State::ShutDown ? 0 : 1;
}

void Server::publishIfStale() {
  if (std::exchange(diagnosticsAreStale_, false))
    session_.publish();
}

void Server::handle(const std::string &text) {
  Json id;
  bool wantsAnswer = true;
  try {
    const Value message = Value::parse(text);
    id = message["id"].asId();
    const bool hasMethod = message["method"].is(Value::Kind::String);
    const bool isResponse =
        !message["result"].is(Value::Kind::Missing) || !message["error"].is(Value::Kind::Missing);
    if (!hasMethod && isResponse)
      return;
    if (!hasMethod)
      throw ProtocolError{ErrorCode::InvalidRequest, "a message is an object with a 'method'"};
    wantsAnswer = !message["id"].is(Value::Kind::Missing);
    if (wantsAnswer)
      sendResult(id, answer(message["method"].string(), message["params"]));
    else
      notice(message["method"].string(), message["params"]);
  } catch (const ProtocolError &error) {
    if (wantsAnswer)
      sendError(id, static_cast<int>(error.code), error.message);
    else
      sendLog(LogLevel::Error, error.message);
  }
}

Json Server::answer(const std::string &method, const Value &params) {
  if (state_ == State::New && method != "initialize")
    throw ProtocolError{ErrorCode::ServerNotInitialized, "'initialize' must come first"};
  if (state_ == State::ShutDown || (state_ == State::Running && method == "initialize"))
    throw ProtocolError{ErrorCode::InvalidRequest, "it is too late for '" + method + "'"};
  const Request request = llvm::StringSwitch<Request>(method)
                              .Case("initialize", &Server::initialize)
                              .Case("shutdown", &Server::shutdown)
                              .Case("textDocument/hover", &Server::hover)
                              .Case("textDocument/definition", &Server::definition)
                              .Case("textDocument/references", &Server::references)
                              .Case("textDocument/documentSymbol", &Server::documentSymbols)
                              .Case("textDocument/completion", &Server::completion)
                              .Case("textDocument/semanticTokens/full", &Server::semanticTokens)
                              .Case("textDocument/inlayHint", &Server::inlayHints)
                              .Default(nullptr);
  if (!request)
    throw ProtocolError{ErrorCode::MethodNotFound, "kc has no method '" + method + "'"};
  publishIfStale();
  return (this->*request)(params);
}

void Server::notice(const std::string &method, const Value &params) {
  wasToldToExit_ = method == "exit";
  const Notification notification =
      llvm::StringSwitch<Notification>(method)
          .Case("initialized", &Server::initialized)
          .Case("textDocument/didOpen", &Server::didOpen)
          .Case("textDocument/didChange", &Server::didChange)
          .Case("textDocument/didSave", &Server::didSave)
          .Case("textDocument/didClose", &Server::didClose)
          .Case("workspace/didChangeWatchedFiles", &Server::didChangeFiles)
          .Case("workspace/didChangeWorkspaceFolders", &Server::didChangeFiles)
          .Case("window/workDoneProgress/cancel", &Server::cancelProgress)
          .Default(nullptr);
  if (!notification || state_ != State::Running)
    return;
  (this->*notification)(params);
  diagnosticsAreStale_ = true;
}

Target Server::targetOf(const Value &params) {
  std::string path = pathOfDocument(uriIn(params));
  std::shared_ptr<Snapshot> snapshot = session_.snapshotOf(path);
  const SourceFile *source = snapshot ? snapshot->sourceAt(path) : nullptr;
  if (!source || source->hasPlaces())
    throw ProtocolError{ErrorCode::InvalidParams, uriIn(params) + " is not an open .ir document"};
  return {std::move(path), std::move(snapshot), source};
}

Json Server::initialize(const Value &params) {
  const auto addFolder = [&](const Value &uri) {
    if (uri.is(Value::Kind::String))
      if (const std::optional<std::string> path = pathOfUri(uri.string()))
        session_.workspace.addFolder(*path);
  };
  addFolder(params["rootUri"]);
  for (const Value &folder : params["workspaceFolders"].items())
    addFolder(folder["uri"]);
  session_.reportsProgress = params["capabilities"]["window"]["workDoneProgress"].isTrue();
  clientWatchesFiles_ =
      params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"].isTrue();
  const Value &proves = params["initializationOptions"]["proveOnSave"];
  provesOnSave_ = !proves.is(Value::Kind::Boolean) || proves.isTrue();
  session_.workspace.rescan();
  state_ = State::Running;
  return Json::object({{"capabilities", capabilities()},
                       {"serverInfo", Json::object({{"name", "kc"}, {"version", KC_VERSION}})}});
}

Json Server::shutdown(const Value &) {
  state_ = State::ShutDown;
  return {};
}

Json Server::hover(const Value &params) {
  const Target target = targetOf(params);
  return lsp::hover(*target.snapshot, target.offsetOf(params.at("position")));
}

Json Server::definition(const Value &params) {
  const Target target = targetOf(params);
  const Range place = target.snapshot->definitionAt(target.offsetOf(params.at("position")));
  return target.snapshot->isVisible(place) ? session_.locationJson(*target.snapshot, place)
                                           : Json();
}

Json Server::references(const Value &params) {
  const Target target = targetOf(params);
  const auto wanted = target.snapshot->referenceAt(target.offsetOf(params.at("position")));
  Json locations = Json::array();
  if (!wanted || !wanted->definition.known())
    return locations;
  // Each program has offsets of its own, so a definition is known by its place in its file.
  const SourceFile &home = *target.snapshot->sources().fileOf(wanted->definition);
  const bool isLocal =
      wanted->kind == Reference::Kind::Local || wanted->kind == Reference::Kind::Parameter;
  const bool staysHere = isLocal || !session_.workspace.find(home.path());
  const bool withDefinition = params["context"]["includeDeclaration"].isTrue();
  for (const std::string &path :
       staysHere ? std::vector{target.path} : session_.workspace.usersOf(home.path())) {
    const std::shared_ptr<Snapshot> snapshot = session_.snapshotOf(path);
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
      locations.push(session_.locationJson(*snapshot, reference->range));
  }
  return locations;
}

Json Server::documentSymbols(const Value &params) {
  const Target target = targetOf(params);
  return lsp::documentSymbols(*target.snapshot, *target.source);
}

Json Server::completion(const Value &params) {
  const Target target = targetOf(params);
  const uint32_t offset = target.offsetOf(params.at("position"));
  // `>` asks for completion only as the end of `->`.
  const Value &trigger = params["context"]["triggerCharacter"];
  if (trigger.is(Value::Kind::String) && trigger.string() == ">" &&
      !endsWith(target.source->text().take_front(offset - target.source->base()), "->"))
    return Json::array();
  return completions(*target.snapshot, offset);
}

Json Server::semanticTokens(const Value &params) {
  const Target target = targetOf(params);
  return lsp::semanticTokens(*target.snapshot, *target.source);
}

Json Server::inlayHints(const Value &params) {
  const Target target = targetOf(params);
  const Value &range = params.at("range");
  return lsp::inlayHints(*target.snapshot,
                         {target.offsetOf(range.at("start")), target.offsetOf(range.at("end"))});
}

void Server::initialized(const Value &) {
  if (!clientWatchesFiles_)
    return;
  const Json watchers = Json::array({Json::object({{"globPattern", "**/*.{ir,krml}"}})});
  const Json registration =
      Json::object({{"id", "kc/files"},
                    {"method", "workspace/didChangeWatchedFiles"},
                    {"registerOptions", Json::object({{"watchers", watchers}})}});
  sendRequest("kc/files", "client/registerCapability",
              Json::object({{"registrations", Json::array({registration})}}));
}

void Server::didOpen(const Value &params) {
  const Value &document = params.at("textDocument");
  session_.setText(uriIn(params), document["version"].asId(), document.at("text").string());
  session_.workspace.rescan();
}

void Server::didChange(const Value &params) {
  const auto file = session_.workspace.find(pathOfDocument(uriIn(params)));
  if (!file)
    throw ProtocolError{ErrorCode::InvalidParams, uriIn(params) + " is not open"};
  std::string text = file->text;
  for (const Value &change : params.at("contentChanges").items()) {
    size_t begin = 0;
    size_t end = text.size();
    if (const Value &range = change["range"]; range.is(Value::Kind::Object)) {
      const LineIndex lines(text);
      begin = lines.offsetOf(positionIn(range.at("start")));
      end = std::max<size_t>(begin, lines.offsetOf(positionIn(range.at("end"))));
    }
    text.replace(begin, end - begin, change.at("text").string());
  }
  session_.setText(uriIn(params), params["textDocument"]["version"].asId(), std::move(text));
}

void Server::didSave(const Value &params) {
  const std::string path = pathOfDocument(uriIn(params));
  session_.workspace.rescan();
  if (provesOnSave_ && session_.workspace.find(path))
    session_.startProof(path);
}

void Server::didClose(const Value &params) { session_.close(uriIn(params)); }

void Server::didChangeFiles(const Value &params) {
  for (const Value &folder : params["event"]["removed"].items())
    session_.workspace.removeFolder(pathOfDocument(folder.at("uri").string()));
  for (const Value &folder : params["event"]["added"].items())
    session_.workspace.addFolder(pathOfDocument(folder.at("uri").string()));
  session_.workspace.rescan();
}

void Server::cancelProgress(const Value &params) {
  session_.cancelProof(params.at("token").string());
}

} // namespace

int serve(const driver::CompileOptions &options) {
  const auto events = std::make_shared<EventQueue>();
  startReadingInput(events);
  return Server(options, *events).run();
}

} // namespace kc::lsp
