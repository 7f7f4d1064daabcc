// Hovers, which show what the explanations and the pointer analysis found.
#include "ast/ir/printer.h"
#include "ast/ir/vocabulary.h"
#include "driver/lsp/features.h"
#include "driver/lsp/markdown.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kc::lsp {

using driver::DeclarationExplanation;
using driver::VariableExplanation;
using driver::Verdict;

namespace {

/// Of a generic declaration.
constexpr size_t mostInstances = 3;

llvm::StringRef helpFor(llvm::StringRef builtin) {
  constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> help[] = {
      {"create", "create(v, n): buf<t> // on the stack, until the scope ends"},
      {"create_uninit", "create_uninit(n): buf<t> // on the stack, with no contents yet"},
      {"createL", "createL[a, b, ...]: buf<t> // on the stack, until the scope ends"},
      {"icreateL", "icreateL[a, b, ...]: ibuf<t> // static, and never written"},
      {"mallocL", "mallocL[a, b, ...]: buf<t> // on the heap; null when memory runs out"},
      {"malloc", "malloc(v, n): buf<t> // on the heap; null when memory runs out"},
      {"malloc_uninit", "malloc_uninit(n): buf<t> // on the heap, with no contents yet"},
      {"realloc", "realloc(b, v, n): buf<t> // ends the life of b, unless it gives null"},
      {"free", "free(b): unit"},
      {"offset", "offset(b, i) // the elements from i on"},
      {"sub", "sub(b, i, n) // exactly n elements from i on"},
      {"blit", "blit(src, i, dst, j, n): unit // copies between disjoint ranges"},
      {"fill", "fill(b, v, n): unit"},
      {"wipe", "wipe(b, n): unit // zeroes, in a way that no compiler removes"},
      {"difference", "difference(p, q): isize // in elements"},
      {"size_of", "size_of::<t>(): usize"},
      {"undefined", "undefined(): t // some value, which nothing may depend on"},
      {"unconst", "unconst(p): buf<t> // the buffer behind a cbuf"},
      {"valid", "valid(p, n): bool // p is live, with at least n elements"},
      {"valid_bytes", "valid_bytes(p, n): bool // p is live, with at least n bytes"},
      {"disjoint", "disjoint(a, b, ...): bool // pairwise apart"},
      {"eq_or_disjoint", "eq_or_disjoint(a, b): bool // the same pointer, or apart"},
      {"fresh", "fresh(p): bool // allocated by this call"},
      {"old", "old(e) // the value on entry"}};
  for (const auto &[name, text] : help)
    if (name == builtin)
      return text;
  return builtin;
}

class HoverWriter {
public:
  HoverWriter(Snapshot &snapshot, const Reference &reference)
      : snapshot_(snapshot), reference_(reference) {}

  std::string write() {
    const bool isDeclaration = reference_.kind == Reference::Kind::Declaration && reference_.decl;
    add(codeBlock("ir", isDeclaration ? ir::printSignature(*reference_.decl) : heading()));
    if (isDeclaration)
      add(plainText(reference_.decl->comment));
    addBuffer();
    addExplanations();
    return llvm::join(paragraphs_, "\n\n");
  }

private:
  void add(std::string paragraph) {
    if (!paragraph.empty())
      paragraphs_.push_back(std::move(paragraph));
  }

  std::string heading() const {
    const llvm::StringRef name = snapshot_.sources().textOf(reference_.range);
    if (reference_.kind == Reference::Kind::Builtin)
      return helpFor(name).str();
    if (reference_.kind == Reference::Kind::Constructor && reference_.decl)
      return ir::printSignature(*reference_.decl);
    return reference_.type.empty() ? name.str() : name.str() + ": " + reference_.type;
  }

  /// "line 5", with the file's name if it is another one.
  std::string placeOf(uint32_t offset) {
    const SourceSet &sources = snapshot_.sources();
    const SourceFile *source = sources.fileOf({offset, offset});
    if (source->hasPlaces())
      return "in " + source->place(offset);
    if (!snapshot_.isVisible({offset, offset}))
      return "in the prelude";
    std::string line = fmt::format("line {}", snapshot_.positionOf(offset).line + 1);
    if (source == sources.fileOf(reference_.range))
      return line;
    return fmt::format("{} of {}", line, llvm::sys::path::filename(source->path()).str());
  }

  std::string describeLife(const BufferState &state) {
    using enum BufferState::Life;
    const auto at = [&](uint32_t offset) {
      return state.end.known() ? " at " + placeOf(offset) : "";
    };
    switch (state.life) {
    case Caller: return "the caller's buffer";
    case Stack: return "on the stack, until the end of its scope" + at(state.end.end - 1);
    case Heap: return "on the heap, lives until freed";
    case Static: return "static, lives as long as the program";
    case Freed: return "freed" + at(state.end.begin);
    case Ended: return "its scope ended" + at(state.end.end - 1);
    default: return "unknown";
    }
  }

  /// A parameter in its function's contract is as it is at entry, and a table never changes.
  std::vector<BufferState> statesHere() {
    std::vector<BufferState> states = snapshot_.buffersAt(reference_.range);
    const surface::Decl *around = snapshot_.declarationAt(reference_.range.begin);
    const bool isInBody =
        around && around->body && around->body->range.contains(reference_.range.begin);
    const bool asDeclared = reference_.kind == Reference::Kind::Declaration ||
                            (reference_.kind == Reference::Kind::Parameter && !isInBody);
    return states.empty() && asDeclared && snapshot_.isVisible(reference_.definition)
               ? snapshot_.buffersAt(reference_.definition)
               : states;
  }

