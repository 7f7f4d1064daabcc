#include "passes/lowering/equality.h"

#include "ast/core/walk.h"

namespace kc::lowering {

using namespace core;

static bool isEmptyCase(const Expr *value) {
  return value->kind == ExprKind::Construct && value->operandCount == 0;
}

Expr *Equality::equal(Expr *a, Expr *b, Range range) {
  const Type *type = a->type;
  const bool boxed = boxedType(type) != nullptr;
  if (!type->data && !type->isArray() && !boxed)
    return builder_.binary(Operator::Equal, a, b, range);
  if (type->isUnion())
    frames_.fail(DiagnosticKind::Type, range,
                 fmt::format("`{}` has no tag, so it cannot be compared", toString(*type)));
  if (isEmptyCase(a))
    std::swap(a, b);
  if (isEmptyCase(b))
    return builder_.isCase(a, b->member, range);
  if (frames_.inFormula && (type->isArray() || (type->data && !type->data->cases.empty())))
    return equalInFormula(a, b, range);

  std::array<Expr *, 2> both = {a, b};
  if (type->isArray())
    emitter_.inOrder(both, [&](size_t i) { return emitter_.decay(both[i]); });
  Expr *call = builder_.expr(ExprKind::Call, builder_.types.boolean(), range, both);
  call->function = equalityOf(type, range).function;
  return call;
}

// A type that C defines may come with its own equality, `__eq__t` in its module.
const Instance &Equality::equalityOf(const Type *type, Range range) {
  typing::Environment &environment = catalogue_.environment;
  if (type->data && type->data->cases.empty()) {
    const QualifiedName &name = type->data->name;
    const Symbol own = environment.context.symbols.intern(("__eq__" + name.name.str()).str());
    typing::Entity *declared = environment.find(typing::Namespace::Value, {name.module, own}, {});
    if (declared && declared->decl->typeParameters.empty()) {
      const Instance &instance = catalogue_.instance(*declared, {}, range, worker_);
      if (instance.parameters == Types({type, type}) && instance.result->is(Scalar::Bool))
        return instance;
    }
  }
  return catalogue_.equality(type, worker_);
}

/// Given that `a` is of this case.
Expr *Equality::caseEqual(const Expr *a, const Expr *b, uint32_t caseIndex, Range range) {
  const DataType &data = *a->type->data;
  Expr *all =
      data.cases.size() > 1 ? builder_.isCase(builder_.clone(b), caseIndex, range) : nullptr;
  const Case &each = data.cases[caseIndex];
  for (uint32_t field = each.firstField; field < each.firstField + each.fieldCount; ++field) {
    Expr *same = equal(builder_.field(builder_.clone(a), field, range),
                       builder_.field(builder_.clone(b), field, range), range);
    all = all ? builder_.binary(Operator::And, all, same, range) : same;
  }
  return all ? all : builder_.boolean(true, range);
}

Expr *Equality::equalInFormula(Expr *a, Expr *b, Range range) {
  const Type *boolean = builder_.types.boolean();
  unsigned copied = 0;
  walkExpr(a, [&](const Expr &) { ++copied; });
  frames_.countSubstitutions(copied, range, "parts are needed to spell out this comparison");
  if (!a->type->isArray()) {
    auto caseIndex = static_cast<uint32_t>(a->type->data->cases.size() - 1);
    Expr *same = caseEqual(a, b, caseIndex, range);
    while (caseIndex-- > 0)
      same = builder_.expr(ExprKind::Conditional, boolean, range,
                           {builder_.isCase(builder_.clone(a), caseIndex, range),
                            caseEqual(a, b, caseIndex, range), same});
    return same;
  }
  const Type *integer = builder_.types.scalar(Scalar::Int);
  const LocalId index = emitter_.addTemporary(integer, range);
  const auto element = [&](Expr *array) {
    // A field of a value that is not in memory is still pure, so it needs no temporary.
    Expr *elements = isArrayLiteral(array) ? emitter_.decay(array)
                                           : builder_.decay(array, range, PointerKind::ReadOnly);
    return builder_.index(elements, emitter_.read(index, range), range);
  };
  Expr *left = element(a);
  Expr *same = equal(left, element(b), range);
  Expr *all = builder_.expr(ExprKind::Forall, boolean, range,
                            {builder_.integer(integer, 0, range),
                             builder_.integer(integer, a->type->length, range), same});
  all->local = index;
  return all;
}

void Equality::define(const Instance &instance) {
  Function &function = *instance.function;
  const Type *type = instance.typeArguments.front();
  const Type *compared = boxedType(type) ? type->element : type;
  const Range range = compared->data ? compared->data->nameRange : Range();
  SymbolTable &symbols = catalogue_.environment.context.symbols;
  for (const char *name : {"a", "b"})
    function.addLocal(
        {.name = symbols.intern(name), .type = instance.parameters.front(), .range = range});
  function.parameterCount = 2;
  function.addLocal(
      {.name = catalogue_.environment.resultName, .type = instance.result, .range = range});
  function.nameRange = function.range = range;
  // Only the C that defines a type can compare it.
  if (compared->data && compared->data->cases.empty()) {
    function.kind = FunctionKind::External;
    return;
  }

  Expr *a = unbox(emitter_.read(LocalId{0}, range), builder_);
  Expr *b = unbox(emitter_.read(LocalId{1}, range), builder_);
  function.body = emitter_
                      .nested([&] {
                        type->isArray() ? compareElements(function, a, b, type->length, range)
                                        : compareCases(a, b, range);
                      })
                      .block;
}

Block Equality::returning(Expr *value, Range range) {
  return builder_.block({builder_.stmt(Return{range, value})});
}

void Equality::compareElements(Function &function, Expr *a, Expr *b, uint64_t length, Range range) {
  const Type *u32 = builder_.types.scalar(Scalar::U32);
  const LocalId index = function.addLocal(
      {.name = catalogue_.environment.context.symbols.intern("i"), .type = u32, .range = range});
  Expr *same = equal(builder_.index(a, emitter_.read(index, range), range),
                     builder_.index(b, emitter_.read(index, range), range), range);
  const Branch differs{builder_.negation(same), returning(builder_.boolean(false, range), range)};
  emitter_.emit(For{
      range, index, builder_.integer(u32, 0, range), builder_.integer(u32, length, range),
      builder_.block({builder_.stmt(If{range, builder_.arena.copy(std::array{differs}), {}})})});
  emitter_.emit(Return{range, builder_.boolean(true, range)}, true);
}

void Equality::compareCases(const Expr *a, const Expr *b, Range range) {
  const auto lastCase = static_cast<uint32_t>(a->type->data->cases.size() - 1);
  const auto cases = builder_.arena.array<Branch>(lastCase);
  for (uint32_t i = 0; i < lastCase; ++i)
    cases[i] = {builder_.isCase(builder_.clone(a), i, range),
                returning(caseEqual(a, b, i, range), range)};
  Expr *otherwise = caseEqual(a, b, lastCase, range);
  if (cases.empty())
    return emitter_.emit(Return{range, otherwise}, true);
  emitter_.emit(If{range, cases, returning(otherwise, range)}, true);
}

} // namespace kc::lowering
