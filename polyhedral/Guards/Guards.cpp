#include "polyhedral/Guards/Guards.h"

#include "polyhedral/Guards/Answers.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Minimal.h"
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

  void chooseGuards(BuiltinStrategy strategy) {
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
    share();
    pruneTests(perfect.body, known, prover);
  }

  void share() {
    perfect.body = arrangeShared(perfect.blocks, known, loops, prover);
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

void poly::deriveGuards(PerfectNest &perfect, const Request &request,
                        Prover &prover) {
  const GuardMethod &method = request.guards;
  perfect.guardLog = {};
  perfect.guardLog.baseline = getName(method.baseline);
  GuardChooser chooser(perfect, prover);
  chooser.chooseGuards(method.baseline);
  if (method.baseline == BuiltinStrategy::Minimal)
    minimizeGuards(perfect, chooser.getLoops(), prover.getParameters(),
                   request.maxOperations);
  if ((method.registered || method.answers) &&
      takeAnswers(perfect, method, prover.getParameters(),
                  request.maxOperations)) {
    perfect.guardLog.areTestsLeast.reset();
    if (method.baseline == BuiltinStrategy::Plain)
      perfect.body = arrangeApart(perfect.blocks);
    else
      chooser.share();
  }
}

unsigned poly::countConstraintsUnsearched(PerfectNest perfect, Prover &prover) {
  GuardChooser(perfect, prover).chooseGuards(BuiltinStrategy::Relaxed);
  return countConstraints(perfect.body);
}
