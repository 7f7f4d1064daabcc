// Initialisers count as running in source order, each after those that it reads. One is folded when
// running it at compile time instead cannot be noticed.
#include "passes/eval/fold_globals.h"

#include "ast/core/walk.h"
#include "passes/eval/arithmetic.h"
#include "passes/eval/constant_writer.h"
#include "passes/eval/constants.h"
#include "passes/eval/start_up.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::eval {
namespace {

using namespace core;

/// The most to spend on a buffer that may never be made.
constexpr Bits mostBytesInVain = 64 << 10;

/// The value of a body that is one Return.
Expr *soleResult(const Function &function) {
  const Return *exit = function.body.size() == 1 ? function.body[0]->dynCast<Return>() : nullptr;
  return exit ? exit->value : nullptr;
}

/// The static buffer that every run of an initialiser gives as its result.
Allocate *resultBuffer(const Function &initializer) {
  size_t exits = 0;
  walkStatements(initializer.body, [&](const Stmt &s) { exits += s.kind == StmtKind::Return; });
  const Return *exit = exits == 1 ? initializer.body.back()->dynCast<Return>() : nullptr;
  const Expr *result = exit ? exit->value : nullptr;
  for (Stmt *stmt : llvm::reverse(initializer.body)) {
    if (!result || result->kind != ExprKind::Local || initializer[result->local].isMutable)
      break;
    if (declaredLocal(*stmt) != result->local)
      continue;
    if (auto *buffer = stmt->dynCast<Allocate>())
      return buffer->storage == Storage::Static ? buffer : nullptr;
    result = stmt->kind == StmtKind::Declare ? stmt->as<Declare>().value : nullptr;
  }
  return nullptr;
}

/// Also by making the initialiser of a later global run first.
bool mayWriteOtherGlobals(const Function &initializer, const Global &own) {
  bool writes = false;
  walkStatements(initializer.body, [&](const Stmt &stmt) {
    writes |= stmt.kind == StmtKind::Blit || stmt.kind == StmtKind::Fill ||
              stmt.kind == StmtKind::Wipe ||
              (stmt.kind == StmtKind::Assign && stmt.as<Assign>().place->kind != ExprKind::Local);
  });
  walkExprs(initializer.body, [&](const Expr &expr) {
    writes |= expr.isCall() || expr.kind == ExprKind::FunctionAddress ||
              (expr.kind == ExprKind::Global && expr.global->id > own.id);
  });
  return writes;
}

bool canChange(const Allocation &allocation) {
  const Global *global = allocation.global;
  if (!global)
    return false;
  if (allocation.isVariable)
    return global->variable.isMutable || global->variable.addressTaken;
  return !global->immutableElements && global->variable.type->pointer != PointerKind::Immutable;
}

/// A macro is evaluated again at each use, so the program must not be able to change what it reads.
bool canBeMacro(const Expr *value, const Program &program) {
  return !anyNode(value, [&](const Expr &node) {
    if (node.kind == ExprKind::Global)
      return !node.global->isExternal &&
             (node.global->variable.isMutable || node.global->variable.addressTaken);
    if (node.kind == ExprKind::Index)
      return !program.isImmutable(*node.operand(0)->type);
    return node.isCall();
  });
}

/// A division or a shift in a constant for the C compiler that has no result on any target.
std::optional<Fault> findUndefinedOperation(Expr *constant) {
  try {
    walkExpr(constant, [](const Expr &node) {
      const bool mayFault =
          node.kind == ExprKind::Binary &&
          (node.op == Operator::Divide || node.op == Operator::Remainder || isShift(node.op));
      if (mayFault && node.operand(1)->kind == ExprKind::Integer)
        applyBinary(node.op, node.type->scalar, Value::ofInteger(0),
                    Value::ofInteger(node.operand(1)->bits()), node.range);
    });
  } catch (Fault &fault) {
    return std::move(fault);
  }
  return std::nullopt;
}

/// Finds what a proof must still see of a run that is known to finish.
class ContractChecker : Observer {
public:
  std::optional<Fault> check(llvm::function_ref<Outcome(Evaluator &)> run) {
    unknown_.reset();
    const std::optional<Fault> breach = run(evaluator_).fault;
    if (breach && breach->cause == Fault::Cause::Error)
      return Fault::undecided(breach->range, breach->message);
    return unknown_;
  }

private:
  void needing(const Global &global, Range range) override {
    if (global.isExternal || global.initializer || global.isIfDef())
      unknown_ = Fault::undecided(range, "a contract reads a global whose value is not yet known");
  }

