// Text with indentation, whose long lines are folded at the spaces that allow it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <string>

namespace kc::ir {

class LineWriter {
public:
  void write(std::string_view piece) {
    text_ += piece;
    if (text_.size() - lineStart_ > width && foldAt_ > lineStart_) {
      text_.replace(foldAt_, 1, "\n" + margin(depth_ + 2));
      lineStart_ = foldAt_ + 1;
    }
  }
  /// A space that becomes a line break if the text after it does not fit.
  void softSpace() {
    foldAt_ = text_.size();
    text_ += ' ';
  }
  void newLine() {
    text_ += '\n';
    lineStart_ = text_.size();
    text_ += margin(depth_);
  }
  /// Runs `body` on a new line, one level deeper.
  template <typename Body>
  void indented(Body body) {
    ++depth_;
    newLine();
    body();
    --depth_;
  }
  std::string take() { return std::move(text_); }

private:
  static constexpr size_t width = 100;
  /// Deeper levels share a margin, so that the text stays linear in the size of the tree.
  static constexpr size_t deepest = 30;
  static std::string margin(size_t depth) { return std::string(2 * std::min(depth, deepest), ' '); }

  std::string text_;
  size_t lineStart_ = 0;
  size_t foldAt_ = 0;
  size_t depth_ = 0;
};

} // namespace kc::ir
