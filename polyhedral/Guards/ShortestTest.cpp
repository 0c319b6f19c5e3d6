#include "polyhedral/Guards/ShortestTest.h"
#include "polyhedral/Guards/Samples.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

using namespace polyperfect;
using namespace polyperfect::poly;
using Regions = std::vector<Condition>;

/// The search gives up past this many directions of a constraint, or this many
/// points that it must tell apart.
static constexpr double kMaxDirections = 4e5;
static constexpr size_t kMaxRejectedPoints = 64, kMaxAcceptedPoints = 256;
/// Small enough that no direction overflows.
static constexpr int64_t kMaxAtomValue = int64_t(1) << 40;
/// A point this far out refutes many unbounded directions at once.
static constexpr int64_t kFar = 1024;
/// This many steps of the inner loops take as long as one operation of isl.
static constexpr uint64_t kStepsPerOperation = 128;

Separation poly::separate(const Condition &hull, const Condition &required,
                          const Condition &allowed) {
  Separation problem{hull, {required}};
  for (const Clause &clause : allowed.clauses())
    problem.rejected.emplace_back(!clause);
  return problem;
}

static std::set<Expr> atomsOf(const Clause &clause, bool withDivisions) {
  std::set<Expr> atoms;
  auto add = [&](Expr::Term term) {
    term.coefficient = 1;
    atoms.insert(Expr(std::move(term)));
  };
  for (const Constraint &constraint : clause.constraints) {
    constraint.expr.forEachVariable(add);
    for (const Expr::Term &term : constraint.expr.terms())
      if (withDivisions)
        add(term);
  }
  return atoms;
}

/// The terms that a test may use. A variable that no chain of the hull's
/// clauses links to the regions varies on its own, so it cannot help.
static std::vector<Expr> findAtoms(const Separation &problem) {
  std::set<Expr> atoms;
  for (const Regions *regions : {&problem.accepted, &problem.rejected})
    for (const Condition &region : *regions)
      for (const Clause &clause : region.clauses())
        atoms.merge(atomsOf(clause, /*withDivisions=*/true));
  for (size_t before = 0; before != atoms.size();) {
    before = atoms.size();
    for (const Clause &clause : problem.hull.clauses())
      if (std::set<Expr> own = atomsOf(clause, /*withDivisions=*/false);
          std::any_of(own.begin(), own.end(),
                      [&](const Expr &atom) { return atoms.count(atom); }))
        atoms.merge(own);
  }
  return {atoms.begin(), atoms.end()};
}

namespace {

/// A direction is a choice of one coefficient for each atom. Those are the
/// digits of its number, shifted by the largest coefficient.
class Directions {
public:
  Directions(std::vector<Expr> atoms, int maxCoefficient)
      : atoms(std::move(atoms)), maxCoefficient(maxCoefficient) {}

  /// A sum over the atoms, for every direction, as the sums over each half.
  struct Table {
    std::vector<int64_t> low, high;
  };
  /// A direction's place in each half of a table.
  struct Index {
    uint32_t low, high;
  };

  Expr toExpr(Index direction) const {
    Expr sum;
    for (size_t k = 0; k < atoms.size(); ++k) {
      uint32_t &digits = k < atoms.size() / 2 ? direction.low : direction.high;
      sum = sum + atoms[k] * (int64_t(digits % getBase()) - maxCoefficient);
      digits /= getBase();
    }
    return sum;
  }

  /// The sum of the coefficients' magnitudes.
  Table tabulateWeights() const {
    return tabulate([](size_t, int factor) { return std::abs(factor); });
  }

  Table tabulateValues(const Witness &point) const {
    std::vector<int64_t> values;
    values.reserve(atoms.size());
    for (const Expr &atom : atoms) {
      // An atom that the point's own question lacks is free.
      Witness padded = point;
      atom.forEachVariable([&](const Expr::Term &variable) {
        auto &all = variable.kind == Expr::Kind::Loop ? padded.loops
                                                      : padded.parameters;
        all.resize(std::max<size_t>(all.size(), variable.number + 1));
      });
      values.push_back(atom.evaluate(padded.loops, padded.parameters));
      if (std::abs(values.back()) > kMaxAtomValue)
        throw SearchTooLarge();
    }
    return tabulate([&](size_t k, int factor) { return factor * values[k]; });
  }

private:
  uint32_t getBase() const { return 2 * maxCoefficient + 1; }

  template <typename Term>
  Table tabulate(Term term) const {
    Table table{{0}, {0}};
    for (size_t k = 0; k < atoms.size(); ++k) {
      std::vector<int64_t> &sums =
          k < atoms.size() / 2 ? table.low : table.high;
      std::vector<int64_t> longer;
      longer.reserve(sums.size() * getBase());
      for (int factor = -maxCoefficient; factor <= maxCoefficient; ++factor)
        for (int64_t sum : sums)
          longer.push_back(sum + term(k, factor));
      sums = std::move(longer);
    }
    return table;
  }

