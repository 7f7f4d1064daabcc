#include "passes/link/bundle.h"

#include "ast/surface/builtin.h"
#include "passes/link/bundle_syntax.h"
#include "passes/link/generic_state.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>

namespace kc {
namespace {

using link::Bundle;
using link::Pattern;
using link::Patterns;
using surface::Decl;
using surface::DeclKind;

constexpr std::string_view libraryBundles[] = {"WasmSupport.*", "LowStar.*", "FStar.*", "Prims",
                                               "C.Loops,C.Compat.Loops,Spec.Loops"};
constexpr std::string_view neverPrefixed =
    "C,C.Compat,C.Endianness,C.Compat.Endianness,LowStar.Endianness";
/// Their F* definitions only model what C provides.
constexpr std::string_view models =
    "FStar.UInt8,FStar.UInt16,FStar.UInt32,FStar.UInt64,FStar.UInt128,FStar.Int8,FStar.Int16,"
    "FStar.Int32,FStar.Int64,FStar.Int128,FStar.Int.Cast,FStar.String,C.String,C.Compat.String,"
    "Steel.SpinLock";

bool anyMatchesFile(const Patterns &patterns, llvm::StringRef file) {
  return llvm::any_of(patterns, [&](const Pattern &pattern) { return pattern.matchesFile(file); });
}

bool isSubstitutedFunction(const Decl &decl) {
  return decl.kind == DeclKind::Function && decl.attributes.has(AttributeKind::Substitute);
}

/// The number of elements where the initialiser plainly makes one buffer of a constant length, and
/// 0 where it plainly gives a pointer to other memory. Where it does neither, `computed`.
std::optional<uint64_t> plainLength(const surface::Expr &initializer,
                                    std::optional<uint64_t> computed) {
  using namespace surface;
  if (initializer.kind == ExprKind::Null || initializer.kind == ExprKind::Name ||
      initializer.kind == ExprKind::AddressOf)
    return 0;
  if (const auto *cast = initializer.dynCast<Cast>())
    return plainLength(*cast->operand, computed);
  if (const auto *typed = initializer.dynCast<Ascribe>())
    return plainLength(*typed->operand, computed);
  if (const auto *list = initializer.dynCast<List>())
    return list->listKind == ListKind::Heap ? 0 : list->elements.size();
  if (const auto *block = initializer.dynCast<Block>(); block && block->items.size() == 2) {
    const auto *let = block->items[0]->dynCast<Let>();
    const auto *result = block->items[1]->dynCast<Name>();
    const bool givesIt = let && result && let->pattern->name == result->name;
    return givesIt ? plainLength(*let->value, computed) : computed;
  }
  const auto *call = initializer.dynCast<Call>();
  const auto *callee = call && !call->arguments.empty() ? call->callee->dynCast<Name>() : nullptr;
  if (!callee || !(callee->name.module.empty() || callee->name.module.view() == builtinModule))
    return computed;
  const std::optional<Builtin> builtin = builtinNames.find(callee->name.name.view());
  if (builtin == Builtin::Malloc || builtin == Builtin::MallocUninit)
    return 0;
  if (builtin == Builtin::Offset || builtin == Builtin::Sub)
    return call->arguments[0]->kind == ExprKind::Name ? 0 : computed;
  if (builtin != Builtin::Create && builtin != Builtin::CreateUninit)
    return computed;
  const auto *count = call->arguments.back()->dynCast<Integer>();
  return count ? std::optional(count->low) : std::nullopt;
}

/// The declarations of one module that some patterns match by their path.
class Selection {
public:
  Selection(const Patterns &patterns, Symbol module) {
    for (const Pattern &pattern : patterns) {
      if (!pattern.matchesPath(module.str()))
        continue;
      if (pattern.declaration.empty())
        all_ = true;
      else
        names_.emplace_back(pattern.declaration);
    }
  }
  bool hasAll() const { return all_; }
  bool has(const Decl &decl) const {
    return all_ || llvm::is_contained(names_, decl.name.name.str());
  }

private:
  bool all_ = false;
  std::vector<llvm::StringRef> names_;
};

/// What the bundles decide for one section of a module.
struct Membership {
  std::string file;
  const Bundle *bundle = nullptr;
  bool isApi = false;
};

class Bundler {
public:
  Bundler(surface::Program &program, const LinkOptions &options, Context &context)
      : program_(program), options_(options), context_(context), arena_(program.arenas.add()),
        main_(context.symbols.intern("main")), noPrefix_(parse("-no-prefix", options.noPrefix)),
        staticHeader_(parse("-static-header", options.staticHeader)),
        library_(parse("-library", options.library)),
        handWritten_(parse("-hand-written", options.handWritten)),
        drop_(parse("-drop", options.drop)),
        neverPrefixed_(llvm::cantFail(link::parsePatterns(neverPrefixed))),
        models_(llvm::cantFail(link::parsePatterns(models))) {}

