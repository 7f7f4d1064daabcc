// The C of each declaration, as fragments that the files are put together from. The work is in
// declarations.cpp (functions and globals) and type_definitions.cpp.
#pragma once

#include "codegen/translate/expressions.h"
#include "codegen/translate/signature.h"
#include "codegen/translate/termination.h"
#include "passes/facts/facts.h"

namespace kc::codegen {

/// Of a function or a global. An external has no definition, and neither has a macro.
struct Translation {
  Fragment declaration;
  Fragment definition;
};

/// For one thread. The fragments live as long as it does.
class Declarations {
public:
  /// Without `facts`, nothing is said of pointers; without the other two, no function is defined.
  Declarations(const Target &target, const Facts *facts, const MemoryUse *memory,
               const Termination *termination)
      : target_(target), facts_(facts), memory_(memory), termination_(termination), work_(target),
        expressions_(work_, facts, memory), out_(target.options.lineComments) {}

  Translation translate(const core::Function &function);
  Translation translate(const core::Global &global);
  /// The `typedef` of a type that has it apart from its fields.
  Fragment declareName(const core::DataType &data);
  Fragment define(const core::DataType &data);
  Fragment defineTags(uint32_t tagSet);
  Fragment defineAlias(size_t index);

  /// With no initialiser.
  c::Expr declarationOf(const core::Global &global);

private:
  void start(const core::Function *function);
  Fragment finish();
  /// Prints `write`'s lines between the declaration's prologue and epilogue.
  Fragment wrap(const Declaration &declaration, llvm::StringRef comment,
                llvm::function_ref<void()> write);
  void writeMarks(const core::Function &function, bool isFirstMention);
  /// What the C compiler must know of a definition, once its body has been translated.
  void writeOptions(const core::Function &function);
  void writeStartUpFlag();
  void writeRunAtLoad(const core::Function &startUp, c::Expr head);
  void writeDefinition(const core::Function &function, Signature &signature);
  bool ownsStartUpFlag(const core::Function &function) const {
    return &function == target_.startUp && !target_.startUpGuard.flag.empty();
  }
  void writeMacro(const core::Global &global);

  void writeFields(const core::DataType &data, uint32_t caseIndex);
  void writeUnionMembers(const core::DataType &data);
  void writeAggregate(const core::DataType &data);
  void writeField(const core::DataType &data, uint32_t field, llvm::StringRef name);

  const Target &target_;
  const Facts *facts_;
  const MemoryUse *memory_;
  const Termination *termination_;
  Workspace work_;
  Expressions expressions_;
  c::Printer out_;
  Arena arena_;
};

/// The C has it as `static`.
bool isStatic(const core::Global &global);

} // namespace kc::codegen
