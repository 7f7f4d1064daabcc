#include "verify/state/memory.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

/// A longer table is read at an unknown index as if its contents were unknown.
constexpr AnalysisLimit longestTable{4096};
/// After these, a read leaves the older writes through the same pointer to the solver.
constexpr AnalysisLimit mostUndecidedWrites{8};

Memories::Memories(Terms &terms, Path &path, Shapes &shapes, Blocks &blocks, const Plan &plan)
    : terms_(terms), path_(path), shapes_(shapes), blocks_(blocks), plan_(plan) {
  add({});
}

const Memory *Memories::add(Memory change) {
  change.birth = terms_.tick();
  change.targets = blocks_.escaped();
  return &history_.emplace_back(std::move(change));
}

const Memory *Memories::arbitrary() {
  return &history_.emplace_back(Memory{.birth = terms_.tick(), .targets = Blocks::everyBlock()});
}

const Memory *Memories::write(const Memory *before, const Region &region, const Type &element,
                              std::vector<Value> values, const Region &within) {
  return add({Memory::Kind::Write, before, region, &element, std::move(values), within});
}

const Memory *Memories::zero(const Memory *before, const Region &region) {
  return add({Memory::Kind::Zero, before, region});
}

const Memory *Memories::copy(const Memory *before, const Region &region, const Type &element,
                             const Memory *from, const Region &source) {
  return add({.kind = Memory::Kind::Copy,
              .previous = before,
              .region = region,
              .element = &element,
              .other = from,
              .source = source});
}

const Memory *Memories::forget(const Memory *before, const Region &region) {
  return add({Memory::Kind::Forget, before, region});
}

const Memory *Memories::forget(const Memory *before, BlockSet blocks) {
  return add({.previous = before, .blocks = std::move(blocks)});
}

const Memory *Memories::merge(Term condition, const Memory *then, const Memory *otherwise) {
  if (then == otherwise)
    return then;
  return add(
      {.kind = Memory::Kind::Merge, .previous = otherwise, .other = then, .condition = condition});
}

void Memories::fix(Term block, const Type &element, Term count, std::vector<Value> values) {
  const Term start = terms_.number(0);
  const Region whole{block, start, terms_.scale(count, shapes_.sizeOf(element))};
  fixed_[block] = {write(initial(), whole, element, std::move(values)), block, start};
}

Term Memories::snapshot(const View &view) {
  const Term block = blocks_.addConstant();
  fixed_[block] = view;
  return block;
}

Unknown &Memories::declare(const LeafKind &kind, const BlockSet &targets) {
  constexpr auto hidden = Unknown::Role::Hidden;
  const Type &type = *kind.type;
  switch (kind.part) {
  case LeafKind::Part::Block: {
    Unknown &block = terms_.declare(hidden, targets.range);
    block.excluded = targets.excluded;
    if (plan_.isImmutable(type))
      block.range.high = 0;
    else if (isWritable(type.pointer) && !plan_.dropsConst())
      block.range.low = 0;
    return block;
  }
  case LeafKind::Part::Begin: return terms_.declare(hidden, Interval::of(Scalar::U64));
  case LeafKind::Part::End: return terms_.declare(hidden, {0, endOfAddresses()});
  case LeafKind::Part::Whole:
  case LeafKind::Part::IsValue: break;
  }
  if (type.is(Scalar::Bool))
    return terms_.declareBoolean();
  if (type.kind == TypeKind::Scalar)
    return terms_.declare(Unknown::Role::Data, Interval::of(type.scalar));
  return terms_.declare(hidden, hasCases(type) ? Interval{0, type.data->cases.size() - 1}
                                               : Interval::of(Scalar::U32));
}

Term Memories::leafFrom(const LeafKind &kind, Term unknown) {
  if (kind.part != LeafKind::Part::Begin || plan_.mayBeMisaligned(*kind.type->element))
    return unknown;
  return terms_.scale(unknown, shapes_.of(*kind.type->element).alignment);
}

