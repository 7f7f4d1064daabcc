#include "ast/core/runtime_function.h"

namespace kc::core {

Function &declareRuntimeFunction(Program &program, Arena &arena, llvm::StringRef header,
                                 Symbol name, llvm::ArrayRef<const Type *> parameters,
                                 const Type *result) {
  Function &function = program.addFunction();
  function.kind = FunctionKind::External;
  function.generated = true;
  function.name.name = name;
  function.placement.visibility = Visibility::Private;
  function.attributes.all =
      *arena.make<Attribute>(Attribute{.kind = AttributeKind::Runtime, .text = header});
  function.contract.modifiesClause = Range{};
  function.parameterCount = static_cast<uint32_t>(parameters.size());
  for (const Type *type : parameters)
    function.addLocal({.type = type});
  function.addLocal({.type = result});
  return function;
}

} // namespace kc::core
