#include "driver/explain/suggest.h"

#include "ast/core/printer.h"
#include "ast/core/walk.h"
#include "ast/ir/lexer.h"
#include "ast/ir/spelling.h"
#include "ast/surface/builtin.h"
#include "driver/output/diagnostic_printer.h"
#include "driver/prelude.h"
#include "passes/qualifiers/restrict_inference.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <set>

namespace kc::driver {

using namespace core;

namespace {

constexpr std::string_view preface =
    "// Suggested by kc. The clauses state what the code does today. The comments offer promises "
    "that\n"
    "// only you can make: kc trusts each one that you keep, and a false one miscompiles.\n";

bool hasClauses(const Contract &contract) {
  return !contract.preconditions.empty() || !contract.postconditions.empty() ||
         !contract.frees.empty() || contract.modifiesClause || contract.separateClause;
}

std::string clause(std::string_view text) { return fmt::format("  {}\n", text); }
std::string offer(llvm::StringRef text) { return fmt::format("  // {}\n", escapeControls(text)); }

class Suggester {
public:
  explicit Suggester(Compilation &compilation)
      : compilation_(compilation), facts_(compilation.facts) {}

  std::string run() {
    compilation_.qualify();
    findWrittenGlobals();
    for (const auto &global : compilation_.core.globals)
      if (isExportedInput(*global) && global->typeArguments.empty() && isUnwrittenTable(*global))
        section(*global) += fmt::format(
            "\n// Nothing in this program writes this table. If no C code does, it can be const:\n"
            "// contract {} immutable\n",
            ir::spellName(global->name.name.str()));
    for (const auto &function : compilation_.core.functions) {
      if (function->generated || !function->typeArguments.empty() || hasClauses(function->contract))
        continue;
      if (function->kind == FunctionKind::Defined && isExportedInput(*function))
        section(*function) += contractFor(*function);
      else if (function->kind == FunctionKind::External && isUsedInput(*function) &&
               !function->attributes.has(AttributeKind::Pure))
        section(*function) += offerForExternal(*function);
    }

    std::string text(preface);
    for (const auto &[module, contracts] : sections_)
      text += fmt::format("\nmodule {}\n{}", ir::spellModule(module.str()), contracts);
    return text;
  }

private:
  bool isUsedInput(const Declaration &declaration) const {
    return declaration.placement.needed &&
           !isBuiltIn(compilation_.context.sources, declaration.nameRange);
  }
  bool isExportedInput(const Declaration &declaration) const {
    return isUsedInput(declaration) && declaration.placement.visibility != Visibility::Private;
  }

  std::string &section(const Declaration &declaration) {
    return sections_[declaration.name.module];
  }

  /// One whose address is kept may be written from anywhere.
  void findWrittenGlobals() {
    for (const auto &function : compilation_.core.functions) {
      for (const Write &write : facts_.writesOf(*function))
        writtenGlobals_.insert(write.origin->global);
      for (const Origin *way : facts_.waysOf(*function))
        if (way->use.keeps)
          writtenGlobals_.insert(way->global);
    }
    for (const auto &global : compilation_.core.globals)
      if (global->value)
        walkExpr(global->value, [&](const Expr &part) {
          if (part.kind == ExprKind::Global)
            writtenGlobals_.insert(part.global);
        });
  }

  bool isUnwrittenTable(const Global &global) const {
    const Type &type = *global.variable.type;
    if (!global.isArray ||
        (type.element->data && type.element->data->attributes.has(AttributeKind::Boxed)))
      return false;
    return !global.immutableElements && isWritable(type.pointer) &&
           !writtenGlobals_.contains(&global);
  }

  /// A contract may call the parameters what it likes, and needs them plain, and distinct from each
  /// other and from all else that its clauses name.
  std::vector<std::string> renameParameters(Function &function) {
    std::vector<std::string> names;
    llvm::StringSet<> taken;
    for (const surface::Builtin builtin :
         {surface::Builtin::Valid, surface::Builtin::ValidBytes, surface::Builtin::Disjoint})
      taken.insert(surface::builtinNames[builtin]);
    for (const Origin *way : facts_.waysOf(function))
      if (way->global)
        taken.insert(way->global->name.name.str());
    for (Variable &parameter : function.parameters()) {
      const ir::TokenKind kind = ir::classifyWord(parameter.name.str());
      const std::string stem =
          kind == ir::TokenKind::Name || isKeyword(kind) ? parameter.name.str().str() : "x";
      std::string name = stem;
      for (unsigned count = 1;
           ir::classifyWord(name) != ir::TokenKind::Name || !taken.insert(name).second; ++count)
        name = fmt::format("{}{}", stem, count);
      parameter.name = compilation_.context.symbols.intern(name);
      names.push_back(std::move(name));
    }
    return names;
  }

