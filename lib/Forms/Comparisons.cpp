#include "Forms/Comparisons.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "polyhedral/Guards/Simplify.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "polyhedral/Analysis/ConvexUnion.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

std::optional<AffineTest>
polyperfect::toAffineTest(const poly::Condition &condition,
                          const BandModel &model) {
  const NestModel &nest = *model.getModel();
  AffineForOp root = model.getBand().front();
  SmallVector<Value> operands(nest.enclosingCounters);
  for (AffineForOp loop : model.getBand())
    operands.push_back(loop.getInductionVar());
  unsigned numDims = operands.size();

  // The parameters that are used become symbols, in the order of their use.
  bool isAvailable = true;
  auto renumber = [&](poly::Expr::Kind kind, unsigned position) {
    if (kind == poly::Expr::Kind::Loop)
      return poly::Expr::loop(position);
    const Symbol &symbol = nest.symbols[position];
    isAvailable &= symbol.value && !symbol.floor &&
                   root.isDefinedOutsideOfLoop(symbol.value) &&
                   isValidSymbol(symbol.value);
    operands.push_back(symbol.value);
    return poly::Expr::parameter(operands.size() - numDims - 1);
  };
  SmallVector<AffineExpr> constraints;
  SmallVector<bool> isEquality;
  for (const poly::Clause &clause : condition.clauses()) {
    isAvailable &= !clause.isNegated;
    const poly::Constraint &constraint = clause.constraints.front();
    constraints.push_back(
        toAffineExpr(constraint.expr.rewrite(renumber), root.getContext()));
    isEquality.push_back(constraint.isEquality);
  }
  poly::Ranges ranges([&](unsigned k) { return nest.scop.intervalOf(k); },
                      nest.scop.indexWidth);
  for (const poly::Loop &loop : model.getLoops())
    ranges.enter(loop);
  for (const poly::Clause &clause : condition.clauses())
    isAvailable &= ranges.fits(clause.constraints.front().expr);
  if (!isAvailable || constraints.empty())
    return std::nullopt;
  AffineTest test{IntegerSet::get(numDims, operands.size() - numDims,
                                  constraints, isEquality),
                  operands};
  canonicalizeSetAndOperands(&test.set, &test.operands);
  return test;
}

std::optional<poly::Condition>
polyperfect::findConvexUnion(ArrayRef<const BandAccess *> accesses,
                             BandModel &model) {
  if (!llvm::all_of(accesses, std::mem_fn(&BandAccess::isCertain)))
    return std::nullopt;
  poly::Prover &prover = model.getProver();
  const poly::Condition &known = accesses.front()->instances->domain;
  std::vector<poly::Condition> parts;
  for (const BandAccess *access : accesses)
    parts.push_back(access->modelled->condition);
  std::optional<poly::Condition> hull =
      poly::findConvexUnion(parts, known, prover);
  if (!hull)
    return std::nullopt;
  return poly::simplify(*hull, known, model.getLoops(), prover);
}

Value polyperfect::buildSubscriptsEqual(OpBuilder &builder, Location location,
                                        const ElementAccess &a,
                                        const ElementAccess &b) {
  Value all;
  for (unsigned k = 0; k < a.map.getNumResults(); ++k) {
    auto subscript = [&](const ElementAccess &access) {
      return buildIndex(builder, location, access.map.getResult(k),
                        access.map.getNumDims(), access.operands);
    };
    Value left = subscript(a), right = subscript(b);
    Value equal = create<arith::CmpIOp>(builder, location,
                                        arith::CmpIPredicate::eq, left, right);
    all = all ? create<arith::AndIOp>(builder, location, all, equal) : equal;
  }
  return all;
}
