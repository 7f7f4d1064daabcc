#include "driver/explain/report.h"
#include "driver/output/json.h"

namespace kc::driver {
namespace {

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

} // namespace

std::string reportAsJson(const SourceSet &sources, const Explanations &explanations) {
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

} // namespace kc::driver
