#include "polyhedral/Stages/Widen.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr double kMaxPieces = 48;
/// A pad up to this size wastes too little to be worth a second bound.
static constexpr int64_t kSmallPad = 3;

/// The convex pieces of "first" (or "last") for the outermost statement.
static double countPieces(const Chain &chain, std::vector<Expr> Loop::*side) {
  unsigned outermost = chain.depth();
  for (const Link &statement : chain.statements)
    if (statement.runsOnce())
      outermost = std::min(outermost, statement.level);
  double pieces = 1;
  for (unsigned level = outermost; level < chain.depth(); ++level)
    pieces *= double((chain.loops[level].*side).size());
  return pieces;
}

bool poly::limitDisjunctions(Chain &chain, Parameters &parameters) {
  bool changed = false;
  for (auto side : {&Loop::lower, &Loop::upper})
    // Moving the start of a stride makes a disjunction of its own.
    for (bool movesStrides : {false, true})
      for (unsigned level = chain.depth();
           level-- > chain.numEnclosing &&
           countPieces(chain, side) > kMaxPieces;)
        if (movesStrides || chain.loops[level].step == 1 ||
            side == &Loop::upper) {
          keepOneBound(chain, level, side, parameters);
          changed = true;
        }
  return changed;
}

Loops poly::limitStrides(Loops loops) {
  auto hasCases = [](const Loop &loop) {
    return loop.step != 1 && loop.lower.size() > 1;
  };
  if (std::count_if(loops.begin(), loops.end(), hasCases) > 1)
    for (Loop &loop : loops)
      if (hasCases(loop))
        loop.step = 1;
  return loops;
}

static bool alwaysExceeds(const Expr &upper, const Loops &loops, unsigned level,
                          Prover &prover) {
  const std::vector<Expr> &lowers = loops[level].lower;
  return std::all_of(lowers.begin(), lowers.end(), [&](const Expr &lower) {
    return staysWithin(lower - upper, loops, -1) ||
           prover.implies(iterationsOf(loops, level), below(lower, upper));
  });
}

void poly::findSuppliers(Chain &chain, const Nest &nest,
                         const std::vector<bool> &isExpanded) {
  std::vector<unsigned> usedFrom;
  usedFrom.reserve(isExpanded.size());
  for (bool isArray : isExpanded) // Another nest may read an array.
    usedFrom.push_back(isArray ? 0 : kMaxDepth);
  for (auto link = chain.statements.rbegin(); link != chain.statements.rend();
       ++link) {
    const Action &action = nest.actions[link->action];
    bool onlySupplies =
        action.kind == Action::Kind::Load || action.kind == Action::Kind::Pure;
    link->usedFrom = onlySupplies ? kMaxDepth : link->level;
    for (const Access &access : action.accesses)
      if (onlySupplies && access.writes)
        link->usedFrom = std::min(link->usedFrom, usedFrom[*access.storage]);
    for (const Access &access : action.accesses)
      if (access.reads && access.storage)
        usedFrom[*access.storage] =
            std::min(usedFrom[*access.storage], link->usedFrom);
  }
}

bool poly::hasOrphans(const Chain &chain, unsigned level, Prover &prover) {
  const Loop &loop = chain.loops[level];
  unsigned decided = Condition(runs(loop)).depth();
  auto isUnusedIfEmpty = [&](const Link &statement) {
    return statement.usedFrom > level &&
           statement.depthOf(statement.counters.size()) >= decided;
  };
  std::vector<const Condition *> domains;
  for (const Link &statement : chain.statements)
    if (statement.runsOnce() && statement.level <= level &&
        !isUnusedIfEmpty(statement) &&
        (domains.empty() || !(*domains.back() == statement.domain)))
      domains.push_back(&statement.domain);
  if (domains.empty() ||
      std::all_of(loop.upper.begin(), loop.upper.end(), [&](const Expr &upper) {
        return alwaysExceeds(upper, chain.loops, level, prover);
      }))
    return false;
  Condition outer = iterationsOf(chain.loops, level);
  return std::any_of(domains.begin(), domains.end(), [&](const auto *domain) {
    return domain->isAlways() || !prover.implies(outer & *domain, runs(loop));
  });
}

static Loop widened(const Chain &chain, unsigned level, Prover &prover) {
  const Loop &loop = chain.loops[level];
  Condition known = iterationsOf(chain.loops, level);
  auto padded = [&](const Expr &shape, const std::vector<Expr> &uppers) {
    std::vector<Need> needs = {{uppers, &chain.loops}};
    for (const Expr &lower : loop.lower)
      needs.push_back({{lower + 1}, &chain.loops});
    return cover(shape, needs, known, prover);
  };

  Loop wide = loop;
  bool isWasteful = false;
  for (Expr &upper : wide.upper) {
    if (alwaysExceeds(upper, chain.loops, level, prover))
      continue;
    Expr raised = padded(upper, {upper});
    Expr pad = raised - upper;
    isWasteful |= shapeOf(upper) != shapeOf(loop.lower.front()) &&
                  !(pad.isConstant() && pad.constant() <= kSmallPad);
    upper = raised;
  }
  // An upper bound cannot be a maximum, so cap the pad at the longest trip.
  if (isWasteful && 2 * countPieces(chain, &Loop::upper) <= kMaxPieces)
    wide.upper.push_back(padded(loop.lower.front(), loop.upper));
  dropSlackBounds(wide.upper, /*forMaximum=*/false, known, prover);
  return wide;
}

/// Outermost first, since the iterations added to one loop can leave a loop
/// inside it empty.
Loops poly::widen(Chain &chain, Prover &prover) {
  Loops narrow;
  for (unsigned level = chain.numEnclosing + 1; level < chain.depth();
       ++level) {
    if (!hasOrphans(chain, level, prover))
      continue;
    narrow.push_back(chain.loops[level]);
    chain.enlarge(level, widened(chain, level, prover));
  }
  return narrow;
}
