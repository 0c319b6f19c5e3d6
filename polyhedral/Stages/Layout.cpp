#include "polyhedral/Stages/Layout.h"

#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Hull.h"
#include "polyhedral/Stages/Merge.h"
#include "polyhedral/Stages/Relax.h"

#include <algorithm>
#include <tuple>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

/// One end of a loop's range.
enum class End : uint8_t { Neither, First, Last };

/// Whether `other` runs before all of the loop at `level`, or after all of it,
/// in the same iteration of the loops around it.
static bool standsAt(End end, unsigned level, const BandStatement &other) {
  return other.level <= level && other.isEpilogue == (end == End::Last);
}

/// Moves the statement at `from` past the loops below it, to `end`, unless it
/// conflicts with a statement that could then run on its other side.
static bool moveStatement(Band &band, size_t from, End end,
                          Dependences &dependences) {
  std::vector<BandStatement> &all = band.statements;
  unsigned level = all[from].level;
  End origin = end == End::Last ? End::First : End::Last;
  auto isAhead = [&](size_t a, size_t b) {
    return end == End::Last ? a > b : a < b;
  };
  size_t to = from, step = end == End::Last ? 1 : SIZE_MAX;
  while (to + step < all.size() && !standsAt(end, level, all[to + step]))
    to += step;

  StatementInstances own(all[from], band.loops, level);
  for (size_t k = 0; k < all.size(); ++k) {
    const BandStatement &other = all[k];
    bool keepsSide = (isAhead(from, k) && standsAt(origin, level, other)) ||
                     (isAhead(k, to) && standsAt(end, level, other));
    if (k == from || (keepsSide && other.placement != Placement::Repeated))
      continue;
    // One that is repeated needs its operands in every iteration.
    if (dependences.mayConflict(
            StatementInstances(other, band.loops, other.level), own,
            std::min(level, other.level),
            keepsSide ? ConflictKind::ReadOverwritten : ConflictKind::Any))
      return false;
  }
  BandStatement moved = std::move(all[from]);
  moved.isEpilogue = end == End::Last;
  all.erase(all.begin() + std::ptrdiff_t(from));
  all.insert(all.begin() + std::ptrdiff_t(to), std::move(moved));
  return true;
}

/// Moves to `end` of the loop at `level` what it can from the other end, the
/// nearest statement first. Returns whether any moved.
static bool moveStatements(Band &band, unsigned level, End end,
                           Dependences &dependences) {
  bool hasMoved = false;
  size_t count = band.statements.size();
  for (size_t k = 0; k < count; ++k) {
    size_t from = end == End::Last ? count - 1 - k : k;
    const BandStatement &statement = band.statements[from];
    if (statement.runsOnce() && statement.level == level &&
        !standsAt(end, level, statement))
      hasMoved |= moveStatement(band, from, end, dependences);
  }
  return hasMoved;
}

/// Adds an iteration at `end` of the loop at `level`, if a statement runs there
/// that is outside the loop.
static bool addIteration(Band &band, unsigned level, End end) {
  if (std::none_of(band.statements.begin(), band.statements.end(),
                   [&](const BandStatement &statement) {
                     return statement.runsOnce() &&
                            standsAt(end, level, statement);
                   }))
    return false;
  Loop larger = band.loops[level];
  for (Expr &bound : end == End::First ? larger.lower : larger.upper)
    bound = end == End::First ? bound - larger.step : bound + larger.step;
  band.enlarge(level, std::move(larger));
  return true;
}

namespace {

/// Tries each choice for one loop at a time, and keeps those that help, until
/// none does.
class LayoutSearch {
public:
  LayoutSearch(Band &best, const Request &request, bool hasInputLoops,
               Dependences &dependences, const Prover &outer)
      : best(best), request(request), hasInputLoops(hasInputLoops),
        dependences(dependences), parameters(outer.getParameters()),
        prover(outer.withFacts({}), parameters, request.maxOperations) {}

