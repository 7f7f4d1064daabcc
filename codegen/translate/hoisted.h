// The declarations that open a function: temporaries, helper types and hoisted locals.
//
// One that comes from under an `#if` may name what only that configuration defines, so it stays
// under the same conditions. Their directives are written only once a declaration needs them.
#pragma once

#include "codegen/c/printer.h"

#include <llvm/ADT/SmallVector.h>

namespace kc::codegen {

class Hoisted {
public:
  explicit Hoisted(bool lineComments) : printer_(lineComments) {}

  void clear(unsigned depth = 0) { printer_.clear(depth); }
  llvm::StringRef text() const { return printer_.text(); }

  /// Where the next declaration goes.
  c::Printer &out() {
    for (Conditional &conditional : open_) {
      for (const std::string &directive : conditional.unwritten)
        printer_.directive(directive);
      conditional.isWritten = true;
      conditional.unwritten.clear();
    }
    return printer_;
  }

  /// These follow the `#if`, `#elif`, `#else` and `#endif` of the body.
  void openIf(c::Expr condition) {
    open_.emplace_back();
    startArm("#if " + c::Printer::flat(condition));
  }
  void openElseIf(c::Expr condition) { startArm("#elif " + c::Printer::flat(condition)); }
  void openElse() { startArm("#else"); }
  void closeIf() {
    if (open_.pop_back_val().isWritten)
      printer_.directive("#endif");
  }

  /// A number for the innermost arm of an `#if`; 0 outside them all.
  unsigned arm() const { return open_.empty() ? 0 : open_.back().arm; }

private:
  struct Conditional {
    llvm::SmallVector<std::string, 2> unwritten;
    unsigned arm = 0;
    bool isWritten = false;
  };

  void startArm(std::string directive) {
    open_.back().unwritten.push_back(std::move(directive));
    open_.back().arm = ++arms_;
  }

  c::Printer printer_;
  llvm::SmallVector<Conditional, 2> open_;
  unsigned arms_ = 0;
};

} // namespace kc::codegen
