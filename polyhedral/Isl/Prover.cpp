#include "polyhedral/Isl/Prover.h"

#include "polyhedral/Affine/Fingerprint.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;
using Clauses = std::vector<const Clause *>;

/// One question may take this part of the budget.
static constexpr uint64_t kQuestionsPerBudget = 128;
/// After this many that isl could not answer, a prover asks it no more.
static constexpr unsigned kMaxHardQuestions = 8;

/// This many entries of a matrix take as long as one operation of isl.
static constexpr uint64_t kEntriesPerOperation = 32;

Prover::Prover(Condition context, Parameters &parameters,
               uint64_t maxOperations)
    : isl(maxOperations, /*numParts=*/4),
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

void poly::dropPlainlyImplied(Condition &domain, const Condition &known) {
  auto isImplied = [&](const Clause &clause) {
    const Constraint &test = clause.constraints.front();
    if (clause.isNegated || !test.isEquality)
      return plainlyImplies(known, clause);
    return plainlyImplies(
        known, Clause({atLeast(test.expr, 0), atMost(test.expr, 0)}, false));
  };
  for (size_t k = domain.clauses().size(); k-- > 0;)
    if (isImplied(domain.clauses()[k]))
      domain = domain.without(k);
}

Condition Prover::withFacts(const Condition &condition) const {
  return condition & context & parameters.factsFor(condition);
}

bool Prover::implies(const Condition &known, const Clause &goal) {
  return implies(known, {}, goal);
}

bool Prover::implies(const Condition &known, const Condition &more,
                     const Clause &goal) {
  isl.charge(1 + known.clauses().size() / 8);
  if (plainlyImplies(known, goal) || plainlyImplies(more, goal))
    return true;
  auto excludes = [&](const Clause &opposite) {
    Condition rest = more;
    rest.add(opposite);
    return areDisjoint(known, rest);
  };
  if (goal.isNegated)
    return excludes(!goal);
  return std::all_of(goal.constraints.begin(), goal.constraints.end(),
                     [&](const Constraint &constraint) {
                       return excludes(!Clause(constraint));
                     });
}

