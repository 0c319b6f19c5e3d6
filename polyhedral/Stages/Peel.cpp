#include "polyhedral/Stages/Peel.h"

#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Stages/Preview.h"
#include "polyhedral/Stages/Tighten.h"
#include "polyhedral/Stages/Unroll.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// Peeling copies code and adds a pipeline, which a small gain does not repay.
static constexpr double kLeastGainOfPeeling = 0.1;

namespace {

class Peeler {
public:
  Peeler(const std::vector<bool> &isExpanded, const Request &request,
         Dependences &dependences)
      : isExpanded(isExpanded), request(request), dependences(dependences),
        prover(dependences.getProver()),
        enclosing(dependences.getScop().enclosing),
        model(dependences.getScop(), request, dependences) {}

  /// No tree if `root` is best as it is.
  std::vector<Node> findCheaperParts(Node root) {
    auto range = findConstantRange(root.loop);
    if (!range || range->second < 3 || root.loop.step != 1)
      return {};
    int64_t start = range->first, end = start + range->second;
    std::vector<std::vector<int64_t>> choices;
    if (hasBoundaryAt(root, start + 1))
      choices.push_back({start, start + 1, end});
    if (hasBoundaryAt(root, end - 1))
      choices.push_back({start, end - 1, end});
    if (choices.empty())
      return {};
    if (choices.size() == 2)
      choices.push_back({start, start + 1, end - 1, end});

    std::vector<Node> best;
    double toBeat = price({root});
    for (const std::vector<int64_t> &boundaries : choices) {
      std::vector<Node> parts = cut(root, boundaries);
      if (double cycles = price(parts);
          !parts.empty() && cycles < toBeat * (1 - kLeastGainOfPeeling)) {
        best = std::move(parts);
        toBeat = cycles;
      }
    }
    return best;
  }

private:
  /// Whether a statement of `root` starts at `value` of its counter, or ends
  /// right before.
  bool hasBoundaryAt(Node &root, int64_t value) const {
    bool isFound = false;
    root.forEachStatement([&](Statement &statement) {
      Loop range = boundsIn(statement.domain, enclosing.size());
      for (auto side : {&Loop::lower, &Loop::upper})
        for (const Expr &bound : range.*side)
          isFound |= bound == Expr(value);
    });
    return isFound;
  }

  /// One tree for the iterations between each two `boundaries`.
  std::vector<Node> cut(const Node &root,
                        const std::vector<int64_t> &boundaries) {
    unsigned level = enclosing.size();
    std::vector<Node> parts;
    for (size_t k = 1; k < boundaries.size(); ++k) {
      Node part = root;
      part.loop.lower = {boundaries[k - 1]};
      part.loop.upper = {boundaries[k]};
      std::vector<Expr> values = loopCounters(level);
      if (boundaries[k] == boundaries[k - 1] + 1)
        values.emplace_back(boundaries[k - 1]);
      if (!specialize(part, values, level, iterationsOf(enclosing), prover))
        continue;
      Condition known = iterationsOf(part.loop, level);
      part.forEachStatement([&](Statement &statement) {
        dropPlainlyImplied(statement.domain, known);
      });
      tighten(part, enclosing, prover.getParameters());
      parts.push_back(std::move(part));
    }
    return parts;
  }

  double price(const std::vector<Node> &trees) {
    double cycles = 0;
    for (const Node &tree : trees)
      cycles += model
                    .of(previewNest(tree, isExpanded, request, dependences),
                        isExpanded)
                    .cycles;
    return cycles;
  }

  const std::vector<bool> &isExpanded;
  const Request &request;
  Dependences &dependences;
  Prover &prover;
  const Loops &enclosing;
  CostModel model;
};

} // namespace

std::vector<Node> poly::peel(Node root, const std::vector<bool> &isExpanded,
                             const Request &request, Dependences &dependences) {
  std::vector<Node> parts;
  tryToProve(dependences.getProver(), [&] {
    try {
      parts = Peeler(isExpanded, request, dependences).findCheaperParts(root);
    } catch (const Refusal &) {
      return false;
    }
    return true;
  });
  if (parts.empty())
    parts.push_back(std::move(root));
  return parts;
}
