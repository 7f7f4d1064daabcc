// Turns the De Bruijn indices of one declaration into names.
// A binder keeps the name that F* suggests, unless that would capture a use of another one.
#pragma once

#include "ast/support/symbol.h"
#include "ast/surface/expr.h"

#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace kc::krml {

class Binders {
public:
  /// A variable whose value is known needs no name: each use is that value.
  enum class Known : uint8_t { No, Unit, False };

  explicit Binders(SymbolCache &symbols) : symbols_(symbols), wildcard_(symbols.intern("_")) {}

  /// The binders that follow, of one pattern or one parameter list, must all differ in name.
  void startGroup() { groupStart_ = static_cast<uint32_t>(all_.size()); }
  void push(surface::Parameter &parameter) { push(parameter.name, nullptr); }
  /// The pattern becomes a wildcard if nothing uses it.
  void push(surface::Pattern &variable) { push(variable.name.name, &variable); }
  void push(Known value);

  size_t depth() const { return inScope_.size(); }
  void popTo(size_t depth);

  Known known(unsigned index) const { return all_[idOf(index)].known; }
  /// Writes the name to `spelling`, which finish() may change.
  void use(unsigned index, Symbol &spelling);

  /// Renames the binders that must be, and starts afresh.
  void finish();

private:
  static constexpr uint32_t none = UINT32_MAX;

  struct Binder {
    Symbol *spelling = nullptr;
    surface::Pattern *pattern = nullptr;
    /// Its name's index in `innermost_`, until it is found to need another name.
    uint32_t name = none;
    /// The binder of the same name that it hides.
    uint32_t hidden = none;
    Known known = Known::No;
    bool used = false;
    bool renamed = false;
  };
  struct Use {
    Symbol *spelling;
    uint32_t binder;
  };

  void push(Symbol &spelling, surface::Pattern *pattern);
  uint32_t idOf(unsigned index) const;
  void giveUpName(Binder &binder);
  void rename();

  SymbolCache &symbols_;
  Symbol wildcard_;
  std::vector<Binder> all_;
  std::vector<uint32_t> inScope_;
  std::vector<Use> uses_;
  llvm::DenseMap<Symbol, uint32_t> names_;
  /// For each name, the binder that it now means.
  std::vector<uint32_t> innermost_;
  uint32_t groupStart_ = 0;
  bool anyRenamed_ = false;
};

} // namespace kc::krml
