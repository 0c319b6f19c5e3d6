#include "Driver/Diagnostics.h"

#include "Compatibility.h"
#include "Cost/NestCost.h"

#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace mlir;
using namespace polyperfect;

/// Neither standard error nor the remark engine may be used by two threads.
static std::recursive_mutex outputMutex;

static void dumpSchedules(const NestRecord &nest) {
  if (!nest.request.dumpSchedule || !nest.plan || nest.plan->refusal)
    return;
  std::scoped_lock lock(outputMutex);
  llvm::errs() << "---\n# before: " << nest.location << "\n"
               << nest.plan->scheduleBefore;
  for (const std::string &schedule : nest.plan->schedulesAfter)
    llvm::errs() << "---\n# after: " << nest.location << "\n" << schedule;
}

static std::string count(size_t number, StringRef noun) {
  return (Twine(number) + " " + noun + (number == 1 ? "" : "s")).str();
}

void polyperfect::emitNotes(const NestRecord &nest) {
  dumpSchedules(nest);
  for (const std::string &note : nest.notes)
    emitRemark(nest.location, note);
  for (const std::string &warning : nest.warnings)
    emitWarning(nest.location, warning);
}

namespace {

/// The diagnostics of one function.
class Narrator {
public:
  explicit Narrator(StringRef function) : function(function) {}

  void tellResult(const NestRecord &nest) {
    if (!nest.summary.empty())
      send(RemarkKind::Passed, nest.location, "Perfected", nest.summary);
    else if (nest.plan && !nest.plan->refusal)
      tellPlan(*nest.plan, nest.location);
    if (std::optional<std::string> text = describeEstimates(nest.estimates))
      send(RemarkKind::Analysis, nest.location, "Cycles", *text);
    for (const std::string &note : nest.notes)
      tellMiss(nest.location, "NotApplied", note);
    for (const std::string &warning : nest.warnings)
      emitWarning(nest.location, warning);
  }

  void tellObstacles(const NestRecord &nest) {
    for (const Obstacle &obstacle : nest.obstacles) {
      std::string message = "nest left imperfect: " + obstacle.reason;
      if (nest.request.strict)
        emitError(obstacle.location, message);
      else
        tellMiss(obstacle.location, "Imperfect", message);
    }
  }

  void tellVerdict(const Verdict &verdict, Location location) {
    if (verdict.answer == Answer::Proved) {
      send(RemarkKind::Analysis, location, "Proved",
           "the output is proved equivalent to the input" +
               (explain(verdict).empty() ? "" : " " + explain(verdict)));
    } else if (verdict.answer == Answer::Unknown) {
      tellMiss(verdict.beforeLocation.value_or(location), "NotProved",
               "the output is not proved: " + explain(verdict));
    } else {
      InFlightDiagnostic error = emitError(location)
                                 << "the output is refuted, so the function "
                                    "stays as it was: "
                                 << explain(verdict);
      if (verdict.beforeLocation)
        error.attachNote(verdict.beforeLocation) << "the difference is here";
    }
  }

private:
  bool send(RemarkKind kind, Location location, StringRef name,
            const std::string &message) {
    return sendRemark(kind, location, name, function, message, ++numSent);
  }

  /// A user who has not asked for these remarks must still learn of a miss.
  void tellMiss(Location location, StringRef name, const std::string &message) {
    if (!send(RemarkKind::Missed, location, name, message))
      emitRemark(location, message);
  }

  void tellPlan(const poly::Plan &plan, Location location) {
    std::string stages = llvm::join(plan.stages, ", ");
    send(RemarkKind::Passed, location, "Perfected",
         "made " + count(plan.nests.size(), "perfect nest") +
             (stages.empty() ? "" : " (" + stages + ")"));
    for (const poly::PerfectNest &perfect : plan.nests)
      send(RemarkKind::Analysis, location, "Cost",
           count(perfect.loops.size() - perfect.numEnclosing, "loop") + ", " +
               count(poly::countConstraints(perfect.body), "guard constraint") +
               ", " + count(perfect.carried.size(), "carried value"));
  }

  StringRef function;
  unsigned numSent = 0;
};

} // namespace

void polyperfect::diagnose(FunctionRecord &record) {
  std::scoped_lock lock(outputMutex);
  if (record.error)
    emitError(record.error->location, record.error->reason);
  FunctionOpInterface function = record.function;
  Narrator narrator(function ? function.getName() : "");
  bool wasKept = !record.hasFailed() && !record.isUndone;
  for (const NestRecord &nest : record.nests) {
    dumpSchedules(nest);
    if (wasKept)
      narrator.tellResult(nest);
    narrator.tellObstacles(nest);
  }
  for (Diagnostic &diagnostic : std::exchange(record.diagnostics, {}))
    function.getContext()->getDiagEngine().emit(std::move(diagnostic));
  if (record.verdict)
    narrator.tellVerdict(*record.verdict, function.getLoc());
}
