// The `@name` and `@name("text")` marks on a declaration, which cover .krml's flags.
#pragma once

#include "ast/support/source.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string_view>

namespace kc {

enum class AttributeKind : uint8_t {
  Inline,
  NoInline,
  MustInline,
  /// Each call is replaced by the body, so a `fun` argument may capture, and a stack buffer belongs
  /// to the caller's frame. On a global, each use is replaced by the initialiser, if that is a
  /// constant expression.
  Substitute,
  /// Checked and emitted only if something that is emitted needs it; any module may name it.
  OnDemand,
  Abstract,
  /// Declared in `internal/File.h`.
  Internal,
  /// A variant with no tag: a plain C union.
  Union,
  /// Values of the type live behind heap pointers that are never freed.
  Boxed,
  IfDef,
  Macro,
  MaybeUnused,
  /// A `val` whose value depends only on its arguments and what they point to, and that returns.
  Pure,
  /// A `val` that does not return.
  NoReturn,
  // The rest take a text.
  Name,
  /// The runtime header that declares this `val` or type, so that kc does not.
  Runtime,
  /// The parameter that C must see as const; empty on a global.
  Const,
  Prologue,
  Epilogue,
  Deprecated,
  Target,
  CallingConvention,
};

constexpr bool takesText(AttributeKind kind) { return kind >= AttributeKind::Name; }
std::string_view nameOf(AttributeKind kind);
std::optional<AttributeKind> attributeNamed(std::string_view name);

struct Attribute {
  AttributeKind kind;
  Range range;
  llvm::StringRef text;
};

struct Attributes {
  llvm::ArrayRef<Attribute> all;

  const Attribute *find(AttributeKind kind) const {
    for (const Attribute &attribute : all)
      if (attribute.kind == kind)
        return &attribute;
    return nullptr;
  }
  bool has(AttributeKind kind) const { return find(kind) != nullptr; }
};

} // namespace kc
