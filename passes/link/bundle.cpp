#include "passes/link/bundle.h"

namespace kc {

void applyBundles(surface::Program &program, const LinkOptions &, Context &context) {
  for (surface::Module &module : program.modules) {
    std::string file = module.name.str().str();
    std::replace(file.begin(), file.end(), '.', '_');
    for (surface::Decl *decl : module.decls)
      decl->placement.file = decl->placement.prefix = context.symbols.intern(file);
  }
}

} // namespace kc
