#include "ast/core/printer.h"

#include "ast/core/expr_printer.h"
#include "ast/core/walk.h"
#include "ast/ir/spelling.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

namespace kc::core {
namespace {

/// Numbers the locals as they first appear, so that a dump does not change with unused ones.
class UniqueNames {
public:
  explicit UniqueNames(const Function *function) : function_(function) {}

  std::string operator()(LocalId id) {
    std::string &name = names_[indexOf(id)];
    if (!name.empty())
      return name;
    if (!function_ || indexOf(id) >= function_->locals.size())
      return name = fmt::format("<no local {}>", indexOf(id));
    const Symbol given = (*function_)[id].name;
    const unsigned number = ++uses_[given.str()];
    if (given.empty())
      return name = fmt::format("%{}", number);
    return name = ir::spellName(given.view()) + (number > 1 ? fmt::format(".{}", number) : "");
  }

private:
  const Function *function_;
  llvm::DenseMap<uint32_t, std::string> names_;
  llvm::StringMap<unsigned> uses_;
};

class DeclarationPrinter {
public:
  DeclarationPrinter(std::string &out, const Declaration &declaration, const Function *function)
      : out_(out), function_(function), names_(function),
        exprs_(out, declaration.name.module, names_) {}

  void print(const Global &global) {
    head(global, global.isExternal ? "val " : global.variable.isMutable ? "let mutable " : "let ");
    exprs_.printName(global, global.typeArguments);
    typeOf(global.variable);
    if (global.value)
      write(" = ", global.value);
    out_ += '\n';
  }

  void print(const Function &function) {
    constexpr std::string_view keywords[] = {"fn ", "val ", "spec ", "initializer "};
    head(function, keywords[static_cast<unsigned>(function.kind)]);
    exprs_.printName(function, function.typeArguments);
    out_ += '(';
    for (uint32_t i = 0; i < function.parameterCount; ++i) {
      out_ += i > 0 ? ", " : "";
      variable(LocalId{i});
    }
    out_ += ')';
    typeOf(function.result());
    clauses(&function.contract);
    if (function.hasBody()) {
      line("=");
      nested(function.body);
    }
    out_ += '\n';
  }

private:
  void write(std::string_view text) { out_ += text; }
  void write(const Expr *expr) { exprs_.print(expr); }
  void write(llvm::ArrayRef<Expr *> exprs) { exprs_.printList(exprs); }
  void write(LocalId local) { variable(local); }
  template <typename First, typename Second, typename... Rest>
  void write(const First &first, const Second &second, const Rest &...rest) {
    write(first);
    write(second, rest...);
  }

  template <typename... Parts>
  void line(const Parts &...parts) {
    // Deeper levels share a margin, so that the text stays linear in the size of the tree.
    constexpr size_t deepest = 30;
    out_ += '\n';
    out_.append(2 * std::min(depth_, deepest), ' ');
    write(parts...);
  }

  void head(const Declaration &declaration, std::string_view keyword) {
    constexpr std::string_view visibilities[] = {"private ", "@internal ", ""};
    write(visibilities[static_cast<unsigned>(declaration.placement.visibility)], keyword);
  }

  void variable(LocalId id) {
    const Variable &local = (*function_)[id];
    write(local.isMutable ? "mutable " : "", names_(id));
    typeOf(local);
  }

  void typeOf(const Variable &variable) {
    write(": ", toString(*variable.cType()), variable.restricted ? " restrict" : "");
    const Extent *extent = variable.extent;
    if (!extent || extent->kind == Extent::Kind::Single)
      return;
    write(extent->required ? " [" : " [up to ", extent->size,
          extent->kind == Extent::Kind::ByteCount ? " bytes" : "");
    if (extent->base)
      write(" from ", extent->base);
    write("]");
  }

  void clauses(const Contract *contract) {
    if (!contract)
      return;
    ++depth_;
    const auto each = [&](std::string_view keyword, llvm::ArrayRef<Clause> all) {
      for (const Clause &clause : all)
        line(keyword, clause.expr);
    };
    each("requires ", contract->preconditions);
    if (contract->separateClause)
      line("separate");
    each("invariant ", contract->invariants);
    each("modifies ", contract->modifies);
    if (contract->modifiesClause && contract->modifies.empty())
      line("modifies none");
    each("frees ", contract->frees);
    each("decreases ", contract->decreases);
    each("ensures ", contract->postconditions);
    --depth_;
  }

  void nested(Block block) {
    ++depth_;
    for (const Stmt *stmt : block)
      statement(*stmt);
    --depth_;
  }

