// Schedule trees as the input and the output of a plan.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/FromIsl.h"
#include "polyhedral/IslSets.h"
#include "polyhedral/Schedule/OrderCheck.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/PerfectTree.h"
#include "polyhedral/ScheduleTree.h"

namespace polyperfect::poly::test {
namespace {

TEST(FromIsl, InvertsIslSets) {
  Random random(10);
  IslContext isl(0);
  isl::space space = makeSpace(isl, 2, 2);
  for (int round = 0; round < 40; ++round) {
    isl::set set = toSet(isl, space, random.clause(2));
    set = set.unite(toSet(isl, space, random.clause(2)));
    EXPECT_TRUE(toSet(isl, space, toCondition(isl, set)).is_equal(set)) << set;
    isl::aff aff = toAff(isl, space, random.expr(2).floorDiv(3) * 2 - n);
    EXPECT_TRUE(
        toAff(isl, space, toExpr(isl, aff)).as_map().is_equal(aff.as_map()))
        << aff;
  }
}

void checkPerfectTree(const Nest &nest, Bounds bounds) {
  Analyses analyses(nest);
  IslContext isl(kDefaultMaxOperations);
  isl::schedule tree = parseTree(
      isl,
      toYaml(buildSchedule(treeOf(nest), nest.enclosing, analyses.prover)));
  TreeModel model = modelTree(isl, tree, kDefaultMaxOperations);
  PerfectionOptions options;
  options.bounds = bounds;
  isl::schedule perfect =
      buildPerfectTree(isl, tree, model, planTree(model, options));
  EXPECT_TRUE(hasSameOrder(isl, tree, perfect, model.context));
  perfect = parseTree(isl, toYaml(perfect));
  for (const Point &sizes : {Point{1, 0}, Point{3, 4}}) {
    isl.renewQuota();
    EXPECT_EQ(instancesOf(perfect, sizes), instancesOf(nest, sizes));
  }
}

TEST(PerfectTree, HasTheOrderOfTheInput) {
  unsigned numTrees = 0, numDeclined = 0;
  forRandomNests(15, {}, [&](const Nest &nest, Random &random) {
    ++numTrees;
    // Unions of strided sets can spend the budget.
    try {
      checkPerfectTree(nest, Bounds(random.between(0, 2)));
    } catch (const Refusal &) {
      ++numDeclined;
    } catch (const isl::exception_quota &) {
      ++numDeclined;
    }
  });
  EXPECT_LE(numDeclined, numTrees / 20);
}

/// Compares two schedules of `A` and `B`, each a band.
bool sameOrder(const std::string &before, const std::string &after,
               const std::string &context = "true") {
  IslContext isl(kDefaultMaxOperations);
  auto tree = [&](const std::string &times) {
    return parseTree(
        isl, "domain: \"[n] -> { A[i] : 0 <= i < n; B[i] : 0 <= i < n }\"\n"
             "child:\n  schedule: \"[n] -> " +
                 times + "\"");
  };
  return hasSameOrder(isl, tree(before), tree(after),
                      isl::set(isl.get(), "[n] -> { : " + context + " }"));
}

TEST(OrderCheck, FindsEachKindOfDisorder) {
  std::string alternating =
      "[{ A[i] -> [(i)]; B[i] -> [(i)] }, { A[i] -> [(0)]; B[i] -> [(1)] }]";
  auto keeps = [&](const std::string &times, const char *context = "true") {
    return sameOrder(alternating, "[{ " + times + " }]", context);
  };
  EXPECT_TRUE(keeps("A[i] -> [(2i)]; B[i] -> [(2i + 1)]"));
  EXPECT_FALSE(keeps("A[i] -> [(2i + 1)]; B[i] -> [(2i)]"));
  EXPECT_FALSE(keeps("A[i] -> [(i)]; B[i] -> [(i)]"));
  EXPECT_FALSE(keeps("A[i] -> [(-2i)]; B[i] -> [(1 - 2i)]"));
  EXPECT_FALSE(keeps("A[i] -> [(2i)]; B[i] -> [(2i + 1)] : i < 1000"));
  EXPECT_FALSE(keeps("A[i] -> [(i)]; B[i] -> [(n + i)]"));
  EXPECT_TRUE(keeps("A[i] -> [(i)]; B[i] -> [(n + i)]", "n <= 1"));
  EXPECT_TRUE(sameOrder("[{ A[i] -> [(i)]; B[i] -> [(i)] }]", alternating));
}

} // namespace
} // namespace polyperfect::poly::test
