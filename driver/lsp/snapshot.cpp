#include "driver/lsp/snapshot.h"

#include "ast/ir/lexer.h"
#include "driver/lsp/broken_text.h"
#include "driver/output/diagnostic_printer.h"
#include "driver/prelude.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::lsp {

using ir::Token;
using ir::TokenKind;

Snapshot::Snapshot(Files inputs, driver::CompileOptions options)
    : files(std::move(inputs)), compilation(std::move(options)) {
  if (!compilation.options.verify) {
    compilation.options.lowering.references = &references_;
    compilation.options.facts.references = true;
  }
  // It changes no exported declaration, and would be most of a hover's time.
  compilation.options.optimise = false;
  compilation.options.lowering.skipUnusedErrors =
      llvm::any_of(files, [](const auto &file) { return isExtracted(file->path); });
  for (const auto &file : files)
    compilation.addInput(file->path, llvm::MemoryBuffer::getMemBuffer(file->text));
  compilation.read();
  compilation.analyse();
  takeDiagnostics();
  if (hasSyntaxError())
    dropEchoes(*this);
}

void Snapshot::takeDiagnostics() {
  diagnostics = driver::movedToOperators(sources(), compilation.context.diagnostics.sorted());
}

bool Snapshot::hasSyntaxError() const {
  return llvm::any_of(diagnostics, [](const Diagnostic &diagnostic) {
    return diagnostic.kind == DiagnosticKind::Syntax;
  });
}

bool Snapshot::isBroken(const surface::Decl &decl) const {
  return decl.incomplete || llvm::any_of(diagnostics, [&](const Diagnostic &diagnostic) {
           return driver::losesCode(diagnostic) && decl.range.contains(diagnostic.range.begin);
         });
}

const SourceFile *Snapshot::sourceAt(const std::string &path) const {
  for (const SourceFile &source : sources().files())
    if (source.path() == path)
      return &source;
  return nullptr;
}

bool Snapshot::isVisible(Range range) const {
  const SourceFile *source = sources().fileOf(range);
  return source && !source->hasPlaces() && !driver::isBuiltIn(sources(), range);
}

LineIndex &Snapshot::linesOf(const SourceFile &source) {
  return lines_.try_emplace(&source, source.text()).first->second;
}

uint32_t Snapshot::offsetOf(const SourceFile &source, Position position) {
  return source.base() + linesOf(source).offsetOf(position);
}

Position Snapshot::positionOf(uint32_t offset) {
  const SourceFile &source = *sources().fileOf({offset, offset});
  return linesOf(source).positionOf(offset - source.base());
}

Json Snapshot::positionJson(uint32_t offset) {
  const Position position = positionOf(offset);
  return Json::object({{"line", position.line}, {"character", position.character}});
}

Json Snapshot::rangeJson(Range range) {
  return Json::object({{"start", positionJson(range.begin)}, {"end", positionJson(range.end)}});
}

llvm::ArrayRef<Token> Snapshot::tokensOf(const SourceFile &source) {
  ir::Tokens &tokens = tokens_[&source];
  if (tokens.empty())
    ir::tokenize(source, ir::contentsOf(source), tokens);
  return {tokens.data(), tokens.size()};
}

const Token *Snapshot::tokenBefore(uint32_t offset) {
  const auto startsBefore = [&](const Token &token) { return token.range.begin < offset; };
  const llvm::ArrayRef<Token> tokens = tokensOf(*sources().fileOf({offset, offset}));
  return llvm::partition_point(tokens.drop_front().drop_back(), startsBefore) - 1;
}

