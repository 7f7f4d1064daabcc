// What a contract comes to in one state: claims to prove, and memory that may change.
#pragma once

#include "ast/core/expr.h"
#include "ast/support/diagnostic.h"
#include "verify/state/blocks.h"

namespace kc::verify {

/// One thing that must hold at a site.
struct Claim {
  DiagnosticKind kind;
  Term holds;
  /// Says that it may not.
  std::string message;
  /// The clause that asks for it, if that is not the site.
  Range clause = {};
  /// For bounds, the pointer's block: if null is the only way to fail, the fault is `null`.
  Term block = nullptr;
};
using Claims = std::vector<Claim>;

/// Memory that may be written.
struct Footprint {
  struct Part {
    Region region;
    /// Null where it is not known.
    const core::Type *element = nullptr;
    /// For one write, the extent of the pointer that it goes through.
    Region through = {};
  };
  enum class Beyond : uint8_t { Nothing, Escaped, Everything };

  std::vector<Part> parts;
  Beyond beyond = Beyond::Nothing;
};

/// A pointer that a contract can name.
struct NamedPointer {
  /// Null for a parameter.
  const core::Expr *path;
  /// The parameter or result that it is, or that it is reached from.
  std::optional<core::LocalId> root;
  /// As the source spells it.
  std::string name;
  const core::Type *type;
  Region value;
  /// Its stated extent, or null.
  Term bytes = nullptr;
  /// By the contract, or for all that the pointer analysis knows.
  bool isWritten = false;
  /// The pointer analysis has seen a write through this very pointer.
  bool isWrittenByBody = false;
  bool isFreed = false;
};
using NamedPointers = std::vector<NamedPointer>;

/// Null unless `expr` is the path of one of them.
const NamedPointer *findNamed(const NamedPointers &pointers, const core::Expr &expr);

/// A contract, at one set of arguments and one state.
struct Interface {
  NamedPointers pointers;
  /// Some `valid` is about a pointer that is no path, as under a quantifier.
  bool hasUnnamedExtents = false;
  Footprint footprint;
  /// The locations of `modifies` whose length the contract gives, each with its index in
  /// `pointers`.
  std::vector<std::pair<size_t, Region>> countedWrites;
  std::vector<Region> freed;
  bool mayFreeAnything = false;
  Term measure = nullptr;
};

/// A location in a contract.
struct Location {
  Region region;
  /// Its extent is stated, so it is empty if its pointer is null.
  bool isStated = false;
  /// It is as long as its pointer happens to be, on which a caller and a callee may differ.
  bool isVague = false;
};

/// Memory that other code will take for elements of a type.
struct TypedRegion {
  Region region;
  const core::Type *element;
  /// For a message: what reads it.
  std::string subject;
  bool isRead = true;
  bool isWritten = false;
  /// The other code had it before, and is not given it now.
  bool isKept = false;
};

/// A `modifies` clause in force. Blocks that are newer than `since` are exempt.
struct Permission {
  Footprint footprint;
  Blocks::Mark since;
  Range clause;
};

} // namespace kc::verify
