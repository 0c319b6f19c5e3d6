#include "Targets/Cgra/Padding.h"

#include "Analysis/Effects.h"
#include "Analysis/Threads.h"
#include "Compatibility.h"

#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Whether the row of `loop` can be made longer without leaving the range of
/// an index. Symbols take up half of that range, so only 64 bits have room for
/// the multiple of a number of iterations that a program can run.
static bool hasRoom(AffineForOp loop, poly::Padding padding, bool stretches) {
  unsigned width = std::min(getIndexWidth(loop), 64U);
  double limit = std::ldexp(1, int(width) - 2);
  double extra = double(loop.getStepAsInt()) * (padding.perRow + 1);
  if (!loop.hasConstantBounds())
    return extra * padding.factor < limit && (!stretches || width == 64) &&
           (!loop.hasConstantUpperBound() ||
            double(loop.getConstantUpperBound()) < limit);
  double lower = double(loop.getConstantLowerBound());
  double upper = double(loop.getConstantUpperBound()) + extra;
  return std::max(upper, stretches ? (upper - lower) * padding.factor : 0) <
         1.5 * limit;
}

namespace {

class Padder {
public:
  Padder(RewriterBase &rewriter, SmallVectorImpl<AffineForOp> &band,
         poly::Padding padding)
      : rewriter(rewriter), band(band), padding(padding), row(band.back()),
        location(row.getLoc()), step(row.getStepAsInt()) {}

  /// The row gets more iterations at its end, and each iteration a loop of its
  /// own in which it runs once.
  void extend() {
    SmallVector<AffineExpr> constraints;
    SmallVector<Value> operands{row.getInductionVar()};
    SmallVector<bool> isEquality;
    Block *body = row.getBody();
    SmallVector<Operation *> ops = takeBody();
    if (padding.factor > 1) {
      rewriter.setInsertionPoint(body->getTerminator());
      band.push_back(
          create<AffineForOp>(rewriter, location, 0, padding.factor));
      operands.push_back(band.back().getInductionVar());
      constraints.push_back(rewriter.getAffineDimExpr(1));
      isEquality.push_back(true);
    }
    if (padding.perRow > 0) {
      AffineMap upper = row.getUpperBoundMap();
      AffineExpr end = upper.getResult(0);
      constraints.push_back(end.shiftDims(upper.getNumDims(), operands.size()) -
                            rewriter.getAffineDimExpr(0) - 1);
      isEquality.push_back(false);
      unsigned numDims = operands.size() + upper.getNumDims();
      llvm::append_range(operands, row.getUpperBoundOperands());
      guard(ops,
            IntegerSet::get(numDims, upper.getNumSymbols(), constraints,
                            isEquality),
            operands);
      setEnd(AffineMap::get(upper.getNumDims(), upper.getNumSymbols(),
                            end + step * padding.perRow),
             row.getUpperBoundOperands());
      return;
    }
    guard(ops, IntegerSet::get(2, 0, constraints, isEquality), operands);
  }

  /// `iter_args` must stay on the innermost loop, so it counts the idle
  /// iterations itself, and the old counter is a quotient of the new one.
  void stretch() {
    Value start = evaluate<AffineApplyOp>(row.getLowerBoundMap(),
                                          row.getLowerBoundOperands());
    Value end = evaluate<AffineApplyOp>(row.getUpperBoundMap(),
                                        row.getUpperBoundOperands());
    AffineExpr first = rewriter.getAffineSymbolExpr(0);
    AffineExpr trips = (rewriter.getAffineSymbolExpr(1) - first).ceilDiv(step);
    Value count = evaluate<AffineMaxOp>(
        AffineMap::get(0, 2, {trips, rewriter.getAffineConstantExpr(0)},
                       rewriter.getContext()),
        {start, end});

    Value slot = row.getInductionVar();
    AffineExpr position = rewriter.getAffineDimExpr(0);
    int64_t factor = padding.factor;
    AffineMap map =
        AffineMap::get(1, 1, first + position.floorDiv(factor) * step);
    SmallVector<Value> operands{slot, start};
    canonicalizeMapAndOperands(&map, &operands);
    rewriter.setInsertionPointToStart(row.getBody());
    auto counter = create<AffineApplyOp>(rewriter, location, map, operands);
    rewriter.replaceAllUsesExcept(slot, counter, counter);

    SmallVector<AffineExpr> constraints{position % factor};
    SmallVector<bool> isEquality{true};
    if (padding.perRow > 0) {
      constraints.push_back(first * factor - position - 1);
      isEquality.push_back(false);
    }
    guard(takeBody(), IntegerSet::get(1, 1, constraints, isEquality),
          {slot, count});
    rewriter.modifyOpInPlace(row, [&] {
      row.setConstantLowerBound(0);
      row.setStep(1);
    });
    setEnd(AffineMap::get(0, 1, (first + padding.perRow) * factor), count);
    for (Value bound : {count, end, start})
      if (bound.use_empty() && added.erase(bound.getDefiningOp()))
        rewriter.eraseOp(bound.getDefiningOp());
  }

private:
  SmallVector<Operation *> takeBody() {
    return llvm::to_vector(
        llvm::make_pointer_range(row.getBody()->without_terminator()));
  }

