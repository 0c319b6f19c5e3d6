// Expressions, conditions, and what reasons about them.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Isl/IslSets.h"

#include <algorithm>
#include <cmath>

namespace polyperfect::poly::test {
namespace {

const Loops kSquare = {{{-3}, {4}}, {{-3}, {4}}};
const Point kSizes = {2, -1};
const Condition kAtSizes = Condition(equal(n, 2)) & equal(m, -1);

/// The points of `kSquare` that meet `condition` at `kSizes`.
std::vector<Point> pointsOf(const Condition &condition) {
  std::vector<Point> points;
  forEachIteration(kSquare, kSizes, [&](const Point &point) {
    if (condition.holdsAt(point, kSizes))
      points.push_back(point);
  });
  return points;
}

TEST(Expr, HasOneFormForEachSum) {
  EXPECT_EQ(i + n + j * 2 - j - 3, j - 3 + n + i);
  EXPECT_TRUE((i + n - i - n).isConstant());
  EXPECT_EQ((i * 4 + j * 2 + 5).floorDiv(2), i * 2 + j + 2);
  EXPECT_EQ((i * 4 + 7).mod(4), 3);
  EXPECT_EQ((j * 2 - n + i.floorDiv(3) - 1).str(),
            "2*i1 - p0 + floor((i0)/3) - 1");
  EXPECT_EQ((n + j.mod(2)).depth(), 2U);
}

TEST(Expr, DividesTowardsMinusInfinity) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    Expr x = random.expr(2) * random.between(-4, 4) + random.expr(2);
    int divisor = random.between(1, 6);
    forEachIteration(kSquare, kSizes, [&](const Point &point) {
      double value = x.evaluate(point, kSizes);
      double quotient = std::floor(value / divisor);
      ASSERT_EQ(x.floorDiv(divisor).evaluate(point, kSizes), quotient);
      ASSERT_EQ(x.mod(divisor).evaluate(point, kSizes),
                value - quotient * divisor);
      ASSERT_EQ(x.ceilDiv(divisor).evaluate(point, kSizes),
                std::ceil(value / divisor));
    });
  }
}

TEST(Expr, SubstitutesAllLoopsAtOnce) {
  EXPECT_EQ((i - j * 2 + k).substitute({j, i + n}), j - i * 2 - n * 2 + k);
  EXPECT_EQ(i.floorDiv(2).substitute({j * 2 + 1}), j);
}

TEST(Expr, NeverWraps) {
  EXPECT_THROW(Expr(INT64_MAX) + 1, Overflow);
  EXPECT_THROW(i * INT64_MAX * 2, Overflow);
  EXPECT_THROW(Expr(-INT64_MAX) - 1, Overflow);
  EXPECT_THROW((i * INT64_MAX).evaluate({2}, {}), Overflow);
}

TEST(Condition, ReducesConstraints) {
  EXPECT_EQ(atLeast(i * 2, 3), atLeast(i, 2));
  EXPECT_EQ(atLeast(i.floorDiv(4), j), atLeast(i, j * 4));
  EXPECT_EQ(equal(i, j), equal(j * 3, i * 3));
  EXPECT_TRUE(Condition(equal(i * 2, 1)).isNever());
  EXPECT_TRUE(Condition(atLeast(i + 1, i)).isAlways());
}

TEST(Condition, ReducedConstraintsMeanTheSame) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    Expr a = random.expr(2).floorDiv(random.between(1, 3));
    a = a * random.between(1, 2);
    Expr b = random.expr(2);
    EXPECT_EQ(pointsOf(atLeast(a, b)), pointsOf(Constraint{a - b}));
    EXPECT_EQ(pointsOf(equal(a, b)), pointsOf(Constraint{a - b, true}));
  }
}

TEST(Condition, NegatesAndConjoins) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    Clause clause = random.clause(2);
    Condition yes = clause, no = !clause, other = random.clause(2);
    Condition both = yes & other;
    forEachIteration(kSquare, kSizes, [&](const Point &point) {
      bool holds = yes.holdsAt(point, kSizes);
      ASSERT_NE(no.holdsAt(point, kSizes), holds) << yes.str();
      ASSERT_EQ(both.holdsAt(point, kSizes),
                holds && other.holdsAt(point, kSizes));
    });
  }
}