Value Memories::anyValue(const Type &type, const BlockSet &targets) {
  TermList leaves;
  for (const Leaf &leaf : shapes_.of(type).leaves)
    if (leaf.kind.type->isArray()) {
      const Memory *unknown =
          &history_.emplace_back(Memory{.birth = terms_.tick(), .targets = targets});
      leaves.push_back(snapshot({unknown, terms_.number(0), terms_.number(0)}));
    } else {
      leaves.push_back(leafFrom(leaf.kind, terms_.apply(declare(leaf.kind, targets))));
    }
  return shapes_.keep(leaves);
}

/// Whether `a` is at most `b` by their form alone. It makes no term, since a read asks this of
/// every write before it.
static bool plainlyAtMost(Term a, Term b) {
  if (a->isConstant() && b->isConstant())
    return a->number <= b->number;
  if (a->op == Op::Sum && b->op == Op::Sum)
    return a->number <= b->number && a->arguments == b->arguments &&
           a->coefficients == b->coefficients;
  return a == b;
}

Term Memories::overlap(const Region &a, const Region &b) {
  if (plainlyAtMost(a.end, b.begin) || plainlyAtMost(b.end, a.begin))
    return terms_.boolean(false);
  const Term sameBlock = terms_.equal(a.block, b.block);
  if (sameBlock->isFalse())
    return sameBlock;
  return terms_.all({sameBlock, terms_.less(a.begin, b.end), terms_.less(b.begin, a.end),
                     terms_.less(a.begin, a.end), terms_.less(b.begin, b.end)});
}

Term Memories::touches(const Memory &change, const Region &region) {
  if (!change.previous)
    return terms_.boolean(true);
  return path_.decide(change.kind == Memory::Kind::ForgetBlocks
                          ? blocks_.contains(change.blocks, region.block)
                          : overlap(change.region, region));
}

const Memory *Memories::oldestAgreeing(const Memory *memory, const Region &region) {
  // Of two histories, the younger goes back until they meet.
  llvm::SmallVector<const Memory *, 4> pending{memory};
  const Memory *agreeing = memory;
  while (true) {
    const Memory *change = pending.pop_back_val();
    if (pending.empty())
      agreeing = change;
    if (!change->previous ||
        (change->kind != Memory::Kind::Merge && !touches(*change, region)->isFalse()))
      return agreeing;
    pending.push_back(change->previous);
    if (change->kind == Memory::Kind::Merge)
      pending.push_back(change->other);
    llvm::sort(pending, [](const Memory *a, const Memory *b) { return a->birth < b->birth; });
    pending.erase(std::unique(pending.begin(), pending.end()), pending.end());
  }
}

Value Memories::read(const Memory *memory, Term block, Term offset, const Type &type) {
  TermList leaves;
  for (const Leaf &leaf : shapes_.of(type).leaves) {
    const Term at = terms_.add(offset, leaf.offset);
    leaves.push_back(
        leaf.kind.type->isArray()
            ? snapshot({memory, block, at})
            : path_.resolve(readLeaf(memory, leaf.kind, block, at, terms_.number(leaf.size))));
  }
  return shapes_.keep(leaves);
}

Term Memories::holdsValue(const Memory *memory, Term block, Term offset, const Leaf &leaf) {
  const Term begin = terms_.add(offset, leaf.offset);
  const auto isElsewhere = [&](const Cast &cast) {
    return cast.to->kind == TypeKind::Any ||
           path_.refutes(overlap(cast.region, {block, begin, terms_.add(begin, leaf.size)}));
  };
  if (!mayBeFixed(block) && llvm::all_of(casts, isElsewhere))
    return terms_.boolean(true);
  // A cast of one input is a cast of another that is known to be in the same block.
  const llvm::SaveAndRestore known(casts);
  for (Cast cast : std::vector(casts))
    if (cast.region.block != block && path_.resolve(cast.region.block) == path_.resolve(block)) {
      cast.region.block = block;
      casts.push_back(cast);
    }
  // Each byte may have its own last write.
  TermList bytes;
  for (uint32_t i = 0; i < leaf.size; ++i)
    bytes.push_back(readLeaf(memory, {leaf.kind.type, LeafKind::Part::IsValue}, block,
                             terms_.add(begin, i), terms_.number(1)));
  return terms_.all(bytes);
}

