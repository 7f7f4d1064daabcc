// An If, as `if`, as `switch`, or as `#if`.
#include "ast/core/walk.h"
#include "codegen/translate/statements.h"

namespace kc::codegen {

using namespace core;

namespace {

/// The cases of a `switch`, as far as the conditions so far make one.
class CaseCollector {
public:
  /// Adds the tests in a condition: IsCase nodes, or the literals that are compared.
  bool add(const Expr &condition, llvm::SmallVectorImpl<const Expr *> &tests) {
    if (condition.isBinary(Operator::Or))
      return add(*condition.operand(0), tests) && add(*condition.operand(1), tests);
    const bool isOfNumber = condition.isBinary(Operator::Equal) &&
                            condition.operand(1)->kind == ExprKind::Integer &&
                            isSwitchable(*condition.operand(0));
    if (!isOfNumber && condition.kind != ExprKind::IsCase)
      return false;
    const Expr *tested = condition.operand(0);
    if (subject ? !sameExpr(subject, tested) : containsCall(tested))
      return false;
    subject = tested;
    tests.push_back(isOfNumber ? condition.operand(1) : &condition);
    const Bits key = isOfNumber ? condition.operand(1)->bits() : condition.member;
    return seen_.insert({static_cast<uint64_t>(key), 0}).second;
  }

  const Expr *subject = nullptr;

private:
  /// Compilers warn of a label outside the type that a cast widens.
  static bool isSwitchable(const Expr &expr) {
    return expr.type->isInteger() && widthOf(expr.type->scalar) <= 64 &&
           expr.kind != ExprKind::Integer && expr.kind != ExprKind::Cast;
  }

  /// The second of each pair keeps the keys apart from those that the set reserves.
  llvm::SmallDenseSet<std::pair<uint64_t, unsigned>, 16> seen_;
};

/// Whether it has a Break that a `switch` would take for its own.
bool breaksLoop(Block block) {
  return llvm::any_of(block, [](const Stmt *stmt) {
    bool found = stmt->kind == StmtKind::Break;
    if (stmt->kind == StmtKind::If || stmt->kind == StmtKind::Scope)
      forEachBlock(*stmt, [&](Block inner) { found = found || breaksLoop(inner); });
    return found;
  });
}

/// The conjuncts of `condition` that follow `first`.
c::Expr restOf(const Expr &condition, const Expr *first, Expressions &expressions, c::Tree &tree) {
  if (&condition == first)
    return nullptr;
  const c::Expr earlier = restOf(*condition.operand(0), first, expressions, tree);
  const c::Expr last = expressions.value(*condition.operand(1));
  return earlier ? tree.infix(c::infix::logicalAnd, earlier, last) : last;
}

} // namespace

void Statements::writeBranches(llvm::ArrayRef<Branch> branches, Block otherwise, Ending ending) {
  if (writeSwitch(branches, otherwise))
    return;
  bool isOpen = false;
  for (size_t i = 0; i < branches.size(); ++i) {
    const Branch &branch = branches[i];
    if (ifdef::leadingCondition(*branch.condition)) {
      if (isOpen) {
        out_.outdent();
        out_.open("} else {");
      }
      writePreprocessed(branches.drop_front(i), otherwise, ending);
      return isOpen ? out_.close() : void();
    }
    if (isOpen)
      out_.outdent();
    out_.open(isOpen ? "} else if (" : "if (", expressions_.value(*branch.condition), ") {");
    const bool isLast = i + 1 == branches.size() && otherwise.empty();
    // Where a branch does not come back, the rest needs no `else`.
    const bool standsAlone = !isOpen && !isLast && !fallsThrough(branch.body);
    writeNested(branch.body, standsAlone ? Ending::GoesOn : ending);
    isOpen = !standsAlone;
    if (standsAlone)
      out_.close();
  }
  if (!isOpen)
    return write(otherwise, ending);
  if (!otherwise.empty()) {
    out_.outdent();
    out_.open("} else {");
    writeNested(otherwise, ending);
  }
  out_.close();
}

bool Statements::writeSwitch(llvm::ArrayRef<Branch> branches, Block otherwise) {
  constexpr size_t fewestBranches = 3;
  if (branches.size() + (otherwise.empty() ? 0 : 1) < fewestBranches)
    return false;
  CaseCollector cases;
  std::vector<llvm::SmallVector<const Expr *, 1>> tests(branches.size());
  for (size_t i = 0; i < branches.size(); ++i)
    if (!cases.add(*branches[i].condition, tests[i]) || breaksLoop(branches[i].body))
      return false;
  const DataType *data = cases.subject->type->data;
  if (breaksLoop(otherwise) || (data && !target_.layouts[*data].hasTag()))
    return false;

  out_.line("switch (",
            data ? expressions_.tag(*cases.subject) : expressions_.value(*cases.subject), ") {");
  for (size_t i = 0; i < branches.size(); ++i) {
    llvm::SmallVector<c::Expr, 1> labels;
    for (const Expr *test : tests[i])
      labels.push_back(tree_.labelled("case ", data ? expressions_.tagConstant(*data, test->member)
                                                    : expressions_.converted(*test)));
    writeCase(labels, branches[i].body);
  }
  writeCase(tree_.atom("default"), otherwise);
  out_.line("}");
  return true;
}

void Statements::writeCase(llvm::ArrayRef<c::Expr> labels, Block body) {
  // A label cannot stand before a declaration, nor jump into the scope of one.
  const bool needsBraces = llvm::any_of(body, [](const Stmt *stmt) {
    return stmt->kind == StmtKind::If || stmt->kind == StmtKind::Comment ||
           (declaredLocal(*stmt) && stmt->kind != StmtKind::For);
  });
  for (const c::Expr label : labels.drop_back())
    out_.line({}, label, ":");
  out_.open({}, labels.back(), needsBraces ? ": {" : ":");
  writeNested(body, Ending::GoesOn);
  if (fallsThrough(body))
    out_.line("break;");
  if (needsBraces)
    out_.close();
  else
    out_.outdent();
}

/// A local that only one configuration reads must not be unused in the others.
void Statements::mentionOuterLocals(Expr *expr) {
  walkExpr(expr, [&](const Expr &node) {
    if (node.kind == ExprKind::Local && !work_.locals.nameOf(node.local).empty() &&
        !work_.locals.isRead(node.local) && !work_.locals.isUnset(node.local))
      out_.statement(tree_.prefix("(void)", expressions_.value(node)));
  });
}

void Statements::mentionOuterLocals(Block block) {
  walkStatements(block, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) { mentionOuterLocals(operand); });
  });
}

