#include "polyhedral/Affine/Condition.h"

#include <algorithm>
#include <numeric>
#include <optional>

using namespace polyperfect::poly;

static int64_t commonFactor(const Expr &expr) {
  int64_t factor = 0;
  for (const Expr::Term &term : expr.terms())
    factor = std::gcd(factor, term.coefficient);
  return std::max<int64_t>(factor, 1);
}

Constraint polyperfect::poly::atLeast(const Expr &a, const Expr &b) {
  Expr expr = a - b;
  if (int64_t factor = commonFactor(expr); factor > 1)
    expr = expr.floorDiv(factor);
  for (const Expr::Term &term : expr.terms()) {
    if (term.kind != Expr::Kind::FloorDiv || std::abs(term.coefficient) != 1)
      continue;
    // floor(x / d) >= r iff x >= d * r, and floor(x / d) <= r iff x < d*r + d.
    Expr rest = (expr - Expr(term)) * term.number;
    return term.coefficient > 0
               ? atLeast(rest + *term.dividend, 0)
               : atLeast(rest + (term.number - 1), *term.dividend);
  }
  return {expr};
}

Constraint polyperfect::poly::equal(const Expr &a, const Expr &b) {
  Expr expr = a - b;
  int64_t factor = commonFactor(expr);
  if (expr.constant() % factor != 0)
    return {-1};
  bool startsNegative = !expr.isConstant() && expr.terms()[0].coefficient < 0;
  return {(startsNegative ? -expr : expr).floorDiv(factor), true};
}

static bool isMet(const Constraint &constraint, int64_t value) {
  return constraint.isEquality ? value == 0 : value >= 0;
}

static std::optional<bool> plainTruth(const Constraint &constraint) {
  if (!constraint.expr.isConstant())
    return std::nullopt;
  return isMet(constraint, constraint.expr.constant());
}

Clause Clause::anyOf(const std::vector<Constraint> &inequalities) {
  if (inequalities.size() == 1)
    return inequalities[0];
  Clause clause({}, true);
  for (const Constraint &inequality : inequalities)
    clause.constraints.push_back(below(inequality.expr, 0));
  return clause;
}

Clause Clause::operator!() const {
  if (!isNegated && constraints.size() == 1 && !constraints[0].isEquality)
    return below(constraints[0].expr, 0);
  return {constraints, !isNegated};
}

void Condition::add(const Constraint &constraint) {
  std::optional<bool> truth = plainTruth(constraint);
  if (truth == false)
    all = {Constraint{-1}};
  else if (!truth && !isNever() &&
           std::none_of(all.begin(), all.end(), [&](const Clause &clause) {
             return !clause.isNegated && clause.constraints[0] == constraint;
           }))
    all.emplace_back(constraint);
}

void Condition::add(const Clause &clause) {
  if (!clause.isNegated) {
    for (const Constraint &constraint : clause.constraints)
      add(constraint);
    return;
  }
  Clause open({}, true);
  for (const Constraint &constraint : clause.constraints) {
    std::optional<bool> truth = plainTruth(constraint);
    if (truth == false)
      return;
    if (!truth && std::find(open.constraints.begin(), open.constraints.end(),
                            constraint) == open.constraints.end())
      open.constraints.push_back(constraint);
  }
  if (open.constraints.empty())
    add(Constraint{-1});
  else if (open.constraints.size() == 1 && !open.constraints[0].isEquality)
    add(below(open.constraints[0].expr, 0));
  else if (!isNever() && !contains(open))
    all.push_back(std::move(open));
}

void Condition::add(const Condition &other) {
  for (const Clause &clause : other.all)
    if (other.isNever())
      all = other.all;
    else if (!isNever() && !contains(clause))
      all.push_back(clause);
}

Condition Condition::operator&(const Condition &other) const & {
  Condition both;
  both.all.reserve(all.size() + other.all.size());
  both.all.assign(all.begin(), all.end());
  both.add(other);
  return both;
}

Condition Condition::without(size_t position) const {
  Condition rest = *this;
  rest.all.erase(rest.all.begin() + std::ptrdiff_t(position));
  return rest;
}

bool Condition::isNever() const {
  return all.size() == 1 && all[0].constraints[0].expr.isConstant();
}

bool Condition::contains(const Clause &clause) const {
  return std::find(all.begin(), all.end(), clause) != all.end();
}

bool Condition::containsAll(const Condition &other) const {
  return std::all_of(other.all.begin(), other.all.end(),
                     [&](const Clause &clause) { return contains(clause); });
}

unsigned Condition::depth() const {
  unsigned deepest = 0;
  for (const Clause &clause : all)
    for (const Constraint &constraint : clause.constraints)
      deepest = std::max(deepest, constraint.expr.depth());
  return deepest;
}

void Condition::forEachVariable(
    const std::function<void(const Expr::Term &)> &visit) const {
  for (const Clause &clause : all)
    for (const Constraint &constraint : clause.constraints)
      constraint.expr.forEachVariable(visit);
}

unsigned Condition::countConstraints() const {
  unsigned count = 0;
  for (const Clause &clause : all)
    count += clause.constraints.size();
  return count;
}

static unsigned divisionsIn(const Expr &expr) {
  unsigned count = 0;
  for (const Expr::Term &term : expr.terms())
    if (term.dividend)
      count += 1 + divisionsIn(*term.dividend);
  return count;
}

unsigned Condition::countDivisions() const {
  unsigned count = 0;
  for (const Clause &clause : all)
    for (const Constraint &constraint : clause.constraints)
      count += divisionsIn(constraint.expr);
  return count;
}

Condition
Condition::rewrite(const std::function<Expr(const Expr &)> &change) const {
  Condition result;
  result.all.reserve(all.size());
  auto changed = [&](const Constraint &constraint) {
    return (constraint.isEquality ? equal : atLeast)(change(constraint.expr),
                                                     0);
  };
  for (const Clause &clause : all) {
    if (!clause.isNegated) {
      result.add(changed(clause.constraints.front()));
      continue;
    }
    Clause negation({}, true);
    for (const Constraint &constraint : clause.constraints)
      negation.constraints.push_back(changed(constraint));
    result.add(negation);
  }
  return result;
}

Condition Condition::substitute(const std::vector<Expr> &loops) const {
  return rewrite([&](const Expr &expr) { return expr.substitute(loops); });
}

bool Clause::holdsAt(const std::vector<int64_t> &loops,
                     const std::vector<int64_t> &parameters) const {
  auto holds = [&](const Constraint &constraint) {
    return isMet(constraint, constraint.expr.evaluate(loops, parameters));
  };
  return isNegated !=
         std::all_of(constraints.begin(), constraints.end(), holds);
}

bool Condition::holdsAt(const std::vector<int64_t> &loops,
                        const std::vector<int64_t> &parameters) const {
  return std::all_of(all.begin(), all.end(), [&](const Clause &clause) {
    return clause.holdsAt(loops, parameters);
  });
}

std::string Condition::str() const {
  std::string text;
  for (const Clause &clause : all) {
    std::string conjunction;
    for (const Constraint &constraint : clause.constraints)
      conjunction += (conjunction.empty() ? "" : " and ") +
                     constraint.expr.str() +
                     (constraint.isEquality ? " = 0" : " >= 0");
    text += text.empty() ? "" : " and ";
    text += clause.isNegated ? "not (" + conjunction + ")" : conjunction;
  }
  return text.empty() ? "true" : text;
}
