#include "test/differential/generator/grammar.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace kc::differential {
namespace {

using Span = std::string_view;

/// A rule that is inside itself this often takes its first alternative, which must not recur.
constexpr unsigned deepestRecursion = 3;

/// Where the brace at `open` is closed.
size_t closingBrace(Span text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); ++at)
    if ((depth += (text[at] == '{') - (text[at] == '}')) == 0)
      return at;
  throw std::runtime_error("a brace is not closed in " + Text(text));
}

/// The parts between bars. With spaces round them, `|` and `||` are the language's own operators.
std::vector<Span> choicesIn(Span text) {
  std::vector<Span> choices;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{')
      at = closingBrace(text, at);
    else if (text.substr(at).starts_with(" | ") || text.substr(at).starts_with(" || "))
      at += 2;
    else if (text[at] == '|') {
      choices.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  choices.push_back(text.substr(start));
  return choices;
}

Span takeWhile(Span &text, bool (*matches)(char)) {
  const Span taken =
      text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, matches) - text.begin()));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(Span &text, Span prefix) {
  const bool isThere = text.starts_with(prefix);
  text.remove_prefix(isThere ? prefix.size() : 0);
  return isThere;
}

bool isNameLetter(char letter) { return std::isalnum(letter) || letter == '_'; }

std::optional<unsigned> takeNumber(Span &text) {
  const Span digits = takeWhile(text, [](char letter) { return std::isdigit(letter) != 0; });
  if (digits.empty())
    return std::nullopt;
  return static_cast<unsigned>(std::stoul(Text(digits)));
}

} // namespace

class Grammar::Expansion {
public:
  Expansion(const Grammar &grammar, uint64_t seed) : grammar_(grammar), random_(seed) {
    random_.next();
    variables_["seed"] = std::to_string(seed);
  }

  Text named(const Text &name) {
    if (const auto variable = variables_.find(name); variable != variables_.end())
      return variable->second;
    if (name == "declarations")
      return std::exchange(declarations_, {});
    const auto rule = grammar_.rules_.find(name);
    const std::vector<Text> &pool = pools_[name];
    if (!pool.empty() && (rule == grammar_.rules_.end() || random_.percent(75)))
      return random_.pick(pool);
    if (rule == grammar_.rules_.end())
      throw std::runtime_error("nothing is named " + name);

    const std::map<Text, Text> outer = variables_;
    const bool isDeep = ++depths_[name] >= deepestRecursion;
    Text text = expand(isDeep ? rule->second.alternatives[0] : choose(rule->second));
    --depths_[name];
    variables_ = outer;
    return text;
  }

private:
  Span choose(const Rule &rule) {
    std::vector<Span> &kept = kept_[&rule];
    while (kept.empty())
      for (const Text &alternative : rule.alternatives)
        if (!rule.isNarrowed || random_.percent(35))
          kept.push_back(alternative);
    return random_.pick(kept);
  }

  Text expand(Span text) {
    Text result;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '{' || text.substr(at).starts_with("{ ")) {
        result += text[at];
        continue;
      }
      const size_t close = closingBrace(text, at);
      result += hole(text.substr(at + 1, close - at - 1));
      at = close;
    }
    return result;
  }

  Text scoped(Span text) {
    const auto outer = std::pair(variables_, pools_);
    Text result = expand(text);
    std::tie(variables_, pools_) = outer;
    return result;
  }

  /// `low..high`, or `low..high*text`.
  std::optional<Text> counted(Span text) {
    const std::optional<unsigned> low = takeNumber(text);
    const std::optional<unsigned> high = low && take(text, "..") ? takeNumber(text) : std::nullopt;
    if (!high || (!text.empty() && text[0] != '*'))
      return std::nullopt;
    unsigned count = random_.between(*low, *high);
    if (!take(text, "*"))
      return std::to_string(count);
    Text result;
    while (count-- > 0)
      result += expand(text);
    return result;
  }

  /// `name=text`, `name+=text` or `name:=text`. Returns whether it is one of them.
  bool bind(Span text) {
    const Text name(takeWhile(text, isNameLetter));
    if (name.empty())
      return false;
    const bool replaces = take(text, ":=");
    const bool isPool = replaces || take(text, "+=");
    if (!isPool && !take(text, "="))
      return false;
    const Text value = expand(text);
    if (replaces)
      pools_[name].clear();
    if (!isPool)
      variables_[name] = value;
    else if (!value.empty())
      pools_[name].push_back(value);
    return true;
  }

  Text hole(Span text) {
    if (text == "#")
      return std::to_string(++numbers_);
    if (take(text, ":"))
      return scoped(text);
    if (take(text, "@"))
      return named(expand(text));
    if (take(text, "^")) {
      const Text declaration = scoped(text);
      declarations_ += declaration + "\n";
      return "";
    }
    if (const std::optional<Text> result = counted(text))
      return *result;
    if (bind(text))
      return "";
    if (std::ranges::all_of(text, isNameLetter))
      return named(Text(text));
    return expand(random_.pick(choicesIn(text)));
  }

  const Grammar &grammar_;
  Random random_;
  std::map<Text, Text> variables_;
  std::map<Text, std::vector<Text>> pools_;
  std::map<Text, unsigned> depths_;
  std::map<const Rule *, std::vector<Span>> kept_;
  Text declarations_;
  unsigned numbers_ = 0;
};

void Grammar::read(std::string_view text) {
  std::istringstream lines{Text(text)};
  Rule *rule = nullptr;
  for (Text line; std::getline(lines, line);) {
    Span rest = line;
    if (rest.empty() || rest[0] == '#')
      continue;
    if (rule && !rule->alternatives.empty() && take(rest, "  ")) {
      Text &last = rule->alternatives.back();
      if (last.ends_with('\\'))
        last.pop_back();
      else
        last += '\n';
      last += rest;
    } else if (rule && take(rest, "|")) {
      take(rest, " ");
      rule->alternatives.emplace_back(rest);
    } else {
      rule = &rules_[Text(takeWhile(rest, isNameLetter))];
      *rule = {.isNarrowed = take(rest, " (some)")};
      if (!take(rest, ":"))
        throw std::runtime_error("this is no part of a rule: " + line);
      if (take(rest, " "))
        rule->alternatives.emplace_back(rest);
    }
  }
}

Text Grammar::expand(const Text &rule, uint64_t seed) const {
  return Expansion(*this, seed).named(rule);
}

} // namespace kc::differential