  std::string extentsOf(const Function &function) const {
    std::string text;
    for (const Variable &parameter : function.parameters()) {
      const Extent *extent = parameter.extent;
      if (!extent ||
          (extent->kind != Extent::Kind::Count && extent->kind != Extent::Kind::ByteCount))
        continue;
      const std::string requirement = fmt::format(
          "requires {}({}, {})", extent->kind == Extent::Kind::Count ? "valid" : "valid_bytes",
          parameter.name.view(), toString(function, extent->size));
      text += extent->required
                  ? clause(requirement)
                  : offer("This is enough, though some calls may need less:") + offer(requirement);
    }
    return text;
  }

  static bool canName(const Function &function, const Write &write) {
    const Global *global = write.origin->global;
    return write.isExpression && !write.location.empty() &&
           (!global || global->name.module == function.name.module ||
            global->placement.visibility == Visibility::Public);
  }

  std::string effectsOf(const Function &function) const {
    std::vector<std::string> written;
    std::string frees;
    for (const Write &write : facts_.writesOf(function)) {
      if (!canName(function, write))
        return offer(fmt::format("No `modifies` clause can list all that it may write, such as {}.",
                                 write.location.empty() ? "memory that other code reaches"
                                                        : "`" + write.location + "`"));
      written.push_back(write.location);
      if (write.origin->use.frees)
        frees += clause("frees " + write.location);
    }
    return clause("modifies " + (written.empty() ? "none" : llvm::join(written, ", "))) + frees;
  }

  /// Each pair on a line of its own, since an author may promise only some.
  std::string disjointnessOf(const Function &function) const {
    std::set<std::pair<std::string, std::string>> offered;
    std::string text;
    for (uint32_t i = 0; i < function.parameterCount; ++i) {
      if (!function.locals[i].type->isPointer() || function.locals[i].restricted)
        continue;
      const std::string name = function.locals[i].name.str().str();
      for (const std::string &other : explainRestrict(function, LocalId{i}, facts_).overlapping)
        if (offered.insert(std::minmax(name, other)).second)
          text += offer(fmt::format("requires disjoint({}, {})", name, other));
    }
    return text.empty() ? "" : offer("For restrict, if every caller keeps to it:") + text;
  }

  std::string contractFor(Function &function) {
    const std::vector<std::string> parameters = renameParameters(function);
    return fmt::format("\ncontract {}({})\n{}{}{}", ir::spellName(function.name.name.str()),
                       llvm::join(parameters, ", "), extentsOf(function), effectsOf(function),
                       disjointnessOf(function));
  }

  /// Without a `modifies` clause, an external costs all its callers their `restrict`.
  std::string offerForExternal(Function &function) {
    const std::vector<std::string> parameters = renameParameters(function);
    std::vector<llvm::StringRef> writable;
    for (const Variable &parameter : function.parameters())
      if (parameter.type->isPointer() && isWritable(parameter.type->pointer))
        writable.push_back(parameter.name.str());
    return fmt::format("\n// This is written in C. If it touches only what its arguments reach, "
                       "and keeps no pointer,\n"
                       "// list what it writes:\n// contract {}({}) modifies {}\n",
                       ir::spellName(function.name.name.str()), llvm::join(parameters, ", "),
                       writable.empty() ? "none" : llvm::join(writable, ", "));
  }

  Compilation &compilation_;
  const Facts &facts_;
  llvm::MapVector<Symbol, std::string> sections_;
  llvm::DenseSet<const Global *> writtenGlobals_;
};

} // namespace

std::string suggestContracts(Compilation &compilation) { return Suggester(compilation).run(); }

} // namespace kc::driver
