// Types and qualified names.
#include "ast/ir/spelling.h"
#include "ast/krml/translator.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::krml {

using surface::TypeKind;

Symbol Translator::checkedName(llvm::StringRef name) {
  if (!llvm::all_of(name, llvm::isPrint) && ir::asOneLine(name) != name)
    refuseDamaged("a name has a line end, or is not UTF-8");
  return symbols_.intern(name);
}

QualifiedName Translator::qualifiedName(Value name) {
  const auto [path, last] = name.tuple<2>();
  llvm::SmallString<64> module;
  for (const Value part : path.list()) {
    if (!module.empty())
      module.push_back('.');
    module.append(part.string());
  }
  if (last.string().empty())
    refuseDamaged("a name is empty");
  return {checkedName(module), symbol(last)};
}

Scalar Translator::scalarOf(Value width) {
  constexpr Scalar scalars[] = {Scalar::U8,   Scalar::U16,     Scalar::U32,   Scalar::U64,
                                Scalar::I8,   Scalar::I16,     Scalar::I32,   Scalar::I64,
                                Scalar::Bool, Scalar::Checked, Scalar::USize, Scalar::ISize,
                                Scalar::F32,  Scalar::F64};
  return scalars[static_cast<size_t>(width.as<Width>().tag)];
}

surface::Type *Translator::makeType(TypeKind kind, Types arguments) {
  return arena_.make<Type>(Type{.kind = kind, .range = place_, .arguments = arguments});
}

const surface::Type *Translator::scalarType(Scalar scalar) {
  const Type *&shared = scalarTypes_[static_cast<size_t>(scalar)];
  if (!shared)
    shared = arena_.make<Type>(Type{.kind = TypeKind::Scalar, .scalar = scalar, .range = place_});
  return shared;
}

const surface::Type *Translator::type(Value value, Unknown unknown) {
  const Level level(depth_);
  const auto [tag, payload] = value.as<TypeTag>();
  switch (tag) {
  case TypeTag::Unit: return makeType(TypeKind::Unit);
  case TypeTag::Bool: return scalarType(Scalar::Bool);
  case TypeTag::Any:
    return makeType(unknown == Unknown::IsAny ? TypeKind::Any : TypeKind::Inferred);
  case TypeTag::Int: return scalarType(scalarOf(payload));
  case TypeTag::Bound: return typeVariable(payload.integer());
  case TypeTag::Arrow: return arrow(value, unknown);
  case TypeTag::Buf:
  case TypeTag::ConstBuf: {
    Type *pointer = makeType(TypeKind::Pointer, *arena_.make<const Type *>(type(payload, unknown)));
    pointer->pointer = tag == TypeTag::Buf ? PointerKind::Buffer : PointerKind::ReadOnly;
    return pointer;
  }
  case TypeTag::Qualified:
  case TypeTag::App: {
    const bool applied = tag == TypeTag::App;
    Type *named = makeType(TypeKind::Named, applied ? types(payload[1], unknown) : Types());
    named->name = qualifiedName(applied ? payload[0] : payload);
    return named;
  }
  case TypeTag::Tuple: {
    const Types parts = types(payload, unknown);
    return parts.size() == 1 ? parts[0]
                             : makeType(parts.empty() ? TypeKind::Unit : TypeKind::Tuple, parts);
  }
  case TypeTag::Array: {
    Type *array = makeType(TypeKind::Array, *arena_.make<const Type *>(type(payload[0], unknown)));
    const auto *length = constant(payload[1])->dynCast<surface::Integer>();
    if (!length || length->negative || length->high != 0)
      refuseDamaged("an array has an impossible length");
    array->length = length->low;
    return array;
  }
  }
  llvm_unreachable("every tag is handled");
}

Translator::Types Translator::types(Value list, Unknown unknown) {
  return map(list.list(), [&](Value value) { return type(value, unknown); });
}

const surface::Type *Translator::arrow(Value value, Unknown unknown) {
  llvm::SmallVector<const Type *, 8> signature;
  for (auto rest = value.as<TypeTag>(); rest.tag == TypeTag::Arrow; rest = value.as<TypeTag>()) {
    signature.push_back(type(rest.payload[0], unknown));
    value = rest.payload[1];
  }
  signature.push_back(type(value, unknown));
  return makeType(TypeKind::Function, arena_.copy(signature));
}

const surface::Type *Translator::typeVariable(unsigned index) {
  if (index >= typeParameters_.size())
    refuseDamaged(fmt::format("type variable {} is not bound", index));
  Type *variable = makeType(TypeKind::Named);
  variable->name.name = typeParameters_[typeParameters_.size() - 1 - index].name;
  return variable;
}

} // namespace kc::krml