  void run() {
    for (const surface::Module &module : program_.modules) {
      memberships_.push_back({link::underscored(module.name.str())});
      if (module.builtIn)
        builtInModules_.insert(module.name);
    }
    parseBundles();
    for (size_t i = 0; i < bundles_.size(); ++i)
      collect(bundles_[i], /*isDefault=*/i >= userBundleCount_);
    for (size_t i = 0; i < memberships_.size(); ++i)
      place(program_.modules[i], memberships_[i]);
  }

private:
  void complain(std::string_view flag, std::string_view text, std::string_view why) {
    context_.diagnostics.error(DiagnosticKind::Bundle, {},
                               fmt::format("{} {}: {}", flag, text, why));
  }

  Patterns parse(std::string_view flag, const std::vector<std::string> &texts) {
    Patterns all;
    for (const std::string &text : texts) {
      if (auto patterns = link::parsePatterns(text))
        llvm::append_range(all, *patterns);
      else
        complain(flag, text, llvm::toString(patterns.takeError()));
    }
    return all;
  }

  void parseBundles() {
    for (const std::string &text : options_.bundles) {
      if (auto bundle = link::parseBundle(text))
        bundles_.push_back(std::move(*bundle));
      else
        complain("bundle", text, llvm::toString(bundle.takeError()));
    }
    userBundleCount_ = bundles_.size();
    if (options_.defaultBundles)
      for (const std::string_view text : libraryBundles)
        bundles_.push_back(llvm::cantFail(link::parseBundle(text)));
  }

  /// The first bundle to match a module keeps it.
  void collect(const Bundle &bundle, bool isDefault) {
    for (const Pattern &api : bundle.apis)
      collectApi(bundle, api);
    for (size_t i = 0; i < memberships_.size(); ++i) {
      Membership &member = memberships_[i];
      const bool isFromFStar = program_.modules[i].extracted || program_.modules[i].builtIn;
      if (!member.bundle && (isFromFStar || !isDefault) &&
          anyMatchesFile(bundle.patterns, member.file))
        member.bundle = &bundle;
    }
  }

  void collectApi(const Bundle &bundle, const Pattern &api) {
    bool found = false;
    for (Membership &member : memberships_) {
      if (!api.matchesFile(member.file))
        continue;
      if (member.bundle && member.bundle != &bundle)
        return complain("bundle", bundle.text,
                        fmt::format("its module `{}` is already in the earlier bundle {}",
                                    api.module, member.bundle->text));
      member.bundle = &bundle;
      member.isApi = found = true;
    }
    if (!found)
      complain("bundle", bundle.text, fmt::format("no input has the module `{}`", api.module));
  }

  void place(surface::Module &module, const Membership &member) {
    const Symbol own = context_.symbols.intern(member.file);
    const Symbol file = member.bundle ? context_.symbols.intern(member.bundle->file) : own;
    const bool isFromFStar = module.extracted || module.builtIn;
    const bool isUnprefixed = isFromFStar && anyMatchesFile(neverPrefixed_, member.file);
    const Symbol usualPrefix = isUnprefixed ? Symbol() : own;
    const Symbol prefix =
        member.bundle && member.bundle->renamesPrefix && !isUnprefixed ? file : usualPrefix;
    // Giving the library's own .krml files must not add to the output.
    const bool isShadowed = module.extracted && builtInModules_.contains(module.name);
    const bool isHidden = !member.isApi && (member.bundle || isShadowed);
    const bool isLibrary = anyMatchesFile(library_, member.file) ||
                           (module.extracted && anyMatchesFile(models_, member.file));
    const bool isDropped = anyMatchesFile(drop_, file.str());
    const Selection unprefixed(noPrefix_, module.name);
    const Selection inHeader(staticHeader_, module.name);
    const Selection handWritten(handWritten_, module.name);
    const Selection dropped(drop_, module.name);
    module.prefix = unprefixed.hasAll() ? Symbol() : prefix;

    for (Decl *decl : module.decls) {
      Placement &placement = decl->placement;
      if (module.builtIn && decl->attributes.has(AttributeKind::Runtime))
        placement.prefix = usualPrefix;
      else if (!unprefixed.has(*decl) && !losesPrefix(*decl, module))
        placement.prefix = prefix;
      // With no file of their own, built-in declarations are copied into each that needs them.
      if (module.builtIn)
        placement.visibility = Visibility::Private;
      if (module.builtIn || surface::isContract(decl->kind))
        continue;
      placement.file = file;
      placement.staticHeader = inHeader.has(*decl) && !(isLibrary && handWritten.has(*decl));
      if (isLibrary)
        makeLibrary(*decl, module);
      if (isDropped || dropped.has(*decl))
        drop(*decl);
      if (decl->isMain())
        keepMain(*decl);
      else if (isHidden)
        hide(*decl);
    }
  }

