#include "test/differential/monitor.h"

#include <fmt/format.h>

namespace kc::differential {

using namespace core;
using eval::Access;
using eval::Allocation;
using eval::Value;

namespace {

bool pointsToConst(const Variable &variable) {
  return variable.cType()->isPointer() && !isWritable(variable.cType()->pointer);
}

bool isAddress(const Value &value) { return value.kind == Value::Kind::Pointer && !value.isNull(); }

std::string nameOf(const Function &function, const Variable &variable) {
  return fmt::format("{}.{}", function.name.name.view(), variable.name.view());
}

} // namespace

Monitor::Monitor(const Program &program, const eval::Options &options) : World(program, options) {
  for (const auto &global : program.globals)
    globals_.insert(&global->variable);
}

void Monitor::report(const char *kind, Range range, std::string message) {
  if (!violation)
    violation = {kind, range, std::move(message)};
}

/// To go beyond a stated extent is a fault even where the caller has passed more.
void Monitor::notePassed(Range range) {
  const auto isStated = [](const Argument &argument) {
    const Extent *extent = argument.parameter->extent;
    return extent &&
           (extent->basis == Extent::Basis::Contract || extent->basis == Extent::Basis::Type);
  };
  if (isAsWritten)
    passed_[{range.begin, range.end}] =
        calls_.empty() || (calls_.back().function->contract.preconditions.empty() &&
                           llvm::none_of(calls_.back().arguments, isStated));
}

uint32_t Monitor::addTag(uint32_t parent) {
  Provenance provenance = tags_[parent];
  provenance.parent = parent;
  provenance.asConstant = 0;
  tags_.push_back(provenance);
  return static_cast<uint32_t>(tags_.size() - 1);
}

bool Monitor::isBasedOn(uint32_t tag, uint32_t base) const {
  while (tag > base)
    tag = tags_[tag].parent;
  return tag == base;
}

void Monitor::entering(const Function &function, llvm::MutableArrayRef<Value> arguments) {
  Activation call{&function, evaluator.memory().nextSerial()};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable &parameter = function.locals[i];
    if (arguments[i].kind != Value::Kind::Pointer || !(parameter.restricted || parameter.extent))
      continue;
    uint32_t &tag = arguments[i].pointer.tag;
    tag = addTag(tag);
    call.arguments.push_back({&parameter, arguments[i].pointer});
    counts.restricted += parameter.restricted;
  }
  calls_.push_back(std::move(call));
}

/// What a precondition says is there, the callers need.
void Monitor::noteRequired(const Expr &formula) {
  if (formula.isBinary(Operator::And))
    for (const Expr *part : formula.operands())
      noteRequired(*part);
  if (formula.kind != ExprKind::Valid && formula.kind != ExprKind::ValidBytes)
    return;
  const Value start = evaluator.evaluate(*formula.operand(0)).value;
  const Value count = evaluator.evaluate(*formula.operand(1)).value;
  const uint32_t stride = formula.kind == ExprKind::Valid
                              ? evaluator.layout().sizeOf(*formula.operand(0)->type->element)
                              : 1;
  if (isAddress(start) && count.kind == Value::Kind::Integer)
    reaching(start.pointer, static_cast<uint64_t>(count.bits) * stride);
}

void Monitor::entered(const Function &function) {
  if (isAsWritten)
    for (const Clause &clause : function.contract.preconditions)
      noteRequired(*clause.expr);
  for (Argument &argument : calls_.back().arguments) {
    const Extent *extent = argument.parameter->extent;
    if (extent && extent->basis == Extent::Basis::Uses)
      argument.limit = bytesIn(*argument.parameter);
    checkReach(*argument.parameter, Value::ofPointer(argument.pointer));
  }
}

void Monitor::left(const Function &function, const Value &result, Range site) {
  for (const Argument &argument : calls_.back().arguments) {
    // A rewrite may drop a load that was needed, but cannot make a shorter buffer do.
    const SignedBits enough =
        isAsWritten ? argument.needed : argument.pointer.end - argument.pointer.offset;
    // To touch a part of an element is to need all of it.
    if (argument.limit && argument.parameter->extent->required &&
        enough + evaluator.layout().sizeOf(*argument.parameter->type->element) <= *argument.limit)
      report("extent", site,
             fmt::format("`{}` is said to need {} bytes, and {} were enough",
                         nameOf(function, *argument.parameter), *argument.limit, enough));
  }
  calls_.pop_back();
  notePassed(site);
  // After a tail call, the parameters that the extent names are no longer those of this call.
  if (calls_.empty() || calls_.back().function != &function)
    checkReach(function.result(), result);
}

/// Parameters and results are checked when a call starts and ends, and fields when they are read.
bool Monitor::isLocal(const Variable &variable) const {
  const Function *function = calls_.empty() ? nullptr : calls_.back().function;
  return function && &variable > &function->result() && &variable < function->locals.end();
}

