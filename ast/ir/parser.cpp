// Runs the grammar over a file: in pieces and on several threads while all goes well, and in one
// piece, with recovery, once anything does not.
#include "ast/ir/parser.h"

#include "ast/ir/grammar.h"
#include "ast/ir/syntax_error.h"
#include "ast/support/parallel.h"
#include "ast/support/text.h"

#include <atomic>

namespace kc::ir {
namespace {

using Modules = std::vector<surface::Module>;

/// Small enough for a piece's tokens to stay in the cache.
constexpr size_t pieceBytes = size_t{1} << 15;
constexpr size_t piecesWorthThreads = 8;
constexpr unsigned mostErrors = 100;

template <typename... Prefixes>
bool startsWithAny(std::string_view text, const Prefixes &...prefixes) {
  return (text.starts_with(prefixes) || ...);
}

/// Whether the line at the start of `text` seems to hold all of a global, and not a local `let`.
bool isLoneGlobal(llvm::StringRef text) {
  const llvm::StringRef line = text.substr(0, text.find('\n'));
  return startsWith(line, "let ") && !line.contains(" in") && !line.contains(';');
}

/// The start of a line after `from` at which a declaration, with its comment and marks, seems to
/// begin; else the end of the text.
size_t likelyBoundary(llvm::StringRef text, size_t from) {
  size_t afterCode = llvm::StringRef::npos;
  bool followsGlobal = false;
  for (size_t line = text.find('\n', from) + 1; line != 0;) {
    const llvm::StringRef rest = text.substr(line);
    if (afterCode != llvm::StringRef::npos &&
        (startsWithAny(rest, "fn ", "private fn ", "@") || (followsGlobal && isLoneGlobal(rest))))
      return afterCode;
    line = text.find('\n', line) + 1;
    if (!startsWithAny(rest, "//", "\n", "\r")) {
      afterCode = startsWithAny(rest, "@", "private") ? llvm::StringRef::npos : line;
      followsGlobal = isLoneGlobal(rest);
    }
  }
  return text.size();
}

std::vector<Range> splitIntoPieces(const SourceFile &file) {
  const Range whole = contentsOf(file);
  const llvm::StringRef text = textOf(file, whole);
  std::vector<Range> pieces;
  for (uint32_t begin = 0; begin < text.size();) {
    const auto end = static_cast<uint32_t>(likelyBoundary(text, begin + pieceBytes));
    pieces.push_back({whole.begin + begin, whole.begin + end});
    begin = end;
  }
  return pieces;
}

/// Nothing if the piece is not a run of whole declarations. A cut inside a comment or a declaration
/// leaves the piece before it unfinished, so pieces that all pass read as the whole file does.
std::optional<Modules> parsePiece(Range piece, Tokens &tokens, TreeBuilder &tree) {
  tokenize(tree.file, piece, tokens);
  const Token *at = &tokens[1];
  try {
    while (at->kind != TokenKind::Boundary)
      parseDeclaration(at, tree);
  } catch (const SyntaxError &) {
    return std::nullopt;
  }
  std::string cutComment;
  appendDocComment(tree.file, at, cutComment);
  if (!cutComment.empty())
    return std::nullopt;
  return std::exchange(tree.modules, Modules(1));
}

/// Declarations before a piece's first `module` line continue the module before them.
void append(Modules &piece, Modules &modules) {
  surface::Module &continued = modules.back();
  for (surface::Decl *decl : piece.front().decls) {
    decl->name.module = continued.name;
    continued.decls.push_back(decl);
  }
  std::move(piece.begin() + 1, piece.end(), std::back_inserter(modules));
}

std::optional<Modules> parseInPieces(const SourceFile &file, Context &context, ArenaPool &arenas) {
  const std::vector<Range> pieces = splitIntoPieces(file);
  if (pieces.size() < 2)
    return std::nullopt;
  struct Worker {
    Tokens tokens;
    std::optional<TreeBuilder> tree;
  };
  std::vector<Worker> workers(workerCount());
  std::vector<std::optional<Modules>> parsed(pieces.size());
  std::atomic<bool> failed = false;
  forEachInParallel(pieces.size(), piecesWorthThreads, [&](size_t i, unsigned number) {
    if (failed)
      return;
    Worker &worker = workers[number];
    if (!worker.tree)
      worker.tree.emplace(file, context.symbols, arenas.add());
    parsed[i] = parsePiece(pieces[i], worker.tokens, *worker.tree);
    if (!parsed[i])
      failed = true;
  });
  if (failed)
    return std::nullopt;
  Modules modules(1);
  for (std::optional<Modules> &piece : parsed)
    append(*piece, modules);
  return modules;
}

bool isRecoveryPoint(const Token *token) {
  const bool isGlobal = token->kind == TokenKind::Let && token->atMargin;
  return token->kind == TokenKind::Boundary || isGlobal || startsDeclaration(token);
}

Modules parseWithRecovery(const SourceFile &file, Context &context, Arena &arena) {
  Tokens tokens;
  tokenize(file, contentsOf(file), tokens);
  TreeBuilder tree(file, context.symbols, arena);
  unsigned errors = 0;
  for (const Token *at = &tokens[1]; at->kind != TokenKind::Boundary && errors < mostErrors;) {
    const Token *start = at;
    try {
      parseDeclaration(at, tree);
    } catch (SyntaxError &error) {
      context.diagnostics.report(std::move(error.diagnostic));
      ++errors;
      at = std::max(at, start + 1);
      while (!isRecoveryPoint(at))
        ++at;
      tree.abandonDeclaration(at->range.begin);
    }
  }
  return std::move(tree.modules);
}

} // namespace

std::vector<surface::Module> parse(const SourceFile &file, Context &context, ArenaPool &arenas) {
  if (std::optional<Diagnostic> error = encodingError(file)) {
    context.diagnostics.report(std::move(*error));
    return {};
  }
  std::optional<Modules> inPieces = parseInPieces(file, context, arenas);
  Modules modules =
      inPieces ? std::move(*inPieces) : parseWithRecovery(file, context, arenas.add());
  if (const auto &homeless = modules.front().decls; !homeless.empty())
    context.diagnostics.error(DiagnosticKind::Syntax,
                              {homeless.front()->range.begin, homeless.front()->nameRange.end},
                              "expected 'module' and its name before the first declaration");
  modules.erase(modules.begin());
  return modules;
}

llvm::ArrayRef<surface::Clause> parseClauses(llvm::StringRef text, Range place, Context &context,
                                             Arena &arena) {
  const SourceFile embedded("", llvm::MemoryBuffer::getMemBuffer(text), 1);
  Tokens tokens;
  tokenize(embedded, contentsOf(embedded), tokens);
  TreeBuilder tree(embedded, context.symbols, arena);
  tree.place = place;
  try {
    const Token *at = &tokens[1];
    return arena.copy(parseBareClauses(at, tree));
  } catch (const SyntaxError &error) {
    context.diagnostics.error(error.diagnostic.kind, place,
                              "in a 'kc:' comment: " + error.diagnostic.message);
    return {};
  }
}

Range operatorIn(const SourceSet &sources, Range range) {
  if (sources.textOf(range).empty())
    return range;
  const SourceFile &file = *sources.fileOf(range);
  Tokens tokens;
  tokenize(file, range, tokens);
  SymbolTable symbols;
  Arena arena;
  TreeBuilder tree(file, symbols, arena);
  const surface::Binary *binary = nullptr;
  try {
    const Token *at = &tokens[1];
    binary = parseExpression(at, tree)->dynCast<surface::Binary>();
  } catch (const SyntaxError &) {
    return range;
  }
  if (!binary)
    return range;
  const auto found = llvm::find_if(tokens, [&](const Token &token) {
    return token.range.begin >= binary->lhs->range.end && token.kind != TokenKind::RightParen &&
           token.kind != TokenKind::Comma;
  });
  return {found->range.begin,
          found->range.begin + static_cast<uint32_t>(nameOf(binary->op).size())};
}

} // namespace kc::ir
