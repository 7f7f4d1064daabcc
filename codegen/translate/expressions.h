// Core expressions as C expressions. expressions.cpp has places and pointers; the private part of
// the class shows what the other files have.
//
// The C has the value that the source has. Its type is the source's too, with two exceptions that
// the caller asks for: see `converted` and `promoted`.
#pragma once

#include "codegen/translate/memory_use.h"
#include "codegen/translate/workspace.h"
#include "passes/facts/facts.h"
#include "passes/link/ifdef.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::codegen {

class Expressions {
public:
  using Steps = llvm::SmallVectorImpl<c::Expr>;

  /// Without `facts`, no null pointer is moved; without `memory`, no access is through a cast one.
  Expressions(Workspace &work, const Facts *facts, const MemoryUse *memory)
      : work_(work), target_(work.target), tree_(work.tree), facts_(facts), memory_(memory) {}

  /// Forgets the last function.
  void start() { looseTypes_.clear(); }

  c::Expr value(const core::Expr &expr);
  /// Where C converts it to its type anyway, so that a literal needs no suffix, and widening no
  /// cast.
  c::Expr converted(const core::Expr &expr);
  /// Where any integer type will do, so that a narrow one may stay the `int` that C computes in.
  c::Expr promoted(const core::Expr &expr);
  /// An index or a count of any integer type, as an integer that C has.
  c::Expr number(const core::Expr &expr);
  /// The same, where C only adds it to a pointer.
  c::Expr index(const core::Expr &expr);
  /// The same as a `size_t`, or as something that converts to one without a warning.
  c::Expr size(const core::Expr &expr);
  /// As `converted`, but a u128 is brought within 64 bits, where too large stays too large.
  c::Expr saturated(const core::Expr &expr);
  c::Expr negated(const core::Expr &condition);

  /// `pointer + index`
  c::Expr offset(const core::Expr &pointer, const core::Expr &index);
  /// A pointer through which memory is surely accessed, so that its offset needs no test for null.
  c::Expr accessed(const core::Expr &pointer);
  /// `pointer[index]`, or `*pointer` with no index.
  c::Expr element(const core::Expr &pointer, c::Expr index);
  bool isReinterpreted(const core::Expr &pointer) const {
    return memory_ && memory_->isReinterpreted(work_.locals.function(), pointer);
  }
  /// The tag of a variant.
  c::Expr tag(const core::Expr &variant);
  c::Expr tagConstant(const core::DataType &data, uint32_t caseIndex);
  /// A call whose result goes through a pointer, which is `result`.
  c::Expr callInto(const core::Expr &call, c::Expr result);

  c::Expr assignment(const core::Expr &place, const core::Expr &value);
  /// `lhs op rhs`, for an `lhs` that only the C has.
  c::Expr comparison(Operator op, c::Expr lhs, const core::Expr &rhs);
  c::Expr increment(c::Expr place, const core::Type &type);

  /// What follows the `=` of a declaration. A static one must be a constant.
  c::Expr initializer(const core::Expr &expr, bool isStatic);
  /// The same for an array.
  c::Expr listed(llvm::ArrayRef<core::Expr *> elements, bool isStatic);
  c::Expr repeated(const core::Expr &element, uint64_t count, bool isStatic);
  c::Expr zeroInitializer(const core::Type &type);
  /// Whether a local can have it as its initialiser.
  bool canInitialize(const core::Expr &expr) const;
  /// Whether its initialiser names a member of a union, and the language has no way to.
  bool needsExtension(const core::Expr &value) const;
  /// What must stand before a static declaration with these values. Warns if anything must.
  llvm::StringRef extensionFor(llvm::ArrayRef<core::Expr *> values);
  /// Assignments that give the value to a place that it does not read.
  void assignParts(c::Expr place, const core::Expr &value, Steps &steps);
  c::Expr clear(c::Expr place);

private:
  // expressions.cpp
  c::Expr place(const core::Expr &expr, bool forAddress);
  c::Expr field(c::Expr record, const core::DataType &data, uint32_t field);
  c::Expr global(const core::Global &global);
  c::Expr withDeclaredType(const Declaration &macro, const core::Type &type, c::Expr use);
  c::Expr function(const core::Function &function);
  /// A choice by `#if`. A side that is null is the condition's own value.
  c::Expr preprocessed(const core::Expr &condition, const core::Expr *then,
                       const core::Expr *otherwise);
  c::Expr conditional(const core::Expr &expr, bool isConverted);
  c::Expr logical(const core::Expr &expr);
  c::Expr caseTest(const core::Expr &expr, bool holds);
  /// Whether it calls the equality of a type that is only a tag, which C has an operator for.
  bool comparesTags(const core::Expr &expr) const;
  c::Expr tagComparison(const core::Expr &call, bool holds);
  /// As `value`, but never a bare `NULL`, whose elements have no type.
  c::Expr typedPointer(const core::Expr &pointer);
  bool mayOffsetNull(const core::Expr &node) const { return facts_ && facts_->mayOffsetNull(node); }
  /// As `offset`, for a pointer that may be null if the index is 0.
  c::Expr guardedOffset(const core::Expr &pointer, const core::Expr &index);
  c::Expr difference(const core::Expr &expr);
  c::Expr addressCast(const core::Expr &cast);
  llvm::StringRef looseType(const core::Type &element);

