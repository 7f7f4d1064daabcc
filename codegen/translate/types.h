// Spells types and declarators, and notes the declarations that they need.
#pragma once

#include "codegen/translate/target.h"

#include <llvm/ADT/SmallString.h>

namespace kc::codegen {

using Text = llvm::SmallString<128>;

/// On the declared thing itself.
struct Qualifiers {
  bool isConst = false;
  /// How `restrict` is spelt, or empty.
  llvm::StringRef restricted;
  /// A prototype may pass a struct that is only declared.
  bool mayBeIncomplete = false;
};

class TypeSpeller {
public:
  TypeSpeller(const Target &target, NeedSet &needs) : target_(target), needs_(needs) {}

  /// A C declaration is `before`, the name, and `after`.
  void before(Text &out, const core::Type &type, const Qualifiers &qualifiers = {});
  void after(Text &out, const core::Type &type);
  /// With no name, it is the type alone.
  void declare(Text &out, const core::Type &type, llvm::StringRef name,
               const Qualifiers &qualifiers = {});
  /// Of a pointer to the type.
  void declarePointer(Text &out, const core::Type &type, llvm::StringRef name, bool toConst);

  llvm::StringRef nameOf(Scalar scalar);
  /// For code that depends on the type's size or fields.
  void needWhole(const core::Type &type);

private:
  void addName(Text &out, const core::DataType &data, bool mayBeIncomplete);
  void addParameters(Text &out, const core::Type &function);

  const Target &target_;
  NeedSet &needs_;
};

/// Whether a count of these elements is also a count of bytes.
inline bool isOneByte(const core::Type &element) {
  return element.kind == core::TypeKind::Any || element.is(Scalar::U8) || element.is(Scalar::I8);
}

/// The type that C gives the expression, with the const that has been placed. It is that of the
/// source where C has no declaration to take it from.
const core::Type &cTypeOf(const core::Function *function, const core::Expr &expr);
/// Whether C forbids writes through the pointer or string.
bool pointsToConst(const core::Function *function, const core::Expr &pointer);

} // namespace kc::codegen
