#include "ast/common/attribute.h"

#include "ast/support/enum_names.h"

namespace kc {
namespace {

constexpr EnumNames<AttributeKind, AttributeKind::CallingConvention> attributeNames{
    {"inline",      "noinline",
     "must_inline", "substitute",
     "on_demand",   "abstract",
     "internal",    "union",
     "boxed",       "ifdef",
     "macro",       "maybe_unused",
     "pure",        "noreturn",
     "name",        "runtime",
     "const",       "prologue",
     "epilogue",    "deprecated",
     "target",      "calling_convention"}};

} // namespace

std::string_view nameOf(AttributeKind kind) { return attributeNames[kind]; }

std::optional<AttributeKind> attributeNamed(std::string_view name) {
  return attributeNames.find(name);
}

} // namespace kc
