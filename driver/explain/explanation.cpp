// The reasons are taken while the core still has the shape of the source. The qualifiers and the C
// are then read from the finished core, so that they are exactly those of the output.
#include "driver/explain/explanation.h"

#include "ast/core/walk.h"
#include "codegen/describe.h"
#include "driver/prelude.h"
#include "passes/qualifiers/mutability.h"
#include "passes/qualifiers/restrict_inference.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::driver {

using namespace core;
using qualifiers::Mutability;

namespace {

Verdict because(bool holds, std::string text, Range range = {}) {
  return {holds, {{range, std::move(text)}}};
}

Verdict verdictOf(bool holds, Reason reason) {
  return {holds, {{reason.range, std::move(reason.text)}}, std::move(reason.remedy)};
}

Verdict neverWritten() { return because(true, "nothing writes or frees through it"); }

std::string nameWithArguments(const Declaration &declaration,
                              llvm::ArrayRef<const Type *> typeArguments) {
  std::string name = declaration.name.str();
  for (const Type *const &argument : typeArguments)
    name += (&argument == typeArguments.begin() ? "<" : ", ") + toString(*argument);
  return typeArguments.empty() ? name : name + ">";
}

class Explainer {
public:
  Explainer(Compilation &compilation, bool withLocals)
      : compilation_(compilation), program_(compilation.core), withLocals_(withLocals) {}

  Explanations run() {
    compilation_.qualify();
    gatherReasons();
    compilation_.finish();
    readOutput();
    llvm::stable_sort(explanations_,
                      [](const auto &a, const auto &b) { return a.range.begin < b.range.begin; });
    return std::move(explanations_);
  }

private:
  bool isFromInput(Range range) const {
    return range.known() && !isBuiltIn(compilation_.context.sources, range);
  }
  bool isShown(const Declaration &declaration) const {
    return declaration.placement.needed && isFromInput(declaration.nameRange);
  }

  DeclarationExplanation &add(std::string_view kind, const Declaration &declaration,
                              llvm::ArrayRef<const Type *> typeArguments) {
    positions_[&declaration] = explanations_.size();
    return explanations_.emplace_back(
        DeclarationExplanation{.kind = kind,
                               .name = nameWithArguments(declaration, typeArguments),
                               .range = declaration.nameRange,
                               .sourceName = declaration.name});
  }

  /// Null for a declaration that was not explained, or that a later pass made.
  DeclarationExplanation *find(const Declaration &declaration) {
    const auto found = positions_.find(&declaration);
    if (found == positions_.end() || !declaration.placement.needed)
      return nullptr;
    DeclarationExplanation &explanation = explanations_[found->second];
    return explanation.sourceName == declaration.name ? &explanation : nullptr;
  }

  VariableExplanation explain(const Variable &variable, Role role, const Mutability &mutability,
                              qualifiers::Level level) const {
    VariableExplanation result{role == Role::Result ? "result" : variable.name.str().str(), role,
                               variable.range};
    if (!variable.type->isPointer())
      return result;
    result.isDeclaredConst = !isWritable(variable.type->pointer);
    if (result.isDeclaredConst)
      result.constness =
          because(true, fmt::format("its type is `{}`", nameOf(variable.type->pointer)));
    else if (mutability.isWritten(level))
      result.constness = {false, mutability.whyWritten(level)};
    else
      result.constness = compilation_.options.inferConst
                             ? neverWritten()
                             : because(false, "--no-const turns the inference off");
    return result;
  }

  Verdict explainRestriction(const Function &function, LocalId id) const {
    if (!compilation_.options.inferRestrict)
      return because(false, "--no-restrict turns the inference off");
    return verdictOf(function[id].restricted, explainRestrict(function, id, compilation_.facts));
  }

  void explainFunction(const Function &function, const Mutability &mutability) {
    DeclarationExplanation &explanation = add("function", function, function.typeArguments);
    const size_t count = withLocals_ ? function.locals.size() : function.parameterCount + 1;
    for (uint32_t i = 0; i < count; ++i) {
      const LocalId id{i};
      const Role role = function.isParameter(id)    ? Role::Parameter
                        : id == function.resultId() ? Role::Result
                                                    : Role::Local;
      if (role == Role::Local && (function[id].name.empty() || !isFromInput(function[id].range)))
        continue;
      VariableExplanation &variable = explanation.variables.emplace_back(
          explain(function[id], role, mutability, mutability.levels.of(function, id).first));
      if (!variable.isPointer() || role == Role::Local)
        continue;
      variable.extent =
          verdictOf(function[id].extent != nullptr, compilation_.facts.explainExtent(function, id));
      if (role == Role::Parameter)
        variable.restriction = explainRestriction(function, id);
    }
  }