std::vector<const Reference *>
Snapshot::references(llvm::function_ref<bool(const Reference &)> isWanted) {
  std::vector<const Reference *> found;
  for (Reference &reference : references_) {
    if (!isWanted(reference) || !isVisible(reference.range))
      continue;
    const Token *name = tokenBefore(reference.range.begin) + 1;
    while (name->kind == TokenKind::CapitalName && name[1].kind == TokenKind::Dot &&
           name[1].range.end < reference.range.end)
      name += 2;
    reference.range = name->range;
    found.push_back(&reference);
  }
  std::ranges::stable_sort(found, {}, [](const Reference *each) { return each->range.begin; });
  const auto samePlace = [](const Reference *a, const Reference *b) {
    return a->range == b->range;
  };
  found.erase(std::unique(found.begin(), found.end(), samePlace), found.end());
  return found;
}

std::optional<Reference> Snapshot::referenceAt(uint32_t offset) {
  const auto touches = [&](const Reference &reference) {
    return reference.range.begin <= offset && offset <= reference.range.end;
  };
  for (const Reference *reference : references(touches))
    if (touches(*reference))
      return *reference;
  const Token *token = tokenBefore(offset + 1);
  if (isBetween(token->kind, TokenKind::CreateL, TokenKind::MallocL) &&
      token->range.contains(offset) && token[1].kind == TokenKind::LeftBracket)
    return Reference{Reference::Kind::Builtin, token->range};
  return guessReference(*this, offset);
}

Range Snapshot::definitionAt(uint32_t offset) {
  if (const std::optional<Reference> reference = referenceAt(offset))
    return reference->definition;
  const Token *last = tokenBefore(offset + 1);
  if (last->kind != TokenKind::CapitalName || !last->range.contains(offset))
    return {};
  const uint32_t begin = startOfPath(last)->range.begin;
  // The cursor may be on any part of a module's name.
  for (;; last += 2) {
    for (const surface::Module &module : compilation.surface.modules)
      if (module.name.str() == sources().textOf({begin, last->range.end}))
        return module.range;
    if (last[1].kind != TokenKind::Dot || last[2].kind != TokenKind::CapitalName)
      return {};
  }
}

const surface::Module *Snapshot::moduleAt(uint32_t offset) const {
  const SourceFile *source = sources().fileOf({offset, offset});
  const surface::Module *found = nullptr;
  for (const surface::Module &module : compilation.surface.modules)
    if (module.range.begin <= offset && sources().fileOf(module.range) == source)
      found = &module;
  return found;
}

const surface::Decl *Snapshot::declarationAt(uint32_t offset) const {
  const surface::Module *module = moduleAt(offset);
  const surface::Decl *found = nullptr;
  if (module)
    for (const surface::Decl *decl : module->decls)
      if (decl->range.begin <= offset)
        found = decl;
  return found;
}

void Snapshot::collectBuffers() {
  if (buffers_)
    return;
  buffers_.emplace();
  for (const auto &function : compilation.core.functions)
    if (isVisible(function->nameRange))
      llvm::append_range(*buffers_, compilation.facts.buffers(*function));
  for (const auto &global : compilation.core.globals)
    if (global->isArray && global->value && isVisible(global->nameRange))
      buffers_->push_back({global->nameRange, std::to_string(global->value->type->length),
                           BufferState::Life::Static});
}

std::vector<BufferState> Snapshot::buffersAt(Range reference) {
  collectBuffers();
  std::vector<BufferState> found;
  // A field or a qualified name is recorded with what stands before it.
  llvm::copy_if(*buffers_, std::back_inserter(found),
                [&](const BufferState &state) { return state.reference.end == reference.end; });
  return found;
}

const driver::Explanations &Snapshot::explanations() {
  if (explanations_)
    return *explanations_;
  collectBuffers();
  const bool canGoOn = llvm::none_of(diagnostics, [](const Diagnostic &diagnostic) {
    return diagnostic.kind == DiagnosticKind::Limit ||
           diagnostic.kind == DiagnosticKind::Initializer;
  });
  explanations_.emplace();
  if (canGoOn)
    explanations_ = driver::explainProgram(compilation, /*withLocals=*/true);
  return *explanations_;
}

} // namespace kc::lsp
