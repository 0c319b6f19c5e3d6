#include "polyhedral/Stages/Distribute.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Analysis/StatementGraph.h"
#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Stages/Expand.h"

#include <algorithm>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

class Distributor {
public:
  Distributor(const Node &root, DistributeOptions options,
              Dependences &dependences, Prover &prover)
      : scop(dependences.getScop()), options(options), dependences(dependences),
        prover(prover), instanceSets(collectInstances(root, scop.enclosing)),
        paths(findLoopPaths(root)) {
    for (const LoopPath &path : paths)
      isInLeaf.push_back(std::none_of(path.back()->children.begin(),
                                      path.back()->children.end(),
                                      std::mem_fn(&Node::isLoop)));
  }

  size_t size() const { return instanceSets.size(); }

  /// The groups of statements, in the order in which they run.
  std::vector<StatementSet> partition() {
    for (size_t k = 0; k < size(); ++k)
      for (const Access &access :
           scop.bodies[instanceSets[k].statement->id].accesses)
        if (access.storage && scop.isPrivate(*access.storage))
          users[*access.storage].set(k);

    // Edges that cost nothing come first: they make many tests needless.
    StatementGraph graph = scalarGraph(options.mayExpand);
    addMemoryEdges(graph);
    std::vector<StatementSet> expanded = group(graph);
    if (!options.mayExpand)
      return expanded;
    StatementGraph tied = scalarGraph(false);
    for (size_t k = 0; k < size(); ++k)
      tied[k] |= graph[k];
    closeTransitively(tied);
    std::vector<StatementSet> plain = group(tied);
    return expanded.size() > plain.size() ? expanded : plain;
  }

  /// The private scalars that `groups` tear apart, each with its loops.
  std::vector<std::pair<unsigned, Loops>>
  tornScalars(const std::vector<StatementSet> &groups) const {
    std::vector<std::pair<unsigned, Loops>> torn;
    for (const auto &entry : users) {
      auto holdsAll = [&](const StatementSet &group) {
        return (entry.second & ~group).none();
      };
      if (std::none_of(groups.begin(), groups.end(), holdsAll))
        torn.emplace_back(entry.first, scopeOf(entry.first));
    }
    return torn;
  }

private:
  unsigned commonDepth(size_t a, size_t b) const {
    return scop.enclosing.size() + countCommonLoops(paths[a], paths[b]);
  }

  Loops scopeOf(unsigned storage) const {
    size_t user = 0;
    while (!users.at(storage)[user])
      ++user;
    Loops loops = scop.enclosing;
    for (const Node *node : paths[user])
      if (loops.size() < scop.storages[storage].scope)
        loops.push_back(node->loop);
    return loops;
  }

  bool canExpand(unsigned storage) const {
    if (!scop.storages[storage].isExpandable)
      return false;
    Loops loops = scopeOf(storage);
    for (size_t level = scop.enclosing.size(); level < loops.size(); ++level)
      if (upperLimits(Expr::loop(level), loops).empty() ||
          upperLimits(-Expr::loop(level), loops).empty())
        return false;
    return countScratchBytes(
               expandScalar(storage, loops, scop.enclosing.size(), prover),
               scop) <= double(options.maxScratchBytes);
  }

  StatementGraph scalarGraph(bool mayExpand) const {
    StatementGraph graph(size());
    for (const auto &[storage, members] : users) {
      bool isTied = !mayExpand || !canExpand(storage);
      for (size_t a = 0; a < size(); ++a)
        for (size_t b = a + 1; members[a] && b < size(); ++b) {
          if (!members[b])
            continue;
          graph[a].set(b);
          // A loop within the scope carries the value backwards.
          if (isTied || commonDepth(a, b) > scop.storages[storage].scope)
            graph[b].set(a);
        }
    }
    for (size_t a = 0; a < size(); ++a) {
      for (size_t b = 0; b < size(); ++b)
        if (isInLeaf[a] && isInLeaf[b] &&
            (!options.siblings || paths[a] == paths[b]))
          graph[a].set(b);
    }
    closeTransitively(graph);
    return graph;
  }

  /// Keeps `graph` transitively closed. Near statements are tested first, since
  /// their edges imply most of the others.
  void addMemoryEdges(StatementGraph &graph) {
    auto test = [&](size_t from, size_t to) {
      if (graph[from][to] ||
          !dependences.mayPrecede(instanceSets[from], instanceSets[to],
                                  commonDepth(from, to), from < to))
        return;
      for (StatementSet &reached : graph)
        if (reached[from])
          reached |= graph[to];
    };
    for (size_t distance = 1; distance < size(); ++distance)
      for (size_t a = 0; a + distance < size(); ++a) {
        test(a, a + distance);
        test(a + distance, a);
      }
  }

  LoopPath loopsOf(const StatementSet &group) const {
    LoopPath loops;
    for (size_t k = 0; k < size(); ++k)
      if (group[k])
        loops.insert(loops.end(), paths[k].begin(), paths[k].end());
    std::sort(loops.begin(), loops.end());
    loops.erase(std::unique(loops.begin(), loops.end()), loops.end());
    return loops;
  }

  /// Whether `a` and `b` gain nothing from having nests of their own.
  bool belongTogether(const StatementSet &a, const StatementSet &b) const {
    LoopPath first = loopsOf(a), second = loopsOf(b), both = loopsOf(a | b);
    return options.statements ? first == second
                              : both == first || both == second;
  }

  /// Joins neighbouring components, which keeps the order legal.
  std::vector<StatementSet> group(const StatementGraph &graph) const {
    std::vector<StatementSet> groups;
    for (StatementSet component :
         findComponents(graph, ~StatementSet() >> (kMaxVertices - size()))) {
      while (!groups.empty() && belongTogether(groups.back(), component)) {
        component |= groups.back();
        groups.pop_back();
      }
      groups.push_back(component);
    }
    return groups;
  }

  const Scop &scop;
  DistributeOptions options;
  Dependences &dependences;
  Prover &prover;
  std::vector<StatementInstances> instanceSets;
  std::vector<LoopPath> paths;
  std::vector<bool> isInLeaf;
  std::map<unsigned, StatementSet> users;
};

} // namespace

Distribution poly::distribute(const Node &root, DistributeOptions options,
                              Dependences &dependences, Prover &prover) {
  Distributor distributor(root, options, dependences, prover);
  if (distributor.size() < 2 || distributor.size() > kMaxVertices)
    return {{root}, {}};
  std::vector<StatementSet> groups = distributor.partition();
  if (groups.size() == 1)
    return {{root}, {}};
  Distribution result;
  for (const StatementSet &group : groups)
    result.trees.push_back(selectStatements(root, group));
  for (const auto &[storage, loops] : distributor.tornScalars(groups))
    result.expansions.push_back(expandScalar(
        storage, loops, dependences.getScop().enclosing.size(), prover));
  return result;
}
