#include "polyhedral/Isl/Prover.h"

#include "polyhedral/Affine/Fingerprint.h"
#include "polyhedral/Isl/IslSets.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;
using Clauses = std::vector<const Clause *>;

/// One question may take this part of the budget.
static constexpr uint64_t kQuestionsPerBudget = 128;
/// After this many that it could not answer, a prover gives up.
static constexpr uint64_t kHardQuestionsPerBudget = 8;

Prover::Prover(Condition context, Parameters &parameters,
               uint64_t maxOperations)
    : isl(maxOperations),
      perQuestion(maxOperations / kQuestionsPerBudget + (maxOperations != 0)),
      context(std::move(context)), parameters(parameters) {}

bool poly::plainlyImplies(const Condition &known, const Clause &goal) {
  if (goal.isNegated)
    return known.contains(goal);
  auto isImplied = [&](const Constraint &wanted) {
    return std::any_of(
        known.clauses().begin(), known.clauses().end(), [&](const Clause &has) {
          const Constraint &given = has.constraints.front();
          if (has.isNegated || wanted.isEquality)
            return !has.isNegated && given == wanted;
          return given.expr.constant() <= wanted.expr.constant() &&
                 given.expr.hasTermsOf(wanted.expr);
        });
  };
  return std::all_of(goal.constraints.begin(), goal.constraints.end(),
                     isImplied);
}

Condition Prover::withFacts(const Condition &condition) const {
  return condition & context & parameters.factsFor(condition);
}

bool Prover::implies(const Condition &known, const Clause &goal) {
  isl.charge(1 + known.clauses().size() / 8);
  if (plainlyImplies(known, goal))
    return true;
  if (goal.isNegated)
    return isEmpty(known & !goal);
  return std::all_of(goal.constraints.begin(), goal.constraints.end(),
                     [&](const Constraint &constraint) {
                       return isEmpty(known & !Clause(constraint));
                     });
}

static size_t numberOf(const Expr::Term &variable) {
  return 2 * variable.number + (variable.kind == Expr::Kind::Loop);
}

enum Direction : uint8_t { Up = 1, Down = 2, Both = Up | Down };

/// Calls `visit` with each variable and the way in which moving it raises
/// `expr` without limit; `Both` if there may be none.
template <typename Visit>
static void forEachDirection(const Expr &expr, Direction way, Visit &visit) {
  for (const Expr::Term &term : expr.terms()) {
    Direction own = term.kind == Expr::Kind::Mod || way == Both ? Both
                    : (term.coefficient > 0) == (way == Up)     ? Up
                                                                : Down;
    if (term.dividend)
      forEachDirection(*term.dividend, own, visit);
    else
      visit(numberOf(term), own);
  }
}

template <typename Visit>
static void forEachDirection(const Clause &clause, Visit visit) {
  for (const Constraint &constraint : clause.constraints)
    forEachDirection(constraint.expr,
                     constraint.isEquality ? Both
                     : clause.isNegated    ? Down
                                           : Up,
                     visit);
}

/// A variable that is bounded on one side only can move until all its clauses
/// hold, so they do not matter. Sizes are such, and then the counters below
/// them.
static void dropSatisfiable(Clauses &clauses) {
  std::vector<uint8_t> ways;
  for (size_t before = 0; before != clauses.size();) {
    before = clauses.size();
    ways.clear();
    for (const Clause *clause : clauses)
      forEachDirection(*clause, [&](size_t variable, Direction way) {
        ways.resize(std::max(ways.size(), variable + 1));
        ways[variable] |= way;
      });
    auto isSatisfiable = [&](const Clause *clause) {
      bool isFree = false;
      forEachDirection(*clause, [&](size_t variable, Direction) {
        isFree |= ways[variable] != Both;
      });
      return isFree;
    };
    clauses.erase(std::remove_if(clauses.begin(), clauses.end(), isSatisfiable),
                  clauses.end());
  }
}

