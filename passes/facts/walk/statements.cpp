// Statements other than loops and assignments, and the locals and frames that they make.
#include "passes/facts/walk/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

void Interpreter::runBlock(Block block) {
  settleFields();
  scopes.inBlock([&] {
    for (Stmt *stmt : block)
      run(*stmt);
    settleFields();
  });
}

void Interpreter::run(Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Declare: {
    const auto &declaration = stmt.as<Declare>();
    return declare(declaration.local, declaration.value ? evaluate(declaration.value) : Value());
  }
  case StmtKind::Assign: return runAssign(stmt.as<Assign>());
  case StmtKind::Evaluate: evaluate(stmt.as<Evaluate>().expr); return;
  case StmtKind::Allocate: return runAllocate(stmt.as<Allocate>());
  case StmtKind::Reallocate: return runReallocate(stmt.as<Reallocate>());
  case StmtKind::Free: return release(evaluate(stmt.as<Free>().pointer), Life::Freed, {stmt.range});
  case StmtKind::Blit: return runBlit(stmt.as<Blit>());
  case StmtKind::Fill:
    return runFill(stmt.as<Fill>().target, stmt.as<Fill>().value, stmt.as<Fill>().count,
                   stmt.range);
  case StmtKind::Wipe:
    return runFill(stmt.as<Wipe>().target, nullptr, stmt.as<Wipe>().count, stmt.range);
  case StmtKind::If: return runIf(stmt.as<If>());
  case StmtKind::While: return runWhile(stmt.as<While>());
  case StmtKind::For: return runFor(stmt.as<For>());
  case StmtKind::Scope: return inFrame(stmt.range, [&] { runBlock(stmt.as<Scope>().body); });
  case StmtKind::Return: {
    const Expr *value = stmt.as<Return>().value;
    const Value result = value ? evaluate(value) : Value();
    if (value)
      annotations_.notePassed(value, result);
    mayHaveJumped = true;
    return leave(result, value ? value->range : stmt.range);
  }
  case StmtKind::Abort:
    mayAbort_ = mayHaveJumped = true;
    flow.reachable = false;
    return;
  case StmtKind::Break:
  case StmtKind::Continue:
    settleFields();
    mayHaveJumped = true;
    flow.reachable = false;
    return;
  case StmtKind::Assume:
    contract_.assumeExtents(stmt.as<Assume>().formula);
    return contract_.assume(stmt.as<Assume>().formula);
  case StmtKind::Restart: assert(false && "tail calls become loops after the analysis"); return;
  case StmtKind::Assert:
  case StmtKind::Comment: return;
  }
}

void Interpreter::runIf(const If &stmt) {
  settleFields();
  // Every path evaluates the first condition.
  const Value first = evaluate(stmt.branches.front().condition);
  const llvm::SaveAndRestore<unsigned> conditional(openBranches, openBranches + 1);
  Fork fork(flow);
  for (const Branch &branch : stmt.branches) {
    const Value condition = &branch == stmt.branches.begin() ? first : evaluate(branch.condition);
    const auto body = [&] { runBlock(branch.body); };
    fork.branch(condition, body, permissions_.doubtsOf(branch.condition));
  }
  fork.finish([&] { runBlock(stmt.otherwise); });
}

LocalFacts &Interpreter::factsOf(LocalId id) {
  uint32_t &index = localIndex_[indexOf(id)];
  if (index == 0) {
    locals_.push_back({id, {}, nullptr});
    index = static_cast<uint32_t>(locals_.size());
  }
  return locals_[index - 1];
}

void Interpreter::declare(LocalId id, const Value &value) {
  const Variable &variable = (*function)[id];
  scopes.declare(id);
  flow[id] = value;
  if (variable.addressTaken) {
    const Value storage = flow[id] =
        allocate(&variable, Origin::Kind::Stack, *variable.type, 1, variable.range);
    factsOf(id).storage = storage.sources[0];
    memory.store(storage, *variable.type, value, &variable, variable.range);
  } else if (layouts.carriesPointers(*variable.type)) {
    factsOf(id).value = value;
  } else if (const Atom *atom = value.number.asAtom();
             atom && !variable.isMutable && variable.type->isInteger()) {
    if (!scopes.isVisible(atom->name) || (*function)[*atom->name].name.empty())
      scopes.giveName(atom->name, id);
  }
  if (variable.type->isPointer())
    annotations_.noteDeclaration(id, value);
}

void Interpreter::assignLocal(LocalId id, Value value) {
  flow.assign(id, value);
  noteCarried(id, value);
  if (!layouts.carriesPointers(*(*function)[id].type))
    return;
  Value &always = factsOf(id).value;
  always = always.parts || !always.sources.empty() ? pointsTo.join(always, value) : value;
}

Value Interpreter::allocate(const void *site, Origin::Kind kind, const Type &element, Term count,
                            Range range) {
  Source &source = pointsTo.own(site, 0, kind, &element, range);
  source.window =
      arena.make<Window>(Window{{0, sizeOf(count, element)}, Window::Basis::Allocation, range});
  if (kind == Origin::Kind::Stack) {
    frameSources_.push_back(&source);
    flow.setLife(source, Life::Live, frameEnd_);
  }
  effects_.allocates |= kind == Origin::Kind::Heap;
  return memory.pointerTo(source);
}

