// The obligation to read only memory that is set, and the invariants that say what a loop has set.
#include "verify/symbolic/loop.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

namespace {

constexpr AnalysisLimit mostFillCandidates{32};
/// Of a record in memory, whose integer fields may be induction variables.
constexpr AnalysisLimit mostInductionLeaves{32};

} // namespace

bool Executor::proveSet(Range site, Term claim, const std::string &subject) {
  if (claim->isTrue() || trial_ || reading_.isFormula)
    return true;
  if (!summary_)
    return tryToProve(site, {{DiagnosticKind::Uninitialised, claim,
                              subject + " may read memory that has not been set"}});
  summary_->found.readsUnset = summary_->found.readsUnset || !establishes(claim);
  return true;
}

void Executor::checkSet(Range site, const Region &region, const std::string &subject) {
  // After a failure it counts as set, so that one fault is reported once.
  if (!trial_ && !reading_.isFormula && !proveSet(site, initialisation_.isSet(region), subject))
    initialisation_.set(region);
}

/// For code that may follow any pointer: `blocks`, and all that has escaped, must be set.
void Executor::checkReachableSet(Range site, llvm::ArrayRef<Term> blocks,
                                 const std::string &subject) {
  const auto isReachable = [&](Term block) {
    TermList reasons{blocks_.contains(blocks_.escaped(), block)};
    for (const Term given : blocks)
      reasons.push_back(terms_.equal(block, given));
    return terms_.all({terms_.any(reasons), blocks_.isLive(block, blocks_.mark())});
  };
  proveSet(site, initialisation_.areSet(isReachable), subject + ", which may follow any pointer,");
}

/// Through a cast, a load may meet padding, or a number where it needs a Boolean or a tag.
void Executor::checkReinterpretedBytes(Range site, const Region &region, const Type &element,
                                       const std::string &subject) {
  if (reading_.isFormula || trial_)
    return;
  for (const Leaf &leaf : shapes_.of(element).leaves) {
    const Type &type = *leaf.kind.type;
    if (type.isArray() || type.kind == TypeKind::Any ||
        !(plan_.mayBeMisaligned(type) || (!takesAnyBytes(type) && plan_.mayBeWrittenAsOther(type))))
      continue;
    TermList isRead{terms_.less(region.begin, region.end)};
    for (const auto &[tag, itsCase] : leaf.cases)
      isRead.push_back(
          terms_.equal(memories_.read(memory_, region.block, region.begin, element)[tag],
                       terms_.number(itsCase)));
    proveSet(site,
             terms_.implies(terms_.all(isRead),
                            memories_.holdsValue(memory_, region.block, region.begin, leaf)),
             fmt::format("{}, as a `{}`,", subject, toString(type)));
  }
}

/// The callee's proof takes each element that it is given for a value of its type.
void Executor::checkReinterpretedInputs(const Function &callee, const Interface &interface,
                                        Range site) {
  if (!plan_.reinterpretsMemory() || !plan_[callee].isProved)
    return;
  for (const NamedPointer &named : interface.pointers) {
    if (!named.bytes || (!named.path && !job_.facts.useOf(callee, *named.root).reads))
      continue;
    const Type &element = *named.type->element;
    const Term index = terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()}));
    const Region one = elements(named.value, element, index, terms_.number(1));
    const Hypothesis scope(path_, terms_.atMost(one.end, reachOf(named).end));
    checkReinterpretedBytes(
        site, one, element,
        fmt::format("this call of `{}`, through `{}`", callee.name.name.view(), named.name));
  }
}

Term Executor::areNewBlocksSet(const Blocks::Mark &since) {
  return initialisation_.areSet([&](Term block) {
    return terms_.all({blocks_.isNewer(block, since), blocks_.isLive(block, blocks_.mark())});
  });
}

/// A record is set once all its fields are, so the padding after a field counts as set.
void Executor::setPaddingAfter(const Region &record, const Type &type, uint32_t field) {
  if (!initialisation_.hasUnset() || reading_.isFormula || !type.isRecordOrTuple())
    return;
  const DataType &data = *type.data;
  const uint32_t end = shapes_.offsetOf(data, field) + shapes_.sizeOf(*data.fields[field].type);
  const uint32_t next =
      field + 1 < data.fields.size() ? shapes_.offsetOf(data, field + 1) : shapes_.sizeOf(type);
  if (end < next)
    initialisation_.set(
        Region{record.block, terms_.add(record.begin, end), terms_.add(record.begin, next)});
}

