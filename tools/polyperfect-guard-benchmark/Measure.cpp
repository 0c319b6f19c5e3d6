#include "Measure.h"

#include "Driver/PerfectFunction.h"
#include "Driver/ScopNames.h"
#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/ShortestTest.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::benchmark;

/// The reference may take longer than any strategy that it judges.
static constexpr uint64_t kBudgetFactor = 4;

Benchmark::Benchmark(std::vector<Strategy> strategies, unsigned maxCoefficient)
    : strategies(std::move(strategies)), maxCoefficient(maxCoefficient) {
  for (auto &[options, answers] : this->strategies) {
    results.strategies.push_back(options.guards);
    results.totals[options.guards] = {};
    options.validate = options.strict = false;
  }
}

LogicalResult Benchmark::measure(ModuleOp module, const std::string &file) {
  for (const auto &[options, answers] : strategies) {
    OwningOpRef<ModuleOp> copy = module.clone();
    Totals &totals = results.totals[options.guards];
    Resolver resolver(*copy, options);
    if (failed(resolver.assumptions.check()))
      return failure();
    resolver.answers = answers.get();
    for (FunctionOpInterface function : findFunctions(*copy)) {
      poly::PlanCache plans;
      FunctionRecord record =
          std::move(perfectFunctions(function, resolver, /*target=*/nullptr,
                                     plans, /*describes=*/true)
                        .front());
      if (record.error)
        return emitError(record.error->location, record.error->reason);
      std::map<std::string, std::vector<report::Guard>> described;
      for (const report::Nest &nest : llvm::reverse(record.reports))
        for (const auto &perfect : llvm::reverse(nest.perfectNests)) {
          totals.area += perfect.guardArea;
          totals.executions += perfect.guardExecutions;
          for (const report::Guard &guard : llvm::reverse(perfect.guards))
            described[guard.id].push_back(guard);
        }
      for (const NestRecord &nest : record.nests) {
        totals.declined += !nest.obstacles.empty();
        if (!nest.plan)
          continue;
        for (const poly::PerfectNest &perfect : nest.plan->nests) {
          totals.emitted += poly::countConstraints(perfect.body);
          for (auto [k, block] : llvm::enumerate(perfect.blocks)) {
            auto &guards =
                described[poly::GuardSpec(perfect, block).computeId()];
            if (guards.empty())
              continue;
            addRow({file, function.getName().str(), options.guards,
                    std::move(guards.back()), block.guard.countDivisions(),
                    perfect.guardLog.outcomes[k].seconds},
                   perfect, k, nest.plan->parameters, options.maxOperations);
            guards.pop_back();
          }
        }
      }
    }
  }
  return success();
}

/// A strategy's own guard can lie outside the search's class, so it competes.
void Benchmark::addRow(Row row, const poly::PerfectNest &perfect,
                       unsigned block, poly::Parameters parameters,
                       uint64_t maxOperations) {
  const report::Guard &guard = results.rows.emplace_back(std::move(row)).guard;
  auto [entry, isNew] = results.least.try_emplace(
      guard.id, Least{guard.constraints, guard.answer});
  Least &least = entry->second;
  if (!isNew && guard.constraints >= least.constraints)
    return;
  least.constraints = guard.constraints;
  least.guard = guard.answer;
  if (least.isProved)
    return;
  poly::GuardSpec spec(perfect, perfect.blocks[block]);
  poly::Prover prover({}, parameters, kBudgetFactor * maxOperations);
  poly::ShortestTest found =
      findShortestTest(poly::separate(spec.hull, spec.required, spec.allowed),
                       least.constraints, maxCoefficient, prover);
  least.isProved = found.isSettled;
  if (found.test) {
    least.constraints = poly::countEmitted(*found.test);
    least.guard = spec.printSet(*found.test);
  }
}
