// Finds what a loop changes, by trial iterations. Each starts with the changes found so far
// forgotten, and adds what it writes beyond them. An iteration that adds nothing shows, by
// induction, that no iteration does.
#include "ast/core/walk.h"
#include "verify/symbolic/loop.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

/// After these trials, whatever still grows is given up whole.
constexpr AnalysisLimit carefulTrials{4};

template <typename Visit>
void walkLoop(const Stmt &loop, Visit &&visit) {
  Stmt *root = const_cast<Stmt *>(&loop);
  walkStatements(Block(root), visit);
}

} // namespace

void Executor::findChanges(Loop &loop) {
  bool needsTrial = loop.hasCounters || loop.contract.modifiesClause;
  llvm::DenseSet<uint32_t> inner;
  walkLoop(loop.stmt, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](const Expr *operand) { needsTrial |= containsCall(operand); });
    needsTrial |= stmt.kind >= StmtKind::Allocate && stmt.kind <= StmtKind::Wipe;
    if (const std::optional<LocalId> declared = declaredLocal(stmt))
      inner.insert(indexOf(*declared));
    if (stmt.kind != StmtKind::Assign)
      return;
    const Expr &root = *rootOfPlace(stmt.as<Assign>().place);
    const bool isPlain =
        root.kind == ExprKind::Local && !(*frame_->function)[root.local].addressTaken;
    const bool isScalar = root.type->kind == TypeKind::Scalar;
    needsTrial |= !isPlain || !isScalar;
    if (isPlain && inner.count(indexOf(root.local)) == 0)
      loop.changedLeaves.try_emplace(indexOf(root.local), load(place(root)).size(), isScalar);
  });

  if (needsTrial)
    suggestSetPrefixes(loop);
  for (bool again = needsTrial; again;) {
    const size_t casts = memories_.casts.size();
    again = !runTrial(loop);
    if (again)
      memories_.casts.resize(casts);
    keepCastsOfTrial(loop, casts);
    loop.trials += loop.grew ? 1 : 0;
  }
}

/// Returns whether all that the trial assumed of an iteration is right.
bool Executor::runTrial(Loop &loop) {
  loop.grew = false;
  if (loop.hasCounters)
    listCounters(loop);
  const size_t unescaped = blocks_.unescapedCount(loop.blocks);
  const Hypothesis scope(path_);
  const llvm::SaveAndRestore memory(memory_);
  const llvm::SaveAndRestore locals(frame_->locals);
  Junction discarded{path_.mark(), false};
  const llvm::SaveAndRestore returns(frame_->returns, &discarded);
  const size_t validRegions = validRegions_.size();
  const Initialisation::Mark setOnEntry = initialisation_.mark();
  const bool mayFill = initialisation_.hasUnset();
  const llvm::SaveAndRestore index(loop.index);
  const TermList onEntry = mayFill ? inductionVariables(loop) : TermList();
  {
    // Forgetting what the loop changes is no change of its own, here or for a loop around it.
    Loop unobserved = loop;
    const llvm::SaveAndRestore trial(trial_, &unobserved);
    enterArbitraryIteration(loop);
  }
  const llvm::SaveAndRestore trial(trial_, &loop);
  const std::vector<Slot> atHead = frame_->locals;
  const Blocks::Mark blocksAtHead = blocks_.mark();
  const Initialisation::Mark setAtHead = initialisation_.mark();
  if (mayFill)
    loop.trialVariables = inductionVariables(loop);
  TermList counted;
  for (const Counter &counter : loop.counters)
    counted.push_back(valueOf(counter));
  runIteration(loop, discarded);
  loop.grew |= blocks_.unescapedCount(loop.blocks) != unescaped;
  bool keepsPrefixes = true;
  if (!path_.isImpossible()) {
    findChangedLocals(loop, atHead);
    findEndings(loop, blocksAtHead);
    for (size_t i = 0; i < counted.size() && !loop.grew; ++i)
      loop.counters[i].step = stepOf(counted[i], valueOf(loop.counters[i]));
    if (!loop.leavesUnset && initialisation_.mark().unset != setAtHead.unset &&
        !establishes(areNewBlocksSet(loop.blocks)))
      loop.grew = loop.leavesUnset = true;
    keepsPrefixes = loop.grew || dropUnsetPrefixes(loop) == 0;
    if (mayFill && !loop.grew && keepsPrefixes)
      findFilledRanges(loop, onEntry, setAtHead);
  }
  blocks_.rewind(loop.blocks);
  validRegions_.resize(validRegions);
  initialisation_.rewind(setOnEntry);
  return !loop.grew && keepsPrefixes;
}

void Executor::findChangedLocals(Loop &loop, const std::vector<Slot> &atHead) {
  for (auto &[local, changed] : loop.changedLeaves) {
    const std::vector<Leaf> &leaves = shapes_.of(*frame_->function->locals[local].type).leaves;
    for (size_t i = 0; i < changed.size(); ++i) {
      const Term before = atHead[local].value[i];
      const Term after = frame_->locals[local].value[i];
      if (changed[i] || before == after || path_.resolve(before) == path_.resolve(after))
        continue;
      loop.grew = changed[i] = true;
      // An extent says nothing of another block, which may not even be live.
      if (leaves[i].kind.part == LeafKind::Part::Block)
        changed[i + 1] = changed[i + 2] = true;
      if (loop.trials >= carefulTrials)
        changed.assign(changed.size(), true);
    }
  }
}

