#include "Forms/Scratch.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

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

bool polyperfect::isPlainScratch(Value memref) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           std::optional<ElementAccess> access = asElementAccess(user);
           return access ? access->stored != memref
                         : isa<memref::DeallocOp>(user);
         });
}

namespace {

/// The least and the greatest value of an expression; null if unknown.
struct Interval {
  AffineExpr least, greatest;
  explicit operator bool() const { return least && greatest; }
};

/// Encloses induction variables in intervals whose ends are known before the
/// band. Dimension k of an end stands for `operands[k]`.
class BoundingBox {
public:
  explicit BoundingBox(AffineForOp root) : root(root) {}

  /// Encloses `loop`, after the loops around it. Gives one interval for each
  /// upper bound that has one; they share their lower end.
  SmallVector<Interval> add(AffineForOp loop) {
    SmallVector<Interval> lower =
        enclose(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
    SmallVector<Interval> ranges;
    if (!lower.empty())
      for (Interval upper :
           enclose(loop.getUpperBoundMap(), loop.getUpperBoundOperands()))
        ranges.push_back({lower.front().least, upper.greatest - 1});
    if (!ranges.empty())
      intervals[loop.getInductionVar()] = ranges.front();
    return ranges;
  }

  AffineExpr getDimension(Value value) {
    operands.insert(value);
    return getAffineDimExpr(llvm::find(operands, value) - operands.begin(),
                            value.getContext());
  }

  /// Returns `results` as a map on just the operands that they use.
  std::pair<AffineMap, SmallVector<Value>>
  bind(ArrayRef<AffineExpr> results) const {
    AffineMap map =
        AffineMap::get(operands.size(), 0, results, root->getContext());
    SmallVector<Value> used(operands.begin(), operands.end());
    canonicalizeMapAndOperands(&map, &used);
    return {simplifyAffineMap(map), used};
  }

private:
  SmallVector<Interval> enclose(AffineMap map, ValueRange values) {
    SmallVector<Interval> known;
    for (AffineExpr result : map.getResults())
      if (Interval interval = enclose(result, values, map.getNumDims()))
        known.push_back(interval);
    return known;
  }

  Interval enclose(Value value) {
    if (!root.isDefinedOutsideOfLoop(value))
      return intervals.lookup(value);
    AffineExpr itself = getDimension(value);
    return {itself, itself};
  }

  Interval enclose(AffineExpr expr, ValueRange values, unsigned numDims) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return enclose(values[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return enclose(values[numDims + symbol.getPosition()]);
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary)
      return {expr, expr};

    Interval left = enclose(binary.getLHS(), values, numDims);
    Interval right = enclose(binary.getRHS(), values, numDims);
    if (!left || !right)
      return {};
    AffineExprKind kind = expr.getKind();
    if (kind == AffineExprKind::Add)
      return {left.least + right.least, left.greatest + right.greatest};
    auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
    if (!constant || (kind != AffineExprKind::Mul && constant.getValue() <= 0))
      return {};
    if (kind == AffineExprKind::Mod && left.least != left.greatest)
      return {getAffineConstantExpr(0, expr.getContext()), constant - 1};
    if (constant.getValue() < 0)
      std::swap(left.least, left.greatest);
    return {getAffineBinaryOpExpr(kind, left.least, constant),
            getAffineBinaryOpExpr(kind, left.greatest, constant)};
  }

  AffineForOp root;
  llvm::SetVector<Value> operands;
  DenseMap<Value, Interval> intervals;
};

} // namespace

/// Builds the least of `counts`, or 0 if that is negative.
static OpFoldResult buildExtent(OpBuilder &builder, Location location,
                                BoundingBox &box, ArrayRef<AffineExpr> counts) {
  auto [map, operands] = box.bind(counts);
  if (map.isConstant())
    return builder.getIndexAttr(
        std::max<int64_t>(*llvm::min_element(map.getConstantResults()), 1));
  if (map.getNumResults() > 1) {
    operands = {create<AffineMinOp>(builder, location, map, operands)};
    map = builder.getSymbolIdentityMap();
  }
  map = map.insertResult(builder.getAffineConstantExpr(0), 1);
  return create<AffineMaxOp>(builder, location, map, operands).getResult();
}

/// Returns the ancestor of `op` before which an `alloca` runs once for each
/// call and is shared by no two threads, or null.
static Operation *findStackPlace(Operation *op) {
  while (isa_and_nonnull<AffineForOp, AffineIfOp, scf::ForOp, scf::IfOp>(
      op->getParentOp()))
    op = op->getParentOp();
  bool runsOnce = isa_and_nonnull<FunctionOpInterface>(op->getParentOp()) &&
                  op->getBlock()->isEntryBlock();
  return runsOnce ? op : nullptr;
}

ScratchCell polyperfect::allocateScratch(RewriterBase &rewriter,
                                         ArrayRef<AffineForOp> band,
                                         unsigned depth, Type type) {
  AffineForOp root = band.front();
  Location location = root.getLoc();
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(root);

  BoundingBox box(root);
  SmallVector<AffineExpr> subscripts;
  SmallVector<OpFoldResult> extents;
  for (AffineForOp loop : band.take_front(depth)) {
    SmallVector<Interval> ranges = box.add(loop);
    if (ranges.empty())
      continue;
    auto positionOf = [&](AffineExpr value) {
      return (value - ranges.front().least).floorDiv(loop.getStepAsInt());
    };
    subscripts.push_back(positionOf(box.getDimension(loop.getInductionVar())));
    SmallVector<AffineExpr> counts;
    for (Interval range : ranges)
      counts.push_back(positionOf(range.greatest) + 1);
    extents.push_back(buildExtent(rewriter, location, box, counts));
  }

  if (subscripts.empty()) {
    subscripts.push_back(rewriter.getAffineConstantExpr(0));
    extents.push_back(rewriter.getIndexAttr(1));
    if (Operation *place = findStackPlace(root)) {
      rewriter.setInsertionPoint(place);
      return {create<memref::AllocaOp>(rewriter, location,
                                       MemRefType::get({1}, type)),
              rewriter.getConstantAffineMap(0),
              {}};
    }
  }
  Value buffer = create<memref::AllocOp>(rewriter, location, extents, type);
  rewriter.setInsertionPointAfter(root);
  create<memref::DeallocOp>(rewriter, location, buffer);
  auto [map, operands] = box.bind(subscripts);
  return {buffer, map, operands};
}

ScratchCell polyperfect::allocateCell(OpBuilder &builder, Operation *nest,
                                      Type type) {
  auto cellType = MemRefType::get({1}, type);
  AffineMap first = builder.getConstantAffineMap(0);
  Operation *place = findStackPlace(nest);
  if (!place)
    return {create<memref::AllocOp>(builder, nest->getLoc(), cellType), first};
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(place);
  return {create<memref::AllocaOp>(builder, nest->getLoc(), cellType), first};
}
