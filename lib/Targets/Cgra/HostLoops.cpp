#include "Targets/Cgra/HostLoops.h"

#include "Analysis/Speculation.h"
#include "Build/Kernels.h"
#include "Driver/PerfectNest.h"
#include "Driver/Profitable.h"
#include "Raise/Draft.h"
#include "Raise/LowerAffine.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/FinishNest.h"
#include "Targets/Cgra/HostAccesses.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Cgra/Price.h"
#include "Targets/Finishing.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/CSE.h"

#include <thread>

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The part of the cycles that a host loop must save. A launch costs more on
/// some systems than the model says.
static constexpr double kLeastGainOfHost = 0.05;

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

/// Outlines `loop`, and returns it in its kernel. Null if the kernel is of no
/// use: it has no effect, or its call would hide poison.
static Operation *makeKernel(RewriterBase &rewriter, Operation *loop,
                             StringRef name, bool distinctArgs) {
  Operation *nest =
      outlineKernel(rewriter, loop, name, distinctArgs, belongsInKernel);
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

/// The outermost loops in `op` that are in no kernel, and then those in them.
static SmallVector<Operation *> listHostLoops(Operation *op) {
  SmallVector<Operation *> loops;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (isLoop(inner))
      loops.push_back(inner);
    return isPendingKernel(inner) ? WalkResult::skip() : WalkResult::advance();
  });
  return loops;
}

