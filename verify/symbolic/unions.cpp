// Unions have no tag. A value holds what each case would read: the term that was written where a
// leaf of the same kind lies at the same offset, and otherwise an unknown.
#include "verify/symbolic/executor.h"

namespace kc::verify {

using namespace core;

/// Updates the leaves that share bytes with the `count` from `first` on, which were just written.
/// In a new value, those that share none are unspecified too.
Value Executor::overlay(const Type &type, llvm::ArrayRef<Term> leaves, size_t first, size_t count,
                        bool isNew) {
  const llvm::ArrayRef<Leaf> all = shapes_.of(type).leaves;
  if (count < all.size() && (reading_.quantifiers > 0 || reading_.isDefinition))
    throw GiveUp{"a quantifier or recursive spec makes a union"};
  // A pointer may now be read as a number, or as a pointer of another type.
  for (size_t i = first; i < first + count; ++i)
    if (all[i].cell.part == Cell::Part::Block)
      blocks_.escape(leaves[i]);
  const Value unknown = memories_.anyValue(type, blocks_.escaped());
  TermList updated(leaves.begin(), leaves.end());
  for (size_t i = 0; i < all.size(); ++i) {
    if (i >= first && i < first + count)
      continue;
    const Leaf &leaf = all[i];
    Term same = nullptr;
    bool isTouched = false;
    uint32_t setUpTo = leaf.offset;
    for (size_t j = first; j < first + count; ++j) {
      const Leaf &written = all[j];
      const uint32_t end = written.offset + written.size;
      isTouched |= written.offset < leaf.offset + leaf.size && leaf.offset < end;
      if (!written.cases.empty())
        continue;
      if (written.cell == leaf.cell && written.offset == leaf.offset)
        same = leaves[j];
      if (written.offset <= setUpTo)
        setUpTo = std::max(setUpTo, end);
    }
    if (!isNew && !isTouched)
      continue;
    const bool wasSet = !isNew && isSpecified(leaves[i])->isTrue();
    updated[i] = same ? same : unknown[i];
    if (!same &&
        (!takesAnyBytes(*leaf.cell.type) || (!wasSet && setUpTo < leaf.offset + leaf.size)))
      unspecifiedLeaves_.insert(unknown[i]);
  }
  return shapes_.keep(updated);
}

Term Executor::isSpecified(Term leaf) {
  llvm::DenseMap<Term, Term> known;
  const auto visit = [&](const auto &self, Term term) -> Term {
    if (unspecifiedLeaves_.count(term) != 0)
      return terms_.boolean(false);
    if (const Term found = known.lookup(term))
      return found;
    Term result = terms_.boolean(true);
    if (term->op == Op::Choice) {
      result = terms_.choice((*term)[0], self(self, (*term)[1]), self(self, (*term)[2]));
    } else if (term->op == Op::And || term->op == Op::Not) {
      // A choice between Booleans has become connectives.
      for (const Term argument : term->arguments)
        result = terms_.all({result, self(self, argument)});
    }
    return known[term] = result;
  };
  return visit(visit, leaf);
}

} // namespace kc::verify
