// Between byte offsets and the protocol's positions, whose columns count UTF-16 code units.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <vector>

namespace kc::lsp {

/// Both count from 0.
struct Position {
  uint32_t line = 0;
  uint32_t character = 0;
};

/// Lines end in LF, CRLF or CR. The text must outlive the index.
class LineIndex {
public:
  explicit LineIndex(llvm::StringRef text);

  /// A position past the end of its line, or of the text, means that end.
  uint32_t offsetOf(Position position) const;
  /// Quick for offsets that come in order, even on one long line.
  Position positionOf(uint32_t offset);

private:
  llvm::StringRef text_;
  std::vector<uint32_t> starts_;
  uint32_t lastOffset_ = 0;
  Position lastPosition_;
};

} // namespace kc::lsp
