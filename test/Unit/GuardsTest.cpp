// The guard strategies, built in and from outside.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Pricer.h"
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

using NestChooser =
    std::function<std::vector<isl::set>(const std::vector<GuardProblem> &)>;

Plan planWithNestStrategy(NestChooser chooser) {
  struct Lambda : NestGuardStrategy {
    NestChooser chooser;
    std::vector<isl::set>
    choose(const std::vector<GuardProblem> &problems) const override {
      return chooser(problems);
    }
  };
  static unsigned count = 0;
  std::string name = "nest-" + std::to_string(count++);
  auto strategy = std::make_unique<Lambda>();
  strategy->chooser = std::move(chooser);
  EXPECT_EQ(registerNestGuardStrategy(name, std::move(strategy)), std::nullopt);
  NestBuilder b;
  Scop scop = b.finish(
      loop(0, n, {b.statement(), loop(0, i, {b.statement()}), b.statement()}));
  Plan plan = planGuards(scop, "guards=" + name);
  EXPECT_TRUE(keepsOrder(scop, plan));
  return plan;
}

TEST(NestGuardStrategy, SeesAllGuardsAndChoosesWhatTheyShare) {
  Plan plan = planWithNestStrategy([](const std::vector<GuardProblem> &all) {
    EXPECT_EQ(all.size(), 3U);
    isl::set last(all[0].hull.ctx(), "{ [i, j] : j = i }");
    return std::vector{all[0].hull, last.complement(), last};
  });
  const PerfectNest &perfect = plan.nests.at(0);
  EXPECT_EQ(perfect.guardLog.outcomes[0].answer,
            GuardOutcome::Answer::Rejected);
  EXPECT_EQ(perfect.guardLog.outcomes[1].answer,
            GuardOutcome::Answer::Accepted);
  ASSERT_EQ(perfect.body.size(), 2U);
  EXPECT_EQ(perfect.body[1].test, std::vector{equal(i, j)});
}

