#include "test/differential/shrink.h"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace kc::differential {
namespace {

using Lines = std::vector<std::string>;

size_t indentOf(const std::string &line) { return line.find_first_not_of(' '); }

/// Weakening one could make a correct program break its contract in a way that no run checks.
bool isClause(llvm::StringRef line) {
  return line.contains("requires ") || line.contains("modifies ");
}

class Shrinker {
public:
  Shrinker(const std::string &program, llvm::function_ref<bool(const std::string &)> stillFails)
      : stillFails_(stillFails) {
    for (const llvm::StringRef line : llvm::split(program, '\n'))
      if (!line.empty())
        lines_.push_back(line.str());
  }

  std::string run() {
    for (bool progress = true; progress;) {
      while (dropLines())
        continue;
      progress = false;
      for (size_t line = 0; line < lines_.size(); ++line)
        progress |= !isClause(lines_[line]) && simplifyExpressions(line);
    }
    return textOf(lines_);
  }

private:
  static std::string textOf(const Lines &lines) { return llvm::join(lines, "\n") + "\n"; }

  bool accept(Lines lines) {
    if (!stillFails_(textOf(lines)))
      return false;
    lines_ = std::move(lines);
    return true;
  }

  bool tryWithout(std::initializer_list<std::pair<size_t, size_t>> rangesLastFirst) {
    Lines lines = lines_;
    for (const auto &[begin, end] : rangesLastFirst)
      lines.erase(lines.begin() + static_cast<ptrdiff_t>(begin),
                  lines.begin() + static_cast<ptrdiff_t>(end));
    return accept(std::move(lines));
  }

  /// Past the lines that are indented under this one, and those that continue or close it.
  size_t endOfConstruct(size_t first) const {
    const auto belongs = [&](const std::string &line) {
      const std::string_view text = std::string_view(line).substr(indentOf(line));
      return indentOf(line) > indentOf(lines_[first]) ||
             (indentOf(line) == indentOf(lines_[first]) &&
              (text.starts_with("el") || text.starts_with("end") || text.starts_with("done") ||
               text.starts_with("=")));
    };
    size_t end = first + 1;
    while (end < lines_.size() && belongs(lines_[end]))
      ++end;
    return end;
  }

  /// From the last to the first, since uses come after declarations.
  bool dropLines() {
    bool progress = false;
    for (size_t first = lines_.size(); first-- > 1;) {
      if (isClause(lines_[first]) || llvm::StringRef(lines_[first]).trim() == "()")
        continue;
      const size_t end = endOfConstruct(first);
      const bool isBlock = end > first + 2 && llvm::StringRef(lines_[end - 2]).trim() == "()";
      progress |= tryWithout({{first, end}}) ||
                  (isBlock && tryWithout({{end - 2, end}, {first, first + 1}}));
    }
    return progress;
  }

  static size_t closing(const std::string &line, size_t open) {
    int depth = 0;
    for (size_t at = open; at < line.size(); ++at)
      if ((depth += (line[at] == '(') - (line[at] == ')')) == 0)
        return at;
    return std::string::npos;
  }

  bool simplifyExpressions(size_t index) {
    bool progress = false;
    for (size_t open = 0; (open = lines_[index].find('(', open)) != std::string::npos; ++open) {
      const std::string line = lines_[index];
      const size_t close = closing(line, open);
      if (close == std::string::npos || close == open + 1)
        continue;
      size_t start = open;
      while (start > 0 &&
             (llvm::isAlnum(line[start - 1]) || line[start - 1] == '_' || line[start - 1] == '.'))
        --start;
      Lines replacements{"1", "true", "false"};
      for (size_t inner = open; (inner = line.find('(', inner + 1)) < close;
           inner = closing(line, inner))
        replacements.push_back(line.substr(inner, closing(line, inner) + 1 - inner));
      for (const std::string &replacement : replacements) {
        Lines lines = lines_;
        lines[index].replace(start, close + 1 - start, replacement);
        if (accept(std::move(lines))) {
          progress = true;
          open = start;
          break;
        }
      }
    }
    return progress;
  }

  llvm::function_ref<bool(const std::string &)> stillFails_;
  Lines lines_;
};

} // namespace

std::string shrink(const std::string &program,
                   llvm::function_ref<bool(const std::string &)> stillFails) {
  return Shrinker(program, stillFails).run();
}

} // namespace kc::differential
