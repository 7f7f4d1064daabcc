#include "driver/output/diagnostic_printer.h"

#include "ast/ir/parser.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace kc::driver {
namespace {

constexpr std::string_view bold = "\x1b[1m";
constexpr std::string_view red = "\x1b[1;31m";
constexpr std::string_view green = "\x1b[1;32m";
constexpr std::string_view magenta = "\x1b[1;35m";
constexpr std::string_view cyan = "\x1b[1;36m";
constexpr std::string_view plain = "\x1b[0m";

/// Of a longer line, only this many bytes around the caret are shown.
constexpr size_t longestLine = 160;
constexpr size_t tabWidth = 4;

bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

/// Controls, line separators, and the marks that reorder or hide text.
bool isUnsafe(llvm::UTF32 code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x200b && code <= 0x200f) ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

/// Removes one character from `text`, and gives what to show for it.
std::string takeCharacter(llvm::StringRef &text) {
  const llvm::UTF8 *next = text.bytes_begin();
  llvm::UTF32 code = 0;
  const bool legal = llvm::convertUTF8Sequence(&next, text.bytes_end(), &code,
                                               llvm::strictConversion) == llvm::conversionOK;
  const llvm::StringRef character = text.take_front(legal ? next - text.bytes_begin() : 1);
  text = text.drop_front(character.size());
  if (!legal)
    return fmt::format("<{:02X}>", *character.bytes_begin());
  return isUnsafe(code) ? fmt::format("<U+{:04X}>", code) : character.str();
}

/// A source line as it is shown, and the marks that go under it.
struct Excerpt {
  std::string text;
  std::string marks;

  void append(llvm::StringRef source, char mark) {
    while (!source.empty()) {
      const std::string shown = source.consume_front("\t")
                                    ? std::string(tabWidth - marks.size() % tabWidth, ' ')
                                    : takeCharacter(source);
      const int width = llvm::sys::unicode::columnWidthUTF8(shown);
      text += shown;
      marks.append(width < 0 ? 1 : width, mark);
    }
  }
};

size_t startOfCharacter(llvm::StringRef line, size_t at) {
  while (at > 0 && at < line.size() && continuesCharacter(line[at]))
    --at;
  return std::min(at, line.size());
}

Excerpt excerptOf(llvm::StringRef line, size_t begin, size_t length) {
  const bool isLong = line.size() > longestLine;
  const size_t first =
      isLong && begin > longestLine / 2 ? startOfCharacter(line, begin - longestLine / 2) : 0;
  const size_t last = startOfCharacter(line, first + longestLine);
  const size_t end = std::min(begin + length, last);

  Excerpt excerpt;
  excerpt.append(first > 0 ? "..." : "", ' ');
  excerpt.append(line.slice(first, begin), ' ');
  const size_t caret = excerpt.marks.size();
  excerpt.append(line.slice(begin, end), '~');
  const size_t marked = std::max(excerpt.marks.size(), caret + 1);
  excerpt.append(line.slice(end, last), ' ');
  excerpt.append(last < line.size() ? "..." : "", ' ');
  excerpt.marks.resize(marked);
  excerpt.marks[caret] = '^';
  return excerpt;
}

class Printer {
public:
  Printer(const SourceSet &sources, bool colour) : sources_(sources), colour_(colour) {}

  std::string print(const Diagnostic &diagnostic) const {
    const bool isError = diagnostic.severity == Severity::Error;
    std::string text = fmt::format("{} {} {} [{}]\n{}", place(diagnostic.range),
                                   isError ? paint(red, "error:") : paint(magenta, "warning:"),
                                   paint(bold, escapeControls(diagnostic.message)),
                                   nameOf(diagnostic.kind), sourceLine(diagnostic.range));
    for (const Note &note : diagnostic.notes)
      text += fmt::format("{} {} {}\n{}", place(note.range), paint(cyan, "note:"),
                          escapeControls(note.message), sourceLine(note.range));
    return text;
  }

private:
  std::string paint(std::string_view colour, const std::string &text) const {
    return colour_ ? fmt::format("{}{}{}", colour, text, plain) : text;
  }

  std::string place(Range range) const {
    return paint(bold, escapeControls(sources_.describe(range)) + ":");
  }

  std::string sourceLine(Range range) const {
    const SourceFile *file = sources_.fileOf(range);
    if (!file || file->hasPlaces())
      return {};
    const auto [number, column] = file->position(range.begin);
    const llvm::StringRef line = file->line(number);
    // Text in UTF-16, or no text at all, is not worth showing.
    if (line.take_front(longestLine).count('\0') > 1)
      return {};
    const Excerpt excerpt = excerptOf(line, column - 1, range.end - range.begin);
    return fmt::format("{}\n{}\n", excerpt.text, paint(green, excerpt.marks));
  }

  const SourceSet &sources_;
  bool colour_;
};

bool isError(const Diagnostic &diagnostic) { return diagnostic.severity == Severity::Error; }

/// Keeps the first `limit`, except that no warning takes the room of an error.
void keepFirst(size_t limit, std::vector<Diagnostic> &diagnostics) {
  size_t errors = std::min<size_t>(llvm::count_if(diagnostics, isError), limit);
  size_t warnings = limit - errors;
  std::vector<Diagnostic> kept;
  for (Diagnostic &diagnostic : diagnostics)
    if (size_t &room = isError(diagnostic) ? errors : warnings; room > 0) {
      --room;
      kept.push_back(std::move(diagnostic));
    }
  diagnostics = std::move(kept);
}

} // namespace

std::string escapeControls(llvm::StringRef text) {
  std::string escaped;
  while (!text.empty())
    escaped += takeCharacter(text);
  return escaped;
}

size_t countCharacters(llvm::StringRef text) {
  return text.size() - llvm::count_if(text, continuesCharacter);
}

std::vector<Diagnostic> movedToOperators(const SourceSet &sources,
                                         std::vector<Diagnostic> diagnostics) {
  for (Diagnostic &diagnostic : diagnostics)
    if (diagnostic.kind == DiagnosticKind::Overflow || diagnostic.kind == DiagnosticKind::Division)
      diagnostic.range = ir::operatorIn(sources, diagnostic.range);
  return diagnostics;
}

void printDiagnostics(const SourceSet &sources, std::vector<Diagnostic> diagnostics,
                      llvm::raw_ostream &out, const DiagnosticStyle &style) {
  const size_t total = diagnostics.size();
  if (style.limit != 0)
    keepFirst(style.limit, diagnostics);
  const size_t hidden = total - diagnostics.size();

  const Printer printer(sources, style.colour);
  for (const Diagnostic &diagnostic : movedToOperators(sources, std::move(diagnostics)))
    out << printer.print(diagnostic);
  if (hidden > 0)
    out << fmt::format("kc: note: {} more not shown\n", hidden);
}

} // namespace kc::driver
