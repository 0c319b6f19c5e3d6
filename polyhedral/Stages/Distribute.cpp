#include "polyhedral/Stages/Distribute.h"

#include "polyhedral/Analysis/Estimate.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <bitset>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The graph is quadratic in the statements; a larger nest stays in one piece.
static constexpr size_t kMaxVertices = 256;
/// The most elements, at the nominal size, that an expanded scalar may have.
static constexpr double kMaxElements = 1 << 24;

namespace {

using Vertices = std::bitset<kMaxVertices>;
/// For each statement, those that must come after it or with it.
using Graph = std::vector<Vertices>;
/// The loops around a statement, outermost first.
using Path = std::vector<const Node *>;

class Distributor {
public:
  Distributor(const Node &root, DistributeOptions options,
              Dependences &dependences, const Parameters &parameters)
      : scop(dependences.getScop()), options(options), dependences(dependences),
        parameters(parameters), sites(collectSites(root, scop.enclosing)) {
    Path path;
    collectPaths(root, path);
  }

  size_t size() const { return sites.size(); }

  /// The groups of statements, in the order in which they run.
  std::vector<Vertices> partition() {
    for (size_t k = 0; k < size(); ++k)
      for (const Access &access :
           scop.actions[sites[k].statement->action].accesses)
        if (access.storage && scop.isPrivate(*access.storage))
          users[*access.storage].set(k);

    // Edges that cost nothing come first: they make many tests needless.
    Graph graph = scalarGraph(options.mayExpand);
    addMemoryEdges(graph);
    std::vector<Vertices> expanded = group(graph);
    if (!options.mayExpand)
      return expanded;
    Graph tied = scalarGraph(false);
    for (size_t k = 0; k < size(); ++k)
      tied[k] |= graph[k];
    close(tied);
    std::vector<Vertices> plain = group(tied);
    return expanded.size() > plain.size() ? expanded : plain;
  }

  /// The private scalars that `groups` tear apart, each with its loops.
  std::vector<std::pair<unsigned, Loops>>
  tornScalars(const std::vector<Vertices> &groups) const {
    std::vector<std::pair<unsigned, Loops>> torn;
    for (const auto &entry : users) {
      auto holdsAll = [&](const Vertices &group) {
        return (entry.second & ~group).none();
      };
      if (std::none_of(groups.begin(), groups.end(), holdsAll))
        torn.emplace_back(entry.first, scopeOf(entry.first));
    }
    return torn;
  }

private:
  void collectPaths(const Node &node, Path &path) {
    if (!node.isLoop()) {
      paths.push_back(path);
      isInLeaf.push_back(std::none_of(path.back()->children.begin(),
                                      path.back()->children.end(),
                                      std::mem_fn(&Node::isLoop)));
      return;
    }
    path.push_back(&node);
    for (const Node &child : node.children)
      collectPaths(child, path);
    path.pop_back();
  }

  unsigned commonDepth(size_t a, size_t b) const {
    auto [end, unused] = std::mismatch(paths[a].begin(), paths[a].end(),
                                       paths[b].begin(), paths[b].end());
    return scop.enclosing.size() + (end - paths[a].begin());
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
    double elements = 1;
    for (size_t level = scop.enclosing.size(); level < loops.size(); ++level) {
      Loop box = loops[level];
      box.upper = upperLimits(Expr::loop(level) + 1, loops);
      box.lower = upperLimits(-Expr::loop(level), loops);
      for (Expr &lower : box.lower)
        lower = -lower;
      if (box.lower.empty() || box.upper.empty())
        return false;
      elements *= estimateIterations({box}, parameters);
    }
    return elements <= kMaxElements;
  }

  static void close(Graph &graph) {
    for (size_t via = 0; via < graph.size(); ++via)
      for (Vertices &reached : graph)
        if (reached[via])
          reached |= graph[via];
  }

  Graph scalarGraph(bool mayExpand) const {
    Graph graph(size());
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
      graph[a].set(a);
      for (size_t b = 0; b < size(); ++b)
        if (isInLeaf[a] && isInLeaf[b] &&
            (!options.siblings || paths[a] == paths[b]))
          graph[a].set(b);
    }
    close(graph);
    return graph;
  }

