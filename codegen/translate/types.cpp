#include "codegen/translate/types.h"

#include "codegen/naming/spelling.h"

#include <fmt/format.h>

namespace kc::codegen {

using namespace core;

namespace {

constexpr llvm::StringLiteral scalarNames[scalarCount] = {
    "uint8_t", "uint16_t", "uint32_t",  "uint64_t", "kc_u128", "size_t", "int8_t", "int16_t",
    "int32_t", "int64_t",  "ptrdiff_t", "int32_t",  "int64_t", "float",  "double", "bool"};

const Type unitType;

void addStar(Text &out, const Qualifiers &qualifiers) {
  out += '*';
  if (qualifiers.isConst)
    out += "const ";
  if (!qualifiers.restricted.empty())
    out.append({qualifiers.restricted, " "});
}

bool isConstPlace(const Function *function, const Expr &place) {
  switch (place.kind) {
  case ExprKind::Local: return (*function)[place.local].fixed;
  case ExprKind::Global: return place.global->variable.fixed;
  case ExprKind::Index: return pointsToConst(function, *place.operand(0));
  case ExprKind::Field: return place.field().fixed || isConstPlace(function, *place.operand(0));
  default: return false;
  }
}

} // namespace

llvm::StringRef TypeSpeller::nameOf(Scalar scalar) {
  const auto index = static_cast<unsigned>(scalar);
  if (scalar == Scalar::U128)
    needs_.add(Helper::Wide);
  if (scalar == Scalar::Bool && target_.options.microsoftNames)
    return "BOOLEAN";
  return target_.options.linuxIntegers && !linuxIntegerNames[index].empty()
             ? linuxIntegerNames[index]
             : scalarNames[index];
}

void TypeSpeller::needWhole(const Type &type) {
  if (type.isArray())
    needWhole(*type.element);
  else if (type.data)
    needs_.add(target_.items.of(*type.data));
}

void TypeSpeller::addName(Text &out, const DataType &data, bool mayBeIncomplete) {
  const bool nameSuffices =
      mayBeIncomplete && (target_.layouts[data].declaredFirst || isLock(data));
  needs_.add(nameSuffices ? target_.items.ofName(data) : target_.items.of(data));
  out += target_.names.of(data).name;
}

void TypeSpeller::before(Text &out, const Type &type, const Qualifiers &qualifiers) {
  switch (type.kind) {
  case TypeKind::Array: return before(out, *type.element, {.isConst = qualifiers.isConst});
  case TypeKind::String: out += "const char "; return addStar(out, qualifiers);
  case TypeKind::Pointer:
    before(out, *type.element, {.isConst = !isWritable(type.pointer), .mayBeIncomplete = true});
    if (type.element->isArray())
      out += '(';
    return addStar(out, qualifiers);
  case TypeKind::Function:
    before(out, target_.layouts.isByReference(*type.element) ? unitType : *type.element,
           {.mayBeIncomplete = true});
    out += '(';
    return addStar(out, {.isConst = qualifiers.isConst});
  default: break;
  }
  if (qualifiers.isConst)
    out += "const ";
  if (type.data)
    addName(out, *type.data, qualifiers.mayBeIncomplete);
  else
    out += type.kind == TypeKind::Scalar ? nameOf(type.scalar) : "void";
  out += ' ';
}

void TypeSpeller::after(Text &out, const Type &type) {
  if (!type.element)
    return;
  if (type.isArray())
    out.append({"[", fmt::format_int(storedLength(type)).c_str(), "]"});
  else if (type.kind == TypeKind::Function)
    addParameters(out, type);
  else if (type.element->isArray())
    out += ')';
  after(out, *type.element);
}

void TypeSpeller::addParameters(Text &out, const Type &function) {
  out += ")(";
  const size_t start = out.size();
  const auto separate = [&] { out += out.size() == start ? "" : ", "; };
  for (const Type *parameter : function.parameters) {
    separate();
    if (target_.layouts.isByReference(*parameter))
      declarePointer(out, *parameter, {}, true);
    else
      declare(out, *parameter, {}, {.mayBeIncomplete = true});
  }
  if (target_.layouts.isByReference(*function.element)) {
    separate();
    declarePointer(out, *function.element, {}, false);
  }
  out += out.size() == start ? "void)" : ")";
}

void TypeSpeller::declare(Text &out, const Type &type, llvm::StringRef name,
                          const Qualifiers &qualifiers) {
  before(out, type, qualifiers);
  if (name.empty() && out.back() == ' ')
    out.pop_back();
  out += name;
  after(out, type);
}

void TypeSpeller::declarePointer(Text &out, const Type &type, llvm::StringRef name, bool toConst) {
  declare(out,
          {.kind = TypeKind::Pointer,
           .pointer = toConst ? PointerKind::ReadOnly : PointerKind::Buffer,
           .element = &type},
          name);
}

const Type &cTypeOf(const Function *function, const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Local: return *(*function)[expr.local].cType();
  case ExprKind::Global: return *expr.global->variable.cType();
  case ExprKind::Field: return *expr.field().cType();
  case ExprKind::Call: return *expr.function->result().cType();
  case ExprKind::Offset: return cTypeOf(function, *expr.operand(0));
  case ExprKind::CallIndirect: return *cTypeOf(function, *expr.operand(0)).element;
  case ExprKind::Conditional:
    return cTypeOf(function, *expr.operand(expr.operand(1)->kind == ExprKind::Null ? 2 : 1));
  case ExprKind::Index: {
    const Expr &pointer = *expr.operand(0);
    if (pointer.kind == ExprKind::AddressOf)
      return cTypeOf(function, *pointer.operand(0));
    return *cTypeOf(function, pointer.kind == ExprKind::Decay ? *pointer.operand(0) : pointer)
                .element;
  }
  default: return *expr.type;
  }
}

bool pointsToConst(const Function *function, const Expr &pointer) {
  switch (pointer.kind) {
  case ExprKind::Null: return false;
  case ExprKind::Offset: return pointsToConst(function, *pointer.operand(0));
  case ExprKind::Conditional:
    return pointsToConst(function, *pointer.operand(1)) ||
           pointsToConst(function, *pointer.operand(2));
  case ExprKind::AddressOf:
  case ExprKind::Decay: return isConstPlace(function, *pointer.operand(0));
  default: {
    const Type &type = cTypeOf(function, pointer);
    return type.kind == TypeKind::String || (type.isPointer() && !isWritable(type.pointer));
  }
  }
}

} // namespace kc::codegen
