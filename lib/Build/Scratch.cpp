#include "Build/Scratch.h"

#include "Analysis/Claims.h"
#include "Analysis/Effects.h"
#include "Analysis/Symbols.h"
#include "Compatibility.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

Value ScratchCell::load(OpBuilder &builder, Location location) const {
  return create<AffineLoadOp>(builder, location, buffer, map, operands);
}

void ScratchCell::store(OpBuilder &builder, Location location,
                        Value value) const {
  create<AffineStoreOp>(builder, location, value, buffer, map, operands);
}

void ScratchCell::replace(RewriterBase &rewriter, Operation *access) const {
  rewriter.setInsertionPoint(access);
  if (access->getNumResults() > 0)
    return rewriter.replaceOp(access, load(rewriter, access->getLoc()));
  store(rewriter, access->getLoc(), access->getOperand(0));
  rewriter.eraseOp(access);
}

static void markAsManual(Operation *op) {
  op->setDiscardableAttr(kManualDeallocation, UnitAttr::get(op->getContext()));
}

Value polyperfect::allocateScratch(OpBuilder &builder, Location location,
                                   MemRefType type, ValueRange sizes) {
  auto alloc = create<memref::AllocOp>(builder, location, type, sizes);
  markAsManual(alloc);
  return alloc;
}

Value polyperfect::allocateLike(OpBuilder &builder, memref::AllocaOp alloca,
                                ValueRange operands) {
  size_t numSizes = alloca.getDynamicSizes().size();
  auto alloc = create<memref::AllocOp>(
      builder, alloca.getLoc(), alloca.getType(), operands.take_front(numSizes),
      operands.drop_front(numSizes), alloca.getAlignmentAttr());
  alloc->setDiscardableAttrs(alloca->getDiscardableAttrDictionary());
  markAsManual(alloc);
  return alloc;
}

void polyperfect::freeScratch(OpBuilder &builder, Value scratch) {
  markAsManual(create<memref::DeallocOp>(builder, scratch.getLoc(), scratch));
}

bool polyperfect::isPlainScratch(Value memref) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           std::optional<ElementAccess> access = asElementAccess(user);
           return access ? access->stored != memref
                         : isa<memref::DeallocOp>(user);
         });
}

/// Returns the ancestor of `op` before which an `alloca` runs once for each
/// call and is shared by no two threads, or null.
static Operation *findStackPlace(Operation *op) {
  // A draft keeps what is made for it, until it is committed.
  Operation *inDraft = nullptr;
  for (Operation *parent = op->getParentOp(); parent;
       op = parent, parent = op->getParentOp())
    if (isDraftScope(parent))
      inDraft = inDraft ? inDraft : op;
    else if (!isa<AffineForOp, AffineIfOp, scf::ForOp, scf::IfOp>(parent) ||
             claimsIndependence(parent))
      break;
  Operation *scope = op->getParentOp();
  bool isCallOrThread =
      scope && (isa<FunctionOpInterface>(scope) ||
                scope->getName().getStringRef() == "gpu.launch");
  if (!isCallOrThread || !op->getBlock()->isEntryBlock())
    return nullptr;
  return inDraft ? inDraft : op;
}

ScratchCell polyperfect::allocateCell(OpBuilder &builder, Operation *nest,
                                      Type type) {
  auto cellType = MemRefType::get({1}, type);
  AffineMap first = builder.getConstantAffineMap(0);
  auto vector = dyn_cast<VectorType>(type);
  bool isLarge = vector && (vector.isScalable() ||
                            vector.getNumElements() *
                                    (vector.getElementType().isIntOrFloat()
                                         ? vector.getElementTypeBitWidth()
                                         : 64) >
                                8 * kMaxNewStackBytes);
  Operation *place = isLarge ? nullptr : findStackPlace(nest);
  if (!place)
    return {allocateScratch(builder, nest->getLoc(), cellType), first};
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(place);
  return {create<memref::AllocaOp>(builder, nest->getLoc(), cellType), first};
}
