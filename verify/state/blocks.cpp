#include "verify/state/blocks.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::verify {
namespace {

// An unknown block stands for one of a range. Each range has more members than a proof has terms,
// so its size limits nothing.
constexpr SignedBits lastPrivateTable = SignedBits{1} << 27;
constexpr SignedBits lastGlobal = SignedBits{1} << 28;
constexpr SignedBits lastOnEntry = SignedBits{1} << 29;
constexpr SignedBits reservation = SignedBits{1} << 24;
constexpr SignedBits firstHidden = SignedBits{1} << 50;
constexpr SignedBits lowest = -lastOnEntry;

} // namespace

Blocks::Blocks(Terms &terms)
    : terms_(terms), isOnHeap_(terms.declareBoolean()), dangles_(terms.declareBoolean()),
      newest_(lastOnEntry), lowestConstant_(-lastGlobal) {}

Term Blocks::ofGlobal(const core::Global &global, bool isPrivateTable) {
  const SignedBits number = global.id + 1;
  if (global.isArray && global.variable.type->pointer == PointerKind::Immutable)
    return terms_.number(-number);
  if (isPrivateTable)
    return terms_.number(number);
  const bool isReachable =
      global.isArray || global.variable.addressTaken ||
      (global.variable.isMutable &&
       (global.isExternal || global.placement.visibility != Visibility::Private));
  return terms_.number((isReachable ? lastPrivateTable : firstHidden) + number);
}

Term Blocks::addConstant() {
  lowestConstant_ = lowestConstant_ - 1;
  return terms_.number(lowestConstant_);
}

Term Blocks::allocate(core::Storage storage) {
  newest_ = newest_ + 1;
  (storage == core::Storage::Heap ? heap_ : notHeap_).push_back(newest_);
  unescaped_.push_back(newest_);
  return terms_.number(newest_);
}

BlockSet Blocks::reserve() {
  const Number first = newest_ + 1;
  newest_ = newest_ + reservation;
  return {{first, newest_}};
}

void Blocks::rewind(const Mark &mark) {
  newest_ = mark.newest;
  endings_.resize(mark.endings);
  for (std::vector<Number> *list : {&heap_, &notHeap_, &unescaped_})
    std::erase_if(*list, [&](const Number &block) { return block > newest_; });
}

void Blocks::escape(Term block) {
  std::erase_if(unescaped_, [&](const Number &own) {
    return !terms_.equal(block, terms_.number(own))->isFalse();
  });
}

size_t Blocks::unescapedCount(const Mark &when) const {
  return llvm::count_if(unescaped_, [&](const Number &block) { return block <= when.newest; });
}

BlockSet Blocks::escaped() const { return {existing().range, unescaped_}; }

BlockSet Blocks::existing() const { return {{lowest, newest_}}; }

BlockSet Blocks::everyBlock() { return {{lowest, firstHidden + lastGlobal}}; }

std::vector<BlockSet> Blocks::changeable(bool onlyEscaped) const {
  return {{{1, newest_}, onlyEscaped ? unescaped_ : std::vector<Number>()},
          {{firstHidden, firstHidden + lastGlobal}}};
}

void Blocks::endSome(BlockSet among, Term condition) {
  among.range = among.range.intersection({lastGlobal + 1, newest_});
  llvm::append_range(among.excluded, notHeap_);
  endings_.push_back(
      {terms_.tick(), condition, nullptr, &terms_.declareBoolean(), std::move(among)});
}

Term Blocks::isLive(Term block, const Mark &when) {
  TermList deaths;
  for (const Ending &ending : llvm::ArrayRef<Ending>(endings_).take_front(when.endings)) {
    const Term hits =
        ending.block
            ? terms_.all({terms_.equal(block, ending.block),
                          terms_.less(terms_.number(lastGlobal), block)})
            : terms_.all({contains(ending.among, block), terms_.apply(*ending.dies, block)});
    deaths.push_back(terms_.all({ending.condition, hits}));
  }
  return terms_.negation(terms_.any(deaths));
}

Term Blocks::danglesOnEntry(Term block) {
  return terms_.all(
      {terms_.within(block, {lastGlobal + 1, lastOnEntry}), terms_.apply(dangles_, block)});
}

Term Blocks::isGlobal(Term block) { return terms_.within(block, {1, lastGlobal}); }

Term Blocks::isAllocated(Term block) {
  return terms_.within(block, {lastGlobal + 1, firstHidden - 1});
}

Term Blocks::isPrivateTable(Term block) { return terms_.within(block, {1, lastPrivateTable}); }

Term Blocks::isOnHeap(Term block) {
  TermList reasons{terms_.apply(isOnHeap_, block)};
  for (const Number &own : heap_)
    reasons.push_back(terms_.equal(block, terms_.number(own)));
  return terms_.all(
      {contains({{lastGlobal + 1, firstHidden - 1}, notHeap_}, block), terms_.any(reasons)});
}

Term Blocks::isNewer(Term block, const Mark &than) {
  return terms_.within(block, {than.newest + 1, firstHidden - 1});
}

Term Blocks::contains(const BlockSet &set, Term block) {
  TermList conditions{terms_.within(block, set.range)};
  for (const Number &excluded : set.excluded)
    conditions.push_back(terms_.differ(block, terms_.number(excluded)));
  return terms_.all(conditions);
}

} // namespace kc::verify
