#include "passes/facts/walk/binding.h"

namespace kc::facts {

using namespace core;

Binding::Binding(Walk &walk, const Expr &call, const FunctionFacts &callee,
                 llvm::ArrayRef<Value> arguments, bool isRecursive)
    : walk_(walk), call_(call), arguments_(arguments), isRecursive_(isRecursive) {
  for (const Source *way : callee.ways)
    pointers_.push_back(bind(*way));
}

Value Binding::bind(const Source &way) {
  PointsTo &pointsTo = walk_.pointsTo;
  if (way.kind == Origin::Kind::Parameter)
    return arguments_[indexOf(way.parameter)];
  if (way.kind == Origin::Kind::Loaded && !way.isMany)
    return valueIn(*way.parent, way.position, *way.pointerType);
  if (way.kind == Origin::Kind::Loaded)
    return way.parent->isRecord ? walk_.blurred(pointer(*way.parent))
                                : walk_.memory.loadAny(pointer(*way.parent));
  if (way.immutable)
    return walk_.memory.pointerTo(pointsTo.constants());
  if (way.global && pointsTo.hasWayFor(*way.global))
    return walk_.memory.pointerTo(pointsTo.global(*way.global));
  return walk_.memory.pointerTo(pointsTo.unknown());
}

Value Binding::valueIn(const Source &holder, int64_t position, const Type &type) {
  if (!holder.isRecord)
    return walk_.memory.load(walk_.moved(pointer(holder), position), type, &call_);
  Value value = pointer(holder);
  for (const Type *inner = holder.element; inner->isRecordOrTuple();) {
    const uint32_t field = walk_.layouts.fieldAt(*inner->data, position);
    position -= walk_.layouts.positionOf(*inner->data, field);
    inner = inner->data->fields[field].type;
    value = walk_.fieldOf(value, field, *inner);
  }
  return value;
}

Term Binding::atom(const Atom &atom) {
  if (atom.place && !atom.place->holder)
    return arguments_[indexOf(atom.place->parameter)].number;
  if (const auto found = atoms_.find(&atom); found != atoms_.end())
    return found->second;
  Term value;
  if (atom.kind == Atom::Kind::Entry)
    value = valueIn(*atom.place->holder, atom.place->position, *atom.place->type).number;
  else if (atom.kind == Atom::Kind::Quotient)
    value = walk_.algebra.quotient(term(atom.dividend()), term(atom.divisor()));
  else if (atom.kind == Atom::Kind::Minimum)
    value = walk_.algebra.minimum(term(atom.first), term(atom.second));
  if (!value.known())
    value = walk_.algebra.opaque(atom.interval);
  return atoms_[&atom] = value;
}

Term Binding::term(Term term) {
  if (isRecursive_ || !term.known())
    return {};
  Term sum = term.constant();
  for (const Monomial &monomial : term.monomials()) {
    Term product = atom(*monomial.newer);
    if (monomial.older)
      product = walk_.algebra.multiply(product, atom(*monomial.older));
    sum = walk_.algebra.add(sum, walk_.algebra.scale(product, monomial.coefficient));
  }
  return sum;
}

/// What the callee allocates is new memory at each call site. Unless the callee hands over the
/// pointers in it, it has exposed them, so Unknown stands for them.
Source &Binding::fresh(const Source &source) {
  PointsTo &pointsTo = walk_.pointsTo;
  Source &made = pointsTo.own(&call_, isRecursive_ ? 0 : source.index, Origin::Kind::Heap,
                              isRecursive_ ? nullptr : source.element, call_.range);
  made.isMany |= isRecursive_ || source.inLoop || source.isMany;
  if (!isRecursive_ && !fresh_.insert(&source).second)
    return made;
  if (source.isHandedOver)
    pointsTo.write(made, sources(source.contents));
  else if (!made.element || walk_.layouts.carriesPointers(*made.element))
    pointsTo.write(made, pointsTo.unknown().alone());
  if (isRecursive_ || source.punned)
    pointsTo.pun(made.alone());
  else if (source.exposure >= Exposure::Lent)
    pointsTo.expose(made.alone(), source.exposure);
  if (isRecursive_ || source.use.frees || source.kind != Origin::Kind::Heap)
    walk_.flow.setLife(made, Life::Unknown);
  if (source.certainlyValid && walk_.flow.atMost(1, term(source.window->span.end)))
    walk_.flow.setNotNull(made);
  if (!isRecursive_ && source.replaces && source.replaces->way != Source::noWay)
    made.replaces = pointer(*source.replaces).definite();
  return made;
}

Value Binding::start(const Source &source) {
  // A pointer to a global keeps its source even where Unknown stands for its accesses.
  if (source.global)
    return walk_.memory.pointerTo(walk_.pointsTo.global(*source.global));
  if (!source.isOwn())
    return pointer(source);
  return walk_.memory.pointerTo(source.immutable ? walk_.pointsTo.constants() : fresh(source));
}

Sources Binding::sources(Sources sources) {
  Sources all;
  for (const Source *source : sources)
    all = walk_.pointsTo.unite(all, start(*source).sources);
  return all;
}

Window *Binding::windowAt(Term base, const Window &window) {
  const Span span{walk_.algebra.add(base, term(window.span.start)),
                  walk_.algebra.add(base, term(window.span.end))};
  Window *made = walk_.arena.make<Window>(Window{span, window.basis, window.range});
  made->isLowerBound = !window.isExact();
  return made;
}

Value Binding::pointerInto(const Source &source, const Value &value) {
  Value pointer = start(source);
  Term base = pointer.number;
  // What the caller knows of its own buffer says more than a lower bound does.
  const bool narrows = value.window && !isRecursive_ &&
                       (source.isOwn() || (value.window != source.window &&
                                           (value.window->isExact() || !pointer.window)));
  if (narrows && !base.known())
    base = walk_.algebra.opaque({});
  pointer.number = walk_.algebra.add(base, term(value.number));
  if (narrows)
    pointer.window = windowAt(base, *value.window);
  return pointer;
}

Value Binding::value(const Value &value) {
  if (isRecursive_) {
    Value any;
    any.sources = sources(value.sources);
    if (value.parts)
      for (const Value &field : value.parts->fields)
        any.sources = walk_.pointsTo.unite(any.sources, this->value(field).sources);
    return walk_.blurred(any);
  }
  Value bound;
  if (value.parts) {
    const auto fields = walk_.arena.array<Value>(value.parts->fields.size());
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i] = this->value(value.parts->fields[i]);
    bound.parts = walk_.arena.make<Parts>(Parts{value.parts->firstField, fields});
    return bound;
  }
  if (value.sources.empty())
    bound.number = term(value.number);
  for (const Source *source : value.sources)
    bound = walk_.pointsTo.join(bound, pointerInto(*source, value));
  // Whichever source it is, it has the same room before and after it.
  if (!bound.window && value.window && value.sources.size() > 1) {
    if (!bound.number.known())
      bound.number = walk_.algebra.opaque({});
    bound.window =
        windowAt(walk_.algebra.subtract(bound.number, term(value.number)), *value.window);
  }
  bound.mayBeNull |= value.mayBeNull;
  bound.nullReportsFailure = false;
  // The arguments may decide which of several it is.
  bound.vague |= value.vague || value.sources.size() > 1;
  return bound;
}

