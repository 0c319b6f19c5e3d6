#include "polyhedral/Guards/GuardTree.h"

#include "polyhedral/Guards/Simplify.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;
using Body = std::vector<GuardNode>;

/// The most blocks under one shared test; it keeps the work linear.
static constexpr size_t kMaxSharers = 12;

unsigned poly::countConstraints(const Body &body) {
  unsigned count = 0;
  for (const GuardNode &node : body)
    count += node.test.size() + countConstraints(node.then) +
             countConstraints(node.otherwise);
  return count;
}

/// Adds `constraint` to `test`; two opposite inequalities make an equality.
static void conjoin(std::vector<Constraint> &test,
                    const Constraint &constraint) {
  auto opposite =
      std::find(test.begin(), test.end(), Constraint{-constraint.expr});
  if (opposite != test.end() && !constraint.isEquality)
    *opposite = equal(constraint.expr, 0);
  else
    test.push_back(constraint);
}

GuardNode poly::makeIf(const Clause &clause, Body then, Body otherwise) {
  if (clause.isNegated)
    std::swap(then, otherwise);
  GuardNode node{std::nullopt, {}, std::move(then), std::move(otherwise)};
  for (const Constraint &constraint : clause.constraints)
    conjoin(node.test, constraint);
  return node;
}

GuardNode poly::makeJoinedIf(const Clause &clause, Body then, Body otherwise) {
  GuardNode node = makeIf(clause, std::move(then), std::move(otherwise));
  if (node.otherwise.empty() && node.then.size() == 1 && !node.then[0].block &&
      node.then[0].otherwise.empty()) {
    GuardNode inner = std::move(node.then[0]);
    for (const Constraint &constraint : inner.test)
      conjoin(node.test, constraint);
    node.then = std::move(inner.then);
  }
  return node;
}

Body poly::underGuard(const Condition &guard, Body body) {
  if (guard.isNever())
    return {};
  for (bool negated : {true, false})
    for (auto clause = guard.clauses().rbegin();
         clause != guard.clauses().rend(); ++clause)
      if (clause->isNegated == negated)
        body = {makeJoinedIf(*clause, std::move(body), {})};
  return body;
}

unsigned poly::countEmitted(const Condition &guard) {
  return countConstraints(underGuard(guard, {GuardNode{0}}));
}

void poly::forEachBlock(
    const Body &body, const Condition &path,
    const std::function<void(unsigned, const Condition &)> &visit) {
  for (const GuardNode &node : body) {
    if (node.block) {
      visit(*node.block, path);
      continue;
    }
    Clause test(node.test, false);
    forEachBlock(node.then, path & test, visit);
    if (!node.otherwise.empty())
      forEachBlock(node.otherwise, path & !test, visit);
  }
}

static void appendBlocks(const Body &body, std::vector<unsigned> &blocks) {
  for (const GuardNode &node : body) {
    if (node.block)
      blocks.push_back(*node.block);
    appendBlocks(node.then, blocks);
    appendBlocks(node.otherwise, blocks);
  }
}

std::vector<unsigned> poly::listBlocks(const Body &body) {
  std::vector<unsigned> blocks;
  appendBlocks(body, blocks);
  std::sort(blocks.begin(), blocks.end());
  return blocks;
}

std::vector<Condition> poly::findPaths(const Body &body, size_t numBlocks) {
  std::vector<Condition> paths(numBlocks, Condition::never());
  forEachBlock(body, {},
               [&](unsigned k, const Condition &path) { paths[k] = path; });
  return paths;
}

void poly::replaceTest(Body &body, size_t position, const Condition &test) {
  auto place = body.begin() + std::ptrdiff_t(position);
  if (test.isAlways() || test.isNever()) {
    Body taken = std::move(test.isAlways() ? place->then : place->otherwise);
    body.insert(body.erase(place), std::make_move_iterator(taken.begin()),
                std::make_move_iterator(taken.end()));
    return;
  }
  Clause whole = test.clauses().front();
  for (size_t k = 1; k < test.clauses().size(); ++k)
    whole.constraints.push_back(test.clauses()[k].constraints.front());
  *place =
      makeJoinedIf(whole, std::move(place->then), std::move(place->otherwise));
}

/// Whether no block of `body` runs where `known` and `path` hold.
static bool runsNothing(const Body &body, const Condition &known,
                        const Condition &path, Prover &prover) {
  return std::all_of(body.begin(), body.end(), [&](const GuardNode &node) {
    if (node.block)
      return prover.areDisjoint(known, path);
    Clause test(node.test, false);
    return runsNothing(node.then, known, path & test, prover) &&
           (node.otherwise.empty() ||
            runsNothing(node.otherwise, known, path & !test, prover));
  });
}

/// The test of `node` without one constraint that makes no difference: where
/// only that one fails, neither branch runs anything.
static std::optional<Condition>
dropConstraint(const GuardNode &node, const Condition &known, Prover &prover) {
  for (size_t k = 0; k < node.test.size(); ++k) {
    Clause others(node.test, false);
    others.constraints.erase(others.constraints.begin() + std::ptrdiff_t(k));
    Condition decided = Condition(others) & !Clause(node.test[k]);
    if (runsNothing(node.then, known, decided, prover) &&
        runsNothing(node.otherwise, known, decided, prover))
      return others;
  }
  return std::nullopt;
}

