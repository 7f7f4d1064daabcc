#include "driver/lsp/broken_text.h"

#include "ast/ir/printer.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::lsp {

using ir::Token;
using ir::TokenKind;
using surface::Decl;

namespace {

/// The type that `name` had in the last whole version of the declaration. May be empty.
std::string earlierTypeOf(Snapshot &snapshot, const Decl &around, llvm::StringRef name) {
  Snapshot *earlier = snapshot.lastWhole.get();
  if (!earlier)
    return {};
  for (const surface::Module &module : earlier->compilation.surface.modules)
    for (const Decl *decl : module.decls)
      if (module.name.str() == around.name.module.str() &&
          decl->name.name.str() == around.name.name.str())
        for (const Reference *reference : earlier->referencesIn(decl->range))
          if (earlier->sources().textOf(reference->range) == name)
            return reference->type;
  return {};
}

std::optional<Reference> guessVariable(Snapshot &snapshot, const Decl &around, const Token *name) {
  const SourceSet &sources = snapshot.sources();
  const llvm::StringRef text = sources.textOf(name->range);
  const std::vector<const Token *> binders = bindersBefore(snapshot, around, name + 1);
  for (const Token *binder : llvm::reverse(binders)) {
    if (sources.textOf(binder->range) != text)
      continue;
    for (const surface::Parameter &parameter : around.parameters)
      if (parameter.range == binder->range && parameter.type)
        return Reference{Reference::Kind::Parameter, name->range, parameter.range, nullptr,
                         ir::print(*parameter.type)};
    return Reference{Reference::Kind::Local, name->range, binder->range, nullptr,
                     earlierTypeOf(snapshot, around, text)};
  }
  return std::nullopt;
}

/// Adds the words of the file that are in no declaration, or in an incomplete type.
void addLostWords(Snapshot &snapshot, const SourceFile &source,
                  llvm::DenseSet<llvm::StringRef> &words) {
  llvm::ArrayRef<Token> tokens = snapshot.tokensOf(source);
  const auto loseUpTo = [&](uint32_t offset) {
    for (; !tokens.empty() && tokens.front().range.begin < offset; tokens = tokens.drop_front())
      if (isWord(tokens.front().kind))
        words.insert(ir::textOf(source, tokens.front().range));
  };
  for (const surface::Module &module : snapshot.compilation.surface.modules) {
    if (snapshot.sources().fileOf(module.range) != &source)
      continue;
    for (const Decl *decl : module.decls) {
      if (decl->incomplete && isType(decl->kind))
        continue;
      loseUpTo(decl->range.begin);
      tokens = tokens.drop_while(
          [&](const Token &token) { return token.range.begin < decl->range.end; });
    }
  }
  loseUpTo(UINT32_MAX);
}

} // namespace

std::vector<const Token *> bindersBefore(Snapshot &snapshot, const Decl &decl, const Token *end) {
  using enum TokenKind;
  std::vector<const Token *> binders;
  std::vector<size_t> scopes;
  const auto closeScope = [&] {
    if (!scopes.empty()) {
      binders.resize(scopes.back());
      scopes.pop_back();
    }
  };
  for (const Token *token = snapshot.tokenBefore(decl.nameRange.end) + 1; token < end; ++token) {
    const TokenKind kind = token->kind;
    if (llvm::is_contained(std::array{End, Done, Elif, Else, Case}, kind))
      closeScope();
    if (llvm::is_contained(std::array{If, Match, Scope, For, While, Elif, Else, Case}, kind))
      scopes.push_back(binders.size());
    const bool followsBinder = llvm::is_contained(std::array{For, Forall, Exists}, token[-1].kind);
    if (isName(kind) && (followsBinder || token[1].kind == Colon) && token[-1].kind != LeftBracket)
      binders.push_back(token);
    if (kind != Let && kind != Case)
      continue;
    // A pattern ends at the first `:`, `=` or `=>` outside its braces.
    for (int braces = 0; token + 1 < end && !isReserved(token[1].kind);) {
      ++token;
      braces += (token->kind == LeftBrace) - (token->kind == RightBrace);
      if (braces == 0 && llvm::is_contained(std::array{Colon, Equal, FatArrow}, token->kind))
        break;
      const bool isLabel = token[1].kind == LeftBrace || (braces > 0 && token[1].kind == Equal);
      if (isName(token->kind) && token->kind != Mutable && !isLabel)
        binders.push_back(token);
    }
  }
  return binders;
}

std::optional<Reference> guessReference(Snapshot &snapshot, uint32_t offset) {
  const Decl *around = snapshot.declarationAt(offset);
  if (!around || !around->incomplete)
    return std::nullopt;
  const Token *name = snapshot.tokenBefore(offset + 1);
  if (!isName(name->kind) && name->range.begin == offset && name->kind != TokenKind::Boundary)
    --name;
  if (!isName(name->kind) || name->range.end < offset)
    return std::nullopt;
  const SourceSet &sources = snapshot.sources();
  const llvm::StringRef text = sources.textOf(name->range);
  const Token *first = startOfPath(name);
  if (first[-1].kind == TokenKind::Dot || first[-1].kind == TokenKind::Arrow)
    return Reference{
        Reference::Kind::Field, name->range, {}, nullptr, earlierTypeOf(snapshot, *around, text)};
  if (first == name)
    if (std::optional<Reference> variable = guessVariable(snapshot, *around, name))
      return variable;

  const llvm::StringRef module = first == name
                                     ? around->name.module.str()
                                     : sources.textOf({first->range.begin, name[-2].range.end});
  for (const surface::Module &section : snapshot.compilation.surface.modules)
    if (section.name.str() == module)
      for (const Decl *decl : section.decls)
        if (decl->name.name.str() == text && !isContract(decl->kind))
          return Reference{Reference::Kind::Declaration, name->range, decl->nameRange, decl};
  return std::nullopt;
}

void dropEchoes(Snapshot &snapshot) {
  llvm::DenseSet<const SourceFile *> broken;
  llvm::DenseSet<llvm::StringRef> lost;
  for (const Diagnostic &diagnostic : snapshot.diagnostics) {
    const SourceFile *source = snapshot.sources().fileOf(diagnostic.range);
    if (diagnostic.kind == DiagnosticKind::Syntax && snapshot.isVisible(diagnostic.range) &&
        broken.insert(source).second)
      addLostWords(snapshot, *source, lost);
  }
  std::erase_if(snapshot.diagnostics, [&](const Diagnostic &diagnostic) {
    const llvm::StringRef name = snapshot.sources().textOf(diagnostic.range).split('(').first;
    return diagnostic.kind == DiagnosticKind::Name &&
           lost.contains(name.substr(name.rfind('.') + 1));
  });
}

} // namespace kc::lsp
