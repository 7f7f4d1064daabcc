#include "passes/trace/call_trace.h"

#include "ast/core/builder.h"
#include "ast/core/runtime_function.h"
#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc {
namespace {

using namespace core;

class Tracer {
public:
  Tracer(Program &program, SymbolTable &symbols)
      : symbols_(symbols), build_(program.types, program.arenas.add()),
        printText_(declarePrinter(program, "kc_trace_text", program.types.string())),
        printNumber_(declarePrinter(program, "kc_trace_number", scalar(Scalar::U64))) {}

  void trace(Function &function) {
    const Symbol prefix = function.placement.prefix;
    std::vector<Stmt *> body;
    printText(body, (prefix.empty() ? "" : prefix.str() + "_") + function.name.name.str());
    for (uint32_t i = 0; i < function.parameterCount; ++i) {
      printText(body, " " + function.locals[i].name.str() + "=");
      printValue(body, build_.local(function, LocalId{i}, function.range));
    }
    printText(body, " \n");
    llvm::append_range(body, traceReturns(function, function.body));
    function.body = build_.block(body);
  }

private:
  const Type *scalar(Scalar kind) const { return build_.types.scalar(kind); }

  Function &declarePrinter(Program &program, llvm::StringRef name, const Type *parameter) {
    return declareRuntimeFunction(program, build_.arena, "kc_trace.h", symbols_.intern(name),
                                  parameter, program.types.unit());
  }

  Block traceReturns(Function &function, Block block) {
    std::vector<Stmt *> traced;
    for (Stmt *stmt : block) {
      forEachBlock(*stmt, [&](Block &inner) { inner = traceReturns(function, inner); });
      auto *leave = stmt->dynCast<Return>();
      if (leave && leave->value && !leave->value->type->isUnit()) {
        const LocalId result = function.addLocal({.type = function.result().type});
        traced.push_back(build_.stmt(Declare{stmt->range, result, leave->value}));
        printText(traced, "returning: ");
        printValue(traced, build_.local(function, result, stmt->range));
        printText(traced, " \n");
        leave->value = build_.local(function, result, stmt->range);
      }
      traced.push_back(stmt);
    }
    return build_.block(traced);
  }

  void printValue(std::vector<Stmt *> &into, Expr *value) {
    const Type &type = *value->type;
    if (type.kind == TypeKind::Data && type.data->kind == DataKind::Variant &&
        type.data->fields.empty())
      return print(into, printNumber_, caseNumber(value));
    if (!(type.isInteger() || type.is(Scalar::Bool)) || widthOf(type.scalar) > 64)
      return printText(into, "unknown");
    // A negative number is shown in 32 bits unless its type is wider.
    if (widthOf(type.scalar) <= 32)
      value = build_.cast(value, scalar(Scalar::U32), value->range);
    print(into, printNumber_, build_.cast(value, scalar(Scalar::U64), value->range));
  }

  Expr *caseNumber(const Expr *value) {
    const Type *type = scalar(Scalar::U64);
    const Range range = value->range;
    Expr *number = build_.integer(type, 0, range);
    for (uint32_t i = 1; i < value->type->data->cases.size(); ++i)
      number = build_.expr(
          ExprKind::Conditional, type, range,
          {build_.isCase(build_.clone(value), i, range), build_.integer(type, i, range), number});
    return number;
  }

  void printText(std::vector<Stmt *> &into, const llvm::Twine &text) {
    Expr *literal = build_.expr(ExprKind::String, build_.types.string(), {});
    literal->text = symbols_.intern(text.str());
    print(into, printText_, literal);
  }

  void print(std::vector<Stmt *> &into, Function &printer, Expr *argument) {
    into.push_back(build_.stmt(Evaluate{argument->range, build_.call(printer, argument, {})}));
  }

  SymbolTable &symbols_;
  Builder build_;
  Function &printText_;
  Function &printNumber_;
};

} // namespace

void traceCalls(Program &program, Context &context) {
  Tracer tracer(program, context.symbols);
  for (const auto &function : program.functions)
    if (function->kind == FunctionKind::Defined && !function->generated)
      tracer.trace(*function);
}

} // namespace kc
