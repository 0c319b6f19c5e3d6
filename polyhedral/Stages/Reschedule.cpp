#include "polyhedral/Stages/Reschedule.h"

#include "polyhedral/Schedule/Legality.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ReadSchedule.h"
#include "polyhedral/Schedule/Scheduler.h"
#include "polyhedral/Schedule/Tile.h"
#include "polyhedral/Schedule/TreeReader.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// `{ Statement[i] -> [the counters of the loops around the nest] }`. They stay
/// outermost whatever the schedule says, since no dependence crosses them.
static isl::union_map enclosingCounters(const IslScop &scop,
                                        const isl::union_set &domain) {
  unsigned depth = scop.getScop().enclosing.size();
  isl::union_map counters = isl::union_map::empty(scop.getIsl().get());
  domain.foreach_set([&](const isl::set &instances) {
    isl_map *own =
        isl_map_project_out(instances.identity().release(), isl_dim_out, depth,
                            instances.tuple_dim() - depth);
    counters = counters.unite(
        scop.getIsl().manage(isl_map_reset_tuple_id(own, isl_dim_out)));
  });
  return counters;
}

static void forgetSources(Node &node) {
  node.loop.sources.clear();
  for (Node &child : node.children)
    forgetSources(child);
}

/// Statements that no loop holds get one of a single iteration.
static std::vector<Node> wrapInLoops(std::vector<Node> nodes) {
  std::vector<Node> trees;
  bool isOpen = false;
  for (Node &node : nodes) {
    if (!node.isLoop() && !isOpen)
      trees.emplace_back(Loop{{0}, {1}}, std::vector<Node>());
    isOpen = !node.isLoop();
    (isOpen ? trees.back().children : trees).push_back(std::move(node));
  }
  return trees;
}

std::vector<Node>
poly::readTrees(const IslScop &scop, const isl::schedule &tree, Prover &prover,
                std::vector<std::vector<std::string>> *marks) {
  isl::union_set domain = scop.getDomain().intersect(tree.domain());
  TreeLoops loops = readLoops(scop.getIsl(), tree, scop.getContext(),
                              scop.getScop().enclosing,
                              enclosingCounters(scop, domain), prover);
  for (Node &node : loops.nodes) {
    forgetSources(node);
    node.forEachStatement([&](Statement &statement) {
      const TreeLeaf &leaf = loops.leaves[statement.id];
      statement.id = *statementNamed(
          isl_map_get_tuple_name(leaf.counters.get(), isl_dim_in));
      statement.counters = leaf.arguments;
      if (marks)
        (*marks)[statement.id] = leaf.marks;
    });
  }
  return wrapInLoops(std::move(loops.nodes));
}

static std::optional<Rescheduling>
toClosedForm(const IslScop &scop, const isl::schedule &tree, Prover &prover) {
  std::vector<std::vector<std::string>> marks(scop.getScop().bodies.size());
  std::vector<Node> trees = readTrees(scop, tree, prover, &marks);
  if (trees.empty())
    return std::nullopt;
  return Rescheduling{reorder(scop.getScop(), std::move(trees), prover), false,
                      false, std::move(marks)};
}

std::optional<Rescheduling>
poly::reschedule(const Scop &input, const Node &root, const Request &request,
                 Parameters &parameters, const ScheduleSearch &search) try {
  IslContext isl(request.maxOperations);
  std::optional<IslScop> scop;
  runStep(isl, "the dependences", [&] {
    scop.emplace(isl, input, root);
    scop->getDependences();
  });

  isl::schedule tree = scop->getSchedule();
  bool isNew = request.hasOrder<IslOrder>() || request.hasOrder<GivenOrder>();
  if (request.hasOrder<IslOrder>())
    runStep(isl, "scheduling", [&] { tree = computeSchedule(*scop); });
  else if (isNew)
    runStep(isl, "reading the schedule", [&] {
      tree = readSchedule(isl, std::get<GivenOrder>(request.order).text, *scop);
    });
  else if (request.hasOrder<SearchedOrder>())
    runStep(isl, "the search", [&] {
      std::optional<isl::schedule> found = search(isl, *scop, root);
      isNew = found.has_value();
      tree = found.value_or(tree);
    });
  if (isNew)
    runStep(isl, "checking the schedule", [&] {
      if (std::optional<Violation> violation = findViolation(*scop, tree))
        throw Refusal("the schedule is illegal: " + violation->explain());
    });

  std::optional<isl::schedule> tiled;
  if (!request.tileSizes.empty())
    runStep(isl, "tiling",
            [&] { tiled = tileBands(*scop, tree, request.tileSizes); });

  std::optional<Rescheduling> result;
  if (isNew || tiled)
    runStep(isl, "the bounds of the new loops", [&] {
      Prover prover(input.context, parameters, request.maxOperations);
      result = toClosedForm(*scop, tiled.value_or(tree), prover);
    });
  if (result) {
    result->isTiled = tiled.has_value();
    result->isNew = isNew;
  }
  return result;
} catch (const BadTree &error) {
  throw Refusal(error.what());
}
