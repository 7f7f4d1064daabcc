#include "ast/common/scalar.h"

#include "ast/support/enum_names.h"

#include <fmt/format.h>

namespace kc {
namespace {

constexpr EnumNames<Scalar, Scalar::Bool> scalarNames{{"u8", "u16", "u32", "u64", "u128", "usize",
                                                       "i8", "i16", "i32", "i64", "isize", "cint",
                                                       "int", "f32", "f64", "bool"}};

} // namespace

std::string_view nameOf(Scalar s) { return scalarNames[s]; }

std::optional<Scalar> scalarNamed(std::string_view name) { return scalarNames.find(name); }

std::string formatInteger(Scalar s, Bits value) {
  return isSigned(s) ? fmt::format("{}", static_cast<SignedBits>(value)) : fmt::format("{}", value);
}

} // namespace kc