  bool losesPrefix(const Decl &decl, const surface::Module &module) const {
    return decl.name.name == main_ && decl.kind == DeclKind::Function &&
           !(module.extracted && options_.prefixMain);
  }

  /// F* marks a pure function that returns unit as one to remove, even `main`.
  void keepMain(Decl &decl) {
    if (!decl.attributes.has(AttributeKind::OnDemand))
      return;
    auto attributes = llvm::to_vector(decl.attributes.all);
    llvm::erase_if(attributes,
                   [](const Attribute &each) { return each.kind == AttributeKind::OnDemand; });
    decl.attributes.all = arena_.copy(attributes);
    decl.placement.visibility = Visibility::Public;
  }

  void hide(Decl &decl) {
    if (std::exchange(decl.placement.visibility, Visibility::Private) == Visibility::Private)
      return;
    decl.isHidden = !decl.attributes.has(AttributeKind::OnDemand);
    makeOnDemand(decl);
  }

  void makeOnDemand(Decl &decl) {
    if (decl.attributes.has(AttributeKind::OnDemand))
      return;
    auto attributes = llvm::to_vector<4>(decl.attributes.all);
    attributes.push_back({AttributeKind::OnDemand, decl.nameRange, {}});
    decl.attributes.all = arena_.copy(attributes);
  }

  /// No other C file can hold a generic definition, or one that is only ever substituted. But a
  /// copy of a global with state would not be the library's object, so lowering refuses its uses.
  void makeLibrary(Decl &decl, const surface::Module &module) {
    const bool vanishes =
        isSubstitutedFunction(decl) && decl.placement.visibility == Visibility::Private;
    if (decl.typeParameters.empty() || link::isGenericWithState(decl, module))
      decl.placement.library = !vanishes;
    else if (!surface::isType(decl.kind))
      hide(decl);
    if (decl.placement.library && decl.kind == DeclKind::Global && decl.body && !decl.isMutable)
      decl.externalLength =
          plainLength(*decl.body, options_.computedBuffersArePointers ? std::optional<uint64_t>(0)
                                                                      : std::nullopt);
  }

  /// KaRaMeL drops declarations after it has substituted them.
  void drop(Decl &decl) {
    if (isSubstitutedFunction(decl))
      return hide(decl);
    decl.placement.dropped = true;
    if (decl.placement.visibility != Visibility::Private)
      makeOnDemand(decl);
  }

  surface::Program &program_;
  const LinkOptions &options_;
  Context &context_;
  Arena &arena_;
  const Symbol main_;
  const Patterns noPrefix_, staticHeader_, library_, handWritten_, drop_, neverPrefixed_, models_;
  std::vector<Bundle> bundles_;
  size_t userBundleCount_ = 0;
  /// One for each of the program's modules.
  std::vector<Membership> memberships_;
  llvm::DenseSet<Symbol> builtInModules_;
};

template <typename Parsed>
std::optional<std::string> faultOf(llvm::Expected<Parsed> parsed) {
  return parsed ? std::nullopt : std::optional(llvm::toString(parsed.takeError()));
}

} // namespace

std::optional<std::string> checkBundle(llvm::StringRef text) {
  return faultOf(link::parseBundle(text));
}

std::optional<std::string> checkPatterns(llvm::StringRef text) {
  return faultOf(link::parsePatterns(text));
}

void applyBundles(surface::Program &program, const LinkOptions &options, Context &context) {
  Bundler(program, options, context).run();
}

} // namespace kc
