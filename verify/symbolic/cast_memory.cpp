// Through a cast, a load may meet padding, or a number where it needs a Boolean or a tag. Each
// proof knows only its own casts. So wherever memory passes a contract, it must hold values of the
// type that the other side sees, even after that side has written it through its other pointers.
#include "verify/symbolic/loop.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

/// A cast from `any` completes each earlier cast to `any` that it may undo.
void Executor::noteCast(const Region &region, const Type &from, const Type &to, bool isWritable) {
  const auto note = [&](const Cast &cast) {
    if (!path_.refutes(cast.condition) && !llvm::is_contained(memories_.casts, cast))
      memories_.casts.push_back(cast);
  };
  const Term here = path_.branchesSince({});
  if (from.kind != TypeKind::Any)
    return note({here, region, &from, &to, isWritable});
  for (const Cast &earlier : std::vector(memories_.casts))
    if (earlier.to == &from && !sameRepresentation(*earlier.from, to) &&
        !memories_.areTwoInputs(path_.resolve(earlier.region.block), path_.resolve(region.block)))
      note({terms_.all({here, earlier.condition, memories_.overlap(earlier.region, region)}),
            earlier.region, earlier.from, &to, isWritable});
  note({here, region, &to, &from, isWritable});
}

/// The casts of the last trial stand for those of all earlier iterations, since nothing is known
/// any more of the unknowns that they were made of.
void Executor::keepCastsOfTrial(const Loop &loop, size_t first) {
  std::vector<Cast> made(memories_.casts.begin() + static_cast<ptrdiff_t>(first),
                         memories_.casts.end());
  memories_.casts.resize(first);
  for (Cast &cast : made) {
    if (!loop.allocates && cast.region.block->range.atLeast(loop.blocks.newest + 1))
      continue;
    cast.condition = path_.branchesSince({});
    // The numbers of the trial's allocations are used again.
    if (!cast.region.block->range.atMost(loop.blocks.newest))
      cast.region.block = terms_.apply(terms_.declare(
          Unknown::Role::Hidden, {cast.region.block->range.low, Blocks::everyBlock().range.high}));
    memories_.casts.push_back(cast);
  }
}

void Executor::checkReinterpretedBytes(Range site, const Region &region, const Type &element,
                                       const std::string &subject) {
  if (reading_.isFormula || trial_ || summary_)
    return;
  for (const Leaf &leaf : shapes_.of(element).leaves) {
    const Type &type = *leaf.kind.type;
    if (type.kind == TypeKind::Any)
      continue;
    const Hypothesis scope(path_);
    for (const auto &[tag, itsCase] : leaf.cases)
      path_.assume(terms_.equal(memories_.read(memory_, region.block, region.begin, element)[tag],
                                terms_.number(itsCase)));
    const Term begin = terms_.add(region.begin, leaf.offset);
    if (type.isArray())
      checkElements(site,
                    {{region.block, begin, terms_.add(begin, leaf.size)}, type.element, subject},
                    false);
    else
      proveSet(site, memories_.holdsValue(memory_, region.block, region.begin, leaf),
               fmt::format("{}, as a `{}`,", subject, toString(type)));
  }
}

/// To read an element that is unset is a fault of its own.
void Executor::checkElements(Range site, const TypedRegion &view, bool onlyWhereSet) {
  if (memories_.casts.empty())
    return;
  const Term index = terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()}));
  const Region one = elements(view.region, *view.element, index, terms_.number(1));
  const Hypothesis scope(path_, terms_.atMost(one.end, view.region.end));
  if (onlyWhereSet && initialisation_.mayBeUnset(one.block)) {
    const Term byte = terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()}));
    path_.assume(terms_.all(
        {terms_.between(one.begin, byte, one.end), initialisation_.isByteSet(one.block, byte)}));
  }
  checkReinterpretedBytes(site, one, *view.element, view.subject);
}

/// Memory of type `any` is seen as each type that its user casts to. With no user, any function may
/// be that.
void Executor::addViews(std::vector<TypedRegion> &views, TypedRegion view, const Function *user) {
  const Type &given = *view.element;
  if (given.kind != TypeKind::Any)
    return views.push_back(std::move(view));
  for (const Type *element : plan_.castsFromAny(user)) {
    noteCast(view.region, given, *element, view.isWritten);
    view.element = element;
    views.push_back(view);
  }
}