  LayoutChanges run() {
    prover.getIsl().withinBudget([&] {
      least = price(best, changes);
      for (std::optional<Price> before; least != before;) {
        before = least;
        improveWhole();
        for (unsigned level = best.depth(); --level > best.numEnclosing;)
          improveAt(level);
      }
    });
    return changes;
  }

private:
  /// The cost of the guards; then their constraints, the statements and the
  /// iterations.
  using Price = std::tuple<double, unsigned, size_t, double>;

  /// Nothing if it cannot be made perfect as the options ask.
  std::optional<Price> price(Band band, LayoutChanges made) try {
    prover.getIsl().charge(band.statements.size() * band.depth());
    const Scop &scop = dependences.getScop();
    std::vector<bool> mayRunAgain = findIdempotent(band, dependences);
    if (!makeHull(band, request, hasInputLoops, prover, made.isTight).empty() &&
        request.emptyLoops == EmptyLoops::Keep)
      return std::nullopt;
    PerfectNest perfect = embed(std::move(band), scop, mayRunAgain);
    if (made.merges && !mergeEqualBlocks(perfect, scop, prover))
      return std::nullopt;
    size_t size = 0;
    perfect.forEachStatement([&](const Statement &) { ++size; });
    double iterations = request.guards.hasCoarseLayout
                            ? 0
                            : estimateIterations(perfect.loops, parameters);
    auto [cost, constraints] =
        quoteGuards(std::move(perfect), scop, request, prover);
    return Price(cost, constraints, size, iterations);
  } catch (const Refusal &) {
    return std::nullopt;
  } catch (const Overflow &) {
    return std::nullopt;
  }

  void consider(const Band &band, LayoutChanges made) {
    std::optional<Price> own = price(band, made);
    if (!own || *own >= *least)
      return;
    least = own;
    best = band;
    changes = made;
  }

  bool mayImprove() const { return least && std::get<1>(*least) > 0; }

  void improveWhole() {
    if (request.guards.hasCoarseLayout)
      return;
    for (bool LayoutChanges::*choice :
         {&LayoutChanges::isTight, &LayoutChanges::merges})
      if (LayoutChanges made = changes;
          mayImprove() && !std::exchange(made.*choice, true))
        consider(Band(best), made);
  }

  void improveAt(unsigned level) {
    if (!mayImprove())
      return;
    bool mayPad = request.emptyLoops == EmptyLoops::Widen ||
                  request.emptyLoops == EmptyLoops::Split;
    // Area does not see that the pad of an outer loop is a whole row.
    if (request.guardCost == GuardCost::Area && !request.guards.hasCoarseLayout)
      mayPad &= level + 1 == best.depth();
    const Band start = best;
    const LayoutChanges before = changes;
    // A pad costs iterations, so it comes last and loses a tie.
    for (End pad : {End::Neither, End::Last, End::First})
      for (End side : {End::Neither, End::Last, End::First}) {
        Band band = start;
        bool moves = side != End::Neither, pads = pad != End::Neither;
        if ((moves || pads) &&
            (!moves || moveStatements(band, level, side, dependences)) &&
            (!pads || (mayPad && addIteration(band, level, pad))))
          consider(band, {before.hasMoved || moves, before.hasPadded || pads,
                          before.isTight, before.merges});
      }
  }

  Band &best;
  const Request &request;
  bool hasInputLoops;
  Dependences &dependences;
  /// A copy, so that the plan keeps no parameter of a layout that lost.
  Parameters parameters;
  Prover prover;
  std::optional<Price> least;
  LayoutChanges changes;
};

} // namespace

LayoutChanges poly::chooseLayout(Band &band, const Request &request,
                                 bool hasInputLoops, Dependences &dependences,
                                 const Prover &prover) {
  if (!request.guards.searches())
    return {};
  return LayoutSearch(band, request, hasInputLoops, dependences, prover).run();
}
