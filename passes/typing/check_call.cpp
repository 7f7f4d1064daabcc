// Calls, of functions and of the built-ins.
#include "passes/typing/checker.h"

namespace kc::typing {

using namespace surface;

/// -1 for any number from two.
static int arityOf(Builtin builtin) {
  constexpr int arities[] = {2, 1, 2, 1, 3, 1, 2, 3, 5, 3, 2, 2, 0, 0, 1, 2, 2, -1, 2, 1, 1};
  static_assert(std::size(arities) == builtinNames.names.size());
  return arities[static_cast<size_t>(builtin)];
}

static bool isPure(Builtin builtin) {
  return builtin == Builtin::Offset || builtin == Builtin::Sub || builtin >= Builtin::Difference;
}

const Entity *Checker::entityOf(const Expr &expr) const {
  const bool isUse = expr.kind == ExprKind::Name && TypedBody::flagged(expr);
  return isUse ? uses_[TypedBody::indexOf(expr)].entity : nullptr;
}

Term *Checker::elementHint(Term *hint) {
  const bool hasElements =
      hint && (hint->kind == TermKind::Pointer || hint->kind == TermKind::Array);
  return hasElements ? resolved(hint->element()) : nullptr;
}

Term *Checker::bufferOf(Term *element, PointerKind kind) {
  // `buf<any>` is a `void *`, and these elements are themselves such pointers.
  if (element->kind == TermKind::Any)
    element = terms_.pointer(PointerKind::Buffer, element);
  return terms_.pointer(kind, element);
}

Term *Checker::inferCall(const Call &call, Term *hint) {
  const auto *name = call.callee->dynCast<Name>();
  if (!name)
    return apply(call, annotate(call, infer(*call.callee)), call.arguments, hint);

  if (const std::optional<Builtin> builtin = environment_.findBuiltin(name->name)) {
    const std::optional<uint32_t> local = findLocal(name->name);
    // A parameter named `offset` or `fill` need not hide the built-in, as it cannot be called.
    const auto callable = [](Term *type) {
      return type->kind == TermKind::Function || type->isOpen();
    };
    const bool hidden =
        (local && callable(resolved(locals_[*local].type))) ||
        environment_.find(Namespace::Value, name->name, resolver_->writer->name.module);
    if (!hidden)
      return annotate(call, inferBuiltin(call, *builtin, hint));
  }
  Term *function = resolved(inferName(*name));
  const Entity *callee = entityOf(*name);
  if (callee && callee->is(DeclKind::Spec) && !inFormula())
    function =
        report(DiagnosticKind::Contract, call.range,
               fmt::format("`{}` is a spec, so only a formula can call it", name->name.str()));
  return apply(call, annotate(call, function), call.arguments, hint);
}

Term *Checker::apply(const Call &call, Term *function, Exprs arguments, Term *hint) {
  if (function->kind != TermKind::Function && function->kind != TermKind::Error)
    function = fail(call.callee->range, "this is `{}`, which cannot be called", toString(function));
  const size_t expected = function->kind == TermKind::Function ? function->parameters().size() : 0;
  // F* is curried, so its arguments may run on into the function that a call returns.
  const bool runsOn = extracted() && expected != 0 && arguments.size() > expected &&
                      resolved(function->result())->kind == TermKind::Function;
  // Ghost arguments alone leave the same C function.
  const auto isGhost = [](Term *parameter) { return resolved(parameter)->kind == TermKind::Unit; };
  if (extracted() && arguments.size() < expected &&
      llvm::all_of(function->parameters().take_front(arguments.size()), isGhost)) {
    for (const Expr *argument : arguments)
      check(*argument, terms_.unit());
    return terms_.compound(*function, function->arguments.drop_front(arguments.size()));
  }
  if (function->kind == TermKind::Function && arguments.size() != expected && !runsOn) {
    std::vector<Note> notes;
    const Entity *callee = entityOf(*call.callee);
    if (callee)
      notes.push_back({callee->decl->nameRange, "it is declared here"});
    function =
        report(DiagnosticKind::Type, call.range,
               fmt::format("{} takes {} argument{}, but is given {}",
                           callee ? fmt::format("`{}`", callee->name.str()) : "this function",
                           expected, expected == 1 ? "" : "s", arguments.size()),
               std::move(notes));
  }
  if (function->kind == TermKind::Error) {
    for (const Expr *argument : arguments)
      infer(*argument, function);
    return function;
  }

  // Constructors and records among the arguments may need what the context knows of the result.
  Term *result = resolved(function->result());
  if (hint && !runsOn && result->kind == TermKind::Named && hint->entity == result->entity)
    agree(result, hint, call.range);
  for (size_t i = 0; i < expected; ++i)
    check(*arguments[i], function->parameters()[i]);
  return runsOn ? apply(call, result, arguments.drop_front(expected), hint) : result;
}

Term *Checker::inferBuiltin(const Call &call, Builtin builtin, Term *hint) {
  const auto &name = call.callee->as<Name>();
  const auto given = name.typeArguments ? *name.typeArguments : llvm::ArrayRef<const Type *>();
  Term *stated = given.empty() ? nullptr : resolve(*given.front());
  name.annotation = TypedBody::flag | static_cast<uint32_t>(uses_.size());
  uses_.push_back({.builtin = builtin,
                   .isInAssertion = formula_ == Formula::Inside,
                   .typeArguments = stated ? Terms(terms_.arena.copy(Terms(stated))) : Terms()});
  refer(Reference::Kind::Builtin, name.range, {}, nullptr, nullptr);

  const int arity = arityOf(builtin);
  const size_t count = call.arguments.size();
  if (arity < 0 ? count < 2 : count != static_cast<size_t>(arity))
    return fail(call.range, "`{}` takes {} argument{}, but is given {}", builtinNames[builtin],
                arity < 0 ? "at least 2" : std::to_string(arity), arity == 1 ? "" : "s", count);
  if (isFormulaOnly(builtin))
    return inferPredicate(call, builtin, hint);
  if (inFormula() && !isPure(builtin))
    return report(DiagnosticKind::Contract, call.range, "a formula must be a pure expression");
  addressesFrame_ |= builtin == Builtin::Create || builtin == Builtin::CreateUninit;
  if (builtin == Builtin::Undefined)
    return stated ? stated : unknown();
  if (builtin == Builtin::SizeOf)
    return stated ? terms_.scalar(Scalar::USize) : fail(call.range, "write `size_of::<type>()`");

  Term *type = resolved(inferBufferBuiltin(
      call.arguments, builtin, stated ? terms_.pointer(PointerKind::Buffer, stated) : hint));
  if (stated && type->kind == TermKind::Pointer && !agree(type->element(), stated, call.range))
    return mismatch(call.range, type->element(), stated);
  return type;
}

Term *Checker::inferBufferBuiltin(Exprs arguments, Builtin builtin, Term *hint) {
  const auto elementOf = [](Term *pointer) {
    return pointer->kind == TermKind::Pointer ? pointer->element() : pointer;
  };
  const auto buffer = [&](Term *element) { return terms_.pointer(PointerKind::Buffer, element); };
  const auto counts = [&](std::initializer_list<size_t> positions) {
    for (const size_t position : positions)
      checkCount(*arguments[position]);
  };
  const auto sameElements = [&](Term *first, Term *second, const Expr &at) {
    if (!agree(elementOf(first), elementOf(second), at.range))
      mismatch(at.range, second, buffer(elementOf(first)));
  };
  switch (builtin) {
  case Builtin::Create:
  case Builtin::Malloc: {
    Term *element = joinAlternative(nullptr, *arguments[0], elementHint(hint));
    counts({1});
    return bufferOf(element);
  }
  case Builtin::CreateUninit:
  case Builtin::MallocUninit: counts({0}); return buffer(unknown());
  case Builtin::Realloc:
  case Builtin::Fill: {
    Term *element = elementOf(inferWritable(*arguments[0]));
    check(*arguments[1], element);
    counts({2});
    return builtin == Builtin::Fill ? terms_.unit() : buffer(element);
  }
  case Builtin::Free: inferWritable(*arguments[0]); return terms_.unit();
  case Builtin::Wipe:
    inferWritable(*arguments[0]);
    counts({1});
    return terms_.unit();
  case Builtin::Offset:
  case Builtin::Sub: {
    Term *pointer = inferPointer(*arguments[0]);
    for (const Expr *count : arguments.drop_front())
      checkCount(*count);
    return pointer->pointer == PointerKind::Reference ? buffer(pointer->element()) : pointer;
  }
  case Builtin::Blit: {
    Term *source = inferPointer(*arguments[0]);
    sameElements(source, inferWritable(*arguments[2]), *arguments[2]);
    counts({1, 3, 4});
    return terms_.unit();
  }
  case Builtin::Difference: {
    Term *first = inferPointer(*arguments[0]);
    sameElements(first, inferPointer(*arguments[1]), *arguments[1]);
    return terms_.scalar(Scalar::ISize);
  }
  default: {
    Term *pointer = inferPointer(*arguments[0]);
    if (pointer->pointer == PointerKind::Immutable)
      checkWritable(pointer, arguments[0]->range);
    return buffer(elementOf(pointer));
  }
  }
}

} // namespace kc::typing
