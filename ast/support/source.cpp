#include "ast/support/source.h"

#include "ast/support/limits.h"
#include "ast/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kc {

Range SourceFile::addPlace(std::string description) {
  // Shared nodes let a file hold more declarations than bytes; those share the last place.
  if (places_.size() <= text().size())
    places_.push_back(std::move(description));
  const auto end = base_ + static_cast<uint32_t>(places_.size());
  return {end - 1, end};
}

const std::vector<uint32_t> &SourceFile::lineStarts() const {
  std::call_once(linesFound_, [this] {
    const llvm::StringRef all = text();
    lineStarts_.push_back(startsWith(all, byteOrderMark) ? byteOrderMark.size() : 0);
    // The NUL after the text may be read.
    for (const char &letter : all)
      if (letter == '\n' || (letter == '\r' && (&letter)[1] != '\n'))
        lineStarts_.push_back(static_cast<uint32_t>(&letter - all.data() + 1));
  });
  return lineStarts_;
}

LineColumn SourceFile::position(uint32_t offset) const {
  const auto &starts = lineStarts();
  const uint32_t local = std::max(offset - base_, starts.front());
  const auto next = std::upper_bound(starts.begin(), starts.end(), local);
  return {static_cast<uint32_t>(next - starts.begin()), local - *std::prev(next) + 1};
}

llvm::StringRef SourceFile::line(uint32_t number) const {
  const auto &starts = lineStarts();
  return text()
      .slice(starts[number - 1], number < starts.size() ? starts[number] : SIZE_MAX)
      .rtrim("\r\n");
}

SourceFile *SourceSet::add(std::string path, std::unique_ptr<llvm::MemoryBuffer> contents) {
  const size_t size = contents->getBufferSize();
  if (nextBase_ + size > limits::totalInputBytes)
    return nullptr;
  SourceFile &file = files_.emplace_back(std::move(path), std::move(contents), nextBase_);
  nextBase_ += static_cast<uint32_t>(size) + 2;
  return &file;
}

const SourceFile *SourceSet::fileOf(Range range) const {
  const auto next = std::partition_point(files_.begin(), files_.end(), [&](const SourceFile &file) {
    return file.base() <= range.begin;
  });
  return next == files_.begin() ? nullptr : &*std::prev(next);
}

llvm::StringRef SourceSet::textOf(Range range) const {
  const SourceFile *file = fileOf(range);
  if (!file || file->hasPlaces())
    return {};
  return file->text().slice(range.begin - file->base(), range.end - file->base());
}

std::string SourceSet::describe(Range range) const {
  const SourceFile *file = fileOf(range);
  if (!file)
    return "kc";
  if (file->hasPlaces()) {
    const std::string &place = file->place(range.begin);
    return place.empty() ? file->path() : fmt::format("{}: {}", file->path(), place);
  }
  const auto [line, column] = file->position(range.begin);
  return fmt::format("{}:{}:{}", file->path(), line, column);
}

} // namespace kc
