#include "driver/command/command_line.h"

#include "driver/command/option_table.h"
#include "driver/command/option_values.h"
#include "passes/typing/environment.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace kc::driver {
namespace {

using Words = llvm::ArrayRef<llvm::StringRef>;

template <typename Matches>
const Option *findOption(Matches &&matches) {
  for (const OptionGroup &group : optionGroups())
    for (const Option &option : group.options)
      if (matches(option))
        return &option;
  return nullptr;
}

const Option *optionNamed(Command command, std::string_view name) {
  const auto isFirstName = [&](const Option &option) { return option.nameIn(command) == name; };
  if (const Option *found = findOption(isFirstName))
    return found;
  return findOption([&](const Option &option) { return option.name == name; });
}

std::string describeUnknown(Command command, llvm::StringRef name) {
  const std::string unknown = fmt::format("unknown option `{}`", name.str());
  if (const Option *theirs = optionNamed(Command::Karamel, name))
    return theirs->name.empty() ? unknown + "; it is KaRaMeL's, so run kc-krml"
                                : fmt::format("{}; did you mean `{}`?", unknown, theirs->name);
  std::vector<llvm::StringRef> names;
  for (const OptionGroup &group : optionGroups())
    for (const Option &option : group.options)
      if (!option.nameIn(command).empty())
        names.emplace_back(option.nameIn(command));
  return unknown + typing::suggestion(name, names);
}

class Parser {
public:
  explicit Parser(Invocation &invocation) : to_(invocation) {}

  void parse(Words words) {
    bool optionsEnded = false;
    while (!words.empty()) {
      const llvm::StringRef word = words.front();
      words = words.drop_front();
      if (word.empty())
        continue;
      if (!optionsEnded && word == "--")
        optionsEnded = true;
      else if (!optionsEnded && word.front() == '-' && word.size() > 1)
        parseOption(word == "-h" ? "--help" : word, words);
      else if (!optionsEnded && word.front() == '@' && llvm::sys::path::extension(word) == ".rsp")
        parseResponseFile(word.drop_front());
      else
        addFile(word);
    }
  }

private:
  void parseOption(llvm::StringRef word, Words &rest) {
    const size_t equals = word.find('=');
    const llvm::StringRef name = word.take_front(equals);
    const Option *option = optionNamed(to_.command, name);
    if (!option)
      return to_.errors.push_back(describeUnknown(to_.command, name));

    std::optional<llvm::StringRef> value;
    if (equals != llvm::StringRef::npos) {
      value = word.drop_front(equals + 1);
    } else if (option->needsValue() && !rest.empty()) {
      value = rest.front();
      rest = rest.drop_front();
    }
    if (!option->apply)
      return to_.errors.push_back(fmt::format("{} is not supported: {}", name.str(), option->help));
    if (option->needsValue() && !value)
      return to_.errors.push_back(fmt::format("{} needs a value: {}", name.str(), option->value));
    if (option->value.empty() && value)
      return to_.errors.push_back(fmt::format("{} takes no value", name.str()));

    const size_t earlier = to_.errors.size();
    option->apply(to_, value.value_or(""));
    for (std::string &error : llvm::drop_begin(to_.errors, earlier))
      error.insert(0, name.str() + ": ");
  }

  /// Each line is one word, with no quoting.
  void parseResponseFile(llvm::StringRef path) {
    if (llvm::is_contained(openResponseFiles_, path))
      return to_.errors.push_back(fmt::format("the response file {} includes itself", path.str()));
    const std::string text = readNamedFile(to_, path);
    std::vector<llvm::StringRef> lines;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      line.consume_back("\r");
      lines.push_back(line);
    }
    if (!lines.empty() && lines.back().empty())
      lines.pop_back();
    openResponseFiles_.push_back(path);
    parse(lines);
    openResponseFiles_.pop_back();
  }

  void addFile(llvm::StringRef path) {
    if (!files_.insert(llvm::sys::path::remove_leading_dotslash(path)).second)
      return;
    const llvm::StringRef suffix = llvm::sys::path::extension(path);
    const bool isObject = suffix == ".o" || suffix == ".a" || suffix == ".S";
    const auto refuse = [&](std::string_view reason) {
      to_.errors.push_back(fmt::format("{}: {}", path.str(), reason));
    };
    if (suffix == ".fst" || suffix == ".fsti")
      refuse(runFStar);
    else if (to_.command == Command::Kc && (suffix == ".c" || isObject))
      refuse("kc reads .ir and .krml; give this file to the C compiler, or run kc-krml");
    else if (to_.command == Command::Kc || suffix == ".krml" || suffix == ".json" ||
             suffix == ".ir")
      to_.inputs.push_back(path.str());
    else if (suffix == ".c" || isObject)
      (isObject ? to_.build.objects : to_.build.sources).push_back(path.str());
    else
      refuse("unknown suffix; kc-krml takes .krml, .json, .ir, .c, .S, .o, .a and @NAME.rsp");
  }

