#include "passes/optimise/loops/record_fields.h"

#include "passes/optimise/analysis/addresses.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostFields{12};

/// A record may be copied while a field is unset. Only a `bool` can then trap when it is loaded.
bool isSmallRecord(const Type &type, size_t &fields) {
  if (!type.isRecordOrTuple())
    return false;
  return llvm::all_of(type.data->fields, [&](const Variable &field) {
    return ++fields <= mostFields && !field.type->isArray() && !field.type->is(Scalar::Bool) &&
           (!field.type->data || isSmallRecord(*field.type, fields));
  });
}

bool isSmallRecord(const Type &type) {
  size_t fields = 0;
  return isSmallRecord(type, fields);
}

bool canSplit(Expr *value) {
  return isSmallRecord(*value->type) &&
         (value->kind == ExprKind::Construct ||
          (rootOfPlace(value)->kind == ExprKind::Index && !containsCall(value)));
}

class RecordSplitter {
public:
  explicit RecordSplitter(Editor &editor) : editor_(editor), builder_(editor.builder) {}

  Block split(Block block);

private:
  bool readsMemory(const Expr *expr) const;

  Expr *fieldOf(Expr *value, uint32_t field);
  void replaceSplitLocals(Expr *&expr);
  void declare(LocalId local, Expr *value, Range range, Statements &out);
  void assign(Assign &assignment, Statements &out);

  Editor &editor_;
  Builder &builder_;
  /// For each local that was split, a Construct of the locals that hold its fields.
  llvm::SmallDenseMap<uint32_t, const Expr *> splits_;
};

bool RecordSplitter::readsMemory(const Expr *expr) const {
  return anyNode(expr, [&](const Expr &node) {
    return node.isCall() || node.kind == ExprKind::Index || livesInMemory(node, editor_.function());
  });
}

Expr *RecordSplitter::fieldOf(Expr *value, uint32_t field) {
  return value->kind == ExprKind::Construct
             ? value->operand(field)
             : builder_.field(builder_.clone(value), field, value->range);
}

void RecordSplitter::replaceSplitLocals(Expr *&expr) {
  rewriteExpr(expr, [&](Expr *&node) {
    if (node->kind == ExprKind::Local) {
      if (const Expr *fields = splits_.lookup(indexOf(node->local)))
        node = builder_.clone(fields);
    } else if (node->kind == ExprKind::Field && node->operand(0)->kind == ExprKind::Construct &&
               isSmallRecord(*node->operand(0)->type) && !containsCall(node)) {
      node = node->operand(0)->operand(node->member);
    }
  });
}

void RecordSplitter::declare(LocalId local, Expr *value, Range range, Statements &out) {
  const Variable variable = editor_.function()[local];
  if (!value || variable.isMutable || !canSplit(value)) {
    out.push_back(builder_.stmt(Declare{range, local, value}));
    return;
  }
  llvm::SmallVector<Expr *, 8> parts;
  for (uint32_t i = 0; i < variable.type->data->fields.size(); ++i) {
    const Variable &field = variable.type->data->fields[i];
    // A temporary, so that it is folded into its use again where nothing comes of this.
    const LocalId part = editor_.addLocal("", field.type, range);
    Expr *partValue = fieldOf(value, i);
    editor_.setSource(part, partValue);
    declare(part, partValue, range, out);
    replaceSplitLocals(parts.emplace_back(editor_.use(part, range)));
  }
  splits_[indexOf(local)] = builder_.construct(variable.type, 0, parts, range);
}

void RecordSplitter::assign(Assign &assignment, Statements &out) {
  Expr *root = rootOfPlace(assignment.place);
  // The address is computed again for each field, so no store may change it.
  if (root->kind != ExprKind::Index || !canSplit(assignment.value) ||
      llvm::any_of(root->operands(), [&](const Expr *operand) { return readsMemory(operand); })) {
    out.push_back(&assignment);
    return;
  }
  const Range range = assignment.range;
  Expr *value = assignment.value;
  if (readsMemory(value)) {
    const LocalId whole = editor_.addLocal("", value->type, range);
    declare(whole, value, range, out);
    value = editor_.use(whole, range);
    replaceSplitLocals(value);
  }
  for (uint32_t i = 0; i < value->type->data->fields.size(); ++i)
    assign(*builder_.stmt(Assign{range, fieldOf(assignment.place, i), fieldOf(value, i)}), out);
}

Block RecordSplitter::split(Block block) {
  Statements out;
  for (Stmt *stmt : block) {
    if (!splits_.empty())
      forEachOperand(*stmt, [&](Expr *&operand) { replaceSplitLocals(operand); });
    forEachBlock(*stmt, [&](Block &inner) { inner = split(inner); });
    if (auto *declaration = stmt->dynCast<Declare>())
      declare(declaration->local, declaration->value, stmt->range, out);
    else if (auto *assignment = stmt->dynCast<Assign>())
      assign(*assignment, out);
    else
      out.push_back(stmt);
  }
  return builder_.block(out);
}

} // namespace

void splitRecords(For &loop, Editor &editor) {
  loop.body = RecordSplitter(editor).split(loop.body);
}

} // namespace kc::optimisation
