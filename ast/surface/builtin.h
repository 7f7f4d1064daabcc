// Functions that the language provides. They are ordinary names that a program may shadow;
// `Builtin.name` always reaches them.
#pragma once

#include "ast/support/enum_names.h"

#include <cstdint>

namespace kc::surface {

enum class Builtin : uint8_t {
  Create,       ///< (v, n)
  CreateUninit, ///< (n)
  Malloc,       ///< (v, n)
  MallocUninit, ///< (n)
  Realloc,      ///< (b, v, n)
  Free,         ///< (b)
  Offset,       ///< (b, i)
  Sub,          ///< (b, i, n)
  Blit,         ///< (src, i, dst, j, n)
  Fill,         ///< (b, v, n)
  Wipe,         ///< (b, n)
  Difference,   ///< (p, q): p - q in elements, an isize
  SizeOf,       ///< ::<t>(): a usize
  Undefined,    ///< (): some value of any type
  Unconst,      ///< (p): the buf behind a cbuf, as F* gives it back with a proof
  // For formulas only.
  Valid,
  ValidBytes,
  Disjoint,
  EqOrDisjoint,
  Fresh,
  Old,
};

constexpr std::string_view builtinModule = "Builtin";
/// Its types and constructors, such as `option`, need no prefix.
constexpr std::string_view openModule = "FStar.Pervasives.Native";

constexpr EnumNames<Builtin, Builtin::Old> builtinNames{
    {"create",         "create_uninit", "malloc",  "malloc_uninit", "realloc",     "free",
     "offset",         "sub",           "blit",    "fill",          "wipe",        "difference",
     "size_of",        "undefined",     "unconst", "valid",         "valid_bytes", "disjoint",
     "eq_or_disjoint", "fresh",         "old"}};

constexpr bool isFormulaOnly(Builtin builtin) { return builtin >= Builtin::Valid; }

} // namespace kc::surface
