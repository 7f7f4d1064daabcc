#include "codegen/files/symbol_lists.h"

#include "codegen/c/text.h"
#include "codegen/translate/signature.h"

#include <fmt/format.h>

namespace kc::codegen {

OutputFile exportList(const Target &target) {
  const std::string &library = target.options.exportList;
  std::string text = fmt::format("LIBRARY {}\n\nEXPORTS\n", library);
  for (const auto &function : target.program.functions)
    if (function->placement.needed && function->hasBody() && !isStatic(*function) &&
        function->placement.visibility == Visibility::Public)
      text += fmt::format("  {}\n", std::string_view(target.names.of(*function)));
  return {library + ".def", std::move(text)};
}

OutputFile renamings(const Target &target) {
  std::string text;
  const auto add = [&](const Declaration &declaration, llvm::StringRef name) {
    const Placement &placement = declaration.placement;
    if (!placement.needed || placement.visibility == Visibility::Private ||
        placement.file.empty() || placement.prefix.empty() || isDeclaredElsewhere(declaration))
      return;
    const std::string original = c::toIdentifier(declaration.name.str());
    if (!target.names.isAtFileScope(original))
      text += fmt::format("#define {} {}\n", original, std::string_view(name));
  };
  const core::Program &program = target.program;
  for (const auto &data : program.dataTypes)
    add(*data, target.names.of(*data).name);
  for (size_t i = 0; i < program.aliases.size(); ++i)
    add(*program.aliases[i], target.names.ofAlias(i));
  for (const auto &global : program.globals)
    if (global->typeArguments.empty() && !isMacro(*global))
      add(*global, target.names.of(*global));
  for (const auto &function : program.functions)
    if (function->typeArguments.empty() && !function->generated)
      add(*function, target.names.of(*function));
  return {"clients/krmlrenamings.h", std::move(text)};
}

} // namespace kc::codegen
