// Divides a program among modules, so that calls, types and globals cross C files.
#include "test/differential/generator/generator.h"

#include <algorithm>
#include <sstream>

namespace kc::differential {

namespace {

/// What a line declares: a function, global or type, and the type's constructors.
std::vector<Text> namesDeclaredBy(const Text &line) {
  std::istringstream words(line);
  Text word;
  while (words >> word && (word[0] == '@' || word == "private"))
    continue;
  if (line[0] == ' ' || (word != "fn" && word != "let" && word != "type" && word != "spec"))
    return {};
  const bool isType = word == "type";
  std::vector<Text> names;
  for (Text previous; words >> word; previous = word)
    if (names.empty() ? word != "mutable" : isType && previous == "|")
      names.push_back(word.substr(0, word.find_first_of("(<")));
  return names;
}

/// Returns whether the text mentions the name.
bool qualify(Text &text, const Text &name, const Text &module) {
  const size_t size = text.size();
  for (size_t at = 0; (at = findWord(text, name, at)) != Text::npos; at += name.size()) {
    text.insert(at, module + ".");
    at += module.size() + 1;
  }
  return text.size() != size;
}

} // namespace

/// Gives the users the module's name for each of its declarations, and stops those being private.
void Generator::share(Text &body, const Text &module, std::span<Text> users) {
  std::istringstream lines(std::exchange(body, {}));
  for (Text line; std::getline(lines, line); body += line + "\n") {
    bool isShared = false;
    for (const Text &name : namesDeclaredBy(line))
      for (Text &user : users)
        isShared |= qualify(user, name, module);
    if (const size_t at = line.find("private "); isShared && at != Text::npos)
      line.replace(at, 8, random_.oneOf({"", "", "@internal "}));
  }
}

/// Each declaration uses only earlier ones, so any cuts give files that do not include each other.
Text Generator::modules(const std::vector<Text> &declarations) {
  const char *const suffixes[] = {".Base", ".Lib", ""};
  const bool isDivided = random_.percent(45);
  const unsigned secondCut = isDivided ? random_.below(declarations.size()) : 0;
  const unsigned firstCut = random_.below(secondCut + 1);
  std::vector<Text> bodies(std::size(suffixes));
  for (unsigned i = 0; i < declarations.size(); ++i)
    bodies[i < firstCut ? 0 : i < secondCut ? 1 : 2] += declarations[i];
  Text text;
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (bodies[i].empty())
      continue;
    const Text module = form("P$$", {std::to_string(seed_), suffixes[i]});
    share(bodies[i], module, std::span(bodies).subspan(i + 1));
    text += form("$module $\n\n$\n", {random_.percent(12) ? "@extracted " : "", module, bodies[i]});
  }
  return text;
}

} // namespace kc::differential
