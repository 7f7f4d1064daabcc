#include "driver/lsp/transport.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <thread>
#include <unistd.h>

namespace kc::lsp {
namespace {

constexpr size_t largestMessage = size_t{256} << 20;
constexpr size_t longestHeader = 4096;

/// Reads the descriptor itself: a thread that waits inside stdio would hold a lock that exit needs.
class Input {
public:
  /// Up to `most` bytes, and none at the end of the input.
  llvm::StringRef read(size_t most) {
    while (pending_.empty()) {
      const ssize_t count = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
      if (count == 0 || (count < 0 && errno != EINTR))
        return {};
      pending_ = {buffer_.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
    }
    const llvm::StringRef bytes = pending_.take_front(most);
    pending_ = pending_.drop_front(bytes.size());
    return bytes;
  }

  /// Of a very long line, only the end is kept.
  std::optional<std::string> readLine() {
    std::string line;
    for (llvm::StringRef byte = read(1); byte != "\n"; byte = read(1)) {
      if (byte.empty())
        return std::nullopt;
      if (line.size() == longestHeader)
        line.erase(0, longestHeader / 2);
      line += byte;
    }
    return llvm::StringRef(line).rtrim().str();
  }

private:
  std::array<char, 1 << 16> buffer_{};
  llvm::StringRef pending_;
};

/// The name is looked for anywhere in the line, so that the body of a broken frame, which ends in
/// no newline, does not take the next message with it.
std::optional<size_t> contentLengthIn(llvm::StringRef line) {
  constexpr llvm::StringLiteral name = "content-length:";
  const size_t start = line.rfind_insensitive(name);
  size_t length = 0;
  if (start == llvm::StringRef::npos ||
      line.drop_front(start + name.size()).trim().getAsInteger(10, length))
    return std::nullopt;
  return length;
}

Event readEvent(Input &input) {
  std::optional<size_t> length;
  for (bool hasHeader = false;;) {
    const std::optional<std::string> line = input.readLine();
    if (!line)
      return {Event::Kind::InputEnded};
    if (line->empty() && hasHeader)
      break;
    hasHeader |= !line->empty();
    if (const std::optional<size_t> stated = contentLengthIn(*line))
      length = stated;
  }
  if (!length)
    return {Event::Kind::Malformed, "a message needs a Content-Length header"};
  if (*length > largestMessage)
    return {Event::Kind::Malformed,
            fmt::format("a message may have at most {} MiB", largestMessage >> 20)};
  std::string body;
  while (body.size() < *length) {
    const llvm::StringRef bytes = input.read(*length - body.size());
    if (bytes.empty())
      return {Event::Kind::InputEnded};
    body += bytes;
  }
  return {Event::Kind::Message, std::move(body)};
}

/// The payload is added last, since a growing object copies the members that it has.
void send(Json message, const char *key, Json payload) {
  message["jsonrpc"] = "2.0";
  message[key] = std::move(payload);
  const std::string text = compactText(message);
  const std::string frame = fmt::format("Content-Length: {}\r\n\r\n{}", text.size(), text);
  std::fwrite(frame.data(), 1, frame.size(), stdout);
  std::fflush(stdout);
}

} // namespace

void EventQueue::push(Event event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  filled_.notify_one();
}

Event EventQueue::pop() {
  std::unique_lock lock(mutex_);
  filled_.wait(lock, [&] { return !events_.empty(); });
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

bool EventQueue::empty() const {
  const std::lock_guard lock(mutex_);
  return events_.empty();
}

void startReadingInput(std::shared_ptr<EventQueue> queue) {
  std::thread([queue = std::move(queue)] {
    Input input;
    for (bool ended = false; !ended;) {
      Event event = readEvent(input);
      ended = event.kind == Event::Kind::InputEnded;
      queue->push(std::move(event));
    }
  }).detach();
}

void sendResult(const Json &id, Json result) { send({{"id", id}}, "result", std::move(result)); }

void sendError(const Json &id, ErrorCode code, llvm::StringRef message) {
  send({{"id", id}}, "error", {{"code", code}, {"message", message}});
}

void sendNotification(llvm::StringRef method, const Json &params) {
  send({{"method", method}}, "params", params);
}

void sendLog(LogLevel level, llvm::StringRef message) {
  sendNotification("window/logMessage",
                   Json::object({{"type", static_cast<int>(level)}, {"message", message}}));
}

void sendRequest(const Json &id, llvm::StringRef method, const Json &params) {
  send({{"id", id}, {"method", method}}, "params", params);
}

} // namespace kc::lsp