  bool namesBuffer() const {
    const bool namesType = reference_.kind == Reference::Kind::Declaration && reference_.decl &&
                           isType(reference_.decl->kind);
    const bool declaresField =
        reference_.kind == Reference::Kind::Field && reference_.range == reference_.definition;
    const auto type = ir::builtInTypeNamed(llvm::StringRef(reference_.type).split('<').first);
    const bool isExtracted = reference_.kind == Reference::Kind::Parameter &&
                             !snapshot_.isVisible(reference_.definition);
    return type && type->kind == surface::TypeKind::Pointer && !namesType && !declaresField &&
           !isExtracted;
  }

  void addBuffer() {
    const std::vector<BufferState> states = statesHere();
    if (states.empty() && !namesBuffer())
      return;
    BufferState state = states.empty() ? BufferState() : states.front();
    for (const BufferState &other : states) {
      if (other.count != state.count)
        state.count.clear();
      if (other.life != state.life)
        state.life = BufferState::Life::Unknown;
    }
    const std::string count = state.count.empty()  ? "unknown"
                              : state.count == "1" ? "1 element"
                                                   : state.count + " elements";
    add(fmt::format("- **Count:** {}\n- **Lifetime:** {}", plainText(count),
                    plainText(describeLife(state))));
  }

  std::string describe(std::string_view label, const Verdict &verdict) {
    std::vector<std::string> steps;
    for (const Note &step : verdict.reasons)
      steps.push_back(step.message +
                      (step.range.known() ? " (" + placeOf(step.range.begin) + ")" : ""));
    std::string text = fmt::format("**{}:** {}", label, plainText(llvm::join(steps, "; ")));
    if (!verdict.remedy.empty())
      text += ". To settle it: " + codeSpan(verdict.remedy);
    return text;
  }

  std::string verdictsOf(const VariableExplanation &variable, std::string_view margin) {
    std::string text;
    for (const auto &[label, verdict] : variable.labelledVerdicts())
      text += fmt::format("{}- {}\n", margin, describe(label, *verdict));
    return text;
  }

  void addExplanations() {
    std::vector<std::string> shown;
    const auto show = [&](const std::string &cText, const std::string &reasons) {
      if (shown.size() == mostInstances || llvm::is_contained(shown, cText))
        return;
      shown.push_back(cText);
      add(codeBlock("c", cText));
      add(llvm::StringRef(reasons).rtrim().str());
    };
    if (!reference_.definition.known())
      return;
    const surface::Decl *home = snapshot_.declarationAt(reference_.definition.begin);
    if (home && snapshot_.isVisible(home->range) && snapshot_.isBroken(*home))
      return add(
          fmt::format("{} has an error, so its C is not known.", codeSpan(home->name.name.str())));
    for (const DeclarationExplanation &declaration : snapshot_.explanations())
      if (reference_.kind == Reference::Kind::Declaration) {
        if (declaration.range == reference_.definition)
          show(declaration.cText, summaryOf(declaration));
      } else if (snapshot_.isVisible(reference_.definition)) {
        for (const VariableExplanation &variable : declaration.variables)
          if (variable.range == reference_.definition)
            show(variable.cText, verdictsOf(variable, ""));
      } else if (const VariableExplanation *parameter = extractedParameterIn(declaration)) {
        show(parameter->cText, verdictsOf(*parameter, ""));
      }
    if (!shown.empty() && llvm::any_of(snapshot_.diagnostics, driver::losesCode))
      add("*Until its errors are fixed, a function counts as an external.*");
  }

  /// The parameters of a function in a .krml share one place, so a contract's go by position.
  const VariableExplanation *extractedParameterIn(const DeclarationExplanation &function) const {
    if (reference_.kind != Reference::Kind::Parameter || function.range != reference_.definition)
      return nullptr;
    const auto named = snapshot_.declarationAt(reference_.range.begin)->parameters;
    const auto *found = llvm::find_if(named, [&](const surface::Parameter &parameter) {
      return parameter.name.str() == snapshot_.sources().textOf(reference_.range);
    });
    const auto count = llvm::count_if(function.variables, [](const VariableExplanation &variable) {
      return variable.role == driver::Role::Parameter;
    });
    return found != named.end() && count == std::ssize(named)
               ? &function.variables[found - named.begin()]
               : nullptr;
  }

  std::string summaryOf(const DeclarationExplanation &declaration) {
    std::string text;
    for (const VariableExplanation &variable : declaration.variables)
      if (variable.role == driver::Role::Global)
        text += verdictsOf(variable, "");
      else if (variable.isPointer() && variable.role != driver::Role::Local)
        text += fmt::format("- {}\n{}",
                            variable.role == driver::Role::Result ? "the returned pointer"
                                                                  : codeSpan(variable.name),
                            verdictsOf(variable, "  "));
    return text;
  }

  Snapshot &snapshot_;
  const Reference &reference_;
  std::vector<std::string> paragraphs_;
};

} // namespace

Json hover(Snapshot &snapshot, uint32_t offset) {
  const std::optional<Reference> reference = snapshot.referenceAt(offset);
  if (!reference)
    return {};
  const std::string text = HoverWriter(snapshot, *reference).write();
  return Json::object({{"contents", Json::object({{"kind", "markdown"}, {"value", text}})},
                       {"range", snapshot.rangeJson(reference->range)}});
}

} // namespace kc::lsp
