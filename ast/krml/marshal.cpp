// Decodes OCaml's Marshal format into a Document, without recursion.
// Sharing is kept. A cycle is refused, and so is sharing that would expand out of proportion.
#include "ast/krml/document.h"

#include <fmt/format.h>

namespace kc::krml {
namespace {

constexpr uint64_t smallMagic = 0x8495a6be;
constexpr uint64_t bigMagic = 0x8495a6bf;
constexpr uint64_t compressedMagic = 0x8495a6bd;

/// No tuple of the format is longer.
constexpr uint64_t longestTuple = 7;

/// A file may stand for this many objects, and for so many more with each of its bytes.
constexpr uint64_t freeExpansion = uint64_t{1} << 23;
constexpr uint64_t expansionPerByte = 32;
/// So many bytes of a string count as one object.
constexpr uint64_t bytesPerObject = 32;

class MarshalDecoder {
public:
  explicit MarshalDecoder(llvm::StringRef bytes)
      : bytes_(bytes), expansionLimit_(freeExpansion + expansionPerByte * bytes.size()) {
    document_.marshalBytes = bytes;
    document_.words.reserve(2 * bytes.size());
    objects_.reserve(bytes.size() / 2);
  }

  Document run() {
    readHeader();
    document_.root = readValue();
    while (!open_.empty()) {
      OpenBlock &block = open_.back();
      if (block.nextField == block.end) {
        objects_[block.object].expansion =
            static_cast<uint32_t>(expansion_ - block.expansionBefore);
        open_.pop_back();
        continue;
      }
      const uint32_t field = block.nextField++;
      const Word value = readValue();
      document_.words[field] = value;
    }
    if (position_ != bytes_.size())
      refuseDamaged("bytes follow the end of the value");
    return std::move(document_);
  }

private:
  struct Object {
    Word word;
    /// How many objects it stands for once nothing is shared; 0 until its last field is read.
    uint32_t expansion;
  };
  struct OpenBlock {
    uint32_t nextField;
    uint32_t end;
    uint32_t object;
    uint32_t expansionBefore;
  };

  [[noreturn]] LLVM_ATTRIBUTE_NOINLINE void refuseHere(std::string_view what) const {
    refuseDamaged(fmt::format("{} before byte {}", what, position_));
  }

  [[noreturn]] LLVM_ATTRIBUTE_NOINLINE void refuseExpansion() const {
    throw Refusal{DiagnosticKind::Limit,
                  fmt::format("the shared parts of this .krml file expand to more than {} nodes",
                              expansionLimit_)};
  }

  /// Returns where they start.
  size_t skip(uint64_t count) {
    if (count > bytes_.size() - position_)
      refuseDamaged("it ends too early");
    return std::exchange(position_, position_ + count);
  }

  uint64_t readUnsigned(unsigned size) {
    uint64_t value = 0;
    for (size_t at = skip(size); at < position_; ++at)
      value = value << 8 | static_cast<unsigned char>(bytes_[at]);
    return value;
  }

  int64_t readSigned(unsigned size) {
    const unsigned unused = 64 - 8 * size;
    return static_cast<int64_t>(readUnsigned(size) << unused) >> unused;
  }

  void readHeader() {
    const uint64_t magic = readUnsigned(4);
    if (magic == compressedMagic)
      throw Refusal{DiagnosticKind::Unsupported,
                    "this .krml file is compressed; write it again without OCaml's compression"};
    if (magic != smallMagic && magic != bigMagic)
      throw Refusal{DiagnosticKind::Input,
                    "not a .krml file: it starts as neither OCaml's Marshal nor JSON"};
    skip(magic == bigMagic ? 4 : 0);
    const uint64_t payload = readUnsigned(magic == bigMagic ? 8 : 4);
    skip(magic == bigMagic ? 16 : 12);
    if (payload != bytes_.size() - position_)
      refuseDamaged(fmt::format("its header promises {} bytes, but {} follow", payload,
                                bytes_.size() - position_));
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE Word readValue() {
    const unsigned code = bytes_.bytes_begin()[skip(1)];
    if (code >= 0x80)
      return startBlock(code & 15, code >> 4 & 7);
    if (code >= 0x40)
      return makeWord(WordKind::Integer, code & 63);
    if (code >= 0x20)
      return readString(code & 31);
    return code == 0x04 ? share(bytes_.bytes_begin()[skip(1)]) : readLongForm(code);
  }

  Word readLongForm(unsigned code) {
    switch (code) {
    case 0x00:
    case 0x01:
    case 0x02:
    case 0x03: return integerWord(readSigned(1U << code));
    case 0x05: return share(readUnsigned(2));
    case 0x06: return share(readUnsigned(4));
    case 0x14: return share(readUnsigned(8));
    case 0x08:
    case 0x13: {
      const uint64_t header = readUnsigned(code == 0x08 ? 4 : 8);
      return startBlock(header & 0xff, header >> 10);
    }
    case 0x09: return readString(readUnsigned(1));
    case 0x0a: return readString(readUnsigned(4));
    case 0x15: return readString(readUnsigned(8));
    default: refuseDamaged(fmt::format("unexpected code 0x{:02x} at byte {}", code, position_ - 1));
    }
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE Word startBlock(unsigned tag, uint64_t size) {
    if (size == 0 || size > longestTuple)
      refuseHere("a block of an impossible size");
    const Word block = document_.addBlock(tag, size);
    const auto end = static_cast<uint32_t>(document_.words.size());
    open_.push_back({end - static_cast<uint32_t>(size), end, static_cast<uint32_t>(objects_.size()),
                     static_cast<uint32_t>(expansion_++)});
    objects_.push_back({block, 0});
    return block;
  }

  Word readString(uint64_t length) {
    const Word string = document_.addString(skip(length), length);
    objects_.push_back({string, static_cast<uint32_t>(1 + length / bytesPerObject)});
    expansion_ += objects_.back().expansion;
    return string;
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE Word share(uint64_t distance) {
    if (distance == 0 || distance > objects_.size())
      refuseHere("a reference to nothing");
    const Object &object = objects_[objects_.size() - distance];
    if (object.expansion == 0)
      refuseHere("a value contains itself");
    expansion_ += object.expansion;
    if (expansion_ > expansionLimit_)
      refuseExpansion();
    return object.word;
  }

  llvm::StringRef bytes_;
  size_t position_ = 0;
  Document document_;
  llvm::SmallVector<Object, 0> objects_;
  llvm::SmallVector<OpenBlock, 64> open_;
  uint64_t expansion_ = 0;
  uint64_t expansionLimit_;
};

static_assert(freeExpansion + (expansionPerByte + 1) * Document::largestFile <= UINT32_MAX);
static_assert((longestTuple + 1) * Document::largestFile < size_t{1} << 30);

} // namespace

Document decodeMarshal(llvm::StringRef bytes) { return MarshalDecoder(bytes).run(); }

} // namespace kc::krml
