// Expressions other than sequences and branches: names, calls, operators, data and memory.
#include "ast/krml/translator.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::krml {

using surface::Builtin;
using surface::ExprKind;

namespace {

Operator operatorOf(Op op) {
  switch (op) {
  case Op::Add: return Operator::Add;
  case Op::AddW: return Operator::WrappingAdd;
  case Op::Sub: return Operator::Subtract;
  case Op::SubW: return Operator::WrappingSubtract;
  case Op::Div:
  case Op::DivW: return Operator::Divide;
  case Op::Mult: return Operator::Multiply;
  case Op::MultW: return Operator::WrappingMultiply;
  case Op::Mod: return Operator::Remainder;
  case Op::BOr: return Operator::BitOr;
  case Op::BAnd: return Operator::BitAnd;
  case Op::BXor: return Operator::BitXor;
  case Op::BShiftL: return Operator::ShiftLeft;
  case Op::BShiftR: return Operator::ShiftRight;
  case Op::BNot: return Operator::BitNot;
  case Op::Eq: return Operator::Equal;
  case Op::Neq:
  case Op::Xor: return Operator::NotEqual;
  case Op::Lt: return Operator::Less;
  case Op::Lte: return Operator::LessEqual;
  case Op::Gt: return Operator::Greater;
  case Op::Gte: return Operator::GreaterEqual;
  case Op::And: return Operator::And;
  case Op::Or: return Operator::Or;
  case Op::Not: return Operator::Not;
  case Op::Neg: return Operator::Negate;
  default:
    throw Refusal{DiagnosticKind::Unsupported,
                  fmt::format("the operator {} is internal to KaRaMeL, and no input should have it",
                              spellings::op[static_cast<size_t>(op)])};
  }
}

bool isUnary(Operator op) { return op >= Operator::Negate; }

bool hasTag(Value expr, ExprTag tag) { return expr.as<ExprTag>().tag == tag; }

} // namespace

