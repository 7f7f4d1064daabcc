// The untyped value that a .krml file holds, and a view of it that hides the encoding.
// Every access checks the shape, and throws Refusal where it is not what the format says.
#pragma once

#include "ast/krml/schema.h"
#include "ast/support/diagnostic.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <utility>

namespace kc::krml {

/// Why a file cannot be read. It never leaves krml::read.
struct Refusal {
  DiagnosticKind kind;
  std::string message;
};

[[noreturn]] void refuseDamaged(std::string_view what);

/// Two bits of kind; then an integer, or the index in Document::words of a block or string.
using Word = uint32_t;
enum class WordKind : uint8_t { Block, Integer, String, Nothing };

constexpr Word makeWord(WordKind kind, size_t data) {
  return static_cast<Word>(data << 2) | static_cast<Word>(kind);
}
constexpr Word nothing = makeWord(WordKind::Nothing, 0);

/// The format has only small naturals: versions, indices and counts.
Word integerWord(int64_t value);

/// An acyclic graph of blocks, strings and integers. A JSON array is a block with tag 0.
struct Document {
  /// Of either encoding; it keeps the index of every word within a Word.
  static constexpr size_t largestFile = size_t{120} << 20;
  static constexpr size_t largestBlock = (size_t{1} << 24) - 1;

  bool isJson = false;
  Word root = nothing;
  /// A block is `size << 8 | tag`, then its fields. A string is an offset in text(), then a length.
  llvm::SmallVector<Word, 0> words;
  llvm::StringRef marshalBytes;
  std::string jsonStrings;

  llvm::StringRef text() const { return isJson ? llvm::StringRef(jsonStrings) : marshalBytes; }

  /// The fields are the last `size` words, which the caller fills.
  Word addBlock(unsigned tag, size_t size) {
    const size_t at = words.size();
    words.resize_for_overwrite(at + 1 + size);
    words[at] = static_cast<Word>(size << 8) | tag;
    return makeWord(WordKind::Block, at);
  }
  Word addString(size_t offset, size_t length) {
    words.push_back(static_cast<Word>(offset));
    words.push_back(static_cast<Word>(length));
    return makeWord(WordKind::String, words.size() - 2);
  }
};

/// The document refers to `bytes`.
Document decodeMarshal(llvm::StringRef bytes);
Document decodeJson(llvm::StringRef text);

template <typename Tag>
struct Tagged;
class List;

class Value {
public:
  Value(const Document &document, Word word) : document_(&document), word_(word) {}

  unsigned integer() const {
    if (kind() != WordKind::Integer)
      refuseDamaged("an integer is expected");
    return data();
  }
  bool boolean() const { return integer() != 0; }
  llvm::StringRef string() const {
    if (kind() != WordKind::String)
      refuseDamaged("a string is expected");
    return {document_->text().data() + stored()[0], stored()[1]};
  }

  /// The number of a tuple's components.
  size_t size() const {
    if (kind() != WordKind::Block || tag() != 0)
      refuseDamaged("a tuple is expected");
    return fieldCount();
  }
  Value operator[](size_t index) const {
    if (index >= size())
      refuseDamaged("a tuple is too short");
    return field(index);
  }
  template <size_t Size>
  std::array<Value, Size> tuple() const {
    if (size() != Size)
      refuseDamaged("a tuple has the wrong size");
    return fields(std::make_index_sequence<Size>());
  }

  List list() const;
  std::optional<Value> option() const;

  template <typename Tag>
  Tagged<Tag> as() const;

private:
  friend class List;

  WordKind kind() const { return static_cast<WordKind>(word_ & 3); }
  Word data() const { return word_ >> 2; }
  const Word *stored() const { return document_->words.data() + data(); }
  unsigned tag() const { return *stored() & 0xff; }
  size_t fieldCount() const { return *stored() >> 8; }
  Value field(size_t index) const { return {*document_, stored()[1 + index]}; }
  template <size_t... Indices>
  std::array<Value, sizeof...(Indices)> fields(std::index_sequence<Indices...>) const {
    return {field(Indices)...};
  }

  unsigned namedConstructor(const VariantType &type) const;
  [[noreturn]] void refuseConstructor(const VariantType &type) const;

  const Document *document_;
  Word word_;
};

/// A value of a variant type.
template <typename Tag>
struct Tagged {
  Tag tag;
  Value payload;
};

template <typename Tag>
Tagged<Tag> Value::as() const {
  static constexpr VariantType type = variantType(Tag{});
  const Value absent(*document_, nothing);
  if (document_->isJson) {
    const auto named = static_cast<Tag>(namedConstructor(type));
    return {named, fieldCount() == 2 ? field(1) : absent};
  }
  if (kind() == WordKind::Integer && data() < type.withoutData)
    return {static_cast<Tag>(data()), absent};
  if (kind() != WordKind::Block || tag() + 1 > type.withData || fieldCount() != 1)
    refuseConstructor(type);
  return {static_cast<Tag>(type.withoutData + tag()), field(0)};
}

/// An array in JSON, and a chain of pairs in Marshal. It is its own iterator.
class List {
public:
  explicit List(Value list);

  size_t size() const { return remaining_; }
  bool empty() const { return remaining_ == 0; }

  List begin() const { return *this; }
  std::nullptr_t end() const { return nullptr; }
  bool operator==(std::nullptr_t) const { return empty(); }
  Value operator*() const {
    return rest_.field(rest_.document_->isJson ? rest_.fieldCount() - remaining_ : 0);
  }
  List &operator++() {
    --remaining_;
    if (!rest_.document_->isJson)
      rest_ = rest_.field(1);
    return *this;
  }
  Value take() {
    const Value first = **this;
    ++*this;
    return first;
  }

private:
  Value rest_;
  size_t remaining_ = 0;
};

inline List Value::list() const { return List(*this); }

} // namespace kc::krml
