// The stages that keep the order of execution, from a tree to its guards.
#include "Execution.h"
#include "Nests.h"

#include "polyhedral/Guards/CheckGuards.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Guards/Simplify.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Stages/AbsorbIfs.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Rectangularize.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>

namespace polyperfect::poly::test {
namespace {

/// A nest on its way through the stages.
struct Staged : Analyses {
  explicit Staged(const Scop &scop)
      : Analyses(scop), scop(scop),
        band(concatenate(treeOf(scop), scop.enclosing, prover).band) {}

  PerfectNest embedded() {
    widen(band, prover);
    return embed(band, scop, {});
  }

  PerfectNest guarded(const char *strategy) {
    PerfectNest perfect = embedded();
    PerfectionOptions options;
    options.guards = strategy;
    deriveGuards(perfect, scop, Request(options), prover);
    return perfect;
  }

  testing::AssertionResult isInOrder(Program::Part part) const {
    return keepsOrder(scop, {std::move(part), parameters});
  }

  unsigned countIterations(const Point &sizes) const {
    unsigned count = 0;
    forEachIteration(band.loops, parameters.evaluate(sizes),
                     [&](const Point &) { ++count; });
    return count;
  }

  const Scop &scop;
  Band band;
};

bool hasIf(const Node &node) {
  return node.kind == Node::Kind::If ||
         std::any_of(node.children.begin(), node.children.end(), hasIf);
}

TEST(AbsorbIfs, LeavesNoConditionAndKeepsTheOrder) {
  forRandomNests(30, {}, [](const Scop &scop, Random &) {
    Node tree = scop.root;
    EXPECT_EQ(absorbIfs(tree), hasIf(scop.root));
    EXPECT_FALSE(hasIf(tree));
    EXPECT_TRUE(keepsOrder(scop, {tree, Parameters(2)}));
  });
}

TEST(Concatenate, KeepsTheOrder) {
  forRandomNests(80, {}, [](const Scop &scop, Random &) {
    Staged staged(scop);
    EXPECT_TRUE(staged.isInOrder(staged.band));
  });
}

TEST(Concatenate, GivesSiblingsConsecutiveRanges) {
  NestBuilder b;
  Scop scop = b.finish(
      loop(0, n, {loop(0, 4, {b.statement()}), loop(2, 8, {b.statement()})}));
  EXPECT_EQ(describe(Staged(scop).band.loops.at(1)), "0 to 10");
}

TEST(Concatenate, LinesUpAShallowSiblingWithTheInnerLoop) {
  NestBuilder b;
  Scop scop = b.finish(loop(0, 1,
                            {loop(0, 20, {b.statement()}),
                             loop(0, 8, {loop(0, 20, {b.statement()})})}));
  EXPECT_EQ(Staged(scop).countIterations({0, 0}), 9U * 20);
}

TEST(Concatenate, PadsALoopToMakeRoomForAStatement) {
  NestBuilder b;
  Scop scop = b.finish(loop(0, n,
                            {loop(0, 2, {b.statement()}), b.statement(),
                             loop(0, m, {b.statement()})}));
  Analyses analyses(scop);
  auto [band, padded] = concatenate(scop.root, {}, analyses.prover);
  ASSERT_TRUE(padded);
  EXPECT_EQ(padded->sources, std::vector<unsigned>{2});
  EXPECT_TRUE(keepsOrder(scop, {band, analyses.parameters}));
}

TEST(Rectangularize, LeavesInvariantBoundsAndKeepsTheOrder) {
  forRandomNests(60, {}, [](const Scop &scop, Random &random) {
    Staged staged(scop);
    bool normalize = random.oneIn(2);
    rectangularize(staged.band, normalize, staged.prover);
    EXPECT_TRUE(staged.isInOrder(staged.band));
    for (unsigned level = scop.enclosing.size(); level < staged.band.depth();
         ++level) {
      const Loop &box = staged.band.loops[level];
      ASSERT_EQ(box.lower.size() * box.upper.size(), 1U);
      EXPECT_EQ(box.lower[0].depth() + box.upper[0].depth(), 0U);
      EXPECT_TRUE(!normalize || (box.lower[0] == 0 && box.step == 1));
    }
  });
}

TEST(Rectangularize, CountsATileFromItsStart) {
  NestBuilder b;
  Scop scop = b.finish({Loop{{0}, {64}, 8}, {loop(i, i + 8, {b.statement()})}});
  Staged staged(scop);
  rectangularize(staged.band, /*normalize=*/false, staged.prover);
  EXPECT_EQ(staged.countIterations({0, 0}), 64U);
}

TEST(Widen, LeavesNoOrphanAndKeepsTheOrder) {
  forRandomNests(60, {}, [](const Scop &scop, Random &) {
    Staged staged(scop);
    widen(staged.band, staged.prover);
    EXPECT_TRUE(staged.isInOrder(staged.band));
    const Band &band = staged.band;
    for (const Point &sizes : sizesWithin(scop.context)) {
      Point values = staged.parameters.evaluate(sizes);
      for (const BandStatement &placed : band.statements)
        for (unsigned level = placed.level; level < band.depth(); ++level) {
          Condition isOrphan = placed.domain & !runs(band.loops[level]);
          forEachIteration(band.outermost(level), values, [&](auto &point) {
            ASSERT_FALSE(isOrphan.holdsAt(point, values)) << placed.id;
          });
        }
    }
  });
}

TEST(Widen, LeavesALoopThatIsNeverEmpty) {
  NestBuilder b;
  Scop scop =
      b.finish(loop(0, n, {b.statement(), loop(i, n, {b.statement()})}));
  Staged staged(scop);
  EXPECT_TRUE(widen(staged.band, staged.prover).empty());
}

TEST(Widen, CapsThePadAtTheLongestTrip) {
  NestBuilder b;
  Scop scop =
      b.finish(loop(0, 1000, {b.statement(), loop(i, 8, {b.statement()})}));
  Staged staged(scop);
  EXPECT_EQ(widen(staged.band, staged.prover).size(), 1U);
  EXPECT_EQ(staged.countIterations({0, 0}), 7972U);
}

TEST(Widen, LimitsDisjunctionsAndKeepsTheOrder) {
  NestBuilder b;
  Node inner = b.statement();
  for (unsigned level = 4; level > 0; --level) {
    Expr outer = Expr::loop(level - 1);
    inner = {Loop{{0, outer - 1, m - 3}, {outer + 2, n, 3}}, {inner}};
  }
  Scop scop = b.finish(loop(0, n, {b.statement(), inner}));
  Staged staged(scop);
  EXPECT_TRUE(limitDisjunctions(staged.band, staged.parameters));
  EXPECT_EQ(staged.band.loops.back().lower.size(), 1U);
  EXPECT_TRUE(staged.isInOrder(staged.band));
}

TEST(Embed, KeepsTheOrder) {
  forRandomNests(60, {}, [](const Scop &scop, Random &) {
    Staged staged(scop);
    PerfectNest perfect = staged.embedded();
    for (Block &block : perfect.blocks)
      block.guard = block.required;
    perfect.body = arrangeApart(perfect.blocks);
    EXPECT_TRUE(staged.isInOrder(perfect));
  });
}

TEST(Embed, FindsTheLastIterationWhereTheStepDoesNotDivide) {
  NestBuilder b;
  Scop scop = b.finish(loop(
      0, n,
      {{Loop{{1}, {9}, 3}, {b.statement()}}, b.statement(), b.statement()}));
  PerfectNest perfect = Staged(scop).embedded();
  ASSERT_EQ(perfect.blocks.size(), 2U);
  EXPECT_EQ(perfect.blocks[1].required, atLeast(j, 7));
}

TEST(ScheduleTree, OfATreeHasItsOrder) {
  forRandomNests(20, {}, [](const Scop &scop, Random &) {
    Analyses analyses(scop);
    isl::schedule schedule =
        buildSchedule(treeOf(scop), scop.enclosing, analyses.prover);
    isl::schedule reread(schedule.ctx(), toYaml(schedule));
    EXPECT_EQ(instancesOf(reread, {3, 2}), instancesOf(scop, {3, 2}));
  });
}

// Guards are derived from the closed form, so that must be isl's tree.
TEST(Guards, HoldInTheDomainsOfTheScheduleTree) {
  forRandomNests(20, {}, [](const Scop &scop, Random &) {
    Staged staged(scop);
    PerfectNest perfect = staged.guarded("irredundant");
    const IslContext &isl = staged.prover.getIsl();
    isl::schedule tree =
        buildSchedule(staged.prover.getIsl(), perfect, staged.prover);
    isl::schedule_node band = tree.root().child(0);
    EXPECT_EQ(band.as<isl::schedule_node_band>().n_member(),
              perfect.loops.size());
    EXPECT_TRUE(band.child(0).isa<isl::schedule_node_sequence>());
    isl::space space =
        makeSpace(isl, staged.parameters.size(), perfect.loops.size());
    isl::set hull = toSet(isl, space, perfect.guardLog.hull);
    forEachBlock(perfect.body, {}, [&](unsigned k, const Condition &path) {
      std::string name = nameOf(perfect.blocks[k].statements.front());
      isl::set domain = isl.manage(isl_set_reset_tuple_id(
          tree.domain()
              .extract_set(isl.manage(isl_space_set_tuple_name(
                  space.copy(), isl_dim_set, name.c_str())))
              .release()));
      EXPECT_TRUE(domain.intersect(hull).is_equal(restrictTo(isl, hull, path)));
    });
  });
}

TEST(CheckGuards, RejectsExactlyTheGuardsThatMissTheDomain) {
  forRandomNests(40, {}, [](const Scop &scop, Random &random) {
    Staged staged(scop);
    PerfectNest perfect = staged.guarded("irredundant");
    const IslContext &isl = staged.prover.getIsl();
    isl::schedule tree = buildSchedule(isl, perfect, staged.prover);
    EXPECT_NO_THROW(checkGuards(isl, tree, perfect, staged.prover));

    Block &block =
        perfect.blocks[random.between(0, int(perfect.blocks.size()) - 1)];
    Condition right = block.guard;
    block.guard = right.isAlways() || random.between(0, 1)
                      ? right & random.clause(perfect.loops.size())
                      : right.without(0);
    perfect.body = arrangeApart(perfect.blocks);
    isl::space space =
        makeSpace(isl, staged.parameters.size(), perfect.loops.size());
    isl::set hull = toSet(isl, space, perfect.guardLog.hull);
    if (restrictTo(isl, hull, right)
            .is_equal(restrictTo(isl, hull, block.guard)))
      EXPECT_NO_THROW(checkGuards(isl, tree, perfect, staged.prover));
    else
      EXPECT_THROW(checkGuards(isl, tree, perfect, staged.prover),
                   InternalError);
  });
}

Condition simplified(const Condition &guard, const Loops &loops) {
  Parameters parameters(2);
  Prover prover({}, parameters, 0);
  return simplify(guard, iterationsOf(loops), loops, prover);
}

TEST(Simplify, NeedsOneTestForTheLastOfATetrahedron) {
  Loops loops = {{{0}, {n}}, {{0}, {i + 1}}, {{0}, {j + 1}}};
  EXPECT_EQ(simplified(Condition(atLeast(j, i)) & atLeast(k, j), loops),
            atLeast(k, i));
}

TEST(Simplify, FoldsFirstIterationsIntoOneTest) {
  Loops loops = {{{0}, {n}}, {{0}, {n}}, {{0}, {m}}};
  EXPECT_EQ(simplified(Condition(atMost(j, 0)) & atMost(k, 0), loops),
            atMost(j + k, 0));
}

TEST(Simplify, AgreesInTheHullAndLeavesNothingImplied) {
  Random random(8);
  Parameters parameters(2);
  Prover prover({}, parameters, 0);
  for (int round = 0; round < 150; ++round) {
    Loops loops = {random.loop(0), random.loop(1), random.loop(2)};
    Condition known = iterationsOf(loops), guard = random.clause(3);
    for (unsigned level : {1, 2})
      guard.add(random.oneIn(2)
                    ? atMost(Expr::loop(level), loops[level].lower[0])
                    : atLeast(Expr::loop(level) + loops[level].step,
                              loops[level].upper[0]));
    Condition lean = simplify(guard, known, loops, prover);
    SCOPED_TRACE(guard.str() + " as " + lean.str() + " in " + known.str());
    for (const Point &sizes : sizesWithin({}))
      forEachIteration(loops, sizes, [&](const Point &point) {
        ASSERT_EQ(lean.holdsAt(point, sizes), guard.holdsAt(point, sizes));
      });
    for (size_t at = 0; !lean.isNever() && at < lean.clauses().size(); ++at)
      EXPECT_FALSE(
          prover.implies(known & lean.without(at), lean.clauses()[at]));
  }
}

TEST(Guards, KeepTheOrderAndIrredundantIsNeverLonger) {
  forRandomNests(40, {}, [](const Scop &scop, Random &) {
    Staged staged(scop);
    PerfectNest plain = staged.guarded("plain");
    PerfectNest lean = staged.guarded("irredundant");
    EXPECT_TRUE(staged.isInOrder(plain));
    EXPECT_TRUE(staged.isInOrder(lean));
    for (size_t block = 0; block < lean.blocks.size(); ++block)
      EXPECT_LE(lean.blocks[block].guard.countConstraints(),
                std::max(plain.blocks[block].guard.countConstraints(), 1U));
  });
}

TEST(GuardTree, PutsAComplementIntoTheElse) {
  NestBuilder b;
  Scop scop = b.finish(
      loop(0, n, {loop(0, 4, {b.statement()}), loop(0, 4, {b.statement()})}));
  std::vector<GuardNode> body = Staged(scop).guarded("irredundant").body;
  ASSERT_EQ(body.size(), 1U);
  EXPECT_EQ(countConstraints(body), 1U);
  EXPECT_EQ(body[0].otherwise.size(), 1U);
}

TEST(GuardTree, RunsEachBlockWhereItsGuardHolds) {
  Random random(9);
  for (int round = 0; round < 60; ++round) {
    // Few clauses, so that neighbours have some in common.
    std::vector<Clause> clauses = {random.clause(2), random.clause(2),
                                   random.clause(2)};
    NestBuilder b;
    std::vector<Node> body;
    PerfectNest perfect;
    for (int count = 0; count < 5; ++count) {
      Condition guard;
      for (const Clause &clause : clauses)
        if (random.oneIn(2))
          guard.add(random.oneIn(3) ? !clause : clause);
      Node statement = b.statement();
      statement.statement.counters = {i, j};
      perfect.blocks.push_back({{{statement.statement}}, guard, guard, guard});
      body.push_back(Node(guard, {statement}));
    }
    Scop scop = b.finish(loop(0, n, {loop(-1, 4, body)}));
    perfect.loops = {scop.root.loop, scop.root.children[0].loop};
    Analyses analyses(scop);
    perfect.body = arrangeShared(perfect.blocks, iterationsOf(perfect.loops),
                                 perfect.loops, analyses.prover);
    EXPECT_TRUE(keepsOrder(scop, {perfect, analyses.parameters}));
    EXPECT_LE(countConstraints(perfect.body),
              countConstraints(arrangeApart(perfect.blocks)))
        << describe(scop);
  }
}

} // namespace
} // namespace polyperfect::poly::test
