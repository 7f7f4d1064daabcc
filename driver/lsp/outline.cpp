// Document symbols.
#include "ast/ir/printer.h"
#include "driver/lsp/features.h"

namespace kc::lsp {

using surface::DeclKind;

namespace {

/// The protocol's numbers.
enum class SymbolKind : uint8_t {
  Module = 2,
  Class = 5,
  Field = 8,
  Enum = 10,
  Interface = 11,
  Function = 12,
  Variable = 13,
  Constant = 14,
  EnumMember = 22,
  Struct = 23,
};

SymbolKind symbolKindOf(const surface::Decl &decl) {
  switch (decl.kind) {
  case DeclKind::Record: return SymbolKind::Struct;
  case DeclKind::Variant: return SymbolKind::Enum;
  case DeclKind::Alias:
  case DeclKind::Opaque: return SymbolKind::Class;
  case DeclKind::Global: return decl.isMutable ? SymbolKind::Variable : SymbolKind::Constant;
  case DeclKind::ExternalValue: return SymbolKind::Variable;
  default: return isContract(decl.kind) ? SymbolKind::Interface : SymbolKind::Function;
  }
}

Json symbol(Snapshot &snapshot, Symbol name, SymbolKind kind, Range range, Range nameRange) {
  return Json::object({{"name", name.str()},
                       {"kind", static_cast<int>(kind)},
                       {"range", snapshot.rangeJson(range)},
                       {"selectionRange", snapshot.rangeJson(nameRange)}});
}

Json symbolOf(Snapshot &snapshot, const surface::Decl &decl) {
  Json result = symbol(snapshot, decl.name.name, symbolKindOf(decl), decl.range, decl.nameRange);
  if (decl.type)
    result["detail"] = ir::print(*decl.type);
  if (decl.kind == DeclKind::Record)
    result["children"] = jsonArray(decl.cases.front().fields, [&](const auto &field) {
      return symbol(snapshot, field.name, SymbolKind::Field, field.range, field.range);
    });
  if (decl.kind == DeclKind::Variant)
    result["children"] = jsonArray(decl.cases, [&](const auto &each) {
      return symbol(snapshot, each.name, SymbolKind::EnumMember, each.range, each.range);
    });
  return result;
}

} // namespace

Json documentSymbols(Snapshot &snapshot, const SourceFile &source) {
  Json symbols = Json::array();
  for (const surface::Module &module : snapshot.compilation.surface.modules) {
    if (snapshot.sources().fileOf(module.range) != &source)
      continue;
    symbols.push_back(
        symbol(snapshot, module.name, SymbolKind::Module, module.range, module.range));
    for (const surface::Decl *decl : module.decls)
      symbols.push_back(symbolOf(snapshot, *decl));
  }
  return symbols;
}

} // namespace kc::lsp
