// Single declarations as the emitted C has them, for explanations and the editor.
#pragma once

#include "ast/core/program.h"
#include "codegen/options.h"

#include <memory>

namespace kc::codegen {

/// For a program that const has been placed in.
class Describer {
public:
  Describer(const core::Program &program, const Options &options);
  ~Describer();

  std::string cName(const core::Function &function) const;
  std::string cName(const core::Global &global) const;
  std::string cName(const core::DataType &data) const;

  /// False where the prototype leaves out each `restrict` that was inferred.
  bool showsRestrict(const core::Function &function) const;

  /// With its `;`, and with no comment or annotation.
  std::string prototype(const core::Function &function);
  /// With no initialiser and no `;`.
  std::string declaration(const core::Global &global);
  /// A parameter, local or field as its definition has it, with no `;`.
  std::string declaration(const core::Variable &variable);
  std::string definition(const core::DataType &data);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace kc::codegen
