#include "passes/optimise/loops/workers.h"

#include "passes/optimise/analysis/separation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace kc::optimisation {

using namespace core;

namespace {

using LocalSet = llvm::SmallSetVector<uint32_t, 16>;

void addMentions(Stmt *stmt, LocalSet &locals) {
  walkExprs(Block(stmt), [&](const Expr &node) {
    if (node.kind == ExprKind::Local)
      locals.insert(indexOf(node.local));
  });
}

/// The addresses that the streams replace leave behind the locals that computed them.
Block withoutUnusedLocals(Block block, LocalSet &used, Builder &builder) {
  Statements kept;
  for (Stmt *stmt : llvm::reverse(block)) {
    forEachBlock(*stmt, [&](Block &inner) { inner = withoutUnusedLocals(inner, used, builder); });
    const auto *declare = stmt->dynCast<Declare>();
    if (declare && declare->value && !used.contains(indexOf(declare->local)))
      continue;
    addMentions(stmt, used);
    kept.push_back(stmt);
  }
  std::ranges::reverse(kept);
  return builder.block(kept);
}

/// Builds the worker's body from new locals of the caller, and then moves it.
class WorkerBuilder {
public:
  WorkerBuilder(const WorkerPlan &plan, Editor &editor)
      : plan_(plan), editor_(editor), builder_(editor.builder), caller_(editor.function()),
        range_(plan.loop.range), loop_(*editor.copyLoop(plan.loop)),
        summary_(*summarise(loop_, editor)), shape_(*vectorShapeOf(loop_, summary_, editor)) {}

  Stmt *run();

private:
  struct Parameter {
    LocalId local;
    Expr *argument;
    bool isStream;
  };

  void addStreamParameters();
  void redirect(const Stream &stream, LocalId pointer);
  void countFromZero();
  void addValueParameters();
  Function &declareWorker(Renaming &renaming, const Type *result);

