#include "driver/explain/explain.h"

#include "driver/explain/explanation.h"
#include "driver/output/diagnostic_printer.h"
#include "driver/output/json.h"
#include "passes/typing/environment.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::driver {
namespace {

constexpr EnumNames<Role, Role::Global> roleNames{
    {"parameter", "result", "local", "field", "global"}};

struct Totals {
  size_t functions = 0;
  size_t pointers = 0;
  size_t constant = 0;
  size_t restricted = 0;
  size_t bounded = 0;
};

Totals totalsOf(const Explanations &explanations) {
  Totals totals;
  for (const DeclarationExplanation &declaration : explanations) {
    totals.functions += declaration.kind == "function";
    for (const VariableExplanation &variable : declaration.variables)
      if (variable.role == Role::Parameter && variable.isPointer()) {
        ++totals.pointers;
        totals.constant += variable.isConst();
        totals.restricted += variable.isRestrict();
        totals.bounded += variable.hasExtent();
      }
  }
  return totals;
}

std::array<std::string, 5> namesOf(const DeclarationExplanation &declaration) {
  const QualifiedName &name = declaration.sourceName;
  return {name.name.str().str(), name.str(), declaration.name, declaration.cName,
          name.module.str().str()};
}

void reportMissing(Compilation &compilation, const Explanations &all, llvm::StringRef name) {
  std::vector<std::string> known;
  for (const DeclarationExplanation &declaration : all)
    llvm::append_range(known, namesOf(declaration));
  const std::vector<llvm::StringRef> candidates(known.begin(), known.end());
  compilation.context.diagnostics.error(
      DiagnosticKind::Name, {},
      fmt::format("nothing to explain: no C is emitted for anything called `{}`{}", name.str(),
                  typing::suggestion(name, candidates)));
}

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

Json placeJson(const SourceSet &sources, Range range) {
  const SourceFile *file = sources.fileOf(range);
  if (!file)
    return {};
  if (file->hasPlaces())
    return Json::object({{"file", file->path()}, {"declaration", file->place(range.begin)}});
  const auto [line, column] = file->position(range.begin);
  return Json::object({{"file", file->path()}, {"line", line}, {"column", column}});
}

Json orNull(const std::string &text) { return text.empty() ? Json() : Json(text); }

Json verdictJson(const SourceSet &sources, const std::optional<Verdict> &verdict) {
  if (!verdict)
    return {};
  const Json reasons = jsonArray(verdict->reasons, [&](const Note &reason) {
    return Json::object({{"text", reason.message}, {"place", placeJson(sources, reason.range)}});
  });
  return Json::object(
      {{"holds", verdict->holds}, {"reasons", reasons}, {"remedy", orNull(verdict->remedy)}});
}

Json declarationJson(const SourceSet &sources, const DeclarationExplanation &declaration) {
  Json pointers = Json::array();
  for (const VariableExplanation &variable : declaration.variables)
    if (variable.isPointer())
      pointers.push_back(Json::object({{"name", variable.name},
                                       {"role", roleNames[variable.role]},
                                       {"const", verdictJson(sources, variable.constness)},
                                       {"restrict", verdictJson(sources, variable.restriction)},
                                       {"extent", verdictJson(sources, variable.extent)}}));
  return Json::object({{"name", declaration.name},
                       {"c_name", orNull(declaration.cName)},
                       {"c", orNull(declaration.cText)},
                       {"place", placeJson(sources, declaration.range)},
                       {"pointers", pointers}});
}

std::string writeJson(const SourceSet &sources, const Explanations &explanations) {
  Json document = Json::object();
  for (const std::string kind : {"function", "global", "type"}) {
    Json list = Json::array();
    for (const DeclarationExplanation &declaration : explanations)
      if (declaration.kind == kind)
        list.push_back(declarationJson(sources, declaration));
    document[kind + "s"] = list;
  }
  const Totals totals = totalsOf(explanations);
  document["totals"] = Json::object({{"functions", totals.functions},
                                     {"pointer_parameters", totals.pointers},
                                     {"const", totals.constant},
                                     {"restrict", totals.restricted},
                                     {"extent", totals.bounded}});
  return indentedText(document);
}

} // namespace

std::string explain(Compilation &compilation, llvm::StringRef name, bool asJson) {
  Explanations explanations = explainProgram(compilation, /*withLocals=*/!name.empty());
  const auto isWanted = [&](const DeclarationExplanation &declaration) {
    if (!name.empty())
      return llvm::is_contained(namesOf(declaration), name);
    return !declaration.cText.empty() &&
           (declaration.kind == "function" ||
            llvm::any_of(declaration.variables, std::mem_fn(&VariableExplanation::isPointer)));
  };
  if (!name.empty() && llvm::none_of(explanations, isWanted)) {
    reportMissing(compilation, explanations, name);
    return {};
  }
  std::erase_if(explanations, std::not_fn(isWanted));
  const SourceSet &sources = compilation.context.sources;
  return asJson ? writeJson(sources, explanations) : TextWriter(sources).write(explanations);
}

} // namespace kc::driver
