#include "driver/explain/explain.h"

#include "driver/explain/report.h"
#include "passes/typing/environment.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::driver {
namespace {

std::array<std::string, 5> namesOf(const DeclarationExplanation &declaration) {
  const QualifiedName &name = declaration.sourceName;
  return {name.name.str().str(), name.str(), declaration.name, declaration.cName,
          name.module.str().str()};
}

void reportMissing(Compilation &compilation, const Explanations &all, llvm::StringRef name) {
  std::vector<std::string> known;
  for (const DeclarationExplanation &declaration : all)
    llvm::append_range(known, namesOf(declaration));
  const std::vector<llvm::StringRef> candidates(known.begin(), known.end());
  compilation.context.diagnostics.error(
      DiagnosticKind::Name, {},
      fmt::format("nothing to explain: no C is emitted for anything called `{}`{}", name.str(),
                  typing::suggestion(name, candidates)));
}

} // namespace

std::string explain(Compilation &compilation, llvm::StringRef name, bool asJson) {
  Explanations explanations = explainProgram(compilation, /*withLocals=*/!name.empty());
  const auto isWanted = [&](const DeclarationExplanation &declaration) {
    if (!name.empty())
      return llvm::is_contained(namesOf(declaration), name);
    return !declaration.cText.empty() &&
           (declaration.kind == "function" ||
            llvm::any_of(declaration.variables, std::mem_fn(&VariableExplanation::isPointer)));
  };
  if (!name.empty() && llvm::none_of(explanations, isWanted)) {
    reportMissing(compilation, explanations, name);
    return {};
  }
  std::erase_if(explanations, std::not_fn(isWanted));
  const SourceSet &sources = compilation.context.sources;
  return asJson ? reportAsJson(sources, explanations) : reportAsText(sources, explanations);
}

} // namespace kc::driver
