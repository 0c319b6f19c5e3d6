#include "polyhedral/Search/ReadTrees.h"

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