bool Memories::mayBeFixed(Term block) const {
  return isFixed(block) ||
         (block->op == Op::Choice && !fixed_.empty() &&
          (!block->range.atLeast(0) || isFixed((*block)[1]) || isFixed((*block)[2])));
}

Term Memories::readLeaf(const Memory *memory, const LeafKind &kind, Term block, Term offset,
                        Term size) {
  if (isFixed(block)) {
    const View view = fixed_.lookup(block);
    if (view.block != block)
      return readLeaf(view.memory, kind, view.block, terms_.add(view.offset, offset), size);
    memory = view.memory;
  } else if (mayBeFixed(block)) {
    return terms_.choice((*block)[0], readLeaf(memory, kind, (*block)[1], offset, size),
                         readLeaf(memory, kind, (*block)[2], offset, size));
  }
  Access access{kind, {block, offset, terms_.add(offset, size)}};
  return search(memory, access);
}

Term Memories::search(const Memory *memory, Access &access) {
  for (;; memory = memory->previous) {
    terms_.countStep();
    if (memory->kind == Memory::Kind::Merge) {
      if (const Term known = access.merges.lookup(memory))
        return known;
      const Term condition = path_.decide(memory->condition);
      const Term then = condition->isFalse() ? nullptr : search(memory->other, access);
      const Term otherwise = condition->isTrue() ? nullptr : search(memory->previous, access);
      return access.merges[memory] = terms_.choice(condition, then, otherwise);
    }
    Writer *writer = memory->within.block ? &writerOf(memory->within, access) : nullptr;
    if (writer && writer->isClear)
      continue;
    const bool reasons = !writer || writer->undecided < mostUndecidedWrites;
    const Term isInside =
        reasons ? touches(*memory, access.region) : overlap(memory->region, access.region);
    if (writer && reasons)
      writer->undecided = isInside->isConstant() ? 0 : writer->undecided + 1;
    if (isInside->isFalse())
      continue;
    Term inside = nullptr;
    if (reasons) {
      const Hypothesis scope(path_, isInside);
      inside = contents(*memory, access);
    } else {
      inside = written(*memory, access, false);
    }
    return isInside->isTrue() ? inside
                              : terms_.choice(isInside, inside, search(memory->previous, access));
  }
}

Memories::Writer &Memories::writerOf(const Region &extent, Access &access) {
  for (Writer &writer : access.writers)
    if (writer.extent == extent)
      return writer;
  return access.writers.emplace_back(Writer{extent, path_.refutes(overlap(extent, access.region))});
}

/// What the change leaves at an access that it touches.
Term Memories::contents(const Memory &change, Access &access) {
  if (change.kind == Memory::Kind::Write)
    return written(change, access);
  if (access.kind.part == LeafKind::Part::IsValue)
    return leavesValue(change, access);
  const Term unknown = unknownIn(change, access);
  if (change.kind != Memory::Kind::Zero && change.kind != Memory::Kind::Copy)
    return unknown;
  const Region &wanted = access.region;
  const Term isWhole = path_.decide(terms_.all({terms_.atMost(change.region.begin, wanted.begin),
                                                terms_.atMost(wanted.end, change.region.end)}));
  if (change.kind == Memory::Kind::Zero)
    return terms_.choice(isWhole, unknown->isBoolean ? terms_.boolean(false) : terms_.number(0),
                         unknown);
  const Term from =
      terms_.add(change.source.begin, terms_.subtract(wanted.begin, change.region.begin));
  return terms_.choice(isWhole,
                       readLeaf(change.other, access.kind, change.source.block, from,
                                terms_.subtract(wanted.end, wanted.begin)),
                       unknown);
}

