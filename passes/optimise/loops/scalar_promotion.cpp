#include "passes/optimise/loops/scalar_promotion.h"

#include "passes/optimise/analysis/separation.h"
#include "passes/optimise/loops/induction_variables.h"
#include "passes/optimise/loops/no_wrap.h"
#include "passes/optimise/loops/record_fields.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <bitset>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr size_t locationSetSize = 32;
constexpr AnalysisLimit mostLocations{locationSetSize};
constexpr AnalysisLimit mostLocationTests{6};
constexpr AnalysisLimit mostAttempts{3};

/// By their order in the loop.
using LocationSet = std::bitset<locationSetSize>;

struct Location {
  Region region;
  /// Indices in the summary.
  llvm::SmallVector<size_t, 4> accesses;
  size_t number = 0;
  LocalId local{};
  /// The index of the first store to another address that may overlap it.
  size_t firstAliasingStore = SIZE_MAX;
  /// No such store can be what first sets it.
  bool mayLoadBeforeTest = true;
  Stmt *declaration = nullptr;
};

bool fitsInRegister(const Type &type) {
  return type.kind == TypeKind::Scalar || type.isPointer() || type.kind == TypeKind::Function;
}

/// Whether an iteration reads the location before it writes it. Nothing if that may depend on the
/// path that it takes. A location that is written first may be unset, so it must not be loaded.
std::optional<bool> isReadFirst(const Location &location, const LoopSummary &summary) {
  for (const bool firstWrites : {true, false}) {
    size_t covered = 0;
    const auto isFirstOrCovered = [&](size_t i) {
      if (summary.accesses[i].isWrite != firstWrites)
        return i < covered;
      covered = std::max(covered, summary.accesses[i].dominatesUpTo);
      return true;
    };
    if (llvm::all_of(location.accesses, isFirstOrCovered))
      return !firstWrites;
  }
  return std::nullopt;
}

/// The first read that every iteration makes, or else the last that any makes.
size_t surestRead(const Location &location, const LoopSummary &summary) {
  const size_t *found = llvm::find_if(
      location.accesses, [&](size_t i) { return summary.accesses[i].dominatesUpTo == SIZE_MAX; });
  return found != location.accesses.end() ? *found : location.accesses.back();
}

bool mentions(const Expr *expr, const Location &location) {
  return anyNode(expr, [&](const Expr &node) { return node.isLocal(location.local); });
}

/// One try at keeping the locations that have not been refused.
class Attempt {
public:
  Attempt(const For &original, bool mayTest, LocationSet &refused, Editor &editor)
      : editor_(editor), builder_(editor.builder), range_(original.range), mayTest_(mayTest),
        refused_(refused), result_{.loop = editor.copyLoop(original)} {}

  /// Where it fails for some locations, it adds them to the refused ones.
  std::optional<PromotedLoop> run();

private:
  void findLocations(const LoopSummary &summary);
  bool isReloaded(const Location &location, const LoopSummary &summary);
  size_t findAliasingStore(const Location &location, const LoopSummary &summary);
  bool startsSurely(const Region &region, const Location &location, const LoopSummary &rest);
  void addLoads(const LoopSummary &rest);
  Expr *placeOf(const Location &location);
  void keep(Location &location, const LoopSummary &summary);
  void require(const Location &location, const Region &other, const Location *otherLocation);
  void checkSeparation(const LoopSummary &rest);
  void addStores(const LoopSummary &rest, const Statements &finalValues);

  Editor &editor_;
  Builder &builder_;
  Range range_;
  bool mayTest_;
  LocationSet &refused_;
  PromotedLoop result_;
  llvm::SmallVector<Location, 4> locations_;
  llvm::SmallVector<std::pair<Region, Region>, 2> tests_;
  LocationSet tested_;
  /// For each access that stays in the loop, its index before promotion.
  llvm::SmallVector<size_t, 8> remaining_;
};

void Attempt::findLocations(const LoopSummary &summary) {
  for (size_t i = 0; i < summary.accesses.size(); ++i) {
    const Access &access = summary.accesses[i];
    if (access.kind != Access::Kind::Place || !access.address.isFixed() ||
        !fitsInRegister(access.type()))
      continue;
    auto *location = llvm::find_if(locations_, [&](const Location &known) {
      return known.region.start.isSameAs(access.address);
    });
    if (location == locations_.end())
      location =
          &locations_.emplace_back(Location{Region::of(access, {}, {}), {}, locations_.size()});
    location->accesses.push_back(i);
    location->region.isWritten |= access.isWrite;
    location->region.isCertain &= access.isCertain;
  }
  llvm::erase_if(locations_, [&](const Location &location) {
    return location.number >= mostLocations || refused_[location.number] ||
           !location.region.isCertain || !isReadFirst(location, summary).has_value();
  });
}

