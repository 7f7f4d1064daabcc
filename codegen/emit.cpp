#include "codegen/emit.h"

#include "codegen/files/symbol_lists.h"
#include "codegen/files/unit_text.h"
#include "codegen/runtime_files.h"

namespace kc::codegen {
namespace {

/// KaRaMeL writes only the files that have something in them. kc gives a module both or neither.
void addFilesOf(uint32_t file, const Target &target, const Items &items,
                std::vector<UnitContents> &contents, std::vector<OutputFile> &out) {
  const Unit source{file, Visibility::Private};
  const Unit header{file, Visibility::Public};
  const Unit internal{file, Visibility::Internal};
  const auto hasMembers = [&](Unit unit) { return !items.of(unit).empty(); };
  const bool writesBoth = target.options.krmlHeaders == KrmlHeaders::Copied &&
                          (hasMembers(source) || hasMembers(header) || hasMembers(internal));
  const bool hasHeader =
      hasMembers(header) || writesBoth || (hasMembers(source) && !hasMembers(internal));
  if (hasHeader && !hasMembers(internal))
    contents[source.index()].includes.insert(header.index());
  for (const auto &[unit, isWritten] :
       {std::pair(header, hasHeader), std::pair(internal, hasMembers(internal)),
        std::pair(source, hasMembers(source) || writesBoth)})
    if (isWritten)
      out.push_back({pathOf(target, unit), textOf(target, unit, contents[unit.index()])});
}

} // namespace

std::vector<OutputFile> emit(const core::Program &program, const Facts &facts,
                             const Options &options, Context &context) {
  const Target target(program, options, context.diagnostics);
  const Items items(target, facts);
  std::vector<UnitContents> contents = arrange(items);

  std::vector<OutputFile> files;
  for (uint32_t file = 0; file < target.names.files().size(); ++file)
    addFilesOf(file, target, items, contents, files);
  if (files.empty())
    return files;
  std::vector<llvm::StringRef> runtimeHeaders{baseHeader(options)};
  for (const UnitContents &unit : contents)
    llvm::append_range(runtimeHeaders, unit.otherHeaders);
  llvm::append_range(files, runtimeFilesFor(std::move(runtimeHeaders)));
  if (!options.exportList.empty())
    files.push_back(exportList(target));
  if (options.recordRenamings)
    files.push_back(renamings(target));
  return files;
}

} // namespace kc::codegen