/// A C compiler takes a field's count both as memory that is there and as a limit on accesses.
void Monitor::readField(const Expr &place, const Value &record, Value &value) {
  const Variable &field = place.field();
  const Extent &extent = *field.extent;
  if (!isAsWritten || !isAddress(value) || !extent.required || !extent.size)
    return;
  const Value count = extent.size->kind == ExprKind::Integer
                          ? Value::ofInteger(extent.size->bits())
                          : evaluator.layout().fieldOf(record, *place.operand(0)->type->data,
                                                       extent.size->operand(0)->member);
  if (count.kind != Value::Kind::Integer)
    return;
  ++counts.fieldExtents;
  const SignedBits size = static_cast<SignedBits>(count.bits) * strideOf(field);
  checkRoom(field, value.pointer, size);
  value.pointer.tag = addTag(value.pointer.tag);
  tags_[value.pointer.tag].field = &field;
  tags_[value.pointer.tag].fieldEnd = value.pointer.offset + size;
}

void Monitor::binding(const Variable &variable, Value &value) {
  if (!isAddress(value))
    return;
  uint32_t &tag = value.pointer.tag;
  if (variable.restricted)
    for (const Argument &argument : calls_.back().arguments)
      if (argument.parameter == &variable && !isBasedOn(tag, argument.pointer.tag))
        report(
            "restrict", variable.range,
            fmt::format("`{}` is given a pointer that is not based on it", variable.name.view()));
  if (isAsWritten && variable.extent && (isLocal(variable) || globals_.contains(&variable)))
    checkReach(variable, value);
  counts.constPointers += pointsToConst(variable);
  // What the source holds as a `cbuf`, it may still write after `unconst`.
  if (!pointsToConst(variable) || tags_[tag].constant ||
      variable.type->pointer == PointerKind::ReadOnly)
    return;
  if (tags_[tag].asConstant == 0) {
    const uint32_t added = addTag(tag);
    tags_[added].constant = &variable;
    tags_[tag].asConstant = added;
  }
  tag = tags_[tag].asConstant;
}

SignedBits Monitor::strideOf(const Variable &variable) {
  return variable.extent->kind == Extent::Kind::ByteCount
             ? 1
             : evaluator.layout().sizeOf(*variable.type->element);
}

std::optional<SignedBits> Monitor::bytesIn(const Variable &variable) {
  const Extent &extent = *variable.extent;
  const SignedBits stride = strideOf(variable);
  if (extent.kind == Extent::Kind::Single)
    return stride;
  const eval::Outcome size = evaluator.evaluate(*extent.size);
  if (size.fault || size.value.kind != Value::Kind::Integer)
    return std::nullopt;
  return static_cast<SignedBits>(size.value.bits) * stride;
}

/// An extent that is not merely enough promises that the memory is there.
void Monitor::checkReach(const Variable &variable, const Value &value) {
  const Extent *extent = variable.extent;
  const std::optional<SignedBits> size = extent ? bytesIn(variable) : std::nullopt;
  counts.extents += size.has_value();
  // One from the uses is promised only of calls that return, so `left` checks it.
  if (!size || *size <= 0 || extent->basis == Extent::Basis::Uses ||
      value.kind != Value::Kind::Pointer)
    return;
  eval::Pointer start = value.pointer;
  if (start.isNull()) {
    if (!extent->mayBeNull)
      report("extent", variable.range, fmt::format("`{}` is null", variable.name.view()));
    return;
  }
  if (extent->kind == Extent::Kind::Bounds) {
    const eval::Outcome base = evaluator.evaluate(*extent->base);
    if (base.fault || !isAddress(base.value))
      return;
    start = base.value.pointer;
    if (start.serial != value.pointer.serial || value.pointer.offset < start.offset ||
        value.pointer.offset > start.offset + *size)
      report("extent", variable.range,
             fmt::format("`{}` is outside its bounds", variable.name.view()));
  }
  checkRoom(variable, start, *size);
  if (extent->basis == Extent::Basis::Type && !isLocal(variable))
    reaching(start, static_cast<uint64_t>(*size));
}

void Monitor::checkRoom(const Variable &variable, eval::Pointer start, SignedBits size) {
  const Allocation *allocation = evaluator.memory().find(start);
  if (allocation && start.offset + size > allocation->bytes->size())
    report("extent", variable.range,
           fmt::format("`{}` is said to have {} bytes, and has {}", variable.name.view(), size,
                       allocation->bytes->size() - start.offset));
}

void Monitor::reaching(eval::Pointer start, uint64_t size) {
  if (!isAsWritten)
    return;
  for (Activation &call : calls_)
    for (Argument &argument : call.arguments)
      if (argument.limit && argument.pointer.serial == start.serial &&
          isBasedOn(start.tag, argument.pointer.tag))
        argument.needed =
            std::max(argument.needed, SignedBits{start.offset} + size - argument.pointer.offset);
}

