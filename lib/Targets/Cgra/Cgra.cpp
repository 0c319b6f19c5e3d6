#include "Build/Branches.h"
#include "Build/Kernels.h"
#include "Compatibility.h"
#include "Driver/PassBase.h"
#include "Model/LoopTree.h"
#include "Targets/Cgra/ContractPass.h"
#include "Targets/Cgra/FinishNest.h"
#include "Targets/Cgra/HostLoops.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Finishing.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORCGRA
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static constexpr double kGainWorthAdvice = 1.5;

/// Marks the loops that `wrapInLoop` adds, and their copies.
static constexpr StringLiteral kWrapper = "polyperfect.wrapper";

/// Puts `branch` in a loop of one iteration. That makes it part of a nest, so
/// perfection turns its condition into a guard.
static void wrapInLoop(RewriterBase &rewriter, Operation *branch) {
  Location location = branch->getLoc();
  rewriter.setInsertionPoint(branch);
  SmallVector<Value> inits;
  for (Type type : branch->getResultTypes())
    inits.push_back(create<ub::PoisonOp>(rewriter, location, type));
  auto loop = create<AffineForOp>(
      rewriter, location, 0, 1, 1, inits,
      [&](OpBuilder &builder, Location, Value, ValueRange) {
        create<AffineYieldOp>(builder, location, branch->getResults());
      });
  loop->setAttr(kWrapper, rewriter.getUnitAttr());
  Operation *yield = loop.getBody()->getTerminator();
  rewriter.moveOpBefore(branch, yield);
  for (auto [inside, outside] :
       llvm::zip(branch->getResults(), loop.getResults()))
    rewriter.replaceAllUsesExcept(inside, outside, yield);
}

/// Says so, for the first such nest, if it would take far fewer cycles with the
/// promise.
static void adviseOnPromise(ArrayRef<WorkItem> worklist, HostLoops hostLoops,
                            const Resolver &resolver, poly::PlanCache &plans) {
  for (const WorkItem &item : worklist) {
    if (item.isSkipped || !isOfKind(item.loop, item.request) ||
        !mayGainFromPromise(item.loop, item.request))
      continue;
    WorkItem promised = item;
    promised.request.distinctArgs = true;
    promised.request.aliasing = Aliasing::AsAsked;
    auto plain = estimateOnCgra(item, hostLoops, resolver, plans);
    auto best = estimateOnCgra(promised, hostLoops, resolver, plans);
    if (!plain || !best || plain->cycles <= kGainWorthAdvice * best->cycles)
      continue;
    emitRemark(item.loop->getLoc())
        << "with the option distinct-args this nest would take "
        << poly::formatCount(best->cycles) << " cycles, not "
        << poly::formatCount(plain->cycles)
        << "; give it if the arguments never overlap";
    return;
  }
}

static void removeWrappers(RewriterBase &rewriter,
                           FunctionOpInterface function) {
  for (Operation *op : findChildLoops(function)) {
    if (!op->removeAttr(kWrapper))
      continue;
    auto loop = cast<LoopLikeOpInterface>(op);
    SmallVector<Value> inits = loop.getInits();
    // It is an `scf.for` if it was left to the host.
    if (failed(isa<AffineForOp>(op)
                   ? promoteIfSingleIteration(cast<AffineForOp>(op))
                   : loop.promoteIfSingleIteration(rewriter)))
      continue;
    for (Value init : llvm::SetVector<Value>(inits.begin(), inits.end()))
      if (auto dummy = init.getDefiningOp<ub::PoisonOp>())
        if (dummy->use_empty())
          rewriter.eraseOp(dummy);
  }
}

namespace {

class CgraTarget : public Target {
public:
  CgraTarget(MemoryHazards hazards, HostLoops hostLoops)
      : hazards(hazards), hostLoops(hostLoops) {}

  poly::Consumer getConsumer() const override {
    return {poly::Consumer::Kind::Cgra, hazards};
  }

  /// Removes the breaches of the contract that take a new perfection.
  void prepare(FunctionOpInterface function, const Resolver &resolver,
               poly::PlanCache &plans) const override {
    IRRewriter rewriter(function.getContext());
    auto mayChange = [&](Operation *op) {
      return !holdsSkippedLoop(op) && !resolver.holdsSchedule(op) &&
             llvm::none_of(findChildLoops(op), isHostLoop);
    };
    for (Operation &op :
         llvm::make_early_inc_range(function.getFunctionBody().getOps()))
      if (isBranch(&op) && !findChildLoops(&op).empty() && mayChange(&op))
        wrapInLoop(rewriter, &op);
    for (AffineForOp root : findRoots(function)) {
      if (!mayChange(root))
        continue;
      lowerCopiesAndViews(rewriter, root);
      hoistHeapScratch(rewriter, root);
    }
    adviseOnPromise(collectWorklist(function, resolver), hostLoops, resolver,
                    plans);
  }

  Division divide(RewriterBase &rewriter, const WorkItem &item,
                  const Resolver &resolver,
                  poly::PlanCache &plans) const override {
    return divideForCgra(rewriter, item, hostLoops, resolver, plans);
  }

  void finish(FunctionOpInterface function,
              const Resolver &resolver) const override {
    IRRewriter rewriter(function.getContext());
    removeWrappers(rewriter, function);
    forEachCgraNest(function, resolver, [&](ModelledBand &band) {
      finishCgraNest(rewriter, band);
    });
  }

private:
  MemoryHazards hazards;
  HostLoops hostLoops;
};

struct CgraPass
    : PerfectionPassBase<polyperfect::impl::PerfectForCgraBase<CgraPass>> {
  explicit CgraPass(const PerfectForCgraOptions &values = {})
      : PerfectionPassBase(values) {
    hazards = values.memoryHazards;
    hostLoops = values.hostLoops;
  }
  CgraPass(const CgraPass &other) : PerfectionPassBase(other) {}

  std::unique_ptr<const Target> makeTarget() const override {
    return std::make_unique<CgraTarget>(hazards, hostLoops);
  }

  Option<MemoryHazards> hazards{
      *this, "memory-hazards",
      llvm::cl::desc("What to do with a dependence through memory that is "
                     "shorter than the pipeline"),
      llvm::cl::values(clEnumValN(MemoryHazards::Remove, "remove",
                                  "Choose a form that has none"),
                       clEnumValN(MemoryHazards::Warn, "warn",
                                  "Keep the form, and name each one"))};
  Option<HostLoops> hostLoops{
      *this, "host-loops",
      llvm::cl::desc(
          "Which outer loops stay on the host, and launch outlined kernels"),
      llvm::cl::values(
          clEnumValN(HostLoops::Auto, "auto",
                     "Those with which the nest takes the fewest cycles"),
          clEnumValN(HostLoops::None, "none", "Keep each tree on the array"))};
};

} // namespace

std::unique_ptr<Pass>
polyperfect::createPerfectForCgra(const PerfectForCgraOptions &options) {
  return std::make_unique<CgraPass>(options);
}