/// C compilers reuse a location's value, even from the iteration before, until a store may have
/// changed it.
bool Attempt::isReloaded(const Location &location, const LoopSummary &summary) {
  const size_t count = summary.accesses.size();
  size_t previous = location.accesses.back();
  for (const size_t current : location.accesses) {
    for (size_t i = (previous + 1) % count; i != current; i = (i + 1) % count) {
      const Access &between = summary.accesses[i];
      if (between.isWrite && !summary.accesses[current].isWrite &&
          separation(location.region, Region::of(between, summary.from, summary.to), editor_) !=
              Separation::Evident)
        return true;
    }
    previous = current;
  }
  return false;
}

size_t Attempt::findAliasingStore(const Location &location, const LoopSummary &summary) {
  for (size_t i = 0; i < summary.accesses.size(); ++i) {
    const Access &other = summary.accesses[i];
    if (other.isWrite && !other.address.isSameAs(location.region.start) &&
        separation(location.region, Region::of(other, summary.from, summary.to), editor_) >
            Separation::Proved)
      return i;
  }
  return SIZE_MAX;
}

/// Whether the source computes the region's first address too, even if a store changes the location
/// that it depends on. C allows no test to compute an address outside its buffer.
bool Attempt::startsSurely(const Region &region, const Location &location,
                           const LoopSummary &rest) {
  if (!tested_[location.number] || !mentions(region.buildStart(builder_, range_), location))
    return true;
  for (size_t i = 0; i < rest.accesses.size() && remaining_[i] <= location.firstAliasingStore;
       ++i) {
    const Address start = Region::of(rest.accesses[i], rest.from, rest.to).start;
    if (start.offset && rest.accesses[i].address.offset->stride >= 0 &&
        sameExpr(start.base, region.start.base) &&
        start.offset->minus(*region.start.offset).isZero())
      return true;
  }
  return location.firstAliasingStore == SIZE_MAX;
}

/// Refuses a location that the test needs but cannot rely on.
void Attempt::addLoads(const LoopSummary &rest) {
  for (const Location &location : locations_) {
    const bool isLate = result_.test && !location.mayLoadBeforeTest;
    (isLate ? result_.loadsAfterTest : result_.loads).push_back(location.declaration);
    const auto isSure = [&](const auto &test) { return startsSurely(test.second, location, rest); };
    if ((isLate && mentions(result_.test, location)) || !llvm::all_of(tests_, isSure))
      refused_.set(location.number);
  }
}

