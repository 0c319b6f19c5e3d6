#include "polyhedral/Stages/Concatenate.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

/// How many of the siblings' bounds are tried as the shape of a shared bound.
static constexpr size_t kMaxShapes = 5;
/// A second upper bound makes "last" a disjunction, so it must save this much.
static constexpr double kGainOfSecondBound = 1.1;
static constexpr int64_t kMaxTilesSpanned = 4, kMaxTile = 1 << 20;

namespace {

/// A child loop of a fork, already a band, and the statements right before it.
struct Sibling {
  std::vector<BandStatement> before;
  Band band;
};

/// Joins the siblings of one fork, whose own loops are at `level`.
///
/// Each sibling's loops are first rewritten in the shared counters. They then
/// say exactly which shared iterations are that sibling's, so they give both
/// what a shared bound must cover and the sibling's guard.
class Junction {
public:
  Junction(std::vector<Sibling> &siblings, const Loops &outer, Prover &prover)
      : siblings(siblings), shared(outer), level(outer.size()), prover(prover),
        parameters(prover.getParameters()) {
    for (const Sibling &sibling : siblings)
      depth = std::max(depth, sibling.band.depth());
    for (unsigned own = 0; own < level; ++own)
      if (auto tile = findTile(shared, own, &Loop::lower))
        tileLength = std::max(tileLength, std::min(tile->first, kMaxTile));
  }

  /// Returns the shared loops; the siblings' statements are then inside them.
  Loops join(std::optional<Loop> &padded) {
    align();
    lineUp(padded);
    for (unsigned inner = level + 1; inner < depth; ++inner)
      overlay(inner);
    for (Sibling &sibling : siblings)
      for (unsigned inner = level; inner < sibling.band.depth(); ++inner)
        sibling.band.enlarge(inner, shared[inner]);
    return shared;
  }

private:
  /// Inside a tile, keeps those of `bounds` that stay within a few tiles of
  /// `start`, if any do. At the nominal sizes, the end of the array is as near.
  void preferShort(std::vector<Expr> &bounds, const Expr &start) const {
    std::vector<Expr> kept;
    for (const Expr &bound : bounds)
      if (tileLength > 0 &&
          staysWithin(bound - start, shared, kMaxTilesSpanned * tileLength))
        kept.push_back(bound);
    if (!kept.empty())
      bounds = std::move(kept);
  }

  /// The mean trip count of each of the sibling's own loops.
  std::vector<double> meanTrips(const Band &band) const {
    std::vector<double> trips;
    double outer = estimateIterations(band.outermost(level), parameters);
    for (unsigned count = level + 1; count <= band.depth(); ++count) {
      double all = estimateIterations(band.outermost(count), parameters);
      trips.push_back(all / outer);
      outer = all;
    }
    return trips;
  }

  /// Moves each shallower sibling down to where it adds the fewest iterations.
  void align() {
    std::vector<Band *> bands;
    for (unsigned deepest = depth; deepest > level; --deepest)
      for (Sibling &sibling : siblings)
        if (sibling.band.depth() == deepest)
          bands.push_back(&sibling.band);
    if (bands.back()->depth() == depth)
      return;
    std::vector<double> box(depth - level, 1);
    box[0] = 0;
    for (Band *band : bands) {
      std::vector<double> trips = meanTrips(*band), bestBox;
      unsigned bestShift = 0;
      double bestVolume = 0;
      for (unsigned shift = 0; shift + band->depth() <= depth; ++shift) {
        std::vector<double> grown = box;
        grown[0] += shift == 0 ? trips[0] : 1;
        for (unsigned k = shift == 0; k < trips.size(); ++k)
          grown[k + shift] = std::max(grown[k + shift], trips[k]);
        double volume = 1;
        for (double side : grown)
          volume *= side;
        if (shift == 0 || volume <= bestVolume)
          std::tie(bestShift, bestVolume, bestBox) =
              std::tie(shift, volume, grown);
      }
      box = bestBox;
      band->insertUnitLoops(level, bestShift);
    }
  }

  /// One extent that is at least `least` and has room for all of `loop`.
  Expr extentFor(const Loop &loop, int64_t least, const Condition &known) {
    std::vector<Expr> trips, extents;
    trips.reserve(loop.upper.size());
    for (const Expr &upper : loop.upper)
      trips.push_back(upper - loop.lower.front());
    std::vector<BoundRequirement> needs = {{trips, &shared},
                                           {{least}, &shared}};
    for (const Expr &trip : trips)
      if (staysWithin(-trip, shared, -least) ||
          prover.implies(known, atLeast(trip, least)))
        extents.push_back(trip);
      else
        extents.push_back(parametricUpperBound(trip, needs, known, prover));
    // A tile's size beats the distance to the end, though small sizes hide
    // that.
    for (const Expr &extent : extents)
      for (unsigned outer = 0; outer < level; ++outer)
        if (extent.isConstant() && loop.lower.front().usesLoop(outer) &&
            shared[outer].step > 1 && extent.constant() <= shared[outer].step)
          return extent;
    if (extents != trips)
      extents.push_back(parametricUpperBound(0, needs, known, prover));
    preferShort(extents, 0);
    Loops loops = shared;
    loops.push_back({{0}, {}});
    return cheapestBound(loops, extents, &Loop::upper, parameters);
  }

