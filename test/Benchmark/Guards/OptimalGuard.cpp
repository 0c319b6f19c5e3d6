#include "OptimalGuard.h"

#include "polyhedral/Isl/IslSets.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <set>
#include <unordered_map>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr double kMaxDirections = 4e5;
static constexpr size_t kMaxPoints = 128;
static constexpr uint64_t kMaxCoverSteps = 20'000'000;
static constexpr uint64_t kMaxOperations = 5'000'000;
/// Small enough that no direction overflows.
static constexpr int64_t kMaxValue = int64_t(1) << 40;
/// A point this far out refutes many unbounded directions at once.
static constexpr int64_t kFar = 1000;

/// The terms that a guard may use. Those that no chain of the hull's clauses
/// links to the statement's vary on their own, so they cannot help.
static std::vector<Expr> findAtoms(const GuardSearch &search) {
  auto atomsOf = [](const Clause &clause, bool withDivisions) {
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
  };
  std::set<Expr> atoms;
  for (const Condition *condition : {&search.required, &search.allowed})
    for (const Clause &clause : condition->clauses())
      atoms.merge(atomsOf(clause, /*withDivisions=*/true));
  for (size_t before = 0; before != atoms.size();) {
    before = atoms.size();
    for (const Clause &clause : search.hull.clauses())
      if (std::set<Expr> own = atomsOf(clause, /*withDivisions=*/false);
          std::any_of(own.begin(), own.end(),
                      [&](const Expr &atom) { return atoms.count(atom); }))
        atoms.merge(own);
  }
  return {atoms.begin(), atoms.end()};
}

namespace {

struct TooLarge {};

/// The values of the atoms.
using Point = std::vector<int64_t>;
/// A subset of the points to be rejected.
using Mask = std::bitset<kMaxPoints>;

/// Searches for a conjunction that holds in all of `accepted` and nowhere in
/// `rejected`. Both are `[p0, ...] -> { [i0, ...] }`.
///
/// A direction is a choice of coefficients. Its best constraint is the tightest
/// that holds at all accepted points, so the choice of constraints is a set
/// cover of the rejected ones.
class Separator {
public:
  Separator(const IslContext &isl, const GuardSearch &search,
            const isl::set &accepted, const isl::set &rejected)
      : isl(isl), atoms(findAtoms(search)),
        maxCoefficient(search.maxCoefficient), accepted(accepted),
        rejected(rejected) {
    double count = std::pow(2 * maxCoefficient + 1, atoms.size());
    if (count > kMaxDirections)
      throw TooLarge();
    least.assign(size_t(count), INT64_MAX);
    weights = sumOverAtoms([](size_t, int factor) { return std::abs(factor); });
    accept(accepted);
    rejectedPoints.push_back(sample(rejected));
  }

  std::optional<std::vector<Constraint>> find(unsigned count) {
    for (;;) {
      std::vector<Candidate> chosen;
      Mask all = ~Mask() >> (kMaxPoints - rejectedPoints.size());
      if (!parametricUpperBound(findCandidates(), all, count, chosen))
        return std::nullopt;
      std::vector<Constraint> constraints;
      bool holds = true;
      for (const Candidate &candidate : chosen) {
        holds &= tighten(candidate.direction);
        if (candidate.isEquality)
          holds &= tighten(opposite(candidate.direction));
        constraints.push_back((candidate.isEquality ? equal : atLeast)(
            exprOf(candidate.direction), least[candidate.direction]));
      }
      if (!holds)
        continue;
      isl::set missed = restrictTo(isl, rejected, Clause(constraints, false));
      if (missed.is_empty())
        return constraints;
      rejectedPoints.push_back(sample(missed));
    }
  }

private:
  struct Candidate {
    size_t direction;
    bool isEquality;
    Mask rejects;
  };

  /// The digits of a direction's number are its coefficients, shifted.
  Expr exprOf(size_t direction) const {
    Expr sum;
    size_t base = 2 * maxCoefficient + 1;
    for (const Expr &atom : atoms) {
      sum = sum + atom * (int64_t(direction % base) - maxCoefficient);
      direction /= base;
    }
    return sum;
  }

  size_t opposite(size_t direction) const {
    return least.size() - 1 - direction;
  }

  /// For each direction, the sum of `term(atom's position, coefficient)`.
  template <typename Term>
  std::vector<int64_t> sumOverAtoms(Term term) const {
    std::vector<int64_t> sums = {0};
    for (size_t k = 0; k < atoms.size(); ++k) {
      std::vector<int64_t> longer;
      longer.reserve(sums.size() * (2 * maxCoefficient + 1));
      for (int factor = -maxCoefficient; factor <= maxCoefficient; ++factor)
        for (int64_t sum : sums)
          longer.push_back(sum + term(k, factor));
      sums = std::move(longer);
    }
    return sums;
  }

  std::vector<int64_t> directionsAt(const Point &point) const {
    return sumOverAtoms(
        [&](size_t k, int factor) { return factor * point[k]; });
  }

