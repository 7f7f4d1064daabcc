// Infers the types in one declaration at a time, by unification, with the expected type as a hint.
// A generic declaration is checked once, whatever its instances. The check_*.cpp files share this
// class, each for one group of expressions.
#pragma once

#include "passes/typing/type_resolver.h"
#include "passes/typing/unify.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>

namespace kc::typing {

/// For one thread; its scratch space serves one declaration after another.
class Checker {
public:
  explicit Checker(Workspace &workspace)
      : workspace_(workspace), environment_(workspace.environment), terms_(workspace.terms) {}

  /// Checks the declaration, with the contracts about it, unless that has been done.
  const TypedBody &bodyOf(Entity &entity);

private:
  using Expr = surface::Expr;
  using NameSet = llvm::SmallDenseSet<Symbol, 16>;

  /// Where a formula stands, which decides what it may mention.
  enum class Formula : uint8_t { None, OnEntry, OnExit, Inside };

  /// The innermost function or `fun`.
  struct Callable {
    Term *result = nullptr;
    bool canReturn = true;
    bool returnsEarly = false;
    bool inLoop = false;
    /// The earliest local that it names.
    uint32_t firstUsed = UINT32_MAX;
  };

  // check_declaration.cpp
  void checkDeclaration(Entity &entity);
  void requireDistinct(const surface::Identifier &name, std::string_view plural, NameSet &seen);
  void checkMembers(const surface::Decl &type);
  void checkValue(Entity &entity);
  void declareParameters(llvm::ArrayRef<surface::Parameter> parameters, Terms types);
  void finish(TypedBody &body);

  uint32_t declareLocal(Symbol name, Range range, Term *type, bool isMutable = false);
  void bindName(Symbol name, uint32_t local);
  /// The local that the name stands for here.
  std::optional<uint32_t> findLocal(QualifiedName name) const {
    const auto found = name.module.empty() ? scope_.find(name.name) : scope_.end();
    return found != scope_.end() && found->second != unbound ? std::optional(found->second)
                                                             : std::nullopt;
  }
  bool isBoundSince(Symbol name, size_t firstLocal) const {
    return findLocal({{}, name}) >= firstLocal;
  }
  void leaveScope(size_t depth);
  Term *unknown(Bound bound = Bound::Anything);
  Term *resolve(const surface::Type &type);
  uint32_t slotFor(Term *type);
  Term *annotate(const Expr &expr, Term *type) {
    expr.annotation = slotFor(type);
    return type;
  }
  void refer(Reference::Kind kind, Range range, Range definition, const surface::Decl *decl,
             Term *type) {
    if (workspace_.keepsReferences)
      references_.push_back({{kind, range, definition, decl}, type});
  }

  Term *report(DiagnosticKind kind, Range range, std::string message, std::vector<Note> notes = {});
  template <typename... Args>
  Term *fail(Range range, fmt::format_string<Args...> message, Args &&...args) {
    return report(DiagnosticKind::Type, range, fmt::format(message, std::forward<Args>(args)...));
  }
  bool extracted() const { return resolver_->writer->module->extracted; }
  bool inFormula() const { return formula_ != Formula::None; }

  // check_expr.cpp
  /// The result is resolved. `hint` may be null, and need not be met.
  Term *infer(const Expr &expr, Term *hint = nullptr);
  Term *inferKind(const Expr &expr, Term *hint);
  void check(const Expr &expr, Term *expected);
  bool agree(Term *a, Term *b, Range range);
  bool coerce(const Expr &expr, Term *actual, Term *expected);
  Term *mismatch(Range range, Term *actual, Term *expected);
  /// The type that both convert to. `joined` is null at first.
  Term *join(Term *joined, const Expr &expr, Term *hint);
  /// The same for a branch or an element, where nothing says that the first has the type of all.
  Term *joinAlternative(Term *joined, const Expr &expr, Term *hint);
  Term *joinInferred(Term *joined, const Expr &expr, Term *type, Term *hint);
  Term *inferInteger(const surface::Integer &literal, Term *hint);
  void checkFits(const surface::Integer &literal, const Term &type);
  /// Of any integer type.
  void checkCount(const Expr &expr);
  Term *inferName(const surface::Name &name);
  Term *inferUse(const surface::Name &name, Entity &entity);
  Term *reportUnknown(const surface::Name &name);
  Term *inferList(const surface::List &list, Term *hint);

  // check_control.cpp
  Term *inferControl(const Expr &expr, Term *hint);
  Term *inferBlock(const surface::Block &block, Term *hint);
  void checkLet(const surface::Let &let);
  /// The type of a value that should not be dropped; null where there is none.
  Term *inferDropped(const Expr &expr);
  void checkDiscarded(const Expr &expr);
  Term *inferIf(const surface::If &choice, Term *hint);
  Term *inferMatch(const surface::Match &match, Term *hint);
  bool checkExhaustive(llvm::ArrayRef<const surface::Pattern *> patterns, Range range);
  void checkLoopBody(const Expr &body, llvm::ArrayRef<surface::Clause> clauses);
  void checkFor(const surface::For &loop);
  Term *inferLambda(const surface::Lambda &lambda, Term *hint);

