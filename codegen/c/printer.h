// Lays C trees out as lines of at most 100 columns, in nested blocks.
//
// Statements are written as they are made rather than kept, so that a function of any length needs
// the memory of one statement's tree.
#pragma once

#include "codegen/c/tree.h"

#include <llvm/ADT/SmallString.h>

namespace kc::c {

class Printer {
public:
  static constexpr size_t columns = 100;

  explicit Printer(bool lineComments = false) : lineComments_(lineComments) {}

  llvm::StringRef text() const { return text_; }
  void clear(unsigned depth = 0);
  unsigned depth() const { return depth_; }

  /// A line, or as many as it takes: `before`, the expression if there is one, and `after`.
  void line(llvm::StringRef before, Expr expr = nullptr, llvm::StringRef after = {});
  void statement(Expr expr) { line({}, expr, ";"); }
  /// `for (first; condition; step) {`, which opens a block.
  void openFor(Expr first, Expr condition, Expr step);
  /// A line, after which the lines are one level deeper.
  void open(llvm::StringRef before, Expr expr = nullptr, llvm::StringRef after = {}) {
    line(before, expr, after);
    indent();
  }
  void close(llvm::StringRef text = "}") {
    outdent();
    line(text);
  }
  void indent() { ++depth_; }
  void outdent() { --depth_; }

  /// A line for the preprocessor, at the margin.
  void directive(llvm::StringRef before, Expr expr = nullptr);
  void comment(llvm::StringRef text);
  /// Whole lines, as they are.
  void verbatim(llvm::StringRef lines);
  void blankLine() { endLine(); }

  /// On one line, however long.
  static std::string flat(Expr expr);

private:
  /// `following` is the width of what must still fit on the expression's last line.
  void print(Expr expr, size_t following);
  void printFlat(Expr expr);
  void printInfix(Expr expr, size_t following);
  void printConditional(Expr expr, size_t following);
  void printList(Exprs items, size_t following);
  void printBraces(Exprs items);
  void printWords(llvm::StringRef text, size_t following);
  void printString(llvm::StringRef literal, size_t following);
  void printPreprocessed(Expr expr);
  /// After a space if it fits there, else on a new line.
  void printAfterBreak(Expr expr, size_t following);

  size_t column() const { return text_.size() - lineStart_; }
  bool fits(size_t width) const { return column() + width <= columns; }
  void write(llvm::StringRef text) { text_.append(text); }
  void startLine(size_t margin);
  void endLine();
  void breakLine(size_t margin);
  /// Breaks the line before a word, which moves left of the usual margin if it must to fit.
  void continueLine(size_t wordWidth);

  llvm::SmallString<0> text_;
  size_t lineStart_ = 0;
  /// The margin of the line being written, and of the line that would continue it.
  size_t margin_ = 0;
  size_t continuation_ = 0;
  unsigned depth_ = 0;
  bool lineComments_;
  bool inDirective_ = false;
};

} // namespace kc::c
