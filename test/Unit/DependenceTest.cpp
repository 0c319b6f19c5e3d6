// Dependences, and the stages that ask about them.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Forks.h"
#include "polyhedral/Stages/Fuse.h"
#include "polyhedral/Stages/Place.h"
#include "polyhedral/Stages/Relax.h"
#include "polyhedral/Stages/Split.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>
#include <map>
#include <set>

namespace polyperfect::poly::test {
namespace {

using Kind = Action::Kind;
constexpr Features kTrees = {true, true, true}, kBands = {false, true, true};

/// The pairs of actions of which the first has an instance that runs before one
/// of the second, and touches a cell with it that either writes.
std::set<std::pair<unsigned, unsigned>> findDependences(const Nest &nest,
                                                        const Point &sizes) {
  std::set<std::pair<unsigned, unsigned>> pairs;
  std::map<Point, std::set<std::pair<unsigned, bool>>> users;
  for (const auto &[action, counters] : instancesOf(nest, sizes)) {
    std::vector<std::pair<Point, bool>> cells;
    for (const Access &access : nest.actions[action].accesses) {
      Point cell(counters.begin(), counters.begin() + nest.enclosing.size());
      cell.push_back(*access.storage);
      for (const std::optional<Expr> &subscript : access.subscripts)
        cell.push_back(subscript->evaluate(counters, sizes));
      for (auto [earlier, hasWritten] : users[cell])
        if (hasWritten || access.writes)
          pairs.emplace(earlier, action);
      cells.emplace_back(cell, access.writes);
    }
    for (const auto &[cell, isWritten] : cells)
      users[cell].emplace(action, isWritten);
  }
  return pairs;
}

TEST(Dependences, AreExactForAffineAccesses) {
  forRandomNests(40, {false, true, false}, [](Nest nest, Random &) {
    nest.context = Condition(equal(n, 3)) & equal(m, 2);
    for (Storage &storage : nest.storages)
      storage.origin = Origin::Exclusive;
    for (Action &action : nest.actions)
      if (!action.accesses.back().storage)
        action.accesses.pop_back();
    auto expected = findDependences(nest, {3, 2});
    Analyses analyses(nest);
    Node tree = treeOf(nest);
    std::vector<Site> sites = collectSites(tree, nest.enclosing);
    for (unsigned a = 0; a < sites.size(); ++a)
      for (unsigned b = 0; b < sites.size(); ++b)
        EXPECT_EQ(analyses.dependences.mayPrecede(
                      sites[a], sites[b],
                      std::min(sites[a].depth, sites[b].depth), a < b),
                  expected.count({a, b}) == 1)
            << "S" << a << " before S" << b;
  });
}

/// Whether two neighbouring statements conflict within an iteration.
bool conflict(const Access &first, const Access &second, Hazard hazard,
              uint64_t budget = kDefaultMaxOperations) {
  NestBuilder b;
  for (Origin origin : {Origin::Exclusive, Origin::Argument, Origin::Argument})
    b.buffer(origin);
  b.value(1);
  Nest nest =
      b.finish(loop(0, n, {b.statement({first}), b.statement({second})}));
  std::vector<Site> sites = collectSites(nest.root, {});
  return Analyses(nest, budget)
      .dependences.mayConflict(sites[0], sites[1], 1, hazard);
}

TEST(Dependences, TellHazardsApart) {
  EXPECT_FALSE(conflict(reads(0), reads(0), Hazard::Any));
  EXPECT_TRUE(conflict(writes(0), reads(0), Hazard::Any));
  EXPECT_FALSE(conflict(writes(0), reads(0), Hazard::SecondWrites));
  EXPECT_TRUE(conflict(writes(0), writes(0), Hazard::SecondWrites));
  EXPECT_FALSE(conflict(writes(0), writes(0), Hazard::ReadOverwritten));
  EXPECT_TRUE(conflict(reads(0), writes(0), Hazard::ReadOverwritten));
  EXPECT_TRUE(conflict(writes(3), reads(3), Hazard::Any));
  EXPECT_FALSE(conflict(writes(3), reads(3), Hazard::Shared));
}

TEST(Dependences, AssumeTheWorstOfWhatIsUnknown) {
  Hazard any = Hazard::Any;
  EXPECT_FALSE(conflict(writes(0, {i}), reads(0, {-i - 2}), any));
  EXPECT_TRUE(conflict(writes(0, {i}), reads(0, {-i - 2}), any, /*budget=*/2));
  EXPECT_TRUE(conflict(writes(0, {i}), reads(0, {std::nullopt}), any));
  EXPECT_TRUE(conflict(writes(1, {i}), reads(2, {i + 1}), any));
  EXPECT_FALSE(conflict(writes(0), reads(1), any));
  EXPECT_TRUE(conflict({std::nullopt}, reads(0), any));
  EXPECT_FALSE(conflict({std::nullopt}, reads(3), any));
}

/// Two siblings: the first writes `[i][j]`, the second reads `[row][column]`.
Nest producerAndConsumer(const Expr &row, const Expr &column) {
  NestBuilder b;
  unsigned array = b.buffer(), result = b.buffer();
  return b.finish(loop(0, n,
                       {loop(0, m, {b.statement({writes(array, {i, j})})}),
                        loop(0, m,
                             {b.statement({reads(array, {row, column}),
                                           writes(result, {i, j})})})}));
}

Distribution distributed(const Nest &nest, DistributeOptions options = {}) {
  Analyses analyses(nest);
  Distribution result =
      distribute(treeOf(nest), options, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(
      nest, {result.trees, analyses.parameters, result.expansions}));
  return result;
}

TEST(Distribute, KeepsTheResult) {
  unsigned numParted = 0, numExpanded = 0;
  forRandomNests(60, kTrees, [&](const Nest &nest, Random &random) {
    DistributeOptions options{!random.oneIn(4), random.oneIn(2),
                              !random.oneIn(4)};
    Distribution result = distributed(nest, options);
    EXPECT_TRUE(options.mayExpand || result.expansions.empty());
    numParted += result.trees.size() > 1;
    numExpanded += !result.expansions.empty();
  });
  EXPECT_GT(numParted, 10U);
  EXPECT_GT(numExpanded, 3U);
}

TEST(Distribute, FollowsADependenceAgainstTheText) {
  Distribution result = distributed(producerAndConsumer(i + 1, j));
  ASSERT_EQ(result.trees.size(), 2U);
  EXPECT_EQ(collectSites(result.trees[0], {})[0].statement->action, 1U);
}

TEST(Distribute, LeavesACycleTogether) {
  EXPECT_EQ(distributed(producerAndConsumer(n - i, j)).trees.size(), 1U);
}

TEST(Distribute, ExpandsAScalarThatStandsInTheWay) {
  NestBuilder b;
  unsigned sum = b.value(1);
  Nest nest =
      b.finish(loop(2, n,
                    {b.statement({writes(sum)}, Kind::Start),
                     loop(0, m, {b.statement({reads(sum), writes(sum)})}),
                     loop(0, m, {b.statement({reads(sum)})})}));
  Distribution result = distributed(nest);
  EXPECT_EQ(result.trees.size(), 2U);
  EXPECT_EQ(result.expansions.at(0).dimensions.at(0).origin, 2);
  nest.storages[sum].isExpandable = false;
  EXPECT_EQ(distributed(nest).trees.size(), 1U);
}

/// The tree after fusion, if there is any.
std::optional<Node> fused(const Nest &nest) {
  Analyses analyses(nest);
  Node tree = treeOf(nest);
  bool isFused =
      fuseChildren(tree, nest.enclosing, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(nest, {tree, analyses.parameters}));
  return isFused ? std::optional(tree) : std::nullopt;
}

TEST(Fuse, KeepsTheResult) {
  unsigned numFused = 0;
  forRandomNests(100, kTrees, [&](const Nest &nest, Random &) {
    numFused += fused(nest).has_value();
  });
  EXPECT_GT(numFused, 5U);
}

TEST(Fuse, ShiftsByTheLeastThatIsLegal) {
  for (int64_t distance : {int64_t(0), int64_t(2), kMaxShift}) {
    Node tree = fused(producerAndConsumer(i, j + distance)).value();
    ASSERT_EQ(tree.children.size(), 1U);
    EXPECT_EQ(tree.children[0].children.at(1).statement.counters[1],
              j - distance);
  }
  EXPECT_FALSE(fused(producerAndConsumer(i, j + kMaxShift + 1)));
  EXPECT_FALSE(fused(producerAndConsumer(i, m - j)));
}

Resolution resolved(const Nest &nest, Siblings siblings,
                    uint64_t budget = kDefaultMaxOperations) {
  Analyses analyses(nest, budget);
  PerfectionOptions options;
  options.siblings = siblings;
  Resolution result = resolveForks(treeOf(nest), options, analyses.dependences);
  EXPECT_TRUE(keepsResult(
      nest, {result.trees, analyses.parameters, result.expansions}));
  return result;
}

TEST(Forks, KeepTheResultOnAnyBudget) {
  forRandomNests(50, kTrees, [](const Nest &nest, Random &random) {
    auto siblings = Siblings(random.between(0, 3));
    resolved(nest, siblings, uint64_t(1) << random.between(6, 20));
  });
}

TEST(Forks, DoOnlyWhatTheOptionsAsk) {
  Nest nest = producerAndConsumer(i, j);
  EXPECT_EQ(resolved(nest, Siblings::Distribute).trees.size(), 2U);
  EXPECT_TRUE(resolved(nest, Siblings::Fuse).isFused);
  for (const Resolution &untouched : {resolved(nest, Siblings::Concatenate),
                                      resolved(nest, Siblings::Fuse, 2)}) {
    EXPECT_EQ(untouched.trees.size(), 1U);
    EXPECT_TRUE(untouched.trees[0].hasFork());
  }
}

TEST(Forks, AutoPrefersAnyLegalChoiceToConcatenation) {
  for (const Nest &nest :
       {producerAndConsumer(i, m - j), producerAndConsumer(n - i, j)})
    for (const Node &tree : resolved(nest, Siblings::Auto).trees)
      EXPECT_FALSE(tree.hasFork());
}

std::vector<Chain> split(const Nest &nest, Analyses &analyses) {
  Chain chain =
      concatenate(treeOf(nest), nest.enclosing, analyses.prover).chain;
  std::vector<Chain> parts =
      splitOrphans(chain, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(nest, {parts, analyses.parameters}));
  return parts;
}

TEST(Split, KeepsTheResult) {
  unsigned numSplit = 0;
  for (Features features : {kBands, kTrees})
    forRandomNests(40, features, [&](const Nest &nest, Random &) {
      Analyses analyses(nest);
      numSplit += split(nest, analyses).size() > 1;
    });
  EXPECT_GT(numSplit, 10U);
}

TEST(Split, LeavesNoOrphanOfATriangle) {
  NestBuilder b;
  Nest nest =
      b.finish(loop(0, n, {b.statement(), loop(0, i, {b.statement()})}));
  Analyses analyses(nest);
  std::vector<Chain> parts = split(nest, analyses);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[0].depth(), 1U);
  EXPECT_FALSE(hasOrphans(parts[1], 1, analyses.prover));
}

TEST(Split, LeavesOrphansThatCannotMove) {
  NestBuilder b;
  unsigned cell = b.buffer();
  Nest nest = b.finish(loop(0, n,
                            {b.statement({reads(cell), writes(cell)}),
                             loop(0, i.mod(2), {b.statement()})}));
  Analyses analyses(nest);
  EXPECT_EQ(split(nest, analyses).size(), 1U);
}

/// A load, a product and a sum over a loop that writes `[written]`.
Nest scaledSum(const Expr &written) {
  NestBuilder b;
  unsigned array = b.buffer(), result = b.buffer();
  unsigned loaded = b.value(1), scaled = b.value(1), sum = b.value(1);
  return b.finish(
      loop(0, n,
           {b.statement({reads(array, {i}), writes(loaded)}, Kind::Load),
            b.statement({reads(loaded), writes(scaled)}, Kind::Pure),
            b.statement({writes(sum)}, Kind::Start),
            loop(0, 4,
                 {b.statement({reads(scaled), reads(sum), writes(sum),
                               writes(array, {written})})}),
            b.statement({reads(sum), writes(result, {i})}, Kind::Simple)}));
}

std::vector<Placement> placements(const Nest &nest, bool isExpanded = false) {
  Analyses analyses(nest);
  Node tree = treeOf(nest);
  place(tree, std::vector<bool>(nest.storages.size(), isExpanded),
        analyses.dependences);
  EXPECT_TRUE(keepsResult(nest, {tree, analyses.parameters}));
  std::vector<Placement> result(nest.actions.size());
  tree.forEachStatement([&](const Statement &statement) {
    result[statement.action] = statement.placement;
  });
  return result;
}

TEST(Place, RepeatsALoadUnlessItsCellIsOverwritten) {
  using P = Placement;
  EXPECT_EQ(
      placements(scaledSum(i + 1)),
      (std::vector{P::Repeated, P::Repeated, P::OnEntry, P::Once, P::Once}));
  EXPECT_EQ(placements(scaledSum(j)),
            (std::vector{P::Once, P::Once, P::OnEntry, P::Once, P::Once}));
  EXPECT_EQ(placements(scaledSum(i + 1), /*isExpanded=*/true),
            std::vector(5, P::Once));
}

TEST(Place, RepeatsNothingThatMustRunOnce) {
  forRandomNests(60, kTrees, [](const Nest &nest, Random &) {
    std::vector<Placement> placed = placements(nest);
    for (size_t action = 0; action < placed.size(); ++action)
      EXPECT_TRUE(placed[action] == Placement::Once ||
                  nest.actions[action].kind > Kind::Simple);
  });
}

std::vector<std::pair<unsigned, unsigned>> carried(const Nest &nest) {
  Plan plan = makePlan(nest, {});
  EXPECT_TRUE(keepsResult(nest, plan));
  std::vector<std::pair<unsigned, unsigned>> registers;
  for (auto [storage, level] : plan.nests.at(0).carried)
    registers.emplace_back(storage, level);
  return registers;
}

TEST(Carry, HoldsOnlyWhatALaterIterationReads) {
  using Registers = std::vector<std::pair<unsigned, unsigned>>;
  EXPECT_EQ(carried(scaledSum(i + 1)), (Registers{{4, 1}}));
  EXPECT_EQ(carried(scaledSum(j)), (Registers{{3, 1}, {4, 1}}));
}

/// Whether a prologue or an epilogue may run in each iteration of `inner`.
bool isHarmless(bool isEpilogue, std::vector<Access> outer,
                std::vector<Access> inner, Kind kind = Kind::Simple) {
  NestBuilder b;
  b.buffer();
  b.buffer();
  std::vector<Node> body = {b.statement(std::move(outer), kind),
                            loop(0, 4, {b.statement(std::move(inner))})};
  std::swap(body[0], body[isEpilogue]);
  Nest nest = b.finish(loop(0, n, body));
  PerfectionOptions options;
  options.guards = "relaxed";
  EXPECT_TRUE(keepsResult(nest, makePlan(nest, options)));
  Analyses analyses(nest);
  return findHarmlessRuns(concatenate(nest.root, {}, analyses.prover).chain,
                          analyses.dependences)[isEpilogue];
}

TEST(Relax, RepeatsAPrologueIfNothingAfterItWrites) {
  std::vector<Access> copy = {reads(0, {i}), writes(1, {i})};
  EXPECT_TRUE(isHarmless(false, copy, {reads(0, {i}), reads(1, {i})}));
  EXPECT_FALSE(isHarmless(false, copy, {writes(0, {j})}));
  EXPECT_FALSE(isHarmless(false, copy, {writes(1, {j})}));
  EXPECT_FALSE(isHarmless(false, copy, {}, Kind::General));
}

TEST(Relax, RunsAnEpilogueEarlyIfNothingBeforeItReads) {
  std::vector<Access> copy = {reads(0, {i}), writes(1, {i})};
  EXPECT_TRUE(isHarmless(true, copy, {writes(0, {i}), writes(1, {i})}));
  EXPECT_FALSE(isHarmless(true, copy, {reads(1, {j})}));
  EXPECT_FALSE(isHarmless(true, {reads(1, {i}), writes(1, {i})}, {}));
}

} // namespace
} // namespace polyperfect::poly::test
