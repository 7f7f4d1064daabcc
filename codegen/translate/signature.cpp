#include "codegen/translate/signature.h"

#include "codegen/translate/annotations.h"
#include "codegen/translate/checked_c.h"

namespace kc::codegen {

using namespace core;

bool isStatic(const Function &function) {
  const Placement &placement = function.placement;
  return function.hasBody() && !isMain(function) &&
         (placement.visibility == Visibility::Private || placement.staticHeader ||
          placement.file.empty());
}

bool isDefinedInHeader(const Function &function) {
  const Placement &placement = function.placement;
  return isStatic(function) &&
         (placement.file.empty() || placement.visibility != Visibility::Private);
}

/// C code may pass one record both as a value, which is then a pointer too, and for a pointer
/// parameter. The contract allows that, since the source copies the value. Generated callers copy
/// it.
bool mayHaveRestrict(const Layouts &layouts, const Function &function) {
  const auto isByReference = [&](const Variable &variable) {
    return layouts.isByReference(*variable.type);
  };
  return !(function.isExported() || function.addressTaken) ||
         !(isByReference(function.result()) || llvm::any_of(function.parameters(), isByReference));
}

Signature::Signature(Workspace &work, const Function &function) : work_(work), function_(function) {
  work.locals.start(&function);
  for (uint32_t i = 0; i <= function.parameterCount; ++i) {
    const bool isResult = i == function.parameterCount;
    if (work.target.layouts.isByReference(*function.locals[i].type)) {
      references_.resize(function.parameterCount + 1);
      const llvm::StringRef name = function.locals[i].name.str();
      references_[i] = work.locals.invent(isResult ? "ret" : name.str() + "_in");
    }
    if (!isResult)
      work.locals.declare(LocalId{i});
  }
}

/// Forced inlining would lose the options that the function has for its floats or its loops.
llvm::StringRef Signature::forcedInline() const {
  // gcc would keep the memory until the caller returns, so a loop of calls would fill the stack.
  if (work_.usesAlloca)
    return "static KC_INLINE ";
  const bool guardsLoops = work_.hasLoops && isDefinedInHeader(function_);
  if (!work_.computesFloats)
    return guardsLoops ? "static KC_INLINE_LOOPS " : "static KC_ALWAYS_INLINE ";
  work_.needs.add(Helper::Float);
  return guardsLoops || work_.target.choosesInstructions ? "static KC_INLINE "
                                                         : "static KC_INLINE_FLOATS ";
}

llvm::StringRef Signature::specifiers() const {
  if (!isStatic(function_))
    return function_.hasBody() ? "" : "extern ";
  const Attributes &marks = function_.attributes;
  if (marks.has(AttributeKind::NoInline))
    return "static ";
  if (function_.alwaysInline)
    return forcedInline();
  // gcc refuses to compile a recursive function that it must inline.
  if (marks.has(AttributeKind::MustInline))
    return work_.isRecursive ? "static KC_INLINE " : forcedInline();
  if (!isDefinedInHeader(function_) && !marks.has(AttributeKind::Inline))
    return "static ";
  return work_.target.options.c89 ? "static KC_INLINE " : "static inline ";
}

c::Expr Signature::parameter(uint32_t index, Position position) {
  const Variable &variable = function_.locals[index];
  if (const llvm::StringRef pointer = referenceTo(index); !pointer.empty()) {
    Text text;
    work_.types.declarePointer(text, *variable.type, pointer, index < function_.parameterCount);
    return work_.tree.words(work_.tree.save(text));
  }
  const Target &target = work_.target;
  const llvm::StringRef name = work_.locals.nameOf(LocalId{index});
  const bool defines = position >= Position::Definition;
  const bool isRestricted = variable.restricted && mayHaveRestrict(target.layouts, function_);
  const bool isPortable = position == Position::HeaderPrototype ||
                          position == Position::HeaderDefinition || !target.language.isC99;
  const bool showsLength = position == Position::HeaderPrototype && !isStatic(function_) &&
                           function_.hasBody() && target.options.dialect == Dialect::C;
  if (const auto length = showsLength ? arrayLengthOf(variable) : std::nullopt) {
    const Type &pointer = *variable.cType();
    Text text;
    work_.types.before(text, *pointer.element, {.isConst = !isWritable(pointer.pointer)});
    text.append({isRestricted ? "KC_RESTRICT_ARRAY(" : "KC_ARRAY(", name, ", ",
                 std::to_string(*length), ")"});
    return work_.tree.atom(work_.tree.save(text));
  }
  const llvm::StringRef restricted = isPortable ? "KC_RESTRICT" : "restrict";
  return declareVariable(work_, variable, name,
                         {.isConst = defines && variable.fixed,
                          .restricted = isRestricted ? restricted : "",
                          .mayBeIncomplete = !defines},
                         function_.hasBody() ? Interop::No : Interop::Yes);
}

c::Expr Signature::head(Position position) {
  c::Tree &tree = work_.tree;
  llvm::SmallVector<c::Expr, 8> parameters;
  for (uint32_t i = 0; i < function_.parameterCount + (resultPointer().empty() ? 0 : 1); ++i)
    parameters.push_back(parameter(i, position));
  if (parameters.empty())
    parameters.push_back(tree.atom("void"));

  const bool defines = position >= Position::Definition;
  Declarator result;
  if (isMain(function_))
    result.before = "int ";
  else if (!resultPointer().empty())
    result.before = "void ";
  else
    result = declaratorOf(work_, function_.result(), {.mayBeIncomplete = !defines},
                          function_.hasBody() ? Interop::No : Interop::Yes);
  if (const Attribute *convention = function_.attributes.find(AttributeKind::CallingConvention))
    result.before.append({convention->text == "stdcall"    ? "KC_STDCALL "
                          : convention->text == "fastcall" ? "KC_FASTCALL "
                                                           : "KC_CDECL "});
  const c::Expr name =
      tree.words(tree.join({specifiers(), result.before, work_.target.names.of(function_)}));
  const c::Expr head = tree.call(name, parameters);
  return result.after.empty() ? head : tree.suffix(head, tree.save(result.after));
}

} // namespace kc::codegen
