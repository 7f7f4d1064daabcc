// Each C declaration with the reasons for its qualifiers, gathered from the passes that decide
// them. --explain and the editor only print this.
#pragma once

#include "ast/support/enum_names.h"
#include "driver/compilation.h"

namespace kc::driver {

struct Verdict {
  bool holds = false;
  /// For a missing const, the chain that ends at the write or the escape.
  std::vector<Note> reasons;
  /// A clause that would make it hold. May be empty.
  std::string remedy;
};

enum class Role : uint8_t { Parameter, Result, Local, Field, Global };

constexpr EnumNames<Role, Role::Global> roleNames{
    {"parameter", "result", "local", "field", "global"}};

struct VariableExplanation {
  std::string name;
  Role role = Role::Local;
  Range range;
  /// Empty where the C has no such variable.
  std::string cText;
  /// Of what it points to. Every pointer has this one, and nothing else has any.
  std::optional<Verdict> constness;
  std::optional<Verdict> restriction;
  std::optional<Verdict> extent;
  /// Its type is `cbuf` or `ibuf`.
  bool isDeclaredConst = false;

  bool isPointer() const { return constness.has_value(); }
  bool isConst() const { return constness && constness->holds; }
  bool isRestrict() const { return restriction && restriction->holds; }
  bool hasExtent() const { return extent && extent->holds; }
  /// Such as "not const" and "restrict", with the verdict of each.
  std::vector<std::pair<std::string_view, const Verdict *>> labelledVerdicts() const;
};

struct DeclarationExplanation {
  /// "function", "global" or "type".
  std::string_view kind;
  std::string name;
  /// Of its name.
  Range range;
  /// Both are empty where no C is emitted for it.
  std::string cName;
  std::string cText;
  QualifiedName sourceName;
  std::vector<VariableExplanation> variables;
};

using Explanations = std::vector<DeclarationExplanation>;

struct Totals {
  size_t functions = 0;
  size_t pointers = 0;
  size_t constant = 0;
  size_t restricted = 0;
  size_t bounded = 0;
};
Totals totalsOf(const Explanations &explanations);

/// For what the inputs declare, in their order. Takes an analysed compilation, and transforms it.
Explanations explainProgram(Compilation &compilation, bool withLocals);

} // namespace kc::driver
