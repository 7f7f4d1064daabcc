#include "driver/lsp/workspace.h"

#include "ast/ir/lexer.h"
#include "ast/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kc::lsp {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

/// Bounds the search when the editor is started in a home directory.
constexpr size_t mostFolderEntries = 50'000;
constexpr uint64_t largestFile = uint64_t{256} << 20;

void findModules(File &file) {
  using ir::TokenKind;
  const SourceFile source("", llvm::MemoryBuffer::getMemBuffer(file.text), 1);
  ir::Tokens tokens;
  ir::tokenize(source, ir::contentsOf(source), tokens);
  for (const ir::Token *token = &tokens[1]; token->kind != TokenKind::Boundary; ++token) {
    file.hasContracts |= token->kind == TokenKind::Contract && ir::startsDeclaration(token);
    const bool defines = isBetween(token->kind, TokenKind::Type, TokenKind::Spec)
                             ? ir::startsDeclaration(token)
                             : token->kind == TokenKind::Let && token->atMargin;
    if (defines)
      file.definedNames.push_back(
          ir::textOf(source, token[1 + (token[1].kind == TokenKind::Mutable)].range));
    if (token->kind != TokenKind::CapitalName)
      continue;
    const bool isDeclared = token[-1].kind == TokenKind::Module;
    std::string path = ir::textOf(source, token->range).str();
    for (; token[1].kind == TokenKind::Dot; token += 2) {
      if (!isDeclared)
        file.namedModules.insert(path);
      if (token[2].kind != TokenKind::CapitalName)
        break;
      path += "." + ir::textOf(source, token[2].range).str();
    }
    if (isDeclared)
      file.declaredModules.insert(path);
  }
  llvm::sort(file.definedNames);
}

/// Two files that define one name in one module are versions of each other, not parts of a whole.
bool areRivals(const File &a, const File &b) {
  const auto isInB = [&](const std::string &module) { return b.declaredModules.contains(module); };
  return llvm::any_of(a.declaredModules, isInB) &&
         llvm::any_of(a.definedNames, [&](llvm::StringRef name) {
           return std::binary_search(b.definedNames.begin(), b.definedNames.end(), name);
         });
}

/// Lower is nearer: first by the steps up from `from`, then by the steps down to `to`.
std::pair<size_t, size_t> distance(llvm::StringRef from, llvm::StringRef to) {
  const size_t shared =
      std::mismatch(from.begin(), from.end(), to.begin(), to.end()).first - from.begin();
  return {from.drop_front(shared).count('/'), to.drop_front(shared).count('/')};
}

} // namespace

bool isExtracted(llvm::StringRef path) { return endsWith(path, ".krml"); }

File::File(std::string path, std::string text) : path(std::move(path)), text(std::move(text)) {
  if (!isExtracted(this->path))
    findModules(*this);
}

void Workspace::store(Entry &entry, std::shared_ptr<const File> file) {
  if (entry.file)
    for (const std::string &module : entry.file->declaredModules)
      pathsByModule_[module].erase(entry.file->path);
  entry.file = std::move(file);
  if (entry.file)
    for (const std::string &module : entry.file->declaredModules)
      pathsByModule_[module].insert(entry.file->path);
}

bool Workspace::refresh(const std::string &path, Entry &entry) {
  if (entry.isOpen)
    return true;
  fs::file_status status;
  const bool isUsable =
      !fs::status(path, status) && fs::is_regular_file(status) && status.getSize() <= largestFile;
  if (isUsable && entry.file && status.getLastModificationTime() == entry.modified &&
      status.getSize() == entry.size)
    return true;
  store(entry, nullptr);
  if (!isUsable)
    return false;
  entry.modified = status.getLastModificationTime();
  entry.size = status.getSize();
  if (const auto contents = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true)) {
    // An editor does not show the byte order mark, so positions must not count it.
    llvm::StringRef text = (*contents)->getBuffer();
    text.consume_front(byteOrderMark);
    store(entry, std::make_shared<File>(path, text.str()));
  }
  return entry.file != nullptr;
}

/// It is taken to declare the module that it is named after, and is read only if a program needs
/// it.
void Workspace::addExtracted(const std::string &path) {
  entries_.try_emplace(path);
  std::string module = llvm::sys::path::stem(path).str();
  pathsByModule_[module].insert(path);
  std::replace(module.begin(), module.end(), '_', '.');
  pathsByModule_[module].insert(path);
}

void Workspace::scan(const std::string &folder, bool descend, size_t &budget) {
  std::error_code error;
  std::vector<std::string> folders;
  for (fs::directory_iterator item(folder, error, /*follow_symlinks=*/false), end;
       item != end && !error && budget > 0; item.increment(error), --budget) {
    const llvm::StringRef name = llvm::sys::path::filename(item->path());
    if (startsWith(name, "."))
      continue;
    if (item->type() == fs::file_type::directory_file)
      folders.push_back(item->path());
    else if (endsWith(name, ".ir"))
      entries_.try_emplace(item->path());
    else if (isExtracted(name))
      addExtracted(item->path());
  }
  if (descend)
    for (const std::string &inner : folders)
      scan(inner, true, budget);
}

