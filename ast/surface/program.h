// Declarations as they are written: where .ir and .krml meet.
#pragma once

#include "ast/support/arena.h"
#include "ast/surface/expr.h"

#include <vector>

namespace kc::surface {

enum class DeclKind : uint8_t {
  Alias,
  Record,
  Variant,
  /// `type t` with no definition.
  Opaque,
  Global,
  /// `val x: t`. With a function type it is a function whose parameters have no names.
  ExternalValue,
  Function,
  ExternalFunction,
  Spec,
  Contract,
  /// `contract x immutable`
  ImmutableContract,
};

constexpr bool isType(DeclKind kind) { return kind <= DeclKind::Opaque; }
constexpr bool isContract(DeclKind kind) { return kind >= DeclKind::Contract; }

struct FieldDecl {
  Symbol name;
  Range range;
  const Type *type = nullptr;
  bool isMutable = false;
};

struct CaseDecl {
  Symbol name;
  Range range;
  llvm::ArrayRef<FieldDecl> fields;
};

struct Decl : Declaration {
  DeclKind kind = DeclKind::Function;
  bool isMutable = false;
  /// A syntax error took the body or the clauses. The signature stands, so that uses still check.
  bool incomplete = false;
  /// It is private and `@on_demand` only because a bundle hides it.
  bool isHidden = false;
  /// Allowed on types, functions, externals and globals.
  llvm::ArrayRef<Identifier> typeParameters;
  llvm::ArrayRef<Parameter> parameters;
  /// A function's result, a value's type, or what an alias stands for.
  const Type *type = nullptr;
  /// A record has one, with no name.
  llvm::ArrayRef<CaseDecl> cases;
  llvm::ArrayRef<Clause> clauses;
  const Expr *body = nullptr;
  /// For a global of a library, the length of the array that it is there; 0 if it is none. Nothing
  /// where only running its initialiser would tell.
  std::optional<uint64_t> externalLength = 0;

  bool isMain() const { return kind == DeclKind::Function && isNamedMain(); }
};

/// One `module` section of one input. Several may have the same name.
struct Module {
  Symbol name;
  Range range;
  /// `@extracted module M`, as every module of a .krml is. F* has checked it, so its matches are
  /// exhaustive; and it may name types that nothing declares, which C code must then supply.
  bool extracted = false;
  /// Part of the built-in prelude.
  bool builtIn = false;
  std::vector<Decl *> decls;
  /// As in Placement, for the types of this module that nothing declares. Bundling sets it.
  Symbol prefix;
};

struct Program {
  ArenaPool arenas;
  std::vector<Module> modules;
};

} // namespace kc::surface
