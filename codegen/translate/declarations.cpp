#include "codegen/translate/declarations.h"

#include "codegen/translate/annotations.h"
#include "codegen/translate/checked_c.h"
#include "codegen/translate/statements.h"

namespace kc::codegen {

using namespace core;

static constexpr llvm::StringLiteral startUpWork = "kc_start_up";

bool isStatic(const Global &global) {
  return !global.isExternal &&
         (global.placement.visibility == Visibility::Private || global.placement.staticHeader);
}

void Declarations::start(const Function *function) {
  work_.tree.clear();
  work_.locals.start(function);
  work_.hasLoops = work_.computesFloats = work_.usesAlloca = work_.needsStartUp = false;
  work_.isRecursive = false;
  expressions_.start();
}

Fragment Declarations::finish() {
  const Fragment made{arena_.save(out_.text()), work_.needs.take(arena_)};
  out_.clear();
  return made;
}

Fragment Declarations::wrap(const Declaration &declaration, llvm::StringRef comment,
                            llvm::function_ref<void()> write) {
  const auto writeRaw = [&](AttributeKind kind) {
    for (const Attribute &attribute : declaration.attributes.all)
      if (attribute.kind == kind)
        out_.verbatim(attribute.text);
  };
  writeRaw(AttributeKind::Prologue);
  if (!comment.trim().empty())
    out_.comment(comment);
  write();
  writeRaw(AttributeKind::Epilogue);
  return finish();
}

void Declarations::writeMarks(const Function &function, bool isFirstMention) {
  c::Tree &tree = work_.tree;
  if (isStatic(function) && target_.mayBeUnused(function))
    out_.line("KC_MAYBE_UNUSED");
  for (const Attribute &mark : function.attributes.all) {
    if (mark.kind == AttributeKind::Deprecated && isFirstMention && !isStatic(function))
      out_.line({}, tree.call("KC_DEPRECATED", tree.string(mark.text)));
    else if (mark.kind == AttributeKind::Target)
      out_.line({}, tree.call("KC_TARGET", tree.string(mark.text)));
    else if (mark.kind == AttributeKind::NoInline && !(isFirstMention && !isStatic(function)))
      out_.line("KC_NOINLINE");
    else if (mark.kind == AttributeKind::NoReturn && !function.hasBody())
      out_.line("KC_NORETURN");
  }
}

void Declarations::writeOptions(const Function &function) {
  if (work_.computesFloats) {
    work_.needs.add(Helper::Float);
    out_.line(target_.choosesInstructions ? "KC_FLOATS_ON_ANY_TARGET" : "KC_FLOATS");
  }
  if (work_.hasLoops && isDefinedInHeader(function))
    out_.line("KC_LOOPS");
}

void Declarations::writeStartUpFlag() {
  out_.line("extern bool ", work_.tree.atom(target_.startUpGuard.flag), ";");
}

/// Several libraries of one program may each have a start-up function of the same name. So the
/// loader runs the work under a static name, and the exported function gives way to any other.
void Declarations::writeRunAtLoad(const Function &startUp, c::Expr head) {
  const auto writeCaller = [&](c::Expr callerHead) {
    out_.open({}, callerHead, " {");
    out_.statement(work_.tree.call(startUpWork, {}));
    out_.close();
  };
  out_.directive("");
  // The client may have to set up an allocator of its own first.
  out_.directive(startUp.effects.allocates ? "#if defined(KC_AT_LOAD) && !defined(KRML_HOST_MALLOC)"
                                           : "#ifdef KC_AT_LOAD");
  writeCaller(work_.tree.words("KC_AT_LOAD static void kc_at_load(void)"));
  // A generated `main` must not call another library's instead, whose externals may not be ready.
  if (ownsStartUpFlag(startUp))
    out_.line("KC_REPLACEABLE");
  out_.directive("#endif");
  writeCaller(head);
}

Translation Declarations::translate(const Function &function) {
  start(nullptr);
  Signature signature(work_, function);
  const bool isShown = !isMain(function) && (!isStatic(function) || function.isExported());
  std::string comment = function.comment.trim().str();
  if (isShown && facts_)
    if (const std::string interface = describeInterface(work_.locals, *facts_); !interface.empty())
      comment += (comment.empty() ? "" : "\n\n") + interface;
  const bool hasOwnPrototype = isShown && !isStatic(function);
  const bool isInHeader = isDefinedInHeader(function);

  // The definition comes first, since what it holds decides how the function may be inlined.
  Translation result;
  if (function.hasBody() && memory_)
    result.definition = wrap(function, hasOwnPrototype ? "" : comment,
                             [&] { writeDefinition(function, signature); });
  result.declaration = wrap(function, hasOwnPrototype ? comment : "", [&] {
    writeMarks(function, true);
    if (hasOwnPrototype && facts_ && target_.options.dialect == Dialect::C) {
      std::string macros = function.hasBody() ? accessMacros(work_, function, *facts_) : "";
      macros += purityMacro(target_, function);
      if (!macros.empty())
        out_.line({}, work_.tree.words(llvm::StringRef(macros).rtrim()));
    }
    out_.statement(signature.head(hasOwnPrototype || isInHeader ? Position::HeaderPrototype
                                                                : Position::Prototype));
    if (ownsStartUpFlag(function))
      writeStartUpFlag();
  });
  return result;
}

void Declarations::writeDefinition(const Function &function, Signature &signature) {
  work_.top.clear(1);
  work_.body.clear(1);
  work_.isRecursive = termination_->isRecursive(function);
  Statements statements(work_, expressions_, *memory_, *termination_, signature.resultPointer());
  // A copy, since the caller's may change while the function runs.
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    if (const llvm::StringRef pointer = signature.referenceTo(i); !pointer.empty())
      statements.define(LocalId{i}, work_.tree.deref(work_.tree.atom(pointer)));
  const size_t copies = work_.body.text().size();
  statements.writeBody();

  if (ownsStartUpFlag(function))
    out_.verbatim(work_.tree.join({"bool ", target_.startUpGuard.flag, " = false;\n\n"}));
  const bool checksStart = work_.needsStartUp && &function != target_.startUp;
  // A header does not include krmlinit.h, whose guard is the same in every library.
  if (checksStart && isDefinedInHeader(function))
    writeStartUpFlag();
  else if (checksStart)
    work_.needs.add(target_.items.of(*target_.startUp));
  writeMarks(function, false);
  writeOptions(function);
  const c::Expr head = signature.head(isDefinedInHeader(function) ? Position::HeaderDefinition
                                                                  : Position::Definition);
  const bool runsAtLoad = &function == target_.startUp && !dependsOnClient(function);
  if (runsAtLoad)
    out_.open(work_.tree.join({"static void ", startUpWork, "(void) {"}));
  else
    out_.open({}, head, " {");
  if (work_.computesFloats)
    out_.line("KC_NO_FUSING");
  out_.verbatim(work_.top.text());
  if (checksStart)
    out_.statement(
        work_.call(Helper::Host, "kc_check_started", work_.tree.atom(target_.startUpGuard.flag)));
  out_.verbatim(work_.body.text().take_front(copies));
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    if (!work_.locals.isRead(LocalId{i}))
      out_.line("(void)", work_.tree.atom(work_.locals.nameOf(LocalId{i})), ";");
  if (!signature.resultPointer().empty() && !statements.setsResult())
    out_.line("(void)", work_.tree.atom(signature.resultPointer()), ";");
  out_.verbatim(work_.body.text().drop_front(copies));
  out_.close();
  if (runsAtLoad)
    writeRunAtLoad(function, head);
}

c::Expr Declarations::declarationOf(const Global &global) {
  const Variable &variable = global.variable;
  const llvm::StringRef name = target_.names.of(global);
  const uint64_t length = global.isArray ? global.value->type->length : global.externalLength;
  if (!global.isArray && length == 0)
    return declareVariable(work_, variable, name, {.isConst = variable.fixed},
                           global.isExternal ? Interop::Yes : Interop::No);
  const Type &pointer = *variable.cType();
  const Type array{.kind = TypeKind::Array, .length = length, .element = pointer.element};
  return work_.declaration(array, name, {.isConst = !isWritable(pointer.pointer)});
}

void Declarations::writeMacro(const Global &global) {
  work_.top.clear();
  work_.macro = target_.names.of(global);
  work_.macroParts = 0;
  c::Expr value = expressions_.value(*global.value);
  work_.macro = {};
  out_.verbatim(work_.top.text());
  if (value->kind != c::Kind::Atom && value->kind != c::Kind::Parentheses)
    value = work_.tree.parentheses(value);
  out_.directive(work_.tree.join({"#define ", target_.names.of(global), " "}), value);
}

Translation Declarations::translate(const Global &global) {
  start(nullptr);
  Translation result;
  if (isMacro(global)) {
    if (!global.isExternal)
      result.declaration = wrap(global, global.comment, [&] { writeMacro(global); });
    return result;
  }
  const bool isLocal = isStatic(global);
  const bool mayBeUnused = global.placement.staticHeader || target_.mayBeUnused(global);
  const llvm::StringRef storage = mayBeUnused ? "KC_MAYBE_UNUSED static " : "static ";
  result.declaration = wrap(global, isLocal ? "" : global.comment, [&] {
    out_.line(isLocal ? storage : "extern ", declarationOf(global), ";");
  });
  if (global.isExternal)
    return result;
  result.definition = wrap(global, isLocal ? global.comment : "", [&] {
    c::Expr definition = declarationOf(global);
    llvm::StringRef extension;
    if (global.value) {
      definition = work_.tree.assign(definition, expressions_.initializer(*global.value, true));
      extension = expressions_.extensionFor(global.value);
    }
    out_.line(work_.tree.join({extension, isLocal ? storage : ""}), definition, ";");
  });
  return result;
}

} // namespace kc::codegen
