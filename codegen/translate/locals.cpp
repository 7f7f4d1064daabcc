#include "codegen/translate/locals.h"

#include "codegen/c/text.h"
#include "codegen/naming/reserved_words.h"
#include "codegen/naming/spelling.h"

namespace kc::codegen {

void Locals::start(const core::Function *function) {
  release(declared_, 0);
  release(declaredForFunction_, 0);
  function_ = function;
  ++functionNumber_;
  states_.assign(function ? function->locals.size() : 0, {});
  const auto file = function && target_.options.shortStaticNames
                        ? target_.names.fileIndex(function->placement.file)
                        : std::nullopt;
  file_ = file ? &target_.names.files()[*file] : nullptr;
}

llvm::StringRef Locals::declare(core::LocalId local) {
  const Symbol name = (*function_)[local].name;
  llvm::StringRef &chosen = states_[indexOf(local)].name;
  if (name.empty())
    return chosen = invent(function_->isParameter(local) ? "x" : "tmp");
  if (target_.options.microsoftNames && function_->isParameter(local))
    return chosen = invent(toPascalCase(name.str()));
  return chosen = invent(name.str());
}

llvm::StringRef Locals::invent(llvm::StringRef wanted) { return claim(wanted, false); }

llvm::StringRef Locals::inventForFunction(llvm::StringRef wanted) { return claim(wanted, true); }

Locals::Entry &Locals::entryOf(llvm::StringRef identifier) {
  const auto [found, isNew] = names_.try_emplace(identifier);
  if (isNew)
    found->second.isReserved = reservationOf(identifier) >= Reserved::CalledFunction ||
                               target_.names.isAtFileScope(identifier);
  return *found;
}

llvm::StringRef Locals::claim(llvm::StringRef wanted, bool forFunction) {
  if (!c::isIdentifier(wanted))
    return claim(c::toIdentifier(wanted), forFunction);
  if (hasReservedPrefix(wanted))
    return claim("x" + wanted.str(), forFunction);

  const auto isFree = [&](const Entry &entry) {
    const Name &name = entry.second;
    return !name.isReserved && !name.isInScope &&
           !(forFunction && name.usedIn == functionNumber_) &&
           !(file_ && file_->shortNames.contains(entry.first())) &&
           !(!file_ && target_.names.isShortName(entry.first()));
  };
  Entry *chosen = &entryOf(wanted);
  Name &base = chosen->second;
  const uint32_t earlierCounter = base.nextCounter;
  while (!isFree(*chosen))
    chosen = &entryOf(wanted.str() + std::to_string(base.nextCounter++));
  chosen->second.isInScope = true;
  chosen->second.usedIn = functionNumber_;
  (forFunction ? declaredForFunction_ : declared_)
      .push_back({&chosen->second, &base, forFunction ? 0 : earlierCounter});
  return chosen->first();
}

void Locals::leave(size_t entered) {
  if (!target_.language.hoistsLocals)
    release(declared_, entered);
}

void Locals::release(std::vector<Declared> &declared, size_t kept) {
  for (; declared.size() > kept; declared.pop_back()) {
    declared.back().name->isInScope = false;
    declared.back().base->nextCounter = declared.back().earlierCounter;
  }
}

} // namespace kc::codegen
