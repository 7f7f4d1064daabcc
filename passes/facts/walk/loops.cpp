// Loops. The body is walked once, for an arbitrary iteration: each local that the loop assigns
// starts with a value that covers all that it is ever given.
#include "ast/core/walk.h"
#include "passes/facts/walk/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

namespace {

bool isSubset(Sources some, Sources all) {
  return llvm::all_of(some, [&](const Source *source) { return llvm::is_contained(all, source); });
}

/// Of unsigned operands: the result is never above the first.
bool onlyShrinks(Operator op) {
  return op == Operator::Divide || op == Operator::Remainder || op == Operator::ShiftRight ||
         op == Operator::BitAnd;
}

bool isAddition(const Expr &value) {
  return value.isBinary(Operator::Add) ||
         (value.isBinary(Operator::WrappingAdd) && isUnsigned(value.type->scalar));
}

bool isSubtraction(const Expr &value) {
  return value.isBinary(Operator::Subtract) ||
         (value.isBinary(Operator::WrappingSubtract) && isUnsigned(value.type->scalar));
}

Certainty certaintyOfLoop(Term count) {
  const bool isPlain = count.isConstant() || (count.asAtom() && count.newest().place);
  return isPlain ? Certainty::UnlessEmpty : Certainty::UnlessShort;
}

/// Whether all that `wide` claims is true of `value`.
bool covers(const Value &wide, const Value &value) {
  if (value.parts && wide.parts)
    return value.parts->fields.empty() ||
           (value.parts->firstField == wide.parts->firstField &&
            std::equal(wide.parts->fields.begin(), wide.parts->fields.end(),
                       value.parts->fields.begin(), value.parts->fields.end(), covers));
  if (value.parts)
    return !wide.number.known() && llvm::all_of(value.parts->fields, [&](const Value &field) {
      return covers(wide, field);
    });
  if (wide.parts || (wide.test && wide.test != value.test))
    return false;
  if (value.sources.empty() && !wide.sources.empty())
    return wide.mayBeNull || !value.mayBeNull;
  return isSubset(value.sources, wide.sources) &&
         (!wide.number.known() || wide.number.sameAs(value.number)) &&
         (!wide.window || wide.window == value.window ||
          (wide.window->isShared && value.window && wide.window->hasSameSpan(*value.window))) &&
         (wide.sources.empty() ||
          ((wide.mayBeNull || !value.mayBeNull) && (wide.stale || !value.stale)));
}

} // namespace

/// Of `x <- x + k`, `x <- x - k` or `p <- offset(p, k)`, where no iteration changes `k`.
Term Interpreter::stepOf(const Assign &assign) {
  const Expr *value = assign.value;
  const bool subtracts = isSubtraction(*value);
  const bool isOffset = value->kind == ExprKind::Offset;
  if (assign.place->kind != ExprKind::Local ||
      !(isOffset || (value->type->isInteger() && (subtracts || isAddition(*value)))) ||
      !value->operand(0)->isLocal(assign.place->local))
    return {};
  const Expr *by = value->operand(1);
  const auto isFixed = [&](LocalId id) {
    return scopes.isVisible(id) && !(*function)[id].isMutable && !(*function)[id].addressTaken;
  };
  if (by->kind != ExprKind::Integer && !(by->kind == ExprKind::Local && isFixed(by->local)))
    return {};
  return algebra.scale(evaluate(by).number,
                       isOffset ? layouts.sizeOf(*value->type->element) : (subtracts ? -1 : 1));
}

/// A wrapping step is first assumed not to wrap. If the walk shows that from the values that the
/// assumption gives, it holds by induction on the iterations. Otherwise the walk is repeated.
bool Interpreter::assumeExact(const Assign &assign) {
  if (pointsTo.isLastResort || mayWrap_.contains(&assign) ||
      !flow[assign.place->local].number.known())
    return false;
  assumedExact_.insert(&assign);
  return true;
}

void Interpreter::checkExact(const Assign &assign, Term value) {
  const bool isExact = value.known() && !(value.asAtom() && value.newest().isWrapped);
  if (!isExact && flow.reachable && assumedExact_.contains(&assign)) {
    mayWrap_.insert(&assign);
    pointsTo.unsettled = true;
  }
}