namespace {

void addSources(const Value &value, llvm::SmallVectorImpl<uint64_t> &signature) {
  for (const Source *source : value.sources) {
    if (source->global)
      signature.push_back(uint64_t{1} << 32 | source->global->id);
    else
      signature.push_back(source->isOwn() ? uint64_t{2} << 32 | (source->immutable ? 1 : 0)
                                          : source->way);
  }
  if (value.parts)
    for (const Value &field : value.parts->fields)
      addSources(field, signature);
}

uint64_t packed(std::initializer_list<bool> flags) {
  uint64_t bits = 1;
  for (const bool flag : flags)
    bits = bits << 1 | (flag ? 1 : 0);
  return bits;
}

} // namespace

void summarySignature(const FunctionFacts &summary, llvm::SmallVectorImpl<uint64_t> &signature) {
  constexpr uint64_t separator = UINT64_MAX;
  signature.clear();
  signature.push_back(
      packed({summary.effects.allocates, summary.effects.external, summary.mayAbort}));
  addSources(summary.result, signature);
  for (const Source *way : summary.ways) {
    signature.append({separator, static_cast<uint64_t>(way->kind),
                      static_cast<uint64_t>(way->exposure),
                      way->global ? way->global->id : indexOf(way->parameter),
                      way->parent ? way->parent->way : 0, static_cast<uint64_t>(way->position),
                      packed({way->immutable, way->use.reads, way->use.writes, way->use.frees,
                              way->writesPointers, way->punned, way->isExtended, way->untracked,
                              way->writtenAt.known(), way->freedAt.known(),
                              way->footprint != nullptr, startsAtPointer(*way)}),
                      static_cast<uint64_t>(way->written), static_cast<uint64_t>(way->freed)});
    Value contents;
    contents.sources = way->contents;
    addSources(contents, signature);
  }
}

} // namespace kc::facts
