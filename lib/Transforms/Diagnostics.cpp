#include "Transforms/Diagnostics.h"

#include "Compatibility.h"

#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace mlir;
using namespace polyperfect;

/// Neither standard error nor the remark engine may be used by two threads.
static std::recursive_mutex outputMutex;

void polyperfect::dumpSchedules(const NestOutcome &outcome, Location location,
                                const PerfectionOptions &options) {
  if (!options.dumpSchedule || !outcome.plan || outcome.plan->refusal)
    return;
  std::scoped_lock lock(outputMutex);
  llvm::errs() << "---\n# before: " << location << "\n"
               << outcome.plan->scheduleBefore;
  for (const std::string &schedule : outcome.plan->schedulesAfter)
    llvm::errs() << "---\n# after: " << location << "\n" << schedule;
}

static std::string count(size_t number, StringRef noun) {
  return (Twine(number) + " " + noun + (number == 1 ? "" : "s")).str();
}

static void remarkOnPlan(const NestRecord &nest, StringRef function) {
  const poly::Plan &plan = *nest.plan;
  std::string stages = llvm::join(plan.stages, ", ");
  sendRemark(RemarkKind::Passed, nest.location, "Perfected", function,
             "made " + count(plan.nests.size(), "perfect nest") +
                 (stages.empty() ? "" : " (" + stages + ")"));
  for (const poly::PerfectNest &perfect : plan.nests)
    sendRemark(
        RemarkKind::Analysis, nest.location, "Cost", function,
        count(perfect.loops.size() - perfect.numEnclosing, "loop") + ", " +
            count(poly::countConstraints(perfect.body), "guard constraint") +
            ", " + count(perfect.carried.size(), "carried value"));
}

/// A user who has not asked for these remarks must still learn of a miss.
static void remarkOnMiss(Location location, StringRef name, StringRef function,
                         const std::string &message) {
  if (!sendRemark(RemarkKind::Missed, location, name, function, message))
    emitRemark(location, message);
}

static void diagnoseVerdict(const Verdict &verdict, Location location,
                            StringRef function) {
  if (verdict.answer == Answer::Proved) {
    sendRemark(RemarkKind::Analysis, location, "Proved", function,
               "the output is proved equivalent to the input");
  } else if (verdict.answer == Answer::Unknown) {
    remarkOnMiss(verdict.beforeLocation.value_or(location), "NotProved",
                 function, "the output is not proved: " + explain(verdict));
  } else {
    InFlightDiagnostic error = emitError(location)
                               << "the output is refuted, so the function "
                                  "stays as it was: "
                               << explain(verdict);
    if (verdict.beforeLocation)
      error.attachNote(verdict.beforeLocation) << "the difference is here";
  }
}

void polyperfect::diagnose(const FunctionRecord &record) {
  std::scoped_lock lock(outputMutex);
  if (record.error)
    emitError(record.error->location, record.error->reason);
  FunctionOpInterface function = record.function;
  StringRef name = function ? function.getName() : "";
  bool wasKept = !record.hasFailed();
  for (const NestRecord &nest : record.nests) {
    dumpSchedules(nest, nest.location, nest.options);
    if (wasKept && nest.plan && !nest.plan->refusal)
      remarkOnPlan(nest, name);
    else if (wasKept && !nest.summary.empty())
      sendRemark(RemarkKind::Passed, nest.location, "Perfected", name,
                 nest.summary);
    for (const Obstacle &obstacle : nest.obstacles) {
      std::string message = "nest left imperfect: " + obstacle.reason;
      if (nest.options.strict)
        emitError(obstacle.location, message);
      else
        remarkOnMiss(obstacle.location, "Imperfect", name, message);
    }
  }
  if (record.verdict)
    diagnoseVerdict(*record.verdict, function.getLoc(), name);
}
