#include "Targets/Cgra/HostLoops.h"

#include "Build/Kernels.h"
#include "Driver/PerfectNest.h"
#include "Driver/Profitable.h"
#include "Raise/Draft.h"
#include "Targets/Cgra/HostCode.h"
#include "Targets/Cgra/Launches.h"
#include "Targets/Cgra/MemRefs.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The part of the cycles that a host loop must save. A launch costs more on
/// some systems than the model says.
static constexpr double kLeastGainOfHost = 0.05;
/// A trial of a larger tree takes long, and its body would hardly map.
static constexpr size_t kMaxLoopsOfKernel = 12;

static bool gains(const Price &host, const Price &array) {
  return host.rank < array.rank * (1 - kLeastGainOfHost) &&
         (host.cost.cycles < array.cost.cycles || !array.mayMap);
}

namespace {

/// Where the loops in some code run. Those that are no kernel stay on the host.
struct Placement {
  Price price;
  SmallVector<std::pair<Operation *, Launch>> kernels;
};

/// A copy of the nest, in some order, and its cheapest placement.
struct HostForm {
  HostForm(RewriterBase &rewriter, Operation *nest) : draft(rewriter, nest) {}

  Draft draft;
  Placement placement;
  std::vector<std::string> notes;
};

class Placer {
public:
  Placer(RewriterBase &rewriter, const WorkItem &item, const Resolver &resolver,
         poly::PlanCache &plans)
      : rewriter(rewriter), item(item), request(item.request),
        resolver(resolver), plans(plans), launcher(request, resolver, plans),
        tree(item.loop, request) {}

  /// With `pricesAnyway`, also where there is no choice.
  void choose(HostLoops hostLoops, bool pricesAnyway) {
    if (resolver.holdsSchedule(item.loop) ||
        !isa<FunctionOpInterface>(item.loop->getParentOp()))
      return;
    if (hostLoops == HostLoops::Auto && canDivide()) {
      tryOwnOrder();
      tryNewOrder();
    }
    if (divided || pricesAnyway)
      whole = launcher.price(item.loop, Launch::InPlace,
                             HostSamples(item.loop, request.machine));
    if (divided && whole && !gains(divided->placement.price, *whole))
      divided.reset();
  }

  std::optional<poly::Cost> getCost() const {
    if (divided)
      return divided->placement.price.cost;
    return whole ? std::optional(whole->cost) : std::nullopt;
  }

  Division divide() {
    Division division;
    division.estimates.after = getCost();
    if (!divided)
      return division;
    if (whole)
      division.estimates.ifPerfect = whole->cost;
    if (request.estimates)
      division.estimates.before =
          estimateNest(rewriter, tree, request, plans).before;

    auto host = cast<FunctionOpInterface>(item.loop->getParentOp());
    Draft &draft = divided->draft;
    SmallVector<Operation *> nests;
    for (auto [loop, launch] : divided->placement.kernels) {
      // A call makes it too late for this.
      raiseScalarScratch(rewriter, loop);
      nests.push_back(
          launcher.outline(rewriter, loop, launch, nameKernel(host)));
      if (!nests.back())
        throw Obstacle{item.loop->getLoc(), "a kernel differs from its trial"};
    }
    lowerHostCode(rewriter, draft.getScope());
    for (Operation *loop : listHostLoops(draft.getScope()))
      if (item.isWrapper && loop->getParentOp() == draft.getScope())
        (void)cast<scf::ForOp>(loop).promoteIfSingleIteration(rewriter);
    division.notes = {explain(!listHostLoops(draft.getScope()).empty())};
    llvm::append_range(division.notes, divided->notes);
    division.loops = draft.commit();
    for (Operation *nest : nests)
      division.kernels.push_back(launcher.makeItem(nest));
    return division;
  }

private:
  /// A user who asks for tiles has shaped the whole nest.
  bool canDivide() const {
    auto function = dyn_cast<FunctionOpInterface>(item.loop->getParentOp());
    return resolver.mayAddFunctions && function && canBeHost(function) &&
           tree.getInnerLoops().empty() &&
           llvm::none_of(tree.getLevels(), isParallelLoop) &&
           request.tileSizes.empty() && canOutline(item.loop);
  }

  void offer(std::unique_ptr<HostForm> form,
             std::optional<Placement> placement) {
    if (!placement ||
        (divided && !gains(placement->price, divided->placement.price)))
      return;
    form->placement = std::move(*placement);
    divided = std::move(form);
  }

  void tryOwnOrder() {
    auto form = std::make_unique<HostForm>(rewriter, item.loop);
    Operation *root = form->draft.getLoops().front();
    offer(std::move(form),
          placeInside(root, HostSamples(root, request.machine)));
  }

