#include "Targets/Hls/C/Sequential.h"

#include "Compatibility.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace polyperfect::hls {

/// Builds the loop of one dimension, with an empty body.
using LoopMaker =
    function_ref<Operation *(unsigned dimension, ValueRange inits)>;
/// Folds what one iteration yields into the result with that number.
using Reducer = function_ref<Value(unsigned number, Value sofar, Value next)>;

static void serialize(RewriterBase &rewriter, Operation *op, ValueRange inits,
                      StringRef nameAttribute, LoopMaker makeLoop,
                      Reducer reduce) {
  Block &body = getLoopBody(op);
  SmallVector<Operation *> loops;
  SmallVector<Value> counters, carried(inits);
  for (BlockArgument counter : body.getArguments()) {
    Block &inner =
        getLoopBody(loops.emplace_back(makeLoop(counters.size(), carried)));
    inner.clear();
    counters.push_back(inner.getArgument(0));
    counters.back().setLoc(counter.getLoc());
    carried.assign(inner.args_begin() + 1, inner.args_end());
    rewriter.setInsertionPointToEnd(&inner);
  }
  Operation *end = body.getTerminator();
  if (loops.empty())
    rewriter.inlineBlockBefore(&body, op);
  else
    rewriter.mergeBlocks(&body, &getLoopBody(loops.back()), counters);
  rewriter.setInsertionPoint(end);
  for (auto [k, value] : llvm::enumerate(carried))
    value = reduce(k, value, end->getOperand(k));
  rewriter.eraseOp(end);
  for (Operation *loop : llvm::reverse(loops)) {
    rewriter.setInsertionPointToEnd(&getLoopBody(loop));
    create<scf::YieldOp>(rewriter, op->getLoc(), carried);
    carried = loop->getResults();
  }
  if (!loops.empty()) {
    loops.back()->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    if (Attribute name = loops.back()->removeDiscardableAttr(nameAttribute))
      loops.front()->setDiscardableAttr(nameAttribute, name);
  }
  rewriter.replaceOp(op, carried);
}

static void serialize(RewriterBase &rewriter, affine::AffineParallelOp op,
                      StringRef nameAttribute) {
  Location location = op.getLoc();
  SmallVector<arith::AtomicRMWKind> kinds;
  SmallVector<Value> inits;
  for (auto [kind, type] : llvm::zip(op.getReductions(), op.getResultTypes())) {
    kinds.push_back(arith::AtomicRMWKind(cast<IntegerAttr>(kind).getInt()));
    if (kinds.back() == arith::AtomicRMWKind::assign)
      return;
    inits.push_back(
        arith::getIdentityValue(kinds.back(), type, rewriter, location));
  }
  serialize(
      rewriter, op, inits, nameAttribute,
      [&](unsigned k, ValueRange carried) {
        return create<affine::AffineForOp>(
            rewriter, location, op.getLowerBoundsOperands(),
            op.getLowerBoundMap(k), op.getUpperBoundsOperands(),
            op.getUpperBoundMap(k), op.getSteps()[k], carried);
      },
      [&](unsigned k, Value sofar, Value next) {
        return arith::getReductionOp(kinds[k], rewriter, location, sofar, next);
      });
}

/// `op` is an `scf.parallel` or an `scf.forall`.
static void serialize(RewriterBase &rewriter, LoopLikeOpInterface op,
                      ValueRange inits, StringRef nameAttribute) {
  Operation *end = getLoopBody(op).getTerminator();
  serialize(
      rewriter, op, inits, nameAttribute,
      [&](unsigned k, ValueRange carried) {
        auto get = [&](const std::optional<SmallVector<OpFoldResult>> &all) {
          return getValueOrCreateConstantIndexOp(rewriter, op.getLoc(),
                                                 (*all)[k]);
        };
        return create<scf::ForOp>(
            rewriter, op.getLoc(), get(op.getLoopLowerBounds()),
            get(op.getLoopUpperBounds()), get(op.getLoopSteps()), carried);
      },
      [&](unsigned k, Value sofar, Value next) {
        Block &rule = end->getRegion(k).front();
        Operation *last = rule.getTerminator();
        rewriter.inlineBlockBefore(&rule, end, {sofar, next});
        Value result = last->getOperand(0);
        rewriter.eraseOp(last);
        return result;
      });
}