  /// Keeps `graph` transitively closed. Near statements are tested first, since
  /// their edges imply most of the others.
  void addMemoryEdges(Graph &graph) {
    auto test = [&](size_t from, size_t to) {
      if (graph[from][to] ||
          !dependences.mayPrecede(sites[from], sites[to], commonDepth(from, to),
                                  from < to))
        return;
      for (Vertices &reached : graph)
        if (reached[from])
          reached |= graph[to];
    };
    for (size_t distance = 1; distance < size(); ++distance)
      for (size_t a = 0; a + distance < size(); ++a) {
        test(a, a + distance);
        test(a + distance, a);
      }
  }

  /// The components in an order that follows the edges, and else the text.
  std::vector<Vertices> components(const Graph &graph) const {
    std::vector<Vertices> ordered;
    Vertices done;
    while (done.count() < size())
      for (size_t k = 0; k < size(); ++k) {
        Vertices before;
        for (size_t other = 0; !done[k] && other < size(); ++other)
          before[other] = !done[other] && graph[other][k];
        if (!done[k] && (before & ~graph[k]).none()) {
          ordered.push_back(before);
          done |= before;
          break;
        }
      }
    return ordered;
  }

  Path loopsOf(const Vertices &group) const {
    Path loops;
    for (size_t k = 0; k < size(); ++k)
      if (group[k])
        loops.insert(loops.end(), paths[k].begin(), paths[k].end());
    std::sort(loops.begin(), loops.end());
    loops.erase(std::unique(loops.begin(), loops.end()), loops.end());
    return loops;
  }

  /// Whether `a` and `b` gain nothing from having nests of their own.
  bool belongTogether(const Vertices &a, const Vertices &b) const {
    Path first = loopsOf(a), second = loopsOf(b), both = loopsOf(a | b);
    return options.statements ? first == second
                              : both == first || both == second;
  }

  /// Joins neighbouring components, which keeps the order legal.
  std::vector<Vertices> group(const Graph &graph) const {
    std::vector<Vertices> groups;
    for (Vertices component : components(graph)) {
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
  const Parameters &parameters;
  std::vector<Site> sites;
  std::vector<Path> paths;
  std::vector<bool> isInLeaf;
  std::map<unsigned, Vertices> users;
};

} // namespace

/// The part of `loop` that runs `group`. `next` numbers the statements.
static Node select(const Node &loop, const Vertices &group, size_t &next) {
  Node part(loop.loop, {});
  for (const Node &child : loop.children) {
    if (!child.isLoop()) {
      if (group[next++])
        part.children.push_back(child);
    } else if (Node inner = select(child, group, next);
               !inner.children.empty()) {
      part.children.push_back(std::move(inner));
    }
  }
  return part;
}

static Expansion expand(unsigned storage, const Loops &loops,
                        unsigned numEnclosing, Prover &prover) {
  Expansion expansion{storage, {}};
  for (unsigned level = numEnclosing; level < loops.size(); ++level) {
    const Loop &loop = loops[level];
    Expr origin = parametricLowerBound(0, {{loop.lower, &loops}}, {}, prover);
    Expr end = parametricUpperBound(0, {{loop.upper, &loops}}, {}, prover);
    Expr size =
        prover.getParameters().maximum({(end - origin).ceilDiv(loop.step), 0});
    expansion.dimensions.push_back({origin, loop.step, size});
  }
  return expansion;
}

Distribution poly::distribute(const Node &root, DistributeOptions options,
                              Dependences &dependences, Prover &prover) {
  Distributor distributor(root, options, dependences, prover.getParameters());
  if (distributor.size() < 2 || distributor.size() > kMaxVertices)
    return {{root}, {}};
  std::vector<Vertices> groups = distributor.partition();
  if (groups.size() == 1)
    return {{root}, {}};
  Distribution result;
  for (const Vertices &group : groups) {
    size_t next = 0;
    result.trees.push_back(select(root, group, next));
  }
  for (const auto &[storage, loops] : distributor.tornScalars(groups))
    result.expansions.push_back(
        expand(storage, loops, dependences.getScop().enclosing.size(), prover));
  return result;
}
