#include "test/differential/families.h"

#include "test/differential/generator/generate.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>

namespace kc::differential {
namespace {

constexpr unsigned shareOfGeneral = 100;

void readRules(Grammar &grammar, const std::filesystem::path &path) {
  const auto contents = llvm::MemoryBuffer::getFile(path.string());
  if (!contents)
    llvm::report_fatal_error("cannot read " + llvm::Twine(path.string()), false);
  grammar.read((*contents)->getBuffer());
}

} // namespace

Families::Families(const std::string &only) {
  const std::filesystem::path folder = KC_DIFFERENTIAL_DIR "/families";
  families_.push_back({"general", shareOfGeneral});
  const std::filesystem::directory_iterator entries(folder);
  for (const std::filesystem::path &path :
       std::set<std::filesystem::path>(begin(entries), end(entries))) {
    if (path.extension() != ".grammar")
      continue;
    Grammar grammar;
    readRules(grammar, folder / "common.rules");
    readRules(grammar, path);
    const auto share = static_cast<unsigned>(std::stoul(grammar.expand("share", 0)));
    families_.push_back({path.stem().string(), share, std::move(grammar)});
  }
  std::erase_if(families_,
                [&](const Family &family) { return !only.empty() && family.name != only; });
  if (families_.empty())
    llvm::report_fatal_error("there is no family `" + llvm::Twine(only) + "`", false);
}

const Families::Family &Families::familyOf(uint64_t seed) const {
  unsigned total = 0;
  for (const Family &family : families_)
    total += family.share;
  // The complement keeps this choice unrelated to the first choices in the program.
  unsigned drawn = Random(~seed).below(total);
  const Family *family = families_.data();
  for (; drawn >= family->share; ++family)
    drawn -= family->share;
  return *family;
}

std::string Families::generate(uint64_t seed) const {
  const Family &family = familyOf(seed);
  return family.grammar ? family.grammar->expand("program", seed) + "\n" : generateProgram(seed);
}

bool expects(llvm::StringRef program, llvm::StringRef word) {
  llvm::StringRef line = program.split('\n').first;
  return line.consume_front("// expect: ") && llvm::is_contained(llvm::split(line, ' '), word);
}

} // namespace kc::differential