void Interpreter::scanAssignment(const Assign &assign, Loop &loop, Nesting nesting) {
  const Expr *root = rootOfPlace(assign.place);
  if (root->kind != ExprKind::Local || !scopes.isVisible(root->local) ||
      (*function)[root->local].addressTaken)
    return;
  const auto [found, isNew] =
      loop.indexOfLocal.try_emplace(indexOf(root->local), loop.carried.size());
  if (isNew)
    loop.carried.push_back({root->local, true, true, 0, flow[root->local], {}});
  Carried &carried = loop.carried[found->second];
  carried.step = nesting == Nesting::None ? algebra.add(carried.step, stepOf(assign)) : Term();
  const Expr *value = assign.value;
  const bool isStep = root == assign.place && value->kind == ExprKind::Binary &&
                      value->type->isInteger() && value->operand(0)->isLocal(root->local) &&
                      (isUnsigned(value->type->scalar) ||
                       (value->operand(1)->kind == ExprKind::Integer &&
                        static_cast<SignedBits>(value->operand(1)->bits()) >= 0));
  bool isExact = isStep;
  if (value->isBinary(Operator::WrappingAdd)) {
    isExact = isStep && carried.step.known() && assumeExact(assign);
    carried.wraps |= !isExact;
  } else if (value->isBinary(Operator::WrappingSubtract)) {
    isExact = isStep && isSubtraction(*value) && assumeExact(assign);
    carried.step = isExact ? carried.step : Term();
  }
  carried.rises &= isExact && isAddition(*value);
  carried.falls &= isExact && (isSubtraction(*value) ||
                               (isUnsigned(value->type->scalar) && onlyShrinks(value->op)));
}

void Interpreter::scanLoop(Block block, Loop &loop, Nesting nesting) {
  const bool isNested = nesting == Nesting::InLoop;
  for (Stmt *stmt : block) {
    switch (stmt->kind) {
    case StmtKind::Assign: scanAssignment(stmt->as<Assign>(), loop, nesting); break;
    case StmtKind::Break: loop.breaks |= !isNested; break;
    case StmtKind::Continue: loop.continues |= !isNested; break;
    case StmtKind::Return:
    case StmtKind::Abort: loop.leavesFunction = true; break;
    default: break;
    }
    forEachOperand(*stmt, [&](const Expr *operand) {
      loop.leavesFunction |= anyNode(operand, [&](const Expr &node) {
        return node.kind == ExprKind::Call && tables.functions[node.function->id].mayAbort;
      });
    });
    const Nesting inside = stmt->kind == StmtKind::Scope ? Nesting::None
                           : stmt->kind == StmtKind::If  ? Nesting::InBranch
                                                         : Nesting::InLoop;
    forEachBlock(*stmt, [&](Block inner) { scanLoop(inner, loop, std::max(nesting, inside)); });
  }
}

template <typename Change>
Value Interpreter::withEachPart(Value value, Change change) {
  change(value);
  if (value.parts) {
    const auto fields = arena.copy(value.parts->fields);
    for (Value &field : fields)
      field = withEachPart(field, change);
    value.parts = arena.make<Parts>(Parts{value.parts->firstField, fields});
  }
  return value;
}