TEST(NestGuardStrategy, AFailureRejectsEveryAnswer) {
  using Sets = std::vector<isl::set>;
  for (const auto &[chooser, reason] :
       std::vector<std::pair<NestChooser, std::string>>{
           {[](const auto &all) { return Sets{all[0].must}; },
            "1 answers for 3"},
           {[](const auto &all) { return Sets(all.size()); }, "no set"},
           {[](const auto &all) { return Sets{all.at(7).must}; }, "threw"}}) {
    Plan plan = planWithNestStrategy(chooser);
    for (const GuardOutcome &outcome : plan.nests.at(0).guardLog.outcomes)
      EXPECT_NE(outcome.rejection.find(reason), std::string::npos)
          << outcome.rejection;
  }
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

using Body = std::vector<GuardNode>;

/// All bodies with `numIfs` tests that have `blocks` once each, in order. The
/// tests are left open, so swapping two branches would give nothing new.
std::vector<Body> listBodies(const std::vector<unsigned> &blocks, size_t begin,
                             size_t end, unsigned numIfs) {
  if (begin == end)
    return std::vector<Body>(numIfs == 0);
  std::vector<Body> all;
  auto addBefore = [&](const GuardNode &first, size_t next, unsigned left) {
    for (Body &rest : listBodies(blocks, next, end, left)) {
      rest.insert(rest.begin(), first);
      all.push_back(std::move(rest));
    }
  };
  addBefore({blocks[begin]}, begin + 1, numIfs);
  for (size_t middle = begin + 1; middle <= end; ++middle)
    for (size_t next = middle; next <= end; ++next)
      for (unsigned inThen = 0; inThen < numIfs; ++inThen)
        for (unsigned inElse = 0; inThen + inElse < numIfs; ++inElse)
          for (const Body &then : listBodies(blocks, begin, middle, inThen))
            for (const Body &otherwise :
                 listBodies(blocks, middle, next, inElse))
              addBefore({std::nullopt, {}, then, otherwise}, next,
                        numIfs - 1 - inThen - inElse);
  return all;
}

/// The blocks, as bits, that one iteration must run and may run.
using Demand = std::pair<unsigned, unsigned>;

/// The sets of blocks that `body` runs, for all outcomes of its tests.
std::set<unsigned> listRuns(const Body &body) {
  std::set<unsigned> runs = {0};
  for (const GuardNode &node : body) {
    std::set<unsigned> own = listRuns(node.then);
    own.merge(listRuns(node.otherwise));
    if (node.block)
      own = {1U << *node.block};
    for (unsigned before : std::exchange(runs, {}))
      for (unsigned more : own)
        runs.insert(before | more);
  }
  return runs;
}

/// The fewest `if`s of any body that meets `demands`, by trying them all.
unsigned findFewestIfs(const std::set<Demand> &demands, size_t numBlocks) {
  std::vector<unsigned> needed;
  for (unsigned block = 0; block < numBlocks; ++block)
    if (std::any_of(demands.begin(), demands.end(), [&](Demand demand) {
          return (demand.first >> block & 1) != 0;
        }))
      needed.push_back(block);
  for (unsigned numIfs = 0;; ++numIfs)
    for (const Body &body : listBodies(needed, 0, needed.size(), numIfs)) {
      std::set<unsigned> runs = listRuns(body);
      if (std::all_of(demands.begin(), demands.end(), [&](Demand demand) {
            return std::any_of(runs.begin(), runs.end(), [&](unsigned run) {
              return (demand.first & ~run) == 0 && (run & ~demand.second) == 0;
            });
          }))
        return numIfs;
    }
}

/// A loop with one or two siblings and statements around them, of which some
/// may run again. All bounds are small constants, or follow a counter.
Node makeSmallTree(NestBuilder &b, Random &random, unsigned depth) {
  std::vector<Node> children;
  auto addStatement = [&] {
    children.push_back(random.oneIn(3)
                           ? b.statement({writes(b.buffer(), {i})},
                                         StatementBody::Kind::Simple)
                           : b.statement());
  };
  int numLoops =
      depth == 0 ? random.between(1, 2) : depth == 1 && random.oneIn(3);
  for (int count = 0; count < numLoops; ++count) {
    if (random.oneIn(2))
      addStatement();
    children.push_back(makeSmallTree(b, random, depth + 1));
  }
  if (numLoops == 0 || random.oneIn(2))
    addStatement();
  Expr outer = depth == 0 ? Expr(3) : Expr::loop(depth - 1);
  return loop(
      0, random.oneIn(2) ? outer + random.between(0, 1) : random.between(1, 3),
      std::move(children));
}

TEST(Minimal, ItsBoundIsTheFewestIfsOfAllBodies) {
  Random random(7);
  unsigned numProved = 0;
  for (int round = 0; round < 60; ++round) {
    NestBuilder b;
    Scop scop = b.finish(makeSmallTree(b, random, 0));
    Plan plan = planGuards(scop, "guards=minimal siblings=concatenate");
    ASSERT_TRUE(keepsResult(scop, plan));
    const PerfectNest &perfect = plan.nests.at(0);
    if (perfect.blocks.size() > 5)
      continue;
    std::set<Demand> demands;
    forEachIteration(perfect.loops, {}, [&](const Point &point) {
      Demand demand;
      for (size_t at = 0; at < perfect.blocks.size(); ++at) {
        demand.first |= unsigned(perfect.blocks[at].required.holdsAt(point, {}))
                        << at;
        demand.second |= unsigned(perfect.blocks[at].allowed.holdsAt(point, {}))
                         << at;
      }
      demands.insert(demand);
    });
    unsigned fewest = findFewestIfs(demands, perfect.blocks.size());
    ASSERT_EQ(perfect.guardLog.leastConstraints, fewest) << describe(scop);
    numProved += countConstraints(perfect.body) == fewest;
  }
  EXPECT_GT(numProved, 25U);
}

TEST(Irredundant, FindsTheElseOfSiblingsOfAnyLength) {
  NestBuilder b;
  Scop scop =
      b.finish(loop(0, m,
                    {loop(0, n, {b.statement()}), loop(0, m, {b.statement()}),
                     loop(0, n, {b.statement()})}));
  Plan plan = planGuards(scop, "siblings=concatenate");
  EXPECT_TRUE(keepsOrder(scop, plan));
  EXPECT_EQ(countAllConstraints(plan), 2U);
}

/// Prices tests under three loops of `length` iterations.
unsigned findArea(int64_t length, const std::vector<Constraint> &tests) {
  PerfectNest perfect;
  perfect.loops.assign(3, Loop{{0}, {length}});
  Scop scop;
  Parameters parameters;
  return GuardPricer(perfect, scop, parameters)
      .findArea({{std::nullopt, tests, {GuardNode{0}}}});
}

TEST(GuardCost, AreaGoesByKindAndWidthAndCountsSharedPartsOnce) {
  constexpr int64_t kLong = INT32_MAX;
  EXPECT_LT(3 * findArea(kLong, {equal(i, 0), equal(j, 0), equal(k, 0)}),
            findArea(kLong, {atMost(i + j + k, 0)}));
  EXPECT_LT(findArea(kLong, {equal(i, j)}), findArea(kLong, {below(i, j)}));
  EXPECT_LT(4 * findArea(16, {below(i, j)}), findArea(kLong, {below(i, j)}));
  EXPECT_EQ(findArea(kLong, {below(i, j), atLeast(i, j)}),
            findArea(kLong, {below(i, j)}));
  EXPECT_LT(findArea(kLong, {equal(i + 1, j), equal(i + 1, k)}),
            2 * findArea(kLong, {equal(i + 1, j)}));
  EXPECT_EQ(findArea(kLong, {equal(i.mod(4), 0)}), 1U);
  EXPECT_GT(findArea(kLong, {equal(i.mod(3), 0)}), 1000U);
}

/// The constraints that `body` evaluates at `point`.
double evaluate(const Body &body, const Point &point, const Point &sizes) {
  double count = 0;
  for (const GuardNode &node : body)
    count += double(node.test.size()) +
             evaluate(Clause(node.test, false).holdsAt(point, sizes)
                          ? node.then
                          : node.otherwise,
                      point, sizes);
  return count;
}

TEST(GuardCost, ExecutionsAreThoseOfARun) {
  Random random(11);
  for (int round = 0; round < 20; ++round) {
    NestBuilder b;
    Scop scop = b.finish(makeSmallTree(b, random, 0));
    Plan plan = planGuards(scop, "siblings=concatenate guard-cost=executions");
    const PerfectNest &perfect = plan.nests.at(0);
    double count = 0;
    forEachIteration(perfect.loops, {}, [&](const Point &point) {
      count += evaluate(perfect.body, point, {});
    });
    EXPECT_EQ(perfect.guardLog.cost, count) << describe(scop);
  }
}

TEST(GuardCost, EachKeepsTheResultAndNeverRaisesItsOwn) {
  for (const auto &entry : {std::pair(GuardCost::Area, "area"),
                            std::pair(GuardCost::Executions, "executions")}) {
    unsigned numCheaper = 0;
    forRandomNests(
        10, {true, true, true}, [&](const Scop &scop, Random &random) {
          std::string settings =
              std::string("siblings=concatenate max-operations=400000 ") +
              (random.oneIn(2) ? "guards=relaxed" : "");
          Plan plan =
              planGuards(scop, settings + " guard-cost=" + entry.second);
          Plan shortest = planGuards(scop, settings);
          EXPECT_TRUE(keepsResult(scop, plan));
          const PerfectNest &perfect = plan.nests.at(0);
          GuardPricer pricer(perfect, scop, plan.parameters);
          double own = pricer.price(perfect.body, entry.first);
          double other = pricer.price(shortest.nests.at(0).body, entry.first);
          EXPECT_LE(own, other);
          numCheaper += own < other;
        });
    EXPECT_GT(numCheaper, 2U) << entry.second;
  }
}

} // namespace
} // namespace polyperfect::poly::test