/// The present values of what may tell how far the loop has come. The list has the same members at
/// each point of the loop, as long as no more changes are found.
TermList Executor::inductionVariables(const Loop &loop) {
  TermList values;
  if (loop.from)
    values.push_back(loop.index);
  for (const auto &changed : loop.changedLeaves)
    llvm::append_range(values, frame_->locals[changed.first].value);
  for (const Footprint::Part &part : loop.footprint.parts)
    if (part.element && shapes_.of(*part.element).leaves.size() <= mostInductionLeaves)
      for (const Leaf &leaf : shapes_.of(*part.element).leaves)
        if (leaf.kind.type->isInteger())
          values.push_back(memories_.read(memory_, part.region.block,
                                          terms_.add(part.region.begin, leaf.offset),
                                          *leaf.kind.type)[0]);
  return values;
}

/// Puts `values` in place of the induction variables of the last trial iteration.
Initialisation::Write Executor::filledAt(const Loop &loop, const Initialisation::Write &filled,
                                         llvm::ArrayRef<Term> values) {
  Terms::Substitution replaced;
  for (const auto &[variable, value] : llvm::zip(loop.trialVariables, values)) {
    // The offset of a pointer is a multiple of an unknown.
    const Linear form(variable);
    if (variable->isBoolean || isInvariant(loop, variable) || form.parts.size() != 1 ||
        form.constant != 0)
      continue;
    replaced.try_emplace(form.parts[0].atom,
                         terms_.quotient(value, terms_.number(form.parts[0].coefficient)));
  }
  const auto at = [&](Term term) { return terms_.substitute(term, replaced); };
  return {at(filled.condition),
          {filled.region.block, at(filled.region.begin), at(filled.region.end)}};
}

/// At the end of the last trial iteration, which starts from any state that an iteration can. Each
/// write suggests ranges that grow with the loop and are empty on entry. One is an invariant if it
/// is set at the next iteration, given that it was at this one.
void Executor::findFilledRanges(Loop &loop, llvm::ArrayRef<Term> onEntry,
                                const Initialisation::Mark &atHead) {
  const Term always = terms_.boolean(true);
  const TermList next = inductionVariables(loop);
  // A bound of a range may vary only with the induction variables, which these stand in for.
  TermList constants;
  for (size_t i = 0; i < next.size(); ++i)
    constants.push_back(terms_.apply(terms_.declareTimeless({})));
  std::vector<Initialisation::Write> candidates;
  for (const Initialisation::Write &write : initialisation_.writesSince(atHead)) {
    const auto &[block, begin, end] = write.region;
    const Region first = filledAt(loop, {always, write.region}, onEntry).region;
    const Region general = filledAt(loop, {always, write.region}, constants).region;
    const auto suggest = [&](const Initialisation::Write &candidate) {
      if (candidates.size() < mostFillCandidates && !llvm::is_contained(candidates, candidate))
        candidates.push_back(candidate);
    };
    if (!isInvariant(loop, block))
      continue;
    if (first.begin != begin && isInvariant(loop, general.begin))
      suggest({always, {block, first.begin, begin}});
    if (first.end != end && isInvariant(loop, general.end))
      suggest({always, {block, end, first.end}});
    if (loop.from && isInvariant(loop, begin) && isInvariant(loop, end))
      suggest({terms_.less(loop.from, loop.trialVariables.front()), write.region});
  }
  for (const Initialisation::Write &candidate : candidates) {
    const Initialisation::Write grown = filledAt(loop, candidate, next);
    if (path_.proves(terms_.atMost(grown.region.end, grown.region.begin)))
      continue;
    const Initialisation::Mark before = initialisation_.mark();
    initialisation_.set(candidate);
    if (establishes(terms_.implies(grown.condition, initialisation_.isSet(grown.region))))
      loop.filled.push_back(candidate);
    initialisation_.rewind(before);
  }
}

void Executor::assumeFilledRanges(const Loop &loop) {
  if (loop.filled.empty())
    return;
  TermList values = inductionVariables(loop);
  for (const Initialisation::Write &filled : loop.filled)
    initialisation_.set(filledAt(loop, filled, values));
  if (!loop.from)
    return;
  // The same once more, in terms that a loop around this one can generalise.
  values.front() = loop.to;
  for (const Initialisation::Write &filled : loop.filled) {
    Initialisation::Write whole = filledAt(loop, filled, values);
    whole.condition = terms_.all({whole.condition, terms_.equal(loop.index, loop.to)});
    initialisation_.set(whole);
  }
}

} // namespace kc::verify