static void expandCopy(RewriterBase &rewriter, memref::CopyOp copy) {
  Location location = copy.getLoc();
  Value source = copy.getSource(), target = copy.getTarget();
  auto type = dyn_cast<MemRefType>(target.getType());
  if (!type || !isa<MemRefType>(source.getType()))
    return;
  // A size that a type states needs no parameter.
  SmallVector<Value> sizes;
  for (int64_t k = 0; k < type.getRank(); ++k)
    sizes.push_back(rewriter.createOrFold<memref::DimOp>(
        location, type.isDynamicDim(k) ? source : target, k));
  auto all = [&](int64_t number) {
    return SmallVector<Value>(sizes.size(), create<arith::ConstantIndexOp>(
                                                rewriter, location, number));
  };
  scf::buildLoopNest(
      rewriter, location, all(0), sizes, all(1),
      [&](OpBuilder &builder, Location, ValueRange indices) {
        Value element =
            create<memref::LoadOp>(builder, location, source, indices);
        create<memref::StoreOp>(builder, location, element, target, indices);
      });
  rewriter.eraseOp(copy);
}

static void expandSwitch(RewriterBase &rewriter, scf::IndexSwitchOp op) {
  Location location = op.getLoc();
  Region *rest = &op.getDefaultRegion();
  for (auto [number, region] :
       llvm::reverse(llvm::zip_equal(op.getCases(), op.getCaseRegions()))) {
    Region next;
    rewriter.setInsertionPointToEnd(&next.emplaceBlock());
    Value test = create<arith::CmpIOp>(
        rewriter, location, arith::CmpIPredicate::eq, op.getArg(),
        create<arith::ConstantIndexOp>(rewriter, location, number));
    auto branch = create<scf::IfOp>(rewriter, location, op.getResultTypes(),
                                    test, false, false);
    create<scf::YieldOp>(rewriter, location, branch.getResults());
    branch.getThenRegion().takeBody(region);
    branch.getElseRegion().takeBody(*rest);
    rest->takeBody(next);
  }
  Operation *end = rest->front().getTerminator();
  rewriter.inlineBlockBefore(&rest->front(), op);
  rewriter.replaceOp(op, end->getOperands());
  rewriter.eraseOp(end);
}

static void expandUpdate(RewriterBase &rewriter, memref::AtomicRMWOp op) {
  Location location = op.getLoc();
  Value old = create<memref::LoadOp>(rewriter, location, op.getMemref(),
                                     op.getIndices());
  Value next = op.getKind() == arith::AtomicRMWKind::assign
                   ? op.getValue()
                   : arith::getReductionOp(op.getKind(), rewriter, location,
                                           old, op.getValue());
  create<memref::StoreOp>(rewriter, location, next, op.getMemref(),
                          op.getIndices());
  rewriter.replaceOp(op, old);
}

void makeSequential(ModuleOp module, StringRef nameAttribute) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto loop = dyn_cast<affine::AffineParallelOp>(op))
      serialize(rewriter, loop, nameAttribute);
    else if (auto loop = dyn_cast<scf::ParallelOp>(op))
      serialize(rewriter, loop, loop.getInitVals(), nameAttribute);
    else if (auto loop = dyn_cast<scf::ForallOp>(op);
             loop && loop.getOutputs().empty())
      serialize(rewriter, loop, {}, nameAttribute);
    else if (auto copy = dyn_cast<memref::CopyOp>(op))
      expandCopy(rewriter, copy);
    else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
      expandSwitch(rewriter, choice);
    else if (auto update = dyn_cast<memref::AtomicRMWOp>(op))
      expandUpdate(rewriter, update);
  });
}

} // namespace polyperfect::hls
