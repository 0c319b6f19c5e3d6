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

using Kind = StatementBody::Kind;
constexpr Features kTrees = {true, true, true}, kBands = {false, true, true};

/// The pairs of statements of which the first has an instance that runs before
/// one of the second, and touches a cell with it that either writes.
std::set<std::pair<unsigned, unsigned>> findDependences(const Scop &scop,
                                                        const Point &sizes) {
  std::set<std::pair<unsigned, unsigned>> pairs;
  std::map<Point, std::set<std::pair<unsigned, bool>>> users;
  for (const auto &[id, counters] : instancesOf(scop, sizes)) {
    std::vector<std::pair<Point, bool>> cells;
    for (const Access &access : scop.bodies[id].accesses) {
      Point cell(counters.begin(), counters.begin() + scop.enclosing.size());
      cell.push_back(*access.storage);
      for (const std::optional<Expr> &subscript : access.subscripts)
        cell.push_back(subscript->evaluate(counters, sizes));
      for (auto [earlier, hasWritten] : users[cell])
        if (hasWritten || access.writes)
          pairs.emplace(earlier, id);
      cells.emplace_back(cell, access.writes);
    }
    for (const auto &[cell, isWritten] : cells)
      users[cell].emplace(id, isWritten);
  }
  return pairs;
}

TEST(Dependences, AreExactForAffineAccesses) {
  forRandomNests(40, {false, true, false}, [](Scop scop, Random &) {
    scop.context = Condition(equal(n, 3)) & equal(m, 2);
    for (Storage &storage : scop.storages)
      storage.origin = Origin::Exclusive;
    for (StatementBody &body : scop.bodies)
      if (!body.accesses.back().storage)
        body.accesses.pop_back();
    auto expected = findDependences(scop, {3, 2});
    Analyses analyses(scop);
    Node tree = treeOf(scop);
    std::vector<StatementInstances> instanceSets =
        collectInstances(tree, scop.enclosing);
    for (unsigned a = 0; a < instanceSets.size(); ++a)
      for (unsigned b = 0; b < instanceSets.size(); ++b)
        EXPECT_EQ(analyses.dependences.mayPrecede(
                      instanceSets[a], instanceSets[b],
                      std::min(instanceSets[a].depth, instanceSets[b].depth),
                      a < b),
                  expected.count({a, b}) == 1)
            << "S" << a << " before S" << b;
  });
}

/// Whether two neighbouring statements conflict within an iteration.
bool conflict(const Access &first, const Access &second, ConflictKind kind,
              uint64_t budget = kDefaultMaxOperations) {
  NestBuilder b;
  for (Origin origin : {Origin::Exclusive, Origin::Argument, Origin::Argument})
    b.buffer(origin);
  b.value(1);
  Scop scop =
      b.finish(loop(0, n, {b.statement({first}), b.statement({second})}));
  std::vector<StatementInstances> instanceSets =
      collectInstances(scop.root, {});
  return Analyses(scop, budget)
      .dependences.mayConflict(instanceSets[0], instanceSets[1], 1, kind);
}

TEST(Dependences, TellHazardsApart) {
  EXPECT_FALSE(conflict(reads(0), reads(0), ConflictKind::Any));
  EXPECT_TRUE(conflict(writes(0), reads(0), ConflictKind::Any));
  EXPECT_FALSE(conflict(writes(0), reads(0), ConflictKind::SecondWrites));
  EXPECT_TRUE(conflict(writes(0), writes(0), ConflictKind::SecondWrites));
  EXPECT_FALSE(conflict(writes(0), writes(0), ConflictKind::ReadOverwritten));
  EXPECT_TRUE(conflict(reads(0), writes(0), ConflictKind::ReadOverwritten));
  EXPECT_TRUE(conflict(writes(3), reads(3), ConflictKind::Any));
  EXPECT_FALSE(conflict(writes(3), reads(3), ConflictKind::Shared));
}

TEST(Dependences, AssumeTheWorstOfWhatIsUnknown) {
  ConflictKind any = ConflictKind::Any;
  EXPECT_FALSE(conflict(writes(0, {i}), reads(0, {-i - 2}), any));
  EXPECT_TRUE(conflict(writes(0, {i}), reads(0, {-i - 2}), any, /*budget=*/2));
  EXPECT_TRUE(conflict(writes(0, {i}), reads(0, {std::nullopt}), any));
  EXPECT_TRUE(conflict(writes(1, {i}), reads(2, {i + 1}), any));
  EXPECT_FALSE(conflict(writes(0), reads(1), any));
  EXPECT_TRUE(conflict({std::nullopt}, reads(0), any));
  EXPECT_FALSE(conflict({std::nullopt}, reads(3), any));
}

