#include "Validate/Prove/Demands.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

std::vector<std::string> validate::getParameterNames(const isl::pw_aff &value) {
  std::vector<std::string> names;
  for (int dim = 0; dim < isl_pw_aff_dim(value.get(), isl_dim_param); ++dim)
    if (isl_pw_aff_involves_dims(value.get(), isl_dim_param, dim, 1) != 0)
      names.emplace_back(
          isl_pw_aff_get_dim_name(value.get(), isl_dim_param, dim));
  return names;
}

namespace {

/// Follows the definitions of one use, as far as the reader did.
class DemandCollector {
public:
  DemandCollector(Program &program, const Terms &terms, const IndexUse &use,
                  const isl::set &instances, Demands &demands)
      : reader(program.reader), terms(terms), use(use), instances(instances),
        demands(demands), depth(use.site->getDepth()),
        isFatal(use.kind != IndexUse::Kind::Data &&
                use.site->predicates.empty()) {}

  void run(bool mustFit) {
    for (AffineExpr expr : use.exprs)
      visit(expr, use.operands, use.op, mustFit);
    if (use.exprs.empty())
      for (Value value : use.operands.values)
        visit(value, mustFit);
  }

private:
  void demand(Demand::Failure failure, Operation *op, const isl::pw_aff &value,
              unsigned width, bool isUnsigned = false) {
    demands.ranges.push_back(
        {failure, op, use.site, instances, value, width, isUnsigned});
  }
  void noteSymbols(const isl::pw_aff &value);
  void visit(AffineExpr expr, Operands operands, Operation *op, bool mustFit);
  void visit(Value value, bool mustFit);
  void visitSelect(arith::SelectOp select);
  void visitArithmetic(Operation *op, bool mustFit);

  IndexReader &reader;
  const Terms &terms;
  const IndexUse &use;
  isl::set instances;
  Demands &demands;
  const unsigned depth;
  bool isFatal;
  DenseSet<std::pair<Value, unsigned>> visited;
};

void DemandCollector::noteSymbols(const isl::pw_aff &value) {
  if (isInDialect(use.op, "affine") || isa<scf::ForOp>(use.op) ||
      (depth > 0 && use.kind != IndexUse::Kind::Data))
    for (std::string &name : getParameterNames(value))
      demands.symbols.insert(std::move(name));
}

// The lowering of an affine map marks its products `nsw`.
void DemandCollector::visit(AffineExpr expr, Operands operands, Operation *op,
                            bool mustFit) {
  if (Value operand = operands.find(expr))
    return visit(operand, mustFit);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return;
  bool isSum = expr.getKind() == AffineExprKind::Add;
  visit(binary.getLHS(), operands, op, !isSum);
  visit(binary.getRHS(), operands, op, !isSum);
  if (isSum ? !mustFit : expr.getKind() != AffineExprKind::Mul)
    return;
  isl::pw_aff value = reader.read(expr, operands, depth).value();
  noteSymbols(value);
  demand(Demand::Failure::Undefined, op, value, terms.indexWidth);
}

void DemandCollector::visit(Value value, bool mustFit) {
  Operation *op = value.getDefiningOp();
  std::optional<unsigned> term = reader.findParameter(value);
  if (term) {
    if (std::optional<isl::pw_aff> parameter = reader.read(value, depth))
      noteSymbols(*parameter);
    if (!terms.candidates.count(Terms::getParameterName(*term)) ||
        !terms.looseExtremes) {
      if (terms.mayBePoison.contains(*term))
        demands.poisonUses.push_back({*term, use.op, instances, isFatal});
      return;
    }
  }
  if (!op || !visited.insert({value, mustFit ? 1 : 0}).second)
    return;
  if (AffineMap map = getAppliedMap(op))
    for (AffineExpr expr : map.getResults())
      visit(expr, {op->getOperands(), map.getNumDims()}, op,
            mustFit || map.getNumResults() > 1);
  else if (isInDialect(op, "arith"))
    visitArithmetic(op, mustFit);
}

// A select stops the poison of the arm that it does not take.
void DemandCollector::visitSelect(arith::SelectOp select) {
  visit(select.getCondition(), true);
  llvm::SaveAndRestore inArm(isFatal, false);
  for (unsigned arm : {1, 2}) {
    Value value = select->getOperand(arm);
    llvm::SaveAndRestore whole(instances);
    if (reader.findParameter(value)) {
      isl::set holds =
          reader.readCondition(select.getCondition(), depth).value();
      instances =
          arm == 1 ? instances.intersect(holds) : instances.subtract(holds);
    }
    visit(value, false);
  }
}

void DemandCollector::visitArithmetic(Operation *op, bool mustFit) {
  auto select = dyn_cast<arith::SelectOp>(op);
  bool isModular = select || narrows(op, terms) ||
                   isNamed(op, "arith", "addi subi muli shli");
  if (select) {
    visitSelect(select);
  } else {
    for (Value operand : op->getOperands()) {
      visit(operand, !isModular || hasNsw(op));
      if (isUnsigned(op) && !isModular)
        demand(Demand::Failure::Wraps, op, reader.read(operand, depth).value(),
               terms.getWidth(operand.getType()), /*isUnsigned=*/true);
    }
  }
  if (!isModular || !(mustFit || hasNsw(op)))
    return;
  Value result = op->getResult(0);
  Demand::Failure failure = Demand::Failure::Wraps;
  if (hasNsw(op))
    failure = isFatal ? Demand::Failure::Undefined : Demand::Failure::Poison;
  // A select of conditions has no range.
  if (std::optional<isl::pw_aff> value = reader.read(result, depth))
    demand(failure, op, *value, terms.getWidth(result.getType()));
}

} // namespace

Demands validate::collectDemands(Program &program, const Terms &terms) {
  Demands demands;
  for (const IndexUse &use : program.indexUses)
    DemandCollector(program, terms, use, use.site->domain, demands)
        .run(/*mustFit=*/use.kind != IndexUse::Kind::Subscript);
  for (const LiftedLoop &loop : program.loops) {
    unsigned depth = loop.body->getDepth();
    unsigned width =
        terms.getWidth(loop.op->getRegion(0).getArgument(0).getType());
    // The counter takes one more step before it is compared.
    if (loop.step > 1)
      demands.ranges.push_back(
          {Demand::Failure::Undefined, loop.op, loop.body, loop.body->domain,
           program.reader.getVariable(depth - 1, depth).add_constant(loop.step),
           width, false});
    if (!isUnsigned(loop.op))
      continue;
    const Site &outer = program.getSite(loop.op);
    for (Value bound : loop.op->getOperands().take_front(2))
      demands.ranges.push_back(
          {Demand::Failure::Wraps, loop.op, &outer, outer.domain,
           program.reader.read(bound, depth - 1).value(), width, true});
  }
  return demands;
}

Demands validate::collectDemands(Program &program, const Terms &terms,
                                 Value value, const isl::set &instances) {
  Demands demands;
  if (Operation *op = value.getDefiningOp()) {
    auto position = cast<OpResult>(value).getResultNumber();
    IndexUse use{IndexUse::Kind::Data,
                 op,
                 &program.getSite(value),
                 {},
                 {op->getResults().slice(position, 1), 0}};
    DemandCollector(program, terms, use, instances, demands)
        .run(/*mustFit=*/false);
  }
  return demands;
}