  Evaluator evaluator_{{.portable = true, .checkContracts = true}, this};
  std::optional<Fault> unknown_;
};

class Folder : Observer {
public:
  Folder(Program &program, Context &context, bool forProof)
      : program_(program), context_(context), builder_(program.types, program.arenas.add()),
        evaluator_({.portable = true}, this), writer_(program, context, builder_, evaluator_),
        states_(program.globals.size(), State::Waiting),
        incomplete_(context.diagnostics.hasErrors()) {
    if (forProof)
      checker_.emplace();
  }

  void run() {
    for (size_t id = 0; id < states_.size(); ++id)
      fold(*program_.globals[id]);
    othersMayHaveWritten_ = true;
    for (const auto &function : program_.functions)
      if (function->kind == FunctionKind::Defined) {
        Constants constants = constantsOf(*function, *function);
        foldCounts(function->body, true, *function, constants);
      }
    if (!deferred_.empty())
      addStartUp(deferred_, program_, context_, builder_);
  }

private:
  enum class State : uint8_t { Waiting, Running, Known, Unknown };

  void needing(const Global &global, Range range) override {
    if (global.id >= states_.size())
      return;
    if (states_[global.id] == State::Running)
      throw Fault::error(
          DiagnosticKind::Initializer, range,
          fmt::format("the value of `{}` depends on itself", global.name.name.view()));
    fold(*program_.globals[global.id]);
    if (states_[global.id] == State::Unknown)
      throw Fault::undecided(range, fmt::format("the value of `{}` is not known at compile time",
                                                global.name.name.view()));
  }

  void accessing(const Access &access) override {
    const Allocation &allocation = *evaluator_.memory().find(access.pointer);
    if (allocation.global && access.kind != Access::Kind::Read)
      throw Fault::undecided(access.range, "it writes another global");
    if ((othersMayHaveWritten_ || inTable_) && canChange(allocation))
      throw Fault::undecided(access.range, "it reads a global that may have been written");
  }

  void fold(Global &global) {
    if (states_[global.id] != State::Waiting)
      return;
    states_[global.id] = State::Running;
    const llvm::SaveAndRestore table(inTable_, global.initializer && global.initializer->generated);
    const bool known =
        global.value || (global.initializer && (takeLiteral(global) || runInitializer(global)));
    states_[global.id] = known ? State::Known : State::Unknown;
    if (known && global.initializer)
      dropInitializer(global);
  }

  static void dropInitializer(Global &global) {
    std::exchange(global.initializer, nullptr)->body = {};
    global.isExternal = !global.value && !global.variable.type->isUnit();
  }

  /// Most buffers are written as their value already, and some are very long.
  bool takeLiteral(Global &global) {
    const Function &initializer = *global.initializer;

    Allocate *buffer = initializer.body.size() == 2 ? resultBuffer(initializer) : nullptr;
    if (buffer && buffer->fill)
      foldCount(*buffer, constantsOf(initializer, global).findCheaply(buffer->count));
    if (buffer && buffer->count->kind == ExprKind::Integer && hasLiteralContents(*buffer) &&
        canBeArray(global, *initializer[buffer->local].type)) {
      global.value = contentsOf(*buffer, initializer);
      global.isArray = true;
    }
    return global.value != nullptr;
  }

