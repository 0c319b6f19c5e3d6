#include "polyhedral/Stages/Forks.h"

#include "polyhedral/Analysis/Estimate.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Fuse.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Each fusion that is weighed concatenates the whole tree once more.
static constexpr unsigned kMaxFusionsWeighed = 16;

namespace {

class Chooser {
public:
  Chooser(const PerfectionOptions &options, Dependences &dependences)
      : options(options), scop(dependences.getScop()), dependences(dependences),
        prover(dependences.getProver()) {}

  Resolution choose(const Node &root) {
    bool isAuto = options.siblings == Siblings::Auto && root.hasFork();
    DistributeOptions how;
    how.siblings = isAuto || options.siblings == Siblings::Distribute;
    how.statements = options.statements == Statements::Distribute;
    auto distributed = [&] {
      bool isWanted = how.statements || (how.siblings && root.hasFork());
      return fuse({isWanted ? distribute(root, how, dependences, prover)
                            : Distribution{{root}, {}}});
    };
    Resolution best = distributed();
    if (!isAuto || best.trees.size() == 1)
      return best;

    double bestCost = costOf(best);
    auto weigh = [&](Resolution other) {
      if (double cost = costOf(other); cost < bestCost) {
        bestCost = cost;
        best = std::move(other);
      }
    };
    how.mayExpand = false;
    if (!best.expansions.empty())
      weigh(distributed());
    how.siblings = false;
    weigh(distributed());
    return best;
  }

private:
  double costOf(const Node &tree) {
    Band band = concatenate(tree, scop.enclosing, prover).band;
    double operations = 1;
    for (const BandStatement &statement : band.statements)
      operations += scop.actions[statement.action].size;
    const Parameters &parameters = prover.getParameters();
    return kLaunchCost + operations *
                             estimateIterations(band.loops, parameters) /
                             estimateIterations(scop.enclosing, parameters);
  }

  double costOf(const Resolution &resolution) {
    double cost = 0;
    for (const Node &tree : resolution.trees)
      cost += costOf(tree);
    for (const Expansion &expansion : resolution.expansions) {
      Loops elements;
      for (const Expansion::Dimension &dimension : expansion.dimensions)
        elements.push_back({{0}, {dimension.size}});
      cost += kLaunchCost +
              2 * estimateIterations(elements, prover.getParameters());
    }
    return cost;
  }

  Resolution fuse(Resolution resolution) {
    if (options.siblings != Siblings::Auto &&
        options.siblings != Siblings::Fuse)
      return resolution;
    for (Node &tree : resolution.trees) {
      Loops loops = scop.enclosing;
      numWeighed = 0;
      resolution.isFused |= fuseForks(tree, tree, loops);
    }
    return resolution;
  }

  /// Fuses at each fork in `loop`, outermost first; for `auto`, only where that
  /// makes `tree` cheaper.
  bool fuseForks(const Node &tree, Node &loop, Loops &loops) {
    bool isFused = false, isAuto = options.siblings == Siblings::Auto;
    if (std::count_if(loop.children.begin(), loop.children.end(),
                      std::mem_fn(&Node::isLoop)) > 1 &&
        numWeighed < kMaxFusionsWeighed) {
      Node other = loop;
      isFused = fuseChildren(other, loops, dependences, prover);
      double apart = isFused && isAuto ? costOf(tree) : 0;
      if (isFused)
        std::swap(loop, other);
      numWeighed += isFused && isAuto;
      if (isFused && isAuto && costOf(tree) >= apart) {
        std::swap(loop, other);
        isFused = false;
      }
    }
    loops.push_back(loop.loop);
    for (Node &child : loop.children)
      if (child.isLoop())
        isFused |= fuseForks(tree, child, loops);
    loops.pop_back();
    return isFused;
  }

  const PerfectionOptions &options;
  const Scop &scop;
  Dependences &dependences;
  Prover &prover;
  unsigned numWeighed = 0;
};

} // namespace

Resolution poly::resolveForks(const Node &root,
                              const PerfectionOptions &options,
                              Dependences &dependences) {
  try {
    return Chooser(options, dependences).choose(root);
  } catch (const isl::exception &) {
    return {{{root}, {}}};
  } catch (const std::runtime_error &) { // A refusal or an overflow.
    return {{{root}, {}}};
  }
}
