#include "polyhedral/Guards/Minimal.h"

#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Nesting.h"
#include "polyhedral/Guards/Samples.h"
#include "polyhedral/Guards/ShortestTest.h"
#include "polyhedral/Guards/Simplify.h"
#include "polyhedral/Guards/Stopwatch.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

class Minimizer {
public:
  Minimizer(PerfectNest &perfect, const Loops &loops, Parameters &parameters,
            uint64_t maxOperations)
      : perfect(perfect), blocks(perfect.blocks), hull(perfect.guardLog.hull),
        outcomes(perfect.guardLog.outcomes), loops(loops),
        parameters(parameters), maxOperations(maxOperations) {
    for (const Block &block : blocks)
      shortest.push_back(block.guard);
  }

  void run() {
    runStep([&] { findShortestGuards(); });
    runStep([&] { chooseForSharing(); });
    unsigned least = 0;
    runStep([&] { least = boundTests(perfect, *prover); });
    perfect.guardLog.leastConstraints = least;
    bool isSettled = true;
    if (countConstraints(perfect.body) > least)
      isSettled = runStep([&] {
        hasNewTests = true;
        renest(perfect, shortest, /*pricer=*/nullptr, *prover);
      });
    bool areSettled = true;
    isSettled &= runStep([&] {
      for (bool hasChanged = true; std::exchange(hasChanged, false) &&
                                   countConstraints(perfect.body) > least;) {
        areSettled = true;
        shortenTests(perfect.body, hull, hasChanged, areSettled);
      }
    });
    perfect.guardLog.isCutShort =
        !(isSettled && areSettled) && countConstraints(perfect.body) > least;
    runStep([&] { settleGuards(); });
    for (size_t k = 0; k < blocks.size(); ++k)
      if (outcomes[k].search == GuardOutcome::Search::Least &&
          countEmitted(blocks[k].guard) > countEmitted(shortest[k]))
        outcomes[k].search = GuardOutcome::Search::NotLeast;
  }

private:
  using Nodes = std::vector<GuardNode>;

  bool runStep(const std::function<void()> &step) {
    prover.emplace(Condition(), parameters, maxOperations);
    return trySearch(*prover, step);
  }

  void findShortestGuards() {
    for (size_t k = 0; k < blocks.size(); ++k) {
      const Block &block = blocks[k];
      if (block.required.isAlways())
        continue;
      Stopwatch watch(outcomes[k].seconds);
      ShortestTest found = findShortestTest(
          separate(hull, block.required, block.allowed),
          countEmitted(block.guard), kDefaultMaxCoefficient, *prover);
      shortest[k] = found.test.value_or(block.guard);
      outcomes[k].maxCoefficient = found.maxCoefficient;
      outcomes[k].search = found.isSettled ? GuardOutcome::Search::Least
                                           : GuardOutcome::Search::GaveUp;
    }
  }

  /// Keeps the guards of `trial` if they make the body shorter, or as short and
  /// `winsTies`.
  bool adopt(const std::vector<Block> &trial, bool winsTies) {
    prover->getIsl().charge(trial.size());
    Nodes body = arrangeShared(trial, hull, loops, *prover);
    pruneTests(body, hull, *prover);
    if (countConstraints(body) >= countConstraints(perfect.body) + winsTies)
      return false;
    perfect.body = std::move(body);
    for (size_t k = 0; k < blocks.size(); ++k)
      blocks[k].guard = trial[k].guard;
    return true;
  }

  void chooseForSharing() {
    std::vector<Block> trial;
    std::vector<std::vector<Condition>> choices;
    for (size_t k = 0; k < blocks.size(); ++k) {
      const Block &block = blocks[k];
      trial.push_back({{}, {}, {}, shortest[k]});
      std::vector<Condition> &own = choices.emplace_back(1, shortest[k]);
      for (const Condition *set : {&block.allowed, &block.required})
        for (const Condition &guard :
             {simplify(*set, hull, loops, *prover), *set})
          if (std::find(own.begin(), own.end(), guard) == own.end())
            own.push_back(guard);
    }
    adopt(trial, /*winsTies=*/true);
    for (size_t k = 0; k < blocks.size(); ++k)
      trial[k].guard = blocks[k].guard;
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (size_t k = 0; k < blocks.size(); ++k) {
        for (const Condition &guard : choices[k]) {
          if (guard == blocks[k].guard)
            continue;
          trial[k].guard = guard;
          hasChanged |=
              adopt(trial, countEmitted(guard) < countEmitted(blocks[k].guard));
        }
        trial[k].guard = blocks[k].guard;
      }
  }

  /// Where it is wrong to take the branch `taken` and not the branch `missed`.
  std::vector<Condition> findWrongTurns(const Nodes &taken,
                                        const Nodes &missed) const {
    std::vector<Condition> regions;
    forEachBlock(missed, {}, [&](unsigned k, const Condition &) {
      regions.push_back(blocks[k].required);
    });
    forEachBlock(taken, {}, [&](unsigned k, const Condition &path) {
      for (const Clause &clause : blocks[k].allowed.clauses())
        regions.push_back(path & !clause);
      for (const Clause &clause : path.clauses())
        regions.push_back(blocks[k].required & !clause);
    });
    return regions;
  }

  /// The body is right after each change, so the budget may end it anywhere.
  void shortenTests(Nodes &nodes, const Condition &known, bool &hasChanged,
                    bool &areSettled) {
    for (size_t k = 0; k < nodes.size(); ++k) {
      GuardNode &node = nodes[k];
      if (node.block)
        continue;
      ShortestTest found =
          findShortestTest({known, findWrongTurns(node.otherwise, node.then),
                            findWrongTurns(node.then, node.otherwise)},
                           node.test.size(), kDefaultMaxCoefficient, *prover);
      areSettled &= found.isSettled;
      if (found.test) {
        replaceTest(nodes, k, *found.test);
        hasChanged = hasNewTests = true;
        return;
      }
      Clause test(node.test, false);
      shortenTests(node.then, known & test, hasChanged, areSettled);
      shortenTests(node.otherwise, known & !test, hasChanged, areSettled);
    }
  }

  /// Gives each block a guard that holds exactly where the body runs it.
  void settleGuards() {
    std::vector<Condition> paths = findPaths(perfect.body, blocks.size());
    std::vector<size_t> open;
    for (size_t k = 0; k < blocks.size(); ++k)
      if (blocks[k].allowed == blocks[k].required) {
        blocks[k].guard = shortest[k];
      } else if (hasNewTests) {
        blocks[k].guard = paths[k];
        open.push_back(k);
      }
    for (size_t k : open)
      blocks[k].guard = prover->implies(hull & paths[k], shortest[k]) &&
                                prover->implies(hull & shortest[k], paths[k])
                            ? shortest[k]
                            : simplify(paths[k], hull, loops, *prover);
  }

  PerfectNest &perfect;
  std::vector<Block> &blocks;
  const Condition &hull;
  std::vector<GuardOutcome> &outcomes;
  const Loops &loops;
  Parameters &parameters;
  uint64_t maxOperations;
  std::optional<Prover> prover;
  /// For each block, the shortest guard that is known.
  std::vector<Condition> shortest;
  bool hasNewTests = false;
};

} // namespace

void poly::minimizeGuards(PerfectNest &perfect, const Loops &loops,
                          Parameters &parameters, uint64_t maxOperations) {
  Minimizer(perfect, loops, parameters, maxOperations).run();
}
