#include "codegen/translate/annotations.h"

#include <fmt/format.h>

namespace kc::codegen {

using namespace core;

namespace {

/// One sentence of the comment: a title and a list.
class Listing {
public:
  Listing(std::string &out, llvm::StringRef title) : out_(out), title_(title) {}
  Listing(const Listing &) = delete;
  ~Listing() {
    if (!isEmpty_)
      out_ += ".\n";
  }

  std::string &next(llvm::StringRef separator = ", ") {
    return out_ += std::exchange(isEmpty_, false) ? title_ : separator;
  }

private:
  std::string &out_;
  llvm::StringRef title_;
  bool isEmpty_ = true;
};

void addExtent(std::string &out, llvm::StringRef pointer, const std::string &size, bool inBytes) {
  out += pointer;
  out += '[';
  out += size;
  out += inBytes ? " bytes]" : "]";
}

void addExtent(Listing &listing, const Function &function, const Variable &variable,
               llvm::StringRef name) {
  const Extent *extent = variable.extent;
  if (!extent || extent->kind == Extent::Kind::Bounds)
    return;
  std::string size =
      extent->kind == Extent::Kind::Single ? "1" : Facts::textOf(function, extent->size);
  if (!extent->required && &variable != &function.result())
    size.insert(0, "up to ");
  addExtent(listing.next(), name, size, extent->kind == Extent::Kind::ByteCount);
}

std::string textOf(const Function &function, const Interface::Location &location) {
  const std::string text = Facts::textOf(function, location.expr);
  return location.deep ? "the buffers in " + text : text;
}

void addSeparations(std::string &out, const Function &function, const Interface &interface,
                    bool mayBeEqual) {
  Listing listing(out, mayBeEqual ? "Equal or not overlapping: " : "Must not overlap: ");
  for (const Interface::Separation &pair : interface.apart)
    if (pair.mayBeEqual == mayBeEqual)
      listing.next("; ") += textOf(function, pair.a) + " and " + textOf(function, pair.b);
}

/// What the size of an extent reads, without the cast that makes it a formula.
const Expr *countOf(const Variable &variable) {
  const Extent *extent = variable.extent;
  // With a shorter buffer, a call of the other kind may still be right.
  if (!extent || !extent->required || !extent->size || !variable.type->isPointer())
    return nullptr;
  const Type &element = *variable.type->element;

  const bool counts = extent->kind == Extent::Kind::ByteCount
                          ? isOneByte(element)
                          : extent->kind == Extent::Kind::Count && element.kind != TypeKind::Any;
  if (!counts)
    return nullptr;
  const Expr *size = extent->size;
  return size->kind == ExprKind::Cast && size->type->is(Scalar::Int) ? size->operand(0) : size;
}

/// C can take the size of its elements, wherever the pointer is declared.
bool hasPlainElements(const Variable &variable) {
  return variable.type->element->kind == TypeKind::Scalar;
}

/// A loop up to a negative count is empty, but gcc warns of one. A contract's count is a length.
bool mayBeNegative(const Expr &count, const Extent &extent) {
  return isSigned(count.type->scalar) && extent.basis != Extent::Basis::Contract;
}

bool isPlainCount(const Expr &count) {
  return count.type->isInteger() && !count.type->is(Scalar::U128);
}

} // namespace

std::string describeInterface(const Function &function, const Facts &facts) {
  const auto mayHoldPointer = [](const Variable &variable) {
    return variable.type->isPointer() || variable.type->data;
  };
  if (llvm::none_of(function.parameters(), mayHoldPointer) && !function.result().extent)
    return {};
  const Interface interface = facts.interfaceOf(function);
  std::string out;
  {
    Listing extents(out, "Extents: ");
    for (const Variable &parameter : function.parameters())
      addExtent(extents, function, parameter, parameter.name.str());
    for (const Interface::FieldExtent &field : interface.fieldExtents)
      addExtent(extents.next(), Facts::textOf(function, field.pointer),
                Facts::textOf(function, field.size), field.inBytes);
    addExtent(extents, function, function.result(), "result");
  }
  {
    Listing writes(out, "Writes: ");
    for (const Interface::Location &location : interface.writes)
      writes.next() += textOf(function, location);
    if (interface.writesElsewhere)
      writes.next() += interface.writes.empty() ? "perhaps other memory" : "and perhaps more";
  }
  {
    Listing frees(out, "Frees: ");
    for (const Interface::Location &location : interface.frees)
      frees.next() += textOf(function, location);
  }
  addSeparations(out, function, interface, false);
  addSeparations(out, function, interface, true);
  return out;
}

std::string accessMacros(const Workspace &work, const Function &function, const Facts &facts) {
  std::string macros;
  for (uint32_t i = 0; i < function.parameterCount; ++i) {
    const Variable &parameter = function.locals[i];
    const Expr *count = countOf(parameter);
    // gcc warns of a null pointer whose count is not 0.
    if (!count || parameter.extent->mayBeNull || count->kind != ExprKind::Local ||
        !function.isParameter(count->local) || mayBeNegative(*count, *parameter.extent) ||
        !isPlainCount(*count) ||
        !(hasPlainElements(parameter) || parameter.type->element->kind == TypeKind::Any))
      continue;
    const Use use = facts.useOf(function, LocalId{i});
    llvm::StringRef macro = "KC_HOLDS";
    if (!isWritable(parameter.cType()->pointer))
      macro = "KC_READS";
    else if (use.writes && !use.reads && !use.keeps && !use.frees)
      macro = "KC_WRITES";
    fmt::format_to(std::back_inserter(macros), "{}({}, {}, {}, {}) ", std::string_view(macro),
                   std::string_view(work.locals.nameOf(LocalId{i})), i + 1,
                   std::string_view(work.locals.nameOf(count->local)), indexOf(count->local) + 1);
  }
  return macros;
}

std::optional<uint64_t> arrayLengthOf(const Variable &parameter) {
  const Expr *count = countOf(parameter);
  // No object of a 32-bit target can pass 2 GiB, and neither can a type.
  constexpr Bits longest = Bits{1} << 26;
  if (!count || count->kind != ExprKind::Integer || count->bits() < 2 || count->bits() > longest ||
      !hasPlainElements(parameter))
    return std::nullopt;
  return static_cast<uint64_t>(count->bits());
}

std::optional<uint32_t> countingField(const DataType &data, uint32_t field) {
  const Expr *count = countOf(data.fields[field]);
  if (!count || count->kind != ExprKind::Field || count->operand(0)->kind != ExprKind::Self ||
      count->member >= field || !isPlainCount(*count) || !hasPlainElements(data.fields[field]))
    return std::nullopt;
  return count->member;
}

llvm::StringRef purityMacro(const Target &target, const Function &function) {
  const Effects &effects = function.effects;
  const auto isByReference = [&](const Variable &variable) {
    return target.layouts.isByReference(*variable.type);
  };
  if (!target.options.purityAttributes || !function.hasBody() || function.result().type->isUnit() ||
      effects.writes || effects.allocates || effects.external || effects.mayNotReturn ||
      function.attributes.has(AttributeKind::Prologue) ||
      function.attributes.has(AttributeKind::Epilogue) || isByReference(function.result()) ||
      llvm::any_of(function.parameters(), isByReference))
    return {};
  const bool takesNumbers = llvm::all_of(function.parameters(), [](const Variable &parameter) {
    return parameter.type->kind == TypeKind::Scalar;
  });
  return takesNumbers && !effects.reads ? "KC_CONST" : "KC_PURE";
}

} // namespace kc::codegen
