#include "ast/krml/binders.h"

#include "ast/krml/document.h"

#include <fmt/format.h>

namespace kc::krml {

void Binders::push(Known value) {
  inScope_.push_back(static_cast<uint32_t>(all_.size()));
  all_.push_back({.known = value});
}

void Binders::push(Symbol &spelling, surface::Pattern *pattern) {
  const auto id = static_cast<uint32_t>(all_.size());
  inScope_.push_back(id);
  Binder &binder = all_.emplace_back(Binder{&spelling, pattern});
  if (spelling.empty() || spelling == wildcard_) {
    spelling = wildcard_;
    return;
  }
  const auto [entry, isNew] = names_.try_emplace(spelling, innermost_.size());
  if (isNew)
    innermost_.push_back(none);
  binder.name = entry->second;
  binder.hidden = std::exchange(innermost_[binder.name], id);
  if (binder.hidden != none && binder.hidden >= groupStart_)
    giveUpName(binder);
}

void Binders::popTo(size_t depth) {
  for (; inScope_.size() > depth; inScope_.pop_back()) {
    Binder &binder = all_[inScope_.back()];
    if (binder.name != none)
      innermost_[binder.name] = binder.hidden;
    if (binder.pattern && !binder.used) {
      binder.pattern->kind = surface::PatternKind::Wildcard;
      binder.pattern->name = {};
      binder.renamed = false;
    }
  }
}

uint32_t Binders::idOf(unsigned index) const {
  if (index >= inScope_.size())
    refuseDamaged(fmt::format("variable {} is not bound", index));
  return inScope_[inScope_.size() - 1 - index];
}

void Binders::use(unsigned index, Symbol &spelling) {
  const uint32_t id = idOf(index);
  Binder &binder = all_[id];
  binder.used = true;
  if (binder.name == none)
    binder.renamed = anyRenamed_ = true;
  // The inner binder gives way, so that parameters keep the names that contracts know them by.
  while (binder.name != none && innermost_[binder.name] != id)
    giveUpName(all_[innermost_[binder.name]]);
  spelling = *binder.spelling;
  uses_.push_back({&spelling, id});
}

void Binders::giveUpName(Binder &binder) {
  innermost_[binder.name] = binder.hidden;
  binder.name = none;
  binder.renamed = anyRenamed_ = true;
}

void Binders::rename() {
  llvm::DenseMap<Symbol, unsigned> nextSuffix;
  for (const Binder &binder : all_) {
    if (!binder.renamed)
      continue;
    const Symbol stem = *binder.spelling == wildcard_ ? symbols_.intern("x") : *binder.spelling;
    unsigned &suffix = nextSuffix[stem];
    do
      *binder.spelling = symbols_.intern(fmt::format("{}{}", stem.view(), suffix++));
    while (!names_.try_emplace(*binder.spelling, none).second);
  }
  for (const Use &use : uses_)
    *use.spelling = *all_[use.binder].spelling;
}

void Binders::finish() {
  popTo(0);
  if (std::exchange(anyRenamed_, false))
    rename();
  all_.clear();
  uses_.clear();
  names_.clear();
  innermost_.clear();
}

} // namespace kc::krml
