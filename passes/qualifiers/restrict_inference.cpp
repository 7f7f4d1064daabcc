// `restrict` on P promises that, during one execution of the function's body, an object that is
// modified and is accessed through a pointer based on P is accessed through no other.
//
// The pointer analysis files every access of the call, those of callees too, under a way: a
// parameter, a pointer loaded from an argument, a global, or Unknown. An access under P's way is
// based on P, however often the pointer was stored and loaded on its way there. An access that is
// based on P is filed under Unknown only if P is exposed. So the promise holds if P is apart from
// each other way, and either P is not exposed or Unknown is not used. The function's own
// allocations are apart from P anyway.
#include "passes/qualifiers/restrict_inference.h"

#include "ast/core/walk.h"
#include "ast/support/parallel.h"
#include "passes/facts/apartness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kc {

using namespace core;
using facts::FunctionFacts;
using facts::Source;

namespace {

enum class Verdict : uint8_t {
  Given,
  NoBody,
  WritesNothing,
  Unused,
  OnlyWay,
  MayOverlap,
  WrittenThroughConst,
  Reassigned,
};

struct Decision {
  Verdict verdict;
  /// The way that may overlap, or one that is apart.
  const Source *other = nullptr;
  Range range;
};

class Decider {
public:
  Decider(const Function &function, const Facts &facts, const FunctionFacts &summary)
      : function_(function), facts_(facts), tables_(*facts.tables), ways_(summary.ways),
        writes_(summary.effects.writes), mayRestart_(!summary.callsLeavingFrame.empty()) {}

  Decision decide(const Source &pointer) {
    if (!function_.hasBody())
      return {Verdict::NoBody};
    if (!writes_)
      return {Verdict::WritesNothing};
    if (pointer.isExposed() && !pointer.immutable && ways_[0]->use.touches())
      return {Verdict::MayOverlap, ways_[0]};
    const Source *apart = nullptr;
    for (const Source *way : ways_) {
      if (way == &pointer || way->isRecord)
        continue;
      if (facts::overlapOf(tables_, pointer, *way) != Overlap::Apart)
        return {Verdict::MayOverlap, way};
      if (isWayToMemory(*way, pointer) && (!apart || (way->use.changes() && !apart->use.changes())))
        apart = way;
    }
    if (!pointer.use.touches() && !isPromisedApartFromWrites(pointer))
      return {Verdict::Unused};
    if (!apart)
      return {Verdict::OnlyWay};
    // C forbids modifying an object through a restrict pointer to const, even after a cast.
    if (!isWritable(pointer.pointerType->pointer) && pointer.use.changes())
      return {Verdict::WrittenThroughConst, nullptr, pointer.changedAt};
    if (const Expr *argument = foreignRestartArgument(pointer))
      return {Verdict::Reassigned, nullptr, argument->range};
    return {Verdict::Given, apart};
  }

private:
  bool isWayToMemory(const Source &way, const Source &pointer) const {
    if (!way.isArgument() && facts::isReadOnly(tables_, way))
      return false;
    return way.use.touches() || (pointer.promisedApart & way.bit()) != 0;
  }

  /// An unused parameter is restrict only by its contract, so that the header stays as it is when
  /// the body starts to use it.
  bool isPromisedApartFromWrites(const Source &pointer) const {
    return llvm::all_of(ways_, [&](const Source *way) {
      return !way->use.changes() || (pointer.promisedApart & way->bit());
    });
  }

  /// The summary covers the calls that became Restarts, so it covers the whole loop. But a restrict
  /// parameter must stay based on itself.
  const Expr *foreignRestartArgument(const Source &pointer) {
    if (std::exchange(mayRestart_, false))
      walkStatements(function_.body, [&](const Stmt &stmt) {
        if (const auto *restart = stmt.dynCast<Restart>())
          restarts_.push_back(restart);
      });
    for (const Restart *restart : restarts_) {
      const Expr *argument = restart->arguments[indexOf(pointer.parameter)];
      const Facts::Origins origins = facts_.originsOf(function_, argument);
      if (origins.size() != 1 || origins[0] != &pointer)
        return argument;
    }
    return nullptr;
  }

