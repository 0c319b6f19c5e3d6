#include "polyhedral/Guards/Guards.h"

#include "polyhedral/Guards/Answers.h"
#include "polyhedral/Guards/Comparators.h"
#include "polyhedral/Guards/Complements.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Minimal.h"
#include "polyhedral/Guards/Nesting.h"
#include "polyhedral/Guards/Samples.h"
#include "polyhedral/Guards/Simplify.h"
#include "polyhedral/Guards/Stopwatch.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// A stride that starts at the greatest of several bounds is a disjunction. If
/// `loops` have several, this fills them in. A guard that is right in all those
/// iterations is right in the ones that run.
static Loops limitStrides(Loops loops) {
  auto hasCases = [](const Loop &loop) {
    return loop.step != 1 && loop.lower.size() > 1;
  };
  if (std::count_if(loops.begin(), loops.end(), hasCases) > 1)
    for (Loop &loop : loops)
      if (hasCases(loop))
        loop.step = 1;
  return loops;
}

namespace {

/// The built-in strategies, up to where `minimal` starts to search.
class GuardChooser {
public:
  GuardChooser(PerfectNest &perfect, Prover &prover)
      : perfect(perfect), prover(prover), loops(limitStrides(perfect.loops)),
        known(iterationsOf(loops) & perfect.entry) {
    const Parameters &parameters = prover.getParameters();
    Condition cases = parameters.casesFor(known);
    Condition &hull = perfect.guardLog.hull = prover.withFacts(known);
    for (const Block &block : perfect.blocks) {
      cases.add(parameters.casesFor(block.required));
      hull.add(parameters.factsFor(block.required));
    }
    known.add(cases);
    hull.add(cases);
    perfect.guardLog.outcomes.assign(perfect.blocks.size(), {});
  }

  void chooseGuards(BuiltinStrategy strategy, bool aligns = true) {
    for (size_t k = 0; k < perfect.blocks.size(); ++k) {
      Block &block = perfect.blocks[k];
      block.guard = block.required;
      if (strategy == BuiltinStrategy::Plain || block.required.isAlways())
        continue;
      Stopwatch watch(perfect.guardLog.outcomes[k].seconds);
      block.guard = shorten(block);
    }
    if (strategy == BuiltinStrategy::Plain) {
      perfect.body = arrangeApart(perfect.blocks);
      return;
    }
    if (aligns)
      alignComplements(perfect.blocks, known, prover);
    share(/*folds=*/true);
    pruneTests(perfect.body, known, prover);
  }

  void share(bool folds) {
    perfect.body = arrangeShared(perfect.blocks, known, loops, prover, folds);
  }

  const Loops &getLoops() const { return loops; }

private:
  Condition shorten(const Block &block) {
    Condition exact = simplify(block.required, known, loops, prover);
    if (block.allowed == block.required)
      return exact;
    Condition loose = simplify(block.allowed, known, loops, prover);
    // Extra runs cost time, so they must save a constraint.
    return loose.countConstraints() < exact.countConstraints() ? loose : exact;
  }

  PerfectNest &perfect;
  Prover &prover;
  Loops loops;
  /// The hull, less what the prover knows anyway.
  Condition known;
};

} // namespace

/// Gives a block that may run again the guard under which the body runs it.
static void followBody(PerfectNest &perfect, Prover &prover) {
  std::vector<Condition> paths = findPaths(perfect.body, perfect.blocks.size());
  std::vector<Block *> open;
  for (size_t k = 0; k < paths.size(); ++k)
    if (Block &block = perfect.blocks[k]; !(block.allowed == block.required)) {
      block.guard = paths[k];
      open.push_back(&block);
    }
  trySearch(prover, [&] {
    for (Block *block : open)
      block->guard = dropRedundant(block->guard, perfect.guardLog.hull, prover);
  });
}