void Monitor::accessing(const Access &access) {
  notePassed(access.range);
  reaching(access.pointer, access.size);
  const Allocation &allocation = *evaluator.memory().find(access.pointer);
  if (access.kind != Access::Kind::Read)
    checkConst(access, allocation);
  if (const Provenance &from = tags_[access.pointer.tag];
      from.field && access.kind != Access::Kind::Free &&
      access.pointer.offset + access.size > from.fieldEnd)
    report(
        "extent", access.range,
        fmt::format("the access is beyond the count of the field `{}`", from.field->name.view()));
  for (Activation &call : calls_) {
    if (access.pointer.serial >= call.firstSerial && !allocation.global)
      continue;
    checkEffects(call, access, allocation);
    for (Argument &argument : call.arguments) {
      if (argument.pointer.serial != access.pointer.serial)
        continue;
      if (argument.parameter->restricted)
        checkRestrict(call, argument, access);
      if (argument.limit && isBasedOn(access.pointer.tag, argument.pointer.tag))
        checkUse(call, argument, access);
    }
  }
}

void Monitor::checkConst(const Access &access, const Allocation &allocation) {
  if (const Variable *through = tags_[access.pointer.tag].constant)
    report("const", access.range,
           fmt::format("a write through `{}`, which points to const", through->name.view()));
  const Variable *owner = allocation.global     ? &allocation.global->variable
                          : allocation.function ? &(*allocation.function)[allocation.local]
                                                : nullptr;
  // Where the array behind a `cbuf` is written, const placement takes its const away.
  if (owner && !allocation.isVariable && isAsWritten &&
      owner->type->pointer == PointerKind::ReadOnly)
    return;
  if (owner && (allocation.isVariable ? owner->fixed : pointsToConst(*owner)))
    report("const", access.range,
           fmt::format("a write to `{}`, which is const", owner->name.view()));
}

void Monitor::checkEffects(const Activation &call, const Access &access,
                           const Allocation &allocation) {
  const Effects &effects = call.function->effects;
  const Global *global = allocation.global;
  const bool neverChanges =
      global ? (allocation.isVariable ? !global->variable.isMutable || global->isIfDef()
                                      : global->variable.type->pointer == PointerKind::Immutable)
             : allocation.storage == Storage::Static;
  const bool isRead = access.kind == Access::Kind::Read;
  if (isRead ? !effects.reads && !neverChanges : !effects.writes)
    report("effects", access.range,
           fmt::format("`{}` is said not to {}", call.function->name.name.view(),
                       isRead ? "read" : "write"));
}

/// If a byte is modified by any means during the call, and is accessed through the parameter, then
/// every access to it must be through the parameter.
void Monitor::checkRestrict(const Activation &call, Argument &argument, const Access &access) {
  constexpr uint8_t throughIt = 1, otherwise = 2, modified = 4;
  const uint8_t done =
      (isBasedOn(access.pointer.tag, argument.pointer.tag) ? throughIt : otherwise) |
      (access.kind == Access::Kind::Read ? 0 : modified);
  argument.history.resize(std::max(argument.history.size(), access.pointer.offset + access.size));
  for (uint64_t byte = access.pointer.offset; byte < access.pointer.offset + access.size; ++byte)
    if ((argument.history[byte] |= done) == (throughIt | otherwise | modified))
      return report("restrict", access.range,
                    fmt::format("memory that is written is reached both through `{}` and otherwise",
                                nameOf(*call.function, *argument.parameter)));
}

void Monitor::checkUse(const Activation &call, const Argument &argument, const Access &access) {
  if (access.kind == Access::Kind::Free)
    return;
  const SignedBits first = SignedBits{access.pointer.offset} - argument.pointer.offset;
  if (first < 0 || first + access.size > *argument.limit)
    report("extent", access.range,
           fmt::format("{} bytes are said to be enough for `{}`, and byte {} is used",
                       *argument.limit, nameOf(*call.function, *argument.parameter),
                       first + access.size - 1));
}

std::optional<Value> Monitor::callExternal(const Function &function,
                                           llvm::ArrayRef<Value> arguments, const Expr *call) {
  if (isOfWorld(function) && !function.attributes.has(AttributeKind::Pure))
    for (const Activation &caller : calls_)
      if (!caller.function->effects.external)
        report("effects", call->range,
               fmt::format("`{}` is said to reach no external", caller.function->name.name.view()));
  return World::callExternal(function, arguments, call);
}

void Monitor::aborted(Range range) {
  for (const Activation &call : calls_)
    if (!call.function->effects.mayNotReturn)
      report("effects", range,
             fmt::format("`{}` is said to return", call.function->name.name.view()));
}

} // namespace kc::differential
