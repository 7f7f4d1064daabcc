// A function's head: its result, name and parameters.
#pragma once

#include "codegen/translate/workspace.h"

namespace kc::codegen {

/// Where a declaration stands, which decides the qualifiers that it shows and how they are spelt.
enum class Position : uint8_t { Prototype, HeaderPrototype, Definition, HeaderDefinition };

/// The C has it as `static`.
bool isStatic(const core::Function &function);
/// Its definition is in a header, or may be repeated in one.
bool isDefinedInHeader(const core::Function &function);
/// False where the way in which C passes its records rules out `restrict` on any parameter.
bool mayHaveRestrict(const Layouts &layouts, const core::Function &function);

/// Starts the function in the workspace, and gives the parameters their names.
class Signature {
public:
  Signature(Workspace &work, const core::Function &function);

  /// With `static` and the like.
  c::Expr head(Position position);

  /// The pointer through which C passes the parameter, or empty.
  llvm::StringRef referenceTo(uint32_t parameter) const {
    return references_.empty() ? llvm::StringRef() : references_[parameter];
  }
  llvm::StringRef resultPointer() const { return referenceTo(function_.parameterCount); }

private:
  llvm::StringRef specifiers() const;
  llvm::StringRef forcedInline() const;
  c::Expr parameter(uint32_t index, Position position);

  Workspace &work_;
  const core::Function &function_;
  /// For each parameter and the result. Empty where none goes by reference.
  llvm::SmallVector<llvm::StringRef, 0> references_;
};

} // namespace kc::codegen
