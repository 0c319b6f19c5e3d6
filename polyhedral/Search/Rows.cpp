#include "polyhedral/Search/Rows.h"

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <tuple>

using namespace polyperfect;
using namespace polyperfect::poly;

/// For each counter of the leading statement: the rows that are kept, and the
/// partial ones that are tried.
static constexpr size_t kMaxRowsPerCounter = 2;
static constexpr unsigned kMaxAttempts = 96;
/// A loose row puts this many iterations between a store and its load, beyond
/// the least. In an outer loop, one iteration is enough.
static constexpr int64_t kSlackOfInnermostLoop = 3;

/// A steeper wavefront has too few iterations to fill a pipeline.
static constexpr int64_t kMaxSkew = 4;

size_t Group::countOpenLevels() const {
  size_t most = 0;
  for (size_t k = 0; k < openLevels.size(); ++k)
    if (members[k])
      most = std::max(most, openLevels[k].size());
  return most;
}

Group Group::select(const StatementSet &subset) const {
  Group part{subset, {}, openLevels};
  for (const Edge &edge : edges)
    if (subset[edge.source] && subset[edge.sink])
      part.edges.push_back(edge);
  return part;
}

StatementGraph Group::getGraph() const {
  StatementGraph graph(openLevels.size());
  for (const Edge &edge : edges)
    graph[edge.source].set(edge.sink);
  return graph;
}

/// `value`, of a sink's counters, as it stands in a relation.
static Expr atSink(const Expr &value, unsigned numEnclosing) {
  return value.rewrite([&](Expr::Kind kind, unsigned position) {
    if (kind == Expr::Kind::Parameter)
      return Expr::parameter(position);
    return position < numEnclosing ? Expr::loop(position)
                                   : Dependences::second(position);
  });
}

/// Whether the sinks of `edge` are all at least `gap` ahead of their sources.
static bool isAhead(const Group::Edge &edge, const Expr &source,
                    const Expr &sink, int64_t gap, Dependences &dependences) {
  Clause goal = atLeast(atSink(sink, dependences.getScop().enclosing.size()),
                        source + gap);
  return std::all_of(edge.pairs.begin(), edge.pairs.end(),
                     [&](const Condition &pairs) {
                       return dependences.getProver().implies(pairs, goal);
                     });
}

namespace {

/// Completes a row statement by statement, and backtracks where a dependence
/// would point backwards.
class RowBuilder {
public:
  RowBuilder(Dependences &dependences, const std::vector<LoopPath> &paths,
             const Group &group)
      : dependences(dependences), enclosing(dependences.getScop().enclosing),
        paths(paths), group(group), depth(group.countOpenLevels()) {
    for (size_t open = depth + 1; open-- > 0;)
      for (unsigned k = 0; k < paths.size(); ++k)
        if (group.members[k] && group.openLevels[k].size() == open)
          order.push_back(k);
  }

  std::vector<Row> run() {
    for (bool loose : {false, true})
      for (unsigned level : group.openLevels[order.front()]) {
        isLoose = loose;
        numAttempts = numFound = 0;
        place(0, Expr::loop(level), level);
      }
    return std::move(rows);
  }

private:
  /// A loop of the input that the row runs through.
  struct Chosen {
    unsigned statement, level;
    Expr shift;
  };

  const Node *loopOf(unsigned statement, unsigned level) const {
    const LoopPath &path = paths[statement];
    return level - enclosing.size() < path.size()
               ? path[level - enclosing.size()]
               : nullptr;
  }

  bool isLegal(unsigned statement, const Expr &value) {
    Row extended = row;
    extended[statement] = value;
    for (size_t k = 0; k < group.edges.size(); ++k) {
      const Group::Edge &edge = group.edges[k];
      auto source = extended.find(edge.source), sink = extended.find(edge.sink);
      if ((edge.source != statement && edge.sink != statement) ||
          source == extended.end() || sink == extended.end())
        continue;
      auto [known, isNew] =
          answers.try_emplace({k, source->second, sink->second});
      if (isNew)
        known->second =
            isAhead(edge, source->second, sink->second, 0, dependences);
      if (!known->second)
        return false;
    }
    return true;
  }

