#include "polyhedral/Stages/Widen.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The disjuncts in the test for a first or last iteration. Past this, bounds
/// become guards.
static constexpr double kMaxPieces = 48;
/// A pad up to this size wastes too little to be worth a second bound.
static constexpr int64_t kSmallPad = 3;

/// The convex pieces of "first" (or "last") for the outermost statement.
static double countPieces(const Band &band, std::vector<Expr> Loop::*side) {
  unsigned outermost = band.depth();
  for (const BandStatement &statement : band.statements)
    if (statement.runsOnce())
      outermost = std::min(outermost, statement.level);
  double pieces = 1;
  for (unsigned level = outermost; level < band.depth(); ++level)
    pieces *= double((band.loops[level].*side).size());
  return pieces;
}

bool poly::limitDisjunctions(Band &band, Parameters &parameters) {
  bool changed = false;
  for (auto side : {&Loop::lower, &Loop::upper})
    // Moving the start of a stride makes a disjunction of its own.
    for (bool movesStrides : {false, true})
      for (unsigned level = band.depth();
           level-- > band.numEnclosing && countPieces(band, side) > kMaxPieces;)
        if (movesStrides || band.loops[level].step == 1 ||
            side == &Loop::upper) {
          keepOneBound(band, level, side, parameters);
          changed = true;
        }
  return changed;
}

static bool alwaysExceeds(const Expr &upper, const Loops &loops, unsigned level,
                          Prover &prover) {
  const std::vector<Expr> &lowers = loops[level].lower;
  return std::all_of(lowers.begin(), lowers.end(), [&](const Expr &lower) {
    return staysWithin(lower - upper, loops, -1) ||
           prover.implies(iterationsOf(loops, level), below(lower, upper));
  });
}

void poly::findFirstUses(Band &band, const Scop &scop,
                         const std::vector<bool> &isExpanded) {
  std::vector<unsigned> usedFrom;
  usedFrom.reserve(isExpanded.size());
  for (bool isArray : isExpanded) // Another nest may read an array.
    usedFrom.push_back(isArray ? 0 : kMaxDepth);
  for (auto placed = band.statements.rbegin(); placed != band.statements.rend();
       ++placed) {
    const StatementBody &body = scop.bodies[placed->id];
    bool onlyComputes = body.kind == StatementBody::Kind::Load ||
                        body.kind == StatementBody::Kind::Pure;
    placed->usedFrom = onlyComputes ? kMaxDepth : placed->level;
    for (const Access &access : body.accesses)
      if (onlyComputes && access.writes)
        placed->usedFrom =
            std::min(placed->usedFrom, usedFrom[*access.storage]);
    for (const Access &access : body.accesses)
      if (access.reads && access.storage)
        usedFrom[*access.storage] =
            std::min(usedFrom[*access.storage], placed->usedFrom);
  }
}

/// Where the statements outside loop `level` need it to have an iteration.
static std::vector<const Condition *> findOuterDomains(const Band &band,
                                                       unsigned level) {
  const Loop &loop = band.loops[level];
  unsigned decided = Condition(runs(loop)).depth();
  auto isUnusedIfEmpty = [&](const BandStatement &statement) {
    return statement.usedFrom > level && statement.ownDepth() >= decided;
  };
  std::vector<const Condition *> domains;
  for (const BandStatement &statement : band.statements)
    if (statement.runsOnce() && statement.level <= level &&
        !isUnusedIfEmpty(statement) &&
        (domains.empty() || !(*domains.back() == statement.domain)))
      domains.push_back(&statement.domain);
  return domains;
}

bool poly::hasOrphans(const Band &band, unsigned level, Prover &prover) {
  const Loop &loop = band.loops[level];
  std::vector<const Condition *> domains = findOuterDomains(band, level);
  if (domains.empty() ||
      std::all_of(loop.upper.begin(), loop.upper.end(), [&](const Expr &upper) {
        return alwaysExceeds(upper, band.loops, level, prover);
      }))
    return false;
  Condition outer = iterationsOf(band.loops, level);
  return std::any_of(domains.begin(), domains.end(), [&](const auto *domain) {
    return domain->isAlways() || !prover.implies(outer & *domain, runs(loop));
  });
}

static Loop widened(const Band &band, unsigned level, bool isTight,
                    Prover &prover) {
  const Loop &loop = band.loops[level];
  Condition known = iterationsOf(band.loops, level);
  auto padded = [&](const Expr &shape, const std::vector<Expr> &uppers) {
    std::vector<BoundRequirement> needs = {{uppers, &band.loops}};
    for (const Expr &lower : loop.lower)
      needs.push_back({{lower + 1}, &band.loops});
    return parametricUpperBound(shape, needs, known, prover);
  };

  auto suffices = [&](const Expr &upper) {
    std::vector<const Condition *> domains = findOuterDomains(band, level);
    return std::all_of(domains.begin(), domains.end(), [&](const auto *domain) {
      return prover.implies(known & *domain, runs({loop.lower, {upper}}));
    });
  };
  Loop wide = loop;
  bool isWasteful = false;
  for (Expr &upper : wide.upper) {
    if (alwaysExceeds(upper, band.loops, level, prover) ||
        (isTight && suffices(upper)))
      continue;
    Expr raised = padded(upper, {upper});
    Expr pad = raised - upper;
    isWasteful |= shapeOf(upper) != shapeOf(loop.lower.front()) &&
                  !(pad.isConstant() && pad.constant() <= kSmallPad);
    upper = raised;
  }
  // An upper bound cannot be a maximum, so cap the pad at the longest trip.
  if (isWasteful && 2 * countPieces(band, &Loop::upper) <= kMaxPieces)
    wide.upper.push_back(padded(loop.lower.front(), loop.upper));
  dropSlackBounds(wide.upper, /*forMaximum=*/false, known, prover);
  return wide;
}

/// Outermost first, since the iterations added to one loop can leave a loop
/// inside it empty.
Loops poly::widen(Band &band, Prover &prover, bool isTight) {
  Loops narrow;
  for (unsigned level = band.numEnclosing + 1; level < band.depth(); ++level) {
    if (!hasOrphans(band, level, prover))
      continue;
    narrow.push_back(band.loops[level]);
    band.enlarge(level, widened(band, level, isTight, prover));
  }
  return narrow;
}