  Invocation &to_;
  llvm::StringSet<> files_;
  std::vector<llvm::StringRef> openResponseFiles_;
};

void setKaramelDefaults(CompileOptions &options) {
  options.link.prefixMain = true;
  options.codegen.krmlHeaders = codegen::KrmlHeaders::OnIncludePath;
  options.codegen.shortStaticNames = true;
}

/// Settles what depends on several options, whatever their order.
void combineOptions(Invocation &invocation) {
  CompileOptions &compile = invocation.compile;
  if (!invocation.action && invocation.command == Command::Karamel)
    invocation.action = Action::EmitC;
  if (!invocation.action && compile.verify)
    invocation.action = Action::Check;
  if (invocation.action == Action::EmitC && !invocation.output)
    invocation.output = invocation.command == Command::Kc ? "out" : ".";
  if (std::optional<verify::Options> &verify = compile.verify) {
    verify->unroll = invocation.unroll.value_or(0);
    verify->resourceLimit = invocation.resourceLimit.value_or(verify->resourceLimit);
    verify->timeLimit = invocation.timeLimit.value_or(verify->timeLimit);
    verify->acceptsBounded = invocation.action != Action::EmitC;
  }
  compile.facts.accessBounds = compile.runtimeChecks;
  compile.facts.localExtents =
      compile.codegen.dialect == codegen::Dialect::CheckedC || invocation.action == Action::Explain;
  compile.lowering.skipUnusedErrors = invocation.command == Command::Karamel &&
                                      invocation.warnings[Warning::IllTyped] != Level::Fatal;
  compile.link.computedBuffersArePointers =
      invocation.command == Command::Karamel &&
      invocation.warnings[Warning::LibraryPointer] != Level::Fatal;
  if (invocation.wasm) {
    compile.codegen.passStructs = false;
    compile.codegen.anonymousUnions = false;
  }
}

void checkCombination(Invocation &invocation) {
  const auto require = [&](bool holds, const char *message) {
    if (!holds)
      invocation.errors.emplace_back(message);
  };
  const std::optional<Action> action = invocation.action;
  const bool verifies = invocation.compile.verify.has_value();
  if (action == Action::LanguageServer)
    require(invocation.inputs.empty(), "--lsp takes no files, since the editor names them");
  else
    require(!invocation.inputs.empty(), "no .ir or .krml file is given");
  require(action.has_value(), "say what to do, with --emit-c, --check, --verify or --explain");
  require(!verifies || action == Action::Check || action == Action::EmitC,
          "--verify goes only with --emit-c or --check");
  require(!invocation.unroll || verifies || action == Action::LanguageServer,
          "--unroll needs --verify");
  require(!(invocation.resourceLimit || invocation.timeLimit) || verifies,
          "--resource-limit and --time-limit need --verify");
  require(invocation.format != Format::Json || action == Action::Explain,
          "--format=json needs --explain; for diagnostics, use --format=sarif");
  require(invocation.format != Format::Sarif || action == Action::Check || invocation.output,
          "--format=sarif takes standard output, so name a file for the result with -o");
  require(!(invocation.depfile || invocation.listOutputs) || action == Action::EmitC,
          "--depfile and --list-outputs need --emit-c");
  require(invocation.depfileTargets.empty() || invocation.depfile,
          "--depfile-target needs --depfile");
  require(invocation.output != "" && invocation.depfile != "", "an output path is empty");
  require(!invocation.wasm || invocation.forceC,
          "-wasm is not supported: kc writes only C; compile that with clang --target=wasm32");
  const BuildOptions &build = invocation.build;
  require(!build.compile || (build.compiler != "msvc" && build.flavour != "msvc"),
          "kc-krml does not drive MSVC; pass -skip-compilation -falloca, and run cl yourself");
}

} // namespace

Command commandNamed(llvm::StringRef program) {
  return llvm::sys::path::filename(program).contains("krml") ? Command::Karamel : Command::Kc;
}

Invocation parseCommandLine(Command command, Words words) {
  Invocation invocation{.command = command};
  if (command == Command::Karamel)
    setKaramelDefaults(invocation.compile);
  Parser(invocation).parse(words);
  combineOptions(invocation);
  if (invocation.errors.empty() && !(invocation.action && isQuery(*invocation.action)))
    checkCombination(invocation);
  return invocation;
}

} // namespace kc::driver
