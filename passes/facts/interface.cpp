// Gathers what a C caller must know of a function: what it writes, and what must not overlap.
#include "ast/core/walk.h"
#include "passes/facts/facts.h"
#include "passes/facts/model/naming.h"

namespace kc {

using namespace core;
using facts::Source;

namespace {

class InterfaceWriter {
public:
  InterfaceWriter(const facts::ProgramFacts &tables, const facts::FunctionFacts &facts,
                  Interface &interface)
      : tables_(tables), facts_(facts), interface_(interface),
        builder_(tables.program.types, interface.arena) {}

  void write() {
    for (const Source *way : facts_.ways)
      if (!way->isRecord)
        addChanges(*way);
    for (const facts::Promise &promise : facts_.promises)
      addPromise(promise);
    for (const Source *way : facts_.ways)
      if (way->isArgument() && way->immutable)
        addImmutable(*way);
    for (const auto &[source, extent] : facts_.leastExtents)
      if (const Expr *pointer = pointerTo(*source);
          pointer && extent->basis == Extent::Basis::Contract)
        interface_.fieldExtents.push_back(
            {pointer, extent->size, extent->kind == Extent::Kind::ByteCount});
  }

private:
  Expr *pointerTo(const Source &way) {
    return facts::pointerExpr(builder_, tables_.layouts, *facts_.function, way);
  }

  /// Of an argument or a global.
  Interface::Location locationOf(const Source &way) {
    if (const Expr *pointer = pointerTo(way))
      return {pointer};
    return {locationOf(*way.parent).expr, true};
  }

  void addChanges(const Source &way) {
    const Use use = facts_.declaredUse(way);
    if (!use.changes())
      return;
    if (!way.isArgument() &&
        (!way.global || way.global->placement.visibility == Visibility::Private)) {
      interface_.writesElsewhere = true;
      return;
    }
    const auto addTo = [&](std::vector<Interface::Location> &list) {
      const Interface::Location added = locationOf(way);
      if (llvm::none_of(list, [&](const Interface::Location &known) {
            return known.deep == added.deep && sameExpr(known.expr, added.expr);
          }))
        list.push_back(added);
    };
    if (use.writes)
      addTo(interface_.writes);
    // Unknown code may free anything, which is not worth saying of each argument.
    if (way.listedInFrees || way.freedAt.known())
      addTo(interface_.frees);
  }

  void addPromise(const facts::Promise &promise) {
    const auto spell = [&](const facts::Location &location) {
      return location.spelling ? Interface::Location{location.spelling}
                               : locationOf(*location.source);
    };
    interface_.apart.push_back(
        {spell(promise.first), spell(promise.second), promise.mayBeEqual, promise.clause});
  }

  void addImmutable(const Source &immutable) {
    for (const Source *way : facts_.ways)
      if (way->isArgument() && !way->isRecord && facts_.declaredUse(*way).changes() &&
          (way->promisedApart & immutable.bit()) == 0)
        interface_.apart.push_back({locationOf(*way), locationOf(immutable), false, {}});
  }

  const facts::ProgramFacts &tables_;
  const facts::FunctionFacts &facts_;
  Interface &interface_;
  Builder builder_;
};

} // namespace

Interface Facts::interfaceOf(const Function &function) const {
  Interface interface;
  if (const facts::FunctionFacts *facts = tables->find(function))
    InterfaceWriter(*tables, *facts, interface).write();
  else
    interface.writesElsewhere = true;
  return interface;
}

} // namespace kc