Term Memories::written(const Memory &change, Access &access, bool reasons) {
  if (access.kind.part == LeafKind::Part::IsValue)
    return leavesValue(change, access);
  const Shape &shape = shapes_.of(*change.element);
  const Term stride = terms_.number(shape.size);
  const Term size = terms_.subtract(access.region.end, access.region.begin);
  const Term distance = terms_.subtract(access.region.begin, change.region.begin);
  const bool isSingle = terms_.subtract(change.region.end, change.region.begin) == stride;
  const Term position = isSingle ? distance : terms_.modulo(distance, stride);
  const Term index = terms_.quotient(distance, stride);
  Term result = unknownIn(change, access);
  if (change.values.size() > longestTable && !index->isConstant())
    return result;
  const auto leafAt = [&](size_t leaf) {
    return elementLeaf(change, index, leaf, 0, change.values.size() - 1);
  };
  for (size_t i = 0; i < shape.leaves.size(); ++i) {
    const Leaf &leaf = shape.leaves[i];
    const bool isArray = leaf.kind.type->isArray();
    if (isArray ? !holdsKind(*leaf.kind.type, access.kind) : leaf.kind != access.kind)
      continue;
    const Term inLeaf = terms_.add(position, -Number(leaf.offset));
    TermList conditions{isArray ? terms_.within(inLeaf, {0, leaf.size - size->number})
                                : terms_.isZero(inLeaf)};
    for (const auto &[tag, wanted] : leaf.cases)
      conditions.push_back(terms_.equal(leafAt(tag), terms_.number(wanted)));
    const Term matches = reasons ? path_.decide(terms_.all(conditions)) : terms_.all(conditions);
    if (!matches->isFalse())
      result = terms_.choice(
          matches, isArray ? readLeaf(initial(), access.kind, leafAt(i), inLeaf, size) : leafAt(i),
          result);
  }
  return result;
}

/// Whether the byte of the access, which lies in a region of elements, belongs to a value of its
/// type. With no `write` to tell the cases of variants, their fields do not count.
Term Memories::providesValue(const Region &region, const Type &element, const Memory *write,
                             const Access &access) {
  const Shape &shape = shapes_.of(element);
  const LeafKind wanted{access.kind.type};
  const bool isZero = write && element.isInteger() &&
                      llvm::all_of(write->values, [](Value value) { return value[0]->is(0); });
  if (isZero || (shape.isDense && takesAnyBytes(*wanted.type)))
    return terms_.boolean(true);
  const Term stride = terms_.number(shape.size);
  const Term distance = terms_.subtract(access.region.begin, region.begin);
  const Term position = terms_.modulo(distance, stride);
  TermList reasons;
  for (const Leaf &leaf : shape.leaves) {
    const Type &type = *leaf.kind.type;
    const bool isSame = type.isArray() ? holdsKind(type, wanted) : &type == wanted.type;
    const bool isData = !shape.hasUnions && (write || leaf.cases.empty()) &&
                        (!type.isArray() || shapes_.of(type).isDense);
    if (!isSame && !(isData && takesAnyBytes(*wanted.type)))
      continue;
    TermList conditions{
        terms_.within(position, {Number(leaf.offset), Number(leaf.offset + leaf.size - 1)})};
    for (const auto &[tag, itsCase] : leaf.cases)
      if (write)
        conditions.push_back(terms_.equal(elementLeaf(*write, terms_.quotient(distance, stride),
                                                      tag, 0, write->values.size() - 1),
                                          terms_.number(itsCase)));
    reasons.push_back(terms_.all(conditions));
  }
  return terms_.any(reasons);
}

