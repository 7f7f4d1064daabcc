// Input files, and positions in them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace kc {

/// Half-open. All files share one space of offsets, in which 0 is nowhere.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool known() const { return begin != 0; }
  bool contains(uint32_t offset) const { return begin <= offset && offset < end; }
  bool operator==(const Range &) const = default;
};

/// Both count from 1; the column is in bytes.
struct LineColumn {
  uint32_t line = 0;
  uint32_t column = 0;
};

class SourceFile {
public:
  SourceFile(std::string path, std::unique_ptr<llvm::MemoryBuffer> contents, uint32_t base)
      : path_(std::move(path)), contents_(std::move(contents)), base_(base) {}

  const std::string &path() const { return path_; }
  /// Followed by a NUL.
  llvm::StringRef text() const { return contents_->getBuffer(); }
  /// The offset of the first byte.
  uint32_t base() const { return base_; }

  /// A .krml has no positions, so its reader gives all nodes of a declaration one named place.
  Range addPlace(std::string description);
  bool hasPlaces() const { return !places_.empty(); }
  const std::string &place(uint32_t offset) const { return places_[offset - base_]; }

  LineColumn position(uint32_t offset) const;
  /// Without its line ending.
  llvm::StringRef line(uint32_t number) const;

private:
  const std::vector<uint32_t> &lineStarts() const;

  std::string path_;
  std::unique_ptr<llvm::MemoryBuffer> contents_;
  uint32_t base_;
  std::vector<std::string> places_;
  mutable std::once_flag linesFound_;
  mutable std::vector<uint32_t> lineStarts_;
};

/// Files are added from one thread, before any is read.
class SourceSet {
public:
  /// Null when the inputs together would pass limits::totalInputBytes.
  SourceFile *add(std::string path, std::unique_ptr<llvm::MemoryBuffer> contents);
  /// Null for an unknown range.
  const SourceFile *fileOf(Range range) const;
  /// Empty where the range is unknown or in a .krml.
  llvm::StringRef textOf(Range range) const;
  /// "file:line:column", or "file: declaration" for a .krml.
  std::string describe(Range range) const;
  const std::deque<SourceFile> &files() const { return files_; }

private:
  std::deque<SourceFile> files_;
  uint32_t nextBase_ = 1;
};

} // namespace kc
