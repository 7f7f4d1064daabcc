// Prints modules, declarations, types, patterns and names.
#include "ast/ir/printer.h"

#include "ast/ir/spelling.h"
#include "ast/ir/tree_printer.h"
#include "ast/ir/vocabulary.h"
#include "ast/surface/builtin.h"

#include <llvm/ADT/DenseMap.h>

namespace kc::ir {

using namespace surface;

namespace {

std::string_view keywordOf(DeclKind kind) {
  switch (kind) {
  case DeclKind::Global: return "let";
  case DeclKind::ExternalValue:
  case DeclKind::ExternalFunction: return "val";
  case DeclKind::Function: return "fn";
  case DeclKind::Spec: return "spec";
  default: return isType(kind) ? "type" : "contract";
  }
}

bool hasParameters(DeclKind kind) {
  return kind == DeclKind::Function || kind == DeclKind::ExternalFunction ||
         kind == DeclKind::Spec || kind == DeclKind::Contract;
}

std::string spellQualified(QualifiedName name) {
  return spellModule(name.module.str()) + "." + spellMember(name.name.str());
}

llvm::DenseMap<Symbol, ModuleNames> namesByModule(const Program &program) {
  llvm::DenseMap<Symbol, ModuleNames> modules;
  for (const Module &module : program.modules) {
    ModuleNames &names = modules[module.name];
    names.module = module.name;
    for (const Decl *decl : module.decls) {
      if (!isContract(decl->kind))
        (isType(decl->kind) ? names.types : names.values).insert(decl->name.name);
      for (const CaseDecl &each : decl->cases)
        names.constructors.insert(each.name);
    }
  }
  for (const auto &open : modules)
    if (open.first.view() == openModule)
      for (auto &each : modules)
        each.second.open = &open.second;
  return modules;
}

} // namespace

void TreePrinter::binder(Symbol name) {
  locals_.insert(name);
  out.write(name.view() == "_" ? "_" : spellName(name.str()));
}

void TreePrinter::valueName(QualifiedName name) {
  bool isShort = name.module.empty();
  if (!isShort && names_ && !locals_.contains(name.name) && name.name.view() != "result")
    isShort = names_->values.contains(name.name) ? name.module == names_->module
                                                 : name.module.view() == builtinModule;
  out.write(isShort ? spellName(name.name.str()) : spellQualified(name));
}

void TreePrinter::typeName(QualifiedName name) {
  const bool looksBuiltIn = builtInTypeNamed(name.name.view()).has_value();
  if (name.module.empty() && looksBuiltIn)
    return out.write("`" + name.str() + "`");
  const bool isOwn =
      names_ && names_->sees(name, &ModuleNames::types) &&
      llvm::none_of(typeParameters_, [&](const Identifier &t) { return t.name == name.name; });
  const bool isShort = name.module.empty() || (isOwn && !looksBuiltIn);
  out.write(isShort ? spellName(name.name.str()) : spellQualified(name));
}

void TreePrinter::constructorName(QualifiedName name) {
  const bool isShort =
      name.module.empty() || (names_ && names_->sees(name, &ModuleNames::constructors));
  const std::string prefix = isShort ? "" : spellModule(name.module.str()) + ".";
  out.write(prefix + spellConstructor(name.name.str()));
}

void TreePrinter::types(std::string_view open, llvm::ArrayRef<const Type *> types,
                        std::string_view close) {
  enclosed(open, types, close, [&](const Type *argument) { type(*argument); });
}

void TreePrinter::type(const Type &type) {
  switch (type.kind) {
  case TypeKind::Scalar: return out.write(nameOf(type.scalar));
  case TypeKind::Unit: return out.write("unit");
  case TypeKind::String: return out.write("string");
  case TypeKind::Any: return out.write("any");
  case TypeKind::Inferred: return out.write("_");
  case TypeKind::Pointer:
    return types(std::string(nameOf(type.pointer)) + "<", type.arguments, ">");
  case TypeKind::Array:
    return types("array<", type.arguments, ", " + std::to_string(type.length) + ">");
  case TypeKind::Tuple: return types("(", type.arguments, ")");
  case TypeKind::Function:
    types("fn(", type.arguments.drop_back(), ") -> ");
    return this->type(*type.arguments.back());
  case TypeKind::Named:
    typeName(type.name);
    if (!type.arguments.empty())
      types("<", type.arguments, ">");
  }
}

void TreePrinter::pattern(const Pattern &pattern) {
  const auto printPart = [&](const Pattern *part) { this->pattern(*part); };
  switch (pattern.kind) {
  case PatternKind::Wildcard: return out.write("_");
  case PatternKind::Variable:
    locals_.insert(pattern.name.name);
    return out.write(spellName(pattern.name.name.str()));
  case PatternKind::Literal: return expression(*pattern.literal);
  case PatternKind::Tuple: return enclosed("(", pattern.parts, ")", printPart);
  case PatternKind::Construct:
    constructorName(pattern.name);
    if (!pattern.parts.empty())
      enclosed("(", pattern.parts, ")", printPart);
    return;
  case PatternKind::Record:
    pattern.name.name.empty() ? out.write("_") : typeName(pattern.name);
    out.write(" ");
    braced(pattern.parts, [&, field = pattern.fields](const Pattern *part) mutable {
      out.write(spellMember((field++)->name.str()) + " = ");
      printPart(part);
    });
  }
}

void TreePrinter::parameters(llvm::ArrayRef<Parameter> parameters) {
  enclosed("(", parameters, ")", [&](const Parameter &parameter) {
    binder(parameter.name);
    if (parameter.type) {
      out.write(": ");
      type(*parameter.type);
    }
  });
}

void TreePrinter::clauses(llvm::ArrayRef<Clause> clauses) {
  for (const Clause &clause : clauses)
    out.indented([&] {
      out.write(tokenSpellings[keywordOf(clause.kind)]);
      if (clause.kind != ClauseKind::Separate)
        out.write(clause.operands.empty() ? " none" : " ");
      commaSeparated(clause.operands,
                     [&](const Expr *operand) { expression(*operand, Precedence::Implies); });
    });
}

void TreePrinter::fieldDeclaration(const FieldDecl &field) {
  out.write((field.isMutable ? "mutable " : "") + spellMember(field.name.str()) + ": ");
  type(*field.type);
}

void TreePrinter::typeDefinition(const Decl &decl) {
  const auto printField = [&](const FieldDecl &field) { fieldDeclaration(field); };
  if (decl.kind == DeclKind::Opaque)
    return;
  if (decl.kind != DeclKind::Variant) {
    out.write(" = ");
    return decl.kind == DeclKind::Alias ? type(*decl.type)
                                        : braced(decl.cases.front().fields, printField);
  }
  out.write(decl.cases.empty() ? " = |" : " =");
  for (const CaseDecl &variantCase : decl.cases)
    out.indented([&] {
      out.write("| " + spellConstructor(variantCase.name.str()));
      if (!variantCase.fields.empty())
        enclosed("(", variantCase.fields, ")", printField);
    });
}

void TreePrinter::marks(const Decl &decl) {
  for (const Attribute &attribute : decl.attributes.all) {
    const bool isBare = attribute.kind == AttributeKind::Const && attribute.text.empty();
    out.write("@" + std::string(nameOf(attribute.kind)));
    if (takesText(attribute.kind) && !isBare)
      out.write("(" + spellString(attribute.text) + ")");
    &attribute == &decl.attributes.all.back() ? out.newLine() : out.softSpace();
  }
  if (decl.placement.visibility == Visibility::Private)
    out.write("private ");
}

void TreePrinter::signature(const Decl &decl) {
  typeParameters_ = decl.typeParameters;
  marks(decl);
  out.write(keywordOf(decl.kind));
  out.write((decl.kind == DeclKind::Global && decl.isMutable ? " mutable " : " ") +
            spellName(decl.name.name.str()));
  if (!decl.typeParameters.empty())
    enclosed("<", decl.typeParameters, ">",
             [&](const Identifier &parameter) { out.write(spellName(parameter.name.str())); });
  if (isType(decl.kind))
    return typeDefinition(decl);
  if (hasParameters(decl.kind))
    parameters(decl.parameters);
  if (decl.kind == DeclKind::ImmutableContract)
    out.write(" immutable");
  if (!isContract(decl.kind)) {
    out.write(": ");
    type(*decl.type);
  }
  clauses(decl.clauses);
}

void TreePrinter::declaration(const Decl &decl) {
  signature(decl);
  if (decl.body) {
    decl.clauses.empty() ? out.write(" ") : out.newLine();
    out.write("=");
    hanging(*decl.body);
  }
}

std::string print(const Program &program) {
  const llvm::DenseMap<Symbol, ModuleNames> names = namesByModule(program);
  std::string text;
  for (const Module &module : program.modules) {
    if (module.builtIn)
      continue;
    text += text.empty() ? "" : "\n";
    text += module.extracted ? "@extracted module " : "module ";
    text += spellModule(module.name.str()) + "\n";
    for (const Decl *decl : module.decls) {
      TreePrinter printer(&names.find(module.name)->second);
      printer.declaration(*decl);
      text += "\n" + spellDocComment(decl->comment) + printer.out.take() + "\n";
    }
  }
  return text;
}

std::string print(const Type &type) {
  TreePrinter printer;
  printer.type(type);
  return printer.out.take();
}

std::string printSignature(const Decl &decl) {
  TreePrinter printer;
  printer.signature(decl);
  return printer.out.take();
}

} // namespace kc::ir
