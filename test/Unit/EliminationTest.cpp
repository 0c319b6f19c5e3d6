#include "Nests.h"

#include "polyhedral/Affine/Elimination.h"
#include "polyhedral/Isl/IslSets.h"

#include <gtest/gtest.h>

#include <map>

namespace polyperfect::poly::test {
namespace {

LinearSystem toSystem(const std::vector<Constraint> &constraints) {
  std::vector<const Constraint *> all;
  all.reserve(constraints.size());
  for (const Constraint &constraint : constraints)
    all.push_back(&constraint);
  return LinearSystem(all, {{Expr::Kind::Loop, 0},
                            {Expr::Kind::Loop, 1},
                            {Expr::Kind::Loop, 2},
                            {Expr::Kind::Parameter, 0},
                            {Expr::Kind::Parameter, 1}});
}

TEST(Elimination, AgreesWithIslAndItsPointsAreSolutions) {
  Random random(31);
  IslContext isl(0);
  std::map<Feasibility, unsigned> counts;
  for (int round = 0; round < 600; ++round) {
    std::vector<Constraint> constraints;
    for (int count = random.between(3, 9); count > 0; --count)
      constraints.push_back({random.expr(3) * random.between(-2, 2) +
                                 random.expr(3) * random.between(-1, 1),
                             random.oneIn(6)});
    Clause all(constraints, false);
    SCOPED_TRACE(Condition(all).str());
    Elimination result = eliminate(toSystem(constraints));
    ++counts[result.feasibility];
    const std::vector<int64_t> &at = result.values;
    if (result.feasibility == Feasibility::Feasible) {
      ASSERT_TRUE(all.holdsAt({at[1], at[2], at[3]}, {at[4], at[5]}));
    } else if (result.feasibility == Feasibility::Empty) {
      std::string text =
          "[p0, p1] -> { [i0, i1, i2] : " + Condition(all).str() + " }";
      ASSERT_TRUE(isl::set(isl.get(), text).is_empty());
    }
  }
  EXPECT_GT(counts[Feasibility::Empty], 50U);
  EXPECT_GT(counts[Feasibility::Feasible], 50U);
  EXPECT_LT(counts[Feasibility::Unknown], 60U);
}

TEST(Elimination, SolvesEqualitiesWithoutACoefficientOfOne) {
  EXPECT_EQ(
      eliminate(toSystem({{i * 6 + j * 10 + k * 15 - 1, true}})).feasibility,
      Feasibility::Feasible);
  EXPECT_EQ(eliminate(toSystem({{i.mod(4), true}, {(i + 1).mod(6), true}}))
                .feasibility,
            Feasibility::Empty);
}

// Pugh's example has rational points and no integer one.
TEST(Elimination, LeavesAThinRegionToIsl) {
  std::vector<Constraint> thin = {
      atLeast(i * 11 + j * 13, 27), atMost(i * 11 + j * 13, 45),
      atLeast(i * 7 - j * 9, -10), atMost(i * 7 - j * 9, 4)};
  EXPECT_EQ(eliminate(toSystem(thin)).feasibility, Feasibility::Unknown);
  Parameters parameters(2);
  EXPECT_TRUE(Prover({}, parameters, 0).isEmpty(Clause(thin, false)));
}

TEST(Elimination, NeverWraps) {
  constexpr int64_t kLarge = (int64_t(1) << 62) + 1;
  std::vector<Constraint> constraints = {{i * kLarge - j * (kLarge - 2) + 1},
                                         {j * kLarge - i * (kLarge - 4) + 1}};
  EXPECT_NE(eliminate(toSystem(constraints)).feasibility, Feasibility::Empty);
}

} // namespace
} // namespace polyperfect::poly::test