/// Gives each carried local the value that it has after so many iterations, or else one that it may
/// have in any iteration, and after any.
void Interpreter::forgetCarried(Loop &loop, Term completed) {
  for (Carried &carried : loop.carried) {
    const Type &type = *(*function)[carried.local].type;
    const Term before = carried.before.number;
    Value value;
    if (carried.step.known()) {
      value = carried.before;
      value.number = algebra.add(before, algebra.multiply(carried.step, completed));
      if (carried.wraps)
        value.number = algebra.wrapped(value.number, type);
    }
    if (value.number.known() || (carried.step.known() && type.isPointer())) {
      if (type.isInteger() && isUnsigned(type.scalar) && !carried.rises)
        flow.assumeNonNegative(value.number);
    } else if (type.isInteger() && before.known() && (carried.rises || carried.falls)) {
      value =
          algebra.valueOf(type, carried.rises ? before : Term(), carried.falls ? before : Term());
    } else if (pointsTo.isLastResort) {
      pointsTo.expose(pointsTo.sourcesIn(carried.before), Exposure::Kept);
      value = blurred(pointsTo.unknownValue(type));
    } else if (type.isPointer() || type.kind == TypeKind::Data || type.isArray()) {
      const auto more = carriedValues_.find(indexOf(carried.local));
      value = more == carriedValues_.end() ? carried.before
                                           : pointsTo.join(carried.before, more->second);
      // Most pointers that a loop assigns move, and guessing so spares a walk.
      value.number = {};
      // Each iteration may have another object.
      value = withEachPart(value, [](Value &part) {
        part.identity = nullptr;
        part.stale |= part.sources.size() > 1;
      });
    }
    carried.atHead = value;
    flow.assign(carried.local, value);
  }
}

void Interpreter::noteCarried(LocalId id, const Value &value) {
  if (loops_.empty() || (*function)[id].type->kind == TypeKind::Scalar)
    return;
  const Loop &loop = *loops_.back();
  const auto found = loop.indexOfLocal.find(indexOf(id));
  if (found == loop.indexOfLocal.end() || loop.carried[found->second].step.known())
    return;
  const Value &atHead = loop.carried[found->second].atHead;
  if (pointsTo.isLastResort)
    return pointsTo.expose(pointsTo.sourcesIn(value), Exposure::Kept);
  if (covers(atHead, value))
    return;
  Value wider = pointsTo.join(atHead, value);
  if (const auto known = carriedValues_.find(indexOf(id)); known != carriedValues_.end())
    wider = pointsTo.join(wider, known->second);
  carriedValues_[indexOf(id)] = withEachPart(wider, [](Value &part) { part.stale = true; });
  pointsTo.unsettled = true;
}

void Interpreter::enterLoop(Loop &loop, Term completed) {
  settleFields();
  forgetCarried(loop, loop.continues ? Term() : completed);
  // The enclosing loop must cover what this one starts from, and so all that it leaves.
  for (const Carried &carried : loop.carried)
    noteCarried(carried.local, carried.atHead);
  loop.firstFreed = freed_.size();
  loops_.push_back(&loop);
  memory.enterLoop();
}

void Interpreter::leaveLoop(Loop &loop) {
  memory.leaveLoop();
  loops_.pop_back();
  for (const Source *source : llvm::ArrayRef<Source *>(freed_).drop_front(loop.firstFreed))
    if (flow.status(*source).life == Life::Live)
      flow.setLife(*source, Life::Unknown);
}

/// Walks code that runs only if the condition holds, and keeps nothing that depends on the path.
template <typename Body>
void Interpreter::runAside(const Value &condition, Body &&body) {
  Fork fork(flow);
  fork.branch({}, [&] {
    flow.assume(condition, true);
    body();
    flow.reachable = false;
  });
  fork.finish([] {});
}

/// What some iteration reaches, the loop as a whole has reached.
void Interpreter::advanceToLastIteration(const Iterations &all, const Loop &loop) {
  for (const Source *way : pointsTo.ways().take_front(waysWithBits)) {
    Status status = flow.status(*way);
    if (status.reached.isConstant() || &status.reached.newest() != all.index)
      continue;
    const Term reached = all.atExtreme(status.reached, algebra);
    status.reached = reached.known() ? reached : 0;
    flow.setStatus(*way, status);
  }
  for (const auto &[way, end] : loop.reachedInSomeIteration)
    raiseReached(*way, end);
}