  // arithmetic.cpp
  c::Expr cast(Scalar type, c::Expr operand);
  /// An `int64_t` as a `cint`.
  c::Expr checked(c::Expr exact);
  c::Expr numberCast(const core::Expr &cast);
  /// `~operand`, of at most 64 bits, as a call that gcc does not look into before it warns.
  c::Expr hiddenComplement(const core::Expr &operand);
  c::Expr unary(const core::Expr &expr);
  bool isVisiblyUndefined(const core::Expr &operation) const;
  c::Expr hidden(const core::Expr &operand);
  c::Expr binary(const core::Expr &expr);
  /// As C computes it: for a narrow type, an `int` whose low bits are right.
  c::Expr operation(const core::Expr &expr);
  c::Expr wideOperation(const core::Expr &expr);
  c::Expr signExtended(const core::Expr &operand);
  c::Expr asUnsigned(const core::Expr &operand, Scalar type);
  bool needsWideCalls(const core::Type &type) const {
    return type.is(Scalar::U128) && !target_.options.builtinU128;
  }

  // calls.cpp
  c::Expr call(const core::Expr &call, c::Expr result);
  void hideRepeats(const core::Expr &call, llvm::MutableArrayRef<c::Expr> arguments);
  c::Expr argumentOfMacro(const core::Expr &argument);
  c::Expr argumentByReference(const core::Expr &argument);

  // literals.cpp
  c::Expr integer(const core::Expr &expr, bool typed);
  c::Expr wideInteger(Bits bits, bool isStatic);
  c::Expr real(const core::Expr &expr);

  // comparisons.cpp
  c::Expr numberComparison(const core::Expr &expr);
  c::Expr compared(const core::Expr &operand, bool isWidened);
  c::Expr wideComparison(Operator op, c::Expr lhs, c::Expr rhs);
  c::Expr addressComparison(const core::Expr &expr);
  bool isSurelyNotNull(const core::Expr &pointer) const;
  c::Expr decided(c::Exprs operands, bool answer);

  // values.cpp
  c::Expr literalOf(const core::Type &type, c::Expr braces);
  c::Expr construct(const core::Expr &expr);
  c::Expr undefined(const core::Type &type);
  /// `fields` are those of the case, or empty for zeros.
  c::Expr recordInitializer(const core::DataType &data, uint32_t caseIndex, c::Exprs fields);
  c::Expr caseInitializer(const core::DataType &data, uint32_t caseIndex, c::Exprs fields);
  c::Expr designated(llvm::StringRef member, c::Expr value);
  void addFields(const core::DataType &data, uint32_t caseIndex, c::Exprs fields, Steps &out);

  Workspace &work_;
  const Target &target_;
  c::Tree &tree_;
  const Facts *facts_;
  const MemoryUse *memory_;
  /// By element type, and by the arm of an `#if` that declares it.
  llvm::SmallDenseMap<std::pair<const core::Type *, unsigned>, llvm::StringRef> looseTypes_;
};

/// `ifdef::isCondition` holds of it.
c::Expr preprocessorCondition(Workspace &work, const core::Expr &condition);

const c::Infix &infixOf(Operator op);

/// A cast to `cint` of a number that may not fit, and then aborts.
bool isCheckedCast(const core::Expr &expr);

/// C computes it in `int`.
inline bool isNarrow(const core::Type &type) {
  return type.isInteger() && widthOf(type.scalar) < 32;
}

/// Whether all its bytes may be zero, on every target.
bool isAllZero(const core::Expr &value);

/// The digits of an integer, with the suffix that it needs to keep its value.
void appendInteger(llvm::SmallVectorImpl<char> &out, uint64_t magnitude, bool isUnsigned,
                   bool inHex);

} // namespace kc::codegen
