// One program at one moment, compiled as far as the editor's questions need.
#pragma once

#include "ast/ir/lexer.h"
#include "driver/compilation.h"
#include "driver/explain/explanation.h"
#include "driver/lsp/line_index.h"
#include "driver/lsp/workspace.h"
#include "driver/output/json.h"

namespace kc::lsp {

class Snapshot {
public:
  /// Reads and analyses the files, whatever errors they have.
  Snapshot(Files files, driver::CompileOptions options);

  const Files files;
  driver::Compilation compilation;
  /// While there is a syntax error, the last snapshot of the document that had none. May be null.
  std::shared_ptr<Snapshot> lastWhole;

  const SourceSet &sources() const { return compilation.context.sources; }
  /// Null unless the program holds it.
  const SourceFile *sourceAt(const std::string &path) const;
  /// Whether an editor can show it: it is in neither a .krml nor the prelude.
  bool isVisible(Range range) const;

  uint32_t offsetOf(const SourceFile &source, Position position);
  Position positionOf(uint32_t offset);
  /// The protocol's Position and Range, for a visible place.
  Json positionJson(uint32_t offset);
  Json rangeJson(Range range);

  /// Between two Boundary tokens.
  llvm::ArrayRef<ir::Token> tokensOf(const SourceFile &source);
  /// The last one that starts before `offset`, or the first Boundary.
  const ir::Token *tokenBefore(uint32_t offset);
  /// The visible ones that are wanted, in order, each with the range of its last name alone.
  /// `isWanted` may see a wider range, with the module and the arguments.
  std::vector<const Reference *> references(llvm::function_ref<bool(const Reference &)> isWanted);
  std::vector<const Reference *> referencesIn(Range range) {
    return references([&](const Reference &each) { return range.contains(each.range.begin); });
  }
  /// The one at `offset`, or that ends there. In a body that a syntax error took, it is a guess.
  std::optional<Reference> referenceAt(uint32_t offset);
  /// Of that reference, or of the module that is named there. May be unknown.
  Range definitionAt(uint32_t offset);

  /// The module section and the declaration that `offset` is in, or last came after.
  const surface::Module *moduleAt(uint32_t offset) const;
  const surface::Decl *declarationAt(uint32_t offset) const;

  /// Those that the analysis gave, before any question was asked.
  std::vector<Diagnostic> diagnostics;
  /// Replaces them with all that the compilation has reported so far.
  void takeDiagnostics();
  bool hasSyntaxError() const;
  /// An error took its body, so the passes see it as written in C.
  bool isBroken(const surface::Decl &decl) const;

  /// One for each instance of a generic function.
  std::vector<BufferState> buffersAt(Range reference);
  /// The first call runs the rest of the compiler. Empty where errors stand in its way.
  const driver::Explanations &explanations();

private:
  LineIndex &linesOf(const SourceFile &source);
  void collectBuffers();

  std::map<const SourceFile *, LineIndex> lines_;
  std::map<const SourceFile *, ir::Tokens> tokens_;
  std::vector<Reference> references_;
  std::optional<std::vector<BufferState>> buffers_;
  std::optional<driver::Explanations> explanations_;
};

} // namespace kc::lsp