  void gatherReasons() {
    const Mutability mutability(program_, Mutability::Reasons::Keep);
    for (const auto &data : program_.dataTypes) {
      if (!isShown(*data) || data->kind == DataKind::Tuple || data->kind == DataKind::Foreign)
        continue;
      DeclarationExplanation &explanation = add("type", *data, data->typeArguments);
      for (uint32_t i = 0; i < data->fields.size(); ++i)
        explanation.variables.push_back(explain(data->fields[i], Role::Field, mutability,
                                                mutability.levels.of(*data, i).first));
    }
    for (const auto &global : program_.globals)
      if (isShown(*global))
        add("global", *global, global->typeArguments).variables = {explain(
            global->variable, Role::Global, mutability, mutability.levels.of(*global).first)};
    for (const auto &function : program_.functions) {
      const bool hasC =
          function->kind == FunctionKind::Defined || function->kind == FunctionKind::External;
      if (hasC && isShown(*function) && !function->generated)
        explainFunction(*function, mutability);
    }
  }

  /// The finished variable has the last word.
  static void settle(VariableExplanation &explanation, const Variable &variable,
                     std::string cText) {
    explanation.cText = std::move(cText);
    if (!variable.cType()->isPointer())
      return;
    const bool isConst = !isWritable(variable.cType()->pointer);
    if (!explanation.isPointer())
      explanation.constness = because(isConst, "it is a large record, which kc passes by address");
    if (isConst != explanation.isConst())
      explanation.constness =
          isConst ? neverWritten() : because(false, "the C that it becomes needs it writable");
    if (explanation.restriction && variable.restricted != explanation.isRestrict())
      explanation.restriction = because(variable.restricted, "the optimiser rewrote the function");
  }

  void readFunction(const Function &function, DeclarationExplanation &explanation,
                    codegen::Describer &describer) const {
    explanation.cName = describer.cName(function);
    explanation.cText = describer.prototype(function);
    // Passes drop and renumber variables, but keep their names and places.
    using Key = std::pair<uint32_t, llvm::StringRef>;
    llvm::DenseMap<Key, llvm::SmallVector<const Variable *, 1>> survivors;
    const auto note = [&](const Variable &variable) {
      survivors[{variable.range.begin, variable.name.str()}].push_back(&variable);
    };
    llvm::for_each(function.parameters(), note);
    if (withLocals_)
      walkStatements(function.body, [&](const Stmt &stmt) {
        if (const std::optional<LocalId> local = declaredLocal(stmt))
          note(function[*local]);
      });
    for (VariableExplanation &variable : explanation.variables) {
      auto &same = survivors[{variable.range.begin, variable.name}];
      if (variable.role == Role::Result) {
        settle(variable, function.result(), "");
      } else if (!same.empty()) {
        Variable shown = *same.front();
        if (shown.restricted && !describer.showsRestrict(function)) {
          shown.restricted = false;
          variable.restriction = because(
              false, "the function passes a record through a pointer, and C code may make the two "
                     "overlap");
        }
        settle(variable, shown, describer.declaration(shown));
        same.erase(same.begin());
      }
    }
  }

  void readOutput() {
    codegen::Describer describer(program_, compilation_.options.codegen);
    for (const auto &data : program_.dataTypes)
      if (DeclarationExplanation *explanation = find(*data)) {
        explanation->cName = describer.cName(*data);
        explanation->cText = describer.definition(*data);
        for (size_t i = 0; i < data->fields.size(); ++i)
          settle(explanation->variables[i], data->fields[i],
                 describer.declaration(data->fields[i]));
      }
    for (const auto &global : program_.globals)
      if (DeclarationExplanation *explanation = find(*global)) {
        explanation->cName = describer.cName(*global);
        explanation->cText = describer.declaration(*global);
        settle(explanation->variables.front(), global->variable, explanation->cText);
      }
    for (const auto &function : program_.functions)
      if (DeclarationExplanation *explanation = find(*function))
        readFunction(*function, *explanation, describer);
  }

  Compilation &compilation_;
  const Program &program_;
  bool withLocals_;
  Explanations explanations_;
  llvm::DenseMap<const Declaration *, size_t> positions_;
};

} // namespace

std::vector<std::pair<std::string_view, const Verdict *>>
VariableExplanation::labelledVerdicts() const {
  std::vector<std::pair<std::string_view, const Verdict *>> verdicts;
  if (constness)
    verdicts.emplace_back(isConst() ? "const" : "not const", &*constness);
  if (restriction)
    verdicts.emplace_back(isRestrict() ? "restrict" : "not restrict", &*restriction);
  if (extent)
    verdicts.emplace_back(hasExtent() ? "extent" : "no extent", &*extent);
  return verdicts;
}

Totals totalsOf(const Explanations &explanations) {
  Totals totals;
  for (const DeclarationExplanation &declaration : explanations) {
    totals.functions += declaration.kind == "function";
    for (const VariableExplanation &variable : declaration.variables)
      if (variable.role == Role::Parameter && variable.isPointer()) {
        ++totals.pointers;
        totals.constant += variable.isConst();
        totals.restricted += variable.isRestrict();
        totals.bounded += variable.hasExtent();
      }
  }
  return totals;
}

Explanations explainProgram(Compilation &compilation, bool withLocals) {
  return Explainer(compilation, withLocals).run();
}

} // namespace kc::driver
