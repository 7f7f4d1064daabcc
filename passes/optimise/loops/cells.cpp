#include "passes/optimise/loops/cells.h"

#include "passes/optimise/analysis/separation.h"
#include "passes/optimise/loops/counters.h"
#include "passes/optimise/loops/record_fields.h"

#include <llvm/ADT/STLExtras.h>

#include <bitset>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr size_t mostCells = 32;
constexpr size_t mostCellTests = 6;
constexpr unsigned mostAttempts = 3;

/// By their order in the loop.
using CellSet = std::bitset<mostCells>;

struct Cell {
  Region region;
  /// Indices in the summary.
  llvm::SmallVector<size_t, 4> accesses;
  size_t number = 0;
  LocalId local{};
};

bool isWord(const Type &type) {
  return type.kind == TypeKind::Scalar || type.isPointer() || type.kind == TypeKind::Function;
}

/// Otherwise it is only written, and to load it would add an access.
bool isRead(const Cell &cell, const LoopSummary &summary) {
  return llvm::any_of(cell.accesses, [&](size_t i) { return !summary.accesses[i].isWrite; });
}

/// One try at keeping the cells that have not been refused.
class Attempt {
public:
  Attempt(const For &original, bool mayTest, CellSet &refused, Editor &editor)
      : editor_(editor), builder_(editor.builder), range_(original.range), mayTest_(mayTest),
        refused_(refused), result_{.loop = editor.copyLoop(original)} {}

  /// Where it fails for some cells, it adds them to the refused ones.
  std::optional<LoopWithLocals> run();

private:
  void findCells(const LoopSummary &summary);
  bool isReloaded(const Cell &cell, const LoopSummary &summary);
  Expr *placeOf(const Cell &cell);
  void keep(Cell &cell, const LoopSummary &summary);
  void require(const Cell &cell, const Region &other, const Cell *otherCell);
  void checkSeparation(const LoopSummary &rest);
  void addStores(const LoopSummary &rest, const Statements &finalValues);

  Editor &editor_;
  Builder &builder_;
  Range range_;
  bool mayTest_;
  CellSet &refused_;
  LoopWithLocals result_;
  llvm::SmallVector<Cell, 4> cells_;
  llvm::SmallVector<std::pair<Region, Region>, 2> tests_;
  CellSet tested_;
};

void Attempt::findCells(const LoopSummary &summary) {
  for (size_t i = 0; i < summary.accesses.size(); ++i) {
    const Access &access = summary.accesses[i];
    if (access.kind != Access::Kind::Place || !access.address.isFixed() || !isWord(access.type()))
      continue;
    auto *cell = llvm::find_if(
        cells_, [&](const Cell &known) { return known.region.start.isSameAs(access.address); });
    if (cell == cells_.end())
      cell = &cells_.emplace_back(Cell{Region::of(access, {}, {}), {}, cells_.size()});
    cell->accesses.push_back(i);
    cell->region.isWritten |= access.isWrite;
    cell->region.isCertain &= access.isCertain;
  }
  llvm::erase_if(cells_, [&](const Cell &cell) {
    const Type &type = summary.accesses[cell.accesses.front()].type();
    return cell.number >= mostCells || refused_[cell.number] || !cell.region.isCertain ||
           (!type.isInteger() && !isRead(cell, summary));
  });
}

/// C compilers reuse a cell's value, even from the turn before, until a store may have changed it.
bool Attempt::isReloaded(const Cell &cell, const LoopSummary &summary) {
  const size_t count = summary.accesses.size();
  size_t previous = cell.accesses.back();
  for (const size_t current : cell.accesses) {
    for (size_t i = (previous + 1) % count; i != current; i = (i + 1) % count) {
      const Access &between = summary.accesses[i];
      if (between.isWrite && !summary.accesses[current].isWrite &&
          separation(cell.region, Region::of(between, summary.from, summary.to), editor_) !=
              Separation::Evident)
        return true;
    }
    previous = current;
  }
  return false;
}

Expr *Attempt::placeOf(const Cell &cell) {
  const Address &address = cell.region.start;
  Expr *base = builder_.clone(address.base);
  Expr *place = nullptr;
  if (address.isVariable)
    place = base->operand(0);
  else if (address.offset->isZero() && !address.fields.empty())
    place = builder_.deref(base, range_);
  else
    place = builder_.index(base, address.offset->buildIndex(builder_, range_), range_);
  for (const uint32_t field : address.fields)
    place = builder_.field(place, field, range_);
  return place;
}