  Point sample(const isl::set &set) {
    if (++numPoints > kMaxPoints)
      throw TooLarge();
    isl::point point = set.sample_point();
    Point values;
    for (const Expr &atom : atoms) {
      isl::val value = toAff(isl, set.space(), atom).eval(point);
      if (value.abs().gt(kMaxValue))
        throw TooLarge();
      values.push_back(value.num_si());
    }
    return values;
  }

  void accept(const isl::set &set) {
    std::vector<int64_t> values = directionsAt(sample(set));
    for (size_t direction = 0; direction < least.size(); ++direction)
      least[direction] = std::min(least[direction], values[direction]);
  }

  /// Whether the least value of `direction` at the accepted points is its true
  /// one. If not, adds the point that has it, or one far out.
  bool tighten(size_t direction) {
    Expr expr = exprOf(direction);
    isl::val minimum = accepted.min_val(toAff(isl, accepted.space(), expr));
    if (minimum.eq(least[direction]))
      return true;
    accept(
        restrictTo(isl, accepted,
                   atMost(expr, minimum.is_int() ? minimum.num_si()
                                                 : least[direction] - kFar)));
    return false;
  }

  /// The constraints that reject more than, or other points than, the rest.
  std::vector<Candidate> findCandidates() const {
    std::vector<Mask> under(least.size());
    for (size_t k = 0; k < rejectedPoints.size(); ++k) {
      std::vector<int64_t> values = directionsAt(rejectedPoints[k]);
      for (size_t direction = 0; direction < least.size(); ++direction)
        under[direction][k] = values[direction] < least[direction];
    }

    std::unordered_map<Mask, size_t> seen;
    std::vector<Candidate> all;
    for (size_t direction = 0; direction < least.size(); ++direction) {
      size_t other = opposite(direction);
      bool isEquality = least[direction] == -least[other];
      Candidate candidate{direction, isEquality,
                          under[direction] | (isEquality ? under[other] : 0)};
      auto [entry, isNew] = seen.try_emplace(candidate.rejects, all.size());
      if (isNew)
        all.push_back(candidate);
      else if (weights[direction] < weights[all[entry->second].direction])
        all[entry->second] = candidate;
    }
    std::sort(all.begin(), all.end(), [](const auto &a, const auto &b) {
      return std::pair(a.rejects.count(), a.direction) >
             std::pair(b.rejects.count(), b.direction);
    });
    std::vector<Candidate> best;
    for (const Candidate &candidate : all)
      if (std::none_of(best.begin(), best.end(), [&](const Candidate &other) {
            return (candidate.rejects & ~other.rejects).none();
          }))
        best.push_back(candidate);
    return best;
  }

  bool parametricUpperBound(const std::vector<Candidate> &candidates,
                            const Mask &open, unsigned count,
                            std::vector<Candidate> &chosen) {
    if (open.none() || count == 0)
      return open.none();
    size_t point = kMaxPoints - 1;
    while (!open[point])
      --point;
    for (const Candidate &candidate : candidates) {
      if (++numCoverSteps > kMaxCoverSteps)
        throw TooLarge();
      if (candidate.rejects[point] &&
          parametricUpperBound(candidates, open & ~candidate.rejects, count - 1,
                               chosen)) {
        chosen.push_back(candidate);
        return true;
      }
    }
    return false;
  }

  const IslContext &isl;
  std::vector<Expr> atoms;
  int maxCoefficient;
  isl::set accepted, rejected;
  /// For each direction, its least value at the accepted points.
  std::vector<int64_t> least;
  /// The sum of its coefficients' magnitudes. Light guesses are right more
  /// often, and easier to read.
  std::vector<int64_t> weights;
  std::vector<Point> rejectedPoints;
  size_t numPoints = 0;
  uint64_t numCoverSteps = 0;
};

} // namespace

static std::optional<Condition> findGuard(const GuardSearch &search,
                                          unsigned limit) {
  IslContext isl(kMaxOperations);
  isl::set hull = toSet(
      isl, makeSpace(isl, search.numParameters, search.numLoops), search.hull);
  isl::set must = restrictTo(isl, hull, search.required);
  isl::set mustNot = hull.subtract(restrictTo(isl, hull, search.allowed));
  if (must.is_empty())
    return Condition::never();
  if (mustNot.is_empty())
    return Condition();
  if (limit < 2)
    return std::nullopt;
  Separator direct(isl, search, must, mustNot);
  Separator negated(isl, search, mustNot, must);
  for (unsigned count = 1; count < limit; ++count)
    for (Separator *separator : {&direct, &negated})
      if (auto constraints = separator->find(count))
        return Clause(*constraints, separator == &negated);
  return std::nullopt;
}

SearchResult poly::findOptimalGuard(const GuardSearch &search, unsigned limit) {
  try {
    return {true, limit == 0 ? std::nullopt : findGuard(search, limit)};
  } catch (const TooLarge &) {
    return {false};
  } catch (const isl::exception &) {
    return {false};
  } catch (const Overflow &) {
    return {false};
  }
}