void Executor::findEndings(Loop &loop, const Blocks::Mark &atHead) {
  for (const Blocks::Ending &ending : blocks_.endingsSince(atHead)) {
    if (path_.refutes(ending.condition) ||
        (ending.block && path_.proves(terms_.any({terms_.isZero(ending.block),
                                                  blocks_.isNewer(ending.block, atHead)}))))
      continue;
    if (!ending.block) {
      const bool isOwn = ending.among.range.atLeast(entry_.blocks.newest + 1);
      loop.grew |= !std::exchange(isOwn ? loop.freesOwn : loop.freesEscaped, true);
    } else if (!isInvariant(loop, ending.block)) {
      loop.grew |= !std::exchange(loop.freesOwn, true);
    } else if (!llvm::is_contained(loop.freed, ending.block)) {
      loop.freed.push_back(ending.block);
      loop.grew = true;
    }
  }
}

bool Executor::isInvariant(const Loop &loop, Term term) const { return term->newest < loop.start; }

void Executor::forgetChanges(Loop &loop) {
  if (loop.allocates)
    reserveBlocks(loop.leavesUnset);
  const FunctionPlan &plan = plan_[*frame_->function];
  forget(loop.footprint, plan.overwritesRecords || plan.overwritesOwnRecords);
  const Term here = path_.branchesSince({});
  const auto mayFree = [&](Term block) {
    blocks_.end(block, terms_.all({here, terms_.apply(terms_.declareBoolean())}));
  };
  llvm::for_each(loop.freed, mayFree);
  if (loop.freesEscaped)
    blocks_.endSome(blocks_.escaped(), here);
  if (loop.freesOwn) {
    blocks_.endSome({{entry_.blocks.newest + 1, std::nullopt}}, here);
    for (const Region &freed : interface_.freed)
      mayFree(freed.block);
  }
  for (const auto &[local, changed] : loop.changedLeaves) {
    Value &value = frame_->locals[local].value;
    const Value unknown =
        memories_.anyValue(*frame_->function->locals[local].type, blocks_.existing());
    TermList leaves;
    for (size_t i = 0; i < changed.size(); ++i)
      leaves.push_back(changed[i] ? unknown[i] : value[i]);
    value = shapes_.keep(leaves);
  }
}

/// Regions that may hold the write in every iteration, the smallest first.
std::vector<Region> Executor::generalisations(const Loop &loop, const Footprint::Part &part) {
  const Region &written = part.region;
  std::vector<Region> regions;
  if (loop.trials + 1 < carefulTrials) {
    regions.push_back(written);
    if (loop.from) {
      const auto at = [&](Term term, Term index) {
        Terms::Substitution replaced{{loop.index, index}};
        return terms_.substitute(term, replaced);
      };
      const Term last = terms_.add(loop.to, -1);
      regions.push_back({written.block, at(written.begin, loop.from), at(written.end, last)});
      regions.push_back({written.block, at(written.begin, last), at(written.end, loop.from)});
    }
  }
  if (part.through.block)
    regions.push_back(part.through);
  for (const Region &valid : validRegions_)
    if (valid.block == written.block)
      regions.push_back(valid);
  regions.push_back({written.block, terms_.number(0), terms_.number(endOfAddresses())});
  std::erase_if(regions, [&](const Region &region) {
    return !isInvariant(loop, region.block) || !isInvariant(loop, region.begin) ||
           !isInvariant(loop, region.end);
  });
  return regions;
}

void Executor::observeWrite(Loop &loop, const Footprint &written) {
  Footprint &known = loop.footprint;
  const auto widen = [&](Footprint::Beyond beyond) {
    loop.grew |= beyond > known.beyond;
    known.beyond = std::max(known.beyond, beyond);
  };
  // With a `modifies` clause, any other write is an error, but for those to variables.
  if (loop.contract.modifiesClause) {
    for (const Footprint::Part &variable : loop.variables) {
      const auto isWritten = [&](const Footprint::Part &part) {
        return !path_.refutes(memories_.overlap(part.region, variable.region));
      };
      const auto isKnown = [&](const Footprint::Part &part) {
        return part.region == variable.region;
      };
      if (llvm::any_of(written.parts, isWritten) && llvm::none_of(known.parts, isKnown)) {
        known.parts.push_back(variable);
        loop.grew = true;
      }
    }
    return;
  }
  widen(written.beyond);
  for (const Footprint::Part &part : written.parts) {
    const Term isCovered = covers(known, loop.blocks, part.region);
    if (path_.proves(isCovered))
      continue;
    const std::vector<Region> regions = generalisations(loop, part);
    const auto holdsWrite = [&](const Region &region) {
      return establishes(covers({{{region}}}, loop.blocks, part.region));
    };
    const auto found = llvm::find_if(regions, holdsWrite);
    if (found == regions.end()) {
      if (!establishes(isCovered))
        giveUpFootprint(loop, part.region);
    } else if (llvm::none_of(known.parts,
                             [&](const Footprint::Part &each) { return each.region == *found; })) {
      known.parts.push_back({*found, *found == part.region ? part.element : nullptr});
      loop.grew = true;
    }
  }
}

/// The write goes to a block that varies. If it stays within the buffers that the function knows
/// of, only those are forgotten.
void Executor::giveUpFootprint(Loop &loop, const Region &written) {
  Footprint buffers = loop.footprint;
  for (const Region &valid : validRegions_)
    if (isInvariant(loop, valid.block) && isInvariant(loop, valid.begin) &&
        isInvariant(loop, valid.end) &&
        !establishes(terms_.negation(memories_.overlap(valid, written))))
      buffers.parts.push_back({valid});
  if (loop.trials < carefulTrials && establishes(covers(buffers, loop.blocks, written)))
    loop.footprint = std::move(buffers);
  else
    loop.footprint.beyond = Footprint::Beyond::Everything;
  loop.grew = true;
}

} // namespace kc::verify
