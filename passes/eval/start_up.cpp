#include "passes/eval/start_up.h"

#include "ast/core/walk.h"
#include "ast/support/components.h"
#include "passes/eval/fold_globals.h"
#include "passes/link/placement.h"

#include <fmt/format.h>

namespace kc::eval {

using namespace core;

namespace {

constexpr llvm::StringLiteral startUpName = "krmlinit_globals";

enum class Follow : uint8_t { CallsAndAddresses, Calls };

/// Vertex 0 is the root, with no edges yet. Then come all globals, and all functions.
Edges findDependencies(const Program &program, Follow follow) {
  const auto firstFunction = static_cast<uint32_t>(1 + program.globals.size());
  Edges needs(firstFunction + program.functions.size());
  const auto recordIn = [&](std::vector<uint32_t> &needed) {
    return [&](const Expr &expr) {
      if (expr.kind == ExprKind::Global)
        needed.push_back(1 + expr.global->id);
      else if (expr.kind == ExprKind::Call ||
               (expr.kind == ExprKind::FunctionAddress && follow == Follow::CallsAndAddresses))
        needed.push_back(firstFunction + expr.function->id);
    };
  };
  for (const auto &function : program.functions)
    walkExprs(function->body, recordIn(needs[firstFunction + function->id]));
  for (const auto &global : program.globals) {
    const uint32_t vertex = 1 + global->id;
    if (global->initializer) {
      const uint32_t initializer = firstFunction + global->initializer->id;
      needs[vertex].push_back(initializer);
      // An array's initialiser names it once, in order to fill it.
      if (global->isArray)
        needs[initializer].erase(llvm::find(needs[initializer], vertex));
    } else if (global->value) {
      walkExpr(global->value, recordIn(needs[vertex]));
    }
  }
  return needs;
}

/// What code may call, besides the functions that it names.
enum class Callbacks : uint8_t {
  None,
  /// It calls an external, which may have been given a function's address before.
  Registered,
  /// It calls through a pointer, or gives an external something that may lead to one.
  Any,
};

Callbacks callbacksIn(const Function &function) {
  const auto isPlain = [](const Variable &parameter) {
    const Type &type = parameter.type->isPointer() ? *parameter.type->element : *parameter.type;
    return type.kind == TypeKind::Scalar || type.kind == TypeKind::String;
  };
  if (function.kind == FunctionKind::External)
    return llvm::all_of(function.parameters(), isPlain) ? Callbacks::Registered : Callbacks::Any;
  bool isIndirect = false;
  walkExprs(function.body,
            [&](const Expr &expr) { isIndirect |= expr.kind == ExprKind::CallIndirect; });
  return isIndirect ? Callbacks::Any : Callbacks::None;
}

/// Of each vertex, together with all that it leads to.
std::vector<Callbacks> findCallbacks(const Edges &calls, const Program &program) {
  std::vector<Callbacks> callbacks(calls.size(), Callbacks::None);
  for (const auto &function : program.functions)
    callbacks[1 + program.globals.size() + function->id] = callbacksIn(*function);
  forEachComponent(calls, [&](llvm::ArrayRef<uint32_t> members, bool) {
    Callbacks most = Callbacks::None;
    for (const uint32_t member : members) {
      most = std::max(most, callbacks[member]);
      for (const uint32_t next : calls[member])
        most = std::max(most, callbacks[next]);
    }
    for (const uint32_t member : members)
      callbacks[member] = most;
  });
  return callbacks;
}

/// Visits the globals with initialisers that the root leads to, by component and in source order.
/// The graph may hold several copies of each vertex.
void forEachGroup(const Edges &needs, const Program &program,
                  llvm::function_ref<void(llvm::ArrayRef<Global *>, bool isCycle)> visit) {
  const size_t vertices = 1 + program.globals.size() + program.functions.size();
  bool hasSeenAll = false;
  forEachComponent(needs, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
    hasSeenAll |= members.front() == 0;
    if (hasSeenAll)
      return;
    llvm::SmallVector<Global *> group;
    for (const uint32_t member : members)
      if (const size_t id = member % vertices - 1;
          id < program.globals.size() && program.globals[id]->initializer)
        group.push_back(program.globals[id].get());
    std::ranges::sort(group, {}, &Global::id);
    if (!group.empty())
      visit(group, isCycle);
  });
}

/// Taking a function's address reads nothing, so the globals that the function reads keep their
/// place until an initialiser may call it. Such an initialiser leads to a second copy of the graph,
/// which follows addresses, for itself and for all before it. A global may be listed twice.
std::vector<Global *> sortForCallbacks(llvm::ArrayRef<Global *> globals, const Edges &calls,
                                       const Program &program) {
  const auto copy = static_cast<uint32_t>(calls.size());
  Edges needs = calls;
  for (std::vector<uint32_t> &edges : findDependencies(program, Follow::CallsAndAddresses)) {
    for (uint32_t &next : edges)
      next += copy;
    needs.push_back(std::move(edges));
  }
  const std::vector<Callbacks> callbacks = findCallbacks(calls, program);
  bool mayHaveRegistered = false;
  size_t followed = 0;
  for (size_t i = 0; i < globals.size(); ++i) {
    const Callbacks own = callbacks[1 + globals[i]->id];
    mayHaveRegistered |= own == Callbacks::Any;
    if (mayHaveRegistered && own != Callbacks::None)
      for (; followed <= i; ++followed)
        needs[0].push_back(copy + 1 + globals[followed]->id);
    else
      needs[0].push_back(1 + globals[i]->id);
  }
  std::vector<Global *> sorted;
  forEachGroup(needs, program,
               [&](llvm::ArrayRef<Global *> group, bool) { llvm::append_range(sorted, group); });
  return sorted;
}

/// Only a cycle of calls and reads is an error: a table may well hold a function that reads it.
std::vector<Global *> sortByDependency(llvm::ArrayRef<Global *> globals, const Program &program,
                                       Context &context) {
  Edges calls = findDependencies(program, Follow::Calls);
  for (const Global *global : sortForCallbacks(globals, calls, program))
    calls[0].push_back(1 + global->id);
  std::vector<Global *> sorted;
  forEachGroup(calls, program, [&](llvm::ArrayRef<Global *> group, bool isCycle) {
    llvm::append_range(sorted, group);
    if (!isCycle)
      return;
    std::vector<Note> notes;
    for (const Global *other : group.drop_front())
      notes.push_back({other->nameRange, fmt::format("through `{}`", other->name.name.view())});
    context.diagnostics.error(
        DiagnosticKind::Initializer, group.front()->nameRange,
        fmt::format("the value of `{}` depends on itself", group.front()->name.name.view()),
        std::move(notes));
  });
  return sorted;
}

void assignResults(Block &block, Global &global, Builder &builder) {
  llvm::SmallVector<Stmt *> statements;
  for (Stmt *stmt : block) {
    forEachBlock(*stmt, [&](Block &inner) { assignResults(inner, global, builder); });
    if (auto *exit = stmt->dynCast<Return>(); exit && exit->value) {
      Expr *value = std::exchange(exit->value, nullptr);
      // An array is filled in place, and returned only by name.
      if (!global.isArray)
        statements.push_back(
            builder.stmt(Assign{stmt->range, builder.global(global, stmt->range), value}));
    }
    statements.push_back(stmt);
  }
  block = builder.block(statements);
}

/// The function stays in the global's file, so that what is private there can remain so.
Function &convertInitializer(Global &global, Context &context, Builder &builder) {
  Function &function = *std::exchange(global.initializer, nullptr);
  function.kind = FunctionKind::Defined;
  function.generated = true;
  function.name = {global.name.module,
                   context.symbols.intern(fmt::format("{}_init", global.name.name.view()))};
  function.comment = {};
  function.attributes = {};
  function.typeArguments = global.typeArguments;
  function.placement = {.file = global.placement.file,
                        .prefix = global.placement.prefix,
                        .visibility = Visibility::Private};
  if (!function.result().type->isUnit())
    assignResults(function.body, global, builder);
  function.result().type = builder.types.unit();
  return function;
}

/// Start-up must run once. So where the program itself calls `main`, the body moves to a function
/// of its own, which those calls then name.
void splitMain(Function &main, Program &program, Context &context, Builder &builder) {
  std::vector<Expr *> uses;
  const auto findUse = [&](Expr &expr) {
    if ((expr.kind == ExprKind::Call || expr.kind == ExprKind::FunctionAddress) &&
        expr.function == &main)
      uses.push_back(&expr);
  };
  for (const auto &function : program.functions)
    walkExprs(function->body, findUse);
  for (const auto &global : program.globals)
    if (global->value)
      walkExpr(global->value, findUse);
  if (uses.empty())
    return;

  Function &body = program.addFunction();
  const uint32_t id = body.id;
  body = main;
  body.id = id;
  body.name.name = context.symbols.intern("main_body");
  body.comment = {};
  body.attributes = {};
  body.placement.visibility = Visibility::Private;
  for (Expr *use : uses)
    use->function = &body;

  main.addressTaken = false;
  Contract &contract = main.contract;
  contract.decreases = {};
  for (llvm::ArrayRef<Clause> *clauses :
       {&contract.preconditions, &contract.postconditions, &contract.modifies, &contract.frees}) {
    const llvm::MutableArrayRef<Clause> copies = builder.arena.copy(*clauses);
    for (Clause &copy : copies)
      copy.expr = builder.clone(copy.expr);
    *clauses = copies;
  }
  llvm::SmallVector<Expr *, 2> arguments;
  for (uint32_t i = 0; i < main.parameterCount; ++i)
    arguments.push_back(builder.local(main, LocalId{i}, main.nameRange));
  main.body = builder.block(
      {builder.stmt(Return{main.nameRange, builder.call(body, arguments, main.nameRange)})});
}

} // namespace

