#include "Pipelines/CgraContract.h"

#include "Forms/BandAccesses.h"
#include "Pipelines/MemRefs.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

bool polyperfect::isUnmappable(Operation *op) {
  return isa<arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, AffineMinOp, AffineMaxOp>(op);
}

namespace {

class ContractCheck {
public:
  ContractCheck(AffineForOp root, const PerfectionOptions &options)
      : root(root), options(options) {
    getPerfectlyNestedLoops(band, root);
  }

  bool run() {
    if (!isa<FunctionOpInterface>(root->getParentOp()))
      breach(root, 1) << "the nest stands inside '"
                      << root->getParentOp()->getName()
                      << "', not in the function body";
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto loop = dyn_cast<AffineForOp>(op))
        checkLoop(loop);
      else
        checkOperation(op);
    });
    for (auto [store, load] : BandAccesses(band, options).findReloads()) {
      InFlightDiagnostic warning = breach(load, 7);
      warning << "this load may read a cell that the same iteration has "
                 "stored";
      warning.attachNote(store->getLoc()) << "stored here";
    }
    return holds;
  }

private:
  InFlightDiagnostic breach(Operation *op, int point) {
    holds = false;
    return (options.strict ? emitError(op->getLoc())
                           : emitWarning(op->getLoc()))
           << "CGRA contract, point " << point << ": ";
  }

  void checkLoop(AffineForOp loop) {
    if (!llvm::is_contained(band, loop)) {
      breach(loop, 1) << "this loop is not perfectly nested";
      return;
    }
    if (loop.getLowerBoundMap().getNumResults() > 1 ||
        loop.getUpperBoundMap().getNumResults() > 1)
      breach(loop, 2) << "a bound has several results";
    if (!llvm::all_of(loop.getControlOperands(), [&](Value operand) {
          return root.isDefinedOutsideOfLoop(operand);
        }))
      breach(loop, 2) << "a bound varies in the nest";
    if (loop != band.back() && loop.getNumResults() > 0)
      breach(loop, 3) << "a loop other than the innermost has iter_args";
    // A lone loop is entered once, so it cannot matter whether it restarts.
    else if (band.size() > 1 && !llvm::all_of(loop.getInits(), [](Value init) {
               return init.getDefiningOp<ub::PoisonOp>();
             }))
      breach(loop, 3) << "the result depends on whether iter_args restart";
  }

  void checkOperation(Operation *op) {
    std::optional<ElementAccess> access = asElementAccess(op);
    if (isUnmappable(op))
      breach(op, 6) << "'" << op->getName() << "' is in the body";
    else if (!access && touchesMemRef(op) &&
             !op->hasTrait<OpTrait::IsTerminator>() &&
             !isa<AffineReadOpInterface, AffineWriteOpInterface>(op))
      breach(op, 5) << "'" << op->getName() << "' touches a memref in the nest";
    if (!access || access->map.getNumResults() > 0)
      return;
    Operation *source = access->memref.getDefiningOp();
    if (source && hasEffect<MemoryEffects::Allocate>(source, access->memref) &&
        scalars.insert(source).second)
      breach(source, 4) << "this scratch has rank 0";
  }

  AffineForOp root;
  const PerfectionOptions &options;
  SmallVector<AffineForOp> band;
  DenseSet<Operation *> scalars;
  bool holds = true;
};

} // namespace

bool polyperfect::checkCgraContract(AffineForOp root,
                                    const PerfectionOptions &options) {
  return ContractCheck(root, options).run();
}
