#include "polyhedral/Stages/Unroll.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

bool poly::specialize(Node &node, const std::vector<Expr> &values,
                      unsigned level, const Condition &known, Prover &prover) {
  if (!node.isLoop()) {
    // The counters stay as they are, since scopes are told by their depths.
    node.statement.domain = node.statement.domain.substitute(values);
    return !prover.isEmpty(known & node.statement.domain);
  }
  for (auto side : {&Loop::lower, &Loop::upper}) {
    for (Expr &bound : node.loop.*side)
      bound = bound.substitute(values);
    dropSlackBounds(node.loop.*side, /*forMaximum=*/side == &Loop::lower, known,
                    prover);
  }
  Condition inside = known & iterationsOf(node.loop, level);
  std::vector<Node> body;
  for (Node &child : node.children)
    if (specialize(child, values, level + 1, inside, prover))
      body.push_back(std::move(child));
  node.children = std::move(body);
  return !node.children.empty();
}

std::optional<std::pair<int64_t, int64_t>>
poly::findConstantRange(const Loop &loop) {
  if (loop.lower.size() != 1 || loop.upper.size() != 1 ||
      !loop.lower[0].isConstant() || !loop.upper[0].isConstant())
    return std::nullopt;
  Expr trips = (loop.upper[0] - loop.lower[0]).ceilDiv(loop.step);
  return {{loop.lower[0].constant(), trips.constant()}};
}

bool poly::hasFewIterations(const Loop &loop, int64_t most) try {
  auto range = findConstantRange(loop);
  return range && range->second <= most;
} catch (const Overflow &) {
  return false;
}

std::vector<Node> poly::unrollOutermost(const Node &root, const Loops &loops,
                                        int64_t maxIterations, Prover &prover) {
  std::vector<Expr> values = loopCounters(loops.size());
  const Node *loop = &root;
  auto range = findConstantRange(loop->loop);
  while (range && range->second == 1 && loop->children.size() == 1 &&
         loop->children.front().isLoop()) {
    values.emplace_back(range->first);
    loop = &loop->children.front();
    range = findConstantRange(loop->loop);
  }
  if (!range || range->second < 2 || range->second > maxIterations)
    return {};

  std::vector<Node> trees;
  values.emplace_back();
  for (int64_t trip = 0; trip < range->second; ++trip) {
    values.back() = Expr(trip) * loop->loop.step + range->first;
    Node tree = root;
    Node *own = &tree;
    for (size_t level = loops.size() + 1; level < values.size(); ++level)
      own = &own->children.front();
    own->loop.lower = {values.back()};
    own->loop.upper = {values.back() + 1};
    own->loop.step = 1;
    if (specialize(tree, values, loops.size(), iterationsOf(loops), prover))
      trees.push_back(std::move(tree));
  }
  return trees;
}