  const WorkerPlan &plan_;
  Editor &editor_;
  Builder &builder_;
  Function &caller_;
  Range range_;
  For &loop_;
  const LoopSummary summary_;
  const VectorShape shape_;
  LocalId iteration_{};
  Expr *count_ = nullptr;
  llvm::SmallVector<Parameter, 8> parameters_;
};

void WorkerBuilder::redirect(const Stream &stream, LocalId pointer) {
  const Linear iteration = Linear::ofValue(editor_.use(iteration_, range_));
  const Linear last = Linear::ofValue(count_).minus(Linear::of(1));
  const Linear window =
      Linear().plus(stream.stride() > 0 ? iteration : last.minus(iteration), stream.window.width);
  for (const size_t index : stream.accesses) {
    const Access &access = summary_.accesses[index];
    const Linear above = access.address.offset->minus(*stream.window.address.offset);
    Expr *start = editor_.use(pointer, range_);
    Expr *offset = window.plus(above).build(builder_, editor_.sizeType(), range_);
    Expr *&slot = *access.slot;
    if (access.kind == Access::Kind::Word) {
      slot = builder_.expr(ExprKind::Offset, start->type, range_, {start, offset});
      continue;
    }
    slot = builder_.index(start, offset, range_);
    for (const uint32_t field : access.address.fields)
      slot = builder_.field(slot, field, range_);
  }
}

void WorkerBuilder::addStreamParameters() {
  const Linear end = summary_.from->plus(Linear::ofValue(plan_.iterations));
  llvm::SmallVector<size_t> targetsFirst;
  for (const bool isWritten : {true, false})
    for (size_t i = 0; i < shape_.streams.size(); ++i)
      if (shape_.streams[i].window.isWrite == isWritten)
        targetsFirst.push_back(i);
  for (const size_t i : targetsFirst) {
    if (plan_.inPlace && plan_.inPlace->first == i)
      continue;
    const Stream &stream = shape_.streams[i];
    Expr *start = Region::of(stream.window, summary_.from, end).buildStart(builder_, range_);
    const LocalId pointer = editor_.addLocal(editor_.nameFor(*start), start->type, range_);
    parameters_.push_back({pointer, start, true});
    redirect(stream, pointer);
    if (plan_.inPlace && plan_.inPlace->second == i)
      redirect(shape_.streams[plan_.inPlace->first], pointer);
  }
}

/// The source's index survives only where it is also data.
void WorkerBuilder::countFromZero() {
  Expr *index = builder_.cast(editor_.use(iteration_, range_), loop_.from->type, range_);
  if (!loop_.from->isInteger(0))
    index = builder_.binary(Operator::Add, loop_.from, index, range_);
  caller_[loop_.index].name = {};
  editor_.prepend(builder_.stmt(Declare{range_, loop_.index, index}), loop_.body);
  LocalSet used;
  loop_ = For{range_,
              iteration_,
              builder_.integer(editor_.sizeType(), 0, range_),
              count_,
              withoutUnusedLocals(loop_.body, used, builder_),
              nullptr,
              plan_.unroll};
}

void WorkerBuilder::addValueParameters() {
  LocalSet known, mentioned;
  for (const Parameter &parameter : parameters_)
    known.insert(indexOf(parameter.local));
  Stmt *loop = &loop_;
  walkStatements(Block(loop), [&](const Stmt &stmt) {
    if (const auto local = declaredLocal(stmt))
      known.insert(indexOf(*local));
  });
  addMentions(loop, mentioned);
  for (const uint32_t local : mentioned)
    if (!known.contains(local) && !llvm::is_contained(summary_.carried, LocalId{local}))
      parameters_.push_back({LocalId{local}, editor_.use(LocalId{local}, range_), false});
}

Function &WorkerBuilder::declareWorker(Renaming &renaming, const Type *result) {
  Function &worker = editor_.addHelper(caller_, plan_.inPlace ? "_in_place" : "_apart");
  worker.effects = {.allocates = false, .external = false, .mayNotReturn = false};
  for (const Parameter &parameter : parameters_) {
    const Variable &local = caller_[parameter.local];
    renaming[indexOf(parameter.local)] = worker.addLocal({.name = local.name,
                                                          .type = local.type,
                                                          .range = range_,
                                                          .restricted = parameter.isStream});
  }
  worker.parameterCount = static_cast<uint32_t>(parameters_.size());
  worker.addLocal({.type = result, .range = range_});
  return worker;
}

Stmt *WorkerBuilder::run() {
  iteration_ = editor_.addLocal(caller_[loop_.index].name.str(), editor_.sizeType(), range_);
  Expr *iterations = builder_.cast(builder_.clone(plan_.iterations), editor_.sizeType(), range_);
  const bool fixedCount = iterations->kind == ExprKind::Integer;
  count_ = fixedCount ? iterations
                      : editor_.use(editor_.addLocal("count", editor_.sizeType(), range_), range_);
  addStreamParameters();
  if (!fixedCount)
    parameters_.push_back({count_->local, iterations, false});
  countFromZero();
  addValueParameters();

  Statements body{&loop_};
  const Type *result = builder_.types.unit();
  if (!summary_.carried.empty()) {
    const LocalId total = summary_.carried.front();
    result = caller_[total].type;
    const LocalId initial = editor_.addLocal("initial", result, range_);
    parameters_.push_back({initial, editor_.use(total, range_), false});
    body.insert(body.begin(), builder_.stmt(Declare{range_, total, editor_.use(initial, range_)}));
    body.push_back(builder_.stmt(Return{range_, editor_.use(total, range_)}));
  }

  Renaming renaming;
  Function &worker = declareWorker(renaming, result);
  worker.body = builder_.block(body);
  editor_.moveInto(worker, worker.body, renaming);

  llvm::SmallVector<Expr *, 8> arguments;
  for (const Parameter &parameter : parameters_)
    arguments.push_back(parameter.argument);
  Expr *call = builder_.call(worker, arguments, range_);
  if (summary_.carried.empty())
    return builder_.stmt(Evaluate{range_, call});
  return builder_.stmt(Assign{range_, editor_.use(summary_.carried.front(), range_), call});
}

} // namespace

Stmt *callNewWorker(const WorkerPlan &plan, Editor &editor) {
  const size_t locals = editor.function().locals.size();
  Stmt *call = WorkerBuilder(plan, editor).run();
  editor.dropLocalsFrom(locals);
  return call;
}

} // namespace kc::optimisation