const surface::Expr *Translator::expr(Value value) {
  const Level level(depth_);
  const Tagged<ExprTag> tagged = value.as<ExprTag>();
  const Value parts = tagged.payload;
  const auto call = [&](Builtin builtin, size_t count) {
    llvm::SmallVector<const Expr *, 5> arguments;
    for (size_t i = 0; i < count; ++i)
      arguments.push_back(expr(parts[i]));
    return builtinCall(builtin, arguments);
  };
  switch (tagged.tag) {
  case ExprTag::Unit: return leaf(ExprKind::Unit);
  case ExprTag::Bool: return make<surface::Bool>(parts.boolean());
  case ExprTag::Constant: return constant(parts);
  case ExprTag::ZeroForDeref: return integer("0", scalarOf(parts));
  case ExprTag::String: return make<surface::String>(saved(parts));
  case ExprTag::Any: return builtinCall(Builtin::Undefined, {});
  case ExprTag::Sizeof: return sizeOf(parts);
  case ExprTag::Bound: return variable(parts.integer());
  case ExprTag::Qualified: return globalName(parts, nullptr);
  case ExprTag::App:
  case ExprTag::TApp:
  case ExprTag::Op: return application(tagged);
  case ExprTag::Fun: return lambda(parts);
  case ExprTag::Cast: return cast(parts);

  case ExprTag::Let:
  case ExprTag::Sequence:
  case ExprTag::PushFrame:
  case ExprTag::PopFrame:
  case ExprTag::IfThenElse:
  case ExprTag::Match: return block(value);
  case ExprTag::While: {
    const llvm::SaveAndRestore runsOnce(inInitializer_, false);
    const Expr *condition = expr(parts[0]);
    return make<surface::While>(condition, llvm::ArrayRef<surface::Clause>(), expr(parts[1]));
  }
  case ExprTag::Return: return make<surface::Return>(expr(parts));
  case ExprTag::Break: return leaf(ExprKind::Break);
  case ExprTag::Continue: return leaf(ExprKind::Continue);
  case ExprTag::Abort: return make<surface::Abort>(llvm::StringRef("unreachable code"));
  case ExprTag::AbortS: return make<surface::Abort>(saved(parts));
  case ExprTag::AbortT:
    return make<surface::Ascribe>(make<surface::Abort>(saved(parts[0])),
                                  type(parts[1], Unknown::IsInferred));
  case ExprTag::Comment: return commented(parts);
  case ExprTag::StandaloneComment: return make<surface::Comment>(saved(parts));

  case ExprTag::Flat: return record(parts);
  case ExprTag::Cons: return construct(parts);
  case ExprTag::Field:
    return make<surface::Field>(expr(parts[1]), surface::Identifier{symbol(parts[2]), place_});
  case ExprTag::Tuple: {
    const surface::Exprs all = exprs(parts.list());
    return all.empty()       ? leaf(ExprKind::Unit)
           : all.size() == 1 ? all[0]
                             : make<surface::Tuple>(all);
  }

  case ExprTag::BufCreate: return allocation(parts[0], parts[1], parts[2]);
  case ExprTag::BufCreateNoInit: return allocation(parts[0], std::nullopt, parts[1]);
  case ExprTag::BufCreateL: return listAllocation(parts);
  case ExprTag::BufFree: return builtinCall(Builtin::Free, {expr(parts)});
  case ExprTag::BufSub: return call(Builtin::Offset, 2);
  case ExprTag::BufDiff: return call(Builtin::Difference, 2);
  case ExprTag::BufFill: return call(Builtin::Fill, 3);
  case ExprTag::BufBlit: return call(Builtin::Blit, 5);
  case ExprTag::BufRead: return element(parts[0], parts[1]);
  case ExprTag::BufWrite: {
    const Expr *target = element(parts[0], parts[1]);
    return make<surface::Assign>(target, expr(parts[2]));
  }
  case ExprTag::Assign: {
    const Expr *target = expr(parts[0]);
    return make<surface::Assign>(target, expr(parts[1]));
  }
  case ExprTag::AddrOf: return make<surface::AddressOf>(expr(parts));
  case ExprTag::BufNull: {
    const Type *const *pointee = arena_.make<const Type *>(type(parts, Unknown::IsInferred));
    return make<surface::Ascribe>(leaf(ExprKind::Null),
                                  makeType(surface::TypeKind::Pointer, *pointee));
  }
  }
  llvm_unreachable("every tag is handled");
}

surface::Exprs Translator::exprs(List values) {
  return map(values, [&](Value value) { return expr(value); });
}

const surface::Expr *Translator::variable(unsigned index) {
  switch (binders_.known(index)) {
  case Binders::Known::Unit: return leaf(ExprKind::Unit);
  case Binders::Known::False: return make<surface::Bool>(false);
  case Binders::Known::No: break;
  }
  auto *name = make<surface::Name>();
  binders_.use(index, name->name.name);
  return name;
}

const surface::Expr *Translator::globalName(Value name, const Types *typeArguments) {
  QualifiedName qualified = qualifiedName(name);
  if (qualified.name == zeroForDeref_)
    return integer("0", Scalar::U32);
  // F* gives `failwith` no module, and a local must not capture such a name.
  if (qualified.module.empty())
    qualified.module = name_.module;
  return make<surface::Name>(qualified, typeArguments);
}