void addStartUp(llvm::ArrayRef<Global *> globals, Program &program, Context &context,
                Builder &builder) {
  const std::vector<Global *> sorted = sortByDependency(globals, program, context);
  const auto callOf = [&](Function &function, Range range) -> Stmt * {
    return builder.stmt(Evaluate{range, builder.call(function, {}, range)});
  };
  std::vector<Stmt *> calls;
  calls.reserve(sorted.size());
  for (Global *global : sorted)
    calls.push_back(callOf(convertInitializer(*global, context, builder), global->nameRange));

  Function &startUp = program.addFunction();
  startUp.name.name = context.symbols.intern(startUpName);
  startUp.nameRange = startUp.range = sorted.front()->nameRange;
  startUp.comment = "Gives globals their values. Call it once, before anything else.";
  startUp.generated = true;
  startUp.placement.file = context.symbols.intern("krmlinit");
  startUp.addLocal({.type = builder.types.unit()});
  startUp.body = builder.block(calls);

  // A `main` with a prefix is called by a C client, which runs start-up itself.
  for (uint32_t id = 0; id < startUp.id; ++id)
    if (Function &main = *program.functions[id]; isMain(main)) {
      splitMain(main, program, context, builder);
      calls.assign({callOf(startUp, main.nameRange)});
      calls.insert(calls.end(), main.body.begin(), main.body.end());
      main.body = builder.block(calls);
    }
}

} // namespace kc::eval

bool kc::isStartUp(const core::Function &function) {
  return function.generated && function.name.name.str() == eval::startUpName;
}

const kc::core::Function *kc::findStartUp(const core::Program &program) {
  for (const auto &function : program.functions)
    if (isStartUp(*function))
      return function.get();
  return nullptr;
}
