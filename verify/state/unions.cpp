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
    for (size_t j = first; j < first + count; ++j) {
      const Leaf &written = all[j];
      isTouched |=
          written.offset < leaf.offset + leaf.size && leaf.offset < written.offset + written.size;
      if (written.cases.empty() && written.kind == leaf.kind && written.offset == leaf.offset)
        same = leaves[j];
    }
    if (isNew || isTouched)
      updated[i] = same ? same : unknown[i];
  }
  return shapes_.keep(updated);
}

bool Unions::specifies(const Type &type, uint32_t writtenCase, uint32_t field) {
  const DataType &data = *type.data;
  const Type &wanted = *data.fields[field].type;
  const uint32_t offset = shapes_.offsetOf(data, field);
  const auto isWritten = [&](const Type &part, uint32_t at) {
    for (uint32_t i = 0; i < data.cases[writtenCase].fieldCount; ++i) {
      const uint32_t other = data.cases[writtenCase].firstField + i;
      const uint32_t start = shapes_.offsetOf(data, other);
      const Shape &shape = shapes_.of(*data.fields[other].type);
      const auto isPart = [&](const Leaf &leaf) {
        return leaf.kind.type == &part && start + leaf.offset == at && leaf.cases.empty() &&
               !part.data && !shape.hasUnions;
      };
      if ((data.fields[other].type == &part && start == at) || llvm::any_of(shape.leaves, isPart))
        return true;
    }
    return false;
  };
  return isWritten(wanted, offset) ||
         llvm::all_of(shapes_.of(wanted).leaves, [&](const Leaf &leaf) {
           const uint32_t at = offset + leaf.offset;
           return isWritten(*leaf.kind.type, at) ||
                  (shapes_.of(*leaf.kind.type).takesAnyBytes &&
                   shapes_.holdsData(type, writtenCase, at, at + leaf.size));
         });
}

Term Unions::isSpecified(const Type &type, uint32_t field, Term written) {
  TermList claims;
  for (uint32_t each = 0; each < type.data->cases.size(); ++each)
    if (plan_.writesCase(type, each) && !specifies(type, each, field))
      claims.push_back(terms_.differ(written, terms_.number(each + 1)));
  return terms_.all(claims);
}

} // namespace kc::verify
