#include "driver/karamel/numbered_warnings.h"

#include "ast/core/walk.h"
#include "passes/link/placement.h"

#include <fmt/format.h>

namespace kc::driver {
namespace {

using namespace core;

DiagnosticKind kindOf(Warning warning) {
  switch (warning) {
  case Warning::MustCallInitializer:
  case Warning::RunTimeInitializer: return DiagnosticKind::Initializer;
  case Warning::IllTyped: return DiagnosticKind::Type;
  default: return DiagnosticKind::Output;
  }
}

bool isEmitted(const Function &function) {
  return function.kind == FunctionKind::Defined && function.placement.needed;
}

void findVariableLengthArrays(const Function &function, const WarningLevels &levels,
                              Diagnostics &diagnostics) {
  const auto varies = [](const Expr &node) {
    return node.kind == ExprKind::Local || node.isCall();
  };
  walkStatements(function.body, [&](const Stmt &stmt) {
    const auto *allocation = stmt.dynCast<Allocate>();
    if (allocation && allocation->storage == Storage::Stack && anyNode(allocation->count, varies))
      raise(Warning::VariableLengthArray, levels, stmt.range,
            fmt::format("the length of the stack buffer `{}` is not a constant",
                        function[allocation->local].name.str().str()),
            diagnostics);
  });
}

/// Whether Low* lacks the type, so that the C has overflow checks or memory that is never freed.
bool isBeyondLowStar(const Type *type) {
  while (type->isPointer() || type->isArray())
    type = type->element;
  return type->is(Scalar::Checked) ||
         (type->kind == TypeKind::Data && type->data->attributes.has(AttributeKind::Boxed));
}

void findTypesBeyondLowStar(const Function &function, const WarningLevels &levels,
                            Diagnostics &diagnostics) {
  const auto *local = llvm::find_if(
      function.locals, [](const Variable &variable) { return isBeyondLowStar(variable.type); });
  if (local != function.locals.end() && !function.generated)
    raise(Warning::NotLowStar, levels, function.nameRange,
          fmt::format("`{}` is not Low*, since it uses `{}`", function.name.str(),
                      toString(*local->type)),
          diagnostics);
}

void findRunTimeInitializers(const Program &program, const WarningLevels &levels,
                             Diagnostics &diagnostics) {
  const Global *first = nullptr;
  for (const auto &global : program.globals) {
    if (global->isExternal || global->value || !global->placement.needed)
      continue;
    first = first ? first : global.get();
    raise(Warning::RunTimeInitializer, levels, global->nameRange,
          fmt::format("`{}` gets its value as the program starts", global->name.str()),
          diagnostics);
  }
  const auto isEntryPoint = [](const auto &function) {
    return isEmitted(*function) && isMain(*function);
  };
  if (first && llvm::none_of(program.functions, isEntryPoint))
    raise(Warning::MustCallInitializer, levels, first->nameRange,
          "there is no `main`, so the C client must call krmlinit_globals() first; say that it "
          "does with -warn-error -9",
          diagnostics);
}

} // namespace

void raise(Warning warning, const WarningLevels &levels, Range range, const std::string &message,
           Diagnostics &diagnostics) {
  if (levels[warning] == Level::Silent)
    return;
  diagnostics.report({levels[warning] == Level::Fatal ? Severity::Error : Severity::Warning,
                      kindOf(warning), range,
                      fmt::format("{} (warning {})", message, static_cast<unsigned>(warning))});
}

bool isIllTypedWarning(const Diagnostic &diagnostic) {
  const DiagnosticKind kind = diagnostic.kind;
  return diagnostic.severity == Severity::Warning &&
         (kind == DiagnosticKind::Name || kind == DiagnosticKind::Type ||
          kind == DiagnosticKind::Match || kind == DiagnosticKind::Unsupported);
}

void raiseNumberedWarnings(const Program &program, const WarningLevels &levels,
                           Diagnostics &diagnostics) {
  for (const auto &function : program.functions)
    if (isEmitted(*function)) {
      findVariableLengthArrays(*function, levels, diagnostics);
      findTypesBeyondLowStar(*function, levels, diagnostics);
    }
  findRunTimeInitializers(program, levels, diagnostics);
}

} // namespace kc::driver