/// Replaces the guards and the body of `perfect` if that saves area. Returns
/// false if a search gave up.
static bool reduceArea(PerfectNest &perfect, GuardPricer &pricer,
                       const Request &request, Parameters &parameters) {
  PerfectNest trial = perfect;
  std::optional<Prover> prover(std::in_place, Condition(), parameters,
                               request.maxOperations);
  bool isSettled = trySearch(*prover, [&] {
    chooseComparators(trial, pricer.getCircuit(), request.guards.searches(),
                      *prover);
  });
  // The guards alone decide the area, so the rest only saves constraints.
  const Condition &hull = trial.guardLog.hull;
  trial.body = arrangeApart(trial.blocks);
  prover.emplace(Condition(), parameters, request.maxOperations);
  trySearch(*prover, [&] {
    trial.body = arrangeShared(trial.blocks, hull, trial.loops, *prover,
                               /*folds=*/false);
    pruneTests(trial.body, hull, *prover);
    renest(trial, {}, /*pricer=*/nullptr, *prover);
    pruneTests(trial.body, hull, *prover);
  });
  auto price = [&](const PerfectNest &nest) {
    return std::pair(pricer.findArea(nest.body), countConstraints(nest.body));
  };
  if (price(trial) < price(perfect))
    perfect = std::move(trial);
  return isSettled;
}

/// For the costs that are no count of the text.
static void reduceCost(PerfectNest &perfect, const Scop &scop,
                       const Request &request, Parameters &parameters) {
  GuardLog &log = perfect.guardLog;
  // What was proved of the constraints says nothing of this cost.
  log.leastConstraints.reset();
  for (GuardOutcome &outcome : log.outcomes)
    outcome.search = GuardOutcome::Search::NotRun;
  double seconds = 0;
  {
    Stopwatch watch(seconds);
    GuardPricer pricer(perfect, scop, parameters);
    if (request.guardCost == GuardCost::Area) {
      bool isSettled = reduceArea(perfect, pricer, request, parameters);
      log.isCutShort = !isSettled;
    } else {
      Prover prover({}, parameters, request.maxOperations);
      log.isCutShort =
          !trySearch(prover, [&] { renest(perfect, {}, &pricer, prover); });
    }
    Prover prover({}, parameters, request.maxOperations);
    followBody(perfect, prover);
    log.cost = pricer.price(perfect.body, request.guardCost);
  }
  for (GuardOutcome &outcome : log.outcomes)
    outcome.seconds += seconds / double(log.outcomes.size());
}

void poly::deriveGuards(PerfectNest &perfect, const Scop &scop,
                        const Request &request, Prover &prover) {
  const GuardMethod &method = request.guards;
  Parameters &parameters = prover.getParameters();
  bool isPlain = method.baseline == BuiltinStrategy::Plain;
  bool isForArea = request.guardCost == GuardCost::Area;
  perfect.guardLog = {};
  perfect.guardLog.baseline = getName(method.baseline);
  GuardChooser chooser(perfect, prover);
  chooser.chooseGuards(method.baseline);
  if (method.searches() && !isForArea)
    minimizeGuards(perfect, chooser.getLoops(), parameters,
                   request.maxOperations);
  if (!isPlain && request.pricesGuards() && countConstraints(perfect.body) > 0)
    reduceCost(perfect, scop, request, parameters);
  if (method.isFromOutside() &&
      takeAnswers(perfect, method, parameters, request.maxOperations)) {
    perfect.guardLog.leastConstraints.reset();
    perfect.guardLog.isCutShort = false;
    if (isPlain)
      perfect.body = arrangeApart(perfect.blocks);
    else
      chooser.share(/*folds=*/!isForArea);
  }
}

GuardQuote poly::quoteGuards(PerfectNest perfect, const Scop &scop,
                             const Request &request, Prover &prover) {
  bool isCoarse = request.guards.hasCoarseLayout;
  GuardChooser(perfect, prover)
      .chooseGuards(BuiltinStrategy::Relaxed, /*aligns=*/!isCoarse);
  unsigned constraints = countConstraints(perfect.body);
  if (isCoarse || !request.pricesGuards())
    return {double(constraints), constraints};
  GuardPricer pricer(perfect, scop, prover.getParameters());
  double cost = pricer.price(perfect.body, request.guardCost);
  if (request.guardCost != GuardCost::Area)
    return {cost, constraints};
  if (trySearch(prover, [&] {
        chooseComparators(perfect, pricer.getCircuit(), /*isWide=*/true,
                          prover);
      }))
    cost =
        std::min<double>(cost, pricer.findArea(arrangeApart(perfect.blocks)));
  return {cost + pricer.findAreaOfBounds(), constraints};
}
