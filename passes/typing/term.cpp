#include "passes/typing/term.h"

#include "ast/support/limits.h"
#include "passes/typing/environment.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace kc::typing {

CommonTerms::CommonTerms()
    : unit{.kind = TermKind::Unit}, unitForAny{.kind = TermKind::Unit, .standsForAny = true},
      string{.kind = TermKind::String}, any{.kind = TermKind::Any} {
  for (unsigned i = 0; i < scalarCount; ++i) {
    const auto s = static_cast<Scalar>(i);
    scalars[i] = {.kind = TermKind::Scalar, .scalar = s};
    scalarsForAny[i] = {.kind = TermKind::Scalar, .scalar = s, .standsForAny = true};
    integersFrom[i] = {.kind = TermKind::Scalar, .scalar = Scalar::Int, .machine = &scalars[i]};
    scalarAddresses[i] = &scalars[i];
    for (size_t kind = 0; kind < scalarPointers.size(); ++kind)
      scalarPointers[kind][i] = {.kind = TermKind::Pointer,
                                 .pointer = static_cast<PointerKind>(kind),
                                 .arguments = scalarAddresses[i]};
  }
}

Term *TermFactory::compound(Term shape, Terms arguments) {
  shape.arguments = arena.copy(arguments);
  shape.ground = llvm::all_of(arguments, [](const Term *argument) { return argument->ground; });
  return arena.make<Term>(shape);
}

Term *TermFactory::integerFrom(Term *integer) {
  if (integer->is(Scalar::Int))
    return integer;
  if (integer->kind == TermKind::Scalar)
    return &common_.integersFrom[static_cast<size_t>(integer->scalar)];
  return arena.make<Term>(
      Term{.kind = TermKind::Scalar, .scalar = Scalar::Int, .machine = integer});
}

Term *TermFactory::forAny(Term *type) {
  size_t budget = limits::typeSize;
  return forAny(type, budget);
}

// A type that exceeds the budget is an error wherever it is lowered.
Term *TermFactory::forAny(Term *type, size_t &budget) {
  type = resolved(type);
  if (type->kind == TermKind::Scalar)
    return &common_.scalarsForAny[static_cast<size_t>(type->scalar)];
  if (type->kind == TermKind::Unit)
    return &common_.unitForAny;
  if (type->arguments.empty() || type->kind == TermKind::Function || budget == 0)
    return type;
  --budget;
  llvm::SmallVector<Term *, 8> parts;
  for (Term *part : type->arguments)
    parts.push_back(forAny(part, budget));
  return compound(*type, parts);
}

Term *TermFactory::pointer(PointerKind kind, Term *element) {
  if (element->kind == TermKind::Scalar && !element->standsForAny)
    return &common_.scalarPointers[static_cast<size_t>(kind)][static_cast<size_t>(element->scalar)];
  return compound({.kind = TermKind::Pointer, .pointer = kind}, element);
}

Term *TermFactory::array(Term *element, uint64_t length) {
  return compound({.kind = TermKind::Array, .number = length}, element);
}

Term *TermFactory::function(Terms parameters, Term *result) {
  llvm::SmallVector<Term *, 8> arguments(parameters.begin(), parameters.end());
  arguments.push_back(result);
  return compound({.kind = TermKind::Function}, arguments);
}

Term *TermFactory::named(Entity &entity, Terms arguments) {
  return compound({.kind = TermKind::Named, .entity = &entity}, arguments);
}

Term *TermFactory::parameter(Symbol name, size_t position) {
  return arena.make<Term>(
      Term{.kind = TermKind::Parameter, .ground = false, .number = position, .name = name});
}

Term *TermFactory::unknown(Bound bound) {
  return arena.make<Term>(Term{.kind = TermKind::Unknown, .bound = bound, .ground = false});
}

Term *TermFactory::substitute(Term *term, Terms arguments) {
  if (term->ground)
    return term;
  if (term->kind == TermKind::Parameter)
    return resolved(arguments[term->number]);
  llvm::SmallVector<Term *, 8> parts;
  for (Term *part : term->arguments)
    parts.push_back(substitute(part, arguments));
  return compound(*term, parts);
}

namespace {

/// Stops at a screenful, since shared terms can spell out to an exponential length.
class TermPrinter {
public:
  std::string text;

  void print(Term *term) {
    constexpr size_t longest = 400;
    if (text.size() > longest) {
      text += "...";
      return;
    }
    term = resolved(term);
    switch (term->kind) {
    case TermKind::Scalar: text += nameOf(term->scalar); return;
    case TermKind::Unit: text += "unit"; return;
    case TermKind::String: text += "string"; return;
    case TermKind::Any: text += "any"; return;
    case TermKind::Parameter: text += term->name.view(); return;
    case TermKind::Error: text += "_"; return;
    case TermKind::Unknown: text += describe(term->bound); return;
    case TermKind::Tuple: return list("(", term->arguments, ")");
    case TermKind::Pointer: text += nameOf(term->pointer); return list("<", term->arguments, ">");
    case TermKind::Array:
      return list("array<", term->arguments, fmt::format(", {}>", term->number));
    case TermKind::Function: list("fn(", term->parameters(), ") -> "); return print(term->result());
    case TermKind::Named:
      text += term->entity->name.name.view();
      if (!term->arguments.empty())
        list("<", term->arguments, ">");
    }
  }

private:
  static std::string_view describe(Bound bound) {
    constexpr std::string_view names[] = {"_",         "_",       "{number}",
                                          "{integer}", "{float}", "{pointer}"};
    return names[static_cast<unsigned>(bound)];
  }

  void list(std::string_view open, Terms terms, std::string_view close) {
    text += open;
    llvm::interleave(
        terms, [&](Term *term) { print(term); }, [&] { text += ", "; });
    text += close;
  }
};

} // namespace

std::string toString(Term *term) {
  TermPrinter printer;
  printer.print(term);
  return std::move(printer.text);
}

} // namespace kc::typing
