// Interned text, compared by identity.
#pragma once

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include <array>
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
    size_t hash = text.size();
    for (const char letter : text)
      hash = hash * 31 + static_cast<unsigned char>(letter);
    Symbol &slot = recent_[hash % recent_.size()];
    if (slot.str() != text)
      slot = table_.intern(text);
    return slot;
  }

private:
  SymbolTable &table_;
  std::array<Symbol, 1024> recent_;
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
