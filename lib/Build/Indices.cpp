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

Value polyperfect::castIndex(OpBuilder &builder, Value value, Type type,
                             bool isUnsigned) {
  if (value.getType() == type)
    return value;
  if (isUnsigned)
    return create<arith::IndexCastUIOp>(builder, value.getLoc(), type, value);
  return create<arith::IndexCastOp>(builder, value.getLoc(), type, value);
}

Value polyperfect::buildWide(OpBuilder &builder, Location location,
                             const Expr &expr, ParameterValues getParameter) {
  Type type = builder.getIntegerType(128);
  auto constant = [&](int64_t value) -> Value {
    return create<arith::ConstantOp>(
        builder, location,
        builder.getIntegerAttr(type, APInt(128, value, true)));
  };
  Value sum = expr.constant() != 0 || expr.isConstant()
                  ? constant(expr.constant())
                  : nullptr;
  auto add = [&](Value value, int64_t factor) {
    bool subtracts = sum && factor < 0;
    if (int64_t size = subtracts ? -factor : factor; size != 1)
      value = create<arith::MulIOp>(builder, location, value, constant(size));
    if (subtracts)
      value = create<arith::SubIOp>(builder, location, sum, value);
    else if (sum)
      value = create<arith::AddIOp>(builder, location, sum, value);
    sum = value;
  };
  // The positive terms come first, so that the others can be subtracted.
  for (bool isPositive : {true, false})
    for (const Expr::Term &term : expr.terms()) {
      if (isPositive != (term.coefficient > 0))
        continue;
      if (term.isVariable()) {
        add(castIndex(builder, getParameter(term.number), type),
            term.coefficient);
        continue;
      }
      Value dividend =
          buildWide(builder, location, *term.dividend, getParameter);
      Value divisor = constant(term.number);
      // `floordivsi` is not used, as upstream expands it wrongly at this width.
      Value rest = create<arith::RemSIOp>(builder, location, dividend, divisor);
      rest = create<arith::RemSIOp>(
          builder, location,
          create<arith::AddIOp>(builder, location, rest, divisor), divisor);
      add(term.kind == Expr::Kind::Mod
              ? rest
              : create<arith::DivSIOp>(
                    builder, location,
                    create<arith::SubIOp>(builder, location, dividend, rest),
                    divisor),
          term.coefficient);
    }
  return sum;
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
