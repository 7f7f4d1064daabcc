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

Term Executor::areNewBlocksSet(const Blocks::Mark &since) {
  return initialisation_.areSet([&](Term block) {
    return terms_.all({blocks_.isNewer(block, since), blocks_.isLive(block, blocks_.mark())});
  });
}

/// A record is set once all its fields are, so the padding after a field counts as set.
void Executor::setPaddingAfter(const Region &record, const Type &type, uint32_t field) {
  if (!initialisation_.hasUnset() || (reading_.isFormula && !description_) ||
      !type.isRecordOrTuple())
    return;
  const DataType &data = *type.data;
  const uint32_t end = shapes_.offsetOf(data, field) + shapes_.sizeOf(*data.fields[field].type);
  const uint32_t next =
      field + 1 < data.fields.size() ? shapes_.offsetOf(data, field + 1) : shapes_.sizeOf(type);
  if (end >= next)
    return;
  const Region padding{record.block, terms_.add(record.begin, end), terms_.add(record.begin, next)};
  if (description_)
    noteDescribed(padding);
  else
    initialisation_.set(padding);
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
          {filled.region.block, at(filled.region.begin), at(filled.region.end)},
          filled.stride,
          filled.width ? at(filled.width) : nullptr};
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
  std::vector<Initialisation::Write> failed;
  const auto keep = [&](const Initialisation::Write &candidate) {
    const Initialisation::Write general = filledAt(loop, candidate, constants);
    if (loop.filled.size() + failed.size() >= mostFillCandidates ||
        llvm::is_contained(loop.filled, candidate) || llvm::is_contained(failed, candidate) ||
        !isInvariant(loop, general.region.begin) || !isInvariant(loop, general.region.end) ||
        (general.width && !isInvariant(loop, general.width)))
      return;
    const Initialisation::Write grown = filledAt(loop, candidate, next);
    if (path_.proves(terms_.atMost(grown.region.end, grown.region.begin)))
      return;
    const Initialisation::Mark before = initialisation_.mark();
    initialisation_.set(candidate);
    (establishes(initialisation_.isSet(grown)) ? loop.filled : failed).push_back(candidate);
    initialisation_.rewind(before);
  };
  std::vector<std::pair<Initialisation::Write, Region>> moving;
  for (const Initialisation::Write &write : initialisation_.writesSince(atHead).vec()) {
    const auto &[block, begin, end] = write.region;
    if (!isInvariant(loop, block) || !block->range.atMost(loop.blocks.newest))
      continue;
    const Region first = filledAt(loop, write, onEntry).region;
    if (first != write.region)
      moving.emplace_back(write, first);
    if (first.begin != begin)
      keep({always, {block, first.begin, begin}});
    if (first.end != end)
      keep({always, {block, end, first.end}});
    if (loop.from && isInvariant(loop, begin) && isInvariant(loop, end))
      keep({terms_.less(loop.from, loop.trialVariables.front()), write.region, write.stride,
            write.width});
  }
  // One field of each record, or one column of a matrix. A loop around that may add more rows, or
  // more columns.
  for (const auto &[write, first] : moving) {
    const auto &[block, begin, end] = write.region;
    if (write.stride)
      keep({always, first, write.stride, terms_.subtract(begin, first.begin)});
    const Initialisation::Write covered{always, {block, first.begin, begin}};
    const Initialisation::Write coveredDownwards{always, {block, end, first.end}};
    if (llvm::is_contained(loop.filled, covered) ||
        llvm::is_contained(loop.filled, coveredDownwards))
      continue;
    const Term step = terms_.subtract(filledAt(loop, write, next).region.begin, begin);
    const Term width = terms_.subtract(end, begin);
    if (write.stride) {
      keep({always, covered.region, write.stride, write.width});
    } else if (step->isConstant() && step->number > 0) {
      keep({always, covered.region, step, width});
    } else if (step->isConstant() && step->number < 0) {
      keep({always,
            {block, terms_.subtract(begin, step), terms_.subtract(first.begin, step)},
            terms_.scale(step, -1),
            width});
    }
  }
}

