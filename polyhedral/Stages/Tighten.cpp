#include "polyhedral/Stages/Tighten.h"

#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Cost/Waste.h"
#include "polyhedral/Isl/Prover.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The bounds on one side of a loop that hold for all of `ranges`, if the
/// constant of each is loosened enough.
static std::vector<Expr> findCommonBounds(const Loops &ranges,
                                          std::vector<Expr> Loop::*side) {
  std::vector<Expr> common = ranges.front().*side;
  for (const Loop &range : ranges) {
    std::vector<Expr> own = range.*side, kept;
    dropDominated(own, /*forMaximum=*/side == &Loop::lower);
    for (const Expr &bound : common)
      for (const Expr &other : own)
        if (other.hasTermsOf(bound))
          kept.push_back((other.constant() < bound.constant()) ==
                                 (side == &Loop::lower)
                             ? other
                             : bound);
    common = std::move(kept);
  }
  return common;
}

/// The loop of `node` within the bounds that all its statements have, if they
/// have any.
static std::optional<Loop> findTightLoop(Node &node, unsigned level) {
  Loops ranges;
  node.forEachStatement([&](Statement &statement) {
    ranges.push_back(boundsIn(statement.domain, level));
  });
  std::optional<Loop> tight;
  for (auto side : {&Loop::lower, &Loop::upper}) {
    bool isLower = side == &Loop::lower;
    // Another start would move the stride.
    if (ranges.empty() || (isLower && node.loop.step != 1))
      continue;
    for (Expr &bound : findCommonBounds(ranges, side)) {
      if (!tight)
        tight = node.loop;
      ((*tight).*side).push_back(std::move(bound));
      dropDominated((*tight).*side, /*forMaximum=*/isLower);
    }
  }
  return tight;
}

bool poly::tighten(Node &root, Loops loops, const Parameters &parameters) {
  unsigned level = loops.size();
  loops.push_back(root.loop);
  bool hasChanged = false;
  if (std::optional<Loop> tight = findTightLoop(root, level)) {
    double before = estimateIterations(loops, parameters);
    loops.back() = *tight;
    hasChanged =
        estimateIterations(loops, parameters) * kToleratedGrowth <= before;
  }
  if (hasChanged) {
    root.loop = loops.back();
    Condition known = iterationsOf(root.loop, level);
    root.forEachStatement([&](Statement &statement) {
      dropPlainlyImplied(statement.domain, known);
    });
  }
  loops.back() = root.loop;
  for (Node &child : root.children)
    if (child.isLoop())
      hasChanged |= tighten(child, loops, parameters);
  return hasChanged;
}
