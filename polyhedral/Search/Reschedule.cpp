#include "polyhedral/Search/Reschedule.h"

#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Schedule/Legality.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ReadSchedule.h"
#include "polyhedral/Schedule/Scheduler.h"
#include "polyhedral/Schedule/Tile.h"
#include "polyhedral/Search/PointLoops.h"
#include "polyhedral/Search/ReadTrees.h"
#include "polyhedral/Search/Search.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The side of the tiles of a wavefront that the pass chooses by itself.
static constexpr int64_t kWavefrontTile = 32;
/// The threads that such a wavefront is expected to keep busy.
static constexpr double kWavefrontThreads = 4;

/// Whether a loop that has loops inside is independent, on the way from `tree`
/// to each of its deepest statements.
static bool hasCoarseParallelism(const Node &tree, Loops outer,
                                 Dependences &dependences) {
  auto isLoop = std::mem_fn(&Node::isLoop);
  if (std::none_of(tree.children.begin(), tree.children.end(), isLoop))
    return false;
  if (!dependences.isCarriedBy(tree, outer))
    return true;
  outer.push_back(tree.loop);
  return std::any_of(tree.children.begin(), tree.children.end(),
                     [&](const Node &child) {
                       return child.isLoop() &&
                              hasCoarseParallelism(child, outer, dependences);
                     });
}

namespace {

class Rescheduler {
public:
  Rescheduler(const Scop &input, const Node &root, const Request &request,
              Parameters &parameters)
      : input(input), root(root), request(request), parameters(parameters),
        isl(request.maxOperations) {
    runStep(isl, "the dependences", [&] { scop.emplace(isl, input, root); });
  }

  std::optional<Rescheduling> run(std::vector<std::string> &notes) {
    if (request.hasOrder<SearchedOrder>())
      return preferWavefront(search(notes));
    findDependences();
    if (request.hasOrder<IslOrder>())
      return takeIslOrder(request.tileSizes);
    if (request.hasOrder<OriginalOrder>())
      return apply(std::nullopt, request.tileSizes);
    isl::schedule tree;
    runStep(isl, "reading the schedule", [&] {
      tree = readSchedule(isl, std::get<GivenOrder>(request.order).text, *scop);
    });
    return apply(tree, request.tileSizes);
  }

private:
  void findDependences() {
    runStep(isl, "the dependences", [&] { scop->getDependences(); });
  }

  void check(const isl::schedule &tree) {
    findDependences();
    runStep(isl, "checking the schedule", [&] {
      if (std::optional<Violation> violation = findViolation(*scop, tree))
        throw Refusal("the schedule is illegal: " + violation->explain());
    });
  }

  std::optional<Rescheduling> search(std::vector<std::string> &notes) {
    std::optional<Rescheduling> result;
    std::optional<isl::schedule> tree;
    runStep(isl, "the search", [&] {
      Dependences dependences(input, parameters, request.maxOperations);
      CandidatePricer pricer(*scop, root, request, dependences.getProver());
      SearchResult found =
          searchSchedule(isl, root, request, pricer, dependences);
      if (found.isCutShort)
        notes.emplace_back("the search for a schedule spent its budget, and "
                           "took the best so far; raise max-operations");
      if (found.orders.empty())
        return;
      tree = pricer.toSchedule(found.orders);
      if (!request.tileSizes.empty())
        return;
      Prover prover(input.context, parameters, request.maxOperations);
      prover.shareAnswersOf(dependences.getProver());
      if (std::vector<Node> trees = pricer.toTrees(found.orders, prover);
          !trees.empty())
        result = {reorder(input, std::move(trees), prover), found.isTiled,
                  /*isNew=*/true};
    });
    if (!result)
      return apply(tree, request.tileSizes);
    check(*tree);
    return result;
  }