void Interpreter::runFor(const For &stmt) {
  const Term from = integer(stmt.from);
  const Term to = integer(stmt.to);
  const Value runs = arithmetic_.compare(Operator::Less, from, to);
  Loop loop;
  scanLoop(stmt.body, loop, Nesting::None);
  const bool jumps = loop.breaks || loop.continues;
  const Iterations *outer = runs.number.is(1) ? flow.iterations : nullptr;
  const Term index = algebra.index(from, algebra.add(to, -1), *(*function)[stmt.index].type);
  const Iterations all{&index.newest(), from, algebra.add(to, -1), outer};
  const auto iteration = [&] {
    scopes.inBlock([&] {
      declare(stmt.index, index);
      flow.iterations = jumps || loop.leavesFunction ? nullptr : &all;
      if (stmt.contract)
        for (const Clause &invariant : stmt.contract->invariants)
          contract_.assume(invariant.expr);
      inFrame(stmt.range, [&] { runBlock(stmt.body); });
    });
  };

  const Path before = flow.path;
  const llvm::SaveAndRestore<Certainty> inLoop(
      loopsRun, std::min(loopsRun, certaintyOfLoop(algebra.subtract(to, from))));
  enterLoop(loop, algebra.subtract(index, from));
  if (jumps) {
    runAside(runs, iteration);
  } else {
    // The end of the body is then the end of the last iteration.
    Fork fork(flow);
    fork.branch(runs, [&] {
      iteration();
      advanceToLastIteration(all, loop);
    });
    fork.finish([] {});
  }
  leaveLoop(loop);
  const bool isCounted = !jumps && prover.atMost(from, to, before);
  forgetCarried(loop, isCounted ? algebra.subtract(to, from) : Term());
}

/// The last iteration in which the condition holds, if it falls evenly and nothing else in it
/// changes.
Term Interpreter::lastIteration(const Value &condition, const Atom &iteration) {
  const Test *test = condition.test;
  // What the loop changes in any other way has a newer atom than the count of iterations.
  if (!test || test->kind != Test::Kind::NonNegative || !test->term.known() ||
      test->term.isConstant() || &test->term.newest() != &iteration)
    return {};
  const auto [factor, rest] = algebra.split(test->term);
  if (!factor.isConstant() || factor.constant() >= 0)
    return {};
  if (factor.is(-1))
    return rest;
  return rest.isConstant() ? algebra.quotient(rest, algebra.scale(factor, -1)) : Term();
}

void Interpreter::runWhile(const While &stmt) {
  effects_.mayNotReturn = true;
  const llvm::SaveAndRestore<unsigned> inBranch(openBranches, openBranches + 1);
  Loop loop;
  scanLoop(stmt.header, loop, Nesting::None);
  const bool headerJumps = loop.breaks || loop.continues;
  scanLoop(stmt.body, loop, Nesting::None);
  const Term completed = algebra.opaque({0, INT64_MAX});
  const bool runsToEnd = !loop.breaks && !loop.continues && !loop.leavesFunction;
  const auto iterations = [&] {
    scopes.inBlock([&] {
      if (stmt.contract)
        for (const Clause &invariant : stmt.contract->invariants)
          contract_.assume(invariant.expr);
      for (Stmt *inner : stmt.header)
        run(*inner);
      const Value condition = evaluate(stmt.condition);
      const Iterations all{&completed.newest(), 0, lastIteration(condition, completed.newest()),
                           nullptr};
      runAside(condition, [&] {
        // A loop that counts towards a fixed limit is as certain as a `for`.
        const llvm::SaveAndRestore<unsigned> noBranch(openBranches,
                                                      openBranches - (all.last.known() ? 1 : 0));
        const llvm::SaveAndRestore<Certainty> inLoop(
            loopsRun, std::min(loopsRun, certaintyOfLoop(algebra.add(all.last, 1))));
        flow.mayBeRuledOut |= permissions_.doubtsOf(stmt.condition).ifTrue;
        flow.iterations = runsToEnd && all.last.known() ? &all : nullptr;
        inFrame(stmt.range, [&] { runBlock(stmt.body); });
      });
      flow.assume(condition, false);
    });
  };

  enterLoop(loop, completed);
  flow.iterations = nullptr;
  if (loop.breaks || headerJumps) {
    runAside({}, iterations);
    leaveLoop(loop);
    forgetCarried(loop, {});
  } else {
    // The loop ends in the one iteration whose test fails, and what is known there stays true.
    iterations();
    leaveLoop(loop);
  }
}

} // namespace kc::facts