bool Prover::implies(const Condition &known, const Condition &goal) {
  return std::all_of(
      goal.clauses().begin(), goal.clauses().end(),
      [&](const Clause &clause) { return implies(known, clause); });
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

bool Prover::isEmpty(const Condition &condition) {
  return areDisjoint(condition, {});
}

/// A conjunction is empty if one of its independent parts is. The parts are
/// small and recur from question to question.
bool Prover::areDisjoint(const Condition &a, const Condition &b) {
  if (a.isNever() || b.isNever() || context.isNever())
    return true;
  const Condition facts = parameters.factsFor(a) & parameters.factsFor(b);
  Clauses clauses;
  clauses.reserve(a.clauses().size() + b.clauses().size() +
                  context.clauses().size() + facts.clauses().size());
  for (const Condition *part : {&a, &b, &std::as_const(context), &facts})
    for (const Clause &clause : part->clauses())
      clauses.push_back(&clause);
  isl.charge(clauses.size() + clauses.size() * clauses.size() / 64);
  dropSatisfiable(clauses);
  std::vector<Clauses> groups = independentGroups(clauses);
  return std::any_of(groups.begin(), groups.end(), [&](const Clauses &group) {
    return !group.empty() && isGroupEmpty(group);
  });
}

Witness Prover::findPoint(const Condition &condition) {
  if (condition.isNever())
    return {Feasibility::Empty};
  Clauses clauses;
  for (const Clause &clause : condition.clauses())
    clauses.push_back(&clause);
  Witness point{Feasibility::Feasible};
  for (const Clauses &group : independentGroups(clauses)) {
    Feasibility own =
        group.empty() ? Feasibility::Feasible : solveGroup(group, &point);
    if (own == Feasibility::Empty)
      return {own};
    if (own == Feasibility::Unknown)
      point.feasibility = own;
  }
  return point;
}

bool Prover::isGroupEmpty(const Clauses &clauses) {
  Fingerprint key;
  for (const Clause *clause : clauses)
    key << *clause;
  if (auto known = answers->find(key.bytes); known != answers->end())
    return known->second;
  bool empty = solveGroup(clauses, nullptr) == Feasibility::Empty;
  answers->emplace(std::move(key.bytes), empty);
  return empty;
}

static int64_t &valueOf(Witness &point, Expr::Kind kind, size_t position) {
  std::vector<int64_t> &values =
      kind == Expr::Kind::Loop ? point.loops : point.parameters;
  values.resize(std::max(values.size(), position + 1));
  return values[position];
}

/// `point` may be null.
Feasibility Prover::solveGroup(const Clauses &clauses, Witness *point) {
  Constraints convex;
  convex.reserve(clauses.size());
  Clauses disjunctions;
  for (const Clause *clause : clauses)
    if (clause->isNegated)
      disjunctions.push_back(clause);
    else
      convex.push_back(&clause->constraints.front());
  if (disjunctions.empty())
    return solveConvex(convex, point);
  Witness own;
  Witness &values = point ? *point : own;
  for (const Clause *clause : disjunctions)
    for (const Constraint &constraint : clause->constraints)
      constraint.expr.forEachVariable([&](const Expr::Term &variable) {
        valueOf(values, variable.kind, variable.number) = 0;
      });
  return solveCases(convex, disjunctions, values);
}

/// A value that overflows counts as a violation, which costs only time.
static bool isViolated(const Clause &clause, const Witness &point) try {
  return !clause.holdsAt(point.loops, point.parameters);
} catch (const Overflow &) {
  return true;
}

/// Splits only on a disjunction that the point of the convex part violates, so
/// the product of all the disjunctions is never built.
Feasibility Prover::solveCases(Constraints &convex, const Clauses &disjunctions,
                               Witness &point) {
  Feasibility relaxed = solveConvex(convex, &point);
  if (relaxed != Feasibility::Feasible)
    return relaxed;
  isl.charge(disjunctions.size());
  auto violated = std::find_if(
      disjunctions.rbegin(), disjunctions.rend(),
      [&](const Clause *clause) { return isViolated(*clause, point); });
  if (violated == disjunctions.rend())
    return Feasibility::Feasible;
  Clauses others = disjunctions;
  others.erase(others.begin() + (disjunctions.rend() - violated - 1));
  for (const Constraint &one : alternatives(**violated)) {
    convex.push_back(&one);
    Feasibility own = solveCases(convex, others, point);
    convex.pop_back();
    if (own != Feasibility::Empty)
      return own;
  }
  return Feasibility::Empty;
}

Feasibility Prover::solveConvex(const Constraints &convex, Witness *point) {
  LinearSystem system(convex);
  std::vector<LinearSystem::Variable> variables;
  if (point)
    variables = system.variables;
  Elimination result = eliminate(std::move(system));
  isl.charge(convex.size() + result.work / kEntriesPerOperation);
  if (result.feasibility == Feasibility::Unknown)
    return askIsl(LinearSystem(convex), point);
  if (result.feasibility == Feasibility::Feasible)
    for (size_t k = 0; k < variables.size(); ++k)
      valueOf(*point, variables[k].kind, variables[k].position) =
          result.values[1 + k];
  return result.feasibility;
}

/// How much longer a pivot on `system` takes than one on small numbers. The
/// entries of a tableau are determinants, which have about as many digits as
/// the largest coefficients of all columns together.
static uint64_t weighNumbers(const LinearSystem &system) {
  constexpr uint64_t kBitsPerWord = 32;
  uint64_t bits = 0;
  for (size_t column = 1; column < system.width; ++column) {
    int64_t largest = 0;
    for (const auto *rows : {&system.equalities, &system.inequalities})
      for (size_t at = column; at < rows->size(); at += system.width)
        largest = std::max(largest, std::abs((*rows)[at]));
    for (; largest > 1; largest /= 2)
      ++bits;
  }
  uint64_t words = 1 + bits / kBitsPerWord;
  return words * words;
}

Feasibility Prover::askIsl(const LinearSystem &system, Witness *point) {
  if (numHardQuestions == kMaxHardQuestions)
    return Feasibility::Unknown;
  size_t numRows =
      (system.equalities.size() + system.inequalities.size()) / system.width;
  uint64_t weight = weighNumbers(system);
  isl.chargeSolving(numRows);
  isl.charge((weight - 1) * numRows * numRows);
  if (!solver)
    solver.emplace(perQuestion);
  solver->renewQuota(perQuestion == 0 ? 0 : 1 + perQuestion / weight);

  Feasibility feasibility = Feasibility::Unknown;
  auto solve = [&] {
    isl::point sample = toAnonymousSet(*solver, system).sample_point();
    if (solver->check(isl_point_is_void(sample.get()))) {
      feasibility = Feasibility::Empty;
      return;
    }
    for (size_t k = 0; point && k < system.variables.size(); ++k)
      valueOf(*point, system.variables[k].kind, system.variables[k].position) =
          toInteger(solver->manage(
              isl_point_get_coordinate_val(sample.get(), isl_dim_set, int(k))));
    feasibility = Feasibility::Feasible;
  };
  try {
    numHardQuestions += !solver->withinBudget(solve);
  } catch (const Overflow &) {
    return Feasibility::Unknown;
  }
  return feasibility;
}
