#include "polyhedral/Guards/Guards.h"

#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Stages/Widen.h"

#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::deriveGuards(PerfectNest &perfect, const isl::schedule &schedule,
                        const isl::set &hull, const GuardStrategy &strategy,
                        Prover &prover) {
  const IslContext &isl = prover.getIsl();
  std::vector<isl::set> domains = readDomains(schedule, isl);
  Condition known = iterationsOf(perfect.loops) & perfect.entry;
  for (size_t k = 0; k < domains.size(); ++k) {
    Block &block = perfect.blocks[k];
    isl::set may = block.allowed == block.required
                       ? domains[k]
                       : restrictTo(isl, hull, block.allowed);
    GuardProblem problem{domains[k],    may,   hull,          block.required,
                         block.allowed, known, perfect.loops, prover};
    block.guard = strategy.choose(problem);
    if (!solves(block.guard, problem))
      block.guard = block.required;
  }
  perfect.body = strategy.sharesTests() ? arrangeShared(perfect.blocks, known,
                                                        perfect.loops, prover)
                                        : arrangeApart(perfect.blocks);
}

void poly::deriveGuards(PerfectNest &perfect, const GuardStrategy &strategy,
                        uint64_t, Prover &prover) {
  isl::set hull = buildHull(perfect, prover);
  deriveGuards(perfect, buildSchedule(perfect, hull, prover), hull, strategy,
               prover);
}

void poly::deriveGuards(PerfectNest &perfect, const PerfectionOptions &options,
                        Prover &prover) {
  Loops loops = std::exchange(perfect.loops, limitStrides(perfect.loops));
  deriveGuards(perfect, *findGuardStrategy(options.guards),
               options.maxOperations, prover);
  perfect.loops = std::move(loops);
}

unsigned poly::countConstraintsUnsearched(PerfectNest perfect, Prover &prover) {
  deriveGuards(perfect, *findGuardStrategy("relaxed"), 0, prover);
  return countConstraints(perfect.body);
}

bool poly::usesMaySet(const PerfectionOptions &options) {
  return findGuardStrategy(options.guards)->usesMaySet();
}

bool poly::searchesForGuards(const PerfectionOptions &options) {
  return options.guards == "minimal";
}

std::string poly::listGuardStrategies() {
  std::string names;
  for (const NamedStrategy &entry : getGuardStrategies())
    names.append(names.empty() ? "" : ", ").append(entry.name);
  return names;
}

bool poly::isGuardStrategy(const std::string &guards) {
  return findGuardStrategy(guards) != nullptr;
}
