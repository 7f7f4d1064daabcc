// The typed, monomorphic, first-order program that every later stage reads.
#pragma once

#include "ast/core/stmt.h"

#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <vector>

namespace kc::core {

/// What a call may do that its caller could notice. The defaults assume the worst; the pointer
/// analysis narrows them.
struct Effects {
  /// Memory or mutable globals that existed before the call.
  bool reads = true;
  /// Also frees.
  bool writes = true;
  bool allocates = true;
  /// Reaches an external or an unknown function pointer, which may do input and output.
  bool external = true;
  /// May abort, or loop or recurse for ever.
  bool mayNotReturn = true;
  /// May store a pointer that it is given, or loads through one, in memory or a global.
  bool keepsPointers = true;
};

enum class FunctionKind : uint8_t {
  Defined,
  /// No body: a `val`, a library or dropped function, or one whose body has an error.
  External,
  /// The body is one Return of a formula. Emits no C.
  Spec,
  /// Computes a global's value, and takes no parameters.
  Initializer,
};

struct Function : Declaration {
  /// Its index in Program::functions.
  uint32_t id = 0;
  FunctionKind kind = FunctionKind::Defined;
  /// Made by kc (an equality, a lifted `fun`, a worker). Like a generic instance, it has no file
  /// until placement gives it one, unless it was made for one function's use.
  bool generated = false;
  /// Some FunctionAddress names it.
  bool addressTaken = false;
  /// Asks an optimising C compiler to inline every call.
  bool alwaysInline = false;
  /// Tidying clears these where the body has no Restart, and no Reallocate or Cast to a pointer, to
  /// spare the back end a search.
  bool mayRestart = true;
  bool mayCastOrResize = true;
  Effects effects;
  llvm::ArrayRef<const Type *> typeArguments;

  /// The parameters come first, then the result. Only a tail call that has become a loop assigns
  /// a parameter.
  llvm::SmallVector<Variable, 0> locals;
  uint32_t parameterCount = 0;
  Contract contract;
  Block body;

  Variable &operator[](LocalId id) { return locals[indexOf(id)]; }
  const Variable &operator[](LocalId id) const { return locals[indexOf(id)]; }
  llvm::MutableArrayRef<Variable> parameters() { return {locals.data(), parameterCount}; }
  llvm::ArrayRef<Variable> parameters() const { return {locals.data(), parameterCount}; }
  bool isParameter(LocalId id) const { return indexOf(id) < parameterCount; }
  /// The local that `result` names in a contract. Its type may be unit.
  LocalId resultId() const { return LocalId{parameterCount}; }
  Variable &result() { return locals[parameterCount]; }
  const Variable &result() const { return locals[parameterCount]; }

  /// Moves the locals, so references to them do not survive it.
  LocalId addLocal(const Variable &local) {
    locals.push_back(local);
    return LocalId{static_cast<uint32_t>(locals.size() - 1)};
  }
  bool hasBody() const { return kind != FunctionKind::External; }
  /// C code may call it by name.
  bool isExported() const {
    return placement.visibility != Visibility::Private || placement.staticHeader;
  }
};

struct Global : Declaration {
  /// Its index in Program::globals.
  uint32_t id = 0;
  Variable variable;
  llvm::ArrayRef<const Type *> typeArguments;
  /// A `val`, or a library or dropped global: C code defines it.
  bool isExternal = false;
  /// Nothing may write its elements, by an `immutable` contract or an `ibuf` type.
  bool immutableElements = false;

  /// The preprocessor decides it, so both sides of a test of it must stay.
  bool isIfDef() const { return attributes.has(AttributeKind::IfDef); }

  /// Set by lowering unless the value is a literal, and cleared when globals are folded.
  Function *initializer = nullptr;
  /// After folding, a constant: literals, Construct, array values, FunctionAddress, and array
  /// Globals with or without an Offset. Null where the start-up function assigns the global
  /// instead.
  Expr *value = nullptr;
  /// The global is itself the buffer that its pointer type points to, `T x[n]` in C.
  /// `value` is then of array type.
  bool isArray = false;
  /// Where C defines it as `T x[n]`, that n. Nothing else is known of it, as of any external.
  uint64_t externalLength = 0;
};

/// A `typedef`. No type refers to it.
struct Alias : Declaration {
  Variable variable;
};

struct Program {
  ArenaPool arenas;
  TypeTable types;
  /// Each in source order, with instances and generated ones after, in an order that never varies.
  std::vector<std::unique_ptr<DataType>> dataTypes;
  std::vector<std::unique_ptr<Alias>> aliases;
  std::vector<std::unique_ptr<Global>> globals;
  std::vector<std::unique_ptr<Function>> functions;
  /// Functions with a body that the core lacks: generics with no instance, and others that are
  /// compiled only where they are used.
  std::vector<Declaration> unusedFunctions;

  /// Cleared where a cast or a union could let other memory pass for an `ibuf`.
  bool immutableTypesHold = true;

  /// Whether its type alone shows that nobody writes what a pointer of unknown origin reaches.
  bool isImmutable(const Type &pointer) const {
    return immutableTypesHold && pointer.pointer == PointerKind::Immutable;
  }
  Function &addFunction() { return addTo(functions); }
  Global &addGlobal() { return addTo(globals); }
  void clear() {
    dataTypes.clear();
    aliases.clear();
    globals.clear();
    functions.clear();
    unusedFunctions.clear();
  }

private:
  template <typename T>
  static T &addTo(std::vector<std::unique_ptr<T>> &all) {
    T &added = *all.emplace_back(std::make_unique<T>());
    added.id = static_cast<uint32_t>(all.size() - 1);
    return added;
  }
};

} // namespace kc::core
