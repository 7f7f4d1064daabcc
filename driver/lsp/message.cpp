#include "driver/lsp/message.h"

#include <simdjson.h>

namespace kc::lsp {

struct ValueReader {
  static Value read(simdjson::dom::element element) {
    using simdjson::dom::element_type;
    using enum Value::Kind;
    Value value;
    switch (element.type()) {
    case element_type::OBJECT:
      value.kind_ = Object;
      for (const auto member : simdjson::dom::object(element))
        value.children_.emplace_back(read(member.value)).key_ = member.key;
      break;
    case element_type::ARRAY:
      value.kind_ = Array;
      for (const simdjson::dom::element item : simdjson::dom::array(element))
        value.children_.push_back(read(item));
      break;
    case element_type::STRING:
      value.kind_ = String;
      value.string_ = std::string_view(element);
      break;
    case element_type::INT64:
      value.kind_ = Integer;
      value.number_ = int64_t(element);
      break;
    case element_type::BOOL:
      value.kind_ = Boolean;
      value.number_ = bool(element);
      break;
    case element_type::NULL_VALUE: value.kind_ = Null; break;
    default: value.kind_ = Fraction;
    }
    return value;
  }
};

Value Value::parse(const std::string &text) {
  constexpr size_t deepest = 200;
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(text.size(), deepest);
  if (!error)
    error = parser.parse(text).get(root);
  if (error)
    throw ProtocolError{ErrorCode::ParseError, simdjson::error_message(error)};
  return ValueReader::read(root);
}

const Value &Value::operator[](llvm::StringRef key) const {
  static const Value missing;
  for (const Value &child : children_)
    if (is(Kind::Object) && child.key_ == key)
      return child;
  return missing;
}

const Value &Value::at(llvm::StringRef key) const {
  const Value &member = (*this)[key];
  if (member.is(Kind::Missing))
    throw ProtocolError{ErrorCode::InvalidParams, "'" + key.str() + "' is missing"};
  return member;
}

const std::string &Value::string() const {
  if (!is(Kind::String))
    throw ProtocolError{ErrorCode::InvalidParams, "'" + key_ + "' must be a string"};
  return string_;
}

uint32_t Value::natural() const {
  if (!is(Kind::Integer) || number_ < 0)
    throw ProtocolError{ErrorCode::InvalidParams, "'" + key_ + "' must be a natural number"};
  return static_cast<uint32_t>(std::min<int64_t>(number_, UINT32_MAX));
}

llvm::ArrayRef<Value> Value::items() const {
  return is(Kind::Array) ? llvm::ArrayRef<Value>(children_) : llvm::ArrayRef<Value>();
}

Json Value::asId() const {
  if (is(Kind::Integer))
    return number_;
  return is(Kind::String) ? Json(string_) : Json();
}

} // namespace kc::lsp
