#include "Transforms/PerfectFunction.h"

#include "Loops/Imperfections.h"
#include "Report/ReportFile.h"
#include "Transforms/OptionsAttribute.h"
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

FunctionRecord polyperfect::perfectFunction(
    FunctionOpInterface function, const PerfectionOptions &options,
    poly::PlanCache &plans, const ImportedSchedules &schedules) {
  FunctionRecord record;
  record.function = function;
  auto collected = collectWorklist(function, options);
  if (auto *error = std::get_if<Obstacle>(&collected)) {
    record.error = std::move(*error);
    return record;
  }
  auto &worklist = std::get<std::vector<WorkItem>>(collected);
  schedules.bind(worklist);
  auto anyItemHas = [&](bool PerfectionOptions::*flag) {
    return llvm::any_of(
        worklist, [&](const WorkItem &item) { return item.options.*flag; });
  };
  bool validates = anyItemHas(&PerfectionOptions::validate);
  OwningOpRef<FunctionOpInterface> original;
  if (validates || anyItemHas(&PerfectionOptions::strict))
    original = cast<FunctionOpInterface>(function->clone());

  std::optional<report::Recorder> recorder;
  if (report::isWanted(options) && !worklist.empty())
    recorder.emplace(function, worklist);
  IRRewriter rewriter(function.getContext(), recorder ? &*recorder : nullptr);
  for (const WorkItem &item : worklist) {
    Location location = item.loop->getLoc();
    ItemOutcome outcome = recorder ? recorder->perfect(rewriter, item, plans)
                                   : perfectItem(rewriter, item, plans);
    record.nests.push_back({std::move(outcome), location, item.options});
  }
  if (recorder)
    record.reports = recorder->takeNests();

  if (validates && record.hasChanged()) {
    ValidationOptions how;
    how.distinctArgs = anyItemHas(&PerfectionOptions::distinctArgs);
    record.verdict = validateFunction(*original, function, how);
  }
  if (record.hasFailed())
    function.getFunctionBody().takeBody(original->getFunctionBody());
  return record;
}

FunctionRecord
polyperfect::explainLoopsOutsideFunctions(Operation *op,
                                          const PerfectionOptions &options) {
  FunctionRecord record;
  op->walk<WalkOrder::PreOrder>([&](Operation *loop) {
    if (!isLoop(loop))
      return isa<FunctionOpInterface>(loop) ? WalkResult::skip()
                                            : WalkResult::advance();
    NestRecord nest{{}, loop->getLoc(), options};
    record.error = applyAttributes(loop, nest.options);
    if (record.error)
      return WalkResult::interrupt();
    if (!isExempt(loop, nest.options) && !hasFinalShape(loop, nest.options)) {
      nest.obstacles.push_back(
          {nest.location, "it is in no function; move it into one"});
      record.nests.push_back(std::move(nest));
    }
    return WalkResult::skip();
  });
  return record;
}