void Statements::writePreprocessed(llvm::ArrayRef<Branch> branches, Block otherwise,
                                   Ending ending) {
  for (const Branch &branch : branches) {
    mentionOuterLocals(branch.condition);
    mentionOuterLocals(branch.body);
  }
  mentionOuterLocals(otherwise);
  const auto writeRest = [&] {
    if (branches.empty())
      write(otherwise, ending);
    else
      writeBranches(branches, otherwise, ending);
  };
  if (ifdef::isCondition(*branches.front().condition)) {
    // With no braces around them, the names of all sides stay in scope.
    for (bool isFirst = true; !branches.empty() && ifdef::isCondition(*branches.front().condition);
         isFirst = false) {
      const c::Expr test = preprocessorCondition(work_, *branches.front().condition);
      out_.directive(isFirst ? "#if " : "#elif ", test);
      isFirst ? work_.top.openIf(test) : work_.top.openElseIf(test);
      write(branches.front().body, ending);
      branches = branches.drop_front();
    }
    if (!branches.empty() || !otherwise.empty()) {
      out_.directive("#else");
      work_.top.openElse();
      writeRest();
    }
    work_.top.closeIf();
    return out_.directive("#endif");
  }
  const Branch &first = branches.front();
  branches = branches.drop_front();
  const bool hasRest = !branches.empty() || !otherwise.empty();
  const Expr *known = ifdef::leadingCondition(*first.condition);
  const c::Expr test = preprocessorCondition(work_, *known);
  out_.directive("#if ", test);
  work_.top.openIf(test);
  out_.open("if (", restOf(*first.condition, known, expressions_, tree_), ") {");
  writeNested(first.body, ending);
  out_.close(hasRest ? "} else" : "}");
  out_.directive("#endif");
  work_.top.closeIf();
  if (!hasRest)
    return;
  out_.open("{");
  const size_t entered = work_.locals.enter();
  writeRest();
  work_.locals.leave(entered);
  out_.close();
}

} // namespace kc::codegen
