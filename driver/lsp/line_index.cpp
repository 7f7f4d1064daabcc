#include "driver/lsp/line_index.h"

#include "ast/support/text.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::lsp {
namespace {

/// All of a character's units are counted at its first byte.
uint32_t unitsOf(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xf0 ? 2 : 1;
}

} // namespace

LineIndex::LineIndex(llvm::StringRef text) : text_(text), starts_{0} {
  for (uint32_t i = 0; i < text.size(); ++i)
    if (text[i] == '\n' || (text[i] == '\r' && !startsWith(text.substr(i + 1), "\n")))
      starts_.push_back(i + 1);
}

uint32_t LineIndex::offsetOf(Position position) const {
  if (position.line >= starts_.size())
    return static_cast<uint32_t>(text_.size());
  uint32_t offset = starts_[position.line];
  for (uint32_t units = 0; offset < text_.size(); ++offset) {
    units += unitsOf(text_[offset]);
    if (units > position.character || text_[offset] == '\n' || text_[offset] == '\r')
      break;
  }
  return offset;
}

Position LineIndex::positionOf(uint32_t offset) {
  const auto line = static_cast<uint32_t>(llvm::upper_bound(starts_, offset) - starts_.begin() - 1);
  if (line != lastPosition_.line || offset < lastOffset_) {
    lastOffset_ = starts_[line];
    lastPosition_ = {line, 0};
  }
  for (const char byte : text_.slice(lastOffset_, offset))
    lastPosition_.character += unitsOf(byte);
  lastOffset_ = offset;
  return lastPosition_;
}

} // namespace kc::lsp
