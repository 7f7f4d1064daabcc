#include "passes/eval/constant_writer.h"

#include "ast/core/walk.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace kc::eval {

using namespace core;

namespace {

Pointer wholeOf(Pointer pointer, const Allocation &allocation) {
  return {.slot = pointer.slot,
          .serial = pointer.serial,
          .end = static_cast<uint32_t>(allocation.bytes->size())};
}

/// Makes the function use the global in place of its own static buffer, which has one address.
void replaceAllocation(Block block, LocalId local, Global &global, Builder &builder) {
  for (Stmt *&stmt : block) {
    if (stmt->kind == StmtKind::Allocate && stmt->as<Allocate>().local == local)
      stmt = builder.stmt(Declare{stmt->range, local, builder.global(global, stmt->range)});
    forEachBlock(*stmt, [&](Block inner) { replaceAllocation(inner, local, global, builder); });
  }
}

} // namespace

bool canBeArray(const Global &global, const Type &made) {
  const Variable &variable = global.variable;
  // An array of type `ibuf` is read-only data, but extracted code may write what it passes for one.
  const bool wouldFreeze = variable.type->pointer == PointerKind::Immutable &&
                           !global.immutableElements && made.pointer != PointerKind::Immutable;
  return sameRepresentation(*variable.type, made) && !wouldFreeze && !variable.isMutable &&
         !global.attributes.has(AttributeKind::Macro);
}

Global &ConstantWriter::addBuffer(const Declaration &owner, const Type *pointerType) {
  const unsigned earlier = buffersNamed_[&owner]++;
  const std::string suffix = earlier == 0 ? "" : std::to_string(earlier);
  Global &buffer = program_.addGlobal();
  buffer.name = {owner.name.module,
                 context_.symbols.intern(fmt::format("{}_data{}", owner.name.name.view(), suffix))};
  buffer.nameRange = buffer.range = owner.nameRange;
  buffer.placement = {.file = owner.placement.file,
                      .prefix = owner.placement.prefix,
                      .visibility = Visibility::Private};
  buffer.variable = {.name = buffer.name.name, .type = pointerType, .range = owner.nameRange};
  buffer.immutableElements = pointerType->pointer == PointerKind::Immutable;
  buffer.isArray = true;
  return buffer;
}

Expr *ConstantWriter::write(const Value &value, const Type &type, const Declaration &owner) {
  return finish([&] { return constant(value, type); }, owner);
}

void ConstantWriter::define(Global &global, const Value &value) {
  const Allocation *target =
      value.kind == Value::Kind::Pointer ? evaluator_.memory().find(value.pointer) : nullptr;
  const bool isArray = target && target->storage == Storage::Static && !target->global &&
                       target->function->kind == FunctionKind::Initializer &&
                       value.pointer.offset == 0 &&
                       canBeArray(global, *(*target->function)[target->local].type);
  if (!isArray) {
    global.value = write(value, *global.variable.type, global);
    return;
  }
  const auto claim = [&] {
    buffers_.push_back({wholeOf(value.pointer, *target), &global});
    globalBySerial_[value.pointer.serial] = &global;
    return nullptr;
  };
  finish(claim, global);
}

Expr *ConstantWriter::finish(llvm::function_ref<Expr *()> writeRoot, const Declaration &owner) {
  owner_ = &owner;
  range_ = owner.nameRange;
  buffers_.clear();
  globalBySerial_.clear();
  const size_t globalCount = program_.globals.size();
  try {
    Expr *root = writeRoot();
    std::vector<Expr *> contents;
    while (contents.size() < buffers_.size()) {
      const Allocation &allocation = *evaluator_.memory().find(buffers_[contents.size()].start);
      contents.push_back(array(*allocation.bytes, *allocation.element));
    }
    for (size_t i = 0; i < buffers_.size(); ++i)
      commit(buffers_[i], contents[i]);
    return root;
  } catch (const Fault &) {
    buffersNamed_[&owner] -= static_cast<unsigned>(program_.globals.size() - globalCount);
    program_.globals.resize(globalCount);
    throw;
  }
}

