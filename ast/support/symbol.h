// Interned text, compared by identity.
#pragma once

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <bit>
#include <mutex>
#include <string_view>

namespace kc {

/// The default symbol is the empty text. Symbols have no order: an order by address would differ
/// from run to run, and so would iteration over a hash map that has them as keys.
class Symbol {
public:
  Symbol() = default;

  llvm::StringRef str() const { return entry_ ? entry_->getKey() : llvm::StringRef(); }
  std::string_view view() const { return str(); }
  bool empty() const { return entry_ == nullptr; }
  bool operator==(const Symbol &) const = default;

private:
  friend class SymbolTable;
  friend struct llvm::DenseMapInfo<Symbol>;
  using Entry = llvm::StringSet<>::value_type;
  explicit Symbol(const Entry *entry) : entry_(entry) {}

  const Entry *entry_ = nullptr;
};

/// Safe to use from several threads.
class SymbolTable {
public:
  Symbol intern(llvm::StringRef text);
  bool contains(llvm::StringRef text);

private:
  struct Shard {
    std::mutex mutex;
    llvm::StringSet<llvm::BumpPtrAllocator> texts;
  };
  Shard &shardOf(llvm::StringRef text);

  std::array<Shard, 16> shards_;
};

/// One thread's recent look-ups, which spare a reader the table's locks.
class SymbolCache {
public:
  explicit SymbolCache(SymbolTable &table) : table_(table) {}

  Symbol intern(llvm::StringRef text) {
    // The key holds all of a short text, after its length, so most names need no comparison.
    uint64_t key = text.size();
    for (const char letter : text)
      key = std::rotl(key, 8) ^ static_cast<unsigned char>(letter);
    Slot &slot = recent_[key * 0x9e3779b97f4a7c15 >> (64 - slotBits)];
    const bool isSame = slot.key == key && slot.size == text.size() &&
                        (text.size() < sizeof key || slot.symbol.str() == text);
    if (!isSame)
      slot = {key, text.size(), table_.intern(text)};
    return slot.symbol;
  }

private:
  static constexpr unsigned slotBits = 9;
  struct Slot {
    uint64_t key = 0;
    size_t size = 0;
    Symbol symbol;
  };

  SymbolTable &table_;
  std::array<Slot, 1 << slotBits> recent_;
};

} // namespace kc

template <>
struct llvm::DenseMapInfo<kc::Symbol> {
  using Pointer = DenseMapInfo<const kc::Symbol::Entry *>;
  static kc::Symbol getEmptyKey() { return kc::Symbol(Pointer::getEmptyKey()); }
  static kc::Symbol getTombstoneKey() { return kc::Symbol(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(kc::Symbol symbol) { return Pointer::getHashValue(symbol.entry_); }
  static bool isEqual(kc::Symbol a, kc::Symbol b) { return a == b; }
};
