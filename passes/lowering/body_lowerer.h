// Walks one typed body, at one instance, and lowers it to core statements. The lower_*.cpp files
// share this class, each for one group of expressions. What needs no walk of the source is in
// Frames, Emitter, Converter and Equality. A null core expression is an erased value.
#pragma once

#include "passes/lowering/converter.h"
#include "passes/lowering/equality.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace kc::lowering {

/// Whether each use of a global is replaced by its initialiser.
bool isSubstitutedGlobal(typing::Entity &global, typing::Checker &checker);

class BodyLowerer {
public:
  BodyLowerer(Catalogue &catalogue, Worker &worker, Frames &frames, core::Function &function)
      : catalogue_(catalogue), worker_(worker), builder_(worker.builder), frames_(frames),
        function_(function), emitter_(function, worker.builder, worker.addressedGlobals),
        outermost_(*this) {}

  /// After an error, the function is left as an External with no contract.
  void lower(const Instance &instance);

private:
  using Source = surface::Expr;
  using Expr = core::Expr;
  using Type = core::Type;
  using Built = Emitter::Built;

  /// What becomes of an expression's value.
  struct Destination {
    /// Leave assigns, and then ends a substituted body with a Return; see early_returns.h.
    enum class Kind : uint8_t { Discard, Assign, Return, Leave };

    Kind kind = Kind::Discard;
    const Type *type = nullptr;
    core::LocalId local{};
    /// Nothing follows, so a unit needs no Return.
    bool atEnd = false;

    bool jumps() const { return kind >= Kind::Return; }
  };

  /// A condition, with the statements that compute it.
  struct Guard {
    Built header;
    Expr *condition;
  };
  struct Alternative {
    Guard guard;
    Built body;
  };

  /// A body that a call is replaced by.
  struct Inlinee {
    Frame frame;
    const Source *body = nullptr;
    typing::Term *result = nullptr;
    bool returnsEarly = false;
    bool assertsPreconditions = false;
  };

  /// For a function that is lifted out of the one that `outer` lowers.
  BodyLowerer(BodyLowerer &outer, core::Function &helper)
      : catalogue_(outer.catalogue_), worker_(outer.worker_), builder_(outer.builder_),
        frames_(outer.frames_), function_(helper),
        emitter_(helper, builder_, worker_.addressedGlobals), outermost_(outer.outermost_),
        depth_(outer.depth_) {}

  // lower_function.cpp
  void lowerDeclared(const Instance &instance);
  void lowerInitializer(const Instance &instance);
  void declareSignature(Types parameters, const Type *result, Range resultRange);
  void lowerBody(const Source &body);
  Binding bound(core::LocalId local) const { return {Binding::Kind::Local, local, &function_}; }
  Expr *read(uint32_t local, Range range);
  Expr *lift(const surface::Lambda &lambda);
  Expr *lowerTable(const surface::List &list, const Type *type);
  core::Function &addHelper(std::unique_ptr<core::Function> helper, std::string_view stem,
                            Range range);

  const Type *scalar(Scalar s) const { return builder_.types.scalar(s); }

  // lower_expr.cpp
  /// Adds one to `depth_`, within its limit.
  void descend(const Source &source);
  Expr *value(const Source &source);
  Expr *valueOfKind(const Source &source, Range range);
  Expr *valueAs(const Source &source, const Type *type) {
    return converter_.convert(value(source), type, source.range);
  }
  Expr *integer(const Source &source);
  Expr *pointer(const Source &source);
  Expr *lowerFloat(const surface::Float &literal, Range range);
  Expr *lowerName(const surface::Name &name, Range range);
  Expr *lowerAddressOf(const surface::AddressOf &address, Range range);
  Expr *lowerUnary(const surface::Unary &unary, Range range);
  Expr *lowerBinary(const surface::Binary &binary, Range range);
  Expr *lowerShortCircuit(const surface::Binary &binary, Range range);
  Expr *lowerIndex(const Source &base, const Source *index, Range range);
  [[noreturn]] void refuseErasedComparison(Range range);
  void lowerAssign(const surface::Assign &assign, Range range);

  // lower_control.cpp
  void into(const Source &source, const Destination &destination);
  void deliver(Expr *value, const Destination &destination, Range range);
  Expr *viaTemporary(const Source &source, Range range);
  const Source &lowerItems(const surface::Block &block);
  void lowerStatement(const Source &source, Range range);
  Guard guard(const Source &condition);
  void lowerIf(const surface::If &choice, const Destination &destination);
  void emitChoice(llvm::ArrayRef<Alternative> alternatives, Built otherwise,
                  const Destination &destination, Range range);
  core::Stmt *makeIf(llvm::ArrayRef<Alternative> alternatives, core::Block otherwise,
                     const Destination &destination, Range range);
  void lowerScope(const surface::Scope &scope, const Destination &destination);
  core::Block lowerLoopBody(const Source &body);
  void lowerWhile(const surface::While &loop, Range range);
  void lowerFor(const surface::For &loop, Range range);