void Attempt::keep(Cell &cell, const LoopSummary &summary) {
  Expr *place = placeOf(cell);
  const Address &address = cell.region.start;
  std::string name = editor_.nameFor(*address.base).str();
  if (!address.fields.empty())
    name += "_" + editor_.nameFor(*place).str();
  else if (address.offset->isConstant() && !address.isVariable)
    name += "_" + std::to_string(address.offset->constant);
  else
    name += "_value";
  cell.local = editor_.addLocal(llvm::StringRef(name).ltrim('_'), place->type, range_);
  editor_.function()[cell.local].isMutable = cell.region.isWritten;

  Expr *initial = isRead(cell, summary) ? place : builder_.integer(place->type, 0, range_);
  result_.loads.push_back(builder_.stmt(Declare{range_, cell.local, initial}));
  editor_.setSource(cell.local, place);
}

void Attempt::require(const Cell &cell, const Region &other, const Cell *otherCell) {
  const Separation found = separation(cell.region, other, editor_);
  const auto isWritten = [](const Cell &any) { return any.region.isWritten; };
  result_.savesWork |= found != Separation::Evident && llvm::count_if(cells_, isWritten) > 1;
  if (found <= Separation::Proved)
    return;
  CellSet involved = CellSet().set(cell.number);
  if (otherCell)
    involved.set(otherCell->number);
  if (found == Separation::Unknown || !mayTest_) {
    refused_ |= involved;
    return;
  }
  tested_ |= involved;
  // One test covers neighbours, such as the elements of a state array.
  const bool oneBuffer = sameExpr(cell.region.start.base, other.start.base);
  for (auto &test : tests_) {
    auto grown = test;
    if (!oneBuffer && grown.first.absorb(cell.region) && grown.second.absorb(other)) {
      test = grown;
      return;
    }
  }
  tests_.emplace_back(cell.region, other);
}

void Attempt::checkSeparation(const LoopSummary &rest) {
  for (const Access &access : rest.accesses) {
    const Region region = Region::of(access, rest.from, rest.to);
    for (const Cell &cell : cells_)
      require(cell, region, nullptr);
  }
  for (size_t i = 0; i < cells_.size(); ++i)
    for (size_t j = 0; j < i; ++j)
      require(cells_[i], cells_[j].region, &cells_[j]);
  if (tests_.size() > mostCellTests)
    refused_ |= tested_;
}

void Attempt::addStores(const LoopSummary &rest, const Statements &finalValues) {
  result_.stores = finalValues;
  for (const Cell &cell : cells_) {
    const bool changes = llvm::is_contained(rest.carried, cell.local) ||
                         llvm::any_of(finalValues, [&](const Stmt *assignment) {
                           return assignment->as<Assign>().place->isLocal(cell.local);
                         });
    editor_.function()[cell.local].isMutable = changes;
    if (changes)
      result_.stores.push_back(
          builder_.stmt(Assign{range_, placeOf(cell), editor_.use(cell.local, range_)}));
  }
}

std::optional<LoopWithLocals> Attempt::run() {
  For &loop = *result_.loop;
  splitRecords(loop, editor_);
  std::optional<LoopSummary> summary = summarise(loop, editor_);
  if (!summary)
    return std::nullopt;
  findCells(*summary);
  result_.savesWork =
      llvm::any_of(cells_, [&](const Cell &cell) { return isReloaded(cell, *summary); });
  llvm::SmallVector<LocalId, 4> carried(summary->carried.begin(), summary->carried.end());
  for (Cell &cell : cells_) {
    keep(cell, *summary);
    for (const size_t access : cell.accesses)
      *summary->accesses[access].slot = editor_.use(cell.local, range_);
    if (cell.region.isWritten)
      carried.push_back(cell.local);
  }
  const Statements finalValues = replaceCounters(loop, carried, editor_);
  if (cells_.empty() && finalValues.empty())
    return std::nullopt;

  const std::optional<LoopSummary> rest = summarise(loop, editor_);
  if (!rest)
    return std::nullopt;
  const CellSet refusedBefore = refused_;
  checkSeparation(*rest);
  if (refused_ != refusedBefore)
    return std::nullopt;
  for (const auto &[cell, other] : tests_)
    result_.test = editor_.both(result_.test, buildOverlapTest(cell, other, editor_, range_));
  addStores(*rest, finalValues);
  return std::move(result_);
}

} // namespace

std::optional<LoopWithLocals> keepCellsInLocals(const For &loop, bool mayTest, Editor &editor) {
  CellSet refused;
  for (unsigned attempt = 0; attempt < mostAttempts; ++attempt) {
    const size_t locals = editor.function().locals.size();
    const CellSet refusedBefore = refused;
    if (auto result = Attempt(loop, mayTest, refused, editor).run())
      return result;
    editor.dropLocalsFrom(locals);
    if (refused == refusedBefore)
      break;
  }
  return std::nullopt;
}

} // namespace kc::optimisation