/// Two siblings: the first writes `[i][j]`, the second reads `[row][column]`.
Scop producerAndConsumer(const Expr &row, const Expr &column) {
  NestBuilder b;
  unsigned array = b.buffer(), result = b.buffer();
  return b.finish(loop(0, n,
                       {loop(0, m, {b.statement({writes(array, {i, j})})}),
                        loop(0, m,
                             {b.statement({reads(array, {row, column}),
                                           writes(result, {i, j})})})}));
}

Distribution distributed(const Scop &scop, DistributeOptions options = {}) {
  Analyses analyses(scop);
  Distribution result =
      distribute(treeOf(scop), options, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(
      scop, {result.trees, analyses.parameters, result.expansions}));
  return result;
}

TEST(Distribute, KeepsTheResult) {
  unsigned numParted = 0, numExpanded = 0;
  forRandomNests(60, kTrees, [&](const Scop &scop, Random &random) {
    DistributeOptions options{!random.oneIn(4), random.oneIn(2),
                              !random.oneIn(4)};
    Distribution result = distributed(scop, options);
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
  EXPECT_EQ(collectInstances(result.trees[0], {})[0].statement->id, 1U);
}

TEST(Distribute, LeavesACycleTogether) {
  EXPECT_EQ(distributed(producerAndConsumer(n - i, j)).trees.size(), 1U);
}

TEST(Distribute, ExpandsAScalarThatStandsInTheWay) {
  NestBuilder b;
  unsigned sum = b.value(1);
  Scop scop =
      b.finish(loop(2, n,
                    {b.statement({writes(sum)}, Kind::Start),
                     loop(0, m, {b.statement({reads(sum), writes(sum)})}),
                     loop(0, m, {b.statement({reads(sum)})})}));
  Distribution result = distributed(scop);
  EXPECT_EQ(result.trees.size(), 2U);
  EXPECT_EQ(result.expansions.at(0).dimensions.at(0).origin, 2);
  scop.storages[sum].isExpandable = false;
  EXPECT_EQ(distributed(scop).trees.size(), 1U);
}

/// The tree after fusion, if there is any.
std::optional<Node> fused(const Scop &scop) {
  Analyses analyses(scop);
  Node tree = treeOf(scop);
  bool isFused =
      fuseChildren(tree, scop.enclosing, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(scop, {tree, analyses.parameters}));
  return isFused ? std::optional(tree) : std::nullopt;
}

TEST(Fuse, KeepsTheResult) {
  unsigned numFused = 0;
  forRandomNests(100, kTrees, [&](const Scop &scop, Random &) {
    numFused += fused(scop).has_value();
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

Resolution resolved(const Scop &scop, Siblings siblings,
                    uint64_t budget = kDefaultMaxOperations) {
  Analyses analyses(scop, budget);
  Request request;
  Resolution result =
      resolveForks(treeOf(scop), siblings, request, analyses.dependences);
  EXPECT_TRUE(keepsResult(
      scop, {result.trees, analyses.parameters, result.expansions}));
  return result;
}

TEST(Forks, KeepTheResultOnAnyBudget) {
  forRandomNests(50, kTrees, [](const Scop &scop, Random &random) {
    auto siblings = Siblings(random.between(0, 3));
    resolved(scop, siblings, uint64_t(1) << random.between(6, 20));
  });
}

TEST(Forks, DoOnlyWhatTheOptionsAsk) {
  Scop scop = producerAndConsumer(i, j);
  EXPECT_EQ(resolved(scop, Siblings::Distribute).trees.size(), 2U);
  EXPECT_TRUE(resolved(scop, Siblings::Fuse).isFused);
  for (const Resolution &untouched : {resolved(scop, Siblings::Concatenate),
                                      resolved(scop, Siblings::Fuse, 2)}) {
    EXPECT_EQ(untouched.trees.size(), 1U);
    EXPECT_TRUE(untouched.trees[0].hasFork());
  }
}

TEST(Forks, AutoPrefersAnyLegalChoiceToConcatenation) {
  for (const Scop &scop :
       {producerAndConsumer(i, m - j), producerAndConsumer(n - i, j)})
    for (const Node &tree : resolved(scop, Siblings::Auto).trees)
      EXPECT_FALSE(tree.hasFork());
}

std::vector<Band> split(const Scop &scop, Analyses &analyses) {
  Band band = concatenate(treeOf(scop), scop.enclosing, analyses.prover).band;
  std::vector<Band> parts =
      splitOrphans(band, analyses.dependences, analyses.prover);
  EXPECT_TRUE(keepsResult(scop, {parts, analyses.parameters}));
  return parts;
}

TEST(Split, KeepsTheResult) {
  unsigned numSplit = 0;
  for (Features features : {kBands, kTrees})
    forRandomNests(40, features, [&](const Scop &scop, Random &) {
      Analyses analyses(scop);
      numSplit += split(scop, analyses).size() > 1;
    });
  EXPECT_GT(numSplit, 10U);
}

TEST(Split, LeavesNoOrphanOfATriangle) {
  NestBuilder b;
  Scop scop =
      b.finish(loop(0, n, {b.statement(), loop(0, i, {b.statement()})}));
  Analyses analyses(scop);
  std::vector<Band> parts = split(scop, analyses);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[0].depth(), 1U);
  EXPECT_FALSE(hasOrphans(parts[1], 1, analyses.prover));
}

TEST(Split, LeavesOrphansThatCannotMove) {
  NestBuilder b;
  unsigned cell = b.buffer();
  Scop scop = b.finish(loop(0, n,
                            {b.statement({reads(cell), writes(cell)}),
                             loop(0, i.mod(2), {b.statement()})}));
  Analyses analyses(scop);
  EXPECT_EQ(split(scop, analyses).size(), 1U);
}

/// A load, a product and a sum over a loop that writes `[written]`.
Scop scaledSum(const Expr &written) {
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

std::vector<Placement> placements(const Scop &scop, bool isExpanded = false) {
  Analyses analyses(scop);
  Node tree = treeOf(scop);
  place(tree, std::vector<bool>(scop.storages.size(), isExpanded),
        analyses.dependences);
  EXPECT_TRUE(keepsResult(scop, {tree, analyses.parameters}));
  std::vector<Placement> result(scop.bodies.size());
  tree.forEachStatement([&](const Statement &statement) {
    result[statement.id] = statement.placement;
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
  forRandomNests(60, kTrees, [](const Scop &scop, Random &) {
    std::vector<Placement> placed = placements(scop);
    for (size_t id = 0; id < placed.size(); ++id)
      EXPECT_TRUE(placed[id] == Placement::Once ||
                  scop.bodies[id].kind > Kind::Simple);
  });
}

std::vector<std::pair<unsigned, unsigned>> carried(const Scop &scop) {
  Plan plan = makePlan(scop, {});
  EXPECT_TRUE(keepsResult(scop, plan));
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
bool isIdempotent(bool isEpilogue, std::vector<Access> outer,
                  std::vector<Access> inner, Kind kind = Kind::Simple) {
  NestBuilder b;
  b.buffer();
  b.buffer();
  std::vector<Node> body = {b.statement(std::move(outer), kind),
                            loop(0, 4, {b.statement(std::move(inner))})};
  std::swap(body[0], body[isEpilogue]);
  Scop scop = b.finish(loop(0, n, body));
  PerfectionOptions options;
  options.guards = "relaxed";
  EXPECT_TRUE(keepsResult(scop, makePlan(scop, Request(options))));
  Analyses analyses(scop);
  return findIdempotent(concatenate(scop.root, {}, analyses.prover).band,
                        analyses.dependences)[isEpilogue];
}

TEST(Relax, RepeatsAPrologueIfNothingAfterItWrites) {
  std::vector<Access> copy = {reads(0, {i}), writes(1, {i})};
  EXPECT_TRUE(isIdempotent(false, copy, {reads(0, {i}), reads(1, {i})}));
  EXPECT_FALSE(isIdempotent(false, copy, {writes(0, {j})}));
  EXPECT_FALSE(isIdempotent(false, copy, {writes(1, {j})}));
  EXPECT_FALSE(isIdempotent(false, copy, {}, Kind::General));
}

TEST(Relax, RunsAnEpilogueEarlyIfNothingBeforeItReads) {
  std::vector<Access> copy = {reads(0, {i}), writes(1, {i})};
  EXPECT_TRUE(isIdempotent(true, copy, {writes(0, {i}), writes(1, {i})}));
  EXPECT_FALSE(isIdempotent(true, copy, {reads(1, {j})}));
  EXPECT_FALSE(isIdempotent(true, {reads(1, {i}), writes(1, {i})}, {}));
}

} // namespace
} // namespace polyperfect::poly::test
