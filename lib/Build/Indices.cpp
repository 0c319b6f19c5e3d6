#include "Build/Indices.h"

#include "Analysis/IndexReader.h"
#include "Analysis/Speculation.h"
#include "Compatibility.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

static AffineExpr addTo(AffineExpr sum, AffineExpr expr) {
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr)) {
    if (expr.getKind() == AffineExprKind::Add)
      return addTo(addTo(sum, binary.getLHS()), binary.getRHS());
    expr = getAffineBinaryOpExpr(expr.getKind(), addTo({}, binary.getLHS()),
                                 addTo({}, binary.getRHS()));
  }
  return sum ? sum + expr : expr;
}

AffineMap polyperfect::reassociate(AffineMap map) {
  // Rebuilding can fold a term into a new sum, which a second round flattens.
  auto results = llvm::map_to_vector(map.getResults(), [](AffineExpr expr) {
    return addTo({}, addTo({}, expr));
  });
  return AffineMap::get(map.getNumDims(), map.getNumSymbols(), results,
                        map.getContext());
}

BoundMap polyperfect::bindMap(ArrayRef<Expr> exprs, ValueRange counters,
                              ParameterValues getParameter,
                              MLIRContext *context) {
  SmallVector<unsigned> loops, symbols;
  auto listOf = [&](Expr::Kind kind) -> SmallVector<unsigned> & {
    return kind == Expr::Kind::Loop ? loops : symbols;
  };
  for (const Expr &expr : exprs)
    expr.forEachVariable([&](const Expr::Term &term) {
      SmallVector<unsigned> &list = listOf(term.kind);
      if (!llvm::is_contained(list, term.number))
        list.insert(llvm::lower_bound(list, term.number), term.number);
    });
  auto renumber = [&](Expr::Kind kind, unsigned position) {
    unsigned rank = llvm::find(listOf(kind), position) - listOf(kind).begin();
    return kind == Expr::Kind::Loop ? Expr::loop(rank) : Expr::parameter(rank);
  };
  auto results = llvm::map_to_vector(exprs, [&](const Expr &expr) {
    return toAffineExpr(expr.rewrite(renumber), context);
  });
  BoundMap bound{reassociate(AffineMap::get(loops.size(), symbols.size(),
                                            results, context)),
                 {}};
  for (unsigned position : loops)
    bound.operands.push_back(counters[position]);
  for (unsigned position : symbols)
    bound.operands.push_back(getParameter(position));
  return bound;
}

bool polyperfect::multiplies(AffineMap map) {
  bool isFound = false;
  map.walkExprs([&](AffineExpr expr) {
    isFound |= expr.getKind() == AffineExprKind::Mul &&
               cast<AffineBinaryOpExpr>(expr).getRHS() != -1;
  });
  return isFound;
}

Value polyperfect::castIndex(OpBuilder &builder, Value value, Type type,
                             bool isUnsigned) {
  if (value.getType() == type)
    return value;
  if (isUnsigned)
    return create<arith::IndexCastUIOp>(builder, value.getLoc(), type, value);
  return create<arith::IndexCastOp>(builder, value.getLoc(), type, value);
}

Value polyperfect::resize(OpBuilder &builder, Value value, Type type,
                          bool isUnsigned) {
  Location location = value.getLoc();
  Type own = value.getType();
  if (own == type)
    return value;
  if (own.isIndex() || type.isIndex())
    return isUnsigned ? builder.createOrFold<arith::IndexCastUIOp>(location,
                                                                   type, value)
                      : builder.createOrFold<arith::IndexCastOp>(location, type,
                                                                 value);
  if (own.getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return builder.createOrFold<arith::TruncIOp>(location, type, value);
  return isUnsigned
             ? builder.createOrFold<arith::ExtUIOp>(location, type, value)
             : builder.createOrFold<arith::ExtSIOp>(location, type, value);
}

Value polyperfect::buildWrapping(OpBuilder &builder, Location location,
                                 const BoundMap &bound, bool isMaximum) {
  Block::iterator end = builder.getInsertionPoint();
  Operation *last = end->getPrevNode();
  SmallVector<Value, 8> results =
      *affine::expandAffineMap(builder, location, bound.map, bound.operands);
  for (Operation *op = end->getPrevNode(); op != last; op = op->getPrevNode())
    if (mayYieldPoison(op))
      dropPoisonFlags(op);
  Value best = results.front();
  for (Value next : llvm::drop_begin(results))
    best = isMaximum
               ? Value(create<arith::MaxSIOp>(builder, location, best, next))
               : Value(create<arith::MinSIOp>(builder, location, best, next));
  return best;
}
