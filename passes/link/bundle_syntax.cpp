#include "passes/link/bundle_syntax.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::link {
namespace {

template <typename... Arguments>
llvm::Error fault(fmt::format_string<Arguments...> format, Arguments &&...arguments) {
  return llvm::make_error<llvm::StringError>(
      fmt::format(format, std::forward<Arguments>(arguments)...), llvm::inconvertibleErrorCode());
}

llvm::SmallVector<llvm::StringRef> splitAt(char separator, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!text.trim().empty())
    text.split(parts, separator);
  for (llvm::StringRef &part : parts)
    part = part.trim();
  return parts;
}

bool isName(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) && llvm::all_of(text, [](char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == '\'';
  });
}

bool isModuleName(llvm::StringRef text) {
  return isName(text) && text.front() >= 'A' && text.front() <= 'Z';
}

llvm::Expected<Pattern> parsePattern(llvm::StringRef text) {
  Pattern pattern;
  auto parts = splitAt('.', text);
  if (parts.empty())
    return fault("a pattern is empty");
  pattern.endsInStar = parts.back() == "*" || parts.back() == "\\*";
  if (isName(parts.back()) && !isModuleName(parts.back()))
    pattern.declaration = parts.back().str();
  if (pattern.endsInStar || !pattern.declaration.empty())
    parts.pop_back();
  if (!llvm::all_of(parts, isModuleName))
    return fault("`{}` is not a pattern such as `A.B`, `A.*`, `*` or `A.B.f`", text.str());
  pattern.module = llvm::join(parts, ".");
  pattern.file = underscored(pattern.module);
  return pattern;
}

llvm::Error parseApis(llvm::StringRef text, Bundle &bundle) {
  for (const llvm::StringRef part : splitAt('+', text)) {
    auto api = parsePattern(part);
    if (!api)
      return api.takeError();
    if (api->endsInStar || !api->declaration.empty())
      return fault("`{}` stands before `=`, so it must be one module", part.str());
    bundle.apis.push_back(std::move(*api));
  }
  return llvm::Error::success();
}

llvm::Error parseAttributes(llvm::StringRef text, Bundle &bundle) {
  if (!text.consume_back("]"))
    return fault("the attributes do not end with `]`");
  for (const llvm::StringRef attribute : splitAt(',', text)) {
    const auto [key, value] = attribute.split('=');
    if (attribute == "rename-prefix")
      bundle.renamesPrefix = true;
    else if (key.rtrim() == "rename" && isName(value.ltrim()))
      bundle.file = underscored(value.ltrim());
    else
      return fault("`{}` is neither `rename=Name` nor `rename-prefix`", attribute.str());
  }
  return llvm::Error::success();
}

std::string defaultFile(const Bundle &bundle) {
  std::vector<llvm::StringRef> parts;
  for (const Pattern &pattern : bundle.apis.empty() ? bundle.patterns : bundle.apis)
    if (!pattern.file.empty())
      parts.emplace_back(pattern.file);
  return parts.empty() ? "Bundle" : llvm::join(parts, "_");
}

/// Whether `name` is `prefix`, then `separator`, then more.
bool continues(llvm::StringRef name, llvm::StringRef prefix, char separator) {
  return name.consume_front(prefix) && !name.empty() && name.front() == separator;
}

} // namespace

std::string underscored(llvm::StringRef module) {
  std::string name = module.str();
  std::replace_if(
      name.begin(), name.end(), [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

bool Pattern::matchesFile(llvm::StringRef name) const {
  if (!endsInStar)
    return declaration.empty() && name == file;
  return file.empty() || continues(name, file, '_');
}

bool Pattern::matchesPath(llvm::StringRef path) const {
  return path == module || (endsInStar && (module.empty() || continues(path, module, '.')));
}

llvm::Expected<Patterns> parsePatterns(llvm::StringRef text) {
  Patterns patterns;
  for (const llvm::StringRef part : splitAt(',', text)) {
    auto pattern = parsePattern(part);
    if (!pattern)
      return pattern.takeError();
    patterns.push_back(std::move(*pattern));
  }
  return patterns;
}

llvm::Expected<Bundle> parseBundle(llvm::StringRef text) {
  Bundle bundle{.text = text.str()};
  auto [modules, attributes] = text.split('[');
  if (text.contains('['))
    if (llvm::Error error = parseAttributes(attributes.rtrim(), bundle))
      return error;
  if (modules.contains('=')) {
    if (llvm::Error error = parseApis(modules.split('=').first, bundle))
      return error;
    modules = modules.split('=').second;
  }
  if (llvm::Error error = parsePatterns(modules).moveInto(bundle.patterns))
    return error;
  if (bundle.apis.empty() && bundle.patterns.empty())
    return fault("it names no module");
  if (bundle.file.empty())
    bundle.file = defaultFile(bundle);
  return bundle;
}

} // namespace kc::link
