#include "driver/output/sarif.h"

#include "driver/output/diagnostic_printer.h"
#include "driver/output/json.h"
#include "driver/output/uri.h"

#include <set>

namespace kc::driver {
namespace {

/// In a SARIF message, `[text](target)` is a link.
Json message(llvm::StringRef text) {
  std::string escaped;
  const bool resemblesLink = text.contains("](");
  for (const char letter : text)
    escaped.append(resemblesLink && (letter == '[' || letter == ']') ? 1 : 0, '\\') += letter;
  return Json::object({{"text", escaped}});
}

Json region(const SourceFile &file, Range range) {
  const auto columnOf = [&](LineColumn place) {
    return countCharacters(file.line(place.line).take_front(place.column - 1)) + 1;
  };
  const LineColumn start = file.position(range.begin);
  const LineColumn end = file.position(range.end);
  return Json::object({{"startLine", start.line},
                       {"startColumn", columnOf(start)},
                       {"endLine", end.line},
                       {"endColumn", columnOf(end)}});
}

/// Empty where the range is unknown.
Json location(const SourceSet &sources, Range range) {
  Json result = Json::object();
  const SourceFile *file = sources.fileOf(range);
  if (!file)
    return result;
  Json physical =
      Json::object({{"artifactLocation", Json::object({{"uri", uriOfPath(file->path())}})}});
  if (!file->hasPlaces())
    physical["region"] = region(*file, range);
  else if (const std::string &place = file->place(range.begin); !place.empty())
    result["logicalLocations"] = Json::array({Json::object({{"fullyQualifiedName", place}})});
  result["physicalLocation"] = physical;
  return result;
}

Json resultOf(const SourceSet &sources, const Diagnostic &diagnostic) {
  Json result =
      Json::object({{"ruleId", nameOf(diagnostic.kind)},
                    {"level", diagnostic.severity == Severity::Error ? "error" : "warning"},
                    {"message", message(diagnostic.message)}});
  if (diagnostic.range.known())
    result["locations"] = Json::array({location(sources, diagnostic.range)});
  unsigned id = 0;
  if (!diagnostic.notes.empty())
    result["relatedLocations"] = jsonArray(diagnostic.notes, [&](const Note &note) {
      Json place = location(sources, note.range);
      place["id"] = id++;
      place["message"] = message(note.message);
      return place;
    });
  return result;
}

} // namespace

void printSarif(const SourceSet &sources, std::vector<Diagnostic> diagnostics,
                llvm::raw_ostream &out) {
  Json results = Json::array();
  std::set<DiagnosticKind> kinds;
  for (const Diagnostic &diagnostic : movedToOperators(sources, std::move(diagnostics))) {
    results.push_back(resultOf(sources, diagnostic));
    kinds.insert(diagnostic.kind);
  }
  const Json rules = jsonArray(kinds, [](DiagnosticKind kind) {
    return Json::object({{"id", nameOf(kind)}});
  });
  const Json tool = Json::object({{"name", "kc"}, {"version", KC_VERSION}, {"rules", rules}});
  const Json run = Json::object({{"tool", Json::object({{"driver", tool}})},
                                 {"columnKind", "unicodeCodePoints"},
                                 {"results", results}});
  out << indentedText({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                       {"version", "2.1.0"},
                       {"runs", Json::array({run})}});
}

} // namespace kc::driver