void ConstantWriter::commit(const Buffer &buffer, Expr *contents) {
  buffer.global->isArray = true;
  buffer.global->value = contents;
  const Allocation &allocation = *evaluator_.memory().find(buffer.start);
  if (allocation.storage == Storage::Static &&
      allocation.function->kind != FunctionKind::Initializer)
    replaceAllocation(allocation.function->body, allocation.local, *buffer.global, builder_);
  evaluator_.adopt(buffer.start, *buffer.global);
}

void ConstantWriter::refuse(const char *reason) const { throw Fault::undecided(range_, reason); }

Expr *ConstantWriter::constant(const Value &value, const Type &type) {
  if (value.isNull())
    return builder_.expr(ExprKind::Null, &type, range_);
  switch (value.kind) {
  case Value::Kind::Undefined: return builder_.expr(ExprKind::Undefined, &type, range_);
  case Value::Kind::Integer:
  case Value::Kind::Float: return number(value, type);
  case Value::Kind::Aggregate:
    return type.isArray() ? array(*value.parts, *type.element) : data(value, type);
  case Value::Kind::Pointer:
    if (type.isPointer())
      return address(value.pointer, type);
    break;
  case Value::Kind::String:
    if (type.kind == TypeKind::String) {
      Expr *text = builder_.expr(ExprKind::String, &type, range_);
      text->text = value.text;
      return text;
    }
    break;
  case Value::Kind::Function:
    if (type.kind == TypeKind::Function && type.element == value.function->result().type &&
        std::ranges::equal(value.function->parameters(), type.parameters, {}, &Variable::type)) {
      Expr *function = builder_.expr(ExprKind::FunctionAddress, &type, range_);
      function->function = program_.functions[value.function->id].get();
      return function;
    }
    break;
  }
  refuse("it casts a string or a function to another type");
}

Expr *ConstantWriter::number(const Value &value, const Type &type) {
  if (value.kind == Value::Kind::Integer) {
    Expr *integer = builder_.integer(&type, value.bits, range_);
    integer->alternateSpelling = value.hexadecimal;
    return integer;
  }
  Expr *real = builder_.expr(ExprKind::Float, &type, range_);
  // The sign and payload of a NaN are unspecified, and must not depend on the host.
  real->real = std::isnan(value.real) ? std::numeric_limits<double>::quiet_NaN() : value.real;
  return real;
}

Expr *ConstantWriter::data(const Value &value, const Type &type) {
  const DataType &data = *type.data;
  const std::optional<uint32_t> caseIndex = evaluator_.layout().caseOf(*value.parts, 0, data);
  if (!caseIndex || data.cases.empty())
    return constant({}, type);
  llvm::SmallVector<Expr *> fields;
  uint32_t field = data.cases[*caseIndex].firstField;
  for (const Variable &declared : data.fieldsOf(*caseIndex))
    fields.push_back(constant(evaluator_.layout().fieldOf(value, data, field++), *declared.type));
  return builder_.construct(&type, *caseIndex, fields, range_);
}

Expr *ConstantWriter::array(const Bytes &bytes, const Type &element) {
  const uint32_t stride = evaluator_.layout().sizeOf(element);
  const auto size = static_cast<uint32_t>(bytes.size());
  const Type *type = builder_.types.array(&element, size / stride);
  const auto elementAt = [&](uint32_t offset) {
    return constant(offset < size ? bytes.read(offset, element, stride) : Value(), element);
  };
  if (size == 0 || (size > stride && bytes.repeats(stride)))
    return builder_.expr(ExprKind::ArrayRepeat, type, range_, {elementAt(0)});
  std::vector<Expr *> elements;
  for (uint32_t offset = 0; offset < size; offset += stride)
    elements.push_back(elementAt(offset));
  return builder_.expr(ExprKind::ArrayValue, type, range_, elements);
}

Global &ConstantWriter::globalOf(Pointer pointer) {
  const Allocation *allocation = evaluator_.memory().find(pointer);
  if (!allocation)
    throw Fault::error(DiagnosticKind::Lifetime, range_,
                       "its value points to memory whose life has ended");
  if (allocation->global)
    return *program_.globals[allocation->global->id];
  // Nothing frees or assigns a boxed value, so a static one does as well.
  const DataType *data = allocation->element->data;
  const bool isBox = data && data->attributes.has(AttributeKind::Boxed);
  if (allocation->storage != Storage::Static && !isBox)
    throw Fault::undecided(allocation->range, "its value points to the heap");
  Global *&global = globalBySerial_[pointer.serial];
  if (!global) {
    global = &addBuffer(*owner_, (*allocation->function)[allocation->local].type);
    buffers_.push_back({wholeOf(pointer, *allocation), global});
  }
  return *global;
}