  /// The search finds another order if a fork or a varying bound costs
  /// launches, and not a larger body or a box.
  void tryNewOrder() {
    if (!request.hasOrder<poly::SearchedOrder>() ||
        request.siblings != Siblings::Auto || tree.getLevels().size() == 1)
      return;
    auto form = std::make_unique<HostForm>(rewriter, item.loop);
    WorkItem reordered{form->draft.getLoops().front(), request};
    NestRequest &own = reordered.request;
    own.keepsForks = true;
    own.machine.pipelines = poly::Machine::Pipelines::Rectangular;
    own.bounds = Bounds::Keep;
    own.carry = Carry::IterArgs;
    own.guardOp = GuardOp::Affine;
    own.estimates = false;
    Outcome outcome = perfectNest(rewriter, reordered, plans);
    if (!outcome.plan || !outcome.plan->hasNewOrder() ||
        !outcome.obstacles.empty())
      return;
    form->notes = std::move(outcome.notes);
    Operation *scope = form->draft.getScope();
    offer(std::move(form),
          placeOnHost(scope, HostSamples(scope, request.machine)));
  }

  std::optional<Placement> placeOnArray(Operation *loop, Launch launch,
                                        const HostSamples &runs) const {
    std::optional<Price> price = launcher.price(loop, launch, runs);
    if (!price)
      return std::nullopt;
    return Placement{*price, {{loop, launch}}};
  }

  /// `op` holds loops, each of which gets its cheapest placement.
  std::optional<Placement> placeOnHost(Operation *op,
                                       const HostSamples &runs) const {
    Placement all{priceOnHost(op, runs.countRuns()), {}};
    for (Region &region : op->getRegions()) {
      HostSamples inside = runs.enter(region);
      // Trials come and go in the region.
      for (Operation *inner :
           llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
        if (!isLoop(inner) && findChildLoops(inner).empty()) {
          all.price += priceFinished(inner, inside, request);
          continue;
        }
        std::optional<Placement> own =
            isLoop(inner) ? place(inner, inside) : placeOnHost(inner, inside);
        if (!own)
          return std::nullopt;
        all.price += own->price;
        all.kernels.append(own->kernels);
      }
    }
    return all.kernels.empty() ? std::nullopt : std::optional(all);
  }

  /// With the host doing as much of `loop` as it can.
  std::optional<Placement> placeInside(Operation *loop,
                                       const HostSamples &runs) const {
    if (!findChildLoops(loop).empty())
      return placeOnHost(loop, runs);
    if (!isa<AffineForOp>(loop))
      return std::nullopt;
    return placeOnArray(loop, Launch::WithHostAccesses, runs);
  }

  std::optional<Placement> place(Operation *loop,
                                 const HostSamples &runs) const {
    std::optional<Placement> plain, other = placeInside(loop, runs);
    if (!other || listHostLoops(loop).size() <= kMaxLoopsOfKernel)
      plain = placeOnArray(loop, Launch::AsKernel, runs);
    return other && (!plain || gains(other->price, plain->price)) ? other
                                                                  : plain;
  }

  std::string explain(bool hasLoops) const {
    const Placement &placement = divided->placement;
    size_t count = placement.kernels.size();
    return std::string(hasLoops ? "outer loops" : "statements") +
           " left on the host: with " +
           (count == 1 ? "1 kernel" : std::to_string(count) + " kernels") +
           " the nest takes " + poly::formatCount(placement.price.cost.cycles) +
           " cycles, and with host-loops=none " +
           (!whole           ? "it would not meet the contract"
            : !whole->mayMap ? "it is unlikely to map"
                             : poly::formatCount(whole->cost.cycles));
  }

  RewriterBase &rewriter;
  const WorkItem &item;
  const NestRequest &request;
  const Resolver &resolver;
  poly::PlanCache &plans;
  Launcher launcher;
  LoopTree tree;
  /// Each is set if it meets the contract, and `divided` only if it is cheaper.
  std::optional<Price> whole;
  std::unique_ptr<HostForm> divided;
};

} // namespace

Division polyperfect::divideForCgra(RewriterBase &rewriter,
                                    const WorkItem &item, HostLoops hostLoops,
                                    const Resolver &resolver,
                                    poly::PlanCache &plans) try {
  Placer placer(rewriter, item, resolver, plans);
  placer.choose(hostLoops, item.request.estimates);
  return placer.divide();
} catch (const Obstacle &) {
  return {};
}

std::optional<poly::Cost> polyperfect::estimateOnCgra(const WorkItem &item,
                                                      HostLoops hostLoops,
                                                      const Resolver &resolver,
                                                      poly::PlanCache &plans) {
  IRRewriter rewriter(item.loop->getContext());
  Placer placer(rewriter, item, resolver, plans);
  placer.choose(hostLoops, /*pricesAnyway=*/true);
  return placer.getCost();
}