void poly::pruneTests(Body &body, const Condition &known, Prover &prover) {
  for (size_t k = 0; k < body.size();) {
    GuardNode &node = body[k];
    if (node.block) {
      ++k;
    } else if (auto shorter = dropConstraint(node, known, prover)) {
      replaceTest(body, k, *shorter);
    } else {
      Clause test(node.test, false);
      for (Body *side : {&node.then, &node.otherwise})
        if (countConstraints(*side) > 0)
          pruneTests(*side, known & (side == &node.then ? test : !test),
                     prover);
      ++k;
    }
  }
}

static void append(Body &body, Body more) {
  std::move(more.begin(), more.end(), std::back_inserter(body));
}

Body poly::arrangeApart(const std::vector<Block> &blocks) {
  Body body;
  for (unsigned k = 0; k < blocks.size(); ++k)
    append(body, underGuard(blocks[k].guard, {GuardNode{k}}));
  return body;
}

namespace {

/// A block, with what is left of its guard inside the tests around it.
struct Pending {
  unsigned block;
  Condition guard;
};
using Iterator = std::vector<Pending>::const_iterator;

/// A test, the blocks under it and those in its `else`.
struct Sharing {
  Clause test;
  Iterator thenEnd, elseEnd;
  /// The constraints that it saves.
  size_t gain = 0;

  /// Under a test that both branches of another need, that one can still be
  /// shared; the other way round it cannot.
  bool beats(const Sharing &other) const {
    return gain != other.gain ? gain > other.gain : thenEnd > other.thenEnd;
  }
};

class Arranger {
public:
  Arranger(const Loops &loops, Prover &prover, bool folds)
      : loops(loops), prover(prover), folds(folds) {}

  Body arrange(const std::vector<Pending> &blocks, const Condition &known) {
    Body body;
    for (auto first = blocks.begin(); first != blocks.end();) {
      auto end =
          first + std::min<std::ptrdiff_t>(kMaxSharers, blocks.end() - first);
      std::optional<Sharing> best;
      for (const Clause &test : candidates(first, end))
        if (Sharing sharing = share(test, first, end, known);
            sharing.gain > 0 && (!best || sharing.beats(*best)))
          best = sharing;
      if (!best) {
        append(body, underGuard(first->guard, {GuardNode{first->block}}));
        ++first;
        continue;
      }
      body.push_back(makeJoinedIf(
          best->test, inside(best->test, first, best->thenEnd, known),
          inside(!best->test, best->thenEnd, best->elseEnd, known)));
      first = best->elseEnd;
    }
    return body;
  }

private:
  static bool has(const Pending &block, const Condition &test) {
    return block.guard.containsAll(test);
  }

  /// The clauses of the first block, and each conjunction of them that a later
  /// block negates.
  static std::vector<Clause> candidates(Iterator first, Iterator end) {
    if (first->guard.isAlways())
      return {};
    std::vector<Clause> tests = first->guard.clauses();
    for (auto later = first + 1; later != end && !later->guard.isAlways();
         ++later)
      for (const Clause &clause : later->guard.clauses())
        if (clause.isNegated && has(*first, !clause) &&
            std::find(tests.begin(), tests.end(), !clause) == tests.end())
          tests.push_back(!clause);
    return tests;
  }

  Sharing share(const Clause &test, Iterator first, Iterator end,
                const Condition &known) {
    Clause opposite = !test;
    Condition yes = test, no = opposite;
    auto mentions = [&](const Pending &block) {
      return has(block, yes) || has(block, no);
    };
    auto staysWithin = [&](Iterator block, const Clause &clause) {
      return block != end && !block->guard.isAlways() &&
             prover.implies(known, block->guard, clause);
    };
    Sharing sharing{test, first + 1, first + 1};
    // A block that only implies the test is worth taking along if a later one
    // has it, or once there is an `else` in which others can go on sharing.
    while (std::any_of(sharing.thenEnd, end, mentions) &&
           staysWithin(sharing.thenEnd, test))
      ++sharing.thenEnd;
    sharing.elseEnd = sharing.thenEnd;
    if (std::any_of(sharing.thenEnd, end, mentions))
      while (staysWithin(sharing.elseEnd, opposite))
        ++sharing.elseEnd;
    sharing.gain = test.constraints.size() *
                   std::count_if(first + 1, sharing.elseEnd, mentions);
    return sharing;
  }

  Body inside(const Clause &test, Iterator begin, Iterator end,
              const Condition &outside) {
    Condition given = test, known = outside & given;
    std::vector<Pending> blocks;
    for (; begin != end; ++begin) {
      Condition rest;
      for (const Clause &clause : begin->guard.clauses())
        if (!given.contains(clause))
          rest.add(clause);
      blocks.push_back(
          {begin->block,
           folds ? simplify(rest, known, loops, prover, /*mayBeEmpty=*/false)
                 : dropRedundant(rest, known, prover, /*mayBeEmpty=*/false)});
    }
    return arrange(blocks, known);
  }

  const Loops &loops;
  Prover &prover;
  bool folds;
};

} // namespace

Body poly::arrangeShared(const std::vector<Block> &blocks,
                         const Condition &known, const Loops &loops,
                         Prover &prover, bool folds) {
  std::vector<Pending> pending;
  for (unsigned k = 0; k < blocks.size(); ++k)
    if (!blocks[k].guard.isNever())
      pending.push_back({k, blocks[k].guard});
  return Arranger(loops, prover, folds).arrange(pending, known);
}
