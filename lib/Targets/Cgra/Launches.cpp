#include "Targets/Cgra/Launches.h"

#include "Analysis/Speculation.h"
#include "Build/Kernels.h"
#include "Driver/PerfectNest.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/FinishNest.h"
#include "Targets/Cgra/HostAccesses.h"
#include "Targets/Finishing.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/CSE.h"

#include <thread>

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// A kernel computes its own indices and views, so that its model shows how
/// they relate. It must also see what may be poison, which no argument is taken
/// to be.
static bool belongsInKernel(Operation *op) {
  if (op->getNumResults() != 1 || !isSafeToSpeculate(op))
    return isa<memref::SubViewOp>(op);
  Value result = op->getResult(0);
  return isa<memref::SubViewOp>(op) || op->hasTrait<OpTrait::ConstantLike>() ||
         result.getType().isIndex() || mayBePoison(result);
}

/// With these, a kernel is planned as its nest would be in the function. It
/// must not run, since its buffers are copies.
static bool informsPlan(Operation *op) {
  return belongsInKernel(op) ||
         isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
             ViewLikeOpInterface>(op);
}

/// Makes each bound of the outermost loop of a kernel a symbol, where it is one
/// expression. A perfect nest may then need no new form.
static void simplifyBounds(RewriterBase &rewriter, Operation *nest) {
  auto loop = dyn_cast<AffineForOp>(nest);
  if (!loop)
    return;
  rewriter.setInsertionPoint(loop);
  auto compute = [&](AffineMap map, ValueRange operands) -> Value {
    return map.getNumResults() == 1 && !map.isSingleConstant()
               ? rewriter.createOrFold<AffineApplyOp>(loop.getLoc(), map,
                                                      operands)
               : nullptr;
  };
  rewriter.modifyOpInPlace(loop, [&] {
    if (Value start =
            compute(loop.getLowerBoundMap(), loop.getLowerBoundOperands()))
      loop.setLowerBound(start, rewriter.getSymbolIdentityMap());
    if (Value end =
            compute(loop.getUpperBoundMap(), loop.getUpperBoundOperands()))
      loop.setUpperBound(end, rewriter.getSymbolIdentityMap());
  });
}

/// Whether an index or a test is computed from `value`. What crosses a call is
/// taken to be no poison, so these might then be used at new points.
static bool maySteer(Value value) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t k = 0; k < reached.size(); ++k) {
    if (reached[k].getType().isIndex() ||
        getElementTypeOrSelf(reached[k]).isInteger(1))
      return true;
    for (Operation *user : reached[k].getUsers()) {
      if (user->hasTrait<OpTrait::IsTerminator>())
        user = user->getParentOp();
      reached.insert(user->result_begin(), user->result_end());
      if (auto loop = dyn_cast<LoopLikeOpInterface>(user))
        for (Value carried : loop.getRegionIterArgs())
          reached.insert(carried);
    }
  }
  return false;
}

Operation *Launcher::outline(RewriterBase &rewriter, Operation *loop,
                             Launch launch, StringRef name) const {
  if (launch == Launch::InPlace)
    return outlineKernel(rewriter, loop, name, request.distinctArgs,
                         informsPlan);
  if (launch == Launch::WithHostAccesses)
    finishWithinBudget(loop, request, [&] {
      loop = moveAccessesToHost(rewriter, cast<AffineForOp>(loop), request);
    });
  if (!loop)
    return nullptr;
  Operation *nest = outlineKernel(rewriter, loop, name, request.distinctArgs,
                                  belongsInKernel);
  auto kernel = cast<FunctionOpInterface>(nest->getParentOp());
  for (auto [outside, inside] : llvm::zip_equal(
           kernel->getNextNode()->getOperands(), kernel.getArguments()))
    if (mayBePoison(outside) && maySteer(inside))
      return nullptr;
  simplifyBounds(rewriter, nest);
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  return findChildLoops(kernel).empty() ? nullptr : nest;
}

/// The arguments of a kernel state all that is known of them.
static WorkItem makeKernelItem(Operation *nest, NestRequest request) {
  request.profitable = request.estimates = request.distinctArgs = false;
  return {nest, std::move(request)};
}

WorkItem Launcher::makeItem(Operation *nest) const {
  return makeKernelItem(nest, resolveNest(nest, resolver));
}

/// Perfects and finishes the nest of a kernel. Returns whether the result is on
/// the array and meets the contract.
static bool complete(RewriterBase &rewriter, const WorkItem &own,
                     poly::PlanCache &plans) {
  Operation *kernel = own.loop->getParentOp();
  if (!perfectNest(rewriter, own, plans).obstacles.empty())
    return false;
  for (Operation *root : findChildLoops(kernel)) {
    SmallVector<AffineForOp> loops;
    if (auto loop = dyn_cast<AffineForOp>(root))
      getPerfectlyNestedLoops(loops, loop);
    bool holds = !loops.empty() && isOnePipeline(loops);
    if (holds)
      finishWithinBudget(root, own.request, [&] {
        ModelledBand band(loops, own.request);
        holds = finishCgraNest(rewriter, band);
      });
    if (!holds)
      return false;
  }
  return true;
}

namespace {

/// A copy of a loop, right before it. It goes away with all that is made of it,
/// and so do the diagnostics.
class Trial {
public:
  explicit Trial(Operation *original)
      : rewriter(original->getContext()), original(original),
        before(original->getPrevNode()),
        silence(original->getContext(),
                [own = std::this_thread::get_id()](Diagnostic &) {
                  return success(std::this_thread::get_id() == own);
                }) {
    rewriter.setInsertionPoint(original);
    loop = rewriter.clone(*original);
  }

  ~Trial() {
    while (original->getPrevNode() != before)
      rewriter.eraseOp(original->getPrevNode());
  }

  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;

  Price price(const HostSamples &runs, const NestRequest &request) const {
    Price total;
    for (Operation *op = original->getPrevNode(); op != before;
         op = op->getPrevNode())
      total += priceFinished(op, runs, request);
    return total;
  }

  IRRewriter rewriter;
  Operation *loop;

private:
  Operation *original, *before;
  ScopedDiagnosticHandler silence;
};

} // namespace

std::optional<Price> Launcher::price(Operation *loop, Launch launch,
                                     const HostSamples &runs) const try {
  bool isInPlace = launch == Launch::InPlace;
  for (Value result : loop->getResults())
    if (!isInPlace && !result.use_empty() && mayBePoison(result) &&
        maySteer(result))
      return std::nullopt;
  Trial trial(loop);
  Operation *nest = outline(trial.rewriter, trial.loop, launch, "trial");
  if (!nest)
    return std::nullopt;
  Operation *kernel = nest->getParentOp();
  if (!complete(trial.rewriter,
                isInPlace ? makeKernelItem(nest, request) : makeItem(nest),
                plans) ||
      (!isInPlace && findChildLoops(kernel).empty()))
    return std::nullopt;
  return trial.price(runs, request);
} catch (const Obstacle &) {
  return std::nullopt;
}
