#include "Transforms/PerfectFunction.h"

#include "Transforms/Recorder.h"

#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace polyperfect;

bool FunctionRecord::hasChanged() const {
  return llvm::any_of(nests, std::mem_fn(&NestRecord::changed));
}

bool FunctionRecord::hasFailed() const {
  return error || (verdict && verdict->answer == Answer::Refuted) ||
         llvm::any_of(nests, [](const NestRecord &nest) {
           return nest.options.strict && !nest.obstacles.empty();
         });
}

FunctionRecord polyperfect::perfectFunction(FunctionOpInterface function,
                                            const PerfectionOptions &options,
                                            poly::PlanCache &plans) {
  FunctionRecord record;
  record.function = function;
  auto collected = collectJobs(function, options);
  if (auto *error = std::get_if<Obstacle>(&collected)) {
    record.error = std::move(*error);
    return record;
  }
  const std::vector<Job> &jobs = std::get<std::vector<Job>>(collected);
  auto anyJobHas = [&](bool PerfectionOptions::*flag) {
    return llvm::any_of(jobs,
                        [&](const Job &job) { return job.options.*flag; });
  };
  bool validates = anyJobHas(&PerfectionOptions::validate);
  OwningOpRef<FunctionOpInterface> original;
  if (validates || anyJobHas(&PerfectionOptions::strict))
    original = cast<FunctionOpInterface>(function->clone());

  std::optional<report::Recorder> recorder;
  if (!options.report.empty() && !jobs.empty())
    recorder.emplace(function, jobs);
  IRRewriter rewriter(function.getContext(), recorder ? &*recorder : nullptr);
  for (const Job &job : jobs) {
    Location location = job.root->getLoc();
    NestOutcome outcome = recorder ? recorder->perfect(rewriter, job, plans)
                                   : perfectNest(rewriter, job, plans);
    record.nests.push_back({std::move(outcome), location, job.options});
  }
  if (recorder)
    record.reports = recorder->takeNests();

  if (validates && record.hasChanged()) {
    ValidationOptions how;
    how.distinctArgs = anyJobHas(&PerfectionOptions::distinctArgs);
    record.verdict = validateFunction(*original, function, how);
  }
  if (record.hasFailed())
    function.getFunctionBody().takeBody(original->getFunctionBody());
  return record;
}