/// F* may apply a function to its arguments a few at a time. C gives it all of them at once.
const surface::Expr *Translator::application(Tagged<ExprTag> head) {
  llvm::SmallVector<Value, 2> groups;
  std::optional<Value> callee;
  for (; head.tag == ExprTag::App; head = callee->as<ExprTag>()) {
    groups.push_back(head.payload[1]);
    callee = head.payload[0];
  }
  llvm::SmallVector<Value, 8> arguments;
  for (const Value group : llvm::reverse(groups))
    for (const Value argument : group.list())
      arguments.push_back(argument);

  Types typeArguments;
  if (head.tag == ExprTag::TApp) {
    typeArguments = types(head.payload[1], Unknown::IsAny);
    callee = head.payload[0];
    head = callee->as<ExprTag>();
  }
  if (head.tag == ExprTag::Op)
    return operation(head.payload, typeArguments.empty() ? nullptr : typeArguments[0], arguments);

  const bool isInstance = head.tag == ExprTag::Qualified && !typeArguments.empty();
  const Expr *function =
      isInstance ? globalName(head.payload, arena_.make<Types>(typeArguments)) : expr(*callee);
  if (arguments.empty())
    return function;
  const auto translated = arena_.array<const Expr *>(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    translated[i] = expr(arguments[i]);
  ++counts_.calls;
  return make<surface::Call>(function, translated);
}

/// `operandType` is null unless the operator is the polymorphic equality.
const surface::Expr *Translator::operation(Value op, const Type *operandType,
                                           llvm::ArrayRef<Value> operands) {
  const auto [which, width] = op.tuple<2>();
  const Operator translated = operatorOf(which.as<Op>().tag);
  const Scalar scalar = scalarOf(width);
  const size_t arity = isUnary(translated) ? 1 : 2;
  if (operands.size() > arity)
    refuseDamaged(fmt::format("`{}` has {} operands", nameOf(translated), operands.size()));
  const Expr *first = operands.empty() ? nullptr : expr(operands[0]);
  if (operands.size() < arity)
    return operatorAsFunction(translated, operandType ? operandType : scalarType(scalar), first);
  if (arity == 1)
    return make<surface::Unary>(translated, first);
  // A bare null compares with a read-only pointer too.
  const bool testsNull = hasTag(operands[1], ExprTag::BufNull);
  return make<surface::Binary>(translated, first,
                               testsNull ? leaf(ExprKind::Null) : expr(operands[1]));
}

/// `fun (x, y) => x op y`, or with the first operand given, `let x = first in fun (y) => x op y`.
const surface::Expr *Translator::operatorAsFunction(Operator op, const Type *operandType,
                                                    const Expr *first) {
  llvm::SmallVector<surface::Parameter, 2> missing;
  if (!first)
    missing.push_back({symbols_.intern("x"), place_, operandType});
  const bool isLiteral = first && first->kind <= ExprKind::Float;
  const Expr *left = isLiteral ? first : localName("x");
  const Expr *body = nullptr;
  if (isUnary(op)) {
    body = make<surface::Unary>(op, left);
  } else {
    missing.push_back(
        {symbols_.intern("y"), place_, isShift(op) ? scalarType(Scalar::U32) : operandType});
    body = make<surface::Binary>(op, left, localName("y"));
  }
  const Type *result = isComparison(op) ? scalarType(Scalar::Bool) : operandType;
  const Expr *function = make<surface::Lambda>(arena_.copy(missing), result, body);
  if (!first || isLiteral)
    return function;
  return make<surface::Block>(arena_.copy(std::array{let("x", first), function}));
}

const surface::Expr *Translator::cast(Value value) {
  const auto [operand, target] = value.tuple<2>();
  const Type *translated = type(target);
  const auto [tag, text] = operand.as<ExprTag>();
  if (tag == ExprTag::String && translated->kind == surface::TypeKind::Pointer &&
      translated->arguments[0] == scalarType(Scalar::U8))
    return literalBuffer(text.string(), translated);
  if (tag != ExprTag::Fun)
    return make<surface::Cast>(expr(operand), translated);
  // An erased invariant is a function cast to unit, and its body need not be code at all.
  return translated->kind == surface::TypeKind::Unit ? leaf(ExprKind::Unit) : expr(operand);
}

const surface::Expr *Translator::record(Value value) {
  const auto [recordType, fields] = value.tuple<2>();
  return make<surface::Record>(
      type(recordType), map(fields.list(), [&](Value field) {
        return surface::FieldValue{{symbol(field[0]), place_}, expr(field[1])};
      }));
}

const surface::Expr *Translator::construct(Value value) {
  const auto [variantType, name, arguments] = value.tuple<3>();
  const Type *translated = type(variantType);
  const Expr *constructed = make<surface::Construct>(
      QualifiedName{translated->name.module, symbol(name)}, exprs(arguments.list()));
  return make<surface::Ascribe>(constructed, translated);
}

const surface::Expr *Translator::lambda(Value value) {
  const auto [binders, body, result] = value.tuple<3>();
  const size_t outer = binders_.depth();
  const llvm::SaveAndRestore runsOnce(inInitializer_, false);
  const auto bound = parameters(binders);
  const Expr *translated = expr(body);

  binders_.popTo(outer);
  return make<surface::Lambda>(bound, type(result, Unknown::IsInferred), translated);
}

const surface::Expr *Translator::element(Value pointer, Value index) {
  const Expr *base = expr(pointer);
  const auto [tag, name] = index.as<ExprTag>();
  if (tag == ExprTag::ZeroForDeref ||
      (tag == ExprTag::Qualified && name[1].string() == zeroForDeref_.str()))
    return make<surface::Deref>(base);
  return make<surface::Index>(base, expr(index));
}

/// Eternal memory is static where a global's initialiser makes it once, and else is never freed.
bool Translator::allocatesOnHeap(Value lifetime) {
  const Lifetime tag = lifetime.as<Lifetime>().tag;
  counts_.stackAllocations += tag == Lifetime::Stack ? 1 : 0;
  counts_.staticAllocations += tag == Lifetime::Eternal && inInitializer_ ? 1 : 0;
  return tag == Lifetime::Heap || (tag == Lifetime::Eternal && !inInitializer_);
}

const surface::Expr *Translator::allocation(Value lifetime, std::optional<Value> initial,
                                            Value count) {
  const bool onHeap = allocatesOnHeap(lifetime);
  if (!initial || hasTag(*initial, ExprTag::Any))
    return builtinCall(onHeap ? Builtin::MallocUninit : Builtin::CreateUninit, {expr(count)});
  return builtinCall(onHeap ? Builtin::Malloc : Builtin::Create, {expr(*initial), expr(count)});
}

const surface::Expr *Translator::listAllocation(Value value) {
  const auto [lifetime, elements] = value.tuple<2>();
  const auto kind = allocatesOnHeap(lifetime) ? surface::ListKind::Heap : surface::ListKind::Stack;
  return make<surface::List>(kind, exprs(elements.list()));
}

const surface::Expr *Translator::commented(Value value) {
  const auto [before, operand, after] = value.tuple<3>();
  llvm::SmallVector<const Expr *, 4> items;
  if (!before.string().empty())
    items.push_back(make<surface::Comment>(saved(before)));
  items.push_back(expr(operand));
  if (!after.string().empty()) {
    items.back() = let("value", items.back());
    items.append({make<surface::Comment>(saved(after)), localName("value")});
  }
  return items.size() == 1 ? items[0] : make<surface::Block>(arena_.copy(items));
}

const surface::Expr *Translator::sizeOf(Value value) {
  return builtinCall(Builtin::SizeOf, {},
                     arena_.make<Types>(*arena_.make<const Type *>(type(value))));
}

const surface::Expr *Translator::builtinCall(Builtin builtin, surface::Exprs arguments,
                                             const Types *typeArguments) {
  const QualifiedName name{builtinModule_, symbols_.intern(surface::builtinNames[builtin])};
  return make<surface::Call>(make<surface::Name>(name, typeArguments), arena_.copy(arguments));
}

const surface::Expr *Translator::localName(llvm::StringRef name) {
  return make<surface::Name>(QualifiedName{{}, symbols_.intern(name)});
}

/// It captures nothing as long as no expression of the input is in its scope.
const surface::Expr *Translator::let(llvm::StringRef name, const Expr *value) {
  surface::Pattern *bound = makePattern(surface::PatternKind::Variable);
  bound->name.name = symbols_.intern(name);
  return make<surface::Let>(false, bound, nullptr, value);
}

} // namespace kc::krml
