// Chains of `let` and `;`, frames, conditionals and matches. Chains are loops, of any length.
#include "ast/krml/translator.h"

namespace kc::krml {

using surface::ExprKind;
using surface::PatternKind;

struct Translator::Conditional {
  Value condition;
  Value then;
  Value otherwise;
  /// `otherwise` is the arm of a match whose pattern is a variable.
  bool bindsFalse;
};

namespace {

/// The part of a block from its first push of a frame. A variable that is bound there may be used
/// after the pop, so the Scope runs to the block's end: memory may outlive its frame unseen. There
/// is no Scope where it would cut short the life of other memory.
struct Frame {
  size_t firstItem;
  unsigned framesBefore;
  Translator::Counts before;
  /// As they were when no frame of this block was last open.
  Translator::Counts atPop;
  bool holdsOuterMemory = false;

  /// A call may be substituted, and then allocates in its caller's frame.
  void leaveGap(const Translator::Counts &now) {
    holdsOuterMemory |= now.stackAllocations != atPop.stackAllocations || now.calls != atPop.calls;
  }
};

} // namespace

const surface::Expr *Translator::block(Value rest, bool needsScope) {
  const size_t first = items_.size();
  const size_t outerBinders = binders_.depth();
  std::optional<Frame> frame;
  const auto addMarker = [&](ExprTag tag) {
    counts_.pushedFrames += tag == ExprTag::PushFrame ? 1 : 0;
    if (tag == ExprTag::PushFrame && !frame)
      frame = {items_.size(), openFrames_, counts_, counts_};
    if (tag == ExprTag::PushFrame && openFrames_++ == frame->framesBefore)
      frame->leaveGap(counts_);
    // The pop of an outer block's frame may be on one path only, so it does not count.
    if (tag == ExprTag::PopFrame && frame && openFrames_ > frame->framesBefore) {
      --openFrames_;
      frame->atPop = counts_;
    }
    return tag == ExprTag::PushFrame || tag == ExprTag::PopFrame;
  };

  for (bool more = true; more;) {
    const Tagged<ExprTag> next = rest.as<ExprTag>();
    if (next.tag == ExprTag::Let) {
      rest = addLet(next.payload);
    } else if (next.tag == ExprTag::Sequence && !next.payload.list().empty()) {
      List steps = next.payload.list();
      while (steps.size() > 1)
        if (const Value step = steps.take(); !addMarker(step.as<ExprTag>().tag))
          addItem(expr(step));
      rest = *steps;
    } else if (const std::optional<Value> body = addDestructuring(next)) {
      rest = *body;
    } else {
      addMarker(next.tag);
      items_.push_back(lastItem(rest));
      more = false;
    }
  }
  binders_.popTo(outerBinders);

  if (frame)
    frame->leaveGap(counts_);
  if (needsScope && frame && openFrames_ == frame->framesBefore && !frame->holdsOuterMemory &&
      counts_.stackAllocations != frame->before.stackAllocations &&
      counts_.staticAllocations == frame->before.staticAllocations)
    addItem(make<surface::Scope>(takeItems(frame->firstItem)));
  return takeItems(first);
}

/// What ends a chain.
const surface::Expr *Translator::lastItem(Value value) {
  const Tagged<ExprTag> tagged = value.as<ExprTag>();
  if (const std::optional<Conditional> first = asConditional(tagged))
    return conditional(*first);
  switch (tagged.tag) {
  case ExprTag::Match: return match(tagged.payload);
  case ExprTag::Sequence:
  case ExprTag::PushFrame:
  case ExprTag::PopFrame: return leaf(ExprKind::Unit);
  default: return expr(value);
  }
}

void Translator::addItem(const Expr *item) {
  if (item->kind != ExprKind::Unit)
    items_.push_back(item);
}

/// Returns the body.
Value Translator::addLet(Value value) {
  const auto [binder, definition, body] = value.tuple<3>();
  const bool isMutable = binder[2].boolean();
  const Expr *translated = expr(definition);
  // Each erased proof and memory is such a `let`.
  if (translated->kind == ExprKind::Unit && !isMutable) {
    binders_.push(Binders::Known::Unit);
    return body;
  }
  surface::Pattern *bound = makePattern(PatternKind::Variable);
  bound->name.name = symbol(binder[0]);
  binders_.startGroup();
  binders_.push(*bound);
  const Type *declared = type(binder[1], Unknown::IsInferred);
  // A local array is a stack buffer, or another name for a field that is an array.
  if (declared->kind == surface::TypeKind::Array)
    declared = makeType(surface::TypeKind::Pointer, declared->arguments);
  else if (declared->kind == surface::TypeKind::Inferred)
    declared = nullptr;
  addItem(make<surface::Let>(isMutable, bound, declared, translated));
  return body;
}

/// F* writes `let (a, b) = e in body` as a match of one arm. Returns the body, if this is one.
std::optional<Value> Translator::addDestructuring(Tagged<ExprTag> value) {
  if (value.tag != ExprTag::Match)
    return std::nullopt;
  const List arms = value.payload[1].list();
  if (arms.size() != 1 || !isIrrefutable((*arms)[0]))
    return std::nullopt;
  const Expr *subject = expr(value.payload[0]);
  addItem(make<surface::Let>(false, boundPattern((*arms)[0]), nullptr, subject));
  return (*arms)[1];
}

const surface::Expr *Translator::takeItems(size_t first) {
  const surface::Exprs items = surface::Exprs(items_).drop_front(first);
  const Expr *whole = items.size() == 1 ? items[0] : make<surface::Block>(arena_.copy(items));
  items_.resize(first);
  return whole;
}

/// F* writes `if` as a match on `true` and a variable.
std::optional<Translator::Conditional> Translator::asConditional(Tagged<ExprTag> value) {
  const Value parts = value.payload;
  if (value.tag == ExprTag::IfThenElse)
    return Conditional{parts[0], parts[1], parts[2], false};
  if (value.tag != ExprTag::Match)
    return std::nullopt;
  List arms = parts[1].list();
  if (arms.size() != 2)
    return std::nullopt;
  const Value first = arms.take();
  const Value second = arms.take();
  const auto matches = [](Value arm, bool truth) {
    const Tagged<PatternTag> tagged = arm[0].as<PatternTag>();
    return tagged.tag == PatternTag::Bool && tagged.payload.boolean() == truth;
  };
  const bool bindsFalse = second[0].as<PatternTag>().tag == PatternTag::Var;
  if (!matches(first, true) || !(bindsFalse || matches(second, false)))
    return std::nullopt;
  return Conditional{parts[0], first[1], second[1], bindsFalse};
}

const surface::Expr *Translator::conditional(Conditional first) {
  const size_t outer = binders_.depth();
  llvm::SmallVector<surface::Branch, 4> branches;
  Value rest = first.otherwise;
  for (std::optional<Conditional> next = first; next; next = asConditional(rest.as<ExprTag>())) {
    branches.push_back({expr(next->condition), expr(next->then)});
    if (next->bindsFalse)
      binders_.push(Binders::Known::False);
    rest = next->otherwise;
  }
  const Expr *otherwise = expr(rest);
  binders_.popTo(outer);
  return make<surface::If>(arena_.copy(branches), otherwise);
}

const surface::Expr *Translator::match(Value value) {
  const auto [subject, arms] = value.tuple<2>();
  const Expr *translated = expr(subject);
  if (arms.list().empty())
    return make<surface::Block>(arena_.copy(std::array<const Expr *, 2>{
        translated, make<surface::Abort>(llvm::StringRef("unreachable code"))}));
  return make<surface::Match>(translated, map(arms.list(), [&](Value arm) {
                                const size_t outer = binders_.depth();
                                const surface::Arm result{boundPattern(arm[0]), expr(arm[1])};
                                binders_.popTo(outer);
                                return result;
                              }));
}

bool Translator::isIrrefutable(Value value) {
  const Level level(depth_);
  const auto [tag, payload] = value.as<PatternTag>();
  if (tag != PatternTag::Tuple && tag != PatternTag::Record)
    return tag == PatternTag::Unit || tag == PatternTag::Var;
  for (const Value part : payload.list())
    if (!isIrrefutable(tag == PatternTag::Record ? part[1] : part))
      return false;
  return true;
}

surface::Pattern *Translator::makePattern(PatternKind kind) {
  return arena_.make<surface::Pattern>(surface::Pattern{.kind = kind, .range = place_});
}

/// Leaves its variables bound.
const surface::Pattern *Translator::boundPattern(Value value) {
  binders_.startGroup();
  return pattern(value);
}

const surface::Pattern *Translator::pattern(Value value) {
  const Level level(depth_);
  const auto [tag, payload] = value.as<PatternTag>();
  const auto patterns = [&](Value list) {
    return map(list.list(), [&](Value part) { return pattern(part); });
  };
  surface::Pattern *result = makePattern(PatternKind::Literal);
  switch (tag) {
  case PatternTag::Unit: result->kind = PatternKind::Wildcard; break;
  case PatternTag::Bool: result->literal = make<surface::Bool>(payload.boolean()); break;
  case PatternTag::Constant: result->literal = constant(payload); break;
  case PatternTag::Var:
    result->kind = PatternKind::Variable;
    result->name.name = symbol(payload[0]);
    binders_.push(*result);
    break;
  case PatternTag::Cons:
    result->kind = PatternKind::Construct;
    result->name.name = symbol(payload[0]);
    result->parts = patterns(payload[1]);
    break;
  case PatternTag::Tuple:
    result->parts = patterns(payload);
    result->kind = result->parts.empty() ? PatternKind::Wildcard : PatternKind::Tuple;
    return result->parts.size() == 1 ? result->parts[0] : result;
  case PatternTag::Record:
    result->kind = PatternKind::Record;
    result->parts = map(payload.list(), [&](Value field) { return pattern(field[1]); });
    result->fields = map(payload.list(), [&](Value field) {
                       return surface::Identifier{symbol(field[0]), place_};
                     }).data();
    break;
  }
  return result;
}

} // namespace kc::krml
