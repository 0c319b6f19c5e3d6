#include "polyhedral/Model/Scop.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

Condition poly::iterationsOf(const Loop &loop, unsigned level) {
  Expr counter = Expr::loop(level);
  Condition iterations;
  for (const Expr &lower : loop.lower)
    iterations.add(atLeast(counter, lower));
  for (const Expr &upper : loop.upper)
    iterations.add(below(counter, upper));
  if (loop.step == 1)
    return iterations;
  for (const Expr &lower : loop.lower) {
    Expr offStride = (counter - lower).mod(loop.step);
    if (loop.lower.size() == 1)
      return iterations & equal(offStride, 0);
    // The stride starts at whichever lower bound is the greatest.
    Clause strays({atLeast(offStride, 1)}, false);
    for (const Expr &other : loop.lower)
      strays.constraints.push_back(atLeast(lower, other));
    iterations.add(!strays);
  }
  return iterations;
}

Condition poly::iterationsOf(const Loops &loops, unsigned depth) {
  Condition iterations;
  for (unsigned level = 0; level < loops.size() && level < depth; ++level)
    iterations.add(iterationsOf(loops[level], level));
  return iterations;
}

Condition poly::selectWithin(const Loop &loop, const Loop &larger,
                             unsigned level) {
  Condition own = iterationsOf(loop, level);
  Condition given = iterationsOf(larger, level), selection;
  for (const Clause &clause : own.clauses())
    if (!given.contains(clause))
      selection.add(clause);
  return selection;
}

std::optional<Expr> poly::lastValue(const Loop &loop, const Expr &upper) {
  if (loop.lower.size() != 1 || !upper.hasTermsOf(loop.lower.front()))
    return std::nullopt;
  return upper - 1 - (upper - 1 - loop.lower.front()).mod(loop.step);
}

Loop poly::boundsIn(const Condition &condition, unsigned level) {
  Loop loop;
  auto add = [&](const Expr &expr) {
    for (const Expr::Term &term : expr.terms()) {
      if (term.kind != Expr::Kind::Loop || term.number != level)
        continue;
      Expr rest = expr - Expr(term);
      if (rest.depth() > level)
        continue;
      if (term.coefficient > 0)
        loop.lower.push_back((-rest).ceilDiv(term.coefficient));
      else
        loop.upper.push_back(rest.floorDiv(-term.coefficient) + 1);
    }
  };
  for (const Clause &clause : condition.clauses()) {
    if (clause.isNegated)
      continue;
    add(clause.constraints.front().expr);
    if (clause.constraints.front().isEquality)
      add(-clause.constraints.front().expr);
  }
  return loop;
}

Clause poly::runs(const Loop &loop) {
  Clause clause({}, false);
  for (const Expr &lower : loop.lower)
    for (const Expr &upper : loop.upper)
      clause.constraints.push_back(below(lower, upper));
  return clause;
}

Clause poly::isFirstIteration(const Loop &loop, unsigned level) {
  std::vector<Constraint> cases;
  cases.reserve(loop.lower.size());
  for (const Expr &lower : loop.lower)
    cases.push_back(atMost(Expr::loop(level), lower));
  return Clause::anyOf(cases);
}

Clause poly::isLastIteration(const Loop &loop, unsigned level) {
  std::vector<Constraint> cases;
  cases.reserve(loop.upper.size());
  // Where the trip count is known, the test can name the last value itself.
  for (const Expr &upper : loop.upper)
    cases.push_back(atLeast(
        Expr::loop(level), lastValue(loop, upper).value_or(upper - loop.step)));
  return Clause::anyOf(cases);
}

void Statement::substitute(const std::vector<Expr> &loops) {
  for (std::vector<Expr> *exprs : {&counters, &scopeCounters})
    for (Expr &counter : *exprs)
      counter = counter.substitute(loops);
  domain = domain.substitute(loops);
}

unsigned Statement::depthOf(unsigned scope) const {
  const std::vector<Expr> &own =
      scopeCounters.empty() ? counters : scopeCounters;
  return scope == 0 ? 0 : own[scope - 1].depth();
}

unsigned Statement::ownDepth() const {
  return depthOf((scopeCounters.empty() ? counters : scopeCounters).size());
}

bool Node::hasFork() const {
  unsigned loops = 0;
  return std::any_of(children.begin(), children.end(), [&](const Node &child) {
    return child.isLoop() && (++loops > 1 || child.hasFork());
  });
}

void Node::forEachStatement(const std::function<void(Statement &)> &visit) {
  if (kind == Kind::Statement)
    visit(statement);
  for (Node &child : children)
    child.forEachStatement(visit);
}

void Node::substitute(const std::vector<Expr> &loops) {
  statement.substitute(loops);
  condition = condition.substitute(loops);
  for (std::vector<Expr> *bounds : {&loop.lower, &loop.upper})
    for (Expr &bound : *bounds)
      bound = bound.substitute(loops);
  for (Node &child : children)
    child.substitute(loops);
}
