// The framing of messages on standard input and output, and the queue that the server works from.
#pragma once

#include "driver/output/json.h"

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

namespace kc::lsp {

struct Event {
  enum class Kind : uint8_t {
    Message,   ///< `text` is its JSON
    Malformed, ///< `text` says what was wrong with its frame
    ProofEnded,
    InputEnded,
  };
  Kind kind;
  std::string text;
};

/// Safe to use from several threads.
class EventQueue {
public:
  void push(Event event);
  /// Waits for one.
  Event pop();
  bool empty() const;

private:
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Event> events_;
};

/// Starts a thread that feeds the queue until standard input ends. Nothing waits for that thread,
/// since a read cannot be interrupted; so it shares the queue.
void startReadingInput(std::shared_ptr<EventQueue> queue);

/// The protocol's numbers.
enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002,
};

void sendResult(const Json &id, Json result);
void sendError(const Json &id, ErrorCode code, llvm::StringRef message);
void sendNotification(llvm::StringRef method, const Json &params);
void sendRequest(const Json &id, llvm::StringRef method, const Json &params);

/// The protocol's numbers.
enum class LogLevel : uint8_t { Error = 1, Information = 3 };
void sendLog(LogLevel level, llvm::StringRef message);

} // namespace kc::lsp
