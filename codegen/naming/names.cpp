#include "codegen/naming/names.h"

#include "codegen/c/text.h"
#include "codegen/naming/reserved_words.h"
#include "codegen/naming/spelling.h"
#include "codegen/runtime_files.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::codegen {

using namespace core;

bool isMacro(const Global &global) {
  if (global.isIfDef())
    return global.isExternal;
  return global.attributes.has(AttributeKind::Macro) &&
         (global.isExternal || (global.value && !global.isArray && !global.variable.isMutable));
}

bool isMacro(const Function &function) {
  return !function.hasBody() && (function.attributes.has(AttributeKind::Macro) ||
                                 (!function.typeArguments.empty() && !isEquality(function)));
}

/// Fills Names. Those that C code depends on most choose first.
class Namer {
public:
  Namer(Names &names, const Program &program, const Layouts &layouts, const Options &options,
        Diagnostics &diagnostics)
      : names_(names), program_(program), layouts_(layouts), options_(options),
        diagnostics_(diagnostics), namedBy_(findNamingAliases()), instances_(namedBy_) {}

  void run() {
    nameFiles();
    for (const llvm::StringRef name : linuxIntegerNames)
      if (options_.linuxIntegers && !name.empty())
        share(name, Meaning::Type);
    for (const Turn turn : {Turn::Chosen, Turn::Exported, Turn::Private}) {
      nameTypes(turn);
      nameValues(turn);
    }
    for (const auto &data : program_.dataTypes)
      addSynonyms(*data);
    for (const auto &data : program_.dataTypes)
      nameParts(*data);
    for (FileNames &file : names_.files_) {
      file.guard = claim(file.stem + "_H", Meaning::Macro);
      file.internalGuard = claim("internal_" + file.stem + "_H", Meaning::Macro);
    }
    // What is not emitted has a name only for the editor, which it takes from nothing else.
    nameTypes(Turn::Unneeded);
    nameValues(Turn::Unneeded);
  }

private:
  using Meaning = Names::Meaning;
  enum class Turn : uint8_t { Chosen, Exported, Private, Unneeded };

  /// An alias that is not emitted itself only lends its name, where no other does.
  std::vector<const Alias *> findNamingAliases() const {
    std::vector<const Alias *> namedBy(program_.dataTypes.size());
    for (const bool isEmitted : {true, false})
      for (const auto &alias : program_.aliases)
        if (const DataType *data = alias->variable.type->data)
          if (alias->placement.needed == isEmitted && !isDeclaredElsewhere(*alias) &&
              !namedBy[data->id] && !data->typeArguments.empty() && !isDeclaredElsewhere(*data) &&
              data->kind != DataKind::Foreign &&
              (!isEmitted || alias->placement.visibility >= data->placement.visibility))
            namedBy[data->id] = alias.get();
    return namedBy;
  }

  const DataType *typeNamedBy(const Alias &alias) const {
    const DataType *data = alias.variable.type->data;
    return data && namedBy_[data->id] == &alias ? data : nullptr;
  }

  Turn turnOfAlias(const Alias &alias) const {
    const DataType *data = typeNamedBy(alias);
    return data && !alias.placement.needed ? turnOf(*data, false) : turnOf(alias, false);
  }

  /// `definedInC` is for what the user's C defines, under a name that kc must not change.
  static Turn turnOf(const Declaration &declaration, bool definedInC) {
    if (!declaration.placement.needed)
      return Turn::Unneeded;
    if (declaration.attributes.has(AttributeKind::Name) || isDeclaredElsewhere(declaration) ||
        (definedInC && declaration.placement.prefix.empty()))
      return Turn::Chosen;
    return declaration.placement.visibility == Visibility::Private && !definedInC ? Turn::Private
                                                                                  : Turn::Exported;
  }

  void nameFiles() {
    const auto addAll = [&](const auto &declarations) {
      for (const auto &declaration : declarations)
        if (declaration->placement.needed && !declaration->placement.file.empty())
          nameFile(*declaration);
    };
    addAll(program_.dataTypes);
    addAll(program_.aliases);
    addAll(program_.globals);
    addAll(program_.functions);
  }

  void nameFile(const Declaration &declaration) {
    const Symbol file = declaration.placement.file;
    if (!names_.fileIndices_.try_emplace(file, names_.files_.size()).second)
      return;
    constexpr size_t longestStem = 200;
    std::string base = file.str().take_front(longestStem).str();
    for (size_t i = 0; i < base.size(); ++i)
      if (!llvm::isAlnum(base[i]) && (i == 0 || (base[i] != '-' && base[i] != '.')))
        base[i] = '_';
    std::string stem = base;
    // Many file systems do not tell the cases apart.
    for (unsigned counter = 0; isStandardHeader(stem) || isRuntimeStem(stem) ||
                               !fileStems_.insert(llvm::StringRef(stem).lower()).second;)
      stem = base + std::to_string(counter++);
    if (stem != base)
      diagnostics_.warning(
          DiagnosticKind::Output, declaration.nameRange,
          fmt::format("{0}.h would clash with another file, so it is named {1}.h", base, stem));
    names_.files_.push_back({.stem = std::move(stem)});
  }

