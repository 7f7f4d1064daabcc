// The state of one editor session: its open documents, their programs, their proofs, and the
// diagnostics that the editor has been sent.
#pragma once

#include "driver/lsp/proof.h"

#include <list>

namespace kc::lsp {

class Session {
public:
  Session(driver::CompileOptions options, EventQueue &events)
      : options_(std::move(options)), events_(events) {}

  Workspace workspace;
  /// The client can show the progress of a proof, and cancel it.
  bool reportsProgress = false;

  /// Opens the document, or replaces its text.
  void setText(const std::string &uri, const Json &version, std::string text);
  void close(const std::string &uri);

  /// The program of a file as it now stands; null for an unknown file.
  std::shared_ptr<Snapshot> snapshotOf(const std::string &path);
  /// The protocol's Location, for a visible range.
  Json locationJson(Snapshot &snapshot, Range range) const;
  /// The Locations, in any program, that name what the document names at `offset`.
  Json references(const std::string &document, Snapshot &here, uint32_t offset,
                  bool withDefinition);

  /// Sends the diagnostics that have changed.
  void publish();

  void startProof(const std::string &path);
  void cancelProof(const std::string &progressToken);
  void collectProofs();

private:
  // NOLINTNEXTLINE(bugprone-exception-escape): making a null Json throws nothing.
  struct Document {
    /// As the client spells it.
    std::string uri;
    Json version;
    bool awaitsDiagnostics = false;
    std::shared_ptr<Snapshot> snapshot;
    /// Stands while its files do.
    std::shared_ptr<Snapshot> proved;
  };
  struct RunningProof {
    std::string token;
    std::unique_ptr<Proof> proof;
  };

  std::string uriOf(const std::string &path) const;
  Json diagnosticJson(Snapshot &snapshot, const Diagnostic &diagnostic) const;
  Json diagnosticsOf(Snapshot &snapshot, const std::string &path) const;
  void send(const std::string &path, const Json &diagnostics);
  void cancelProofsThatRead(const std::string &path);

  driver::CompileOptions options_;
  EventQueue &events_;
  std::map<std::string, Document> documents_;
  /// The last list that was sent for each path, unless it was empty.
  std::map<std::string, Json> published_;
  /// Freeing a large program takes a while, so that waits until the diagnostics are sent.
  std::vector<std::shared_ptr<Snapshot>> retired_;
  std::list<RunningProof> proofs_;
  unsigned proofCount_ = 0;
};

/// What the workspace calls the document.
std::string pathOfDocument(const std::string &uri);

} // namespace kc::lsp
