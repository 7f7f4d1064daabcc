// What a declaration is called and where its C goes, the same in both trees.
#pragma once

#include "ast/common/attribute.h"
#include "ast/support/symbol.h"

#include <string>

namespace kc {

struct QualifiedName {
  /// With its dots, as in `A.B`. Empty in a use that names no module.
  Symbol module;
  Symbol name;

  std::string str() const {
    return module.empty() ? name.str().str() : (module.str() + "." + name.str()).str();
  }
  bool operator==(const QualifiedName &) const = default;
};

enum class PointerKind : uint8_t {
  Buffer,    ///< buf
  Reference, ///< ref
  ReadOnly,  ///< cbuf, and in a C type any pointer to const
  Immutable, ///< ibuf
};

constexpr std::string_view nameOf(PointerKind kind) {
  constexpr std::string_view names[] = {"buf", "ref", "cbuf", "ibuf"};
  return names[static_cast<unsigned>(kind)];
}
constexpr bool isWritable(PointerKind kind) { return kind <= PointerKind::Reference; }

enum class Visibility : uint8_t {
  Private,  ///< only in File.c
  Internal, ///< in internal/File.h
  Public,   ///< in File.h
};

/// Readers set `visibility`; bundling decides the rest.
struct Placement {
  /// Without an extension.
  Symbol file;
  /// What stands before the name in C, without the joining `_`. May be empty.
  Symbol prefix;
  Visibility visibility = Visibility::Public;
  /// The definition goes in the header, as `static inline`.
  bool staticHeader = false;
  /// Defined elsewhere, perhaps differently: only a declaration is emitted.
  bool library = false;
  /// Declared and defined elsewhere: nothing is emitted.
  bool dropped = false;
  /// Cleared in the core for what no exported declaration reaches: it is checked, but not emitted.
  bool needed = true;
};

struct Declaration {
  QualifiedName name;
  Range nameRange;
  Range range;
  /// Without the `///`; lines are separated by '\n'.
  llvm::StringRef comment;
  Attributes attributes;
  Placement placement;
  /// From a .krml, or from an `@extracted` module. Set only in the core.
  bool extracted = false;

  /// Whether C knows it as `main`, once bundling has given it its prefix.
  bool isNamedMain() const {
    const Attribute *given = attributes.find(AttributeKind::Name);
    return given ? given->text == "main" : name.name.str() == "main" && placement.prefix.empty();
  }
};

} // namespace kc