  void nameTypes(Turn turn) {
    for (size_t i = 0; i < program_.aliases.size(); ++i)
      if (const Alias &alias = *program_.aliases[i]; turnOfAlias(alias) == turn) {
        names_.aliases_[i] = nameType(alias, alias.name.name.str(), turn);
        if (const DataType *data = typeNamedBy(alias))
          names_.types_[data->id] = {.name = names_.aliases_[i], .alias = &alias};
      }
    for (const auto &data : program_.dataTypes)
      if (!namedBy_[data->id] && turnOf(*data, data->kind == DataKind::Foreign) == turn)
        names_.types_[data->id].name = nameType(*data, instances_.nameOf(*data), turn);
    for (size_t i = 0; i < layouts_.tagSets.size(); ++i)
      if (const DataType &owner = *layouts_.tagSets[i].owner; tagTurnOf(owner) == turn)
        nameTags(owner, names_.tagSets_[i], turn);
  }

  /// Constants follow the name of their type, and are never the user's choice unless C has them.
  Turn tagTurnOf(const DataType &owner) const {
    if (const Alias *alias = namedBy_[owner.id])
      return std::max(turnOfAlias(*alias), Turn::Exported);
    const Turn turn = turnOf(owner, false);
    return isDeclaredElsewhere(owner) ? turn : std::max(turn, Turn::Exported);
  }

  /// A header that `@runtime` names has fixed the spelling of what it declares.
  bool hasMicrosoftName(const Declaration &declaration) const {
    return options_.microsoftNames && !declaration.attributes.has(AttributeKind::Runtime);
  }

  std::string spellType(const Declaration &type, llvm::StringRef name) const {
    const std::string wanted = prefixedName(type.placement.prefix, name);
    return hasMicrosoftName(type) ? llvm::StringRef(wanted).ltrim('_').upper() : wanted;
  }

  llvm::StringRef nameType(const Declaration &type, llvm::StringRef name, Turn turn) {
    return nameInTurn(type, spellType(type, name), Meaning::Type, turn);
  }

  void nameTags(const DataType &owner, TagNames &tags, Turn turn) {
    const llvm::StringRef typeName = names_.of(owner).name;
    tags.type = layouts_[owner].shape == Representation::Enum
                    ? typeName
                    : reserve(typeName.str() + (options_.microsoftNames ? "_TAGS" : "_tags"),
                              Meaning::Type, turn);
    for (const Case &each : owner.cases)
      tags.constants.push_back(reserve(spellTag(owner, each), Meaning::Macro, turn));
  }

  std::string spellTag(const Declaration &type, const Case &constructor) const {
    const std::string wanted = prefixedName(type.placement.prefix, constructor.name.str());
    return hasMicrosoftName(type) ? toPascalCase(wanted) : wanted;
  }

  /// They come last, and take only names that are free.
  void addSynonyms(const DataType &data) {
    const Alias *alias = namedBy_[data.id];
    if (!alias || !data.placement.needed || data.placement.visibility == Visibility::Private)
      return;
    TypeNames &names = names_.types_[data.id];
    const auto take = [&](const std::string &wanted, Meaning meaning) {
      const std::string name = c::toIdentifier(wanted);
      return isFree(name) && !names_.isShortName(name) ? share(name, meaning) : llvm::StringRef();
    };
    if (replacesKaramel())
      names.synonym = take(spellType(data, instances_.nameOf(data)), Meaning::Type);
    const TypeForm &layout = layouts_[data];
    for (size_t i = 0; layout.hasTag() && i < data.cases.size(); ++i)
      if (const llvm::StringRef name = take(spellTag(*alias, data.cases[i]), Meaning::Macro);
          !name.empty())
        names.tagSynonyms.emplace_back(name, names_.tagSets_[layout.tagSet].constants[i]);
  }

  bool replacesKaramel() const { return options_.krmlHeaders != KrmlHeaders::Copied; }

  bool isFree(llvm::StringRef name) const {
    return reservationOf(name) == Reserved::No && !hasReservedPrefix(name) &&
           !names_.isAtFileScope(name);
  }

