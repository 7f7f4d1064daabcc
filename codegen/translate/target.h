// The decisions about the whole program that the translation of each declaration reads.
#pragma once

#include "ast/core/walk.h"
#include "codegen/naming/names.h"
#include "codegen/translate/conditional_uses.h"
#include "codegen/translate/needs.h"
#include "codegen/translate/start_up.h"
#include "passes/eval/fold_globals.h"

namespace kc::codegen {

/// What the chosen flavour of C lets the code say.
struct Language {
  explicit Language(const Options &options)
      : isCxx(options.isCxx()), isC99(!options.c89 && !isCxx),
        hoistsLocals(options.hoistLocals || options.singleReturn),
        hasCompoundLiterals(options.compoundLiterals && isC99),
        hasDesignators(!options.c89 && !options.cxx17),
        hasVariableArrays(isC99 && !options.useAlloca && !hoistsLocals),
        hasConstFields(hasCompoundLiterals && !hoistsLocals && options.passStructs &&
                       options.byReference.empty()) {}

  bool isCxx;
  /// It has `restrict` and `inline` as keywords.
  bool isC99;
  /// A `goto` to the one `return` must not pass a declaration, so that needs it too.
  bool hoistsLocals;
  bool hasCompoundLiterals;
  bool hasDesignators;
  bool hasVariableArrays;
  /// Not where the translation itself assigns whole records.
  bool hasConstFields;
};

struct Target {
  Target(const core::Program &program, const Options &options, Diagnostics &diagnostics)
      : program(program), options(options), diagnostics(diagnostics), language(options),
        layouts(program, options), names(program, layouts, options, diagnostics),
        items(program, layouts.tagSets.size()), hasIfDefs(core::hasIfDefs(program)),
        conditionalUses(findConditionalUses(program)), startUp(findStartUp(program)),
        startUpGuard(program, startUp, names),
        choosesInstructions(llvm::any_of(program.functions, [](const auto &function) {
          return function->placement.needed && function->attributes.has(AttributeKind::Target);
        })) {}

  bool mayBeUnused(const Declaration &declaration) const {
    return declaration.attributes.has(AttributeKind::MaybeUnused) ||
           conditionalUses.contains(&declaration);
  }

  const core::Program &program;
  const Options &options;
  Diagnostics &diagnostics;
  const Language language;
  const Layouts layouts;
  const Names names;
  const ItemIds items;
  const bool hasIfDefs;
  const llvm::DenseSet<const Declaration *> conditionalUses;
  const core::Function *const startUp;
  const StartUpGuard startUpGuard;
  /// Some function has `@target`.
  const bool choosesInstructions;
};

} // namespace kc::codegen
