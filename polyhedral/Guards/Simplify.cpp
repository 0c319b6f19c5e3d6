#include "polyhedral/Guards/Simplify.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Isl/IslSets.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The largest factor that folding may bring into a guard.
static constexpr int64_t kMaxWeight = 4;

/// Of two clauses that imply each other, the costlier one goes.
static Condition dropImplied(Condition guard, const Condition &known,
                             Prover &prover) {
  for (bool costly : {true, false})
    for (size_t k = 0; k < guard.clauses().size();) {
      const Clause &clause = guard.clauses()[k];
      bool isCostly =
          clause.isNegated || clause.constraints.front().expr.hasDivision();
      if (isCostly == costly && prover.implies(known, guard.without(k), clause))
        guard = guard.without(k);
      else
        ++k;
    }
  return guard;
}

/// In `not (a and b)`, `a` can go if it holds wherever `b` does.
static Condition shortenNegations(Condition guard, const Condition &known,
                                  Prover &prover) {
  const std::vector<Clause> clauses = guard.clauses();
  Condition shortened;
  for (size_t position = 0; position < clauses.size(); ++position) {
    Clause clause = clauses[position];
    guard = guard.without(0);
    for (size_t k = 0; clause.isNegated && k < clause.constraints.size();) {
      Clause others(clause.constraints, false);
      others.constraints.erase(others.constraints.begin() + std::ptrdiff_t(k));
      if (prover.implies(known, shortened & guard & others,
                         clause.constraints[k]))
        clause.constraints = others.constraints;
      else
        ++k;
    }
    shortened.add(clause);
  }
  return shortened;
}

namespace {

/// If `a <= 0` and `b <= 0` always hold, then `a >= 0 and b >= 0` is
/// `a + b >= 0`. If only `b <= m` holds, it is `(m + 1) * a + b >= 0`.
class Folder {
public:
  Folder(const Condition &known, const Loops &loops, Prover &prover)
      : known(known), loops(loops), prover(prover) {}

  Condition fold(const Condition &guard) {
    Expr sum;
    unsigned numFolded = 0;
    Condition rest;
    for (const Clause &clause : guard.clauses()) {
      if (std::optional<Expr> tight = asTight(clause)) {
        sum = sum + *tight;
        ++numFolded;
      } else {
        rest.add(clause);
      }
    }
    if (numFolded == 0)
      return guard;
    for (size_t k = 0; k < rest.clauses().size(); ++k)
      if (std::optional<Clause> both = foldInto(rest.clauses()[k], sum))
        return rest.without(k) & *both;
    return numFolded > 1 ? rest & atLeast(sum, 0) : guard;
  }

private:
  bool neverExceeds(const Expr &expr, int64_t limit) {
    return staysWithin(expr, loops, limit) ||
           prover.implies(known, atMost(expr, limit));
  }

  /// An `e` that is never positive, such that `clause` is `e >= 0`.
  std::optional<Expr> asTight(const Clause &clause) {
    const Constraint &constraint = clause.constraints.front();
    if (clause.isNegated)
      return std::nullopt;
    if (neverExceeds(constraint.expr, 0))
      return constraint.expr;
    if (constraint.isEquality && neverExceeds(-constraint.expr, 0))
      return -constraint.expr;
    return std::nullopt;
  }

  /// `clause and tight >= 0` as one clause, if each of its cases tests for the
  /// first or the last step of a loop.
  std::optional<Clause> foldInto(const Clause &clause,
                                 const Expr &tight) const {
    std::vector<Constraint> cases =
        clause.isNegated ? alternatives(clause) : clause.constraints;
    if (cases.size() > clause.constraints.size())
      return std::nullopt;
    for (Constraint &one : cases) {
      unsigned depth = one.expr.depth();
      if (one.isEquality || depth == 0)
        return std::nullopt;
      int64_t step = loops[depth - 1].step;
      if (step > kMaxWeight || !staysWithin(one.expr, loops, step - 1))
        return std::nullopt;
      one = atLeast(tight * step + one.expr, 0);
    }
    return Clause::anyOf(cases);
  }

  const Condition &known;
  const Loops &loops;
  Prover &prover;
};

} // namespace

Condition poly::dropRedundant(const Condition &guard, const Condition &known,
                              Prover &prover, bool mayBeEmpty) {
  if (guard.isAlways())
    return guard;
  if (mayBeEmpty && prover.areDisjoint(known, guard))
    return Condition::never();
  Condition lean = dropImplied(guard, known, prover);
  if (Condition shorter = shortenNegations(lean, known, prover);
      !(shorter == lean))
    return dropImplied(shorter, known, prover);
  return lean;
}

Condition poly::simplify(const Condition &guard, const Condition &known,
                         const Loops &loops, Prover &prover, bool mayBeEmpty) {
  Condition lean = dropRedundant(guard, known, prover, mayBeEmpty);
  if (lean.clauses().size() < 2)
    return lean;
  try {
    return Folder(known, loops, prover).fold(lean);
  } catch (const Overflow &) {
    return lean;
  }
}
