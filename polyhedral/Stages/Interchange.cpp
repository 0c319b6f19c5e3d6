#include "polyhedral/Stages/Interchange.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

bool poly::interchange(Node &outer, const Loops &loops,
                       Dependences &dependences) {
  unsigned level = loops.size();
  if (outer.children.size() != 1 || !outer.children.front().isLoop())
    return false;
  Node &inner = outer.children.front();
  if (std::any_of(inner.children.begin(), inner.children.end(),
                  std::mem_fn(&Node::isLoop)))
    return false;
  for (const auto *bounds : {&inner.loop.lower, &inner.loop.upper})
    for (const Expr &bound : *bounds)
      if (bound.usesLoop(level))
        return false;

  // A scalar of these loops counts as one cell here, which forbids the swap.
  Condition reversed =
      Condition(below(Expr::loop(level), Dependences::second(level))) &
      below(Dependences::second(level + 1), Expr::loop(level + 1));
  std::vector<StatementInstances> instanceSets = collectInstances(outer, loops);
  for (const StatementInstances &a : instanceSets)
    for (const StatementInstances &b : instanceSets)
      if (dependences.mayConflict(a, b, level, ConflictKind::Any, reversed))
        return false;

  std::vector<Expr> swapped = loopCounters(level + 2);
  std::swap(swapped[level], swapped[level + 1]);
  inner.forEachStatement([&](Statement &statement) {
    // Scopes still count loops by their depths.
    std::vector<Expr> scopes = statement.scopeCounters.empty()
                                   ? statement.counters
                                   : statement.scopeCounters;
    statement.substitute(swapped);
    statement.scopeCounters = std::move(scopes);
  });
  std::swap(outer.loop, inner.loop);
  return true;
}