  std::vector<Expr> atoms;
  int maxCoefficient;
};

/// Searches for a conjunction that holds in all of `accepted` and nowhere in
/// `rejected`.
///
/// The best constraint of a direction is the tightest that holds at all
/// accepted points, so the choice of constraints is a set cover of the rejected
/// points.
class Separator {
public:
  Separator(const Directions &directions, const Regions &accepted,
            const Regions &rejected, Prover &prover)
      : directions(directions), weights(directions.tabulateWeights()),
        accepted(accepted), rejected(rejected), prover(prover) {
    for (const Condition &region : accepted)
      if (acceptedPoints.size() < kMaxFirstPoints)
        addPoint(acceptedPoints, {region}, {});
    addPoint(rejectedPoints, rejected, {});
  }

  std::optional<Clause> find(unsigned count) {
    listDirections();
    for (;;) {
      if (acceptedPoints.size() > kMaxAcceptedPoints ||
          rejectedPoints.size() > kMaxRejectedPoints)
        throw SearchTooLarge();
      Mask all = ~Mask(0) >> (kMaxRejectedPoints - rejectedPoints.size());
      updateRanges();
      // A new point never makes a constraint reject more.
      if (count == 1)
        open.erase(std::remove_if(open.begin(), open.end(),
                                  [&](const Candidate &candidate) {
                                    return candidate.rejects != all;
                                  }),
                   open.end());
      std::vector<Candidate> chosen;
      if (!cover(findBestCandidates(), all, count, chosen))
        return std::nullopt;
      if (std::optional<Clause> test = verify(chosen))
        return test;
    }
  }

private:
  static constexpr size_t kMaxFirstPoints = 8;
  /// A subset of the rejected points.
  using Mask = uint64_t;
  using Points = std::vector<Directions::Table>;

  struct Candidate {
    Directions::Index direction;
    /// Of its values at the accepted points. If they agree, it is an equality.
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    Mask rejects = 0;
  };

  static int64_t lookUp(const Directions::Table &table,
                        const Candidate &candidate) {
    return table.low[candidate.direction.low] +
           table.high[candidate.direction.high];
  }

  void charge(uint64_t steps) const {
    prover.getIsl().charge(1 + steps / kStepsPerOperation);
  }

  std::optional<Witness> findPoint(const Regions &regions,
                                   const Condition &within) const {
    for (const Condition &region : regions) {
      Witness point = prover.findPoint(region & within);
      if (point.feasibility == Feasibility::Unknown)
        throw SearchTooLarge();
      if (point.feasibility == Feasibility::Feasible)
        return point;
    }
    return std::nullopt;
  }

  bool addPoint(Points &points, const Regions &regions,
                const Condition &within) {
    std::optional<Witness> point = findPoint(regions, within);
    if (point)
      points.push_back(directions.tabulateValues(*point));
    return point.has_value();
  }

  void listDirections() {
    open.clear();
    open.reserve(weights.low.size() * weights.high.size());
    for (uint32_t high = 0; high < weights.high.size(); ++high)
      for (uint32_t low = 0; low < weights.low.size(); ++low)
        open.push_back({{low, high}});
    numAcceptedSeen = numRejectedSeen = 0;
  }

  /// Takes in the new points.
  void updateRanges() {
    uint64_t steps = 0;
    for (Candidate &candidate : open) {
      int64_t least = candidate.least;
      bool wasEquality = least == candidate.greatest;
      for (size_t k = numAcceptedSeen; k < acceptedPoints.size(); ++k) {
        int64_t value = lookUp(acceptedPoints[k], candidate);
        candidate.least = std::min(candidate.least, value);
        candidate.greatest = std::max(candidate.greatest, value);
      }
      bool isEquality = candidate.least == candidate.greatest;
      size_t first = numRejectedSeen;
      if (candidate.least != least || isEquality != wasEquality)
        candidate.rejects = first = 0;
      for (size_t k = first; k < rejectedPoints.size(); ++k) {
        int64_t value = lookUp(rejectedPoints[k], candidate);
        bool fails =
            isEquality ? value != candidate.least : value < candidate.least;
        candidate.rejects |= Mask(fails) << k;
      }
      steps += 4 + acceptedPoints.size() - numAcceptedSeen +
               rejectedPoints.size() - first;
    }
    numAcceptedSeen = acceptedPoints.size();
    numRejectedSeen = rejectedPoints.size();
    charge(steps);
  }

