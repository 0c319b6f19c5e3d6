#include "Targets/Cgra/Padding.h"

#include "Analysis/Effects.h"
#include "Analysis/Ranges.h"
#include "Analysis/Threads.h"
#include "Compatibility.h"
#include "polyhedral/Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The values that a bound with one result may have.
static Interval findBoundRange(AffineMap map, ValueRange operands,
                               unsigned width) {
  Interval index = Interval::ofWidth(width);
  auto ranges = llvm::map_to_vector(operands, [&](Value operand) {
    return inferRange(operand, /*isUnsigned=*/false, width);
  });
  return findRange(map.getResult(0), map.getNumDims(), ranges, index)
      .value_or(index);
}

namespace {

class Padder {
public:
  Padder(RewriterBase &rewriter, SmallVectorImpl<AffineForOp> &band,
         poly::Padding padding)
      : rewriter(rewriter), band(band), padding(padding), row(band.back()),
        location(row.getLoc()), step(row.getStepAsInt()),
        width(std::min(getIndexWidth(row), 64U)),
        index(Interval::ofWidth(width)),
        starts(findBoundRange(row.getLowerBoundMap(),
                              row.getLowerBoundOperands(), width)),
        ends(findBoundRange(row.getUpperBoundMap(), row.getUpperBoundOperands(),
                            width)),
        maxSpan(std::clamp(ends.greatest - starts.least, End(0),
                           End(poly::kMaxIterations) * step)),
        extra(End(step) * padding.perRow) {}

  LogicalResult run() {
    bool needsOneLoop = padding.factor > 1 && row.getNumResults() > 0;
    if (!needsOneLoop && (padding.perRow == 0 || canExtend()))
      extend();
    else if (canStretch())
      stretch();
    else
      return failure();
    return success();
  }

private:
  using End = Interval::End;

  bool isInvariant(ValueRange operands) {
    return llvm::all_of(operands, [&](Value operand) {
      return band.front().isDefinedOutsideOfLoop(operand) &&
             isValidSymbol(operand);
    });
  }

  /// The greatest end of a row that runs.
  End getMaxEnd() const {
    return std::min(ends.greatest, starts.greatest + maxSpan);
  }

  /// The counter takes one more step after the last iteration.
  bool canExtend() {
    return row.getUpperBoundMap().getNumResults() == 1 &&
           std::max({getMaxEnd(), maxSpan, End(0)}) + extra + step <=
               index.greatest &&
           (getMaxEnd() == ends.greatest ||
            isInvariant(row.getUpperBoundOperands()));
  }

  bool canStretch() {
    return row.getLowerBoundMap().getNumResults() == 1 &&
           row.getUpperBoundMap().getNumResults() == 1 &&
           isInvariant(row.getControlOperands()) && maxSpan <= index.greatest &&
           (maxSpan / step + 1 + padding.perRow) * padding.factor <=
               index.greatest;
  }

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
      if (ends.greatest + extra > index.greatest)
        setEnd(rewriter.getSymbolIdentityMap(),
               clamp(evaluate<AffineApplyOp>(row.getUpperBoundMap(),
                                             row.getUpperBoundOperands()),
                     getMaxEnd()));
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
                            end + int64_t(extra)),
             row.getUpperBoundOperands());
      return;
    }
    guard(ops, IntegerSet::get(2, 0, constraints, isEquality), operands);
  }

  /// The iterations of the row, before the nest.
  Value countIterations(Value start) {
    MLIRContext *context = rewriter.getContext();
    AffineExpr first = rewriter.getAffineSymbolExpr(0),
               second = rewriter.getAffineSymbolExpr(1);
    Value end = evaluate<AffineApplyOp>(row.getUpperBoundMap(),
                                        row.getUpperBoundOperands());
    Interval spans = ends + starts * -1;
    Value span;
    if (index.contains(spans)) {
      span = evaluate<AffineApplyOp>(AffineMap::get(0, 2, second - first),
                                     {start, end});
    } else {
      // This wraps only if the row is too long to be entered.
      end = evaluate<AffineMaxOp>(
          AffineMap::get(0, 2, {first, second}, context), {start, end});
      span = added
                 .emplace_back(
                     create<arith::SubIOp>(rewriter, location, end, start))
                 ->getResult(0);
    }
    if (spans.greatest > maxSpan)
      span = clamp(span, maxSpan);
    return evaluate<AffineMaxOp>(
        AffineMap::get(0, 1,
                       {first.ceilDiv(step), rewriter.getAffineConstantExpr(0)},
                       context),
        span);
  }

  /// The row counts all its iterations from 0, and the old counter is a
  /// quotient of the new one. So `iter_args` stay on the innermost loop, and it
  /// does not matter where the row starts.
  void stretch() {
    Value start = evaluate<AffineApplyOp>(row.getLowerBoundMap(),
                                          row.getLowerBoundOperands());
    Value count = countIterations(start);
    AffineExpr first = rewriter.getAffineSymbolExpr(0);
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

    SmallVector<AffineExpr> constraints;
    SmallVector<bool> isEquality;
    if (factor > 1) {
      constraints.push_back(position % factor);
      isEquality.push_back(true);
    }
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
    for (Operation *op : llvm::reverse(added))
      if (op->use_empty())
        rewriter.eraseOp(op);
  }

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
      added.push_back(band.front()->getPrevNode());
    return value;
  }

  /// A greater value belongs to a row that is never entered.
  Value clamp(Value value, End limit) {
    return evaluate<AffineMinOp>(
        AffineMap::get(0, 1,
                       {rewriter.getAffineSymbolExpr(0),
                        rewriter.getAffineConstantExpr(int64_t(limit))},
                       rewriter.getContext()),
        value);
  }

  void setEnd(AffineMap map, ValueRange given) {
    SmallVector<Value> operands(given);
    canonicalizeMapAndOperands(&map, &operands);
    if (!map.isSingleConstant() && isInvariant(operands)) {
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
  unsigned width;
  Interval index, starts, ends;
  /// How far apart the bounds of a row that runs can be, and what it gains.
  End maxSpan, extra;
  SmallVector<Operation *> added;
};

} // namespace

LogicalResult polyperfect::pad(RewriterBase &rewriter,
                               SmallVectorImpl<AffineForOp> &band,
                               poly::Padding padding) {
  if (!padding.isNeeded())
    return success();
  if (findConvergent(band.front()))
    return failure();
  return Padder(rewriter, band, padding).run();
}