Expr *Attempt::placeOf(const Location &location) {
  const Address &address = location.region.start;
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

void Attempt::keep(Location &location, const LoopSummary &summary) {
  Expr *place = placeOf(location);
  const Address &address = location.region.start;
  std::string name = editor_.nameFor(*address.base).str();
  if (!address.fields.empty())
    name += "_" + editor_.nameFor(*place).str();
  else if (address.offset->isConstant() && !address.isVariable)
    name += "_" + std::to_string(address.offset->constant);
  else
    name += "_value";
  location.local = editor_.addLocal(llvm::StringRef(name).ltrim('_'), place->type, range_);
  editor_.function()[location.local].isMutable = location.region.isWritten;

  const bool isLoaded = *isReadFirst(location, summary);
  Expr *initial = isLoaded ? place : builder_.expr(ExprKind::Undefined, place->type, range_);
  location.declaration = builder_.stmt(Declare{range_, location.local, initial});
  location.firstAliasingStore = findAliasingStore(location, summary);
  location.mayLoadBeforeTest =
      !isLoaded || surestRead(location, summary) < location.firstAliasingStore;
  editor_.setSource(location.local, place);
}

void Attempt::require(const Location &location, const Region &other,
                      const Location *otherLocation) {
  const Separation found = separation(location.region, other, editor_);
  const auto isWritten = [](const Location &any) { return any.region.isWritten; };
  result_.savesWork |= found != Separation::Evident && llvm::count_if(locations_, isWritten) > 1;
  if (found <= Separation::Proved)
    return;
  LocationSet involved = LocationSet().set(location.number);
  if (otherLocation)
    involved.set(otherLocation->number);
  if (found == Separation::Unknown || !mayTest_) {
    refused_ |= involved;
    return;
  }
  tested_ |= involved;
  // One test covers neighbours, such as the elements of a state array.
  const bool oneBuffer = sameExpr(location.region.start.base, other.start.base);
  for (auto &test : tests_) {
    auto grown = test;
    if (!oneBuffer && grown.first.absorb(location.region) && grown.second.absorb(other)) {
      test = grown;
      return;
    }
  }
  tests_.emplace_back(location.region, other);
}

void Attempt::checkSeparation(const LoopSummary &rest) {
  for (const Access &access : rest.accesses) {
    const Region region = Region::of(access, rest.from, rest.to);
    for (const Location &location : locations_)
      require(location, region, nullptr);
  }
  for (size_t i = 0; i < locations_.size(); ++i)
    for (size_t j = 0; j < i; ++j)
      require(locations_[i], locations_[j].region, &locations_[j]);
  if (tests_.size() > mostLocationTests)
    refused_ |= tested_;
}

void Attempt::addStores(const LoopSummary &rest, const Statements &finalValues) {
  result_.stores = finalValues;
  for (const Location &location : locations_) {
    const bool changes = llvm::is_contained(rest.carried, location.local) ||
                         llvm::any_of(finalValues, [&](const Stmt *assignment) {
                           return assignment->as<Assign>().place->isLocal(location.local);
                         });
    editor_.function()[location.local].isMutable = changes;
    if (changes)
      result_.stores.push_back(
          builder_.stmt(Assign{range_, placeOf(location), editor_.use(location.local, range_)}));
  }
}

std::optional<PromotedLoop> Attempt::run() {
  For &loop = *result_.loop;
  splitRecords(loop, editor_);
  std::optional<LoopSummary> summary = summarise(loop, editor_);
  if (!summary)
    return std::nullopt;
  findLocations(*summary);
  result_.savesWork = llvm::any_of(
      locations_, [&](const Location &location) { return isReloaded(location, *summary); });
  llvm::SmallVector<LocalId, 4> carried(summary->carried.begin(), summary->carried.end());
  for (Location &location : locations_)
    keep(location, *summary);
  llvm::append_range(remaining_, llvm::seq<size_t>(0, summary->accesses.size()));
  for (const Location &location : locations_) {
    for (const size_t access : location.accesses) {
      *summary->accesses[access].slot = editor_.use(location.local, range_);
      llvm::erase_value(remaining_, access);
    }
    if (location.region.isWritten)
      carried.push_back(location.local);
  }
  const Statements finalValues = replaceInductionVariables(loop, carried, editor_);
  if (locations_.empty() && finalValues.empty())
    return std::nullopt;

  if (mayTest_)
    result_.test = assumeNoWrap(loop, editor_).build(editor_, range_);
  else
    proveNoWrap(loop, editor_);
  const std::optional<LoopSummary> rest = summarise(loop, editor_);
  if (!rest)
    return std::nullopt;
  assert(rest->accesses.size() == remaining_.size());
  const LocationSet refusedBefore = refused_;
  checkSeparation(*rest);
  for (const auto &[location, other] : tests_)
    result_.test = editor_.both(result_.test, buildOverlapTest(location, other, editor_, range_));
  result_.testsOverlap = !tests_.empty();
  if (refused_ == refusedBefore)
    addLoads(*rest);
  if (refused_ != refusedBefore)
    return std::nullopt;
  addStores(*rest, finalValues);
  return std::move(result_);
}

} // namespace

Statements PromotedLoop::around(const Statements &code, For &original, bool isEntered,
                                Editor &editor) const {
  Statements fast = loadsAfterTest;
  llvm::append_range(fast, code);
  llvm::append_range(fast, stores);
  Statements out;
  if (!loads.empty() || !loadsAfterTest.empty())
    out.push_back(editor.comment(
        test ? "What each iteration would load again is kept in locals, where that is safe."
             : "What each iteration would load again is kept in locals.",
        original.range));
  llvm::append_range(out, loads);
  if (test && !testsOverlap)
    editor.markRare(original.body, original.range);
  if (test)
    out.push_back(editor.ifThen(test, fast, {&original}));
  else
    llvm::append_range(out, fast);
  return isEntered ? out : editor.ifEntered(original, out);
}

std::optional<PromotedLoop> promoteScalars(const For &loop, bool mayTest, Editor &editor) {
  LocationSet refused;
  for (unsigned attempt = 0; attempt < mostAttempts; ++attempt) {
    const size_t locals = editor.function().locals.size();
    const LocationSet refusedBefore = refused;
    if (auto result = Attempt(loop, mayTest, refused, editor).run())
      return result;
    editor.dropLocalsFrom(locals);
    if (refused == refusedBefore)
      break;
  }
  return std::nullopt;
}

} // namespace kc::optimisation