  /// Those that reject more than, or other points than, the rest. Of equals the
  /// lightest stays: it is right more often, and easier to read.
  std::vector<Candidate> findBestCandidates() const {
    std::unordered_map<Mask, const Candidate *> lightest;
    for (const Candidate &candidate : open) {
      const Candidate *&known = lightest[candidate.rejects];
      if (!known || lookUp(weights, candidate) < lookUp(weights, *known))
        known = &candidate;
    }
    std::vector<std::pair<int, Mask>> masks;
    masks.reserve(lightest.size());
    for (const auto &[mask, candidate] : lightest)
      masks.emplace_back(__builtin_popcountll(mask), mask);
    std::sort(masks.rbegin(), masks.rend());
    std::vector<Candidate> best;
    uint64_t steps = 4 * open.size();
    for (const auto &entry : masks) {
      steps += best.size();
      if (std::none_of(best.begin(), best.end(), [&](const Candidate &other) {
            return (entry.second & ~other.rejects) == 0;
          }))
        best.push_back(*lightest.at(entry.second));
    }
    charge(steps);
    return best;
  }

  bool cover(const std::vector<Candidate> &candidates, Mask left,
             unsigned count, std::vector<Candidate> &chosen) const {
    if (left == 0 || count == 0)
      return left == 0;
    charge(candidates.size());
    Mask latest = Mask(1) << (63 - __builtin_clzll(left));
    for (const Candidate &candidate : candidates)
      if ((candidate.rejects & latest) != 0 &&
          cover(candidates, left & ~candidate.rejects, count - 1, chosen)) {
        chosen.push_back(candidate);
        return true;
      }
    return false;
  }

  /// Whether `expr >= least` in all of `accepted`. If not, adds the point at
  /// which it is lowest, or one far out.
  bool isLowerBound(const Expr &expr, int64_t least) {
    std::optional<Witness> lowest = findPoint(accepted, below(expr, least));
    if (!lowest)
      return true;
    if (addPoint(acceptedPoints, accepted, atMost(expr, least - kFar)))
      return false;
    int64_t reached = least - 1;
    for (int64_t step = kFar / 2; step > 0; step /= 2)
      if (auto lower = findPoint(accepted, atMost(expr, reached - step))) {
        lowest = std::move(lower);
        reached -= step;
      }
    acceptedPoints.push_back(directions.tabulateValues(*lowest));
    return false;
  }

  /// The conjunction of `chosen` if that is right; or else it adds a point at
  /// which it is wrong.
  std::optional<Clause> verify(const std::vector<Candidate> &chosen) {
    Clause test({}, false);
    bool holds = true;
    for (const Candidate &candidate : chosen) {
      Expr expr = directions.toExpr(candidate.direction);
      bool isEquality = candidate.least == candidate.greatest;
      holds &= isLowerBound(expr, candidate.least);
      holds &= !isEquality || isLowerBound(-expr, -candidate.least);
      test.constraints.push_back(
          (isEquality ? equal : atLeast)(expr, candidate.least));
    }
    if (!holds || addPoint(rejectedPoints, rejected, test))
      return std::nullopt;
    return test;
  }

  const Directions &directions;
  Directions::Table weights;
  const Regions &accepted, &rejected;
  Prover &prover;
  Points acceptedPoints, rejectedPoints;
  size_t numAcceptedSeen = 0, numRejectedSeen = 0;
  std::vector<Candidate> open;
};

} // namespace

/// Each region within `hull`, without those that are then empty.
static Regions withinHull(const Regions &regions, const Condition &hull,
                          Prover &prover) {
  Regions parts;
  for (const Condition &region : regions) {
    Condition part = hull & region;
    Feasibility feasibility = prover.findPoint(part).feasibility;
    if (feasibility == Feasibility::Unknown)
      throw SearchTooLarge();
    if (feasibility == Feasibility::Feasible)
      parts.push_back(std::move(part));
  }
  return parts;
}

static void searchTests(const Separation &problem, unsigned limit,
                        unsigned maxCoefficient, Prover &prover,
                        ShortestTest &result) {
  Regions accepted = withinHull(problem.accepted, problem.hull, prover);
  Regions rejected = withinHull(problem.rejected, problem.hull, prover);
  if (accepted.empty() || rejected.empty()) {
    result.test = accepted.empty() ? Condition::never() : Condition();
    return;
  }
  if (limit < 2)
    return;
  std::vector<Expr> atoms = findAtoms(problem);
  while (std::pow(2.0 * maxCoefficient + 1, atoms.size()) > kMaxDirections)
    --maxCoefficient;
  if (maxCoefficient == 0)
    throw SearchTooLarge();
  result.maxCoefficient = maxCoefficient;
  Directions directions(std::move(atoms), int(maxCoefficient));
  Separator direct(directions, accepted, rejected, prover);
  Separator negated(directions, rejected, accepted, prover);
  for (unsigned count = 1; count < limit; ++count)
    for (Separator *separator : {&direct, &negated})
      if (std::optional<Clause> test = separator->find(count)) {
        result.test = separator == &direct ? *test : !*test;
        return;
      }
}

ShortestTest poly::findShortestTest(const Separation &problem, unsigned limit,
                                    unsigned maxCoefficient, Prover &prover) {
  ShortestTest result;
  if (limit == 0)
    return result;
  result.isSettled = trySearch(prover, [&] {
    searchTests(problem, limit, maxCoefficient, prover, result);
  });
  return result;
}