TEST(Condition, DescribesTheIterationsOfALoop) {
  Random random(4);
  for (int round = 0; round < 200; ++round) {
    Loops loops = {kSquare[0], random.loop(1)};
    loops[1].lower.push_back(-3);
    loops[1].upper.push_back(4);
    std::vector<Point> iterations;
    forEachIteration(loops, kSizes,
                     [&](const Point &point) { iterations.push_back(point); });
    EXPECT_EQ(pointsOf(iterationsOf(loops)), iterations) << describe(loops[1]);
  }
}

TEST(IslSets, AgreeWithIslsReadingOfTheText) {
  Random random(5);
  IslContext isl(0);
  isl::space space = makeSpace(isl, 2, 2);
  for (int round = 0; round < 60; ++round) {
    Condition condition = random.clause(2);
    condition.add(random.clause(2));
    std::string text = "[p0, p1] -> { [i0, i1] : " + condition.str() + " }";
    EXPECT_TRUE(
        toSet(isl, space, condition).is_equal(isl::set(isl.get(), text)))
        << text;
    Expr expr = random.expr(2) * (int64_t(1) << 40);
    text = "[p0, p1] -> { [i0, i1] -> [" + expr.str() + "] }";
    EXPECT_TRUE(
        toAff(isl, space, expr).as_map().is_equal(isl::map(isl.get(), text)))
        << text;
  }
}

TEST(Prover, AgreesWithEnumeration) {
  Random random(6);
  Parameters parameters(2);
  Prover prover(kAtSizes, parameters, 0);
  for (int round = 0; round < 200; ++round) {
    Condition known = iterationsOf(kSquare) & random.clause(2);
    known.add(random.clause(2));
    Clause goal = random.clause(2);
    EXPECT_EQ(prover.isEmpty(known), pointsOf(known).empty()) << known.str();
    EXPECT_EQ(prover.implies(known, goal), pointsOf(known & !goal).empty())
        << known.str() << " implies " << Condition(goal).str();
  }
}

TEST(Prover, KnowsDerivedParameters) {
  Parameters parameters(2);
  Prover prover({}, parameters, 0);
  Expr atLeastOne = parameters.maximum({n, 1});
  Expr least = parameters.minimum({atLeastOne, m});
  EXPECT_TRUE(prover.implies({}, atLeast(atLeastOne, 1)));
  EXPECT_TRUE(prover.implies(atLeast(least, 5), atLeast(m, 5)));
  EXPECT_FALSE(prover.implies({}, atLeast(least, 1)));
  EXPECT_EQ(parameters.maximum({1, n, n - 1}), atLeastOne);
  EXPECT_EQ(parameters.evaluate({-4, 7}), (Point{-4, 7, 1, 1}));
}

TEST(Prover, ThrowsOnceItsBudgetIsSpent) {
  Parameters parameters(2);
  Prover prover({}, parameters, 3);
  EXPECT_THROW(prover.isEmpty(iterationsOf(kSquare) & below(i, j)),
               isl::exception);
  EXPECT_TRUE(prover.getIsl().isQuotaSpent());
}

TEST(Cover, ReachesTheNeedInEveryIteration) {
  Random random(7);
  for (int round = 0; round < 200; ++round) {
    Parameters parameters(2);
    Prover prover({}, parameters, 0);
    Loops loops = {random.loop(0), random.loop(1)};
    Expr need = random.expr(2), shape = random.expr(2);
    Expr above = parametricUpperBound(shape, {{{need}, &loops}}, {}, prover);
    Expr under = parametricLowerBound(shape, {{{need}, &loops}}, {}, prover);
    EXPECT_EQ(shapeOf(above), shapeOf(shape));
    for (const Point &sizes : sizesWithin({})) {
      Point values = parameters.evaluate(sizes);
      forEachIteration(loops, values, [&](const Point &point) {
        ASSERT_GE((above - need).evaluate(point, values), 0) << round;
        ASSERT_LE((under - need).evaluate(point, values), 0) << round;
      });
    }
  }
}

TEST(Estimate, IsExactOnABoxAndCloseOnATriangle) {
  Parameters parameters(2);
  EXPECT_EQ(estimateIterations({{{0}, {n}}, {{0}, {10}, 2}}, parameters),
            kNominalSize * 5);
  EXPECT_NEAR(estimateIterations({{{0}, {100}}, {{0}, {i + 1}}}, parameters),
              5050, 200);
}

} // namespace
} // namespace polyperfect::poly::test
