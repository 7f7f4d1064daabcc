#include "codegen/files/arrangement.h"

#include "ast/support/components.h"

namespace kc::codegen {
namespace {

class Arranger {
public:
  explicit Arranger(const Items &items)
      : items_(items), states_(items.size()), cycles_(items.unitCount(), noCycle),
        repeated_(items.unitCount()), isInHeader_(items.size()) {}

  std::vector<UnitContents> run() {
    contents_.resize(items_.unitCount());
    // A first try shows which headers need which.
    Edges needed(items_.unitCount());
    for (uint32_t index = 0; index < needed.size(); ++index)
      if (Unit::at(index).isHeader()) {
        arrange(Unit::at(index));
        needed[index].assign(contents_[index].includes.begin(), contents_[index].includes.end());
        repeated_[index].clear();
      }
    std::vector<uint32_t> includedFirst;
    forEachComponent(needed, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
      for (const uint32_t index : members)
        cycles_[index] = isCycle ? members.front() : noCycle;
      llvm::append_range(includedFirst, members);
    });
    for (const bool headers : {true, false})
      for (const uint32_t index : includedFirst)
        if (Unit::at(index).isHeader() == headers)
          arrange(Unit::at(index));
    return std::move(contents_);
  }

private:
  static constexpr uint32_t noCycle = ~0U;
  /// Each is the number of the last pass over a unit that did so.
  struct State {
    uint32_t declared = 0;
    uint32_t defined = 0;
  };

  void arrange(Unit unit) {
    ++pass_;
    unit_ = unit;
    out_ = &(contents_[unit.index()] = {});
    for (const Visibility own : {Visibility::Internal, Visibility::Public})
      if (own > unit.visibility && !items_.of({unit.file, own}).empty())
        include({unit.file, own});
    for (const ItemId id : items_.of(unit)) {
      if (isDefinedHere(items_[id]))
        define(id);
      else
        declare(id);
      while (!incomplete_.empty())
        use(incomplete_.pop_back_val());
    }
  }

  /// Returns whether what the header has may be used.
  bool include(Unit header) {
    const uint32_t cycle = cycles_[header.index()];
    const bool isLate = cycle != noCycle && cycle == cycles_[unit_.index()];
    (isLate ? out_->lateIncludes : out_->includes).insert(header.index());
    return !isLate;
  }

  bool isDefinedHere(const Item &item) const {
    if (item.definition.text.empty())
      return false;
    if (!item.home)
      return true;
    return unit_ == (item.definedInSource ? Unit{item.home->file, Visibility::Private} : item.home);
  }

  void use(ItemId id) {
    const Item &item = items_[id];
    State &state = states_[indexOf(id)];
    if (state.declared == pass_)
      return;
    if (item.declaredBy) {
      state.declared = pass_;
      if (!item.declaredBy->empty())
        out_->otherHeaders.insert(*item.declaredBy);
    } else if (isIncluded(id)) {
      state.declared = pass_;
    } else if (isDefinedHere(item) && item.precedesUse && state.defined != pass_) {
      define(id);
    } else {
      declare(id);
    }
  }

  bool isIncluded(ItemId id) {
    const Item &item = items_[id];
    if (item.home)
      return item.home->isHeader() && item.home != unit_ && include(*item.home);
    repeated_[unit_.index()].insert(indexOf(id));
    return isInHeader_[indexOf(id)] && llvm::any_of(out_->includes, [&](uint32_t header) {
             return repeated_[header].contains(indexOf(id));
           });
  }

  void declare(ItemId id) {
    const Item &item = items_[id];
    if (std::exchange(states_[indexOf(id)].declared, pass_) == pass_)
      return;
    for (const ItemId need : item.declaration.needs)
      use(need);
    if (item.completedBy && item.home != unit_)
      incomplete_.push_back(*item.completedBy);
    // A macro may name a global or a function, but needs neither until it is used.
    if (item.isType)
      add(out_->types, id, item.declaration.text, true);
    else
      add(out_->declarations, id, item.declaration.text, false);
  }

  void define(ItemId id) {
    const Item &item = items_[id];
    if (std::exchange(states_[indexOf(id)].defined, pass_) == pass_)
      return;
    for (const ItemId need : item.definition.needs)
      if (need != id)
        use(need);
    states_[indexOf(id)].declared = pass_;
    add(out_->definitions, id, item.definition.text, !item.home);
  }

  /// `onlyOnce`: C forbids it to stand twice in one translation unit.
  void add(std::vector<Piece> &section, ItemId id, llvm::StringRef text, bool onlyOnce) {
    const Item &item = items_[id];
    if (unit_.isHeader())
      isInHeader_[indexOf(id)] = true;
    const bool mayBeRepeated = item.home ? cycles_[item.home->index()] != noCycle
                                         : static_cast<bool>(isInHeader_[indexOf(id)]);
    if (!text.empty())
      section.push_back({text, onlyOnce && mayBeRepeated ? item.name : ""});
  }

  const Items &items_;
  std::vector<UnitContents> contents_;
  std::vector<State> states_;
  /// By unit: the number of the cycle of headers that it is in.
  std::vector<uint32_t> cycles_;
  /// By unit: the items with no home that it has, itself or by an include.
  std::vector<llvm::DenseSet<uint32_t>> repeated_;
  std::vector<bool> isInHeader_;
  llvm::SmallVector<ItemId> incomplete_;
  uint32_t pass_ = 0;
  Unit unit_{};
  UnitContents *out_ = nullptr;
};

} // namespace

std::vector<UnitContents> arrange(const Items &items) { return Arranger(items).run(); }

} // namespace kc::codegen
