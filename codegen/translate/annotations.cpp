#include "codegen/translate/annotations.h"

#include "ast/core/printer.h"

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

/// Writes the comment on one prototype.
class InterfaceWriter {
public:
  InterfaceWriter(const Locals &locals, const Facts &facts)
      : function_(*locals.function()), interface_(facts.interfaceOf(function_)) {
    for (uint32_t i = 0; i < function_.parameterCount; ++i)
      names_.push_back(locals.nameOf(LocalId{i}));
  }

  std::string write() {
    addExtents();
    addLocations("Writes: ", interface_.writes, interface_.writesElsewhere);
    addLocations("Frees: ", interface_.frees, false);
    addSeparations("Must not overlap: ", false);
    addSeparations("Equal or not overlapping: ", true);
    return std::move(out_);
  }

private:
  std::string textOf(const Expr *expr) const { return toString(function_, expr, names_); }
  std::string textOf(const Interface::Location &location) const {
    return (location.deep ? "the buffers in " : "") + textOf(location.expr);
  }

  void addExtents() {
    Listing listing(out_, "Extents: ");
    const auto add = [&](llvm::StringRef pointer, const std::string &size, bool inBytes) {
      listing.next().append(pointer).append("[").append(size).append(inBytes ? " bytes]" : "]");
    };
    for (uint32_t i = 0; i < function_.parameterCount; ++i)
      if (const Extent *extent = function_.locals[i].extent; hasSize(extent))
        add(names_[i], (extent->required ? "" : "up to ") + sizeOf(*extent),
            extent->kind == Extent::Kind::ByteCount);
    for (const Interface::FieldExtent &field : interface_.fieldExtents)
      add(textOf(field.pointer), textOf(field.size), field.inBytes);
    if (const Extent *extent = function_.result().extent; hasSize(extent))
      add("result", sizeOf(*extent), extent->kind == Extent::Kind::ByteCount);
  }

  static bool hasSize(const Extent *extent) {
    return extent && extent->kind != Extent::Kind::Bounds;
  }
  std::string sizeOf(const Extent &extent) const {
    return extent.kind == Extent::Kind::Single ? "1" : textOf(extent.size);
  }

  void addLocations(llvm::StringRef title, llvm::ArrayRef<Interface::Location> locations,
                    bool mayBeMore) {
    Listing listing(out_, title);
    for (const Interface::Location &location : locations)
      listing.next() += textOf(location);
    if (mayBeMore)
      listing.next() += locations.empty() ? "perhaps other memory" : "and perhaps more";
  }

  void addSeparations(llvm::StringRef title, bool mayBeEqual) {
    Listing listing(out_, title);
    for (const Interface::Separation &pair : interface_.apart)
      if (pair.mayBeEqual == mayBeEqual)
        listing.next("; ") += textOf(pair.a) + " and " + textOf(pair.b);
  }

  const Function &function_;
  const Interface interface_;
  llvm::SmallVector<llvm::StringRef, 8> names_;
  std::string out_;
};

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

std::string describeInterface(const Locals &locals, const Facts &facts) {
  const Function &function = *locals.function();
  const auto mayHoldPointer = [](const Variable &variable) {
    return variable.type->isPointer() || variable.type->data;
  };
  if (llvm::none_of(function.parameters(), mayHoldPointer) && !function.result().extent)
    return {};
  return InterfaceWriter(locals, facts).write();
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
    if (!isWritable(parameter.cType()->pointer) && !use.writes && !use.frees)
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