void Executor::assumeFilledRanges(const Loop &loop) {
  for (const Prefix &prefix : loop.prefixes)
    initialisation_.set(regionOf(prefix));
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

/// The integers and pointers that a local holds, and those that it points to if it is a `ref`.
/// Which they are depends only on its type.
std::vector<Executor::Part> Executor::partsOf(uint32_t local) {
  std::vector<Part> parts;
  const auto add = [&](const Type &type, Value value) {
    const std::vector<Leaf> &leaves = shapes_.of(type).leaves;
    for (size_t i = 0; i < leaves.size(); ++i)
      if (const LeafKind &kind = leaves[i].kind;
          kind.part == LeafKind::Part::Block || kind.type->isInteger())
        parts.push_back({kind.type, value.slice(i, kind.type->isInteger() ? 1 : 3)});
  };
  const auto isSmall = [&](const Type &type) {
    return shapes_.of(type).leaves.size() <= mostInductionLeaves;
  };
  const Type &type = *frame_->function->locals[local].type;
  const Slot &slot = frame_->locals[local];
  if (slot.value.empty() || !isSmall(type))
    return parts;
  const Value value =
      slot.inMemory ? memories_.read(memory_, slot.value[0], slot.value[1], type) : slot.value;
  add(type, value);
  if (type.isPointer() && type.pointer == PointerKind::Reference && isSmall(*type.element))
    add(*type.element, memories_.read(memory_, value[0], value[1], *type.element));
  return parts;
}

Region Executor::regionOf(const Prefix &prefix) {
  const Part buffer = partsOf(prefix.pointer.first)[prefix.pointer.second];
  return elements(Region::of(buffer.value), *buffer.type->element, terms_.number(0),
                  partsOf(prefix.length.first)[prefix.length.second].value[0]);
}

/// On entry to the loop: each set prefix whose length is in the same record as its pointer, or in a
/// variable that the loop may change. Trials then drop those that an iteration does not keep.
void Executor::suggestSetPrefixes(Loop &loop) {
  const bool allocatesUnset = plan_[*frame_->function].allocatesUnset;
  if (!initialisation_.hasUnset() && !allocatesUnset)
    return;
  std::vector<std::pair<uint32_t, size_t>> pointers, lengths;
  const auto mayChange = [&](uint32_t local) {
    return loop.changedLeaves.count(local) != 0 || frame_->locals[local].inMemory;
  };
  for (uint32_t local = 0; local < frame_->locals.size(); ++local) {
    const std::vector<Part> parts = partsOf(local);
    for (size_t i = 0; i < parts.size(); ++i) {
      const Type &type = *parts[i].type;
      const bool mayMove = mayChange(local) || i > 0 || frame_->function->locals[local].type->data;
      if (type.isInteger())
        lengths.emplace_back(local, i);
      else if (type.pointer != PointerKind::Reference &&
               ((allocatesUnset && mayMove) || initialisation_.mayBeUnset(parts[i].value[0])))
        pointers.emplace_back(local, i);
    }
  }
  for (const bool inOneRecord : {true, false})
    for (const auto &pointer : pointers)
      for (const auto &length : lengths)
        if ((pointer.first == length.first ? inOneRecord
                                           : !inOneRecord && mayChange(length.first)) &&
            loop.prefixes.size() < mostFillCandidates)
          loop.prefixes.push_back({pointer, length});
  dropUnsetPrefixes(loop);
}

/// Returns how many.
size_t Executor::dropUnsetPrefixes(Loop &loop) {
  return std::erase_if(loop.prefixes, [&](const Prefix &prefix) {
    return !establishes(initialisation_.isSet(regionOf(prefix)));
  });
}

} // namespace kc::verify
