// Takes one message at a time and hands it to its method. Only proofs run on other threads.
#include "driver/lsp/server.h"

#include "ast/support/text.h"
#include "driver/lsp/features.h"
#include "driver/lsp/session.h"
#include "driver/output/uri.h"

#include <llvm/ADT/StringSwitch.h>

namespace kc::lsp {
namespace {

/// What the client sends. Unlike a Json, it is built with no recursion, however deep it is.
using Value = nlohmann::json;

/// Thrown to refuse the message in hand. So is a Value::exception, for a member that is missing or
/// of the wrong type.
struct ProtocolError {
  ErrorCode code;
  std::string message;
};

/// What a path such as "/context/triggerCharacter" leads to, or null.
const Value &optionalIn(const Value &value, const char *path) {
  static const Value missing;
  const Value::json_pointer pointer(path);
  return value.contains(pointer) ? value.at(pointer) : missing;
}

Position positionIn(const Value &position) {
  const auto natural = [&](const std::string &name) {
    if (!position.at(name).is_number_unsigned())
      throw ProtocolError{ErrorCode::InvalidParams, "'" + name + "' must be a natural number"};
    return static_cast<uint32_t>(std::min<uint64_t>(position.at(name).get<uint64_t>(), UINT32_MAX));
  };
  return {natural("line"), natural("character")};
}

std::string uriIn(const Value &params) { return params.at("textDocument").at("uri"); }

/// An id or a version, to be sent back.
Json labelIn(const Value &value, const char *path) {
  const Value &label = optionalIn(value, path);
  return label.is_string() || label.is_number_integer() ? Json(label) : Json();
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
    case Event::Kind::Malformed: sendError({}, ErrorCode::ParseError, event.text); break;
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
  const auto refuse = [&](ErrorCode code, llvm::StringRef reason) {
    wantsAnswer ? sendError(id, code, reason) : sendLog(LogLevel::Error, reason);
  };
  try {
    const Value message = Value::parse(text);
    id = labelIn(message, "/id");
    const Value &method = optionalIn(message, "/method");
    if (!method.is_string() && (message.contains("result") || message.contains("error")))
      return;
    if (!method.is_string())
      return refuse(ErrorCode::InvalidRequest, "a message is an object with a 'method'");
    wantsAnswer = message.contains("id");
    if (wantsAnswer)
      sendResult(id, answer(method, optionalIn(message, "/params")));
    else
      notice(method, optionalIn(message, "/params"));
  } catch (const ProtocolError &error) {
    refuse(error.code, error.message);
  } catch (const Value::parse_error &error) {
    refuse(ErrorCode::ParseError, error.what());
  } catch (const Value::exception &error) {
    refuse(ErrorCode::InvalidParams, error.what());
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
    if (uri.is_string())
      if (const std::optional<std::string> path = driver::pathOfUri(uri.get<std::string>()))
        session_.workspace.addFolder(*path);
  };
  addFolder(optionalIn(params, "/rootUri"));
  for (const Value &folder : optionalIn(params, "/workspaceFolders"))
    addFolder(optionalIn(folder, "/uri"));
  session_.reportsProgress = optionalIn(params, "/capabilities/window/workDoneProgress") == true;
  clientWatchesFiles_ =
      optionalIn(params, "/capabilities/workspace/didChangeWatchedFiles/dynamicRegistration") ==
      true;
  provesOnSave_ = optionalIn(params, "/initializationOptions/proveOnSave") != false;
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
  return session_.references(target.path, *target.snapshot, target.offsetOf(params.at("position")),
                             optionalIn(params, "/context/includeDeclaration") == true);
}

Json Server::documentSymbols(const Value &params) {
  const Target target = targetOf(params);
  return lsp::documentSymbols(*target.snapshot, *target.source);
}

Json Server::completion(const Value &params) {
  const Target target = targetOf(params);
  const uint32_t offset = target.offsetOf(params.at("position"));
  // `>` asks for completion only as the end of `->`.
  const Value &trigger = optionalIn(params, "/context/triggerCharacter");
  if (trigger == ">" &&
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
  session_.setText(uriIn(params), labelIn(document, "/version"), document.at("text"));
  session_.workspace.rescan();
}

void Server::didChange(const Value &params) {
  const auto file = session_.workspace.find(pathOfDocument(uriIn(params)));
  if (!file)
    throw ProtocolError{ErrorCode::InvalidParams, uriIn(params) + " is not open"};
  std::string text = file->text;
  for (const Value &change : params.at("contentChanges")) {
    size_t begin = 0;
    size_t end = text.size();
    if (const Value &range = optionalIn(change, "/range"); range.is_object()) {
      const LineIndex lines(text);
      begin = lines.offsetOf(positionIn(range.at("start")));
      end = std::max<size_t>(begin, lines.offsetOf(positionIn(range.at("end"))));
    }
    text.replace(begin, end - begin, change.at("text").get<std::string>());
  }
  session_.setText(uriIn(params), labelIn(params, "/textDocument/version"), std::move(text));
}

void Server::didSave(const Value &params) {
  const std::string path = pathOfDocument(uriIn(params));
  session_.workspace.rescan();
  if (provesOnSave_ && session_.workspace.find(path))
    session_.startProof(path);
}

void Server::didClose(const Value &params) { session_.close(uriIn(params)); }

void Server::didChangeFiles(const Value &params) {
  for (const Value &folder : optionalIn(params, "/event/removed"))
    session_.workspace.removeFolder(pathOfDocument(folder.at("uri")));
  for (const Value &folder : optionalIn(params, "/event/added"))
    session_.workspace.addFolder(pathOfDocument(folder.at("uri")));
  session_.workspace.rescan();
}

void Server::cancelProgress(const Value &params) { session_.cancelProof(params.at("token")); }

} // namespace

int serve(const driver::CompileOptions &options) {
  const auto events = std::make_shared<EventQueue>();
  startReadingInput(events);
  return Server(options, *events).run();
}

} // namespace kc::lsp
