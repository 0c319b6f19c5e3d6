#include "Raise/SymbolWriter.h"

#include "Analysis/Speculation.h"
#include "Build/WideSums.h"
#include "Compatibility.h"
#include "Model/LoopTree.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

void SymbolWriter::moveBeforeNest() {
  builder.setInsertionPoint(&*llvm::find_if(
      scope->getRegion(0).front(), [](Operation &op) { return isLoop(&op); }));
}

/// The copy also runs where the original did not, so it promises nothing.
Value SymbolWriter::hoist(Value value) {
  if (reader.isOutside(value) || hoisted.contains(value))
    return hoisted.lookupOrDefault(value);
  Operation *op = value.getDefiningOp();
  for (Value operand : op->getOperands())
    hoist(operand);
  dropPoisonFlags(builder.clone(*op, hoisted));
  return hoisted.lookup(value);
}

Value SymbolWriter::getSymbol(unsigned parameter) {
  Value &symbol = symbols[parameter];
  if (symbol)
    return symbol;
  const Symbol &atom = reader.getParameter(parameter);
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  return symbol = castIndex(builder, hoist(atom.value), builder.getIndexType(),
                            atom.isUnsigned);
}

BoundMap SymbolWriter::bind(ArrayRef<Expr> exprs, ValueRange counters) {
  return bindMap(
      exprs, counters, [&](unsigned k) { return getSymbol(k); },
      builder.getContext());
}

Value SymbolWriter::clamp(const Expr &expr, const Interval &range) {
  auto getOperand = [&](unsigned k) { return getSymbol(k); };
  return WideSums(builder, scope->getLoc(), reader.getRanges(), getOperand)
      .clamp(expr, range);
}

std::optional<Expr> SymbolWriter::fit(const Expr &expr, const Interval &range) {
  const poly::Ranges &ranges = reader.getRanges();
  if (ranges.fits(expr))
    return expr;
  Expr varying = poly::shapeOf(expr) + expr.constant(), fixed = expr - varying;
  Interval reach = ranges.ofTerms(varying), kept = range + reach * -1;
  if (!ranges.partsFit(varying) || !ranges.fitsTwoWords(fixed) ||
      !(ranges.getIndex() * -1).contains((kept + reach) | kept | kept * -1))
    return std::nullopt;
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  const Expr::Term &first = fixed.terms().front();
  if (fixed.terms().size() > 1 || !first.isVariable() ||
      std::abs(first.coefficient) != 1)
    return varying + reader.read(clamp(fixed, kept));
  Value symbol = getSymbol(first.number);
  kept = kept * first.coefficient;
  auto with = [&](Interval::End end) {
    return builder.getSymbolIdentityMap().insertResult(
        builder.getAffineConstantExpr(int64_t(end)), 1);
  };
  symbol = create<affine::AffineMaxOp>(builder, scope->getLoc(),
                                       with(kept.least), symbol);
  if (!ranges.fits(varying + reader.read(symbol) * first.coefficient))
    symbol = create<affine::AffineMinOp>(builder, scope->getLoc(),
                                         with(kept.greatest), symbol);
  return varying + reader.read(symbol) * first.coefficient;
}

Expr SymbolWriter::wrap(const Expr &expr) {
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  return reader.read(buildWrapping(builder, scope->getLoc(), bind(expr, {}),
                                   /*isMaximum=*/false));
}

Expr SymbolWriter::takeGreatest(ArrayRef<Expr> exprs) {
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  auto [map, operands] = bind(exprs, {});
  return reader.read(
      create<affine::AffineMaxOp>(builder, scope->getLoc(), map, operands));
}

static Value buildLeast(OpBuilder &builder, Location location, AffineMap map,
                        ValueRange operands) {
  if (map.getNumResults() == 1 && isa<AffineSymbolExpr>(map.getResult(0)))
    return operands.front();
  return create<affine::AffineMinOp>(builder, location, map, operands);
}

std::optional<Expr> SymbolWriter::divide(ArrayRef<Expr> spans,
                                         const Expr &step) {
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  Location location = scope->getLoc();
  const poly::Ranges &ranges = reader.getRanges();
  if (!llvm::all_of(spans,
                    [&](const Expr &span) { return ranges.fits(span); })) {
    Interval counts{0, poly::kMaxIterations};
    auto canCompute = [&](const Expr &one) { return ranges.fitsTwoWords(one); };
    if (!ranges.getIndex().contains(counts) || !canCompute(step) ||
        !llvm::all_of(spans, canCompute))
      return std::nullopt;
    // No loop spans more than an index holds without a sign.
    Interval lengths{0, 2 * ranges.getIndex().greatest + 1};
    Value span = clamp(spans.front(), lengths);
    for (const Expr &other : spans.drop_front())
      span = create<arith::MinUIOp>(builder, location, span,
                                    clamp(other, lengths));
    Value divisor = clamp(step, {1, lengths.greatest});
    Value count = create<arith::CeilDivUIOp>(builder, location, span, divisor);
    return reader.read(
        create<arith::MinUIOp>(builder, location, count,
                               create<arith::ConstantIndexOp>(
                                   builder, location, poly::kMaxIterations)));
  }
  auto [map, operands] = bind(spans, {});
  Value span = buildLeast(builder, location, map, operands);
  BoundMap stride = bind(step, {});
  Value divisor = create<arith::MaxSIOp>(
      builder, location,
      buildLeast(builder, location, stride.map, stride.operands),
      create<arith::ConstantIndexOp>(builder, location, 1));
  return reader.read(
      create<arith::CeilDivSIOp>(builder, location, span, divisor));
}
