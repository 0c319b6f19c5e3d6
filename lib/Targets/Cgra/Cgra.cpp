#include "Analysis/Speculation.h"
#include "Build/Branches.h"
#include "Compatibility.h"
#include "Model/LoopTree.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/HazardRemoval.h"
#include "Targets/Cgra/JoinedValues.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Routing.h"
#include "Targets/Cgra/Sharing.h"
#include "Targets/Cgra/Substitutes.h"
#include "Targets/Finishing.h"

#include "Driver/PassBase.h"
#include "Driver/Profitable.h"
#include "Targets/Cgra/ContractPass.h"
#include "Targets/Cgra/Slowdown.h"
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
static void adviseOnPromise(RewriterBase &rewriter, ArrayRef<WorkItem> worklist,
                            poly::PlanCache &plans) {
  for (const WorkItem &item : worklist) {
    if (item.isSkipped || !isOfKind(item.loop, item.request) ||
        !mayGainFromPromise(item.loop, item.request))
      continue;
    NestRequest promised = item.request;
    promised.distinctArgs = true;
    LoopTree tree(item.loop, promised);
    auto plain = estimateNest(rewriter, tree, item.request, plans).after;
    auto best = estimateNest(rewriter, tree, promised, plans).after;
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

/// Makes the last changes to a form of a nest: points 3, 9 and 11.
static void predicateBand(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                          const NestRequest &request) {
  if (request.guardOp != GuardOp::Affine)
    convertToScfIfs(rewriter, band.back());
  splitEqualSides(rewriter, band.back());
  closeRecurrences(rewriter, band);
  separateMerges(rewriter, band.back());
  tieToCounter(rewriter, band);
  hoistArithmetic(rewriter, band.front());
  refreshConditions(rewriter, band.back());
  anchorShortcuts(rewriter, band.back());
  separateInits(rewriter, band);
}

/// Leaves each value of the body of `band` to be computed once.
static void simplifyBody(RewriterBase &rewriter, ModelledBand &band) {
  AffineForOp loop = band.loops.back();
  hoistGuardedLoads(rewriter, loop);
  shareOperations(rewriter, loop, band.request.distinctArgs);
  if (simplifyJoinedValues(rewriter, band.loops, band.request))
    shareOperations(rewriter, loop, band.request.distinctArgs);
  foldBody(rewriter, loop);
}

/// Rewrites the nest of `band` to meet the contract, and checks it.
static void finishNest(RewriterBase &rewriter, ModelledBand &band) {
  const NestRequest &request = band.request;
  AffineForOp root = band.loops.front();
  for (Claim claim : {Claim::Independence, Claim::TripCount})
    withdrawClaims(root, claim);
  hoistMemRefs(rewriter, root);
  raiseScalarScratch(rewriter, root);

  // The guards.
  bool isPipeline = isOnePipeline(band.loops);
  SlowdownCheck slowdown(band);
  if (isPipeline && request.guardOp == GuardOp::Select)
    unifySubscripts(rewriter, band);
  convertGuards(rewriter, band);

  // The operations.
  hoistArithmetic(rewriter, root);
  substituteOperations(rewriter, root);
  band.invalidate();
  if (!isPipeline) {
    // What was hoisted may have stood between two loops.
    band.loops.clear();
    getPerfectlyNestedLoops(band.loops, root);
    checkCgraContract(band, {});
    return;
  }
  simplifyBody(rewriter, band);

  // The order of the accesses.
  bool orders = !hasTooManyAccesses(band.loops.back());
  bool removes = orders && request.removesHazards();
  SmallVector<UnorderedPair> unordered;
  if (orders) {
    unordered =
        removes ? orderAccesses(rewriter, band) : findUnorderedPairs(band);
    sinkGuardedLoads(rewriter, band);
  }

  // The predicates.
  if (removes) {
    removeMemoryHazards(rewriter, band, [&](ArrayRef<AffineForOp> form) {
      predicateBand(rewriter, form, request);
    });
    slowdown.verify(band);
  } else {
    predicateBand(rewriter, band.loops, request);
    band.invalidate();
  }
  checkCgraContract(band, unordered);
}

static void removeWrappers(RewriterBase &rewriter,
                           FunctionOpInterface function) {
  for (AffineForOp loop : findRoots(function)) {
    if (!loop->removeAttr(kWrapper))
      continue;
    SmallVector<Value> inits = loop.getInits();
    if (failed(promoteIfSingleIteration(loop)))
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
  explicit CgraTarget(MemoryHazards hazards) : hazards(hazards) {}

  poly::Consumer getConsumer() const override {
    return {poly::Consumer::Kind::Cgra, hazards};
  }

  /// Removes the breaches of the contract that take a new perfection.
  void prepare(FunctionOpInterface function, const Resolver &resolver,
               poly::PlanCache &plans) const override {
    IRRewriter rewriter(function.getContext());
    auto mayChange = [&](Operation *op) {
      return !holdsSkippedLoop(op) && !resolver.holdsSchedule(op);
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
    adviseOnPromise(rewriter, collectWorklist(function, resolver), plans);
  }

  void finish(FunctionOpInterface function,
              const Resolver &resolver) const override {
    IRRewriter rewriter(function.getContext());
    removeWrappers(rewriter, function);
    forEachCgraNest(function, resolver, [&](ModelledBand &band) {
      AffineForOp root = band.loops.front();
      // It would give the back end a kernel without a counter.
      if (isOpTriviallyDead(root) && !mayNotReturn(root) &&
          llvm::none_of(collectEffects(root), std::mem_fn(&Effect::writes)))
        removeNest(rewriter, root, band.request);
      else
        finishNest(rewriter, band);
    });
  }

private:
  MemoryHazards hazards;
};

struct CgraPass
    : PerfectionPassBase<polyperfect::impl::PerfectForCgraBase<CgraPass>> {
  explicit CgraPass(const PerfectForCgraOptions &values = {})
      : PerfectionPassBase(values) {
    hazards = values.memoryHazards;
  }
  CgraPass(const CgraPass &other) : PerfectionPassBase(other) {}

  std::unique_ptr<const Target> makeTarget() const override {
    return std::make_unique<CgraTarget>(hazards);
  }

  Option<MemoryHazards> hazards{
      *this, "memory-hazards",
      llvm::cl::desc("What to do with a dependence through memory that is "
                     "shorter than the pipeline"),
      llvm::cl::values(clEnumValN(MemoryHazards::Remove, "remove",
                                  "Choose a form that has none"),
                       clEnumValN(MemoryHazards::Warn, "warn",
                                  "Keep the form, and name each one"))};
};

} // namespace

std::unique_ptr<Pass>
polyperfect::createPerfectForCgra(const PerfectForCgraOptions &options) {
  return std::make_unique<CgraPass>(options);
}