/// Unknown contents are of the type that was cast, or were written through the cast since.
///
/// Two inputs may overlap, but the caller has shown that a write through one, as its own type,
/// leaves values for the other. So a cast of one matters to the other only if it can spoil the same
/// kind of leaf in both.
Term Memories::leavesValue(const Memory &change, const Access &access) {
  const auto isOtherInput = [&](Term block) { return areTwoInputs(block, access.region.block); };
  const auto holdsWanted = [&](const Leaf &leaf) {
    return leaf.kind.type == access.kind.type ||
           (leaf.kind.type->isArray() && holdsKind(*leaf.kind.type, access.kind));
  };
  TermList claims;
  for (const Cast &cast : casts) {
    const Term applies = terms_.all({cast.condition, overlap(cast.region, access.region)});
    if (change.kind == Memory::Kind::Zero || cast.to->kind == TypeKind::Any ||
        path_.refutes(applies))
      continue;
    const auto claim = [&](const Region &region, const Type &element, const Memory *write) {
      claims.push_back(terms_.implies(applies, providesValue(region, element, write, access)));
    };
    const bool maySpoil = change.previous && cast.isWritable;
    const bool isOwn = !isOtherInput(cast.region.block);
    if (!isOwn && !(maySpoil && llvm::any_of(shapes_.of(*cast.from).leaves, holdsWanted)))
      continue;
    if (change.element &&
        (isOwn ? !isOtherInput(change.region.block) : change.region.block != access.region.block)) {
      claim(change.region, *change.element, change.values.empty() ? nullptr : &change);
      continue;
    }
    if (isOwn)
      claim(cast.region, *cast.from, nullptr);
    if (maySpoil && !change.element)
      claim(cast.region, *cast.to, nullptr);
  }
  return terms_.all(claims);
}

Term Memories::elementLeaf(const Memory &change, Term index, size_t leaf, size_t first,
                           size_t last) {
  if (first == last)
    return change.values[first][leaf];
  const size_t middle = (first + last) / 2;
  const Term isEarly = terms_.atMost(index, terms_.number(middle));
  return terms_.choice(
      isEarly, isEarly->isFalse() ? nullptr : elementLeaf(change, index, leaf, first, middle),
      isEarly->isTrue() ? nullptr : elementLeaf(change, index, leaf, middle + 1, last));
}

bool Memories::holdsKind(const Type &type, const LeafKind &kind) {
  return llvm::any_of(shapes_.of(*type.element).leaves, [&](const Leaf &leaf) {
    return leaf.kind.type->isArray() ? holdsKind(*leaf.kind.type, kind)
                                     : leaf.kind.type == kind.type;
  });
}

Term Memories::unknownIn(const Memory &change, const Access &access) {
  const Unknown *&function = unknowns_[{&change, access.kind}];
  if (!function) {
    Unknown &made = declare(access.kind, change.targets);
    made.birth = change.birth;
    function = &made;
  }
  const Term value = terms_.apply(*function, {access.region.block, access.region.begin});
  return narrowed_.count(value) != 0 ? statedEnd(value) : leafFrom(access.kind, value);
}

/// Where two paths are known to be one place, a load cannot tell which it went through. Since
/// `disjoint` speaks only of a path's own extent, it gets the smaller.
Term Memories::statedEnd(Term end) {
  const Term place = resolveArguments(end);
  Term least = narrowed_.lookup(end);
  for (const auto &[other, stated] : narrowed_)
    if (other != end && other->unknown == end->unknown && resolveArguments(other) == place)
      least = terms_.minimum(least, stated);
  return least;
}

/// As Path::resolve, and inside the arguments of unknowns too.
Term Memories::resolveArguments(Term term) {
  const Linear form(path_.resolve(term));
  Linear total(terms_.number(form.constant));
  for (const auto &[atom, coefficient] : form.parts) {
    Term resolved = atom;
    if (atom->op == Op::Apply) {
      TermList arguments;
      for (const Term argument : atom->arguments)
        arguments.push_back(resolveArguments(argument));
      resolved = path_.resolve(terms_.apply(*atom->unknown, arguments));
    }
    total.add(Linear(resolved), coefficient);
  }
  return terms_.sum(total);
}

} // namespace kc::verify
