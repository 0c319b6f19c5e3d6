#include "Validate/Normalize/Nests.h"

#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

Operation *validate::enterLoop(OpBuilder &builder, Location location,
                               AffineMap lower, ValueRange lowerOperands,
                               AffineMap upper, ValueRange upperOperands,
                               int64_t step, ValueRange inits) {
  auto loop = create<affine::AffineForOp>(
      builder, location, lowerOperands, lower, upperOperands, upper, step,
      inits, [](OpBuilder &inner, Location place, Value, ValueRange carried) {
        create<affine::AffineYieldOp>(inner, place, carried);
      });
  builder.setInsertionPointToStart(loop.getBody());
  return loop;
}

Operation *validate::enterLoop(OpBuilder &builder, Location location,
                               OpFoldResult trips, ValueRange inits) {
  AffineMap zero = builder.getConstantAffineMap(0);
  if (auto value = dyn_cast<Value>(trips))
    return enterLoop(builder, location, zero, {},
                     builder.getSymbolIdentityMap(), value, 1, inits);
  return enterLoop(builder, location, zero, {},
                   builder.getConstantAffineMap(
                       cast<IntegerAttr>(cast<Attribute>(trips)).getInt()),
                   {}, 1, inits);
}

Operation *validate::enterScfLoop(OpBuilder &builder, Location location,
                                  Value lower, Value upper, Value step,
                                  ValueRange inits) {
  auto loop = create<scf::ForOp>(
      builder, location, lower, upper, step, inits,
      [](OpBuilder &inner, Location place, Value, ValueRange carried) {
        create<scf::YieldOp>(inner, place, carried);
      });
  builder.setInsertionPointToStart(loop.getBody());
  return loop;
}

void validate::moveBody(Block &block, OpBuilder &builder) {
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), block.getOperations(), block.begin(),
      std::prev(block.end()));
}

Operation *validate::buildBranch(OpBuilder &builder, Location location,
                                 Value condition, TypeRange types,
                                 ArmBuilder buildThen, ArmBuilder buildElse) {
  auto branch = create<scf::IfOp>(builder, location, types, condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (auto [block, build] : {std::pair(branch.thenBlock(), buildThen),
                              std::pair(branch.elseBlock(), buildElse)}) {
    builder.setInsertionPointToEnd(block);
    SmallVector<Value> results = build();
    builder.setInsertionPointToEnd(block);
    create<scf::YieldOp>(builder, location, results);
  }
  return branch;
}

Value validate::buildIndex(OpBuilder &builder, Location location,
                           int64_t value) {
  return create<arith::ConstantIndexOp>(builder, location, value);
}

Value validate::buildPoison(OpBuilder &builder, Location location, Type type) {
  return create<ub::PoisonOp>(builder, location, type);
}

SmallVector<Operation *>
validate::collectOps(Operation *root, function_ref<bool(Operation *)> chosen) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (op != root && chosen(op))
      ops.push_back(op);
  });
  return ops;
}

AffineMap validate::getTrailingMap(Operation *op) {
  return isa<affine::AffineApplyOp, affine::AffineLoadOp,
             affine::AffineStoreOp>(op)
             ? op->getAttrOfType<AffineMapAttr>("map").getValue()
             : AffineMap();
}
