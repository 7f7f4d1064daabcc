#include "ast/krml/reader.h"

#include "ast/krml/translator.h"
#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/Support/Path.h>

namespace kc::krml {
namespace {

constexpr unsigned oldestVersion = 27;
constexpr unsigned newestVersion = 34;

Document decode(llvm::StringRef bytes) {
  if (bytes.empty())
    refuseDamaged("it is empty");
  if (bytes.size() > Document::largestFile)
    throw Refusal{
        DiagnosticKind::Limit,
        fmt::format("a .krml file may have at most {} MiB; extract each module to its own",
                    Document::largestFile >> 20)};
  llvm::StringRef text = bytes;
  text.consume_front(byteOrderMark);
  return startsWith(text.ltrim(), "[") ? decodeJson(text) : decodeMarshal(bytes);
}

void checkVersion(unsigned version) {
  if (version < oldestVersion || version > newestVersion)
    throw Refusal{DiagnosticKind::Unsupported,
                  fmt::format("this .krml file has version {}; kc reads versions {} to {}", version,
                              oldestVersion, newestVersion)};
}

} // namespace

std::vector<surface::Module> read(SourceFile &file, Context &context, ArenaPool &arenas) {
  // Builds make this file only to satisfy a dependency. The prelude has the module.
  if (llvm::sys::path::filename(file.path()).equals_insensitive("prims.krml") &&
      file.text().trim().empty())
    return {};

  Translator translator(file, context, arenas.add());
  std::vector<surface::Module> modules;
  try {
    const Document document = decode(file.text());
    const auto [version, files] = Value(document, document.root).tuple<2>();
    checkVersion(version.integer());
    for (const Value entry : files.list())
      translator.translateFile(entry, modules);
  } catch (Refusal &refusal) {
    context.diagnostics.error(refusal.kind, translator.place(), std::move(refusal.message));
    return {};
  }
  return modules;
}

} // namespace kc::krml
