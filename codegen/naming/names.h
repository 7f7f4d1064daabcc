// The C name of everything at file scope, and of each field. No two clash, and none is a word of C,
// C++ or their libraries: the later of two gets a counter from 0, as in KaRaMeL.
#pragma once

#include "ast/support/diagnostic.h"
#include "codegen/layout.h"
#include "passes/link/placement.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace kc::codegen {

struct TypeNames {
  llvm::StringRef name;
  /// After `struct` or `union`.
  llvm::StringRef tag;
  std::vector<std::string> fields;
  /// Each case's member of the union.
  std::vector<std::string> members;
  /// The alias whose name and place an instance takes.
  const core::Alias *alias = nullptr;
  /// KaRaMeL names such an instance after its arguments if it is used before the alias, and else
  /// gives its constants the alias's prefix. Clients may have either, so both are defined.
  llvm::StringRef synonym;
  /// Each with the constant that it stands for.
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> tagSynonyms;
};

struct TagNames {
  llvm::StringRef type;
  std::vector<llvm::StringRef> constants;
};

struct FileNames {
  /// Without an extension. It stays within the output folder.
  std::string stem;
  llvm::StringRef guard;
  llvm::StringRef internalGuard;
  /// The names of private declarations that have no prefix.
  llvm::StringSet<> shortNames;
};

class Names {
public:
  /// Reports the names that the user chose and that cannot be kept.
  Names(const core::Program &program, const Layouts &layouts, const Options &options,
        Diagnostics &diagnostics);

  llvm::StringRef of(const core::Function &function) const { return functions_[function.id]; }
  llvm::StringRef of(const core::Global &global) const { return globals_[global.id]; }
  const TypeNames &of(const core::DataType &data) const { return types_[data.id]; }
  const TagNames &ofTagSet(uint32_t index) const { return tagSets_[index]; }
  llvm::StringRef ofAlias(size_t index) const { return aliases_[index]; }

  /// The files that have a needed declaration, in the order of the first one.
  llvm::ArrayRef<FileNames> files() const { return files_; }
  std::optional<uint32_t> fileIndex(Symbol file) const;

  /// Whether a local of this name would hide a declaration that every file may see.
  bool isAtFileScope(llvm::StringRef name) const { return taken_.count(name) != 0; }

  /// Whether some file has a private declaration of this name, with no prefix.
  bool isShortName(llvm::StringRef name) const { return shortNames_.contains(name); }

private:
  friend class Namer;

  enum class Meaning : uint8_t {
    Value,
    /// An external that has exactly the name that the user chose, which a definition may share.
    Import,
    /// These two also keep fields from having the name.
    Type,
    Macro,
  };
  struct Claim {
    Meaning meaning;
    /// Where the search for a free counter goes on.
    uint32_t nextCounter = 0;
  };

  llvm::StringMap<Claim, llvm::BumpPtrAllocator> taken_;
  std::vector<llvm::StringRef> functions_, globals_, aliases_;
  /// Those of all files together.
  llvm::StringSet<> shortNames_;
  std::vector<TypeNames> types_;
  std::vector<TagNames> tagSets_;
  std::vector<FileNames> files_;
  llvm::DenseMap<Symbol, uint32_t> fileIndices_;
};

/// Whether C sees the global as a macro.
bool isMacro(const core::Global &global);
/// Whether the user's C defines the external as a macro, as it must a generic one.
bool isMacro(const core::Function &function);

} // namespace kc::codegen
