// Every piece of C in the output, with the file that it belongs in.
#pragma once

#include "codegen/translate/declarations.h"

#include <deque>

namespace kc::codegen {

/// `F.c`, `internal/F.h` or `F.h`, told apart by who sees them.
struct Unit {
  uint32_t file;
  Visibility visibility;

  static constexpr size_t perFile = 3;
  static Unit at(size_t index) {
    return {static_cast<uint32_t>(index / perFile), static_cast<Visibility>(index % perFile)};
  }
  uint32_t index() const { return file * perFile + static_cast<uint32_t>(visibility); }
  bool isHeader() const { return visibility != Visibility::Private; }
  bool operator==(const Unit &) const = default;
};

struct Item : Translation {
  /// It comes before all functions and globals, and C allows it only once.
  bool isType = false;
  /// A use does not have it declared, but moves its definition up. So it is with all but the
  /// source's own functions, which keep their order.
  bool precedesUse = true;
  /// It is defined in its file's `.c`, wherever it is declared.
  bool definedInSource = false;
  /// With none, it is repeated in each unit that needs it.
  std::optional<Unit> home;
  /// Another header declares it: `<x.h>`, a header of the runtime, or empty for one of the user's.
  std::optional<llvm::StringRef> declaredBy;
  /// Makes the macro that keeps a repeated item from being defined twice.
  llvm::StringRef name;
  /// For the `typedef` of a type that has it apart: the fields, which follow wherever it is
  /// repeated.
  std::optional<ItemId> completedBy;
};

/// Translates the program, on several threads.
class Items {
public:
  Items(const Target &target, const Facts &facts);

  const Item &operator[](ItemId id) const { return items_[indexOf(id)]; }
  size_t size() const { return items_.size(); }
  /// What is declared or defined there, in the program's order.
  llvm::ArrayRef<ItemId> of(Unit unit) const { return members_[unit.index()]; }
  size_t unitCount() const { return members_.size(); }

private:
  void addTypes();
  void addValues();
  Item &add(ItemId id, const Declaration &declaration, Visibility visibility, llvm::StringRef name);
  void addValue(ItemId id, const Declaration &declaration, llvm::StringRef name, bool isDefined,
                bool isStatic, Visibility visibility);

  const Target &target_;
  const MemoryUse memory_;
  const Termination termination_;
  std::deque<Declarations> workers_;
  llvm::BumpPtrAllocator texts_;
  std::vector<Item> items_;
  std::vector<std::vector<ItemId>> members_;
};

} // namespace kc::codegen