  /// Gives `value` to statement `order[next]`, and completes the row. `level`
  /// is that of the counter which `value` runs through. Returns whether the
  /// value was legal so far.
  bool place(size_t next, const Expr &value, std::optional<unsigned> level) {
    unsigned statement = order[next];
    if (numFound == kMaxRowsPerCounter ||
        numAttempts++ >= kMaxAttempts + order.size() ||
        !isLegal(statement, value))
      return false;
    row[statement] = value;
    if (level)
      chosen.push_back({statement, *level, value - Expr::loop(*level)});
    if (next + 1 < order.size()) {
      complete(next + 1);
    } else {
      ++numFound;
      if (std::find(rows.begin(), rows.end(), row) == rows.end())
        rows.push_back(row);
    }
    if (level)
      chosen.pop_back();
    row.erase(statement);
    return true;
  }

  void complete(size_t next) {
    unsigned statement = order[next];
    for (size_t k = chosen.size(); k-- > 0;) {
      Chosen shared = chosen[k];
      if (loopOf(statement, shared.level) !=
          loopOf(shared.statement, shared.level))
        continue;
      if (!place(next, Expr::loop(shared.level) + shared.shift, shared.level))
        placeShifted(next, shared.level);
      return;
    }
    if (group.openLevels[statement].size() < depth)
      placeAtAnEnd(next);
    for (unsigned level : group.openLevels[statement])
      placeShifted(next, level);
  }

  bool dependsOnRow(unsigned statement) const {
    return std::any_of(
        group.edges.begin(), group.edges.end(), [&](const Group::Edge &edge) {
          return (edge.source == statement && row.count(edge.sink) > 0) ||
                 (edge.sink == statement && row.count(edge.source) > 0);
        });
  }

  void placeShifted(size_t next, unsigned level) {
    unsigned statement = order[next];
    int64_t step = loopOf(statement, level)->loop.step;
    Expr later = statement > order.front() ? step : -step;
    for (int64_t shift : {0, 1, 2, 3, -1}) {
      Expr value = Expr::loop(level) + later * shift;
      if (!isLegal(statement, value))
        continue;
      int64_t slack = depth == 1 ? kSlackOfInnermostLoop : 1;
      if (!isLoose || !dependsOnRow(statement) ||
          !place(next, value + later * slack, level))
        place(next, value, level);
      return;
    }
  }

  /// The first or the last value of a loop that the row runs through, in the
  /// counters of `statement`. It may determine one of those.
  std::optional<Expr> findEnd(unsigned statement, const Chosen &other) const {
    Loops loops = enclosing;
    for (unsigned level = loops.size(); level <= other.level; ++level)
      loops.push_back(loopOf(other.statement, level)->loop);
    const Loop &loop = loops.back();
    int64_t sign = statement > other.statement ? 1 : -1;
    Expr end = sign > 0 ? lastValue(loop, loop.upper.front())
                              .value_or(loop.upper.front() - 1)
                        : loop.lower.front();
    const std::vector<unsigned> &open = group.openLevels[statement];
    if (end.depth() >
            enclosing.size() +
                countCommonLoops(paths[statement], paths[other.statement]) ||
        end.hasDivision() ||
        std::count_if(open.begin(), open.end(), [&](unsigned level) {
          return end.usesLoop(level);
        }) > 1) {
      std::vector<Expr> limits = upperLimits(end * sign, loops);
      if (limits.empty())
        return std::nullopt;
      end = limits.front() * sign;
    }
    return end + other.shift;
  }

  /// A tight row shares the iteration at that end; a loose one goes beyond.
  void placeAtAnEnd(size_t next) {
    unsigned statement = order[next];
    for (size_t k = 0; k < chosen.size(); ++k) {
      Chosen other = chosen[k];
      std::optional<Expr> end = findEnd(statement, other);
      int64_t step = loopOf(other.statement, other.level)->loop.step;
      Expr beyond = statement > other.statement ? step : -step;
      if (end && ((!isLoose && place(next, *end, std::nullopt)) ||
                  place(next, *end + beyond, std::nullopt) ||
                  (isLoose && place(next, *end, std::nullopt))))
        return;
    }
  }

  Dependences &dependences;
  const Loops &enclosing;
  const std::vector<LoopPath> &paths;
  const Group &group;
  size_t depth;
  /// The members, those that need the most loops first.
  std::vector<unsigned> order;
  /// Whether an edge points forwards, given the values of its two ends.
  std::map<std::tuple<size_t, Expr, Expr>, bool> answers;
  std::vector<Row> rows;

  bool isLoose = false;
  size_t numAttempts = 0, numFound = 0;
  Row row;
  std::vector<Chosen> chosen;
};

} // namespace