  static bool hasLiteralContents(const Allocate &buffer) {
    return (!buffer.fill || isLiteral(buffer.fill)) && llvm::all_of(buffer.elements, isLiteral);
  }

  /// `buffer.count` is a literal.
  Expr *contentsOf(const Allocate &buffer, const Function &function) {
    const Type *element = function[buffer.local].type->element;
    if (buffer.count->bits() > limits::arrayLength)
      context_.diagnostics.error(
          DiagnosticKind::Limit, buffer.range,
          fmt::format("a static buffer has from 0 to {} elements", limits::arrayLength));
    const Type *type = program_.types.array(element, static_cast<uint64_t>(buffer.count->bits()));
    if (!buffer.elements.empty())
      return builder_.expr(ExprKind::ArrayValue, type, buffer.range, buffer.elements);
    Expr *fill =
        buffer.fill ? buffer.fill : builder_.expr(ExprKind::Undefined, element, buffer.range);
    return builder_.expr(ExprKind::ArrayRepeat, type, buffer.range, {fill});
  }

  /// Contracts are checked in a second run, since what a formula reads must not be folded early.
  Outcome evaluate(llvm::function_ref<Outcome(Evaluator &)> run) {
    Outcome outcome = run(evaluator_);
    if (!outcome.fault && checker_)
      outcome.fault = checker_->check(run);
    return outcome;
  }

  bool runInitializer(Global &global) {
    Outcome outcome = evaluate([&](Evaluator &by) { return by.call(*global.initializer); });
    try {
      if (!outcome.fault && !global.variable.type->isUnit())
        writer_.define(global, outcome.value);
    } catch (Fault &fault) {
      outcome.fault = std::move(fault);
    }
    if (!outcome.fault)
      return true;
    if (outcome.fault->cause == Fault::Cause::Undecided) {
      leaveToC(global, *outcome.fault);
    } else {
      report(*outcome.fault, global);
      dropInitializer(global);
    }
    return false;
  }

  void report(const Fault &fault, const Declaration &owner) {
    // What follows from one failure, or from running out of steps, is not worth a second error.
    if (fault.cause == Fault::Cause::Limit && std::exchange(passedLimit_, true))
      return;
    incomplete_ = true;
    const bool aborted = fault.cause == Fault::Cause::Abort;
    std::vector<Note> notes;
    if (!owner.range.contains(fault.range.begin) && fault.range != owner.nameRange)
      notes.push_back(
          {owner.nameRange, fmt::format("`{}` is defined here", owner.name.name.view())});
    context_.diagnostics.error(aborted ? DiagnosticKind::Initializer : fault.kind, fault.range,
                               fmt::format("cannot compute `{}`: {}{}", owner.name.name.view(),
                                           aborted ? "it aborts: " : "", fault.message),
                               std::move(notes));
  }

  void requireConstant(Range range, std::string_view what, const Fault &why) {
    if (incomplete_)
      return;
    std::vector<Note> notes;
    if (why.range.known())
      notes.push_back({why.range, why.message});
    context_.diagnostics.error(DiagnosticKind::Initializer, range,
                               fmt::format("{} must be computable at compile time", what),
                               std::move(notes));
  }

  Expr *compute(const Expr &expr, const Declaration &owner) {
    const Outcome outcome = evaluate([&](Evaluator &by) { return by.evaluateClosed(expr); });
    try {
      return outcome.fault ? nullptr : writer_.write(outcome.value, *expr.type, owner);
    } catch (const Fault &) {
      return nullptr;
    }
  }

  /// New buffers are named after `owner`.
  Constants constantsOf(const Function &function, const Declaration &owner) {
    return {function, builder_, [this, &owner](const Expr &expr) { return compute(expr, owner); }};
  }

