// What each name in the source refers to.
#pragma once

#include "ast/surface/program.h"

#include <string>

namespace kc {

/// One use of a name, or its definition, where `range == definition`.
struct Reference {
  enum class Kind : uint8_t { Local, Parameter, Field, Constructor, Declaration, Builtin };

  Kind kind;
  Range range;
  /// The name in its definition; unknown for a built-in.
  Range definition;
  /// The declaration that is named, or that holds the field or constructor.
  const surface::Decl *decl = nullptr;
  /// As `.ir` spells it.
  std::string type;
};

} // namespace kc
