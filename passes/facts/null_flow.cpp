// Nulls flow along a graph that ignores the order of statements. Its nodes are the variables and
// fields, and one for each pointer type, which stands for all buffer elements of that type and for
// what goes through a function pointer. The walk has removed the uses that it shows not to be null.
#include "passes/facts/null_flow.h"

#include "ast/core/walk.h"
#include "passes/facts/model/naming.h"

namespace kc::facts {

using namespace core;

namespace {

class NullFlow {
public:
  explicit NullFlow(const ProgramFacts &tables) : tables_(tables) {}

  void scan(const FunctionFacts &facts) {
    const Function &function = *(function_ = facts.function);
    notNull_.clear();
    notNull_.insert(facts.notNull.begin(), facts.notNull.end());
    if (!function.hasBody())
      scanExternal(facts);
    else if (tables_.unknownCallers[function.id])
      scanArgumentsFromC(facts);
    if (function.addressTaken)
      for (uint32_t i = 0; i <= function.parameterCount; ++i)
        shareWithMemory(function.locals[i]);
    walkStatements(function.body, [&](const Stmt &stmt) { scan(stmt); });
    for (const Expr *arithmetic : facts.offsets) {
      const Expr &moved =
          arithmetic->kind == ExprKind::AddressOf ? *arithmetic->operand(0) : *arithmetic;
      flow(moved.operand(0), arithmetic);
    }
  }

  void scan(const Global &global) {
    if (global.isExternal || (global.variable.isMutable && tables_.isNamedByC(global)))
      takeFromC(&global.variable, *global.variable.type);
    else if (tables_.isNamedByC(global) && !global.immutableElements)
      takeContentsFromC(*global.variable.type);
    if (!global.value)
      return;
    walkExpr(global.value, [&](const Expr &node) { scan(node); });
    flow(global.value, &global.variable);
  }

  void solve() {
    llvm::SmallVector<Node> pending{null};
    while (!pending.empty())
      if (const Node next = pending.pop_back_val(); reached_.insert(next).second)
        pending.append(edges_.lookup(next));
  }
  bool reaches(const Expr *arithmetic) const { return reached_.contains(arithmetic); }

private:
  /// A Variable, the element Type of a pointer, or the Expr of some arithmetic.
  using Node = const void *;
  static constexpr Node null = nullptr;

  static Node memoryOf(const Type &pointer) { return pointer.element; }

  Node nodeOf(const Expr &place) const {
    switch (place.kind) {
    case ExprKind::Local: return &(*function_)[place.local];
    case ExprKind::Global: return &place.global->variable;
    case ExprKind::Field: return &place.field();
    case ExprKind::Call: return &place.function->result();
    default: return memoryOf(*place.type);
    }
  }

  void shareWithMemory(Node variable, const Type &type) {
    if (!type.isPointer())
      return;
    edges_[variable].push_back(memoryOf(type));
    edges_[memoryOf(type)].push_back(variable);
  }
  void shareWithMemory(const Variable &variable) { shareWithMemory(&variable, *variable.type); }

  /// The function may be written in C.
  bool callsUnknown(const Expr &node) const {
    return node.kind == ExprKind::CallIndirect && tables_.directCalls.count(&node) == 0;
  }
  /// No edge shows where such a pointer is from.
  bool comesFromElsewhere(const Expr &pointer) const {
    return callsUnknown(pointer) ||
           (pointer.kind == ExprKind::Cast && !pointer.operand(0)->type->isPointer()) ||
           (pointer.kind == ExprKind::Field && pointer.operand(0)->type->isUnion());
  }

