// The stages together.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Attempts.h"
#include "polyhedral/Budget.h"
#include <set>

namespace polyperfect::poly::test {
namespace {

Plan planWith(const Scop &scop, const std::string &settings) {
  PerfectionOptions options;
  EXPECT_EQ(applySettings(settings, options), std::nullopt);
  Attempts attempts((Request(options)));
  Plan plan;
  do
    plan = makePlan(scop, attempts.getRequest());
  while (plan.refusal && attempts.advance(*plan.refusal));
  return plan;
}

std::string reasonOf(const Plan &plan) {
  return plan.refusal ? plan.refusal->what() : "";
}

std::string randomSettings(Random &random) {
  auto pick = [&](const std::string &key, std::vector<std::string> values) {
    return key + "=" + values[random.between(0, int(values.size()) - 1)] + " ";
  };
  std::string settings = pick("empty-loops", {"widen", "split"});
  settings += pick("siblings", {"auto", "concatenate", "distribute", "fuse"});
  settings += pick("statements", {"sink", "sink", "distribute"});
  settings += pick("bounds", {"keep", "keep", "rectangular", "normalized"});
  return settings + pick("guards", {"irredundant", "plain", "relaxed"});
}

/// A prologue and an epilogue around a loop that is empty at first.
Scop triangle() {
  NestBuilder b;
  return b.finish(
      loop(0, n, {b.statement(), loop(0, i, {b.statement()}), b.statement()}));
}

TEST(Plan, ConcatenationKeepsTheOrder) {
  forRandomNests(40, {}, [](const Scop &scop, Random &) {
    Plan plan = planWith(scop, "siblings=concatenate");
    ASSERT_EQ(reasonOf(plan), "");
    EXPECT_EQ(plan.nests.size(), 1U);
    EXPECT_TRUE(keepsOrder(scop, plan));
  });
}

TEST(Plan, AllOptionsKeepTheResult) {
  std::set<std::string> stages;
  for (bool forks : {false, true})
    forRandomNests(80, {forks, true, true},
                   [&](const Scop &scop, Random &dice) {
                     std::string settings = randomSettings(dice);
                     SCOPED_TRACE(settings);
                     Plan plan = planWith(scop, settings);
                     ASSERT_EQ(reasonOf(plan), "");
                     EXPECT_TRUE(keepsResult(scop, plan));
                     stages.insert(plan.stages.begin(), plan.stages.end());
                   });
  EXPECT_EQ(stages,
            (std::set<std::string>{"absorb-ifs", "concatenate", "distribute",
                                   "expand", "fuse", "rectangularize", "split",
                                   "tighten", "widen"}));
}

TEST(Plan, KeepDeclinesWhatNeedsWidening) {
  Plan plan = planWith(triangle(), "empty-loops=keep");
  ASSERT_TRUE(plan.refusal);
  EXPECT_EQ(plan.refusal->source, 1U);
  EXPECT_TRUE(plan.nests.empty());
}

TEST(Plan, AssumeNoneKeepsTheBounds) {
  NestBuilder b;
  Scop scop =
      b.finish(loop(0, n, {b.statement(), loop(0, m, {b.statement()})}));
  Plan plan = planWith(scop, "empty-loops=assume-none");
  EXPECT_EQ(describe(plan.nests.at(0).loops[1]), "0 to p1");
  scop.context = atLeast(m, 1);
  EXPECT_TRUE(keepsOrder(scop, plan));
}

TEST(Plan, EveryBudgetGivesARightPlanOrARefusal) {
  unsigned numDeclined = 0, numPlanned = 0;
  forRandomNests(6, {true, true, true}, [&](const Scop &scop, Random &random) {
    std::string settings = randomSettings(random) + "dump-schedule ";
    for (unsigned budget = 1; budget < 200'000; budget += 2 * budget + 1) {
      std::string number = std::to_string(budget);
      Plan plan = planWith(scop, settings + "max-operations=" + number);
      if (!plan.refusal) {
        EXPECT_TRUE(keepsResult(scop, plan)) << settings << budget;
        ++numPlanned;
        return;
      }
      EXPECT_NE(reasonOf(plan).find("budget of " + number), std::string::npos);
      EXPECT_TRUE(plan.nests.empty());
      ++numDeclined;
    }
  });
  EXPECT_GT(numDeclined, 0U);
  EXPECT_GT(numPlanned, 0U);
}

TEST(Plan, DeclinesACounterThatWouldOverflow) {
  NestBuilder b;
  Scop scop = b.finish(loop(
      0, 2, {loop(0, 100, {b.statement()}), loop(0, 100, {b.statement()})}));
  scop.indexWidth = 8;
  EXPECT_NE(reasonOf(planWith(scop, "siblings=concatenate")).find("8 bits"),
            std::string::npos);
}

TEST(Plan, PrintsSchedulesOnlyOnRequest) {
  EXPECT_EQ(planWith(triangle(), "").scheduleBefore, "");
  Plan plan = planWith(triangle(), "dump-schedule");
  IslContext isl(kDefaultMaxOperations);
  for (const std::string &yaml :
       {plan.scheduleBefore, plan.schedulesAfter.at(0)})
    EXPECT_EQ(isl::schedule(isl.get(), yaml).domain().set_list().size(), 3U);
}

TEST(PlanCache, TellsNestsAndRequestsApart) {
  PlanCache cache;
  Request request;
  auto get = [&](const Scop &scop) {
    Budget budget(request.maxOperations);
    return cache.get(scop, request);
  };
  Scop scop = triangle();
  auto first = get(scop);
  EXPECT_EQ(get(triangle()), first);
  scop.root.children[1].loop.step = 2;
  EXPECT_TRUE(keepsOrder(scop, *get(scop)));
  request.emptyLoops = EmptyLoops::Keep;
  EXPECT_TRUE(get(scop)->refusal);
}

TEST(Budget, BoundsAllContextsTogether) {
  constexpr uint64_t kOperations = 10'000;
  Budget budget(kOperations);
  uint64_t done = 0;
  for (int job = 0; job < 100; ++job) {
    IslContext isl(0);
    isl.withinBudget([&] {
      for (;; ++done)
        isl::val::zero(isl.get());
    });
  }
  EXPECT_GT(done, kOperations / 2);
  EXPECT_LE(done, kOperations + 100);
}

TEST(Budget, GetsBackWhatWasNotUsed) {
  Budget budget(kDefaultMaxOperations);
  for (int job = 0; job < 100; ++job)
    IslContext isl(0);
  EXPECT_GT(budget.getLeft(), kDefaultMaxOperations * 99 / 100);
}

TEST(Attempts, GiveUpTheGuardsBeforeTheOrder) {
  Request asked;
  asked.order = IslOrder();
  asked.tileSizes = {4};
  Attempts attempts(asked);
  const Request &request = attempts.getRequest();
  Refusal spent("spent", Refusal::Cause::Budget);
  ASSERT_TRUE(attempts.advance(spent));
  EXPECT_TRUE(request.hasOrder<IslOrder>() && request.guards.name == "plain");
  ASSERT_TRUE(attempts.advance(spent));
  EXPECT_TRUE(request.hasOrder<OriginalOrder>() && request.reorders());
  EXPECT_EQ(request.guards.name, "irredundant");
  ASSERT_TRUE(attempts.advance(Refusal("no band")));
  EXPECT_FALSE(request.reorders());
  EXPECT_EQ(attempts.explain(),
            (std::vector<std::string>{"nest kept in its original order: spent",
                                      "nest not tiled: no band"}));
  EXPECT_FALSE(attempts.advance(Refusal("no way")));
}

} // namespace
} // namespace polyperfect::poly::test