/// The back end would take an `affine.for` for the array's. Lowering repeats
/// each subscript at each access, and the host pays for each operation.
static void lowerHostLoops(RewriterBase &rewriter, Operation *scope) {
  SmallVector<Operation *> loops = listHostLoops(scope);
  lowerAffineOps(rewriter, scope, loops);
  for (Operation *loop : loops)
    hoistArithmetic(rewriter, cast<LoopLikeOpInterface>(loop));
  DominanceInfo dominance(scope);
  eliminateCommonSubExpressions(rewriter, dominance, scope);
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

enum class Launch : uint8_t {
  /// The nest stays in its function.
  InPlace,
  AsKernel,
  /// After `moveAccessesToHost`.
  WithHostAccesses
};

/// Where the loops from one on run.
struct Placement {
  Price price;
  /// By their positions among the levels of the tree.
  SmallVector<std::pair<size_t, Launch>> kernels;
};

class Placer {
public:
  Placer(const WorkItem &item, HostLoops hostLoops, const Resolver &resolver,
         poly::PlanCache &plans)
      : item(item), request(item.request), resolver(resolver), plans(plans),
        tree(item.loop, request),
        mayDivide(hostLoops == HostLoops::Auto && canDivide()) {}

  /// With `pricesAnyway`, also where there is no choice.
  void choose(bool pricesAnyway) {
    if ((!mayDivide && !pricesAnyway) || resolver.holdsSchedule(item.loop) ||
        !isa<FunctionOpInterface>(item.loop->getParentOp()))
      return;
    HostSamples once(tree);
    if (mayDivide)
      divided = tryInside(item.loop, once);
    if (divided || pricesAnyway)
      whole = tryKernel(item.loop, Launch::InPlace, once);
    if (divided && whole && !gains(divided->price, whole->price))
      divided.reset();
  }

  std::optional<poly::Cost> getCost() const {
    const std::optional<Placement> &best = divided ? divided : whole;
    return best ? std::optional(best->price.cost) : std::nullopt;
  }

  Division divide(RewriterBase &rewriter) const {
    Division division;
    division.estimates.after = getCost();
    if (!divided)
      return division;
    if (whole)
      division.estimates.ifPerfect = whole->price.cost;
    if (request.estimates)
      division.estimates.before =
          estimateNest(rewriter, tree, request, plans).before;
    division.reason = explain();

    auto host = cast<FunctionOpInterface>(item.loop->getParentOp());
    Draft draft(rewriter, item.loop);
    LoopTree copy(draft.getLoops().front(), request);
    SmallVector<Operation *> nests;
    for (auto [position, launch] : divided->kernels) {
      Operation *loop = copy.getLevels()[position];
      if (launch == Launch::WithHostAccesses)
        if (Operation *moved = moveAccesses(rewriter, loop))
          loop = moved;
      raiseScalarScratch(rewriter, loop);
      nests.push_back(
          makeKernel(rewriter, loop, nameKernel(host), request.distinctArgs));
      if (!nests.back())
        throw Obstacle{item.loop->getLoc(), "a kernel differs from its trial"};
    }
    lowerHostLoops(rewriter, draft.getScope());
    if (item.isWrapper)
      (void)cast<scf::ForOp>(draft.getLoops().front())
          .promoteIfSingleIteration(rewriter);
    division.loops = draft.commit();
    for (Operation *nest : nests)
      division.kernels.push_back(makeItem(nest, resolveNest(nest, resolver)));
    return division;
  }

private:
  /// A user who asks for tiles has shaped the whole nest.
  bool canDivide() const {
    auto function = dyn_cast<FunctionOpInterface>(item.loop->getParentOp());
    return resolver.mayAddFunctions && function && canBeHost(function) &&
           tree.getInnerLoops().empty() &&
           llvm::none_of(tree.getLevels(), isParallelLoop) &&
           request.tileSizes.empty() && canOutline(item.loop);
  }

  static bool gains(const Price &host, const Price &array) {
    return host.rank < array.rank * (1 - kLeastGainOfHost);
  }

  static WorkItem makeItem(Operation *nest, NestRequest own) {
    // The arguments of a kernel state all that is known of them.
    own.profitable = own.estimates = own.distinctArgs = false;
    return {nest, std::move(own)};
  }

  Operation *moveAccesses(RewriterBase &rewriter, Operation *loop) const {
    Operation *moved = nullptr;
    finishWithinBudget(loop, request, [&] {
      moved = moveAccessesToHost(rewriter, cast<AffineForOp>(loop), request);
    });
    return moved;
  }

  /// Perfects and finishes the nest of a kernel. Returns whether the result is
  /// on the array and meets the contract.
  bool complete(RewriterBase &rewriter, const WorkItem &own) const {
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

  /// `loop` and all that is in it on the array.
  std::optional<Placement> tryKernel(Operation *loop, Launch launch,
                                     const HostSamples &runs) const try {
    bool isInPlace = launch == Launch::InPlace;
    for (Value result : loop->getResults())
      if (!isInPlace && !result.use_empty() && mayBePoison(result) &&
          maySteer(result))
        return std::nullopt;
    Trial trial(loop);
    Operation *nest = launch == Launch::WithHostAccesses
                          ? moveAccesses(trial.rewriter, trial.loop)
                          : trial.loop;
    if (!nest)
      return std::nullopt;
    nest = isInPlace ? outlineKernel(trial.rewriter, nest, "trial",
                                     request.distinctArgs, informsPlan)
                     : makeKernel(trial.rewriter, nest, "trial",
                                  request.distinctArgs);
    if (!nest)
      return std::nullopt;
    Operation *kernel = nest->getParentOp();
    if (!complete(trial.rewriter,
                  makeItem(nest, isInPlace ? request
                                           : resolveNest(nest, resolver))) ||
        (!isInPlace && findChildLoops(kernel).empty()))
      return std::nullopt;
    size_t position =
        llvm::find(tree.getLevels(), loop) - tree.getLevels().begin();
    return Placement{trial.price(runs, request), {{position, launch}}};
  } catch (const Obstacle &) {
    return std::nullopt;
  }

  /// `op`, a loop or a branch, on the host.
  std::optional<Placement> tryHost(Operation *op,
                                   const HostSamples &runs) const {
    Placement all{priceOnHost(op, runs.countRuns()), {}};
    for (Region &region : op->getRegions()) {
      HostSamples inside = runs.enter(region);
      // Trials come and go in the region.
      for (Operation *inner :
           llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
        if (!tree.isMember(inner)) {
          all.price += priceFinished(inner, inside, request);
          continue;
        }
        std::optional<Placement> own =
            isLoop(inner) ? place(inner, inside) : tryHost(inner, inside);
        if (!own)
          return std::nullopt;
        all.price += own->price;
        all.kernels.append(own->kernels);
      }
    }
    return all;
  }

  /// With the host doing as much of `loop` as it can.
  std::optional<Placement> tryInside(Operation *loop,
                                     const HostSamples &runs) const {
    if (!tree.isLeaf(loop))
      return tryHost(loop, runs);
    if (!isa<AffineForOp>(loop))
      return std::nullopt;
    return tryKernel(loop, Launch::WithHostAccesses, runs);
  }

  /// The cheapest placement of a loop inside those of the host.
  std::optional<Placement> place(Operation *loop,
                                 const HostSamples &runs) const {
    std::optional<Placement> plain = tryKernel(loop, Launch::AsKernel, runs),
                             other = tryInside(loop, runs);
    return other && (!plain || gains(other->price, plain->price)) ? other
                                                                  : plain;
  }

  std::string explain() const {
    size_t count = divided->kernels.size();
    return (tree.isLeaf(item.loop) ? "accesses" : "outer loops") +
           std::string(" left on the host: with ") +
           (count == 1 ? "1 kernel" : std::to_string(count) + " kernels") +
           " the nest takes " + poly::formatCount(divided->price.cost.cycles) +
           " cycles, and with host-loops=none " +
           (!whole ? "it would not meet the contract"
            : whole->price.rank > whole->price.cost.cycles
                ? "it is unlikely to map"
                : poly::formatCount(whole->price.cost.cycles));
  }

  const WorkItem &item;
  const NestRequest &request;
  const Resolver &resolver;
  poly::PlanCache &plans;
  LoopTree tree;
  bool mayDivide;
  /// Each is set if it meets the contract, and `divided` only if it is cheaper.
  std::optional<Placement> whole, divided;
};

} // namespace

Division polyperfect::divideForCgra(RewriterBase &rewriter,
                                    const WorkItem &item, HostLoops hostLoops,
                                    const Resolver &resolver,
                                    poly::PlanCache &plans) try {
  Placer placer(item, hostLoops, resolver, plans);
  placer.choose(item.request.estimates);
  return placer.divide(rewriter);
} catch (const Obstacle &) {
  return {};
}

std::optional<poly::Cost> polyperfect::estimateOnCgra(const WorkItem &item,
                                                      HostLoops hostLoops,
                                                      const Resolver &resolver,
                                                      poly::PlanCache &plans) {
  Placer placer(item, hostLoops, resolver, plans);
  placer.choose(/*pricesAnyway=*/true);
  return placer.getCost();
}
