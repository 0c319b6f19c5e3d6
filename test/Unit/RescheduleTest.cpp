// New orders, and the agreement of closed forms with isl's own operations.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Isl/Deadline.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/IslScop.h"
#include "polyhedral/Schedule/SymbolicSizes.h"

#include <thread>

namespace polyperfect::poly::test {
namespace {

TEST(Embedding, FirstAndLastIterationsAreLexminAndLexmax) {
  Random random(3);
  IslContext isl(0);
  isl::space space = makeSpace(isl, 2, 2);
  // { [i] -> [j] }
  auto toRelation = [&](const Condition &condition) {
    return isl.manage(isl_map_move_dims(
        isl_map_from_range(toSet(isl, space, condition).release()), isl_dim_in,
        0, isl_dim_out, 0, 1));
  };
  for (int round = 0; round < 40; ++round) {
    Loop inner = random.loop(1);
    Condition all = iterationsOf(inner, 1);
    EXPECT_TRUE(toRelation(all & isFirstIteration(inner, 1))
                    .is_equal(toRelation(all).lexmin()))
        << describe(inner);
    EXPECT_TRUE(toRelation(all & isLastIteration(inner, 1))
                    .is_equal(toRelation(all).lexmax()))
        << describe(inner);
  }
}

TEST(DirectDependences, ImplyAllOthers) {
  NestBuilder b;
  unsigned a = b.buffer(), copy = b.buffer();
  Scop scop = b.finish(
      loop(0, 4,
           {loop(0, 4, {b.statement({reads(a, {j - 1}), writes(copy, {j})})}),
            loop(0, 4, {b.statement({reads(copy, {j}), writes(a, {j})})})}));
  IslContext isl(0);
  IslScop model(isl, scop, treeOf(scop));
  isl::union_map all = isl::union_map::empty(isl.get());
  for (const Dependence &dependence : model.getDependences())
    all = all.unite(dependence.pairs);
  isl::union_map direct = model.getDependenceMap(), paths = direct;
  EXPECT_TRUE(direct.is_strict_subset(all));
  for (int length = 1; length < 8; ++length)
    paths = paths.unite(paths.apply_range(direct)).coalesce();
  EXPECT_TRUE(all.is_subset(paths));
}

TEST(SymbolicSizes, GiveTheRelationBackAtTheTrueSizes) {
  IslContext isl(0);
  isl::union_map fixed(
      isl.get(), "{ A[i] -> B[19 - i, j] : 0 < i <= 18 and i + 2 <= j < 100 }");
  SymbolicSizes sizes(isl, fixed);
  isl::union_map general = sizes.generalize(fixed);
  EXPECT_EQ(isl_union_map_dim(general.get(), isl_dim_param), 2);
  EXPECT_TRUE(sizes.specialize(general).is_equal(fixed));
}

TEST(Reschedule, KeepsTheResultOfRandomNests) {
  unsigned numTiled = 0;
  PerfectionOptions options;
  ASSERT_EQ(applySettings("schedule=isl tile-sizes=2", options), std::nullopt);
  forRandomNests(12, {}, [&](const Scop &scop, Random &) {
    Plan plan = makePlan(scop, Request(options));
    if (plan.refusal)
      return;
    numTiled += std::count(plan.stages.begin(), plan.stages.end(), "tile");
    EXPECT_TRUE(keepsResult(scop, plan));
  });
  EXPECT_GT(numTiled, 0U);
}

TEST(Deadline, StopsIslAsASpentBudgetDoes) {
  Deadline deadline(std::chrono::milliseconds(0));
  IslContext isl(0);
  EXPECT_FALSE(isl.withinBudget([&] {
    for (;; std::this_thread::yield())
      isl::set(isl.get(), "{ [i] : i > 0 }").lexmin();
  }));
  EXPECT_TRUE(deadline.hasPassed());
}

TEST(IslContext, TellsAnErrorFromASpentBudget) {
  IslContext isl(kDefaultMaxOperations);
  EXPECT_THROW(isl.withinBudget([&] {
    isl::set(isl.get(), "{ [i] }").unite(isl::set(isl.get(), "{ [i, j] }"));
  }),
               InternalError);
}

} // namespace
} // namespace polyperfect::poly::test