  /// For an initialiser that the evaluator cannot finish.
  void leaveToC(Global &global, const Fault &why) {
    Function &initializer = *global.initializer;
    othersMayHaveWritten_ |= mayWriteOtherGlobals(initializer, global);
    Constants constants = constantsOf(initializer, global);
    Expr *result = soleResult(initializer);
    global.value = result ? constants.find(result) : nullptr;
    if (const auto fault = global.value ? findUndefinedOperation(global.value) : std::nullopt)
      report(*fault, global);
    const bool isMacro = global.attributes.has(AttributeKind::Macro);
    if (isMacro && !global.value && result && canBeMacro(result, program_))
      global.value = result;
    if (isMacro && !global.value)
      requireConstant(global.nameRange, "a macro", why);
    if (global.value || isMacro)
      return dropInitializer(global);

    const Allocate *own = resultBuffer(initializer);
    const bool onlyMakesBuffer = own && initializer.body.size() == 2;
    moveBuffers(initializer.body, {global, constants, own, why});
    if (onlyMakesBuffer && global.isArray && initializer.body.size() == 2)
      return dropInitializer(global);
    deferred_.push_back(&global);
  }

  struct Deferral {
    Global &global;
    Constants &constants;
    const Allocate *own;
    const Fault &why;
    /// The statements are in a branch, a loop or a scope.
    bool isNested = false;
  };

  void moveBuffers(Block &block, const Deferral &deferral) {
    llvm::SmallVector<Stmt *> statements;
    Deferral nested = deferral;
    nested.isNested = true;
    for (Stmt *stmt : block) {
      forEachBlock(*stmt, [&](Block &inner) { moveBuffers(inner, nested); });
      auto *buffer = stmt->dynCast<Allocate>();
      if (buffer && buffer->storage == Storage::Static)
        moveBuffer(*buffer, deferral, statements);
      else
        statements.push_back(stmt);
    }
    block = builder_.block(statements);
  }

  /// Makes an array global of a buffer in a start-up initialiser, which stores what is no constant.
  void moveBuffer(Allocate &buffer, const Deferral &deferral, llvm::SmallVectorImpl<Stmt *> &out) {
    Global &owner = deferral.global;
    const Function &initializer = *owner.initializer;
    const Type *type = initializer[buffer.local].type;
    const Range range = buffer.range;
    Expr *count = deferral.constants.find(buffer.count);
    // A branch may never run, so its buffer is no reason to refuse the program.
    const bool isTooLong = (owner.extracted || deferral.isNested) && count &&
                           count->kind == ExprKind::Integer && count->bits() > limits::arrayLength;
    if (isTooLong || !foldCount(buffer, count)) {
      if (!owner.extracted && !isTooLong)
        requireConstant(buffer.count->range, "the length of a global's buffer", deferral.why);
      return moveToHeap(buffer, initializer, out);
    }
    const bool isOwn = &buffer == deferral.own && canBeArray(owner, *type) &&
                       (isWritable(owner.variable.type->pointer) || !isWritable(type->pointer));
    Global &array = isOwn ? owner : writer_.addBuffer(owner, type);
    out.push_back(builder_.stmt(Declare{range, buffer.local, builder_.global(array, range)}));
    const size_t firstStore = out.size();
    // Nor should a long buffer in a branch have each of its elements written out in the C.
    const bool fillsLate =
        deferral.isNested && isWritable(type->pointer) &&
        buffer.count->bits() > mostBytesInVain / evaluator_.layout().sizeOf(*type->element);
    storeContents(buffer, initializer, deferral.constants, fillsLate, out);
    if (out.size() > firstStore && (array.immutableElements || !isWritable(type->pointer))) {
      requireConstant(range, "the contents of an `ibuf`", deferral.why);
      // Or they would be reported again, as writes to it.
      out.resize(firstStore);
    }
    array.value = contentsOf(buffer, initializer);
    array.isArray = true;
  }

