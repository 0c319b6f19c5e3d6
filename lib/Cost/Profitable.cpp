#include "Cost/Profitable.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

/// The cheapest mix of loops that stay and nests that are perfected, from
/// `loop` inwards. `ifPerfect` is set if `loop` itself stays.
static ProfitableParts chooseParts(AffineForOp loop, const LoopTree &tree,
                                   NestEstimator estimate) {
  poly::Estimates whole = estimate(loop);
  if (!whole.before)
    return {};
  ProfitableParts parts{{}, {whole.before, whole.before, whole.after}};
  poly::Cost &cost = *parts.estimates.after;
  unsigned interval = 0;
  for (Operation *child : findChildLoops(loop)) {
    if (!tree.isMember(child))
      continue;
    ProfitableParts own = chooseParts(cast<AffineForOp>(child), tree, estimate);
    const std::optional<poly::Cost> &before = own.estimates.before;
    const std::optional<poly::Cost> &after = own.estimates.after;
    interval = std::max(interval, after.value_or(cost).interval);
    if (!before || !after || after->cycles >= before->cycles)
      continue;
    parts.roots.append(own.roots);
    for (auto figure :
         {&poly::Cost::cycles, &poly::Cost::trips, &poly::Cost::launches})
      cost.*figure =
          std::max(cost.*figure + (*after).*figure - (*before).*figure, 0.0);
  }
  if (interval > 0)
    cost.interval = interval;
  if (whole.after && whole.after->cycles <= cost.cycles)
    return {{loop}, whole};
  return parts;
}

std::optional<ProfitableParts>
polyperfect::findProfitableParts(const LoopTree &tree, NestEstimator estimate) {
  ProfitableParts parts = chooseParts(tree.getRoot(), tree, estimate);
  if (!parts.estimates.ifPerfect)
    return std::nullopt;
  return parts;
}

std::string ProfitableParts::explain() const {
  auto cycles = [](const std::optional<poly::Cost> &cost) {
    return poly::formatCount(cost.value_or(poly::Cost()).cycles);
  };
  std::string text = "perfection would take " + cycles(estimates.ifPerfect) +
                     " cycles, and the input takes " + cycles(estimates.before);
  if (roots.empty())
    return "nest left as it was: " + text;
  return "outer loops left as they were: " + text + "; with " +
         (roots.size() == 1 ? std::string("the nest")
                            : std::to_string(roots.size()) + " nests") +
         " inside them perfected, it takes " + cycles(estimates.after);
}
