// The parser's stack of finished nodes, from which each production takes its parts.
#pragma once

#include "ast/ir/token.h"
#include "ast/surface/program.h"

#include <llvm/ADT/SmallVector.h>

/// Builds a node where it will stay, with its parts evaluated in order. Arena::make would copy it.
inline void *operator new(size_t size, kc::Arena &arena) {
  return arena.allocate(size, alignof(uint64_t));
}

namespace kc::ir {

template <typename Wanted, typename First, typename... Rest>
constexpr uint8_t indexIn() {
  if constexpr (std::is_same_v<Wanted, First>)
    return 0;
  else
    return 1 + indexIn<Wanted, Rest...>();
}

template <typename Node>
constexpr uint8_t sortOf =
    indexIn<Node, Token, surface::Expr, surface::Type, surface::Pattern, surface::Parameter,
            surface::Clause, surface::FieldDecl, surface::CaseDecl, Attribute>();

struct Value {
  const void *node;
  /// Where its text starts, with any parentheses.
  uint32_t begin;
  /// Of the tree below it.
  uint16_t height;
  uint8_t sort;
};

using ValueStack = llvm::SmallVector<Value, 0>;

template <typename Node>
void push(ValueStack &values, const Node *node, uint32_t begin, unsigned height) {
  values.push_back({node, begin, static_cast<uint16_t>(height), sortOf<Node>});
}

/// What one production matched: its tokens, and the values of its parts, to be taken in order.
class Parts {
public:
  Parts(const Token *first, const Token *end, Range range, llvm::ArrayRef<Value> values)
      : first(first), end(end), range(range), values_(values) {}

  size_t size() const { return values_.size(); }

  template <typename Node>
  bool nextIs() const {
    return !values_.empty() && values_.front().sort == sortOf<Node>;
  }
  template <typename Node>
  const Node *take() {
    assert(nextIs<Node>());
    const auto *node = static_cast<const Node *>(values_.front().node);
    values_ = values_.drop_front();
    return node;
  }
  /// Null where the next part is something else.
  template <typename Node>
  const Node *takeIf() {
    return nextIs<Node>() ? take<Node>() : nullptr;
  }
  /// The run of parts that comes next, by address.
  template <typename Node>
  llvm::ArrayRef<const Node *> takeAll(Arena &arena) {
    const auto nodes = arena.array<const Node *>(runLength<Node>());
    for (const Node *&node : nodes)
      node = take<Node>();
    return nodes;
  }
  /// The same, by value.
  template <typename Node>
  llvm::ArrayRef<Node> copyAll(Arena &arena) {
    const auto nodes = arena.array<Node>(runLength<Node>());
    for (Node &node : nodes)
      node = *take<Node>();
    return nodes;
  }
  template <typename Node>
  size_t runLength() const {
    return values_.take_while([](const Value &value) { return value.sort == sortOf<Node>; }).size();
  }

  /// The tokens of the production itself, which for a suffix come after its left operand.
  const Token *const first;
  const Token *const end;
  /// All the text, with any left operand.
  const Range range;

private:
  llvm::ArrayRef<Value> values_;
};

} // namespace kc::ir