  // check_operator.cpp
  Term *inferUnary(const surface::Unary &unary, Term *hint);
  Term *inferBinary(const surface::Binary &binary, Term *hint);
  Term *inferOperands(const surface::Binary &binary, Term *hint);
  Term *inferFormulaOperands(const surface::Binary &binary, Term *hint);
  Term *inferComparedParts(const Expr &a, const Expr &b);
  Term *requireOperand(Operator op, Term *type, Range range);
  void expectCoercions(const Expr &expr, Term *target);
  Term *inferCoercion(const surface::Cast &cast, Term *hint);
  Term *inferCast(const surface::Cast &cast, Term *hint);

  // check_place.cpp
  /// The type of a pointer, or of the pointer that an array place gives. May be the error term.
  Term *inferPointer(const Expr &expr);
  Term *asPointer(const Expr &expr, Term *type);
  Term *inferWritable(const Expr &expr);
  void checkWritable(Term *pointer, Range range);
  Term *inferElement(const Expr &place, const Expr &pointer);
  /// The kind of the pointer through which a typed place is reached; `buf` for a variable.
  PointerKind reachedThrough(const Expr &place);
  /// Reports why a typed expression cannot be changed, if it cannot.
  void checkMutable(const Expr &place);
  Term *typeAt(uint32_t slot);

  // check_data.cpp
  Term *inferField(const surface::Field &field);
  Term *inferTuple(const surface::Tuple &tuple, Term *hint);
  Term *inferConstruct(const surface::Construct &construct, Term *hint);
  Term *inferRecord(const surface::Record &record, Term *hint);
  Term *instantiate(Entity &type, Term *hint);
  /// The variant that has this constructor with this many fields, and their types.
  Term *findVariant(QualifiedName name, Range range, size_t given, Term *hint,
                    llvm::SmallVectorImpl<Term *> &fields);
  Term *fieldType(Term *record, const surface::Identifier &field);

  void checkPattern(const surface::Pattern &pattern, Term *type, bool isMutable, size_t firstLocal);
  Term *inferCompoundPattern(const surface::Pattern &pattern, Term *type,
                             llvm::SmallVectorImpl<Term *> &parts);

  // check_call.cpp
  Term *inferCall(const surface::Call &call, Term *hint);
  Term *apply(const surface::Call &call, Term *function, surface::Exprs arguments, Term *hint);
  Term *inferBuiltin(const surface::Call &call, surface::Builtin builtin, Term *hint);
  Term *inferBufferBuiltin(surface::Exprs arguments, surface::Builtin builtin, Term *hint);
  Term *elementHint(Term *hint);
  /// The type of a new buffer with such elements.
  Term *bufferOf(Term *element, PointerKind kind = PointerKind::Buffer);
  /// The declaration that a typed expression names, if it is a name of one.
  const Entity *entityOf(const Expr &expr) const;

  // check_contract.cpp
  void checkContract(const Entity &contract, const Entity &target);
  void checkClauses(llvm::ArrayRef<surface::Clause> clauses, bool onLoop);
  void checkFormula(const Expr &formula, Formula where);
  void checkLocation(const Expr &location);
  Term *inferPredicate(const surface::Call &call, surface::Builtin builtin, Term *hint);
  Term *inferQuantifier(const surface::Quantifier &quantifier);

  Workspace &workspace_;
  Environment &environment_;
  TermFactory &terms_;

  const Entity *entity_ = nullptr;
  TypeResolver *resolver_ = nullptr;
  Callable callable_;
  Formula formula_ = Formula::None;
  /// A precondition may rule out the values that a match leaves out.
  bool hasPrecondition_ = false;
  /// Inside a quantifier whose bounds are computed, so that its variable may not fit their type.
  bool inComputedRange_ = false;
  bool addressesFrame_ = false;
  bool writesMemory_ = false;
  unsigned errors_ = 0;

  std::vector<Local> locals_;
  std::vector<Use> uses_;
  std::vector<LambdaInfo> lambdas_;
  std::vector<Term *> types_;
  std::vector<Term *> unknowns_;
  std::vector<const surface::Integer *> uncheckedLiterals_;
  llvm::DenseMap<const surface::Cast *, Term *> coercions_;
  std::vector<std::pair<Reference, Term *>> references_;

  static constexpr uint32_t unbound = UINT32_MAX;
  llvm::DenseMap<Symbol, uint32_t> scope_;
  /// What each binding hid, innermost last.
  std::vector<std::pair<Symbol, uint32_t>> hidden_;
};

} // namespace kc::typing
