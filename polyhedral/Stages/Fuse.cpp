#include "polyhedral/Stages/Fuse.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;
using InstanceSets = std::vector<StatementInstances>;

namespace {

/// Fuses children of one loop. `loops` end with that loop.
class Fuser {
public:
  Fuser(const Loops &loops, Dependences &dependences, Prover &prover)
      : loops(loops), level(loops.size()), dependences(dependences),
        prover(prover) {}

  /// Tries to fuse `next` into the loop `first`, which `between` follows. On
  /// success, the statements that had to move up are returned, and `between`
  /// keeps those that follow the fused loop.
  std::optional<std::vector<Node>> fuse(Node &first, std::vector<Node> &between,
                                        Node &next) {
    if (first.loop.step != next.loop.step || areApart(first.loop, next.loop) ||
        areApart(next.loop, first.loop))
      return std::nullopt;
    InstanceSets firstSets = collectInstances(first, loops);
    InstanceSets nextSets = collectInstances(next, loops);
    std::optional<Expr> shift =
        findShift(first.loop, firstSets, next.loop, nextSets);
    if (!shift)
      return std::nullopt;

    std::vector<Node> up, down;
    InstanceSets passed = firstSets;
    for (const Node &statement : between) {
      InstanceSets own = collectInstances(statement, loops);
      if (!conflict(passed, own)) {
        up.push_back(statement);
      } else if (!conflict(own, nextSets)) {
        down.push_back(statement);
        passed.push_back(own.front());
      } else {
        return std::nullopt;
      }
    }
    between = std::move(down);
    merge(first, next, *shift);
    return up;
  }

private:
  /// Whether `loop` is a tile, and `other` does not move with it. One loop for
  /// both would span all tiles between them.
  bool areApart(const Loop &loop, const Loop &other) const {
    Loops all = loops;
    all.push_back(loop);
    auto tile = findTile(all, level, &Loop::lower);
    return tile && std::none_of(other.lower.begin(), other.lower.end(),
                                [&](const Expr &lower) {
                                  return lower.hasTermsOf(tile->second);
                                });
  }

  bool conflict(const InstanceSets &earlier, const InstanceSets &later,
                const Condition &relation = {}) {
    for (const StatementInstances &a : earlier)
      for (const StatementInstances &b : later)
        if (dependences.mayConflict(a, b, level, ConflictKind::Any, relation))
          return true;
    return false;
  }

  /// Whether a scalar of the two loops would have to hold two values at once.
  bool shareScalar(const InstanceSets &earlier,
                   const InstanceSets &later) const {
    const Scop &scop = dependences.getScop();
    std::vector<bool> isWritten(scop.storages.size());
    for (const InstanceSets *side : {&earlier, &later})
      for (const StatementInstances &instances : *side)
        for (const Access &access :
             scop.bodies[instances.statement->id].accesses) {
          if (!access.storage || !scop.storages[*access.storage].scope)
            continue;
          if (side == &later && isWritten[*access.storage])
            return true;
          if (side == &earlier && access.writes)
            isWritten[*access.storage] = true;
        }
    return false;
  }

  /// What to add to the counter of `next` to get the shared one.
  std::optional<Expr> findShift(const Loop &first,
                                const InstanceSets &firstSets, const Loop &next,
                                const InstanceSets &nextSets) {
    Expr base;
    int64_t most = kMaxShift;
    if (first.step != 1) { // The strides must coincide.
      if (first.lower.size() == 1 && next.lower.size() == 1)
        base = first.lower.front() - next.lower.front();
      else if (first.lower == next.lower)
        most = 0;
      else
        return std::nullopt;
    }
    auto isLegal = [&](int64_t iterations) {
      Expr shifted =
          Dependences::second(level) + base + Expr(iterations) * first.step;
      return !conflict(firstSets, nextSets, below(shifted, Expr::loop(level)));
    };
    if (shareScalar(firstSets, nextSets) || !isLegal(most))
      return std::nullopt;
    int64_t iterations = 0;
    while (iterations < most && !isLegal(iterations))
      ++iterations;
    Expr shift = base + Expr(iterations) * first.step;
    return overlap(first, next, shift) ? std::optional(shift) : std::nullopt;
  }

  /// Whether the loops have an iteration in common, other than the one where
  /// the first ends, which any two loops can be shifted to share.
  bool overlap(const Loop &first, const Loop &next, const Expr &shift) {
    Loop common = first;
    for (Expr &upper : common.upper)
      upper = upper - (shift == 0 ? 0 : first.step);
    for (auto side : {&Loop::lower, &Loop::upper})
      for (const Expr &bound : next.*side)
        (common.*side).push_back(bound + shift);
    return !prover.isEmpty(iterationsOf(loops) & runs(common));
  }

  void merge(Node &first, Node &next, const Expr &shift) {
    std::vector<Expr> counters = loopCounters(level);
    counters.push_back(Expr::loop(level) - shift);
    next.substitute(counters);
    for (auto side : {&Loop::lower, &Loop::upper})
      for (Expr &bound : next.loop.*side)
        bound = bound + shift;

    Loop both = first.loop;
    Condition known = iterationsOf(loops);
    const Loop &a = first.loop, &b = next.loop;
    if (a.lower != b.lower && a.step == 1)
      both.lower = {parametricLowerBound(a.lower.front(),
                                         {{a.lower, &loops}, {b.lower, &loops}},
                                         known, prover)};
    if (a.upper != b.upper)
      both.upper = {parametricUpperBound(a.upper.front(),
                                         {{a.upper, &loops}, {b.upper, &loops}},
                                         known, prover)};
    both.sources.insert(both.sources.end(), b.sources.begin(), b.sources.end());
    for (Node *part : {&first, &next}) {
      Condition own = selectWithin(part->loop, both, level);
      part->forEachStatement(
          [&](Statement &statement) { statement.domain.add(own); });
    }
    first.loop = std::move(both);
    std::move(next.children.begin(), next.children.end(),
              std::back_inserter(first.children));
  }

  const Loops &loops;
  unsigned level;
  Dependences &dependences;
  Prover &prover;
};

} // namespace

bool poly::fuseChildren(Node &parent, Loops loops, Dependences &dependences,
                        Prover &prover) {
  loops.push_back(parent.loop);
  Fuser fuser(loops, dependences, prover);
  std::vector<Node> body, between;
  std::optional<Node> open;
  bool isOpenFused = false, isAnyFused = false;
  auto append = [&](std::vector<Node> nodes) {
    std::move(nodes.begin(), nodes.end(), std::back_inserter(body));
  };
  auto finish = [&] {
    if (open && std::exchange(isOpenFused, false))
      fuseChildren(*open, loops, dependences, prover);
    if (open)
      body.push_back(std::move(*open));
    append(std::exchange(between, {}));
  };
  for (Node &child : parent.children) {
    if (!child.isLoop()) {
      between.push_back(std::move(child));
    } else if (auto up =
                   open ? fuser.fuse(*open, between, child) : std::nullopt) {
      append(std::move(*up));
      isOpenFused = isAnyFused = true;
    } else {
      finish();
      open = std::move(child);
    }
  }
  finish();
  parent.children = std::move(body);
  return isAnyFused;
}
