// What typing learnt about one declaration's expressions, found through their annotations.
#pragma once

#include "ast/surface/builtin.h"
#include "ast/surface/expr.h"
#include "passes/typing/term.h"

namespace kc::typing {

struct Local {
  Symbol name;
  Range range;
  Term *type;
  bool isMutable = false;
  bool isParameter = false;
  /// A clause about the function's entry names it.
  bool isInContract = false;
  uint32_t uses = 0;
};

/// A Name that is not a local.
struct Use {
  /// Null for a built-in.
  Entity *entity = nullptr;
  surface::Builtin builtin = surface::Builtin::Create;
  /// In a formula of the body: an `assert`, an `assume`, a loop's clause, or the body of a spec.
  bool isInAssertion = false;
  Terms typeArguments;
};

/// The locals of a Lambda are a contiguous run, which starts with its parameters. So are its uses.
struct LambdaInfo {
  uint32_t firstLocal = 0;
  uint32_t endLocal = 0;
  uint32_t firstUse = 0;
  uint32_t endUse = 0;
  Term *type = nullptr;
  bool returnsEarly = false;
  bool captures = false;
};

/// The annotation of
///  - a Name is a local's index, or `flag` with a use's;
///  - a For, a Quantifier or a variable pattern is a local's index;
///  - a Lambda is a lambda's index;
///  - a Let is `flag` if its pattern cannot fail;
///  - any other node that needs one is a type's index, with `flag` on a Match that cannot fail.
/// That type is the node's own, but that of the operands for an operator, of the pointer for an
/// element, of the record for a field, and of the function for a call that is not built in.
/// The first indices stand for the scalars, and take no room.
struct TypedBody {
  static constexpr uint32_t flag = uint32_t{1} << 31;

  /// The parameters come first, then `result`.
  llvm::ArrayRef<Local> locals;
  llvm::ArrayRef<Use> uses;
  llvm::ArrayRef<LambdaInfo> lambdas;
  Terms types;
  /// One bit for each of the first 64 type parameters that the body or clauses name.
  uint64_t typeParametersUsed = 0;
  bool returnsEarly = false;
  /// It may make a pointer into its own frame, itself or in a function that is substituted into it.
  bool addressesFrame = false;
  /// It assigns, fills or frees something other than its own variables.
  bool writesMemory = false;
  bool failed = false;

  static bool flagged(const surface::Expr &expr) { return (expr.annotation & flag) != 0; }
  static uint32_t indexOf(const surface::Expr &expr) { return expr.annotation & ~flag; }
  /// Null for a local.
  const Use *useOf(const surface::Name &name) const {
    return flagged(name) ? &uses[indexOf(name)] : nullptr;
  }
};

} // namespace kc::typing