  void nameValues(Turn turn) {
    for (const auto &global : program_.globals)
      if (turnOf(*global, global->isExternal) == turn)
        names_.globals_[global->id] =
            nameValue(*global, global->typeArguments, global->isExternal, isMacro(*global), turn);
    for (const auto &function : program_.functions) {
      const bool isExternal = !function->hasBody();
      if (isMain(*function)) {
        if (turn == Turn::Chosen)
          names_.functions_[function->id] = claimExactly(*function, "main", Meaning::Value);
      } else if (turnOf(*function, isExternal) == turn) {
        names_.functions_[function->id] =
            nameValue(*function, function->typeArguments, isExternal,
                      isExternal && function->attributes.has(AttributeKind::Macro), turn);
      }
    }
  }

  llvm::StringRef nameValue(const Declaration &value, llvm::ArrayRef<const Type *> arguments,
                            bool isExternal, bool isMacro, Turn turn) {
    // One macro of the user's serves every instance of a generic external.
    const std::string name = isExternal && !isEquality(value) ? value.name.name.str().str()
                                                              : instances_.nameOf(value, arguments);
    const auto styled = [&](const std::string &plain) {
      if (isMacro)
        return llvm::StringRef(plain).upper();
      return hasMicrosoftName(value) ? toPascalCase(plain) : plain;
    };
    if (turn == Turn::Private && options_.shortStaticNames && !isMacro)
      if (const llvm::StringRef brief = claimShort(value, styled(name)); !brief.empty())
        return brief;
    const std::string wanted = styled(prefixedName(value.placement.prefix, name));
    if (isExternal && !arguments.empty() && turn == Turn::Exported)
      turn = Turn::Chosen;
    const Meaning plain = isExternal && turn == Turn::Chosen ? Meaning::Import : Meaning::Value;
    if (turn == Turn::Chosen && !isExternal && !arguments.empty() && !isDeclaredElsewhere(value))
      return claim(value.attributes.find(AttributeKind::Name)->text, plain);
    return nameInTurn(value, wanted, isMacro ? Meaning::Macro : plain, turn);
  }

  llvm::StringRef nameInTurn(const Declaration &declaration, llvm::StringRef wanted,
                             Meaning meaning, Turn turn) {
    const Attribute *chosen = declaration.attributes.find(AttributeKind::Name);
    if (!chosen && turn == Turn::Chosen && declaration.attributes.has(AttributeKind::Runtime))
      return share(c::toIdentifier(wanted), meaning);
    if (!chosen)
      return reserve(wanted, meaning, turn, declaration.placement.prefix.empty());
    if (turn == Turn::Unneeded)
      return chosen->text;
    return claimExactly(declaration, chosen->text, meaning);
  }

  /// `mayDefineImport` is for a name that has no prefix, so that it meets an external on purpose.
  llvm::StringRef reserve(llvm::StringRef wanted, Meaning meaning, Turn turn,
                          bool mayDefineImport = false) {
    if (turn == Turn::Unneeded)
      return wanted.copy(names_.taken_.getAllocator());
    if (turn == Turn::Chosen && reservationOf(wanted) != Reserved::Always)
      return share(c::toIdentifier(wanted), meaning);
    if (turn == Turn::Chosen && meaning != Meaning::Value && meaning != Meaning::Import)
      return share(wanted, meaning);
    if (turn == Turn::Exported && mayDefineImport && meaning == Meaning::Value)
      if (const auto found = names_.taken_.find(wanted);
          found != names_.taken_.end() && found->second.meaning == Meaning::Import) {
        found->second.meaning = Meaning::Value;
        return found->first();
      }
    return claim(wanted, meaning);
  }

  llvm::StringRef share(llvm::StringRef name, Meaning meaning) {
    return names_.taken_.try_emplace(name, Names::Claim{meaning}).first->first();
  }

  llvm::StringRef claimExactly(const Declaration &declaration, llvm::StringRef name,
                               Meaning meaning) {
    // A header's own type may be spelt with several words, as `unsigned long` is.
    if (isDeclaredElsewhere(declaration) && meaning == Meaning::Type)
      return share(name, meaning);
    const bool isOurs = meaning != Meaning::Import && !isDeclaredElsewhere(declaration);
    if (!c::isIdentifier(name) ||
        (reservationOf(name) == Reserved::Always && !isDeclaredElsewhere(declaration)))
      diagnostics_.error(DiagnosticKind::Name, declaration.nameRange,
                         fmt::format("{} cannot be a name in C", c::stringLiteral(name)));
    if (isOurs)
      if (const auto [first, isNew] = definitions_.try_emplace(name, &declaration); !isNew)
        diagnostics_.error(DiagnosticKind::Name, declaration.nameRange,
                           fmt::format("`{}` and `{}` are both named `{}` in C",
                                       first->second->name.str(), declaration.name.str(),
                                       name.str()),
                           {{first->second->nameRange, "the other is here"}});
    const llvm::StringRef shared = share(name, meaning);
    if (isOurs)
      names_.taken_.find(name)->second.meaning = meaning;
    return shared;
  }