  /// F* gives an eternal buffer any length, and takes its allocation never to fail.
  void moveToHeap(Allocate &buffer, const Function &function, llvm::SmallVectorImpl<Stmt *> &out) {
    const Range range = buffer.range;
    buffer.storage = Storage::Heap;
    Expr *start = builder_.local(function, buffer.local, range);
    Expr *null = builder_.expr(ExprKind::Null, start->type, range);
    const Branch failed{builder_.binary(Operator::Equal, start, null, range),
                        builder_.block({builder_.stmt(Abort{range, "out of memory"})})};
    out.push_back(&buffer);
    out.push_back(builder_.stmt(If{range, *builder_.arena.make<Branch>(failed), {}}));
  }

  /// Leaves only constants in the buffer's contents, and adds a store for each other part.
  void storeContents(Allocate &buffer, const Function &function, Constants &constants,
                     bool fillsLate, llvm::SmallVectorImpl<Stmt *> &out) {
    const Range range = buffer.range;
    const auto start = [&] { return builder_.local(function, buffer.local, range); };
    const auto keepConstant = [&](Expr *&part) {
      Expr *constant = fillsLate && &part == &buffer.fill ? nullptr : constants.find(part);
      Expr *original = std::exchange(
          part, constant ? constant : builder_.expr(ExprKind::Undefined, part->type, range));
      return constant ? nullptr : original;
    };
    if (Expr *value = buffer.fill ? keepConstant(buffer.fill) : nullptr)
      out.push_back(builder_.stmt(Fill{range, start(), value, builder_.clone(buffer.count)}));
    for (size_t i = 0; i < buffer.elements.size(); ++i)
      if (Expr *value = keepConstant(buffer.elements[i])) {
        Expr *index = builder_.integer(program_.types.scalar(Scalar::U32), i, range);
        out.push_back(builder_.stmt(Assign{range, builder_.index(start(), index, range), value}));
      }
  }

  static bool foldCount(Allocate &buffer, Expr *count) {
    if (!count || count->kind != ExprKind::Integer)
      return false;
    buffer.count = count;
    return true;
  }

  /// C has no constant variables, so a count that names one would make a variable-length array.
  /// But C may reserve an array of a fixed length on entry to the function, so a large one stays
  /// variable unless every call reaches it. The result says whether every call gets past the block.
  bool foldCounts(Block block, bool isReached, const Function &function, Constants &constants) {
    bool goesOn = true;
    for (Stmt *stmt : block) {
      const bool isAlways = isReached && goesOn;
      if (auto *buffer = stmt->dynCast<Allocate>(); buffer && buffer->storage == Storage::Stack) {
        Expr *count = constants.findCheaply(buffer->count);
        const uint32_t size = evaluator_.layout().sizeOf(*function[buffer->local].type->element);
        if (count && count->kind == ExprKind::Integer &&
            (isAlways || count->bits() <= mostBytesInVain / size))
          buffer->count = count;
      }
      goesOn &= stmt->kind != StmtKind::Return && stmt->kind != StmtKind::Abort;
      forEachBlock(*stmt, [&](Block inner) {
        goesOn &= foldCounts(inner, isAlways && stmt->kind == StmtKind::Scope, function, constants);
      });
    }
    return goesOn;
  }

  Program &program_;
  Context &context_;
  Builder builder_;
  Evaluator evaluator_;
  std::optional<ContractChecker> checker_;
  ConstantWriter writer_;
  /// By id, for the globals of the source.
  std::vector<State> states_;
  std::vector<Global *> deferred_;
  /// Something that runs before this point is left to the C, and may write globals.
  bool othersMayHaveWritten_ = false;
  /// The global being folded is an `icreateL` in a function, which may run at any time.
  bool inTable_ = false;
  /// After an error, parts of the program are missing, and so seem unknown.
  bool incomplete_;
  bool passedLimit_ = false;
};

} // namespace
} // namespace kc::eval

void kc::foldGlobals(core::Program &program, Context &context, bool forProof) {
  eval::Folder(program, context, forProof).run();
}
