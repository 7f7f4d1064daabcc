#include "passes/facts/walk/permissions.h"

#include "ast/core/formulas.h"
#include "passes/facts/model/naming.h"

#include <fmt/format.h>

namespace kc::facts {

using namespace core;

namespace {

/// A contract can name a parameter and its pointer fields, but not all the pointers in a buffer.
/// For those, it is enough that it lists something of that parameter.
bool isNameable(const Source &source, const Layouts &layouts) {
  if (source.kind == Origin::Kind::Parameter)
    return true;
  if (source.kind != Origin::Kind::Loaded || source.isMany)
    return false;
  const Source &parent = *source.parent;
  return parent.element->isRecordOrTuple() && source.position < layouts.sizeOf(*parent.element) &&
         isNameable(parent, layouts);
}

/// Of an unsigned number, `n != 0` is a range.
bool comparesUnsignedWithZero(const Expr &comparison) {
  const Expr *left = comparison.operand(0);
  const Type &type = *(left->kind == ExprKind::Cast ? left->operand(0) : left)->type;
  return type.isInteger() && isUnsigned(type.scalar) && comparison.operand(1)->isInteger(0);
}

/// Whether the precondition limits the parameter in a way that the walk does not assume.
bool limitsUnseen(const Expr *formula, LocalId parameter) {
  if (formula->isBinary(Operator::And))
    return limitsUnseen(formula->operand(0), parameter) ||
           limitsUnseen(formula->operand(1), parameter);
  const bool isAssumed =
      formula->kind == ExprKind::Binary && isComparison(formula->op) &&
      (formula->op != Operator::NotEqual || comparesUnsignedWithZero(*formula)) &&
      formula->operand(0)->type->isInteger();
  const auto isOfMemory = [](const Expr &node) {
    return isExtentPredicate(node) || isSeparationPredicate(node);
  };
  return !isAssumed && !anyNode(formula, isOfMemory) &&
         anyNode(formula, [&](const Expr &node) { return node.isLocal(parameter); });
}

} // namespace

Doubts Permissions::doubtsOf(const Expr *condition) {
  if (condition->kind == ExprKind::Unary && condition->op == Operator::Not)
    return doubtsOf(condition->operand(0)).negated();
  if (condition->isBinary(Operator::And) || condition->isBinary(Operator::Or)) {
    const Doubts a = doubtsOf(condition->operand(0));
    const Doubts b = doubtsOf(condition->operand(1));
    return condition->op == Operator::And ? Doubts{a.ifTrue || b.ifTrue, a.ifFalse && b.ifFalse}
                                          : Doubts{a.ifTrue && b.ifTrue, a.ifFalse || b.ifFalse};
  }
  if (condition->kind != ExprKind::Binary || !condition->operand(0)->type->isPointer() ||
      relatesPointers(*condition)) {
    const bool isFixed = mayBeFixed(condition);
    return {isFixed, isFixed};
  }
  const Expr *tested = condition->operand(condition->operand(0)->kind == ExprKind::Null ? 1 : 0);
  Doubts ofNull{false, tested->kind == ExprKind::Null};
  if (tested->kind == ExprKind::Local) {
    // Such a local lies in memory, where it is not looked up.
    if ((*walk_.function)[tested->local].addressTaken)
      return {true, true};
    const Value pointer = walk_.flow[tested->local];
    ofNull = {walk_.flow.isNotNull(pointer), pointer.sources.empty()};
  }
  if (!ofNull.ifTrue && !ofNull.ifFalse && mayBeFixed(tested))
    return {true, true};
  return condition->op == Operator::Equal ? ofNull : ofNull.negated();
}

bool Permissions::mayBeFixed(const Expr *condition) {
  const Function &function = *walk_.function;
  return anyNode(condition, [&](const Expr &node) {
    if (node.kind == ExprKind::IsCase) {
      const Expr *root = rootOfPlace(node.operand(0));
      return root->kind == ExprKind::Construct ||
             (root->kind == ExprKind::Local && !function.isParameter(root->local) &&
              walk_.flow[root->local].parts);
    }
    return node.kind == ExprKind::Local && function.isParameter(node.local) &&
           llvm::any_of(function.contract.preconditions, [&](const Clause &clause) {
             return limitsUnseen(clause.expr, node.local);
           });
  });
}

bool Permissions::forbids(const Source &source) const {
  if (source.immutable)
    return true;
  const auto isListed = [](const Source *way) {
    return way->listedInModifies || way->listedInFrees;
  };
  if (!walk_.function->contract.modifiesClause || !source.isArgument() || isListed(&source))
    return false;
  // The contract may list the same memory under another name.
  return llvm::none_of(walk_.pointsTo.ways(), [&](const Source *way) {
    const bool isBeside = way->isArgument() && way->parameter == source.parameter;
    return isListed(way) &&
           (walk_.pointersMayBeEqual || (isBeside && way->isMany && source.parent) ||
            (!isNameable(source, walk_.layouts) &&
             (isBeside || way->kind == Origin::Kind::Unknown)));
  });
}

void Permissions::check(const Source &source, bool frees, const Site &site) {
  const Function &function = *walk_.function;
  if (!forbids(source))
    return;
  const std::string_view verb = frees ? "frees" : "writes";
  const std::string_view inCallee = frees ? "it is freed here" : "it is written here";
  if (source.immutable) {
    const std::string name = nameOf(walk_.tables, function, source).text;
    return findings_.report(Severity::Error, DiagnosticKind::Immutable, site,
                            fmt::format("{} {} {}", site.subject(), verb,
                                        name.empty()
                                            ? "an immutable buffer"
                                            : fmt::format("`{}`, which is immutable", name)),
                            {{source.range, "it is declared here"}}, inCallee);
  }
  const std::string name = nameOf(walk_.tables, function, source).text;
  findings_.report(Severity::Error, DiagnosticKind::Modifies, site,
                   fmt::format("{} {} `{}`, which the contract of `{}` does not list",
                               site.subject(), verb, name, function.name.name.view()),
                   {{*function.contract.modifiesClause,
                     frees ? fmt::format("add `frees {}` after this clause", name)
                           : fmt::format("this clause leaves out `{}`", name)}},
                   inCallee);
}

void Permissions::blameLater(const Value &pointer, LocalId parameter, const Site &site) {
  if (pointer.vague || pointer.sources.size() != 1 || !walk_.flow.reachable ||
      walk_.flow.mayBeRuledOut)
    return;
  std::vector<Diagnostic> &diagnostics = findings_.diagnostics;
  const size_t count = diagnostics.size();
  for (const Source *source : pointer.sources)
    for (const bool frees : {false, true}) {
      check(*source, frees, site);
      for (; diagnostics.size() > count; diagnostics.pop_back())
        suspicions.push_back({site.callee, parameter, frees, std::move(diagnostics.back())});
    }
}

void Permissions::blame(const Value &pointer, bool frees, const Site &site, Certainty certainty) {
  const Iterations *range = pointer.identity ? pointer.identity->takesAllIn : nullptr;
  const bool takesEach = range && walk_.flow.runsInAll(*range);
  if (!walk_.flow.reachable)
    return;
  // Which source a pointer has may depend on the same condition as whether it is written.
  const bool isChoice = !takesEach && (pointer.sources.size() > 1 || (frees && pointer.mayBeNull));
  const Certainty here = walk_.isUnconditional() ? walk_.loopsRun : Certainty::Sometimes;
  const auto isForbidden = [&](const Source *source) { return forbids(*source); };
  // After a loop, it may depend on the count of iterations, so that some source is never taken.
  const bool mayTakeEach = std::min(here, certainty) == Certainty::Always && !pointer.stale;
  const bool isSeen = certainty != Certainty::Unseen && !walk_.flow.mayBeRuledOut &&
                      (!pointer.vague || takesEach) &&
                      (!isChoice || mayTakeEach ||
                       (!pointer.mayBeNull && llvm::all_of(pointer.sources, isForbidden)));
  for (Source *source : pointer.sources) {
    Range &first = frees ? source->freedAt : source->writtenAt;
    if (!first.known())
      first = site.inCallee.known() ? site.inCallee : site.range;
    if (!isSeen)
      continue;
    Certainty &known = frees ? source->freed : source->written;
    known = std::max(known, isChoice ? Certainty::Sometimes : std::min(here, certainty));
    check(*source, frees, site);
  }
}

/// Whether the call passes on parameters that nothing restricts, so that the callee may take any of
/// its branches.
bool Permissions::forwardsAnyArguments(const Expr &call) {
  const auto isOfMemory = [](const Clause &clause) {
    return !anyNode(clause.expr, [](const Expr &node) {
      return node.type->is(Scalar::Bool) && !node.isBinary(Operator::And) &&
             !isExtentPredicate(node) && !isSeparationPredicate(node);
    });
  };
  llvm::SmallDenseSet<uint32_t, 8> passed;
  const auto isOwnParameter = [&](const Expr *operand) {
    return operand->kind == ExprKind::Local && walk_.function->isParameter(operand->local) &&
           passed.insert(indexOf(operand->local)).second;
  };
  return walk_.isUnconditional() && llvm::all_of(call.operands(), isOwnParameter) &&
         llvm::all_of(walk_.function->contract.preconditions, isOfMemory);
}

Certainty Permissions::certaintyAt(const Expr &call, const Source &way, const Reach &reach,
                                   llvm::ArrayRef<Value> arguments) {
  const auto [certainty, frees] = way.visibleChange(*call.function);
  if (certainty == Certainty::Sometimes)
    return forwardsAnyArguments(call) ? certainty : Certainty::Unseen;
  if (!frees &&
      llvm::all_of(reach.ends, [&](Term end) { return walk_.flow.atMost(end, reach.start); }))
    return Certainty::Unseen;
  // A footprint that does not grow with the count of a loop does not show that the count is 0.
  const auto grows = [](const Footprint::End &end) { return !end.term.isConstant(); };
  const bool needsZero = certainty == Certainty::UnlessEmpty;
  const auto mayEmptyLoop = [&](const Value &value) {
    return value.sources.empty() && (needsZero ? value.number.is(0) : value.number.isConstant());
  };
  const bool mayBeSkipped = certainty != Certainty::Always &&
                            llvm::any_of(arguments, mayEmptyLoop) &&
                            !(way.footprint && llvm::any_of(way.footprint->ends(), grows));
  return mayBeSkipped ? Certainty::Unseen : certainty;
}

} // namespace kc::facts