  /// Statements that share a tile have guards in its innermost loop, so each
  /// cycle of dependences gets tiles of its own, unless that takes too much
  /// scratch.
  std::optional<Rescheduling> takeIslOrder(const std::vector<int64_t> &sizes) {
    auto take = [&](bool distributes) {
      isl::schedule tree;
      runStep(isl, "scheduling",
              [&] { tree = computeSchedule(*scop, distributes); });
      return apply(tree, sizes, /*ordersPoints=*/true);
    };
    if (sizes.empty() || request.siblings == Siblings::Concatenate ||
        request.siblings == Siblings::Fuse)
      return take(false);
    std::optional<Rescheduling> result = take(true);
    return !result || isAffordable(result->schedule.expansions, input,
                                   parameters, request)
               ? result
               : take(false);
  }

  /// `tree`, or else the input's order, in tiles of `sizes`.
  std::optional<Rescheduling> apply(const std::optional<isl::schedule> &tree,
                                    const std::vector<int64_t> &sizes,
                                    bool ordersPoints = false) {
    if (tree)
      check(*tree);
    std::optional<Tiling> tiled;
    if (!sizes.empty())
      runStep(isl, "tiling", [&] {
        TilingOptions how{sizes, request.parallel,
                          ordersPoints && !request.keepsForks};
        if (ordersPoints)
          how.chooseInnermost = [&](const isl::schedule_node_band &points) {
            return chooseInnermost(points, *scop, root, request);
          };
        tiled = tileBands(*scop, tree.value_or(scop->getSchedule()), how);
      });
    std::optional<Rescheduling> result;
    if (tree || tiled)
      runStep(isl, "the bounds of the new loops", [&] {
        Prover prover(input.context, parameters, request.maxOperations);
        std::vector<std::vector<std::string>> marks(input.bodies.size());
        std::vector<Node> trees =
            readTrees(*scop, tiled ? tiled->schedule : *tree, prover, &marks);
        if (!trees.empty())
          result = {reorder(input, std::move(trees), prover), tiled.has_value(),
                    tree.has_value(), tiled && tiled->isWavefront,
                    std::move(marks)};
      });
    return result;
  }

  /// The cycles of `order`, or of the input's, and whether threads can share
  /// them.
  std::pair<double, bool> weigh(const std::optional<Rescheduling> &order) {
    Dependences dependences(order ? order->scop : input, parameters,
                            request.maxOperations);
    const Schedule own{{root}, {}};
    const Schedule &schedule = order ? order->schedule : own;
    return {
        CostModel(input, request, dependences)
            .ofTrees(schedule.trees, markExpanded(input, schedule.expansions))
            .cycles,
        std::any_of(schedule.trees.begin(), schedule.trees.end(),
                    [&](const Node &tree) {
                      return hasCoarseParallelism(tree, input.enclosing,
                                                  dependences);
                    })};
  }

  /// For `parallel`, where no outer loop of the order that was `found` is
  /// independent.
  std::optional<Rescheduling>
  preferWavefront(std::optional<Rescheduling> found) {
    if (!request.parallel || !request.keepsForks || !request.tileSizes.empty())
      return found;
    auto [cycles, isParallel] = weigh(found);
    try {
      if (!isParallel) {
        findDependences();
        std::optional<Rescheduling> other = takeIslOrder({kWavefrontTile});
        if (other && other->isTiled &&
            isAffordable(other->schedule.expansions, input, parameters,
                         request))
          if (auto [own, isOwnParallel] = weigh(other);
              isOwnParallel && own < cycles * kWavefrontThreads)
            return other;
      }
    } catch (const Refusal &) {
      return found;
    }
    return found;
  }

  const Scop &input;
  const Node &root;
  const Request &request;
  Parameters &parameters;
  IslContext isl;
  std::optional<IslScop> scop;
};

} // namespace

std::optional<Rescheduling>
poly::reschedule(const Scop &input, const Node &root, const Request &request,
                 Parameters &parameters, std::vector<std::string> &notes) try {
  return Rescheduler(input, root, request, parameters).run(notes);
} catch (const BadTree &error) {
  throw Refusal(error.what());
}
