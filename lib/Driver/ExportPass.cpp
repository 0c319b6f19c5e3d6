#include "Driver/ScopNames.h"
#include "Exchange/ScopFile.h"
#include "Files/GatheredFile.h"
#include "polyperfect/Passes.h"

#include "mlir/IR/AsmState.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINEEXPORTSCOPS
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace polyperfect;

static void exportFunction(FunctionOpInterface function,
                           const Resolver &resolver,
                           std::vector<std::string> &entries) {
  AsmState names(function, OpPrintingFlags().assumeVerified().useLocalScope());
  if (!findChildLoops(function).empty())
    resolver.assumptions.explain(function);
  for (const NamedNest &nest : nameNests(function, resolver)) {
    if (nest.isSkipped)
      continue;
    auto scop = describeScop(nest.loop, nest.request);
    if (auto *obstacle = std::get_if<Obstacle>(&scop))
      emitRemark(obstacle->location)
          << "nest " << nest.name << " not exported: " << obstacle->reason;
    else
      entries.push_back(printScopEntry(nest.name, nest.loop->getLoc(),
                                       std::get<ScopDescription>(scop), names));
  }
  function->walk<WalkOrder::PreOrder>([](Operation *op) {
    if (!isLoop(op))
      return WalkResult::advance();
    if (!isa<affine::AffineForOp>(op) && !isSkipped(op))
      emitRemark(op->getLoc())
          << "loop not exported: a scop is made of affine.for, not of '"
          << op->getName() << "'";
    return WalkResult::skip();
  });
}

namespace {

struct ExportPass : polyperfect::impl::AffineExportScopsBase<ExportPass> {
  using AffineExportScopsBase::AffineExportScopsBase;

  LogicalResult initialize(MLIRContext *context) override {
    if (file.empty() || maxOperations == 0)
      return emitError(UnknownLoc::get(context),
                       file.empty()
                           ? "affine-export-scops needs the option file=FILE"
                           : "option 'max-operations' must be positive");
    output.reset(); // It may still claim the file.
    output = GatheredFile<std::string>::open({file, "the scops"}, printScopFile,
                                             context);
    return success(output != nullptr);
  }

  void runOnOperation() override {
    PerfectionOptions options;
    options.distinctArgs = distinctArgs;
    options.assume = assume;
    options.maxOperations = maxOperations;
    std::vector<std::string> entries;
    Resolver resolver(getOperation(), options);
    if (failed(resolver.assumptions.check())) {
      output->abandon();
      return signalPassFailure();
    }
    try {
      for (FunctionOpInterface function : findFunctions(getOperation()))
        exportFunction(function, resolver, entries);
    } catch (const Obstacle &obstacle) {
      emitError(obstacle.location, obstacle.reason);
      output->abandon();
      return signalPassFailure();
    }
    if (failed(output->add(getOperation(), std::move(entries),
                           /*isWhole=*/!getOperation()->getParentOp())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }

  /// The copies of the pass, one for each thread, share it.
  std::shared_ptr<GatheredFile<std::string>> output;
};

} // namespace