  // lower_pattern.cpp
  void lowerLet(const surface::Let &let);
  /// `firstFresh` is the first local that was made while the value was lowered.
  void bindVariable(uint32_t local, Expr *value, Range range, size_t firstFresh = SIZE_MAX);
  void lowerMatch(const surface::Match &match, const Destination &destination);
  /// One value; or the components of a tuple that is written out, and only taken apart again.
  using Subject = llvm::SmallVector<Expr *, 2>;
  Subject lowerSubject(const Source &source, llvm::ArrayRef<const surface::Pattern *> patterns);
  void forEachPart(const surface::Pattern &pattern, llvm::ArrayRef<const Expr *> subject,
                   llvm::function_ref<void(const surface::Pattern &, const Expr *)> visit);
  /// Null if it always matches.
  Expr *test(const surface::Pattern &pattern, llvm::ArrayRef<const Expr *> subject);
  void bindPattern(const surface::Pattern &pattern, llvm::ArrayRef<const Expr *> subject);
  uint32_t caseOf(uint32_t typeSlot, Symbol constructor) const;
  Built abortUnmatched(Range range);

  // lower_data.cpp
  std::optional<uint32_t> findField(llvm::ArrayRef<core::Variable> fields, Symbol name);
  /// Null if the field is erased.
  Expr *project(Expr *value, uint32_t caseIndex, Symbol field, Range range);
  Expr *lowerConstruction(const Source &source, Range range);
  Expr *construct(const Type *type, uint32_t caseIndex, llvm::MutableArrayRef<Expr *> fields,
                  Range range);
  Expr *lowerArray(const Source &source, Range range);

  // lower_call.cpp
  Expr *lowerCall(const surface::Call &call, Range range);
  const Instance &instanceOf(const typing::Use &use, Range range);
  Types typeArgumentsOf(const typing::Use &use, Range range);
  Expr *callDirect(const Instance &callee, surface::Exprs arguments, Range range);
  Expr *callIndirect(Expr *callee, typing::Term *function, surface::Exprs arguments, Range range);
  Expr *finishCall(Expr *call);
  Expr *addressOf(const Instance &function, Range range);

  // lower_substitution.cpp
  std::optional<Binding> closureOf(const Source &source);
  bool captures(const Source &argument);
  std::optional<Inlinee> inlineeOf(const surface::Call &call, bool inTailPosition);
  void requireOwnFrame(const Instance &instance);
  void keepContract(const typing::Use &use, Range range);
  void expand(Inlinee &inlinee, surface::Exprs arguments, Range range,
              llvm::function_ref<void()> lowerBody);
  Expr *expandToValue(Inlinee &inlinee, surface::Exprs arguments, Range range);
  Expr *lowerReturningBody(const Source &body, const Type *type, Range range);
  void bindArgument(Inlinee &inlinee, uint32_t position, const Source &argument);

  // lower_buffer.cpp
  Expr *lowerBuiltin(const surface::Call &call, const typing::Use &use, Range range);
  Expr *lowerAllocation(const surface::Call &call, surface::Builtin builtin, Range range);
  Expr *lowerList(const surface::List &list, Range range);
  Expr *allocate(const Type *type, core::Storage storage, Expr *fill,
                 llvm::MutableArrayRef<Expr *> elements, Expr *count, Range range);
  void requireBufferElement(const Type *element, Range range);
  core::Storage stackStorage() const;
  /// One letter for each argument: `p`ointer, `w`ritten pointer, `i`nteger, or `e`lement of the
  /// first pointer. Empty if the pointers are erased.
  llvm::SmallVector<Expr *, 5> bufferOperands(surface::Exprs arguments, std::string_view kinds);

  // lower_formula.cpp
  Expr *formula(const Source &source, const Type *type);
  Expr *asFormula(core::Block block, const Type *type);
  Expr *lowerMachineOperator(const surface::Binary &binary, const Type *type, Range range);
  Expr *lowerPredicate(const surface::Call &call, surface::Builtin builtin, Range range);
  Expr *lowerLocation(const Source &source);
  Expr *lowerQuantifier(const surface::Quantifier &quantifier, Range range);
  core::Contract lowerClauses(llvm::ArrayRef<const surface::Clause *> clauses);
  const core::Contract *lowerLoopClauses(llvm::ArrayRef<surface::Clause> clauses);

  Catalogue &catalogue_;
  Worker &worker_;
  core::Builder &builder_;
  Frames &frames_;
  core::Function &function_;
  Emitter emitter_;
  Converter converter_{frames_, emitter_, worker_};
  Equality equality_{catalogue_, worker_, frames_, emitter_};
  /// The lowerer of the declared function, which numbers those lifted out of it.
  BodyLowerer &outermost_;

  /// Where the value of a `return` goes.
  Destination returned_;
  /// The scopes and loop bodies around the code being lowered.
  unsigned frameDepth_ = 0;
  unsigned depth_ = 0;
  unsigned helpers_ = 0;
  /// The `@substitute` functions that were met again inside their own bodies.
  llvm::SmallPtrSet<const typing::Entity *, 2> recursive_;
  /// The index of a loop from the prelude, which the `fun` that it applies may name.
  std::optional<core::LocalId> unnamedIndex_;
};

} // namespace kc::lowering