RowFinder::RowFinder(const Node &root, Dependences &dependences)
    : root(root), dependences(dependences),
      enclosing(dependences.getScop().enclosing), paths(findLoopPaths(root)) {}

/// The parts of `conflict` in which its first instance runs first.
static void addOrderedPairs(Condition conflict, unsigned first, unsigned end,
                            bool isFirstInText, Prover &prover,
                            std::vector<Condition> &pairs) {
  auto add = [&](Condition part) {
    if (std::find(pairs.begin(), pairs.end(), part) == pairs.end() &&
        !prover.isEmpty(part))
      pairs.push_back(std::move(part));
  };
  for (unsigned level = first; level < end; ++level) {
    Constraint same = equal(Expr::loop(level), Dependences::second(level));
    if (conflict.contains(same))
      continue;
    add(conflict & below(Expr::loop(level), Dependences::second(level)));
    conflict.add(same);
  }
  if (isFirstInText)
    add(std::move(conflict));
}

Group RowFinder::getWholeNest() const {
  Group group;
  unsigned base = enclosing.size();
  for (const LoopPath &path : paths) {
    group.members.set(group.openLevels.size());
    std::vector<unsigned> &open = group.openLevels.emplace_back();
    while (open.size() < path.size())
      open.push_back(base + open.size());
  }
  std::vector<StatementInstances> all = collectInstances(root, enclosing);
  for (unsigned source = 0; source < all.size(); ++source)
    for (unsigned sink = 0; sink < all.size(); ++sink) {
      Group::Edge edge{source, sink, {}};
      std::vector<Condition> seen;
      for (Dependences::Conflict &conflict :
           dependences.listConflictsOfNest(all[source], all[sink])) {
        if (std::find(seen.begin(), seen.end(), conflict.pairs) != seen.end())
          continue;
        seen.push_back(conflict.pairs);
        addOrderedPairs(std::move(conflict.pairs), base,
                        base + countCommonLoops(paths[source], paths[sink]),
                        source < sink, dependences.getProver(), edge.pairs);
      }
      if (!edge.pairs.empty())
        group.edges.push_back(std::move(edge));
    }
  return group;
}

std::vector<Row> RowFinder::findRows(const Group &group) const {
  return RowBuilder(dependences, paths, group).run();
}

std::optional<Row> RowFinder::findWavefront(const Group &group) const {
  for (int64_t skew = 1; skew <= kMaxSkew; ++skew) {
    Row row;
    for (unsigned k = 0; k < paths.size(); ++k) {
      const std::vector<unsigned> &open = group.openLevels[k];
      if (!group.members[k])
        continue;
      if (open.size() != 2)
        return std::nullopt;
      row[k] = Expr::loop(open[0]) * skew + Expr::loop(open[1]);
    }
    if (std::all_of(group.edges.begin(), group.edges.end(),
                    [&](const Group::Edge &edge) {
                      return isAhead(edge, row[edge.source], row[edge.sink],
                                     edge.source >= edge.sink, dependences);
                    }))
      return row;
  }
  return std::nullopt;
}

bool RowFinder::runsForwards(const Group &group, const Row &row) const {
  return std::all_of(group.edges.begin(), group.edges.end(),
                     [&](const Group::Edge &edge) {
                       return isAhead(edge, row.at(edge.source),
                                      row.at(edge.sink), 0, dependences);
                     });
}

Group RowFinder::enter(const Group &group, const Row &row) const {
  Group inside{group.members, {}, group.openLevels};
  for (const Group::Edge &edge : group.edges) {
    Constraint same =
        equal(row.at(edge.source), atSink(row.at(edge.sink), enclosing.size()));
    Group::Edge left{edge.source, edge.sink, {}};
    for (const Condition &pairs : edge.pairs)
      if (pairs.contains(same))
        left.pairs.push_back(pairs);
      else if (Condition part = pairs & same;
               !dependences.getProver().isEmpty(part))
        left.pairs.push_back(std::move(part));
    if (!left.pairs.empty())
      inside.edges.push_back(std::move(left));
  }
  // A row determines the innermost open counter that it uses.
  for (const auto &entry : row) {
    std::vector<unsigned> &open = inside.openLevels[entry.first];
    auto used = std::find_if(open.rbegin(), open.rend(), [&](unsigned level) {
      return entry.second.usesLoop(level);
    });
    if (used != open.rend())
      open.erase(used.base() - 1);
  }
  return inside;
}
