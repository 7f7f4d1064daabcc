#include "codegen/describe.h"

#include "codegen/c/text.h"
#include "codegen/translate/declarations.h"

namespace kc::codegen {

struct Describer::State {
  State(const core::Program &program, const Options &chosen)
      : options(inPlainC(chosen)), target(program, options, ignored), work(target),
        declarations(target, nullptr, nullptr, nullptr) {}

  static Options inPlainC(Options options) {
    options.dialect = Dialect::C;
    return options;
  }

  Diagnostics ignored;
  const Options options;
  const Target target;
  Workspace work;
  Declarations declarations;
};

Describer::Describer(const core::Program &program, const Options &options)
    : state_(std::make_unique<State>(program, options)) {}

Describer::~Describer() = default;

std::string Describer::cName(const core::Function &function) const {
  return state_->target.names.of(function).str();
}

std::string Describer::cName(const core::Global &global) const {
  return state_->target.names.of(global).str();
}

std::string Describer::cName(const core::DataType &data) const {
  return state_->target.names.of(data).name.str();
}

bool Describer::showsRestrict(const core::Function &function) const {
  return mayHaveRestrict(state_->target.layouts, function);
}

std::string Describer::prototype(const core::Function &function) {
  state_->work.tree.clear();
  c::Printer out;
  out.statement(Signature(state_->work, function).head(Position::Prototype));
  return out.text().rtrim().str();
}

std::string Describer::declaration(const core::Global &global) {
  return c::Printer::flat(state_->declarations.declarationOf(global));
}

std::string Describer::declaration(const core::Variable &variable) {
  return c::Printer::flat(state_->work.declaration(
      *variable.cType(), c::toIdentifier(variable.name.str()),
      {.isConst = variable.fixed, .restricted = variable.restricted ? "restrict" : ""}));
}

std::string Describer::definition(const core::DataType &data) {
  const Layouts &layouts = state_->target.layouts;
  const TypeForm &layout = layouts[data];
  Declarations &declarations = state_->declarations;
  std::string text;
  if (layout.shape == core::Representation::Enum)
    text += declarations.defineTags(layout.tagSet).text;
  if (layout.declaredFirst)
    text += declarations.declareName(data).text;
  text += declarations.define(data).text;
  return llvm::StringRef(text).rtrim().str();
}

} // namespace kc::codegen