  llvm::StringRef claim(llvm::StringRef wanted, Meaning meaning) {
    std::string base = c::toIdentifier(wanted);
    if (hasReservedPrefix(base) && base[0] != '_')
      base.insert(0, "x");
    const auto [first, isNew] = names_.taken_.try_emplace(base, Names::Claim{meaning});
    if (isNew && reservationOf(base) == Reserved::No && !names_.shortNames_.contains(base))
      return first->first();
    for (Names::Claim &original = first->second;;) {
      const std::string name = base + std::to_string(original.nextCounter++);
      if (reservationOf(name) == Reserved::No && !names_.isAtFileScope(name) &&
          !names_.shortNames_.contains(name))
        return share(name, meaning);
    }
  }

  /// Empty where the name is not free, and the prefix has to stay.
  llvm::StringRef claimShort(const Declaration &value, llvm::StringRef wanted) {
    const std::optional<uint32_t> file = names_.fileIndex(value.placement.file);
    const std::string name = c::toIdentifier(wanted);
    if (!file || !isFree(name))
      return {};
    const auto [added, isNew] = names_.files_[*file].shortNames.insert(name);
    names_.shortNames_.insert(name);
    return isNew ? added->first() : llvm::StringRef();
  }

  void nameParts(const DataType &data) {
    TypeNames &names = names_.types_[data.id];
    const Representation shape = layouts_[data].shape;
    if (!data.placement.needed)
      return;
    names.tag = claim(names.name.str() + "_s", Meaning::Type);
    llvm::StringSet<> members;
    for (uint32_t i = 0; i < data.cases.size(); ++i) {
      const llvm::StringRef name = data.cases[i].name.str();
      if (shape == Representation::TaggedUnion || shape == Representation::Union)
        names.members.push_back(nameMember(
            shape == Representation::Union ? name.str() : "case_" + name.str(), members));
      llvm::StringSet<> siblings;
      if (shape == Representation::TaggedStruct)
        siblings.insert("tag");
      for (const Variable &field : data.fieldsOf(i))
        names.fields.push_back(nameMember(data.kind == DataKind::Tuple ? componentName(data, field)
                                                                       : field.name.str().str(),
                                          siblings));
    }
  }

  static std::string componentName(const DataType &tuple, const Variable &field) {
    if (!field.name.empty())
      return field.name.str().str();
    constexpr const char *first[] = {"fst", "snd", "thd"};
    const auto position = static_cast<size_t>(&field - tuple.fields.data());
    return position < std::size(first) ? first[position] : "f" + std::to_string(position);
  }

  std::string nameMember(llvm::StringRef wanted, llvm::StringSet<> &siblings) const {
    std::string base = c::toIdentifier(wanted);
    if (hasReservedPrefix(base))
      base.insert(0, "x");
    // C lets a field have the name of a type, and KaRaMeL's clients rely on it. C++ does not.
    const bool isOnlyC = replacesKaramel() && !options_.isCxx();
    const Meaning clashing = isOnlyC ? Meaning::Macro : Meaning::Type;
    const auto take = [&](const std::string &name) {
      const auto found = names_.taken_.find(name);
      return reservationOf(name) != Reserved::Always &&
             (found == names_.taken_.end() || found->second.meaning < clashing) &&
             siblings.insert(name).second;
    };
    std::string name = base;
    for (unsigned counter = 0; !take(name); ++counter)
      name = base + std::to_string(counter);
    return name;
  }

  Names &names_;
  const Program &program_;
  const Layouts &layouts_;
  const Options &options_;
  Diagnostics &diagnostics_;
  const std::vector<const Alias *> namedBy_;
  const InstanceSpeller instances_;
  llvm::StringSet<> fileStems_;
  llvm::StringMap<const Declaration *> definitions_;
};

Names::Names(const Program &program, const Layouts &layouts, const Options &options,
             Diagnostics &diagnostics)
    : taken_(static_cast<unsigned>(program.functions.size() + program.globals.size())),
      functions_(program.functions.size()), globals_(program.globals.size()),
      aliases_(program.aliases.size()), types_(program.dataTypes.size()),
      tagSets_(layouts.tagSets.size()) {
  Namer(*this, program, layouts, options, diagnostics).run();
}

std::optional<uint32_t> Names::fileIndex(Symbol file) const {
  const auto found = fileIndices_.find(file);
  return found == fileIndices_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace kc::codegen
