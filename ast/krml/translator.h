// Translates the declarations of a .krml, whatever its encoding, into the surface tree.
// The result says only what .ir text can say. Its parts are in declarations.cpp, types.cpp,
// expressions.cpp, control_flow.cpp and literals.cpp.
#pragma once

#include "ast/krml/binders.h"
#include "ast/krml/document.h"
#include "ast/support/context.h"
#include "ast/surface/builtin.h"
#include "ast/surface/program.h"

namespace kc::krml {

class Translator {
public:
  /// Of what has been translated so far.
  struct Counts {
    unsigned stackAllocations = 0;
    unsigned staticAllocations = 0;
    unsigned calls = 0;
    unsigned pushedFrames = 0;
  };

  Translator(SourceFile &file, Context &context, Arena &arena);

  /// Adds the modules of one `file` of the format.
  void translateFile(Value file, std::vector<surface::Module> &modules);
  /// The declaration that is being translated, else the file.
  Range place() const { return place_; }

private:
  using Expr = surface::Expr;
  using Type = surface::Type;
  using Types = llvm::ArrayRef<const Type *>;

  /// Counts one level against limits::nesting while it lives.
  class Level {
  public:
    explicit Level(unsigned &depth);
    ~Level() { --depth_; }

  private:
    unsigned &depth_;
  };

  // declarations.cpp
  struct Marks;
  void declaration(Value value);
  /// A further declaration, with the name and the place of the current one.
  surface::Decl &addCompanion(surface::DeclKind kind);
  void begin(surface::Decl &decl, Value name, unsigned typeParameterCount);
  void global(surface::Decl &decl, Value value, Marks &marks);
  void function(surface::Decl &decl, Value value, Marks &marks);
  void external(surface::Decl &decl, Value value, Marks &marks);
  void typeDefinition(surface::Decl &decl, DeclTag tag, Value value, Marks &marks);
  surface::CaseDecl caseOf(Symbol name, Value fields, bool areUnionMembers = false);
  void readFlags(const surface::Decl &decl, Value flags, Marks &marks);
  void readConvention(Value convention, Marks &marks);
  void applyMarks(surface::Decl &decl, const Marks &marks);
  /// Leaves them bound.
  llvm::ArrayRef<surface::Parameter> parameters(Value binders);

  // types.cpp
  /// What F*'s "not known" becomes.
  enum class Unknown : uint8_t { IsAny, IsInferred };
  Symbol checkedName(llvm::StringRef name);
  QualifiedName qualifiedName(Value name);
  const Type *type(Value value, Unknown unknown = Unknown::IsAny);
  Types types(Value list, Unknown unknown);
  const Type *arrow(Value value, Unknown unknown);
  const Type *typeVariable(unsigned index);
  const Type *scalarType(Scalar scalar);
  Type *makeType(surface::TypeKind kind, Types arguments = {});
  static Scalar scalarOf(Value width);

  // expressions.cpp
  const Expr *expr(Value value);
  surface::Exprs exprs(List values);
  const Expr *variable(unsigned index);
  const Expr *globalName(Value name, const Types *typeArguments);
  const Expr *application(Tagged<ExprTag> head);
  const Expr *operation(Value op, const Type *operandType, llvm::ArrayRef<Value> operands);
  const Expr *operatorAsFunction(Operator op, const Type *operandType, const Expr *first);
  const Expr *cast(Value value);
  const Expr *record(Value value);
  const Expr *construct(Value value);
  const Expr *lambda(Value value);
  const Expr *element(Value pointer, Value index);
  const Expr *allocation(Value lifetime, std::optional<Value> initial, Value count);
  const Expr *listAllocation(Value value);
  bool allocatesOnHeap(Value lifetime);
  const Expr *commented(Value value);
  const Expr *sizeOf(Value value);
  const Expr *builtinCall(surface::Builtin builtin, surface::Exprs arguments,
                          const Types *typeArguments = nullptr);
  const Expr *localName(llvm::StringRef name);
  const Expr *let(llvm::StringRef name, const Expr *value);

  // control_flow.cpp
  struct Conditional;
  /// The body of a function has a frame already, which `needsScope` false relies on.
  const Expr *block(Value rest, bool needsScope = true);
  const Expr *lastItem(Value value);
  void addItem(const Expr *item);
  Value addLet(Value value);
  std::optional<Value> addDestructuring(Tagged<ExprTag> value);
  const Expr *takeItems(size_t first);
  static std::optional<Conditional> asConditional(Tagged<ExprTag> value);
  const Expr *conditional(Conditional first);
  const Expr *match(Value value);
  bool isIrrefutable(Value value);
  const surface::Pattern *boundPattern(Value value);
  const surface::Pattern *pattern(Value value);
  surface::Pattern *makePattern(surface::PatternKind kind);

  // literals.cpp
  const Expr *constant(Value value);
  const Expr *integer(llvm::StringRef text, Scalar scalar);
  const Expr *floating(llvm::StringRef text, Scalar scalar);
  const Expr *literalBuffer(llvm::StringRef bytes, const Type *pointer);

  template <typename Node, typename... Parts>
  Node *make(Parts... parts) {
    return arena_.make<Node>(Node{place_, parts...});
  }
  const Expr *leaf(surface::ExprKind kind) { return arena_.make<Expr>(kind, place_); }
  Symbol symbol(Value text) { return checkedName(text.string()); }
  llvm::StringRef saved(Value text) { return arena_.save(text.string()); }

  template <typename Translate>
  auto map(List values, Translate translate) {
    using Item = decltype(translate(*values));
    Item *items = static_cast<Item *>(arena_.allocate(sizeof(Item) * values.size(), alignof(Item)));
    Item *next = items;
    for (const Value value : values)
      new (next++) Item(translate(value));
    return llvm::MutableArrayRef<Item>(items, next);
  }

  SourceFile &file_;
  Context &context_;
  Arena &arena_;
  SymbolCache symbols_;
  Binders binders_;
  const Symbol builtinModule_;
  const Symbol zeroForDeref_;
  const Range wholeFile_;
  /// Of the current `file`.
  std::vector<surface::Decl *> decls_;

  // The rest is about the current declaration.
  Range place_;
  QualifiedName name_;
  llvm::ArrayRef<surface::Identifier> typeParameters_;
  std::array<const Type *, scalarCount> scalarTypes_{};
  bool inInitializer_ = false;
  unsigned depth_ = 0;
  /// Never fewer than the frames that are pushed and not yet popped.
  unsigned openFrames_ = 0;
  Counts counts_;
  /// The items of all the blocks that are being translated, innermost last.
  std::vector<const Expr *> items_;
};

} // namespace kc::krml
