#include "verify/state/unions.h"

namespace kc::verify {

using namespace core;

Value Unions::overlay(const Type &type, llvm::ArrayRef<Term> leaves, size_t first, size_t count,
                      bool isNew) {
  const llvm::ArrayRef<Leaf> all = shapes_.of(type).leaves;
  // A pointer may now be read as a number, or as a pointer of another type.
  for (size_t i = first; i < first + count; ++i)
    if (all[i].kind.part == LeafKind::Part::Block)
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
      if (written.kind == leaf.kind && written.offset == leaf.offset)
        same = leaves[j];
      if (written.offset <= setUpTo)
        setUpTo = std::max(setUpTo, end);
    }
    if (!isNew && !isTouched)
      continue;
    const bool wasSet = !isNew && isSpecified(leaves[i])->isTrue();
    updated[i] = same ? same : unknown[i];
    if (!same &&
        (!takesAnyBytes(*leaf.kind.type) || (!wasSet && setUpTo < leaf.offset + leaf.size)))
      unspecifiedLeaves_.insert(unknown[i]);
  }
  return shapes_.keep(updated);
}

Term Unions::isSpecified(Term leaf) {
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
