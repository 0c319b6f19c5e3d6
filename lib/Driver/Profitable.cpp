#include "Driver/Profitable.h"

#include "Cost/NestCost.h"
#include "Driver/PlanNest.h"
#include "Emit/Emit.h"
#include "polyhedral/Attempts.h"
#include "polyhedral/Budget.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

namespace {

/// Prices the parts of one nest.
class PartPricer {
public:
  PartPricer(RewriterBase &rewriter, const LoopTree &input,
             const NestRequest &request, poly::PlanCache &plans)
      : rewriter(rewriter), nest(rewriter, input, request),
        tree(nest.readTree()), plans(plans) {}

  AffineForOp getRoot() const { return tree.getRoot(); }

  /// `request` becomes that of the attempt which would succeed.
  poly::Estimates estimate(AffineForOp loop, NestRequest &request) {
    LoopTree part = nest.readTree(loop);
    poly::Budget budget(request.maxOperations);
    poly::Attempts attempts(request);
    poly::Estimates estimates;
    for (std::optional<poly::Refusal> failure;
         !failure || attempts.advance(*failure);) {
      static_cast<poly::Request &>(request) = attempts.getRequest();
      failure.reset();
      try {
        estimates = request.flatten ? estimateFlat(part, request, failure)
                                    : estimatePerfect(part, request, failure);
      } catch (const Obstacle &obstacle) {
        failure.emplace(obstacle.reason);
      }
      if (!failure)
        break;
    }
    return estimates;
  }

  /// The cheapest mix of loops that stay and nests that are perfected, from
  /// `loop` inwards. `ifPerfect` is set if `loop` itself stays.
  ProfitableParts choose(AffineForOp loop, const NestRequest &request) {
    NestRequest used = request;
    poly::Estimates whole = estimate(loop, used);
    if (!whole.before)
      return {};
    SmallVector<Operation *> children = findChildLoops(loop);
    // The only child of a loop that was too hard to search has the same
    // dependences, and would spend another budget on them.
    NestRequest inner = request;
    if (children.size() == 1 && request.hasOrder<poly::SearchedOrder>())
      inner.order = used.order;

    ProfitableParts parts{{}, {whole.before, whole.before, whole.after}};
    poly::Cost &cost = *parts.estimates.after;
    unsigned ii = 0;
    for (Operation *child : children) {
      if (!tree.isMember(child))
        continue;
      ProfitableParts own = choose(cast<AffineForOp>(child), inner);
      const std::optional<poly::Cost> &before = own.estimates.before;
      const std::optional<poly::Cost> &after = own.estimates.after;
      ii = std::max(ii, after.value_or(cost).ii);
      if (!before || !after || after->cycles >= before->cycles)
        continue;
      llvm::append_range(parts.items, own.items);
      // The child's figures know the affine tests around it, but no others.
      double share = 1;
      for (Operation *op = child; op != loop; op = op->getParentOp())
        share /= isa<scf::IfOp>(op) ? 2 : 1;
      for (auto figure :
           {&poly::Cost::cycles, &poly::Cost::trips, &poly::Cost::launches})
        cost.*figure = std::max(
            cost.*figure + share * ((*after).*figure - (*before).*figure), 0.0);
    }
    if (ii > 0)
      cost.ii = ii;
    // The counters of one parallel loop are perfected together or not at all.
    Operation *original = nest.getOriginal(loop);
    bool startsLoop =
        original && (loop == getRoot() ||
                     original != nest.getOriginal(loop->getParentOp()));
    if (!startsLoop || !whole.after || whole.after->cycles > cost.cycles)
      return parts;
    WorkItem item{original, request};
    item.request.profitable = false;
    return {{std::move(item)}, whole};
  }

private:
  poly::Estimates estimatePerfect(const LoopTree &part,
                                  const NestRequest &request,
                                  std::optional<poly::Refusal> &failure) {
    if (needsPlan(part, request))
      if (auto [model, plan] = planNest(nest, part, request, plans); plan) {
        failure = plan->refusal;
        if (failure || !request.keepsForks || plan->hasNewOrder())
          return estimatePlan(model, *plan, request);
      }
    return estimateUnchanged(part, request);
  }

  poly::Estimates estimateFlat(const LoopTree &part, const NestRequest &request,
                               std::optional<poly::Refusal> &failure) {
    poly::Estimates estimates = estimateFlattening(part, request);
    if (!request.reorders() || part.getLevels().size() == 1)
      return estimates;
    AffineNest copy(rewriter, part, request, /*needsDraft=*/true);
    auto [model, plan] = planNest(copy, copy.readTree(), request, plans);
    failure = plan ? plan->refusal : std::nullopt;
    if (!plan || !plan->hasNewOrder())
      return estimates;
    // The draft does not see the loops around it, so this is one run of it.
    std::optional<poly::Cost> once =
        estimateFlattening(copy.readTree(), request).before;
    poly::Cost total;
    for (AffineForOp loop : emit(rewriter, model, *plan, false)) {
      std::optional<poly::Cost> own =
          estimateFlattening(copy.readTree(loop), request).after;
      if (!own || !once || !estimates.before)
        return {};
      total += *own;
    }
    double runs = once && estimates.before && once->cycles > 0
                      ? estimates.before->cycles / once->cycles
                      : 1;
    for (auto figure :
         {&poly::Cost::cycles, &poly::Cost::trips, &poly::Cost::launches})
      total.*figure *= runs;
    return {estimates.before, total};
  }

  RewriterBase &rewriter;
  AffineNest nest;
  LoopTree tree;
  poly::PlanCache &plans;
};

} // namespace

poly::Estimates polyperfect::estimateNest(RewriterBase &rewriter,
                                          const LoopTree &tree,
                                          const NestRequest &request,
                                          poly::PlanCache &plans) try {
  PartPricer pricer(rewriter, tree, request, plans);
  NestRequest used = request;
  return pricer.estimate(pricer.getRoot(), used);
} catch (const Obstacle &) {
  return {};
}

std::optional<ProfitableParts>
polyperfect::findProfitableParts(RewriterBase &rewriter, const LoopTree &tree,
                                 const NestRequest &request,
                                 poly::PlanCache &plans) try {
  // A user who gives a schedule has made the choice, and a search that keeps
  // forks has the input among its candidates.
  if (!request.profitable || request.keepsForks ||
      request.hasOrder<poly::GivenOrder>())
    return std::nullopt;
  PartPricer pricer(rewriter, tree, request, plans);
  ProfitableParts parts = pricer.choose(pricer.getRoot(), request);
  if (!parts.estimates.ifPerfect)
    return std::nullopt;
  return parts;
} catch (const Obstacle &) {
  return std::nullopt;
}

std::string ProfitableParts::explain() const {
  auto cycles = [](const std::optional<poly::Cost> &cost) {
    return poly::formatCount(cost.value_or(poly::Cost()).cycles);
  };
  std::string text = "perfection would take " + cycles(estimates.ifPerfect) +
                     " cycles, and the input takes " + cycles(estimates.before);
  if (items.empty())
    return "nest left as it was: " + text;
  return "outer loops left as they were: " + text + "; with " +
         (items.size() == 1 ? std::string("the nest")
                            : std::to_string(items.size()) + " nests") +
         " inside them perfected, it takes " + cycles(estimates.after);
}
