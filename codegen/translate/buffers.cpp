// The statements that make, fill, copy and free buffers.

#include "ast/support/limits.h"
#include "codegen/translate/statements.h"
#include "passes/qualifiers/initialisers.h"

#include <fmt/format.h>

namespace kc::codegen {

using namespace core;

namespace {

const Type sizeType{.kind = TypeKind::Scalar, .scalar = Scalar::USize};
const Type anyType{.kind = TypeKind::Any};

bool spells(c::Expr number, llvm::StringRef digits) {
  return number->kind == c::Kind::Atom && number->text == digits;
}

bool suitsMemset(const Expr &value) { return isAllZero(value) || isOneByte(*value.type); }

} // namespace

c::Expr Statements::bytes(c::Expr count, const Type &element) {
  if (isOneByte(element))
    return count;
  return spells(count, "1") ? work_.sizeOf(element)
                            : tree_.infix(c::infix::times, count, work_.sizeOf(element));
}

c::Expr Statements::unsignedCount(const Expr &count) {
  const c::Expr number = expressions_.saturated(count);
  const bool isPlain = count.kind == ExprKind::Integer || isUnsigned(count.type->scalar);
  return isPlain ? number : tree_.prefix("(uint64_t)", number);
}

c::Expr Statements::alignmentOfForeign(const Type &element) {
  return target_.layouts.hasForeignPart(element)
             ? work_.call(Helper::Memory, "KC_ALIGNOF", work_.declaration(element, {}))
             : nullptr;
}

void Statements::writeAllocate(const Allocate &stmt) {
  const c::Expr name = tree_.atom(work_.locals.declare(stmt.local));
  if (stmt.storage == Storage::Heap)
    writeHeap(stmt, name);
  else if (stmt.count->kind == ExprKind::Integer && stmt.count->bits() > limits::arrayLength)
    target_.diagnostics.error(
        DiagnosticKind::Limit, stmt.range,
        fmt::format("a stack buffer has from 0 to {} elements", limits::arrayLength));
  else if (stmt.count->kind == ExprKind::Integer)
    writeArray(stmt, name);
  else
    writeVariableArray(stmt, name);
}

void Statements::writeArray(const Allocate &stmt, c::Expr name) {
  work_.locals.markArray(stmt.local);
  const Type &pointer = *function_[stmt.local].cType();
  const auto count = static_cast<uint64_t>(stmt.count->bits());
  const Type array{.kind = TypeKind::Array, .length = count, .element = pointer.element};
  const llvm::ArrayRef<Expr *> contents = stmt.elements.empty() && stmt.fill
                                              ? llvm::ArrayRef<Expr *>(stmt.fill)
                                              : llvm::ArrayRef<Expr *>(stmt.elements);
  const auto needsExtension = [&](const Expr *value) {
    return expressions_.needsExtension(*value);
  };
  const bool isStatic = stmt.storage == Storage::Static &&
                        !(stmt.isPromoted && llvm::any_of(contents, needsExtension));
  const bool isHoisted = target_.language.hoistsLocals;
  c::Printer &out = isHoisted ? work_.top.out() : out_;
  const auto canInitialize = [&](const Expr *value) { return expressions_.canInitialize(*value); };
  const bool initializes = qualifiers::hasInitialiser(stmt) &&
                           (isStatic || (!isHoisted && llvm::all_of(contents, canInitialize)));

  c::Expr declaration = work_.declaration(array, name->text,
                                          {.isConst = initializes && !isWritable(pointer.pointer)});
  if (initializes)
    declaration = tree_.assign(declaration, stmt.elements.empty()
                                                ? expressions_.repeated(*stmt.fill, count, isStatic)
                                                : expressions_.listed(stmt.elements, isStatic));
  else if (target_.options.initializeLocals || count == 0)
    declaration = tree_.assign(declaration, expressions_.zeroInitializer(array));
  const llvm::StringRef extension = initializes ? expressions_.extensionFor(contents) : "";
  out.line(tree_.join({extension, isStatic ? "static " : ""}), declaration, ";");
  if (!initializes)
    writeContents(stmt, name);
}

void Statements::writeVariableArray(const Allocate &stmt, c::Expr name) {
  const Type &element = *function_[stmt.local].cType()->element;
  // A size in bytes that wrapped would give a short buffer.
  const Scalar countType = stmt.count->type->scalar;
  if (widthOf(countType) > 16 && !(isOneByte(element) && fitsIn(countType, Scalar::USize)))
    out_.statement(work_.call(
        Helper::Host, "kc_check_size",
        {unsignedCount(*stmt.count), work_.elementSize(*function_[stmt.local].cType())}));
  // C has no empty array.
  const c::Expr count = tree_.call("KC_AT_LEAST_1", expressions_.size(*stmt.count));
  c::Expr size = bytes(count, element);
  if (target_.language.hasVariableArrays) {
    work_.locals.markArray(stmt.local);
    Text before;
    Text after;
    work_.types.before(before, element);
    work_.types.after(after, element);
    out_.line(before, tree_.index(name, count), tree_.join({after, ";"}));
    size = tree_.call("sizeof", name);
  } else {
    // `alloca` aligns only for C's own types.
    const c::Expr alignment = alignmentOfForeign(element);
    c::Expr memory =
        stackMemory(name->text, alignment ? tree_.infix(c::infix::plus, size, alignment) : size);
    if (alignment) {
      // gcc's `alloca` may stand in the arguments of a call, but not every compiler's.
      const Type untyped{.kind = TypeKind::Pointer, .element = &anyType};
      const c::Expr block = work_.temporary(untyped);
      out_.statement(tree_.assign(block, memory));
      memory = tree_.call("kc_align", {block, alignment});
    }
    define(stmt.local, tree_.prefix(work_.castTo(*function_[stmt.local].cType()), memory));
  }
  // The spare element of an empty array is set too, or compilers warn that a read may meet it.
  if (!stmt.fill)
    out_.statement(expressions_.clear(tree_.deref(name)));
  else if (suitsMemset(*stmt.fill))
    out_.statement(setBytes(name, *stmt.fill, size));
  else
    writeLoop([&](c::Expr index) { return tree_.index(name, index); }, count, *stmt.fill);
}

c::Expr Statements::stackMemory(llvm::StringRef buffer, c::Expr size) {
  work_.usesAlloca = true;
  if (loopDepth_ == 0 && !restarts_)
    return work_.call(Helper::Memory, "KC_ALLOCA", size);
  const llvm::StringRef room = work_.locals.inventForFunction(tree_.join({buffer, "_room"}));
  work_.top.out().line(tree_.join({"kc_room ", room, " = { NULL, 0 };"}));
  return work_.call(Helper::Memory, "KC_REUSE_STACK", {tree_.atom(room), size});
}

void Statements::writeContents(const Allocate &stmt, c::Expr name) {
  for (size_t i = 0; i < stmt.elements.size(); ++i)
    writeParts(tree_.index(name, tree_.atom(tree_.save(std::to_string(i)))), *stmt.elements[i]);
  if (!stmt.elements.empty() || !stmt.fill)
    return;
  const c::Expr count = expressions_.size(*stmt.count);
  if (suitsMemset(*stmt.fill) && !stmt.count->isInteger(0))
    out_.statement(setBytes(name, *stmt.fill, bytes(count, *function_[stmt.local].type->element)));
  else
    writeLoop([&](c::Expr index) { return tree_.index(name, index); }, count, *stmt.fill);
}

c::Expr Statements::setBytes(c::Expr pointer, const Expr &value, c::Expr size) {
  const c::Expr byte = isAllZero(value) ? tree_.atom("0") : expressions_.converted(value);
  return work_.call(Helper::Memory, "memset", {pointer, byte, size});
}

void Statements::writeUnlessEmpty(const Expr &count, c::Expr call) {
  if (count.kind == ExprKind::Integer && !count.isInteger(0))
    return out_.statement(call);
  out_.open("if (", tree_.infix(c::infix::notEqual, expressions_.number(count), tree_.atom("0")),
            ") {");
  out_.statement(call);
  out_.close();
}

void Statements::writeLoop(llvm::function_ref<c::Expr(c::Expr)> at, c::Expr count,
                           const Expr &value) {
  const c::Expr first = tree_.atom("0");
  if (spells(count, "1"))
    return out_.statement(tree_.assign(at(first), expressions_.converted(value)));
  const size_t entered = work_.locals.enter();
  const llvm::StringRef name = work_.locals.invent("i");
  const c::Expr index = tree_.atom(name);
  // `<` would draw a warning where the count is 0.
  openFor(sizeType, name, first,
          tree_.infix(spells(count, "0") ? c::infix::notEqual : c::infix::less, index, count));
  out_.statement(tree_.assign(at(index), expressions_.converted(value)));
  out_.close();
  work_.locals.leave(entered);
}

void Statements::defineHeap(LocalId local, const Expr &count, bool zeroed) {
  const Type &pointer = *function_[local].cType();
  const Type &element = *pointer.element;
  llvm::SmallVector<c::Expr, 3> arguments{unsignedCount(count), work_.elementSize(pointer)};
  const c::Expr alignment = alignmentOfForeign(element);
  if (alignment)
    arguments.push_back(alignment);
  c::Expr memory = alignment
                       ? work_.call(Helper::AlignedHeap, "kc_aligned_calloc", arguments)
                       : work_.call(Helper::Heap, zeroed ? "kc_calloc" : "kc_malloc", arguments);
  if (memory_.recordsLengths(element)) {
    const c::Expr size = bytes(expressions_.size(count), element);
    memory = alignment
                 ? work_.call(Helper::AlignedLengths, "kc_note_aligned", {memory, size, alignment})
                 : work_.call(Helper::Lengths, "kc_note_bytes", {memory, size});
  }
  if (target_.options.castAllocations || target_.language.isCxx ||
      target_.options.dialect == Dialect::CheckedC)
    memory = tree_.prefix(work_.castTo(pointer), memory);
  define(local, memory);
}

void Statements::writeHeap(const Allocate &stmt, c::Expr name) {
  const bool zeroed = stmt.elements.empty() && stmt.fill && isAllZero(*stmt.fill);
  defineHeap(stmt.local, *stmt.count, zeroed);
  if (zeroed || (stmt.elements.empty() && !stmt.fill))
    return;
  out_.open("if (", tree_.infix(c::infix::notEqual, name, tree_.atom("NULL")), ") {");
  writeContents(stmt, name);
  out_.close();
}

/// Never C's `realloc`, which the host's hooks have no counterpart of.
void Statements::writeReallocate(const Reallocate &stmt) {
  const c::Expr name = tree_.atom(work_.locals.declare(stmt.local));
  const Type &element = *function_[stmt.local].type->element;
  const bool zeroed = isAllZero(*stmt.fill);
  defineHeap(stmt.local, *stmt.count, zeroed);
  out_.open("if (", tree_.infix(c::infix::notEqual, name, tree_.atom("NULL")), ") {");
  const c::Expr old = expressions_.value(*stmt.pointer);
  if (!zeroed)
    writeLoop([&](c::Expr index) { return tree_.index(name, index); },
              expressions_.size(*stmt.count), *stmt.fill);
  const c::Expr room = bytes(expressions_.size(*stmt.count), element);
  c::Expr oldBytes = stmt.oldCount ? bytes(expressions_.size(*stmt.oldCount), element) : nullptr;
  if (!oldBytes)
    oldBytes = work_.call(Helper::Lengths, "kc_noted_bytes", old);
  else if (!stmt.oldCountIsExact)
    oldBytes = work_.call(Helper::Lengths, "kc_bytes_to_keep", {old, oldBytes, room});
  out_.statement(work_.call(Helper::Heap, "kc_carry_over", {name, room, old, oldBytes}));
  writeFree(*stmt.pointer);
  out_.close();
}

void Statements::writeFree(const Expr &pointer) {
  const Type &element = *pointer.type->element;
  c::Expr memory = expressions_.value(pointer);
  if (memory_.recordsLengths(element))
    memory = work_.call(Helper::Lengths, "kc_forget_bytes", memory);
  const c::Expr alignment = alignmentOfForeign(element);
  out_.statement(alignment ? work_.call(Helper::AlignedHeap, "kc_aligned_free", {memory, alignment})
                           : work_.call(Helper::Heap, "kc_free", memory));
}

void Statements::writeBlit(const Blit &stmt) {
  const auto start = [&](const Expr &pointer, const Expr &index) {
    return index.isInteger(0) ? expressions_.accessed(pointer)
                              : expressions_.offset(pointer, index);
  };
  const c::Expr source = start(*stmt.source, *stmt.sourceIndex);
  const c::Expr target = start(*stmt.target, *stmt.targetIndex);
  const c::Expr size = bytes(expressions_.size(*stmt.count), *stmt.target->type->element);
  // From the arguments of `memcpy`, compilers infer alignment, and warn of null or of one pointer
  // given twice.
  const auto misleads = [&](const Expr *pointer) {
    return pointer->kind == ExprKind::Null || expressions_.isReinterpreted(*pointer);
  };
  const bool hides = misleads(stmt.source) || misleads(stmt.target) || stmt.count->isInteger(0) ||
                     c::sameText(source, target);
  const llvm::StringRef copy = hides ? "kc_copy" : stmt.followsOverlapTest ? "memmove" : "memcpy";
  writeUnlessEmpty(*stmt.count, work_.call(Helper::Memory, copy, {target, source, size}));
}

void Statements::writeFill(const Fill &stmt) {
  const Expr &pointer = *stmt.target;
  const Type &element = *pointer.type->element;
  const c::Expr count = expressions_.size(*stmt.count);
  if (suitsMemset(*stmt.value) && !stmt.count->isInteger(0) && pointer.kind != ExprKind::Null &&
      !expressions_.isReinterpreted(pointer))
    return writeUnlessEmpty(
        *stmt.count, setBytes(expressions_.accessed(pointer), *stmt.value, bytes(count, element)));
  work_.types.needWhole(element);
  writeLoop([&](c::Expr index) { return expressions_.element(pointer, index); }, count,
            *stmt.value);
}

} // namespace kc::codegen