  void statement(const Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Declare: {
      const auto &s = stmt.as<Declare>();
      return s.value ? line("let ", s.local, " = ", s.value) : line("let ", s.local);
    }
    case StmtKind::Assign: return line(stmt.as<Assign>().place, " <- ", stmt.as<Assign>().value);
    case StmtKind::Evaluate: return line(stmt.as<Evaluate>().expr);
    case StmtKind::Allocate: return allocation(stmt.as<Allocate>());
    case StmtKind::Reallocate: {
      const auto &s = stmt.as<Reallocate>();
      line("let ", s.local, " = realloc(", s.pointer, ", ", s.fill, ", ", s.count, ")");
      return s.oldCount ? write(s.oldCountIsExact ? " from " : " from at least ", s.oldCount)
                        : void();
    }
    case StmtKind::Free: return line("free(", stmt.as<Free>().pointer, ")");
    case StmtKind::Blit: {
      const auto &s = stmt.as<Blit>();
      return line("blit(", s.source, ", ", s.sourceIndex, ", ", s.target, ", ", s.targetIndex, ", ",
                  s.count, ")");
    }
    case StmtKind::Fill: {
      const auto &s = stmt.as<Fill>();
      return line("fill(", s.target, ", ", s.value, ", ", s.count, ")");
    }
    case StmtKind::Wipe:
      return line("wipe(", stmt.as<Wipe>().target, ", ", stmt.as<Wipe>().count, ")");
    case StmtKind::If: return branches(stmt.as<If>());
    case StmtKind::While: return loop(stmt.as<While>());
    case StmtKind::For: return loop(stmt.as<For>());
    case StmtKind::Scope:
      line("scope");
      nested(stmt.as<Scope>().body);
      return line("end");
    case StmtKind::Return:
      return stmt.as<Return>().value ? line("return ", stmt.as<Return>().value) : line("return");
    case StmtKind::Restart: return line("restart(", stmt.as<Restart>().arguments, ")");
    case StmtKind::Break: return line("break");
    case StmtKind::Continue: return line("continue");
    case StmtKind::Abort:
      return line(stmt.as<Abort>().unreachable ? "unreachable " : "abort ",
                  ir::spellString(stmt.as<Abort>().message));
    case StmtKind::Assert: return line("assert ", stmt.as<Assert>().formula);
    case StmtKind::Assume: return line("assume ", stmt.as<Assume>().formula);
    case StmtKind::Comment: return line("comment ", ir::spellString(stmt.as<Comment>().text));
    }
  }

  void allocation(const Allocate &s) {
    constexpr std::string_view makers[] = {"create", "malloc", "static"};
    line("let ", s.local, " = ", makers[static_cast<unsigned>(s.storage)]);
    if (!s.elements.empty())
      write("L[", s.elements, "]");
    else if (s.fill)
      write("(", s.fill, ", ", s.count, ")");
    else
      write("_uninit(", s.count, ")");
  }

  void branches(const If &s) {
    std::string_view keyword = "if ";
    for (const Branch &branch : s.branches) {
      line(std::exchange(keyword, "elif "), branch.condition, " then");
      nested(branch.body);
    }
    if (!s.otherwise.empty())
      line("else");
    nested(s.otherwise);
    line("end");
  }

  void loop(const While &s) {
    if (s.header.empty()) {
      line("while ", s.condition);
    } else {
      line("loop");
      nested(s.header);
      line("while ", s.condition);
    }
    loopBody(s.contract, s.body);
  }

  void loop(const For &s) {
    line("for ", s.index, " in ", s.from, " .. ", s.to);
    if (s.unroll > 0)
      write(fmt::format(" unroll {}", s.unroll));
    loopBody(s.contract, s.body);
  }

  void loopBody(const Contract *contract, Block body) {
    clauses(contract);
    contract ? line("do") : write(" do");
    nested(body);
    line("done");
  }

  std::string &out_;
  const Function *function_;
  UniqueNames names_;
  ExprPrinter exprs_;
  size_t depth_ = 0;
};

} // namespace

std::string toString(const Function &function, const Expr *expr,
                     llvm::ArrayRef<llvm::StringRef> localNames) {
  const auto localName = [&](LocalId id) {
    return indexOf(id) < localNames.size() ? localNames[indexOf(id)].str()
                                           : ir::spellName(function[id].name.view());
  };
  std::string text;
  ExprPrinter(text, function.name.module, localName).print(expr);
  return text;
}

std::string dump(const Function &function) {
  std::string text;
  DeclarationPrinter(text, function, &function).print(function);
  return text;
}

std::string dump(const Program &program) {
  std::string text;
  Symbol module;
  const auto open = [&](const Declaration &declaration) {
    text += text.empty() ? "" : "\n";
    if (std::exchange(module, declaration.name.module) != declaration.name.module)
      text += fmt::format("module {}\n\n", ir::spellModule(module.view()));
  };
  for (const auto &global : program.globals)
    if (!global->isExternal) {
      open(*global);
      DeclarationPrinter(text, *global, nullptr).print(*global);
    }
  for (const auto &function : program.functions)
    if (function->hasBody() && !isFoldedInitializer(*function)) {
      open(*function);
      text += dump(*function);
    }
  return text;
}

} // namespace kc::core