  const Function &function_;
  const Facts &facts_;
  const facts::ProgramFacts &tables_;
  llvm::ArrayRef<Source *> ways_;
  bool writes_;
  bool mayRestart_;
  llvm::SmallVector<const Restart *, 2> restarts_;
};

Reason explainGiven(const Function &function, const Facts &facts, const Source &pointer,
                    const Source &other) {
  const auto &tables = *facts.tables;
  const std::string name = facts.nameOf(function, &other);
  const std::string which = name.empty() ? "what unknown code reaches" : fmt::format("`{}`", name);
  const auto clause = [&] {
    for (const facts::Promise &promise : tables.find(function)->promises)
      if (promise.first.source == &pointer || promise.second.source == &pointer)
        return promise.clause;
    return function.contract.separateClause.value_or(function.nameRange);
  };
  const std::string_view rest = "no other way to memory conflicts with it";
  if (pointer.immutable)
    return {"nothing writes what it points to", pointer.range, {}};
  if (pointer.promisedApart & other.bit())
    return {fmt::format("the contract keeps it apart from {}, and {}", which, rest), clause(), {}};
  if (facts::isReadOnly(tables, other))
    return {fmt::format("nothing writes {}, and {}", which, rest), other.range, {}};
  const facts::CallSite *call = tables.find(function)->callers;
  if (facts.hasUnknownCallers(function) || !call)
    return {fmt::format("no caller can make it overlap {}, and {}", which, rest), other.range, {}};
  return {fmt::format("it is apart from {} at every call, and {}", which, rest), call->range, {}};
}

Reason explainUnknown(const Function &function, const FunctionFacts &summary, const Source &pointer,
                      const Source &unknown) {
  const Range where = unknown.changedAt.known() ? unknown.changedAt : pointer.changedAt;
  if (const Function *external = summary.unknownCode)
    return {fmt::format("the external `{}` may reach the same memory, as {}", external->name.str(),
                        external->contract.modifiesClause ? "it takes a function pointer"
                                                          : "it has no `modifies` clause"),
            where};
  if (function.effects.external && unknown.use.frees)
    return {"a call through a function pointer may reach the same memory", where};
  return {"a pointer of unknown origin, such as one in a global, may reach the same memory", where};
}

/// As in "`a`, `b` and `c`".
std::string listed(llvm::ArrayRef<std::string> names) {
  const std::string last = fmt::format("`{}`", names.back());
  return names.size() == 1 ? last
                           : fmt::format("`{}` and {}", fmt::join(names.drop_back(), "`, `"), last);
}

Reason explainOverlap(const Function &function, const Facts &facts, const Source &pointer,
                      const Source &first) {
  const auto &tables = *facts.tables;
  const FunctionFacts &summary = *tables.find(function);
  if (first.kind == Origin::Kind::Unknown)
    return explainUnknown(function, summary, pointer, first);
  const std::string self = facts.nameOf(function, &pointer);
  std::vector<std::string> names;
  bool areNameable = true;
  bool areWritten = true;
  for (const Source *way : summary.ways) {
    if (way == &pointer || way->isRecord ||
        facts::overlapOf(tables, pointer, *way) == Overlap::Apart)
      continue;
    names.push_back(facts.nameOf(function, way));
    areNameable &= !way->isMany && (!way->global || way->global->isArray);
    areWritten &= way->use.changes();
  }

  const std::string conflict =
      areWritten
          ? fmt::format("{}, which {} written", listed(names), names.size() == 1 ? "is" : "are")
          : fmt::format("{}, while `{}` is written", listed(names), self);
  Reason reason{"a caller may make it overlap " + conflict,
                areWritten ? first.changedAt : pointer.changedAt};
  if (names.size() == 1 && (pointer.promisedEqualOrApart & first.bit()))
    return {"`eq_or_disjoint` lets it be the same as " + conflict, reason.range};
  if (!facts.hasUnknownCallers(function))
    for (const facts::CallSite *call = summary.callers; call; call = call->next)
      if (facts::overlapAt(tables, *call, pointer, first) != Overlap::Apart)
        reason = {(names.size() == 1 ? "at this call" : "at its calls, such as this one,") +
                      (" it may overlap " + conflict),
                  call->range};
  if (areNameable) {
    for (const std::string &name : names)
      reason.remedy += fmt::format("{} disjoint({}, {})",
                                   reason.remedy.empty() ? "requires" : " &&", self, name);
    reason.overlapping = std::move(names);
  }
  return reason;
}

} // namespace

void inferRestrict(Program &program, Facts &facts) {
  constexpr size_t worthThreads = 5000;
  forEachInParallel(program.functions.size(), worthThreads, [&](size_t id, unsigned) {
    Function &function = *program.functions[id];
    const FunctionFacts *summary = facts.tables->find(function);
    if (!summary)
      return;
    Decider decider(function, facts, *summary);
    for (const Source *way : summary->ways.take_front(facts::waysWithBits))
      if (way->isPointerParameter())
        function[way->parameter].restricted = decider.decide(*way).verdict == Verdict::Given;
  });
}

Reason explainRestrict(const Function &function, LocalId parameter, const Facts &facts) {
  const FunctionFacts *summary = facts.tables->find(function);
  const Source *found = summary ? summary->wayOf(parameter) : nullptr;
  if (!found || found->bit() == 0)
    return {"it is beyond what the analysis follows", function[parameter].range, {}};
  const Source &pointer = *found;
  const Decision decision = Decider(function, facts, *summary).decide(pointer);
  switch (decision.verdict) {
  case Verdict::Given: return explainGiven(function, facts, pointer, *decision.other);
  case Verdict::MayOverlap: return explainOverlap(function, facts, pointer, *decision.other);
  case Verdict::NoBody: return {"the function is written in C", function.nameRange, {}};
  case Verdict::WritesNothing:
    return {"it would say nothing, as the function writes no memory of its caller's",
            function.nameRange,
            {}};
  case Verdict::Unused:
    return {"it would say nothing, as nothing is accessed through it", pointer.range, {}};
  case Verdict::OnlyWay:
    return {"it would say nothing, as this is the function's only way to its caller's memory",
            pointer.range,
            {}};
  case Verdict::WrittenThroughConst:
    return {"it points to const, and is written after a cast", decision.range, {}};
  case Verdict::Reassigned:
    return {"this tail call, which becomes a loop, gives it a pointer that is not based on it",
            decision.range,
            {}};
  }
  return {};
}

} // namespace kc