Expr *ConstantWriter::asIndex(uint32_t count) {
  return builder_.integer(builder_.types.scalar(Scalar::U32), count, range_);
}

Expr *ConstantWriter::offsetBy(Expr *pointer, uint32_t count) {
  if (count == 0)
    return pointer;
  if (pointer->kind == ExprKind::Offset)
    return offsetBy(pointer->operand(0),
                    static_cast<uint32_t>(pointer->operand(1)->bits()) + count);
  return builder_.expr(ExprKind::Offset, pointer->type, range_, {pointer, asIndex(count)});
}

Expr *ConstantWriter::address(Pointer pointer, const Type &type) {
  Expr *base = builder_.global(globalOf(pointer), range_);
  const Allocation &allocation = *evaluator_.memory().find(pointer);
  Layout &layout = evaluator_.layout();
  // The address of a part reaches only that part, so it cannot stand for a cast that reaches more.
  const bool isOfPart = layout.hasElementsAt(*allocation.element, pointer.begin,
                                             pointer.end - pointer.begin, *type.element);
  // The end of a part must be named by that part: from the next one, C allows no step back.
  if (const uint32_t step = layout.sizeOf(*type.element);
      isOfPart && pointer.offset == pointer.end && pointer.end - pointer.begin >= step &&
      !sameRepresentation(*allocation.element, *type.element)) {
    pointer.offset -= step;
    return offsetBy(address(pointer, type), 1);
  }
  if (allocation.isVariable) {
    if (Expr *found = isOfPart ? addressWithin(base, pointer.offset, type) : nullptr)
      return found;
    if (pointer.offset == 0) {
      const Type *own = builder_.types.pointer(type.pointer, base->type);
      return builder_.cast(builder_.expr(ExprKind::AddressOf, own, range_, {base}), &type, range_);
    }
    refuse("it casts the address of a global");
  }
  const uint32_t stride = layout.sizeOf(*allocation.element);
  const bool atElement = pointer.offset % stride == 0;
  const bool sameElement = sameRepresentation(*allocation.element, *type.element);
  if (!atElement || !sameElement) {
    Expr *element = builder_.index(base, asIndex(pointer.offset / stride), range_);
    if (Expr *found = isOfPart ? addressWithin(element, pointer.offset % stride, type) : nullptr)
      return found;
    if (!atElement)
      refuse("it points into the middle of an element");
  }
  Expr *element = offsetBy(base, pointer.offset / stride);
  const bool converts =
      sameElement && (isWritable(base->type->pointer) || !isWritable(type.pointer));
  return converts ? element : builder_.cast(element, &type, range_);
}

/// Of the part of `place` that lies at `offset` and has the pointer's element type, or null.
Expr *ConstantWriter::addressWithin(Expr *place, uint32_t offset, const Type &type) {
  Layout &layout = evaluator_.layout();
  const Type &whole = *place->type;
  if (offset == 0 && sameRepresentation(whole, *type.element))
    return builder_.expr(ExprKind::AddressOf, &type, range_, {place});
  if (whole.isArray()) {
    const uint32_t stride = layout.sizeOf(*whole.element);
    Expr *first = builder_.decay(place, range_, type.pointer);
    if (offset % stride == 0 && sameRepresentation(*whole.element, *type.element))
      return offsetBy(first, offset / stride);
    return addressWithin(builder_.index(first, asIndex(offset / stride), range_), offset % stride,
                         type);
  }
  if (whole.kind != TypeKind::Data || whole.data->cases.size() != 1)
    return nullptr;
  for (uint32_t field = 0; field < whole.data->fields.size(); ++field) {
    const uint32_t start = layout.offsetOf(*whole.data, field);
    if (offset >= start && offset - start < layout.sizeOf(*whole.data->fields[field].type))
      return addressWithin(builder_.field(place, field, range_), offset - start, type);
  }
  return nullptr;
}

} // namespace kc::eval
