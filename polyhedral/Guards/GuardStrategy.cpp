#include "polyhedral/Guards/GuardStrategy.h"

#include "polyhedral/Guards/Simplify.h"
#include "polyhedral/Isl/IslSets.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

struct Plain : GuardStrategy {
  Condition choose(const GuardProblem &problem) const override {
    return problem.required;
  }
  bool sharesTests() const override { return false; }
};

struct Irredundant : GuardStrategy {
  Condition choose(const GuardProblem &problem) const override {
    return simplify(problem.required, problem.known, problem.loops,
                    problem.prover);
  }
};

struct Relaxed : Irredundant {
  Condition choose(const GuardProblem &problem) const override {
    Condition exact = Irredundant::choose(problem);
    if (problem.allowed == problem.required)
      return exact;
    Condition loose =
        simplify(problem.allowed, problem.known, problem.loops, problem.prover);
    // Extra runs cost time, so they must save a constraint.
    return loose.countConstraints() < exact.countConstraints() ? loose : exact;
  }
  bool usesMaySet() const override { return true; }
};

} // namespace

const std::vector<NamedStrategy> &poly::getGuardStrategies() {
  static const Irredundant irredundant;
  static const Plain plain;
  static const Relaxed relaxed;
  static const std::vector<NamedStrategy> strategies = {
      {"irredundant", &irredundant}, {"plain", &plain}, {"relaxed", &relaxed}};
  return strategies;
}

const GuardStrategy *poly::findGuardStrategy(std::string_view name) {
  for (const NamedStrategy &entry : getGuardStrategies())
    if (entry.name == name)
      return entry.strategy;
  return nullptr;
}

static bool staysInSpace(const Condition &guard, const isl::set &hull) {
  bool stays = true;
  auto numParameters = isl_set_dim(hull.get(), isl_dim_param);
  for (const Clause &clause : guard.clauses())
    for (const Constraint &constraint : clause.constraints)
      constraint.expr.forEachVariable([&](const Expr::Term &term) {
        stays &= term.kind == Expr::Kind::Loop || term.number < numParameters;
      });
  return stays && guard.depth() <= hull.tuple_dim();
}

static bool impliesAll(const Condition &known, const Condition &goal,
                       Prover &prover) {
  return std::all_of(
      goal.clauses().begin(), goal.clauses().end(),
      [&](const Clause &clause) { return prover.implies(known, clause); });
}

bool poly::solves(const Condition &guard, const GuardProblem &problem) {
  if (guard == problem.required) // That is how `must` was made.
    return true;
  if (!staysInSpace(guard, problem.hull))
    return false;
  const IslContext &isl = problem.prover.getIsl();
  // isl's subset test can take very long to make divisions explicit.
  if (problem.may.involves_locals() || problem.must.involves_locals() ||
      guard.countDivisions() > 0)
    return impliesAll(problem.known & problem.required, guard,
                      problem.prover) &&
           impliesAll(problem.known & guard, problem.allowed, problem.prover);
  for (unsigned k = 0; k < problem.must.n_basic_set(); ++k)
    isl.chargeSolving(problem.known.countConstraints() +
                      problem.required.countConstraints());
  isl::set chosen = restrictTo(isl, problem.hull, guard);
  return (problem.required.containsAll(guard) ||
          problem.must.is_subset(chosen)) &&
         chosen.is_subset(problem.may);
}