  void flow(const Expr *value, Node to) {
    if (!value || !value->type->isPointer() || notNull_.contains(value))
      return;
    if (comesFromElsewhere(*value))
      return edges_[null].push_back(to);
    switch (value->kind) {
    case ExprKind::Null: return edges_[null].push_back(to);
    case ExprKind::Conditional: flow(value->operand(1), to); return flow(value->operand(2), to);
    case ExprKind::AddressOf:
      if (value->operand(0)->kind == ExprKind::Index)
        flow(value->operand(0)->operand(0), to);
      return;
    case ExprKind::Cast:
    case ExprKind::Offset:
    case ExprKind::Slice: return flow(value->operand(0), to);
    case ExprKind::Decay:
    case ExprKind::Undefined: return;
    default: edges_[nodeOf(*value)].push_back(to);
    }
  }
  void store(const Expr *value) {
    if (value)
      flow(value, memoryOf(*value->type));
  }

  /// C code sets this, and all that it leads to, and may give null for any empty buffer.
  void takeFromC(Node holder, const Type &type) {
    if (type.isPointer())
      edges_[null].push_back(holder);
    takeContentsFromC(type);
  }
  void takeContentsFromC(const Type &outer) {
    llvm::SmallVector<const Type *> pending{&outer};
    while (!pending.empty()) {
      const Type &type = *pending.pop_back_val();
      if (!takenFromC_.insert(&type).second)
        continue;
      if (type.isPointer() || type.isArray()) {
        if (type.element->isPointer())
          edges_[null].push_back(memoryOf(*type.element));
        pending.push_back(type.element);
      } else if (type.data && tables_.isNamedByC(*type.data)) {
        for (const Variable &field : type.data->fields) {
          edges_[null].push_back(&field);
          pending.push_back(field.type);
        }
      }
    }
  }

  /// The elements may be written as bytes, which can make any pointer in them null.
  void takeAsBytes(const Type &pointer) {
    if (!takenAsBytes_.insert(pointer.element).second)
      return;
    takeContentsFromC(pointer);
    contains(*pointer.element, [&](const Type &part) {
      if (part.isPointer())
        edges_[null].push_back(memoryOf(part));
      else if (part.data)
        for (const Variable &field : part.data->fields)
          edges_[null].push_back(&field);
      return false;
    });
  }

  void scanExternal(const FunctionFacts &facts) {
    const auto isNotEmpty = [&](const StatedExtent &extent) {
      return extent.pointer()->isLocal(function_->resultId()) &&
             extent.guard.kind == Guard::Kind::Always &&
             extent.count()->kind == ExprKind::Integer &&
             static_cast<SignedBits>(extent.count()->bits()) > 0;
    };
    const Variable &result = function_->result();
    if (llvm::none_of(function_->contract.normal->onExit.extents, isNotEmpty))
      edges_[null].push_back(&result);
    takeContentsFromC(*result.type);
    for (const Source *way : facts.ways)
      if (way->pointerType && way->use.writes)
        takeContentsFromC(*way->pointerType);
  }

  /// The ways are the pointers that the call uses, but for those that the walk does not follow.
  void scanArgumentsFromC(const FunctionFacts &facts) {
    // C may write what it is given, while the program still holds it.
    takeContentsFromC(*function_->result().type);
    Builder builder(tables_.program.types, arena_);
    for (const Source *way : facts.ways) {
      if (!way->isArgument())
        continue;
      if (way->isMany || way->exposure >= Exposure::Lent)
        takeContentsFromC(*(*function_)[way->parameter].type);
      const Expr *pointer = pointerExpr(builder, tables_.layouts, *function_, *way);
      if (pointer && !way->isRecord && !facts.isNeverNull(*way) && mayBeNullFromC(*way, *pointer))
        edges_[null].push_back(nodeOf(*pointer));
    }
  }
  bool mayBeNullFromC(const Source &way, const Expr &pointer) const {
    if (way.certainlyValid && way.window->span.end.interval().low > 0)
      return false;
    if (pointer.kind == ExprKind::Field)
      return tables_.isNamedByC(*pointer.operand(0)->type->data);
    return !way.isPointerParameter() || !pointsToOne(*pointer.type) ||
           llvm::is_contained(function_->contract.normal->nullable, way.parameter);
  }

