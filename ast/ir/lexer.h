// Cuts .ir text into tokens. It never fails: what it cannot read becomes an Invalid token.
#pragma once

#include "ast/ir/token.h"
#include "ast/support/arena.h"

#include <string>
#include <vector>

namespace kc::ir {

/// One huge function is read in one piece, and its tokens then deserve huge pages.
template <typename T>
struct SlabAllocator {
  using value_type = T;
  T *allocate(size_t count) {
    return static_cast<T *>(SlabSource::Allocate(count * sizeof(T), alignof(T)));
  }
  void deallocate(T *items, size_t count) {
    SlabSource::Deallocate(items, count * sizeof(T), alignof(T));
  }
  bool operator==(const SlabAllocator &) const = default;
};
using Tokens = std::vector<Token, SlabAllocator<Token>>;

/// Replaces `tokens` with those of `range`, between two empty Boundary tokens at its ends. The
/// range must end at the end of a token, a line or the file.
void tokenize(const SourceFile &file, Range range, Tokens &tokens);

/// The whole file, less any byte order mark.
Range contentsOf(const SourceFile &file);

inline llvm::StringRef textOf(const SourceFile &file, Range range) {
  return {file.text().data() + (range.begin - file.base()), range.end - range.begin};
}

/// The kind of token that `text` is, if it is exactly one unquoted word; else Invalid.
TokenKind classifyWord(llvm::StringRef text);

/// Appends the `///` lines that stand just before `token`, each followed by '\n'.
void appendDocComment(const SourceFile &file, const Token *token, std::string &comment);

} // namespace kc::ir
