#include "driver/karamel/c_compiler.h"

#include "ast/support/parallel.h"
#include "driver/karamel/installation.h"
#include "driver/karamel/makefiles.h"
#include "driver/karamel/numbered_warnings.h"
#include "driver/output/file_batch.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace kc::driver {
namespace {

using Words = std::vector<std::string>;

void append(Words &words, llvm::ArrayRef<std::string> more) { llvm::append_range(words, more); }

/// A compiler would take a leading `-` for an option, and `@` for a response file.
std::string asOperand(const std::string &path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

Words compilerCommand(const BuildOptions &build) {
  const std::string name = build.compiler.empty() ? environmentVariable("CC") : build.compiler;
  if (llvm::sys::fs::can_execute(name))
    return {name};
  // As in `ccache gcc`.
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(name, words);
  return words.empty() ? Words{"cc"} : Words(words.begin(), words.end());
}

Words defaultFlags(const Invocation &invocation, llvm::StringRef compiler) {
  const std::string &flavour = invocation.build.flavour;
  const codegen::Options &c = invocation.compile.codegen;
  if (flavour == "generic")
    return {};
  Words flags = {"-g", "-D_BSD_SOURCE", "-D_DEFAULT_SOURCE"};
  if (flavour == "compcert" || (flavour.empty() && llvm::sys::path::stem(compiler) == "ccomp"))
    return flags;
  append(flags, {"-Wall", "-Werror", "-Wno-unknown-warning-option", "-Wno-parentheses", "-fwrapv"});
  if (!c.cxxCompatible && !c.cxx17)
    flags.emplace_back(c.c89 ? "-std=c89" : "-std=c11");
  return flags;
}

class Builder {
public:
  Builder(const Invocation &invocation, const InputFiles &inputs, Installation installation,
          Diagnostics &diagnostics)
      : invocation_(invocation), build_(invocation.build), inputs_(inputs),
        installation_(std::move(installation)), diagnostics_(diagnostics),
        compiler_(compilerCommand(build_)), flags_(allFlags()) {}

  void build(const Words &sources) {
    const auto program = llvm::sys::findProgramByName(compiler_.front());
    if (!program)
      return diagnostics_.error(
          DiagnosticKind::Output, {},
          fmt::format("cannot find the C compiler `{}`; name one with -cc, or pass "
                      "-skip-compilation",
                      compiler_.front()));
    program_ = *program;
    FileBatch forEditors(inputs_, diagnostics_);
    forEditors.addInside(*invocation_.output, "compile_flags.txt", llvm::join(flags_, "\n") + "\n");
    forEditors.commit();

    const Words objects = compile(sources);
    if (build_.link && !diagnostics_.hasErrors())
      link(objects);
  }

private:
  Words allFlags() const {
    Words flags;
    const auto include = [&](const std::string &folder) { append(flags, {"-I", folder}); };
    include(installation_.library + "/dist/minimal");
    for (const std::string &folder : build_.includeFolders)
      include(folder);
    include(installation_.include);
    include(*invocation_.output);
    append(flags, defaultFlags(invocation_, compiler_.back()));
    if (build_.thirtyTwoBits)
      flags.emplace_back("-m32");
    if (!invocation_.compile.codegen.passStructs)
      flags.emplace_back("-DKRML_NOSTRUCT_PASSING");
    if (invocation_.compile.codegen.c89)
      flags.emplace_back("-DKRML_VERIFIED_UINT128");
    append(flags, build_.compilerFlags);
    return flags;
  }

  /// Gives the objects of the sources that compiled.
  Words compile(const Words &sources) const {
    Words objects;
    llvm::StringSet<> stems;
    for (const std::string &source : sources) {
      std::string stem = llvm::sys::path::stem(source).str();
      while (!stems.insert(stem).second)
        stem += '_';
      objects.push_back(asOperand(fmt::format("{}/{}.o", *invocation_.output, stem)));
    }
    forEachInParallel(sources.size(), 2, [&](size_t i, unsigned) {
      if (inputs_.refuse(objects[i], diagnostics_) ||
          !run({"-c", asOperand(sources[i]), "-o", objects[i]}, "compile " + sources[i]))
        objects[i].clear();
    });
    std::erase(objects, "");
    return objects;
  }

  void link(Words arguments) const {
    llvm::append_range(arguments, llvm::map_range(build_.objects, asOperand));
    arguments.push_back(installation_.library + "/dist/generic/libkrmllib.a");
    const std::string target = build_.target.empty() ? "a.out" : build_.target;
    if (inputs_.refuse(target, diagnostics_))
      return;
    append(arguments, {"-o", asOperand(target)});
    append(arguments, build_.linkerFlags);
    if (!run(arguments, "link " + target) && !diagnostics_.hasErrors())
      diagnostics_.error(DiagnosticKind::Output, {}, target + " was not made");
  }

  bool run(const Words &arguments, const std::string &purpose) const {
    Words words = compiler_;
    append(words, flags_);
    append(words, arguments);
    const std::string shown = llvm::join(llvm::map_range(words, quoteForShell), " ");
    if (build_.verbose)
      fmt::print(stderr, "{}\n", shown);
    const std::vector<llvm::StringRef> views(words.begin(), words.end());
    const bool succeeded = llvm::sys::ExecuteAndWait(program_, views) == 0;
    if (!succeeded)
      raise(Warning::CommandFailed, invocation_.warnings, {},
            fmt::format("could not {}: {}", purpose, shown), diagnostics_);
    return succeeded;
  }

  const Invocation &invocation_;
  const BuildOptions &build_;
  const InputFiles &inputs_;
  Installation installation_;
  Diagnostics &diagnostics_;
  Words compiler_;
  Words flags_;
  std::string program_;
};

} // namespace

void compileAndLink(const Invocation &invocation, const InputFiles &inputs,
                    llvm::ArrayRef<std::string> written, Diagnostics &diagnostics) {
  Installation installation = locateInstallation(invocation.program);
  if (installation.include.empty() || installation.library.empty())
    return diagnostics.error(DiagnosticKind::Output, {}, std::string(missingInstallation));
  Words sources;
  llvm::copy_if(written, std::back_inserter(sources),
                [](const std::string &path) { return path.ends_with(".c"); });
  append(sources, invocation.build.sources);
  Builder(invocation, inputs, std::move(installation), diagnostics).build(sources);
}

} // namespace kc::driver