  /// Gives the siblings consecutive ranges of the loop at `level`.
  void lineUp(std::optional<Loop> &padded) {
    Condition known = iterationsOf(shared);
    Loop joined;
    Expr counter = Expr::loop(level), start;
    for (Sibling &sibling : siblings) {
      Band &band = sibling.band;
      keepOneBound(band, level, &Loop::lower, parameters);
      Loop &loop = band.loops[level];
      if (joined.lower.empty()) {
        start = loop.step == 1 ? loop.lower.front() : 0;
        joined.lower = {start};
      }
      auto tile = loop.step == 1 ? findTile(band.loops, level, &Loop::lower)
                                 : std::nullopt;
      band.rebase(level, start);

      // What stands between two siblings runs where the second one starts.
      bool needsIteration = false;
      for (BandStatement &statement : sibling.before) {
        if (&sibling == &siblings.front() || !statement.runsOnce())
          continue;
        needsIteration = true;
        statement.level = level + 1;
        statement.domain.add(
            Clause({atLeast(counter, start), atMost(counter, start)}, false));
      }
      if (needsIteration && !padded && !prover.implies(known, runs(loop)))
        padded = loop;
      if (tile)
        tileLength = std::max(tileLength, std::min(tile->first, kMaxTile));
      start = start + (tile ? Expr(tile->first)
                            : extentFor(loop, needsIteration, known));
      joined.sources.insert(joined.sources.end(), loop.sources.begin(),
                            loop.sources.end());
    }
    joined.upper = {start};
    shared.push_back(std::move(joined));
  }

  /// Makes one loop at `inner` that has room for each sibling's loop there.
  void overlay(unsigned inner) {
    std::vector<Band *> bands;
    std::vector<unsigned> sources;
    for (Sibling &sibling : siblings)
      if (sibling.band.depth() > inner) {
        bands.push_back(&sibling.band);
        const Loop &loop = sibling.band.loops[inner];
        sources.insert(sources.end(), loop.sources.begin(), loop.sources.end());
      }
    Loop loop = bands.front()->loops[inner];
    bool isCommon = std::all_of(bands.begin(), bands.end(), [&](Band *one) {
      return one->loops[inner].hasSameRange(loop);
    });
    // A bound that varies may grow large in the range of a shallower sibling.
    bool isInvariant = Condition(runs(loop)).depth() <= level;
    if (!isCommon || !(isInvariant || bands.size() == siblings.size()))
      loop = makeRoom(bands, inner);
    loop.sources = std::move(sources);
    shared.push_back(std::move(loop));
  }

  Loop makeRoom(const std::vector<Band *> &bands, unsigned inner) {
    for (Band *band : bands)
      keepOneBound(*band, inner, &Loop::lower, parameters);
    Expr start = bands.front()->loops[inner].lower.front();
    for (Band *band : bands)
      if (const Loop &own = band->loops[inner];
          own.step != 1 || own.lower.front() != start)
        start = 0;

    std::vector<BoundRequirement> needs;
    std::vector<Expr> shapes = {shapeOf(start)};
    for (Band *band : bands) {
      band->rebase(inner, start);
      needs.push_back({band->loops[inner].upper, &band->loops});
      for (const Expr &upper : band->loops[inner].upper)
        if (Expr shape = shapeOf(upper);
            shapes.size() < kMaxShapes &&
            std::find(shapes.begin(), shapes.end(), shape) == shapes.end())
          shapes.push_back(shape);
    }
    Condition known = iterationsOf(shared, level);
    std::vector<Expr> bounds;
    bounds.reserve(shapes.size());
    for (const Expr &shape : shapes)
      bounds.push_back(parametricUpperBound(shape, needs, known, prover));
    preferShort(bounds, start);
    return tightestLoop(start, bounds);
  }

  /// A loop with the best one or two of `bounds`, each of which would do.
  Loop tightestLoop(const Expr &start, const std::vector<Expr> &bounds) const {
    Loops loops = shared;
    loops.push_back({{start}, {}});
    Expr best = cheapestBound(loops, bounds, &Loop::upper, parameters);
    Loop result{{start}, {best}};
    if (bounds.size() == 1)
      return result;
    loops.back() = result;
    double toBeat = estimateIterations(loops, parameters) / kGainOfSecondBound;
    for (const Expr &second : bounds) {
      loops.back().upper = {best, second};
      if (double count = estimateIterations(loops, parameters); count < toBeat)
        std::tie(toBeat, result) = std::tie(count, loops.back());
    }
    return result;
  }

  std::vector<Sibling> &siblings;
  Loops shared;
  unsigned level, depth = 0;
  /// Of the longest tile among the shared loops; 0 if there is none.
  int64_t tileLength = 0;
  Prover &prover;
  Parameters &parameters;
};

} // namespace

static Band toBand(const Node &loop, Loops loops, Prover &prover,
                   std::optional<Loop> &padded) {
  loops.push_back(loop.loop);
  std::vector<Sibling> siblings;
  std::vector<BandStatement> pending;
  for (const Node &child : loop.children) {
    if (child.isLoop())
      siblings.push_back(
          {std::exchange(pending, {}), toBand(child, loops, prover, padded)});
    else
      pending.push_back({child.statement, unsigned(loops.size())});
  }

  Band band;
  if (siblings.size() > 1)
    band.loops = Junction(siblings, loops, prover).join(padded);
  else
    band.loops = siblings.empty() ? loops : siblings.front().band.loops;
  for (Sibling &sibling : siblings)
    for (auto *part : {&sibling.before, &sibling.band.statements})
      std::move(part->begin(), part->end(),
                std::back_inserter(band.statements));
  for (BandStatement &statement : pending) {
    statement.isEpilogue = !siblings.empty();
    band.statements.push_back(std::move(statement));
  }
  return band;
}

Concatenation poly::concatenate(const Node &root, const Loops &enclosing,
                                Prover &prover) {
  Concatenation result;
  result.band = toBand(root, enclosing, prover, result.padded);
  result.band.numEnclosing = enclosing.size();
  return result;
}
