// JSON-RPC messages, as they arrive.
#pragma once

#include "driver/explain/json.h"

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <vector>

namespace kc::lsp {

enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002,
};

/// Thrown to refuse the message in hand.
struct ProtocolError {
  ErrorCode code;
  std::string message;
};

/// A JSON value. Asking for the wrong kind throws a ProtocolError that names the member.
class Value {
public:
  enum class Kind : uint8_t { Missing, Null, Boolean, Integer, Fraction, String, Array, Object };

  /// Throws for text that is not JSON, or that nests deeper than any message needs.
  static Value parse(const std::string &text);

  bool is(Kind kind) const { return kind_ == kind; }
  bool isTrue() const { return is(Kind::Boolean) && number_ != 0; }
  /// Missing where this is no object, or has no such member.
  const Value &operator[](llvm::StringRef key) const;
  /// Throws where the member is missing.
  const Value &at(llvm::StringRef key) const;

  const std::string &string() const;
  uint32_t natural() const;
  /// Empty for anything but an array.
  llvm::ArrayRef<Value> items() const;
  /// A request's id, to be sent back: null unless it is a string or an integer.
  Json asId() const;

private:
  friend struct ValueReader;

  Kind kind_ = Kind::Missing;
  /// In the object that holds it.
  std::string key_;
  int64_t number_ = 0;
  std::string string_;
  std::vector<Value> children_;
};

} // namespace kc::lsp
