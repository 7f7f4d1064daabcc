// The files that the editor has open or that lie in its folders, and which of them make one
// program. A workspace may hold many programs, even with the same module names.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Chrono.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace kc::lsp {

bool isExtracted(llvm::StringRef path);

/// One version of a file. It never changes, so a background proof may share it.
struct File {
  File(std::string path, std::string text);
  File(const File &) = delete;

  /// For a document that is no file, its URI.
  std::string path;
  std::string text;
  /// From the tokens alone, so that a syntax error does not hide them. Empty for a .krml.
  std::set<std::string> declaredModules;
  std::set<std::string> namedModules;
  /// Sorted, and pointing into `text`.
  std::vector<llvm::StringRef> definedNames;
  bool hasContracts = false;
};

/// In the order of their paths.
using Files = std::vector<std::shared_ptr<const File>>;

class Workspace {
public:
  void addFolder(const std::string &folder) { folders_.insert(folder); }
  void removeFolder(const std::string &folder) { folders_.erase(folder); }
  /// Looks for new, changed and deleted files, in the folders and beside each open file.
  void rescan();

  /// The editor's text takes the place of what is on disk.
  void open(const std::string &path, std::string text);
  void close(const std::string &path);
  /// Null for an unknown path.
  std::shared_ptr<const File> find(const std::string &path) const;

  /// The file with all that it needs. Where a module is declared in several folders, the nearest
  /// one counts.
  Files programOf(const std::string &path);
  /// The files whose programs may name something that this file declares, itself among them.
  std::vector<std::string> usersOf(const std::string &path) const;

private:
  struct Entry {
    std::shared_ptr<const File> file;
    bool isOpen = false;
    llvm::sys::TimePoint<> modified;
    uint64_t size = 0;
  };

  void addExtracted(const std::string &path);
  void scan(const std::string &folder, bool descend, size_t &budget);
  /// Brings an entry up to date with the disk, unless it is open; false if the file is gone.
  bool refresh(const std::string &path, Entry &entry);
  void store(Entry &entry, std::shared_ptr<const File> file);
  std::vector<std::string> nearestDeclaring(const std::string &module, const File &from) const;
  std::vector<std::string> needsOf(const File &file) const;

  std::set<std::string> folders_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::set<std::string>> pathsByModule_;
};

} // namespace kc::lsp
