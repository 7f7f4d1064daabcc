// C expressions and declarators as trees. The constructors add the parentheses that C's precedence
// needs, and those that compilers warn about the lack of. Each node knows its width on one line.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <cstdint>

namespace kc::c {

/// From loosest to tightest.
enum class Precedence : uint8_t {
  Assignment,
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

struct Infix {
  /// With a space on each side.
  llvm::StringLiteral text;
  Precedence precedence;
};

namespace infix {
constexpr Infix assign{" = ", Precedence::Assignment};
constexpr Infix logicalOr{" || ", Precedence::Or};
constexpr Infix logicalAnd{" && ", Precedence::And};
constexpr Infix bitOr{" | ", Precedence::BitOr};
constexpr Infix bitXor{" ^ ", Precedence::BitXor};
constexpr Infix bitAnd{" & ", Precedence::BitAnd};
constexpr Infix equal{" == ", Precedence::Equality};
constexpr Infix notEqual{" != ", Precedence::Equality};
constexpr Infix less{" < ", Precedence::Relation};
constexpr Infix lessEqual{" <= ", Precedence::Relation};
constexpr Infix greater{" > ", Precedence::Relation};
constexpr Infix greaterEqual{" >= ", Precedence::Relation};
constexpr Infix shiftLeft{" << ", Precedence::Shift};
constexpr Infix shiftRight{" >> ", Precedence::Shift};
constexpr Infix plus{" + ", Precedence::Sum};
constexpr Infix minus{" - ", Precedence::Sum};
constexpr Infix times{" * ", Precedence::Product};
constexpr Infix divide{" / ", Precedence::Product};
constexpr Infix remainder{" % ", Precedence::Product};
} // namespace infix

/// Each comment shows how the node reads, with its operands as a, b and c.
enum class Kind : uint8_t {
  Atom,         ///< text
  Words,        ///< text, a declaration, which may be broken at its spaces
  String,       ///< text, a literal with its quotes, which may be broken into several
  Prefix,       ///< text a
  Suffix,       ///< a text
  Infix,        ///< a text b
  Index,        ///< a[b]
  Conditional,  ///< a ? b : c
  Parentheses,  ///< (a, b, ...)
  Call,         ///< a(b, c, ...)
  Braces,       ///< { a, b, ... }
  Preprocessed, ///< #if a, b, #else, c, #endif, each on its own line
};

/// The operands follow the node in memory.
struct Node {
  Kind kind;
  Precedence precedence;
  uint32_t operandCount;
  size_t width;
  llvm::StringRef text;

  llvm::ArrayRef<const Node *> operands() const {
    return {reinterpret_cast<const Node *const *>(this + 1), operandCount};
  }
  const Node *operand(size_t i) const { return operands()[i]; }
  bool isPrefix(llvm::StringRef op) const { return kind == Kind::Prefix && text == op; }
};

using Expr = const Node *;
using Exprs = llvm::ArrayRef<Expr>;

/// Whether the two are written alike.
bool sameText(Expr a, Expr b);
/// Whether it has a comma that a macro would take for the end of an argument.
bool hasBareComma(Expr expr);

/// Makes nodes, which may be shared. Text is not copied, unless by `save`.
class Tree {
public:
  /// Ends the life of all nodes and saved text.
  void clear() { memory_.Reset(); }
  llvm::StringRef save(llvm::StringRef text) { return text.copy(memory_); }
  llvm::StringRef join(std::initializer_list<llvm::StringRef> parts);

  Expr atom(llvm::StringRef text) {
    return make(Kind::Atom, Precedence::Postfix, text, text.size(), {});
  }
  Expr words(llvm::StringRef text) {
    return make(Kind::Words, Precedence::Postfix, text, text.size(), {});
  }
  /// Takes the bytes that the literal stands for.
  Expr string(llvm::StringRef bytes);

  /// A unary operator, or a type in parentheses.
  Expr prefix(llvm::StringRef op, Expr operand);
  /// Text that applies to a whole expression, such as `return ` or a designator.
  Expr labelled(llvm::StringRef label, Expr operand);
  Expr suffix(Expr operand, llvm::StringRef text);
  Expr infix(const Infix &op, Expr lhs, Expr rhs);
  /// `place op= value`
  Expr compoundAssign(const Infix &op, Expr place, Expr value);
  Expr assign(Expr place, Expr value) { return infix(infix::assign, place, value); }
  Expr conditional(Expr condition, Expr then, Expr otherwise);
  Expr preprocessed(Expr condition, Expr then, Expr otherwise);

  /// `*&x` is `x`, `&*p` is `p`, and `(*p).f` is `p->f`.
  Expr deref(Expr pointer);
  Expr addressOf(Expr place);
  Expr member(Expr value, llvm::StringRef name);
  Expr index(Expr pointer, Expr index);

  Expr call(Expr callee, Exprs arguments);
  Expr call(llvm::StringRef name, Exprs arguments) { return call(atom(name), arguments); }
  /// One expression, or the comma operator.
  Expr parentheses(Exprs items);
  Expr braces(Exprs items);
  /// `type` is all that stands before the braces.
  Expr compoundLiteral(llvm::StringRef type, Expr braces);

private:
  Expr make(Kind kind, Precedence precedence, llvm::StringRef text, size_t width, Exprs operands) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the operands are pointers
    void *memory = memory_.Allocate(sizeof(Node) + operands.size() * sizeof(Expr), alignof(Node));
    auto *node =
        new (memory) Node{kind, precedence, static_cast<uint32_t>(operands.size()), width, text};
    auto *slots = reinterpret_cast<Expr *>(node + 1);
    for (const Expr operand : operands) {
      node->width += operand->width;
      *slots++ = operand;
    }
    return node;
  }
  Expr atLeast(Precedence precedence, Expr operand) {
    return operand->precedence >= precedence ? operand : parentheses(operand);
  }

  static constexpr size_t slabBytes = size_t{1} << 15;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, slabBytes, slabBytes, /*GrowthDelay=*/4>
      memory_;
};

} // namespace kc::c