void Workspace::rescan() {
  std::set<std::string> beside;
  for (const auto &[path, entry] : entries_)
    if (entry.isOpen && path.starts_with('/'))
      beside.insert(parent_path(path).str());
  size_t budget = mostFolderEntries;
  for (const std::string &folder : beside)
    scan(folder, false, budget);
  for (const std::string &folder : folders_)
    scan(folder, true, budget);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const bool exists =
        isExtracted(entry->first) ? fs::exists(entry->first) : refresh(entry->first, entry->second);
    entry = exists || entry->second.isOpen ? std::next(entry) : entries_.erase(entry);
  }
}

void Workspace::open(const std::string &path, std::string text) {
  Entry &entry = entries_[path];
  entry.isOpen = true;
  if (!entry.file || entry.file->text != text)
    store(entry, std::make_shared<File>(path, std::move(text)));
}

void Workspace::close(const std::string &path) {
  store(entries_[path], nullptr);
  entries_[path].isOpen = false;
  if (!refresh(path, entries_[path]))
    entries_.erase(path);
}

std::shared_ptr<const File> Workspace::find(const std::string &path) const {
  const auto found = entries_.find(path);
  return found == entries_.end() ? nullptr : found->second.file;
}

/// Other than `from`, and all in one folder.
std::vector<std::string> Workspace::nearestDeclaring(const std::string &module,
                                                     const File &from) const {
  const auto found = pathsByModule_.find(module);
  if (found == pathsByModule_.end())
    return {};
  std::vector<std::string> nearest;
  for (const std::string &path : found->second)
    if (path == from.path || !entries_.contains(path))
      continue;
    else if (nearest.empty() || distance(from.path, path) < distance(from.path, nearest.front()))
      nearest = {path};
    else if (parent_path(path) == parent_path(nearest.front()))
      nearest.push_back(path);
  // Among rivals the first counts, and a copy tends to have the longer name.
  std::ranges::stable_sort(nearest, {}, [](const std::string &path) { return path.size(); });
  return nearest;
}

std::vector<std::string> Workspace::needsOf(const File &file) const {
  std::vector<std::string> needs;
  const auto isBeside = [&](const std::string &path) {
    return parent_path(path) == parent_path(file.path);
  };
  for (const std::string &module : file.namedModules)
    if (!file.declaredModules.contains(module))
      llvm::append_range(needs, nearestDeclaring(module, file));
  // More of the same module belongs with it if it lies beside it, or if contracts are about it.
  for (const std::string &module : file.declaredModules)
    for (const std::string &path : nearestDeclaring(module, file))
      if (isBeside(path) || file.hasContracts)
        needs.push_back(path);
  // One run of F* fills a folder, and only reading a .krml would tell what it needs.
  if (isExtracted(file.path) || (file.hasContracts && needs.empty()))
    for (const auto &[path, entry] : entries_)
      if (isExtracted(path) && isBeside(path))
        needs.push_back(path);
  return needs;
}

Files Workspace::programOf(const std::string &path) {
  Files files;
  std::set<std::string> seen;
  const auto consider = [&](const std::string &candidate) {
    const auto entry = entries_.find(candidate);
    if (entry == entries_.end() || !seen.insert(candidate).second ||
        !refresh(candidate, entry->second))
      return;
    const std::shared_ptr<const File> &file = entry->second.file;
    if (llvm::none_of(files, [&](const auto &other) { return areRivals(*file, *other); }))
      files.push_back(file);
  };
  consider(path);
  for (size_t done = 0; done < files.size(); ++done)
    llvm::for_each(needsOf(*files[done]), consider);
  llvm::sort(files, [](const auto &a, const auto &b) { return a->path < b->path; });
  return files;
}

std::vector<std::string> Workspace::usersOf(const std::string &path) const {
  std::vector<std::string> users{path};
  const std::shared_ptr<const File> used = find(path);
  if (!used)
    return users;
  // A field or constructor can be used with no mention of its module, through one that is named.
  std::set<std::string> modules = used->declaredModules;
  for (size_t known = 0; known != users.size();) {
    known = users.size();
    for (const auto &[other, entry] : entries_) {
      const File *file = entry.file.get();
      const auto isUsed = [&](const std::string &module) { return modules.contains(module); };
      if (!file || isExtracted(other) || llvm::is_contained(users, other))
        continue;
      if (llvm::any_of(file->namedModules, isUsed) || llvm::any_of(file->declaredModules, isUsed)) {
        users.push_back(other);
        modules.insert(file->declaredModules.begin(), file->declaredModules.end());
      }
    }
  }
  return users;
}

} // namespace kc::lsp