void Interpreter::runAllocate(const Allocate &stmt) {
  constexpr AnalysisLimit mostFollowedElements{8};
  const Type &type = *(*function)[stmt.local].type;
  const Type &element = *type.element;
  const bool isFollowed = layouts.carriesPointers(element) || stmt.elements.size() == 1;
  llvm::SmallVector<Value, 8> first;
  Sources contents;
  const auto add = [&](const Expr *expr) {
    const Value value = evaluate(expr);
    contents = pointsTo.unite(contents, pointsTo.sourcesIn(value));
    if (first.size() < mostFollowedElements && (isFollowed || expr == stmt.fill))
      first.push_back(value);
  };
  if (stmt.fill)
    add(stmt.fill);
  llvm::for_each(stmt.elements, add);
  const Term count = integer(stmt.count);
  if (stmt.elements.empty() && !count.is(1))
    first.clear();

  const Origin::Kind kind = stmt.storage == Storage::Stack  ? Origin::Kind::Stack
                            : stmt.storage == Storage::Heap ? Origin::Kind::Heap
                                                            : Origin::Kind::Static;
  const Value pointer = allocate(&stmt, kind, element, count, stmt.range);
  Source &source = *pointer.sources[0];
  source.immutable = kind == Origin::Kind::Static && type.pointer == PointerKind::Immutable;
  pointsTo.write(source, contents);
  for (size_t i = 0; i < first.size(); ++i)
    memory.store(moved(pointer, sizeOf(static_cast<int64_t>(i), element)), element, first[i], &stmt,
                 stmt.range);
  declare(stmt.local, pointer);
}

void Interpreter::runReallocate(Reallocate &stmt) {
  const Type &element = *stmt.pointer->type->element;
  const Value old = evaluate(stmt.pointer);
  const Value fill = evaluate(stmt.fill);
  const Term count = integer(stmt.count);
  annotations_.noteReallocation(stmt, old);
  const Value grown = allocate(&stmt, Origin::Kind::Heap, element, count, stmt.range);
  Source &source = *grown.sources[0];
  if (layouts.carriesPointers(element))
    pointsTo.write(source, pointsTo.unite(memory.loadAny(old).sources, pointsTo.sourcesIn(fill)));
  markUse(old.sources, reading, stmt.range);
  widenFootprint(old, {old.number, {}}, stmt.range);
  release(old, Life::Reallocated, {stmt.range});
  source.replaces = old.mayBeNull ? nullptr : old.definite();
  declare(stmt.local, grown);
}

/// `life` is what the pointer's object certainly becomes, or Unknown.
void Interpreter::release(const Value &pointer, Life life, const Site &site) {
  if (life != Life::Unknown)
    findings_.checkFree(pointer, site);
  if (!site.callee)
    permissions_.blame(pointer, true, site, Certainty::Always);
  for (const Source *source : pointer.sources)
    pointsTo.noteFree(*source);
  markUse(pointer.sources, freeing, site.range);
  if (pointer.identity && life == Life::Freed && flow.status(*pointer.identity).life == Life::Live)
    flow.setLife(*pointer.identity, life, site.range);
  const bool isCertain = pointer.definite() && !pointer.mayBeNull;
  for (Source *source : pointer.sources) {
    if (source->kind == Origin::Kind::Unknown)
      annotations_.noteUnknownFree();
    const Life now = flow.status(*source).life;
    const bool mayBeOnHeap = source->kind == Origin::Kind::Heap ||
                             source->kind == Origin::Kind::Unknown || source->isArgument();
    if (!mayBeOnHeap || now == Life::Freed || now == Life::Absent)
      continue;
    flow.setLife(*source, isCertain ? life : Life::Unknown, site.range);
    freed_.push_back(source);
  }
}

void Interpreter::runBlit(const Blit &stmt) {
  const Type &element = *stmt.target->type->element;
  const Value source = evaluate(stmt.source);
  const Term sourceIndex = integer(stmt.sourceIndex);
  const Value target = evaluate(stmt.target);
  const Term targetIndex = integer(stmt.targetIndex);
  const Term count = integer(stmt.count);
  const Term size = sizeOf(count, element);
  const Value from = accessRange(stmt.source, source, sourceIndex, count, reading, stmt.range);
  const Value to = accessRange(stmt.target, target, targetIndex, count, writing, stmt.range);
  findings_.checkApart(from, size, to, size, false, {stmt.range});

  const bool pointers = layouts.carriesPointers(element);
  if (pointers) {
    settleFields();
    const Sources copied = memory.loadAny(from).sources;
    for (Source *into : to.sources)
      pointsTo.write(*into, copied);
  }
  memory.clobber(to.sources, {to.number, algebra.add(to.number, size)}, pointers);
}

/// With no value, a wipe.
void Interpreter::runFill(const Expr *target, const Expr *value, const Expr *count, Range range) {
  const Type &element = *target->type->element;
  const Value pointer = evaluate(target);
  const Sources stored = value ? pointsTo.sourcesIn(evaluate(value)) : Sources();
  const Term elements = integer(count);
  accessRange(target, pointer, 0, elements, writing, range);
  for (Source *source : pointer.sources)
    pointsTo.write(*source, stored);
  memory.clobber(pointer.sources,
                 {pointer.number, algebra.add(pointer.number, sizeOf(elements, element))},
                 layouts.carriesPointers(element));
}

} // namespace kc::facts
