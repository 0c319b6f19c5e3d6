#include "Analysis/Symbols.h"

#include "Compatibility.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kDraftScope = "polyperfect.scope";

static bool isMapOperand(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto loop = dyn_cast<affine::AffineForOp>(user))
    return use.getOperandNumber() < loop.getNumControlOperands();
  if (auto store = dyn_cast<affine::AffineWriteOpInterface>(user))
    return llvm::is_contained(store.getMapOperands(), use.get());
  return isa_and_present<affine::AffineDialect>(user->getDialect()) &&
         !isa<affine::AffineYieldOp, affine::AffineDelinearizeIndexOp>(user);
}

bool polyperfect::mustStaySymbol(Value value) {
  if (!value.getType().isIndex() || affine::isTopLevelValue(value))
    return false;
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t k = 0; k < reached.size(); ++k) {
    if (!affine::isValidDim(reached[k]))
      continue;
    for (OpOperand &use : reached[k].getUses()) {
      if (isMapOperand(use))
        return true;
      // The size of a new memref or of a view is a symbol if its operand is.
      for (Value result : use.getOwner()->getResults()) {
        reached.insert(result);
        if (isa<MemRefType>(result.getType()))
          for (Operation *user : result.getUsers())
            reached.insert(user->result_begin(), user->result_end());
      }
    }
  }
  return false;
}

bool polyperfect::mayGoIntoSymbol(Value value) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t k = 0; k < reached.size(); ++k)
    for (OpOperand &use : reached[k].getUses()) {
      Operation *user = use.getOwner();
      if (reached[k].getType().isIndex() && isMapOperand(use))
        return true;
      bool isAccess = isa<affine::AffineReadOpInterface, memref::LoadOp>(user);
      if (user->getNumRegions() == 0 && !isAccess)
        reached.insert(user->result_begin(), user->result_end());
    }
  return false;
}

Operation *polyperfect::createDraftScope(OpBuilder &builder, Location location,
                                         TypeRange results) {
  Operation *scope = create<scf::ExecuteRegionOp>(builder, location, results);
  scope->setDiscardableAttr(kDraftScope, builder.getUnitAttr());
  return scope;
}

bool polyperfect::isDraftScope(Operation *op) {
  return isa<scf::ExecuteRegionOp>(op) && op->getDiscardableAttr(kDraftScope);
}
