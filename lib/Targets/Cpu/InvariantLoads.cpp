#include "Targets/Cpu/InvariantLoads.h"

#include "Analysis/Speculation.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static SmallVector<Operation *> findInvariantLoads(AffineForOp loop,
                                                   const NestRequest &request) {
  auto mayMove = [&](Operation *op) {
    auto load = dyn_cast<AffineLoadOp>(op);
    return load &&
           llvm::all_of(load->getOperands(),
                        [&](Value operand) {
                          return loop.isDefinedOutsideOfLoop(operand);
                        }) &&
           llvm::any_of(loop.getOps<AffineStoreOp>(), [&](AffineStoreOp store) {
             return store.getMemRef() == load.getMemRef();
           });
  };
  SmallVector<Operation *> loads;
  if (llvm::none_of(llvm::make_pointer_range(*loop.getBody()), mayMove) ||
      mayNotReturn(loop))
    return loads;
  BandModel model(loop, request);
  for (const BandAccess &load : model.getAccesses())
    if (model.getModel() && mayMove(load.op) &&
        llvm::none_of(model.getAccesses(), [&](const BandAccess &other) {
          return model.getDependences().mayConflict(
              *load.instances, *other.instances, model.getLoops().size() - 1,
              poly::ConflictKind::Any);
        }))
      loads.push_back(load.op);
  return loads;
}

bool polyperfect::hoistInvariantLoads(RewriterBase &rewriter, AffineForOp loop,
                                      const NestRequest &request) {
  if (loop.getNumResults() > 0)
    return false;
  SmallVector<Operation *> loads = findInvariantLoads(loop, request);
  if (loads.empty())
    return false;
  // Comparing the bounds cannot overflow, as their difference might.
  Location location = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value first = create<AffineMaxOp>(rewriter, location, loop.getLowerBoundMap(),
                                    loop.getLowerBoundOperands());
  Value end = create<AffineMinOp>(rewriter, location, loop.getUpperBoundMap(),
                                  loop.getUpperBoundOperands());
  auto guard = create<scf::IfOp>(
      rewriter, location,
      create<arith::CmpIOp>(rewriter, location, arith::CmpIPredicate::slt,
                            first, end),
      /*withElseRegion=*/false);
  rewriter.moveOpBefore(loop, guard.thenYield());
  for (Operation *load : loads)
    rewriter.moveOpBefore(load, loop);
  return true;
}
