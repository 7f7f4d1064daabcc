// Every declaration of the program, by name. Built once; after that, threads share it.
#pragma once

#include "ast/support/context.h"
#include "ast/support/once.h"
#include "ast/surface/program.h"
#include "passes/typing/typed_body.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/TinyPtrVector.h>

#include <deque>

namespace kc::typing {

/// The types that a declaration states, over its type parameters.
struct Signature {
  /// A function type for anything that is called; else the value's type, or what an alias means.
  Term *type = nullptr;
  /// For each case of a record or variant, the types of its fields.
  llvm::ArrayRef<Terms> cases;
  uint64_t typeParametersUsed = 0;
  bool failed = false;
};

struct Entity {
  QualifiedName name;
  /// Null for a type that extracted code names and nothing declares.
  const surface::Decl *decl = nullptr;
  const surface::Module *module = nullptr;
  /// Its index in Environment::entities().
  uint32_t ordinal = UINT32_MAX;
  /// The `contract` declarations about it.
  llvm::TinyPtrVector<Entity *> contracts;

  /// Computed when first needed, so that code which nothing needs is never looked at.
  Once signatureOnce, bodyOnce;
  Signature signature;
  TypedBody body;
  /// An alias that some checked declaration names.
  std::atomic<bool> isExpanded = false;
  /// A function whose body and clauses the core has, in an instance or where it was substituted.
  std::atomic<bool> isLowered = false;

  bool has(AttributeKind attribute) const { return decl && decl->attributes.has(attribute); }
  bool is(surface::DeclKind kind) const { return decl && decl->kind == kind; }
  /// Whether its name stands for code, and not for a variable that may point to code.
  bool isFunction() const;
  /// Whether kc compiles its body, and not C code written elsewhere.
  bool isDefinedHere() const;
  /// Its own, then those of the contracts about it.
  llvm::SmallVector<const surface::Clause *, 8> clauses() const;
};

enum class Namespace : uint8_t { Value, Type, Constructor };

class Environment {
public:
  Environment(const surface::Program &program, Context &context, Diagnostics &diagnostics);

  Context &context;
  Diagnostics &diagnostics;
  CommonTerms common;
  ArenaPool arenas;
  const Symbol resultName, wildcardName;

  /// In source order, less those that another replaces.
  llvm::ArrayRef<Entity *> entities() const { return entities_; }

  /// What `name` means in the module `from`. For a constructor, its type.
  Entity *find(Namespace space, QualifiedName name, Symbol from) const;
  std::optional<surface::Builtin> findBuiltin(QualifiedName name) const;
  /// The position of a record's field, or of a variant's case.
  std::optional<uint32_t> findMember(const Entity &type, Symbol name) const;
  /// The position that `fst`, `snd`, ... stands for.
  static std::optional<uint32_t> findComponent(Symbol name, size_t count);
  Symbol componentName(size_t position) const;
  Entity &foreignType(QualifiedName name);
  /// What stands in C before the name of a type of this module that nothing declares.
  Symbol prefixOf(Symbol module) const;

  /// Says that nothing has this name, and what may have been meant, among `nearby` too.
  std::string describeMissing(Namespace space, QualifiedName name, Symbol from,
                              llvm::function_ref<void(std::vector<llvm::StringRef> &)> nearby = {});

private:
  using Key = std::pair<Symbol, Symbol>;
  using Table = llvm::DenseMap<Key, Entity *>;

  void declare(Entity &entity);
  void declareMembers(Entity &type);
  void attach(Entity &contract);

  std::deque<Entity> storage_;
  std::vector<Entity *> entities_;
  std::array<Table, 3> tables_;
  llvm::DenseMap<std::pair<const Entity *, Symbol>, uint32_t> members_;
  llvm::DenseMap<Symbol, surface::Builtin> builtins_;
  llvm::DenseMap<Symbol, Symbol> prefixes_;
  const Symbol builtinModule_, openModule_;

  std::mutex foreignMutex_;
  std::deque<Entity> foreignStorage_;
  Table foreign_;
};

/// "; did you mean `x`?", or nothing where no candidate is close.
std::string suggestion(llvm::StringRef wrong, llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace kc::typing
