#include "Loops/SymbolWriter.h"

#include "Analysis/Speculation.h"
#include "Compatibility.h"
#include "Emit/Invariants.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

Value polyperfect::castIndex(OpBuilder &builder, Value value, Type type,
                             bool isUnsigned) {
  if (value.getType() == type)
    return value;
  if (isUnsigned)
    return create<arith::IndexCastUIOp>(builder, value.getLoc(), type, value);
  return create<arith::IndexCastOp>(builder, value.getLoc(), type, value);
}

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
  const Atom &atom = reader.getAtom(parameter);
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  return symbol = castIndex(builder, hoist(atom.value), builder.getIndexType(),
                            atom.isUnsigned);
}

SymbolWriter::Map SymbolWriter::bind(ArrayRef<Expr> exprs,
                                     ValueRange counters) {
  SmallVector<Value> dims, used;
  auto renumber = [&](Expr::Kind kind, unsigned position) {
    bool isLoop = kind == Expr::Kind::Loop;
    SmallVector<Value> &list = isLoop ? dims : used;
    Value value = isLoop ? counters[position] : getSymbol(position);
    unsigned rank = llvm::find(list, value) - list.begin();
    if (rank == list.size())
      list.push_back(value);
    return isLoop ? Expr::loop(rank) : Expr::parameter(rank);
  };
  MLIRContext *context = builder.getContext();
  auto results = llvm::map_to_vector(exprs, [&](const Expr &expr) {
    return toAffineExpr(expr.rewrite(renumber), context);
  });
  AffineMap map = AffineMap::get(dims.size(), used.size(), results, context);
  dims.append(used);
  return {reassociate(map), std::move(dims)};
}

static Value buildLeast(OpBuilder &builder, Location location, AffineMap map,
                        ValueRange operands) {
  if (map.getNumResults() == 1 && isa<AffineSymbolExpr>(map.getResult(0)))
    return operands.front();
  return create<affine::AffineMinOp>(builder, location, map, operands);
}

Expr SymbolWriter::divide(ArrayRef<Expr> spans, const Expr &step) {
  OpBuilder::InsertionGuard guard(builder);
  moveBeforeNest();
  Location location = scope->getLoc();
  auto [map, operands] = bind(spans, {});
  Value span = buildLeast(builder, location, map, operands);
  Map stride = bind(step, {});
  Value divisor = create<arith::MaxSIOp>(
      builder, location,
      buildLeast(builder, location, stride.map, stride.operands),
      create<arith::ConstantIndexOp>(builder, location, 1));
  return reader.read(
      create<arith::CeilDivSIOp>(builder, location, span, divisor));
}
