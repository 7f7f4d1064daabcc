// Completion. The text around the cursor is seldom whole, so this works from the tokens and from
// the signatures, which survive a syntax error.
#include "ast/ir/printer.h"
#include "ast/ir/spelling.h"
#include "ast/surface/builtin.h"
#include "driver/lsp/broken_text.h"
#include "driver/lsp/features.h"
#include "driver/lsp/markdown.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::lsp {

using ir::Token;
using ir::TokenKind;
using surface::Decl;
using surface::DeclKind;

namespace {

/// The protocol's numbers.
enum class ItemKind : uint8_t {
  Function = 3,
  Field = 5,
  Variable = 6,
  Module = 9,
  Keyword = 14,
  EnumMember = 20,
  Struct = 22,
};

ItemKind itemKindOf(DeclKind kind) {
  if (isType(kind))
    return ItemKind::Struct;
  return namesValue(kind) ? ItemKind::Variable : ItemKind::Function;
}

/// The `a` of `a`, `a[i]` or `a(x)`.
const Token *nameEndingAt(const Token *last) {
  for (int depth = 0; last->kind != TokenKind::Boundary; --last) {
    depth += last->kind == TokenKind::RightBracket || last->kind == TokenKind::RightParen;
    if (depth == 0)
      break;
    depth -= last->kind == TokenKind::LeftBracket || last->kind == TokenKind::LeftParen;
  }
  return last;
}

class Completer {
public:
  Completer(Snapshot &snapshot, uint32_t offset)
      : snapshot_(snapshot), offset_(offset), module_(snapshot.moduleAt(offset)),
        around_(snapshot.declarationAt(offset)) {}

  Json complete() {
    const Token *previous = snapshot_.tokenBefore(offset_);
    if (isInText(previous))
      return items_;
    if (isWord(previous->kind) && previous->range.end >= offset_)
      --previous;
    if (previous->kind == TokenKind::At)
      addAttributes();
    else if (previous->kind == TokenKind::Dot && previous[-1].kind == TokenKind::CapitalName)
      addMembersOf(pathEndingAt(previous - 1));
    else if (previous->kind == TokenKind::Dot || previous->kind == TokenKind::Arrow)
      addFields(previous - 1);
    else
      addEverythingInScope(previous + 1);
    return items_;
  }

private:
  llvm::StringRef textOf(const Token *token) const {
    return snapshot_.sources().textOf(token->range);
  }
  const std::vector<surface::Module> &modules() const {
    return snapshot_.compilation.surface.modules;
  }

  /// In a string, or a comment that is open at the cursor.
  bool isInText(const Token *previous) const {
    if (previous->kind == TokenKind::Invalid || previous->kind == TokenKind::String)
      if (offset_ < previous->range.end + (previous->kind == TokenKind::Invalid))
        return true;
    const llvm::StringRef gap = snapshot_.sources().textOf({previous->range.end, offset_});
    return gap.substr(gap.rfind('\n') + 1).contains("//") || gap.count("/*") > gap.count("*/");
  }

  std::string pathEndingAt(const Token *last) const {
    return snapshot_.sources().textOf({startOfPath(last)->range.begin, last->range.end}).str();
  }

  void add(const std::string &label, ItemKind kind, const std::string &detail = "",
           llvm::StringRef comment = "") {
    if (!labels_.insert(label).second)
      return;
    Json item = Json::object({{"label", label}, {"kind", static_cast<int>(kind)}});
    if (!detail.empty())
      item["detail"] = detail;
    if (!comment.empty())
      item["documentation"] = Json::object({{"kind", "markdown"}, {"value", plainText(comment)}});
    items_.push_back(item);
  }

  void addAttributes() {
    for (unsigned i = 0; i <= static_cast<unsigned>(AttributeKind::CallingConvention); ++i)
      add(std::string(nameOf(static_cast<AttributeKind>(i))), ItemKind::Keyword);
  }

  void addDeclaration(const Decl &decl) {
    const std::string signature = ir::printSignature(decl);
    add(ir::spellName(decl.name.name.str()), itemKindOf(decl.kind), signature, decl.comment);
    if (decl.kind == DeclKind::Variant)
      for (const surface::CaseDecl &each : decl.cases)
        add(ir::spellConstructor(each.name.str()), ItemKind::EnumMember, decl.name.str());
  }

  /// Its declarations, and the next part of each module whose name continues it.
  void addMembersOf(const std::string &path) {
    const bool isOwn = module_ && module_->name.str() == path;
    for (const surface::Module &module : modules()) {
      llvm::StringRef rest = module.name.str();
      if (rest.consume_front(path + "."))
        add(rest.split('.').first.str(), ItemKind::Module);
      if (module.name.str() != path)
        continue;
      for (const Decl *decl : module.decls) {
        const bool isHidden = decl->placement.visibility == Visibility::Private &&
                              !decl->attributes.has(AttributeKind::OnDemand);
        if (!isContract(decl->kind) && (isOwn || !isHidden))
          addDeclaration(*decl);
      }
    }
  }

  /// Those of the record in the type of what ends at `base`, or else of every record.
  void addFields(const Token *base) {
    const std::optional<Reference> known = snapshot_.referenceAt(nameEndingAt(base)->range.begin);
    const std::string type = known ? known->type : "";
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(type, words, "<>, ");
    for (const bool takesAny : {false, true}) {
      for (const surface::Module &module : modules())
        for (const Decl *decl : module.decls) {
          if (decl->kind != DeclKind::Record)
            continue;
          const bool isNamed = llvm::is_contained(words, decl->name.str()) ||
                               llvm::is_contained(words, decl->name.name.str());
          if (takesAny ? !module.builtIn : isNamed)
            for (const surface::FieldDecl &field : decl->cases.front().fields)
              add(ir::spellMember(field.name.str()), ItemKind::Field, ir::print(*field.type));
        }
      if (!labels_.empty())
        return;
    }
  }

  void addEverythingInScope(const Token *cursor) {
    if (around_) {
      for (const surface::Parameter &parameter : around_->parameters)
        add(ir::spellName(parameter.name.str()), ItemKind::Variable,
            parameter.type ? ir::print(*parameter.type) : "");
      if (!isType(around_->kind))
        for (const Token *binder : bindersBefore(snapshot_, *around_, cursor))
          add(textOf(binder).str(), ItemKind::Variable);
    }
    if (module_)
      addMembersOf(module_->name.str().str());
    for (const surface::Module &module : modules())
      add(module.name.str().split('.').first.str(), ItemKind::Module);
    for (const std::string_view builtin : surface::builtinNames.names)
      add(std::string(builtin), ItemKind::Function);
    for (unsigned i = 0; i < scalarCount; ++i)
      add(std::string(nameOf(static_cast<Scalar>(i))), ItemKind::Struct);
    for (const char *type : {"unit", "string", "any", "buf", "ref", "cbuf", "ibuf", "array"})
      add(type, ItemKind::Struct);
    for (size_t i = 0; i < ir::tokenSpellings.names.size(); ++i)
      if (isKeyword(static_cast<TokenKind>(i)))
        add(std::string(ir::tokenSpellings.names[i]), ItemKind::Keyword);
  }

  Snapshot &snapshot_;
  uint32_t offset_;
  const surface::Module *module_;
  const Decl *around_;
  Json items_ = Json::array();
  std::set<std::string> labels_;
};

} // namespace

Json completions(Snapshot &snapshot, uint32_t offset) {
  return Completer(snapshot, offset).complete();
}

} // namespace kc::lsp