  void scan(const Expr &node) {
    if (node.kind == ExprKind::AddressOf)
      return shareWithMemory(nodeOf(*node.operand(0)), *node.operand(0)->type);
    if (callsUnknown(node)) {
      takeContentsFromC(*node.type);
      for (const Expr *operand : node.operands())
        takeContentsFromC(*operand->type);
    } else if (node.kind == ExprKind::Cast &&
               node.type->element != node.operand(0)->type->element) {
      for (const Type *type : {node.type, node.operand(0)->type})
        if (type->isPointer())
          takeAsBytes(*type);
    }
    for (uint32_t i = 0; i < node.operandCount; ++i) {
      if (node.kind == ExprKind::Call) {
        flow(node.operand(i), &node.function->locals[i]);
      } else if (node.kind == ExprKind::Construct) {
        flow(node.operand(i), &node.type->data->fieldsOf(node.member)[i]);
      } else if (node.kind == ExprKind::CallIndirect || node.type->isArray()) {
        store(node.operand(i));
      }
    }
  }

  void scan(const Stmt &stmt) {
    forEachOperand(
        stmt, [&](Expr *operand) { walkExpr(operand, [&](const Expr &node) { scan(node); }); });
    if (const auto *declare = stmt.dynCast<Declare>()) {
      flow(declare->value, &(*function_)[declare->local]);
    } else if (const auto *assign = stmt.dynCast<Assign>()) {
      flow(assign->value, nodeOf(*assign->place));
    } else if (const auto *returned = stmt.dynCast<Return>()) {
      flow(returned->value, &function_->result());
    } else if (const auto *allocate = stmt.dynCast<Allocate>()) {
      if (allocate->storage == Storage::Heap)
        edges_[null].push_back(&(*function_)[allocate->local]);
      store(allocate->fill);
      for (const Expr *element : allocate->elements)
        store(element);
    } else if (const auto *reallocate = stmt.dynCast<Reallocate>()) {
      edges_[null].push_back(&(*function_)[reallocate->local]);
      store(reallocate->fill);
    } else if (const auto *fill = stmt.dynCast<Fill>()) {
      store(fill->value);
    } else if (const auto *wipe = stmt.dynCast<Wipe>()) {
      takeAsBytes(*wipe->target->type);
    }
  }

  const ProgramFacts &tables_;
  const Function *function_ = nullptr;
  llvm::DenseSet<const Expr *> notNull_;
  llvm::DenseMap<Node, llvm::SmallVector<Node, 1>> edges_;
  llvm::DenseSet<Node> reached_;
  llvm::DenseSet<const Type *> takenFromC_, takenAsBytes_;
  Arena arena_;
};

} // namespace

void findOffsetsOfNull(ProgramFacts &tables) {
  if (llvm::all_of(tables.functions,
                   [](const FunctionFacts &facts) { return facts.offsets.empty(); }))
    return;
  NullFlow nulls(tables);
  for (const FunctionFacts &facts : tables.functions)
    if (facts.function)
      nulls.scan(facts);
  for (const auto &global : tables.program.globals)
    if (global->variable.type)
      nulls.scan(*global);
  nulls.solve();
  for (const FunctionFacts &facts : tables.functions)
    for (const Expr *arithmetic : facts.offsets)
      if (nulls.reaches(arithmetic))
        tables.offsetsOfNull.insert({arithmetic->range.begin, arithmetic->range.end});
  if (tables.offsetsOfNull.empty())
    return;
  for (const auto &function : tables.program.functions)
    walkStatements(function->body, [&](const Stmt &stmt) {
      forEachOperand(stmt, [&](Expr *operand) {
        walkExpr(operand, [&](const Expr &node) {
          const bool moves = node.kind == ExprKind::Offset || node.kind == ExprKind::Slice ||
                             node.kind == ExprKind::AddressOf || node.kind == ExprKind::Difference;
          if (moves && tables.offsetsOfNull.contains({node.range.begin, node.range.end}) &&
              !nulls.reaches(&node))
            tables.safeOffsets.insert(&node);
        });
      });
    });
}

} // namespace kc::facts