  /// Computes `map` before the nest.
  template <typename Op>
  Value evaluate(AffineMap map, ValueRange operands) {
    rewriter.setInsertionPoint(band.front());
    Operation *before = band.front()->getPrevNode();
    Value value = rewriter.createOrFold<Op>(location, map, operands);
    if (band.front()->getPrevNode() != before)
      added.insert(band.front()->getPrevNode());
    return value;
  }

  void setEnd(AffineMap map, ValueRange given) {
    SmallVector<Value> operands(given);
    canonicalizeMapAndOperands(&map, &operands);
    if (!map.isSingleConstant() && llvm::all_of(operands, [&](Value operand) {
          return band.front().isDefinedOutsideOfLoop(operand) &&
                 isValidSymbol(operand);
        })) {
      operands = {evaluate<AffineApplyOp>(map, operands)};
      map = rewriter.getSymbolIdentityMap();
    }
    rewriter.modifyOpInPlace(row, [&] { row.setUpperBound(operands, map); });
  }

  /// Puts `ops` in the innermost loop, under `set`. Elsewhere the `iter_args`
  /// keep their values.
  void guard(ArrayRef<Operation *> ops, IntegerSet set,
             SmallVector<Value> operands) {
    canonicalizeSetAndOperands(&set, &operands);
    AffineForOp loop = band.back();
    Operation *yield = loop.getBody()->getTerminator();
    rewriter.setInsertionPoint(yield);
    bool yields = loop.getNumResults() > 0;
    auto branch = create<AffineIfOp>(rewriter, location, loop.getResultTypes(),
                                     set, operands, yields);
    if (yields) {
      rewriter.setInsertionPointToEnd(branch.getThenBlock());
      create<AffineYieldOp>(rewriter, location, yield->getOperands());
      rewriter.setInsertionPointToEnd(branch.getElseBlock());
      create<AffineYieldOp>(rewriter, location, loop.getRegionIterArgs());
      rewriter.modifyOpInPlace(
          yield, [&] { yield->setOperands(branch.getResults()); });
    }
    for (Operation *op : ops)
      rewriter.moveOpBefore(op, branch.getThenBlock()->getTerminator());
  }

  RewriterBase &rewriter;
  SmallVectorImpl<AffineForOp> &band;
  poly::Padding padding;
  AffineForOp row;
  Location location;
  int64_t step;
  SmallPtrSet<Operation *, 4> added;
};

} // namespace

LogicalResult polyperfect::pad(RewriterBase &rewriter,
                               SmallVectorImpl<AffineForOp> &band,
                               poly::Padding padding) {
  if (!padding.isNeeded())
    return success();
  AffineForOp root = band.front(), row = band.back();
  bool stretches = padding.factor > 1 && row.getNumResults() > 0;
  bool isRectangular =
      row.getLowerBoundMap().getNumResults() == 1 &&
      llvm::all_of(row.getControlOperands(), [&](Value operand) {
        return root.isDefinedOutsideOfLoop(operand) && isValidSymbol(operand);
      });
  if (findConvergent(root) || !hasRoom(row, padding, stretches) ||
      (stretches && !isRectangular) ||
      ((stretches || padding.perRow > 0) &&
       row.getUpperBoundMap().getNumResults() > 1))
    return failure();
  Padder padder(rewriter, band, padding);
  if (stretches)
    padder.stretch();
  else
    padder.extend();
  return success();
}
