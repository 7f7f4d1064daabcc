#include "driver/prelude.h"

#include "ast/ir/parser.h"
#include "runtime/embedded.h"

#include <fmt/format.h>

namespace kc::driver {
namespace {

constexpr std::string_view builtInFolder = "<built-in>/";
/// It has `option`, which programs name without its module.
constexpr std::string_view alwaysNeeded = "prelude/prims.ir";

/// Parsing all of the prelude would be half of a small run. No text that was read so far can need
/// a module whose name is not among the symbols.
bool isMentioned(llvm::StringRef text, SymbolTable &symbols) {
  while (!(text = text.split("\nmodule ").second).empty())
    if (symbols.contains(text.split('\n').first))
      return true;
  return false;
}

void parse(const runtime::File &file, surface::Program &program, Context &context) {
  const SourceFile *source = context.sources.add(fmt::format("{}{}", builtInFolder, file.path),
                                                 llvm::MemoryBuffer::getMemBuffer(file.text));
  if (!source)
    return context.diagnostics.error(DiagnosticKind::Limit, {},
                                     "the input leaves no room for the prelude");
  for (surface::Module &module : ir::parse(*source, context, program.arenas)) {
    module.builtIn = true;
    program.modules.push_back(std::move(module));
  }
}

} // namespace

bool isBuiltIn(const SourceSet &sources, Range range) {
  const SourceFile *file = sources.fileOf(range);
  return file && file->path().starts_with(builtInFolder);
}

void addPrelude(surface::Program &program, Context &context) {
  std::vector<const runtime::File *> unread;
  for (const runtime::File &file : runtime::files())
    if (file.path.starts_with("prelude/"))
      unread.push_back(&file);
  const auto isNeeded = [&](const runtime::File *file) {
    return file->path == alwaysNeeded || isMentioned(file->text, context.symbols);
  };
  for (auto next = llvm::find_if(unread, isNeeded); next != unread.end();
       next = llvm::find_if(unread, isNeeded)) {
    parse(**next, program, context);
    unread.erase(next);
  }
}

} // namespace kc::driver
