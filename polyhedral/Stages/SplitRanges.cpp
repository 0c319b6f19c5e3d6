#include "polyhedral/Stages/SplitRanges.h"

#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Analysis/ParametricBounds.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// Each cut that is weighed prices the whole schedule.
static constexpr unsigned kMaxCutsWeighed = 8;

/// The one value of counter `level` at which `stored`, which moves with it, may
/// name the cell `loaded`, which does not.
static std::optional<Expr> findMeeting(const std::vector<Expr> &stored,
                                       const std::vector<Expr> &loaded,
                                       unsigned level) {
  if (stored.size() != loaded.size() ||
      std::any_of(loaded.begin(), loaded.end(),
                  [&](const Expr &one) { return one.usesLoop(level); }))
    return std::nullopt;
  for (size_t k = 0; k < stored.size(); ++k)
    for (int64_t sign : {1, -1})
      if (Expr point = Expr::loop(level) - (stored[k] - loaded[k]) * sign;
          !point.usesLoop(level))
        return point;
  return std::nullopt;
}

namespace {

class RangeSplitter {
public:
  RangeSplitter(Schedule &schedule, const Request &request, CostModel &model,
                Dependences &dependences)
      : schedule(schedule), request(request), model(model),
        dependences(dependences), scop(dependences.getScop()),
        isExpanded(markExpanded(scop, schedule.expansions)) {}

  bool visit(std::vector<Node> &nodes, Loops &loops) {
    bool isCut = false;
    for (size_t k = nodes.size(); k-- > 0;) {
      std::vector<Node> &body = nodes[k].children;
      if (std::any_of(body.begin(), body.end(), std::mem_fn(&Node::isLoop))) {
        loops.push_back(nodes[k].loop);
        isCut |= visit(body, loops);
        loops.pop_back();
      } else if (nodes[k].isLoop() && nodes[k].loop.step == 1 &&
                 numWeighed < kMaxCutsWeighed) {
        if (std::optional<Expr> point = findPoint(nodes[k], loops))
          isCut |= weigh(nodes, k, *point, loops);
      }
    }
    return isCut;
  }

private:
  std::optional<Expr> findPoint(const Node &leaf, const Loops &outer) {
    unsigned level = outer.size();
    Pipeline pipeline;
    std::vector<BodyAccess> accesses;
    std::vector<StatementInstances> instanceSets =
        collectInstances(leaf, outer);
    for (const Node &child : leaf.children) {
      for (const Access &access : scop.bodies[child.statement.id].accesses)
        accesses.push_back({unsigned(pipeline.body.size()), access});
      pipeline.body.push_back({child.statement});
    }
    for (const BodyAccess &store : accesses)
      for (const BodyAccess &load : accesses) {
        if (!store.access.writes || load.access.writes ||
            store.access.storage != load.access.storage)
          continue;
        auto stored = getSubscripts(store, pipeline),
             loaded = getSubscripts(load, pipeline);
        std::optional<Expr> point = stored && loaded
                                        ? findMeeting(*stored, *loaded, level)
                                        : std::nullopt;
        if (point && dependences.mayTouchSameCell(
                         instanceSets[store.part], store.access,
                         instanceSets[load.part], load.access, level,
                         below(Expr::loop(level), Dependences::second(level))))
          return point;
      }
    return std::nullopt;
  }

  /// A copy of `leaf` before, between and after the `boundaries`.
  std::vector<Node> cut(const Node &leaf, const std::vector<Expr> &boundaries,
                        const Loops &outer) {
    std::vector<Node> parts(boundaries.size() + 1, leaf);
    for (size_t k = 0; k < boundaries.size(); ++k) {
      parts[k].loop.upper.push_back(boundaries[k]);
      parts[k + 1].loop.lower.push_back(boundaries[k]);
    }
    for (Node &part : parts)
      for (auto side : {&Loop::lower, &Loop::upper})
        dropSlackBounds(part.loop.*side, /*forMaximum=*/side == &Loop::lower,
                        iterationsOf(outer), dependences.getProver());
    return parts;
  }

  bool weigh(std::vector<Node> &nodes, size_t position, const Expr &point,
             const Loops &outer) {
    ++numWeighed;
    const std::vector<Node> whole = nodes;
    double least = model.ofTrees(schedule.trees, isExpanded).cycles *
                   (1 - request.machine.getLeastGain());
    // A vectorized loop must not store the cell at all.
    std::vector<Expr> boundaries = {point + 1};
    if (request.machine.vectorBytes > 0)
      boundaries.insert(boundaries.begin(), point);
    std::vector<Node> parts = cut(whole[position], boundaries, outer);
    nodes.insert(nodes.erase(nodes.begin() + std::ptrdiff_t(position)),
                 parts.begin(), parts.end());
    bool isCheaper = model.ofTrees(schedule.trees, isExpanded).cycles < least;
    if (!isCheaper)
      nodes = whole;
    return isCheaper;
  }

  Schedule &schedule;
  const Request &request;
  CostModel &model;
  Dependences &dependences;
  const Scop &scop;
  std::vector<bool> isExpanded;
  unsigned numWeighed = 0;
};

} // namespace

bool poly::splitRanges(Schedule &schedule, const Request &request,
                       CostModel &model, Dependences &dependences) {
  Schedule split = schedule;
  Loops loops = dependences.getScop().enclosing;
  if (!tryToProve(dependences.getProver(), [&] {
        return RangeSplitter(split, request, model, dependences)
            .visit(split.trees, loops);
      }))
    return false;
  schedule = std::move(split);
  return true;
}
