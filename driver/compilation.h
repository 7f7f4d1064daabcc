// One run of the pipeline, from input files to the text of the C.
#pragma once

#include "codegen/emit.h"
#include "driver/pass.h"
#include "passes/facts/facts.h"
#include "passes/link/bundle.h"
#include "passes/lowering/lower.h"
#include "verify/verify.h"

#include <optional>

namespace kc::driver {

struct CompileOptions {
  LinkOptions link;
  LoweringOptions lowering;
  FactsOptions facts;
  std::optional<verify::Options> verify;
  bool inferConst = true;
  bool inferRestrict = true;
  bool optimise = true;
  bool runtimeChecks = false;
  bool traceCalls = false;
  /// Checks the core after each pass.
  bool checkCore = false;
  std::optional<Pass> dumpAfter;
  codegen::Options codegen;
};

/// The stages are called in order, on a large stack (see runOnLargeStack). Each reports to
/// `context.diagnostics`; `analyse` tolerates earlier errors, and the later ones do not.
class Compilation {
public:
  explicit Compilation(CompileOptions options) : options(std::move(options)) {}

  void addFile(const std::string &path);
  /// The suffix of `path` tells .ir from .krml.
  void addInput(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> contents);

  /// Fills `surface` from the inputs and the prelude.
  void read();
  /// Fills `core` and `facts`, which describe the program as it was written.
  void analyse();
  /// Whether the core is whole: any errors so far are broken contracts, which leave the other
  /// functions to be proved.
  bool canProve() const;
  /// Returns the verdicts. The C will then refuse a target that the proofs do not cover.
  std::string prove();
  /// Rewrites `core` for C, and gives it its qualifiers.
  void transform();
  /// The two halves of `transform`. Between them, `restrict` is decided, while the core still has
  /// the shape of the source.
  void qualify();
  void finish();
  std::vector<codegen::OutputFile> emit();

  CompileOptions options;
  Context context;
  surface::Program surface;
  core::Program core;
  Facts facts;
  /// The core as it was after `options.dumpAfter`.
  std::string dump;

private:
  void finished(Pass pass);

  std::vector<SourceFile *> inputs_;
};

/// Whether it is an error that keeps a declaration out of the core, as a broken contract does not.
bool losesCode(const Diagnostic &diagnostic);

} // namespace kc::driver
