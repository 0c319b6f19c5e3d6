// Schedule trees as the input and the output of a plan.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Standalone/OrderCheck.h"
#include "polyhedral/Standalone/PerfectTree.h"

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

void checkPerfectTree(const Scop &scop, Bounds bounds) {
  Analyses analyses(scop);
  IslContext isl(kDefaultMaxOperations);
  isl::schedule tree = parseTree(
      isl,
      toYaml(buildSchedule(treeOf(scop), scop.enclosing, analyses.prover)));
  TreeModel model = modelTree(isl, tree, kDefaultMaxOperations);
  PerfectionOptions options;
  options.bounds = bounds;
  isl.renewQuota();
  isl::schedule perfect =
      buildPerfectTree(isl, tree, model, planTree(model, Request(options)));
  EXPECT_TRUE(hasSameOrder(isl, tree, perfect, model.context));
  perfect = parseTree(isl, toYaml(perfect));
  for (const Point &sizes : {Point{1, 0}, Point{3, 4}}) {
    isl.renewQuota();
    EXPECT_EQ(instancesOf(perfect, sizes), instancesOf(scop, sizes));
  }
}

TEST(PerfectTree, HasTheOrderOfTheInput) {
  unsigned numTrees = 0, numDeclined = 0;
  forRandomNests(15, {}, [&](const Scop &scop, Random &random) {
    ++numTrees;
    // Unions of strided sets can spend the budget.
    try {
      checkPerfectTree(scop, Bounds(random.between(0, 2)));
    } catch (const Refusal &) {
      ++numDeclined;
    } catch (const QuotaSpent &) {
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

/// Random trees over three statements, as YAML in flow style.
class TreeMaker {
public:
  explicit TreeMaker(Random &random) : random(random) {}

  /// Both start as the same tree, and then a few choices of the second change.
  std::pair<std::string, std::string> makePair() {
    std::string domain = "domain: \"[n] -> { ";
    for (char name : {'A', 'B', 'C'})
      domain += name + ("[i, j] : " + any(kDomains)) + "; ";
    domain += "}\"";
    // For each statement: the outer member, the position, the inner member.
    Choices before;
    std::string outer = any(kValues);
    for (const char *position : {"0", "1", "2"})
      before.insert(before.end(), {random.between(0, 3) ? outer : any(kValues),
                                   position, any(kValues)});
    Choices after = before;
    for (int changes = random.between(1, 2); changes > 0; --changes)
      after[random.between(0, 8)] = any(kValues);

    std::string nested, flat;
    for (int k = 0; k < 3; ++k) {
      std::string name(1, "ABC"[k]);
      nested += (k ? ", " : "") + ("{ filter: \"{ " + name) +
                "[i, j] }\", child: { schedule: \"[n] -> [{ " +
                valueOf(k, before[3 * k + 2]) + " }]\" } }";
      flat += (k ? ", " : "") + member(after, k);
    }
    return {
        "{ " + domain + ", child: { schedule: \"[n] -> [" + member(before, 0) +
            "]\", child: { sequence: [" + nested + "] } } }",
        "{ " + domain + ", child: { schedule: \"[n] -> [" + flat + "]\" } }"};
  }

private:
  using Choices = std::vector<std::string>;
  const Choices kDomains = {"0 <= i < n and 0 <= j < n",
                            "0 <= j < i < n",
                            "0 <= i < n and j = 0",
                            "0 <= i < n and j = 0 and i mod 2 = 0",
                            "0 <= i < 3 and (j = -1 or j = n)",
                            "i = 0 and 0 <= j < 2"};
  const Choices kValues = {"i",          "j",         "i + j", "2j",
                           "-j",         "0",         "1",     "n",
                           "floor(i/2)", "max(i, 1)", "j - n", "min(j, n)"};

  std::string any(const Choices &choices) {
    return choices[random.between(0, int(choices.size()) - 1)];
  }
  static std::string valueOf(int statement, const std::string &value) {
    std::string head = std::string(1, "ABC"[statement]) + "[i, j] -> [(";
    if (value == "max(i, 1)")
      return head + "i)] : i >= 1; " + head + "1)] : i < 1";
    if (value == "min(j, n)")
      return head + "j)] : j <= n; " + head + "n)] : j > n";
    return head + value + ")]";
  }
  static std::string member(const Choices &values, int level) {
    return "{ " + valueOf(0, values[level]) + "; " +
           valueOf(1, values[3 + level]) + "; " +
           valueOf(2, values[6 + level]) + " }";
  }

  Random &random;
};

/// `{ Statement[i] -> Statement[i'] }`: the first runs before the second.
isl::union_map orderOf(const isl::schedule &tree) {
  isl::union_map times = tree.map().intersect_domain(tree.domain());
  return isl::manage(
      isl_union_map_lex_lt_union_map(times.copy(), times.copy()));
}

TEST(OrderCheck, AgreesWithTheDefinition) {
  Random random(11);
  IslContext isl(0);
  isl::set context(isl.get(), "[n] -> { : }");
  unsigned numKept = 0, numBroken = 0;
  for (int round = 0; round < 40; ++round) {
    auto [first, second] = TreeMaker(random).makePair();
    isl::schedule nested = parseTree(isl, first), flat = parseTree(isl, second);
    isl::union_map nestedOrder = orderOf(nested), flatOrder = orderOf(flat);
    bool isKept = nestedOrder.is_subset(flatOrder);
    ++(isKept ? numKept : numBroken);
    EXPECT_EQ(hasSameOrder(isl, nested, flat, context), isKept) << first << "\n"
                                                                << second;
    EXPECT_EQ(hasSameOrder(isl, flat, nested, context),
              flatOrder.is_subset(nestedOrder))
        << second << "\n"
        << first;
  }
  EXPECT_GE(std::min(numKept, numBroken), 5U);
}

/// `A`, `B` and `C` in a sequence, against `after`, a band.
bool keepsSequence(const std::string &domainOfB, const std::string &after) {
  IslContext isl(kDefaultMaxOperations);
  std::string domain =
      "domain: \"[n] -> { A[]; B[] : " + domainOfB + "; C[] }\"\nchild:\n  ";
  return hasSameOrder(
      isl,
      parseTree(isl, domain +
                         R"(sequence: [{ filter: "{ A[] }" }, )"
                         R"({ filter: "{ B[] }" }, { filter: "{ C[] }" }])"),
      parseTree(isl, domain + after), isl::set(isl.get(), "[n] -> { : }"));
}

TEST(OrderCheck, LooksPastAChildThatMayNotRun) {
  std::string band =
      R"(schedule: "[n] -> [{ A[] -> [(0)]; B[] -> [(1)]; C[] -> [(n)] }]")";
  EXPECT_FALSE(keepsSequence("n >= 2", band));
  band.replace(band.find("(n)"), 3, "(2)");
  EXPECT_TRUE(keepsSequence("n >= 2", band));
}

TEST(OrderCheck, RejectsAnInstanceThatIsLostOrRunsTwice) {
  std::string start =
      R"(sequence: [{ filter: "{ A[] }" }, { filter: "{ B[] }" })";
  EXPECT_FALSE(keepsSequence("true", start + "]"));
  start += R"(, { filter: "{ C[] }" })";
  EXPECT_TRUE(keepsSequence("true", start + "]"));
  EXPECT_FALSE(keepsSequence("true", start + R"(, { filter: "{ C[] }" }])"));
}

} // namespace
} // namespace polyperfect::poly::test