void Executor::checkViews(Range site, llvm::ArrayRef<TypedRegion> views, bool hasUnnamedExtents) {
  for (const TypedRegion &view : views) {
    if (!view.isRead)
      continue;
    checkElements(site, view);
    for (const TypedRegion &other : views) {
      if (!other.isWritten || other.element == view.element || (view.isKept && other.isKept) ||
          path_.refutes(memories_.overlap(view.region, other.region)))
        continue;
      const llvm::SaveAndRestore written(memory_, memories_.forget(memory_, other.region));
      const Hypothesis scope(path_, memories_.overlap(view.region, other.region));
      checkElements(site, view, false);
    }
  }
  // Any pointer that has been stored may be one that the other side follows.
  for (const Cast &cast : hasUnnamedExtents ? memories_.casts : std::vector<Cast>()) {
    const Hypothesis scope(
        path_, terms_.all({cast.condition, blocks_.contains(blocks_.escaped(), cast.region.block),
                           blocks_.isLive(cast.region.block, blocks_.mark())}));
    const llvm::SaveAndRestore written(memory_, memories_.forget(memory_, cast.region));
    for (const Type *element : {cast.from, cast.to})
      checkElements(site, {cast.region, element, "code that follows a cast pointer from here"},
                    false);
  }
}

void Executor::checkCastInputs(const Function &callee, const Interface &interface, Range site) {
  if (memories_.casts.empty() || !(plan_[callee].isProved || plan_.isBuiltIn(callee.range)))
    return;
  std::vector<TypedRegion> views;
  for (const NamedPointer &named : interface.pointers)
    if (named.bytes || interface.hasUnnamedExtents)
      addViews(views,
               {interface.hasUnnamedExtents ? named.value : reachOf(named), named.type->element,
                fmt::format("this call of `{}`, through `{}`", callee.name.name.view(), named.name),
                callee.hasBody() ? named.path || job_.facts.useOf(callee, *named.root).reads
                                 : !named.isWritten,
                named.isWritten},
               &callee);
  // The callee needs no pointer to reach a global.
  for (const Cast &cast : memories_.casts)
    if (cast.region.block->isConstant() && !blocks_.isAllocated(cast.region.block)->isTrue() &&
        callee.hasBody() && callee.effects.reads)
      views.push_back({.region = cast.region,
                       .element = cast.from,
                       .subject = fmt::format("this call of `{}`", callee.name.name.view()),
                       .isKept = true});
  checkViews(site, views, interface.hasUnnamedExtents);
}

/// At a return, in the frame of the contract.
void Executor::checkCastOutputs(const NamedPointers &onExit) {
  if (memories_.casts.empty() || summary_)
    return;
  const llvm::SaveAndRestore inCode(reading_.isFormula, false);
  const llvm::SaveAndRestore casts(memories_.casts);
  const bool hasUnnamedExtents = !function_.contract.normal->onExit.unstatedExtents.empty();
  std::vector<TypedRegion> views;
  for (const NamedPointer &named : onExit)
    addViews(views,
             {hasUnnamedExtents ? named.value : reachOf(named), named.type->element,
              fmt::format("the caller, through `{}`", named.name), true,
              isWritable(named.type->pointer)},
             nullptr);
  for (const Cast &cast : memories_.casts) {
    const Term isKept = terms_.all(
        {cast.condition, terms_.negation(blocks_.isNewer(cast.region.block, entry_.blocks)),
         blocks_.isLive(cast.region.block, blocks_.mark())});
    if (cast.to->kind != TypeKind::Any && !path_.refutes(isKept))
      views.push_back({{cast.region.block, cast.region.begin,
                        terms_.choice(isKept, cast.region.end, cast.region.begin)},
                       cast.from,
                       "after this return, the owner of memory that was cast",
                       true,
                       true,
                       true});
  }
  checkViews(statement_.known() ? statement_ : function_.nameRange, views, hasUnnamedExtents);
}

} // namespace kc::verify
