#include "driver/command/option_table.h"

#include "ast/support/text.h"
#include "driver/command/option_values.h"

namespace kc::driver {
namespace {

using Text = llvm::StringRef;
using IncludeTime = codegen::ExtraInclude::Time;

template <Action action>
void choose(Invocation &to, Text) {
  chooseAction(to, action);
}
template <auto field, bool value = true>
void set(Invocation &to, Text) {
  to.*field = value;
}
template <auto field, bool value = true>
void setCompile(Invocation &to, Text) {
  to.compile.*field = value;
}
template <auto field, bool value = true>
void setC(Invocation &to, Text) {
  to.compile.codegen.*field = value;
}
template <auto field, bool value = true>
void setBuild(Invocation &to, Text) {
  to.build.*field = value;
}
template <auto list>
void addPatterns(Invocation &to, Text patterns) {
  if (const auto problem =
          list == &LinkOptions::bundles ? checkBundle(patterns) : checkPatterns(patterns))
    to.errors.push_back(*problem);
  (to.compile.link.*list).push_back(patterns.str());
}
void accept(Invocation &, Text) {}

using C = codegen::Options;

constexpr Option actions[] = {
    {"--emit-c", "", "", "write C, and the runtime headers that it needs", choose<Action::EmitC>},
    {"--check", "", "", "stop after the diagnostics", choose<Action::Check>},
    {"--verify", "", "", "prove each function's contract; C is written only if all is proved",
     [](Invocation &to, Text) { to.compile.verify.emplace(); }},
    {"--emit-ir", "", "", "print the input as .ir", choose<Action::EmitIr>},
    {"--dump-after", "", "PASS", "print the program as a pass of kc leaves it",
     [](Invocation &to, Text name) {
       chooseAction(to, Action::Dump);
       to.compile.dumpAfter = Pass(readChoice(to, name, passNames));
     }},
    {"--explain", "", "[NAME]", "give the reason for each const, restrict and extent",
     [](Invocation &to, Text name) {
       chooseAction(to, Action::Explain);
       to.explainName = name.str();
     }},
    {"--suggest-contracts", "", "", "print contracts for the exported functions of a .krml",
     choose<Action::SuggestContracts>},
    {"--lsp", "", "", "serve an editor on standard input and output",
     choose<Action::LanguageServer>},
    {"", "-locate-include", "", "print the folder that holds krmllib.h",
     choose<Action::LocateInclude>},
    {"", "-locate-krmllib", "", "print the folder that holds dist/generic/libkrmllib.a",
     choose<Action::LocateLibrary>},
    {"--help", "-help", "", "print this text", choose<Action::Help>},
    {"--version", "-version", "", "print the version", choose<Action::Version>},
};

constexpr Option outputs[] = {
    {"-o", "-tmpdir", "PATH", "the folder for the C, or a file for what would be printed",
     [](Invocation &to, Text path) { to.output = path.str(); }},
    {"--depfile", "", "FILE", "write the outputs and their inputs, for make or ninja",
     [](Invocation &to, Text path) { to.depfile = path.str(); }},
    {"--depfile-target", "", "NAME", "name this target in the depfile, and not the outputs",
     [](Invocation &to, Text name) { to.depfileTargets.push_back(name.str()); }},
    {"--list-outputs", "", "", "print the path of each output file", set<&Invocation::listOutputs>},
};

constexpr Option inference[] = {
    {"--no-const", "", "", "infer no const", setCompile<&CompileOptions::inferConst, false>},
    {"--no-restrict", "", "", "infer no restrict",
     setCompile<&CompileOptions::inferRestrict, false>},
    {"-O0", "", "", "keep the shape of the source, for auditors",
     [](Invocation &to, Text) {
       to.compile.optimise = false;
       to.compile.codegen.purityAttributes = false;
     }},
    {"--runtime-checks", "", "", "check contracts and known bounds as the program runs",
     setCompile<&CompileOptions::runtimeChecks>},
    {"--dialect", "", "NAME", "c (the default) or checked-c",
     [](Invocation &to, Text name) {
       to.compile.codegen.dialect = codegen::Dialect(readChoice(to, name, {"c", "checked-c"}));
     }},
    {"--check-core", "", "", "check the program after each pass, to test kc itself",
     setCompile<&CompileOptions::checkCore>},
    {"--analysis-limit", "", "N", "lower every limit of the analyses to N, to test kc itself",
     [](Invocation &to, Text limit) { to.analysisLimit = readNumber(to, limit, 1, 1'000'000); }},
    {"--unroll", "", "N", "with --verify, check N iterations of each loop that has no invariant",
     [](Invocation &to, Text count) { to.unroll = readNumber(to, count, 1, 10'000); }},
    {"--resource-limit", "", "N",
     "with --verify, allow a question N million of Z3's units, a function 10 N",
     [](Invocation &to, Text millions) {
       to.resourceLimit = readNumber(to, millions, 1, 4000) * 1'000'000;
     }},
    {"--time-limit", "", "SECONDS", "with --verify, allow one obligation this processor time",
     [](Invocation &to, Text seconds) { to.timeLimit = readNumber(to, seconds, 1, 86'400); }},
};

constexpr Option messages[] = {
    {"--werror", "", "", "treat warnings as errors", set<&Invocation::warningsAreErrors>},
    {"", "-warn-error", "SPEC", "make numbered warnings silent (-n), shown (+n) or fatal (@n)",
     [](Invocation &to, Text changes) {
       if (!to.warnings.change(changes))
         to.errors.push_back("`" + changes.str() + "` is not a list such as @4+9-15..18");
     }},
    {"--format", "", "NAME", "text (the default), json for --explain, or sarif for diagnostics",
     [](Invocation &to, Text name) {
       to.format = Format(readChoice(to, name, {"text", "json", "sarif"}));
     }},
    {"--color", "", "WHEN", "auto (the default), always or never",
     [](Invocation &to, Text when) {
       to.colour = Colour(readChoice(to, when, {"auto", "always", "never"}));
     }},
    {"--max-errors", "", "N", "show at most N diagnostics (default 100; 0 for all)",
     [](Invocation &to, Text count) { to.diagnosticLimit = readNumber(to, count, 0, 1'000'000); }},
    {"--time-trace", "", "[FILE]", "show the time of each stage, or write it as a Chrome trace",
     [](Invocation &to, Text path) { to.timeTrace = path.str(); }},
    {"", "-silent", "", "print no progress", setBuild<&BuildOptions::silent>},
    {"", "-verbose", "", "print each command that is run", setBuild<&BuildOptions::verbose>},
};

constexpr Option files[] = {
    {"--bundle", "-bundle", "BUNDLE",
     "merge modules into one file: [Api+...=]Pattern,...[[rename=X]]",
     addPatterns<&LinkOptions::bundles>},
    {"--no-prefix", "-no-prefix", "PATTERNS", "leave the module's name out of these C names",
     addPatterns<&LinkOptions::noPrefix>},
    {"--static-header", "-static-header", "PATTERNS", "define these in headers, as static inline",
     addPatterns<&LinkOptions::staticHeader>},
    {"--library", "-library", "PATTERNS", "only declare these, since other code defines them",
     addPatterns<&LinkOptions::library>},
    {"", "-hand-written", "PATTERNS", "with -library and -static-header, still declare these",
     addPatterns<&LinkOptions::handWritten>},
    {"--drop", "-drop", "PATTERNS", "neither declare nor define these",
     addPatterns<&LinkOptions::drop>},
    {"--add-include", "-add-include", "[FILE:]HEADER", "include HEADER in every header, or in FILE",
     [](Invocation &to, Text header) { addInclude(to, header, IncludeTime::Late); }},
    {"--add-early-include", "-add-early-include", "[FILE:]HEADER", "the same, before the runtime",
     [](Invocation &to, Text header) { addInclude(to, header, IncludeTime::Early); }},
    {"", "-add-very-early-include", "[FILE:]HEADER", "the same, before all else",
     [](Invocation &to, Text header) { addInclude(to, header, IncludeTime::VeryEarly); }},
    {"", "-add-include-tmh", "", "include FILE.tmh in each FILE.c, for Windows tracing",
     setC<&C::includeTraceHeader>},
    {"--header", "-header", "FILE", "open each file with the text of FILE",
     [](Invocation &to, Text path) { to.compile.codegen.banner = readNamedFile(to, path); }},
    {"", "-minimal", "", "include no krmllib.h, and bundle nothing by default",
     [](Invocation &to, Text) {
       to.compile.codegen.krmlHeaders = codegen::KrmlHeaders::Minimal;
       to.compile.link.defaultBundles = false;
     }},
    {"", "-record-renamings", "", "map old names to renamed ones in clients/krmlrenamings.h",
     setC<&C::recordRenamings>},
};

constexpr Option interface[] = {
    {"", "-fnoshort-enums", "", "use C enums, not uint8_t and macros", setC<&C::shortEnums, false>},
    {"", "-fnoanonymous-unions", "", "call each union `val`", setC<&C::anonymousUnions, false>},
    {"", "-fnostruct-passing", "", "pass and return every struct through a pointer",
     setC<&C::passStructs, false>},
    {"", "-by-ref", "TYPE", "pass and return this struct through a pointer",
     [](Invocation &to, Text type) { to.compile.codegen.byReference.push_back(type.str()); }},
    {"", "-fmicrosoft", "", "PascalCase functions and UPPER_CASE types", setC<&C::microsoftNames>},
    {"", "-flinux-ints", "", "write u32 for uint32_t, and so on", setC<&C::linuxIntegers>},
    {"", "-fnoshort-names", "", "keep the prefix of static functions",
     setC<&C::shortStaticNames, false>},
};

constexpr Option language[] = {
    {"--c89", "-fc89", "", "write C89", [](Invocation &to, Text) { useC89(to.compile.codegen); }},
    {"--c++", "-fc++-compat", "", "write C that is also C++20", setC<&C::cxxCompatible>},
    {"--c++17", "-fc++17-compat", "", "write C++17 that need not be C", setC<&C::cxx17>},
    {"--alloca", "-falloca", "", "use alloca, not arrays of variable length", setC<&C::useAlloca>},
    {"", "-fnocompound-literals", "", "use no compound literals",
     setC<&C::compoundLiterals, false>},
    {"", "-fc89-scope", "", "declare locals at the top of their function", setC<&C::hoistLocals>},
    {"", "-fhoist-locals", "", "the same", setC<&C::hoistLocals>},
    {"", "-finitialize-locals", "", "give every local a value where it is declared",
     setC<&C::initializeLocals>},
    {"", "-goto_for_early_return", "", "give each function one return", setC<&C::singleReturn>},
    {"", "-fline-comments", "", "write // comments", setC<&C::lineComments>},
    {"", "-fcast-allocations", "", "cast the result of malloc", setC<&C::castAllocations>},
    {"", "-fbuiltin-uint128", "", "use operators on 128-bit integers", setC<&C::builtinU128>},
};

constexpr Option building[] = {
    {"", "-skip-makefiles", "", "write no Makefile.basic and Makefile.include",
     setBuild<&BuildOptions::makefiles, false>},
    {"", "-skip-compilation", "", "stop when the C is written",
     setBuild<&BuildOptions::compile, false>},
    {"", "-skip-linking", "", "stop when the C is compiled", setBuild<&BuildOptions::link, false>},
    {"", "-o", "FILE", "name the executable; a name libX also writes the export list libX.def",
     [](Invocation &to, Text path) {
       to.build.target = path.str();
       if (startsWith(path, "lib") && !path.contains('/'))
         to.compile.codegen.exportList = path.rsplit('.').first.str();
     }},
    {"", "-cc", "COMPILER", "the C compiler (default: $CC, or cc)",
     [](Invocation &to, Text name) { to.build.compiler = name.str(); }},
    {"", "-ccflavor", "NAME", "its default flags: gcc, clang, compcert or generic",
     [](Invocation &to, Text name) {
       readChoice(to, name, {"gcc", "clang", "compcert", "generic", "msvc"});
       to.build.flavour = name.str();
     }},
    {"", "-ccopt", "FLAG", "pass a flag to the compiler and the linker",
     [](Invocation &to, Text flag) { to.build.compilerFlags.push_back(flag.str()); }},
    {"", "-ccopts", "FLAGS", "the same, separated by commas",
     [](Invocation &to, Text flags) { addCommaSeparated(to.build.compilerFlags, flags); }},
    {"", "-ldopt", "FLAG", "pass a flag to the linker",
     [](Invocation &to, Text flag) { to.build.linkerFlags.push_back(flag.str()); }},
    {"", "-ldopts", "FLAGS", "the same, separated by commas",
     [](Invocation &to, Text flags) { addCommaSeparated(to.build.linkerFlags, flags); }},
    {"", "-I", "FOLDER", "add to the compiler's include path",
     [](Invocation &to, Text folder) { to.build.includeFolders.push_back(folder.str()); }},
    {"", "-m32", "", "compile for 32 bits", setBuild<&BuildOptions::thirtyTwoBits>},
};

constexpr std::string_view always = "always in effect";
constexpr Option accepted[] = {
    {"", "-fparentheses", "", always, accept},
    {"", "-fcurly-braces", "", always, accept},
    {"", "-fno-shadow", "", always, accept},
    {"", "-fnoreturn-else", "", always, accept},
    {"", "-fextern-c", "", always, accept},
    {"", "-ftail-calls", "", always, accept},
    {"", "-faggressive-inlining", "", "temporaries are always folded; named locals stay", accept},
    {"", "-fmerge", "HOW", "locals keep their own declarations",
     [](Invocation &to, Text how) {
       readChoice(to, how, {"prefix", "aggressive"});
     }},
    {"", "-funroll-loops", "N", "kc chooses the loops to unroll by itself",
     [](Invocation &to, Text count) { readNumber(to, count, 0, 16); }},
    {"", "-fblank-lines", "", "kc places blank lines by itself", accept},
    {"", "-no-inline-type-abbrev", "", "each abbreviation is always a typedef", accept},
    {"", "-fstar", "PATH", "F* is never run", accept},
    {"", "-fsopt", "FLAG", "F* is never run", accept},
    {"", "-fsopts", "FLAGS", "F* is never run", accept},
    {"", "-backend", "NAME", "only c",
     [](Invocation &to, Text name) {
       to.wasm = name == "wasm";
       if (name != "c" && name != "wasm")
         to.errors.push_back("kc writes only C; keep KaRaMeL for `" + name.str() + "`");
     }},
    {"", "-wasm", "", "only with -d force-c, as -fnostruct-passing -fnoanonymous-unions",
     set<&Invocation::wasm>},
    {"", "-d", "TOPICS", "only force-c, and c-calls, which makes each function print its calls",
     addDebugTopics},
};

constexpr std::string_view forRust = "it is for Rust, and kc writes only C; keep KaRaMeL for Rust";
constexpr std::string_view seeIr = "it prints KaRaMeL's own trees; see --emit-ir and --explain";
constexpr Option refused[] = {
    {"", "-verify", "",
     "kc does not run F*; verify with fstar.exe (--verify proves kc's contracts)"},
    {"", "-skip-extraction", "", runFStar},
    {"", "-skip-translation", "", runFStar},
    {"", "-crate", "BUNDLE", forRust},
    {"", "-fno-box", "", forRust},
    {"", "-fcontained-type", "TYPE", forRust},
    {"", "-fkeep-tuples", "", forRust},
    {"", "-ctypes", "PATTERNS", "kc writes no OCaml bindings; keep KaRaMeL for that step"},
    {"", "-extract-uints", "", "it is for building krmllib; kc has its own machine integers"},
    {"", "-rst-snippets", "", "kc marks no snippets; cut them from the C by function name"},
    {"", "-diagnostics", "",
     "kc lists no recursive functions; the C compiler's -fstack-usage helps"},
    {"", "-djson", "", seeIr},
    {"", "-dast", "", seeIr},
    {"", "-dmonomorphization", "", seeIr},
    {"", "-dinline", "", seeIr},
    {"", "-dpattern", "", seeIr},
    {"", "-dsimplify", "", seeIr},
    {"", "-dstructs", "", seeIr},
    {"", "-dc", "", seeIr},
    {"", "-dwasm", "", seeIr},
    {"", "-dbacktrace", "", "kc's errors name their place in the input; leave it out"},
};

constexpr OptionGroup groups[] = {
    {"What to do", actions},
    {"Where it goes", outputs},
    {"Inference and proofs", inference},
    {"Messages", messages},
    {"Files and names", files},
    {"The binary interface", interface},
    {"The language of the output", language},
    {"Compiling and linking", building},
    {"Accepted for compatibility", accepted},
    {"Refused", refused},
};

} // namespace

std::span<const OptionGroup> optionGroups() { return groups; }

} // namespace kc::driver