/// Parts `clauses` into groups that have no variable in common.
static std::vector<Clauses> independentGroups(const Clauses &clauses) {
  std::vector<size_t> leaders(clauses.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  auto leaderOf = [&](size_t k) {
    while (leaders[k] != k)
      k = leaders[k] = leaders[leaders[k]];
    return k;
  };
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> firstUser;
  size_t current = 0;
  std::function<void(const Expr::Term &)> join = [&](const Expr::Term &term) {
    size_t variable = numberOf(term);
    firstUser.resize(std::max(firstUser.size(), variable + 1), kNone);
    if (firstUser[variable] == kNone)
      firstUser[variable] = current;
    leaders[leaderOf(current)] = leaderOf(firstUser[variable]);
  };
  for (; current < clauses.size(); ++current)
    for (const Constraint &constraint : clauses[current]->constraints)
      constraint.expr.forEachVariable(join);

  std::vector<Clauses> groups(clauses.size());
  for (size_t k = 0; k < clauses.size(); ++k)
    groups[leaderOf(k)].push_back(clauses[k]);
  return groups;
}

/// A conjunction is empty if one of its independent parts is. The parts are
/// small and recur from question to question.
bool Prover::isEmpty(const Condition &condition) {
  if (condition.isNever() || context.isNever())
    return true;
  Condition facts = parameters.factsFor(condition);
  Clauses clauses;
  for (const Condition *part :
       {&condition, &std::as_const(context), &std::as_const(facts)})
    for (const Clause &clause : part->clauses())
      clauses.push_back(&clause);
  isl.charge(clauses.size() + clauses.size() * clauses.size() / 64);
  dropSatisfiable(clauses);
  std::vector<Clauses> groups = independentGroups(clauses);
  return std::any_of(groups.begin(), groups.end(), [&](const Clauses &group) {
    return !group.empty() && isGroupEmpty(group);
  });
}

bool Prover::isGroupEmpty(const Clauses &clauses) {
  Fingerprint key;
  std::vector<const Constraint *> convex;
  Clauses disjunctions;
  for (const Clause *clause : clauses) {
    key << *clause;
    if (clause->isNegated)
      disjunctions.push_back(clause);
    else
      convex.push_back(&clause->constraints.front());
  }
  if (auto known = answers.find(key.bytes); known != answers.end())
    return known->second;
  bool empty = areAllCasesEmpty(convex, std::move(disjunctions));
  answers.emplace(std::move(key.bytes), empty);
  return empty;
}

/// Decides bounds on one variable, which most questions come down to.
static std::optional<bool>
isIntervalEmpty(const std::vector<const Constraint *> &constraints) {
  std::optional<Expr> variable;
  int64_t least = INT64_MIN, greatest = INT64_MAX;
  for (const Constraint *constraint : constraints) {
    const std::vector<Expr::Term> &terms = constraint->expr.terms();
    if (terms.size() != 1 || !terms[0].isVariable() ||
        std::abs(terms[0].coefficient) != 1)
      return std::nullopt;
    int64_t sign = terms[0].coefficient;
    if (Expr own = Expr(terms[0]) * sign; variable.value_or(own) == own)
      variable = std::move(own);
    else
      return std::nullopt;
    int64_t limit = (Expr(constraint->expr.constant()) * -sign).constant();
    if (sign > 0 || constraint->isEquality)
      least = std::max(least, limit);
    if (sign < 0 || constraint->isEquality)
      greatest = std::min(greatest, limit);
  }
  return least > greatest;
}

bool Prover::isConvexEmpty(const std::vector<const Constraint *> &convex) {
  if (std::optional<bool> plainly = isIntervalEmpty(convex))
    return *plainly;
  size_t rows = convex.size();
  for (const Constraint *constraint : convex)
    rows += constraint->expr.hasDivision() ? 2 : 0;
  isl.chargeSolving(rows);
  if (!solver)
    solver.emplace(perQuestion);
  solver->renewQuota();
  try {
    return toAnonymousSet(*solver, convex).is_empty();
  } catch (const isl::exception &) {
    isl.charge(perQuestion * kQuestionsPerBudget / kHardQuestionsPerBudget);
    return false;
  }
}

/// Searches depth first, so that a point is found without ever building the
/// product of all the disjunctions.
bool Prover::areAllCasesEmpty(std::vector<const Constraint *> &convex,
                              Clauses disjunctions) {
  if (isConvexEmpty(convex))
    return true;
  if (disjunctions.empty())
    return false;
  std::vector<Constraint> cases = alternatives(*disjunctions.back());
  disjunctions.pop_back();
  return std::all_of(cases.begin(), cases.end(), [&](const Constraint &one) {
    convex.push_back(&one);
    bool empty = areAllCasesEmpty(convex, disjunctions);
    convex.pop_back();
    return empty;
  });
}
