// The guard strategies, built in and from outside.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/ShortestTest.h"
#include "polyperfect/GuardStrategy.h"

#include <utility>

namespace polyperfect::poly::test {
namespace {

Plan planGuards(const Scop &scop, const std::string &settings) {
  PerfectionOptions options;
  EXPECT_EQ(applySettings(settings, options), std::nullopt);
  return makePlan(scop, Request(options));
}

unsigned countAllConstraints(const Plan &plan) {
  unsigned count = 0;
  for (const PerfectNest &perfect : plan.nests)
    count += countConstraints(perfect.body);
  return count;
}

using Chooser = std::function<isl::set(const GuardProblem &)>;

/// Registers `chooser` under a new name, and returns the setting for it.
std::string useStrategy(Chooser chooser) {
  struct Lambda : GuardStrategy {
    Chooser chooser;
    isl::set choose(const GuardProblem &problem) const override {
      return chooser(problem);
    }
  };
  static unsigned count = 0;
  std::string name = "test-" + std::to_string(count++);
  auto strategy = std::make_unique<Lambda>();
  strategy->chooser = std::move(chooser);
  EXPECT_EQ(registerGuardStrategy(name, std::move(strategy)), std::nullopt);
  return "guards=" + name;
}

/// A prologue, and a loop that always runs.
Scop rowsWithAHead() {
  NestBuilder b;
  return b.finish(loop(0, n, {b.statement(), loop(0, i + 1, {b.statement()})}));
}

TEST(GuardStrategy, AWrongAnswerIsRejectedWithItsReason) {
  Scop scop = rowsWithAHead();
  for (const auto &[text, reason] :
       std::vector<std::pair<std::string, std::string>>{
           {"{ [a, b] }", "true at i0 = 1, i1 = 1, p0 = 2, where"},
           {"{ [a, b] : b = 0 and a <= 6 }", "false at i0 = 7, i1 = 0, p0 = 8"},
           {"{ [a] : a = 0 }", "the hull has 2 dimensions"},
           {"[n] -> { [a, b] : b <= n }", "parameter 'n'"},
           {"[p7] -> { [a, b] : b <= p7 }", "it uses p7"},
           {"{ [a, b] : b = 0 and 1000a + b >= -5 or b < 0 and a > 5000b }",
            "might overflow"},
           {"{ [a, b] : 2^70 * b <= a }", "64 bits"},
           {"{ [a, b] : ", "the strategy threw"}}) {
    Plan plan = planGuards(
        scop, useStrategy([text = text](const GuardProblem &problem) {
          return isl::set(problem.hull.ctx(), text);
        }));
    const GuardOutcome &outcome = plan.nests.at(0).guardLog.outcomes.at(0);
    EXPECT_EQ(outcome.answer, GuardOutcome::Answer::Rejected) << text;
    EXPECT_NE(outcome.rejection.find(reason), std::string::npos)
        << outcome.rejection;
    EXPECT_TRUE(keepsOrder(scop, plan)) << text;
  }
}

TEST(GuardStrategy, OneThatNeverEndsSpendsItsOwnBudget) {
  std::string endless = useStrategy([](const GuardProblem &problem) {
    for (isl::set set = problem.must;;)
      set = set.gist(problem.hull).intersect(problem.hull);
    return problem.must;
  });
  Plan plan = planGuards(rowsWithAHead(), endless + " max-operations=20000");
  EXPECT_EQ(plan.stages, std::vector<std::string>());
  EXPECT_NE(plan.nests.at(0).guardLog.outcomes.at(0).rejection.find("budget"),
            std::string::npos);
}

TEST(GuardStrategy, ARightAnswerIsUsed) {
  std::string gist = useStrategy([](const GuardProblem &problem) {
    return problem.must.gist(problem.hull);
  });
  EXPECT_EQ(planGuards(rowsWithAHead(), gist).nests.at(0).blocks.at(0).guard,
            equal(j, 0));
  unsigned numAccepted = 0;
  forRandomNests(12, {false}, [&](const Scop &scop, Random &) {
    Plan plan = planGuards(scop, gist + " max-operations=200000");
    // The driver would go on with plain guards.
    if (plan.refusal && plan.refusal->cause == Refusal::Cause::Budget)
      return;
    EXPECT_TRUE(keepsOrder(scop, plan));
    for (const GuardOutcome &outcome : plan.nests.at(0).guardLog.outcomes) {
      numAccepted += outcome.answer == GuardOutcome::Answer::Accepted;
      EXPECT_EQ(outcome.rejection.find("where the"), std::string::npos);
    }
  });
  EXPECT_GT(numAccepted, 10U);
}

TEST(GuardStrategy, ANameMustBeFreeAndPlain) {
  struct Exact : GuardStrategy {
    isl::set choose(const GuardProblem &problem) const override {
      return problem.must;
    }
  };
  EXPECT_FALSE(registerGuardStrategy("exact", std::make_unique<Exact>()));
  for (const char *name : {"exact", "minimal", "", "a.json", "a b"})
    EXPECT_TRUE(registerGuardStrategy(name, std::make_unique<Exact>())) << name;
  EXPECT_TRUE(registerGuardStrategy("null", nullptr));
}

/// Calls `visit` on `body` without each one of its constraints.
void forEachDeletion(std::vector<GuardNode> &body,
                     const std::function<void()> &visit) {
  for (GuardNode &node : body) {
    for (size_t at = 0; at < node.test.size(); ++at) {
      Constraint kept = std::exchange(node.test[at], Constraint{0});
      visit();
      node.test[at] = kept;
    }
    forEachDeletion(node.then, visit);
    forEachDeletion(node.otherwise, visit);
  }
}

TEST(Irredundant, LeavesNoConstraintThatCanBeDeleted) {
  unsigned numDeletions = 0;
  forRandomNests(25, {}, [&](const Scop &scop, Random &) {
    Plan plan = planGuards(scop, "siblings=concatenate");
    Prover prover({}, plan.parameters, 0);
    PerfectNest &perfect = plan.nests.at(0);
    const Condition &hull = perfect.guardLog.hull;
    forEachDeletion(perfect.body, [&] {
      bool differs = false;
      forEachBlock(perfect.body, {}, [&](unsigned k, const Condition &path) {
        differs |= bool(findFault(path, {perfect, perfect.blocks[k]}, prover));
      });
      EXPECT_TRUE(differs) << hull.str();
      ++numDeletions;
    });
  });
  EXPECT_GT(numDeletions, 50U);
}

ShortestTest findShortest(const Loops &loops, const Condition &required,
                          unsigned maxCoefficient) {
  Parameters parameters(2);
  Prover prover({}, parameters, 0);
  Condition hull = iterationsOf(loops);
  return findShortestTest(separate(hull, required, required),
                          required.countConstraints(), maxCoefficient, prover);
}

TEST(ShortestTest, FindsOneTestExactlyIfItsClassHasOne) {
  Loops box = {{{0}, {20}}, {{0}, {20}}};
  Condition corner = Condition(atMost(i, 6)) & atMost(j, 0);
  EXPECT_EQ(findShortest(box, corner, 7).test, atMost(i + j * 7, 6));
  ShortestTest none = findShortest(box, corner, 6);
  EXPECT_TRUE(none.isSettled);
  EXPECT_EQ(none.test, std::nullopt);
}

TEST(ShortestTest, FindsAnEqualityAndANegation) {
  Loops box = {{{0}, {n}}, {{0}, {n}}};
  EXPECT_EQ(findShortest(box, Condition(atMost(i, j)) & atMost(j, i), 2).test,
            equal(i, j));
  EXPECT_EQ(
      findShortest(box, Clause::anyOf({below(i, j), below(j, i)}), 2).test,
      !Clause(equal(i, j)));
}

/// Whether one inequality with coefficients up to 2 picks out `wanted`.
bool hasOneInequality(const Loops &loops, const Condition &wanted) {
  for (int64_t a = -2; a <= 2; ++a)
    for (int64_t b = -2; b <= 2; ++b) {
      int64_t least = INT64_MAX, greatest = INT64_MIN;
      forEachIteration(loops, {}, [&](const Point &point) {
        int64_t value = a * point[0] + b * point[1];
        if (wanted.holdsAt(point, {}))
          least = std::min(least, value);
        else
          greatest = std::max(greatest, value);
      });
      if (greatest < least)
        return true;
    }
  return false;
}

TEST(ShortestTest, MissesNothingThatEnumerationFinds) {
  Random random(32);
  unsigned numFound = 0, numRefuted = 0;
  for (int round = 0; round < 150; ++round) {
    Loops loops = {{{0}, {5}}, {{0}, {i * random.between(0, 1) + 3}}};
    Condition wanted;
    for (int count = 0; count < 2; ++count)
      wanted.add(atLeast(i * random.between(-2, 2) + j * random.between(-2, 2),
                         random.between(-3, 3)));
    if (wanted.countConstraints() < 2)
      continue;
    std::optional<Condition> test = findShortest(loops, wanted, 2).test;
    ++(test ? numFound : numRefuted);
    if (!test) {
      EXPECT_FALSE(hasOneInequality(loops, wanted)) << wanted.str();
      continue;
    }
    forEachIteration(loops, {}, [&](const Point &point) {
      ASSERT_EQ(test->holdsAt(point, {}), wanted.holdsAt(point, {}));
    });
  }
  EXPECT_GT(numFound, 10U);
  EXPECT_GT(numRefuted, 10U);
}

TEST(Minimal, KeepsTheResultAndIsNeverLongerThanRelaxed) {
  unsigned saved = 0;
  forRandomNests(20, {true, true, true}, [&](const Scop &scop, Random &random) {
    std::string settings = std::string("max-operations=400000 ") +
                           (random.oneIn(4) ? "bounds=normalized " : "");
    Plan minimal = planGuards(scop, settings + "guards=minimal");
    Plan relaxed = planGuards(scop, settings + "guards=relaxed");
    EXPECT_TRUE(keepsResult(scop, minimal));
    ASSERT_LE(countAllConstraints(minimal), countAllConstraints(relaxed));
    saved += countAllConstraints(relaxed) - countAllConstraints(minimal);
  });
  EXPECT_GT(saved, 0U);
}

} // namespace
} // namespace polyperfect::poly::test
