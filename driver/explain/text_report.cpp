#include "driver/explain/report.h"
#include "driver/output/diagnostic_printer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::driver {
namespace {

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class TextWriter {
public:
  explicit TextWriter(const SourceSet &sources) : sources_(sources) {}

  std::string write(const Explanations &explanations) {
    for (const DeclarationExplanation &declaration : explanations)
      write(declaration);
    const Totals totals = totalsOf(explanations);
    line(0, fmt::format("Total: {}, {}: {} const, {} restrict, {} with a known extent",
                        counted(totals.functions, "function"),
                        counted(totals.pointers, "pointer parameter"), totals.constant,
                        totals.restricted, totals.bounded));
    return std::move(text_);
  }

private:
  static constexpr size_t lineWidth = 100;
  static constexpr size_t verdictMargin = 4;
  static constexpr size_t labelWidth = 14;

  void line(size_t margin, llvm::StringRef text) {
    text_.append(margin, ' ').append(escapeControls(text)) += '\n';
  }

  /// One step of a verdict, wrapped between words, with its place as seen from the declaration
  /// whose name is at `heading`.
  void write(llvm::StringRef label, const Note &reason, Range heading) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(reason.message, words, " ");
    std::string place;
    const SourceFile *file = sources_.fileOf(reason.range);
    if (file && file->hasPlaces() && words.back() == "here") {
      words.back() = "in";
      place =
          reason.range == heading ? "this function" : "`" + file->place(reason.range.begin) + "`";
    } else if (file && reason.range != heading) {
      place = "(" + placeOf(*file, reason.range, heading) + ")";
    }
    if (!place.empty())
      words.push_back(place);

    std::string text = fmt::format("{:{}}", label.str(), labelWidth - 1);
    for (const llvm::StringRef &word : words) {
      if (&word != words.begin() && verdictMargin + text.size() + 1 + word.size() > lineWidth)
        line(verdictMargin, std::exchange(text, std::string(labelWidth + 1, ' ')));
      text.append(" ").append(word);
    }
    line(verdictMargin, text);
  }

  std::string placeOf(const SourceFile &file, Range range, Range heading) const {
    if (file.hasPlaces())
      return "see `" + file.place(range.begin) + "`";
    const uint32_t line = file.position(range.begin).line;
    return &file == sources_.fileOf(heading) ? fmt::format("line {}", line)
                                             : fmt::format("{}:{}", file.path(), line);
  }

  void write(const VariableExplanation &variable, Range heading) {
    if (variable.role == Role::Parameter)
      line(2, variable.name);
    else if (variable.role == Role::Result)
      line(2, "the returned pointer");
    else if (variable.role != Role::Global)
      line(2, fmt::format("{} ({})", variable.name, roleNames[variable.role]));
    for (auto [label, verdict] : variable.labelledVerdicts()) {
      std::string lead = fmt::format("{}:", label);
      for (Note reason : verdict->reasons) {
        // The variable's own declaration is no news.
        if (reason.range == variable.range && variable.range != heading &&
            !reason.message.ends_with(" here"))
          reason.range = {};
        write(std::exchange(lead, ""), reason, heading);
      }
      if (!verdict->remedy.empty())
        line(verdictMargin + labelWidth, "to settle it, add: " + verdict->remedy);
    }
  }

  void write(const DeclarationExplanation &declaration) {
    const SourceFile *file = sources_.fileOf(declaration.range);
    line(0, fmt::format("{} ({})", declaration.name,
                        file->hasPlaces() ? file->path() : placeOf(*file, declaration.range, {})));
    for (llvm::StringRef rest = declaration.cText; !rest.empty(); rest = rest.split('\n').second)
      line(2, rest.split('\n').first);
    if (declaration.cText.empty())
      line(2, "(no C of its own: it is inlined wherever it is used)");
    for (const VariableExplanation &variable : declaration.variables)
      if (variable.isPointer())
        write(variable, declaration.range);
    line(0, "");
  }

  const SourceSet &sources_;
  std::string text_;
};

} // namespace

std::string reportAsText(const SourceSet &sources, const Explanations &explanations) {
  return TextWriter(sources).write(explanations);
}

} // namespace kc::driver
