// Gives each term its core type, and makes each data type's instances as they are first needed.
#pragma once

#include "ast/core/builder.h"
#include "passes/lowering/phantoms.h"

#include <map>

namespace kc::lowering {

using Types = llvm::ArrayRef<const core::Type *>;

/// Thrown once an error has been reported. It abandons one declaration, and never leaves this
/// folder.
struct Failure {};

/// Safe to use from several threads.
class TypeCatalogue {
public:
  TypeCatalogue(typing::Environment &environment, core::Program &program);

  Phantoms phantoms;

  /// One thread's answers for the terms that have no type parameter inside.
  using Memo = llvm::DenseMap<const typing::Term *, const core::Type *>;

  /// `arguments` stand for the term's type parameters. Whatever holds no data becomes unit.
  const core::Type *lower(typing::Term *term, Types arguments, Range range,
                          typing::Workspace &workspace, Memo *memo = nullptr);
  /// Fails on a type that C cannot hold by value.
  void requireDefined(const core::Type *type, Range range);
  /// The name and place of a declaration's C. Instances and built-ins are placed later, by use.
  Declaration declarationOf(const typing::Entity &entity, bool isInstance) const;

  /// Reports a limit that instantiation has met. The instances that wait would only meet it again.
  [[noreturn]] void failAsEndless(Range range, std::string message);
  bool isEndless() const { return endless_; }

  std::vector<const core::Type *> unions() const;

  /// Moves the data types to the program, in their fixed order. False if one contains itself, or
  /// there are too many.
  bool finish();

private:
  struct Request {
    Types arguments;
    Range range;
    typing::Workspace &workspace;
    Memo *memo;
    unsigned parts = 0;
    unsigned parametersMet = 0;
  };
  /// A null entity is a tuple.
  using Key = std::pair<const typing::Entity *, std::vector<const core::Type *>>;

  const core::Type *lower(typing::Term *term, Request &request);
  void count(unsigned parts, Request &request);
  const core::Type *lowerKind(typing::Term *term, Request &request);
  const core::Type *lowerFunction(typing::Term *term, Request &request);
  const core::Type *lowerNamed(typing::Term *term, Request &request);
  const core::Type *instance(typing::Entity *entity, Types arguments, const Request &request);
  const core::Type *define(core::DataType &data, typing::Entity *entity, Types arguments,
                           const Request &request);
  void addField(core::DataType &data, const core::Variable &field, Range range);
  const core::Type *array(const core::Type *element, uint64_t length, Range range);
  void reportTooLarge() const;

  [[noreturn]] void fail(DiagnosticKind kind, Range range, std::string message);

  typing::Environment &environment_;
  core::Program &program_;
  Arena &arena_;
  /// By ordinal, the finished types that have no arguments. Read without the lock.
  std::vector<std::atomic<const core::Type *>> plain_;

  std::atomic<bool> endless_ = false;

  std::recursive_mutex mutex_;
  /// Null where the definition has an error.
  std::map<Key, const core::Type *> instances_;

  /// The instances that have been asked for more than once.
  llvm::DenseSet<const core::Type *> namedAgain_;
  std::vector<std::unique_ptr<core::DataType>> made_;
  /// The arrays of arrays or data types, each with its first place. They are measured at the end,
  /// when their elements have all their fields.
  llvm::DenseMap<const core::Type *, Range> nestedArrays_;
  unsigned depth_ = 0;
};

/// The data type behind a value of a `@boxed` type; null for any other.
const core::Type *boxedType(const core::Type *type);

/// The data that a `@boxed` value points to; any other value itself.
inline core::Expr *unbox(core::Expr *value, core::Builder &builder) {
  return value && boxedType(value->type) ? builder.deref(value, value->range) : value;
}

/// An order that is the same on every run. Data types hold their declaration's ordinal as their id.
std::strong_ordering compareTypes(Types a, Types b);

/// The order of the declarations that `T` stands for: by ordinal, then arguments, then name.
template <typename T>
std::strong_ordering compareDeclarations(const T &a, const T &b) {
  if (const auto order = a.id <=> b.id; std::is_neq(order))
    return order;
  if (const auto order = compareTypes(a.typeArguments, b.typeArguments); std::is_neq(order))
    return order;
  return std::pair(a.name.module.view(), a.name.name.view()) <=>
         std::pair(b.name.module.view(), b.name.name.view());
}

template <typename T>
void numberInOrder(std::vector<std::unique_ptr<T>> &all) {
  for (size_t i = 0; i < all.size(); ++i)
    all[i]->id = static_cast<uint32_t>(i);
}

/// Appends `made` to `all` in that order, and numbers them.
template <typename T>
void appendInOrder(std::vector<std::unique_ptr<T>> &all, std::vector<std::unique_ptr<T>> &made) {
  std::ranges::sort(
      made, [](const auto &a, const auto &b) { return std::is_lt(compareDeclarations(*a, *b)); });
  std::ranges::move(made, std::back_inserter(all));
  numberInOrder(all);
}

} // namespace kc::lowering
