// Declarations, and their flags as attributes, visibility, comments and contracts.
#include "ast/ir/parser.h"
#include "ast/ir/spelling.h"
#include "ast/krml/translator.h"
#include "ast/support/limits.h"

#include <fmt/format.h>

namespace kc::krml {

using surface::Decl;
using surface::DeclKind;

/// What the flags of one declaration ask for.
struct Translator::Marks {
  llvm::SmallVector<Attribute, 4> attributes;
  Visibility visibility = Visibility::Public;
  bool wipesBody = false;
  bool mustDisappear = false;
  llvm::SmallVector<llvm::StringRef, 8> commentLines;
  /// The comment's `kc:` lines.
  std::string contract;

  bool has(AttributeKind kind) const { return Attributes{attributes}.has(kind); }
  void add(AttributeKind kind, llvm::StringRef text = {}) {
    if (takesText(kind) || !has(kind))
      attributes.push_back({kind, {}, text});
  }
  /// F*'s private declarations are specifications as often as code, so they count only if used.
  void makePrivate() {
    visibility = Visibility::Private;
    add(AttributeKind::OnDemand);
  }
  void addComment(llvm::StringRef text) {
    while (!text.empty()) {
      llvm::StringRef line;
      std::tie(line, text) = text.split('\n');
      if (llvm::StringRef clause = line.ltrim(); clause.consume_front("kc:"))
        contract.append(clause.trim()).push_back('\n');
      else
        commentLines.push_back(line);
    }
  }
};

namespace {

std::optional<AttributeKind> attributeOf(Flag flag) {
  switch (flag) {
  case Flag::Inline: return AttributeKind::Inline;
  case Flag::NoInline: return AttributeKind::NoInline;
  case Flag::MustInline: return AttributeKind::MustInline;
  case Flag::GcType: return AttributeKind::Boxed;
  case Flag::AbstractStruct: return AttributeKind::Abstract;
  case Flag::IfDef: return AttributeKind::IfDef;
  case Flag::Macro: return AttributeKind::Macro;
  case Flag::MaybeUnused: return AttributeKind::MaybeUnused;
  case Flag::Const: return AttributeKind::Const;
  case Flag::Prologue: return AttributeKind::Prologue;
  case Flag::Epilogue: return AttributeKind::Epilogue;
  case Flag::Deprecated: return AttributeKind::Deprecated;
  case Flag::Target: return AttributeKind::Target;
  default: return std::nullopt;
  }
}

/// F* writes one for each field. They are no part of a module's C interface.
bool isProjector(const Decl &decl) {
  const std::string_view name = decl.name.name.view();
  return name.starts_with("__proj__") || name.starts_with("__is__");
}

std::string joinLines(llvm::ArrayRef<llvm::StringRef> lines) {
  std::string text;
  for (const llvm::StringRef line : lines)
    text.append(llvm::StringRef(ir::asOneLine(line)).rtrim()).push_back('\n');
  return llvm::StringRef(text).trim('\n').str();
}

} // namespace

Translator::Translator(SourceFile &file, Context &context, Arena &arena)
    : file_(file), context_(context), arena_(arena), symbols_(context.symbols), binders_(symbols_),
      builtinModule_(symbols_.intern(surface::builtinModule)),
      zeroForDeref_(symbols_.intern("_zero_for_deref")), wholeFile_(file.addPlace("")),
      place_(wholeFile_) {}

Translator::Level::Level(unsigned &depth) : depth_(depth) {
  if (++depth_ > limits::nesting)
    throw Refusal{DiagnosticKind::Limit,
                  fmt::format("this declaration nests more than {} levels deep", limits::nesting)};
}

void Translator::translateFile(Value file, std::vector<surface::Module> &modules) {
  const auto [fileName, declarations] = file.tuple<2>();
  decls_.clear();
  for (const Value value : declarations.list())
    declaration(value);

  const auto startModule = [&](Symbol name) {
    modules.push_back({.name = name, .range = wholeFile_, .extracted = true});
  };
  // Only declarations tell a module's dots from its underscores; an empty one can be an API still.
  if (decls_.empty()) {
    std::string name = fileName.string().str();
    std::replace(name.begin(), name.end(), '_', '.');
    if (!name.empty())
      startModule(checkedName(name));
  }
  for (Decl *decl : decls_) {
    if (modules.empty() || modules.back().name != decl->name.module)
      startModule(decl->name.module);
    modules.back().decls.push_back(decl);
  }
}

void Translator::declaration(Value value) {
  const auto [tag, payload] = value.as<DeclTag>();
  Decl &decl = *decls_.emplace_back(arena_.make<Decl>());
  Marks marks;
  switch (tag) {
  case DeclTag::Global: global(decl, payload, marks); break;
  case DeclTag::Function: function(decl, payload, marks); break;
  case DeclTag::External:
  case DeclTag::External2: external(decl, payload, marks); break;
  case DeclTag::TypeAbstractStruct:
    decl.kind = DeclKind::Opaque;
    begin(decl, payload, 0);
    break;
  default: typeDefinition(decl, tag, payload, marks);
  }
  binders_.finish();
  applyMarks(decl, marks);
  place_ = wholeFile_;
}

Decl &Translator::addCompanion(DeclKind kind) {
  Decl &decl = *decls_.emplace_back(arena_.make<Decl>());
  decl.kind = kind;
  decl.name = name_;
  decl.range = decl.nameRange = place_;
  return decl;
}

void Translator::begin(Decl &decl, Value name, unsigned typeParameterCount) {
  decl.name = name_ = qualifiedName(name);
  if (name_.module.empty())
    refuseDamaged(fmt::format("`{}` is in no module", name_.str()));
  decl.range = decl.nameRange = place_ = file_.addPlace(decl.name.str());
  if (typeParameterCount > limits::typeSize)
    throw Refusal{
        DiagnosticKind::Limit,
        fmt::format("this declaration has more than {} type parameters", limits::typeSize)};
  const auto names = arena_.array<surface::Identifier>(typeParameterCount);
  for (size_t i = 0; i < names.size(); ++i)
    names[i] = {symbols_.intern(fmt::format("t{}", i)), place_};
  decl.typeParameters = typeParameters_ = names;
  scalarTypes_ = {};
  inInitializer_ = decl.kind == DeclKind::Global;
  openFrames_ = 0;
}

void Translator::global(Decl &decl, Value value, Marks &marks) {
  const auto [flags, name, typeParameterCount, declared, body] = value.tuple<5>();
  decl.kind = DeclKind::Global;
  begin(decl, name, typeParameterCount.integer());
  readFlags(decl, flags, marks);
  decl.type = type(declared);
  decl.body = expr(body);
}

void Translator::function(Decl &decl, Value value, Marks &marks) {
  const auto [convention, flags, typeParameterCount, result, name, binders, body] =
      value.tuple<7>();
  decl.kind = DeclKind::Function;
  begin(decl, name, typeParameterCount.integer());
  readConvention(convention, marks);
  readFlags(decl, flags, marks);
  if (isProjector(decl))
    marks.makePrivate();
  decl.parameters = parameters(binders);
  decl.type = type(result);
  if (marks.wipesBody) {
    decl.body =
        make<surface::Abort>(llvm::StringRef("this function was marked as not to be extracted"));
    return;
  }
  const unsigned framesBefore = counts_.pushedFrames;
  decl.body = block(body, /*needsScope=*/marks.mustDisappear);
  // Only a function that must disappear may allocate outside the frames that it pushes.
  if (marks.has(AttributeKind::Substitute) && !marks.mustDisappear &&
      counts_.pushedFrames != framesBefore)
    decl.body = make<surface::Scope>(decl.body);
}

void Translator::external(Decl &decl, Value value, Marks &marks) {
  decl.kind = DeclKind::ExternalValue;
  begin(decl, value[2], 0);
  readConvention(value[0], marks);
  readFlags(decl, value[1], marks);
  decl.type = type(value[3]);
  if (decl.type->kind != surface::TypeKind::Function)
    return;

  const Types signature = decl.type->arguments;
  const auto all = arena_.array<surface::Parameter>(signature.size() - 1);
  std::optional<List> names;
  if (value.size() > 4)
    names = value[4].list();
  binders_.startGroup();
  for (size_t i = 0; i < all.size(); ++i) {
    const bool isNamed = names && !names->empty();
    all[i] = {isNamed ? symbol(names->take()) : symbols_.intern(fmt::format("x{}", i)), place_,
              signature[i]};
    binders_.push(all[i]);
  }
  decl.kind = DeclKind::ExternalFunction;
  decl.parameters = all;
  decl.type = signature.back();
}

void Translator::typeDefinition(Decl &decl, DeclTag tag, Value value, Marks &marks) {
  const auto [name, flags, typeParameterCount, definition] = value.tuple<4>();
  decl.kind = tag == DeclTag::TypeAlias     ? DeclKind::Alias
              : tag == DeclTag::TypeVariant ? DeclKind::Variant
                                            : DeclKind::Record;
  begin(decl, name, typeParameterCount.integer());
  readFlags(decl, flags, marks);
  if (decl.kind == DeclKind::Alias) {
    decl.type = type(definition);
  } else if (decl.kind == DeclKind::Record) {
    const bool isUnion = tag == DeclTag::UntaggedUnion;
    if (isUnion)
      marks.add(AttributeKind::Union);
    decl.cases = *arena_.make<surface::CaseDecl>(caseOf({}, definition, isUnion));
  } else {
    decl.cases = map(definition.list(), [&](Value constructor) {
      return caseOf(symbol(constructor[0]), constructor[1]);
    });
  }
}

surface::CaseDecl Translator::caseOf(Symbol name, Value fields, bool areUnionMembers) {
  return {name, place_, map(fields.list(), [&](Value field) -> surface::FieldDecl {
            if (areUnionMembers)
              return {symbol(field[0]), place_, type(field[1]), true};
            return {symbol(field[0]), place_, type(field[1][0]), field[1][1].boolean()};
          })};
}

llvm::ArrayRef<surface::Parameter> Translator::parameters(Value binders) {
  const auto all = map(binders.list(), [&](Value binder) {
    return surface::Parameter{symbol(binder[0]), place_, type(binder[1])};
  });
  binders_.startGroup();
  for (surface::Parameter &parameter : all)
    binders_.push(parameter);
  return all;
}

void Translator::readFlags(const Decl &decl, Value flags, Marks &marks) {
  const bool hasBody = decl.kind == DeclKind::Function || decl.kind == DeclKind::Global;
  for (const Value value : flags.list()) {
    const auto [flag, text] = value.as<Flag>();
    if (const std::optional<AttributeKind> kind = attributeOf(flag))
      marks.add(*kind, takesText(*kind) ? saved(text) : llvm::StringRef());
    if ((flag == Flag::Substitute || flag == Flag::MustDisappear) && hasBody)
      marks.add(AttributeKind::Substitute);
    const bool disappears = flag == Flag::MustDisappear && decl.kind == DeclKind::Function;
    marks.mustDisappear |= disappears;
    if (flag == Flag::Private || disappears)
      marks.makePrivate();
    else if (flag == Flag::Internal)
      marks.add(AttributeKind::Internal);
    else if (flag == Flag::WipeBody)
      marks.wipesBody = true;
    else if (flag == Flag::Comment)
      marks.addComment(text.string());
  }
}

void Translator::readConvention(Value convention, Marks &marks) {
  constexpr llvm::StringRef names[] = {"stdcall", "cdecl", "fastcall"};
  if (const std::optional<Value> given = convention.option())
    marks.add(AttributeKind::CallingConvention,
              names[static_cast<size_t>(given->as<CallingConvention>().tag)]);
}

void Translator::applyMarks(Decl &decl, const Marks &marks) {
  const auto attributes = arena_.copy(marks.attributes);
  for (Attribute &attribute : attributes)
    attribute.range = place_;
  decl.attributes.all = attributes;
  decl.placement.visibility =
      marks.has(AttributeKind::Internal) ? Visibility::Internal : marks.visibility;
  if (!marks.commentLines.empty())
    decl.comment = arena_.save(joinLines(marks.commentLines));
  if (marks.contract.empty())
    return;

  if (decl.kind == DeclKind::Function || decl.kind == DeclKind::ExternalFunction) {
    const llvm::StringRef text = arena_.save({marks.contract.c_str(), marks.contract.size() + 1});
    decl.clauses = ir::parseClauses(text.drop_back(), place_, context_, arena_);
  } else if (!isType(decl.kind) && marks.contract == "immutable\n") {
    addCompanion(DeclKind::ImmutableContract);
  } else {
    context_.diagnostics.error(
        DiagnosticKind::Contract, place_,
        "a `kc:` comment gives clauses to a function, or says `immutable` of a global");
  }
}

} // namespace kc::krml
