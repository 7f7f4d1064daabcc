#include "driver/output/file_batch.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace kc::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

bool staysInside(llvm::StringRef name) {
  constexpr size_t longestFileName = 255;
  const auto isPlain = [](llvm::StringRef part) {
    return part != ".." && part != "." && part.size() <= longestFileName && !part.contains('\0');
  };
  return !name.empty() && !path::has_root_path(name) &&
         std::all_of(path::begin(name), path::end(name), isPlain);
}

bool holds(const std::string &file, const fs::file_status &status, llvm::StringRef text) {
  if (status.getSize() != text.size())
    return false;
  const auto contents = llvm::MemoryBuffer::getFile(file, false, false);
  return contents && (*contents)->getBuffer() == text;
}

std::error_code write(const std::string &file, llvm::StringRef text, fs::CreationDisposition how) {
  std::error_code error;
  llvm::raw_fd_ostream out(file, error, how);
  if (error)
    return error;
  out.SetUnbuffered();
  out << text;
  out.close();
  error = out.error();
  out.clear_error();
  return error;
}

} // namespace

void FileBatch::add(std::string path, std::string text) {
  llvm::SmallString<128> plain(path);
  path::remove_dots(plain);
  if (!taken_.insert(plain).second)
    return fail(path, "two outputs have this name");
  if (!inputs_.refuse(path, diagnostics_))
    files_.push_back({std::move(path), std::move(text)});
}

void FileBatch::addInside(llvm::StringRef folder, llvm::StringRef name, std::string text) {
  if (!staysInside(name))
    return fail(name, "that is not the name of a file inside the output folder");
  llvm::SmallString<128> joined(folder == "." ? "" : folder);
  path::append(joined, name);
  add(joined.str().str(), std::move(text));
}

std::vector<std::string> FileBatch::paths() const {
  std::vector<std::string> all;
  all.reserve(files_.size());
  for (const File &file : files_)
    all.push_back(file.path);
  return all;
}

void FileBatch::commit() {
  llvm::StringSet<> folders;
  for (size_t i = 0; i < files_.size() && !diagnostics_.hasErrors(); ++i) {
    const llvm::StringRef folder = path::parent_path(files_[i].path);
    std::error_code error;
    if (!folder.empty() && folders.insert(folder).second)
      error = fs::create_directories(folder, true, fs::all_all);
    if (error)
      fail(folder, error.message());
    else
      writeDraft(files_[i], i);
  }
  for (const File &file : files_) {
    if (file.draft.empty())
      continue;
    if (!diagnostics_.hasErrors())
      if (const std::error_code error = fs::rename(file.draft, file.path))
        fail(file.path, error.message());
    if (diagnostics_.hasErrors() && fs::remove(file.draft))
      fail(file.draft, "it could not be removed again");
  }
}

void FileBatch::writeDraft(File &file, size_t index) {
  fs::file_status status;
  const bool exists = !fs::status(file.path, status);
  std::error_code error;
  if (exists && !fs::is_regular_file(status)) {
    // A rename would replace a device or a pipe. A folder refuses the write.
    error = write(file.path, file.text, fs::CD_OpenExisting);
  } else if (!exists || !holds(file.path, status, file.text)) {
    // Runs that share a folder, as under `make -j`, must not share drafts.
    do {
      llvm::SmallString<128> draft = path::parent_path(file.path);
      path::append(draft, fmt::format(".kc-{}-{}", llvm::sys::Process::getProcessId(), index++));
      file.draft = draft.str().str();
      error = write(file.draft, file.text, fs::CD_CreateNew);
    } while (error == std::errc::file_exists);
    if (error && !fs::exists(file.draft))
      file.draft.clear();
  }
  if (error)
    fail(file.path, error.message());
}

void FileBatch::fail(llvm::StringRef path, llvm::StringRef reason) {
  diagnostics_.error(DiagnosticKind::Output, {},
                     fmt::format("cannot write {}: {}", path.str(), reason.str()));
}

} // namespace kc::driver
