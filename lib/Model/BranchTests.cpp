#include "Model/BranchTests.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;

namespace {

/// Reads an `i1` in conjunctive normal form. What it cannot read, or what would
/// grow too large, it takes to be true.
class TestReader {
  /// Each entry is a conjunction that must not hold.
  using Exclusions = std::vector<std::vector<poly::Constraint>>;
  static constexpr unsigned kMaxOperations = 64;
  static constexpr size_t kMaxClauses = 32;

public:
  explicit TestReader(AffineReader &reader) : reader(reader) {}

  BranchTest run(Value test, bool outcome) {
    poly::Condition condition;
    for (std::vector<poly::Constraint> &excluded : read(test, outcome))
      condition.add(poly::Clause(std::move(excluded), /*isNegated=*/true));
    return {std::move(condition), isExact};
  }

private:
  Exclusions giveUp() {
    isExact = false;
    return {};
  }

  /// Where `test` has the value `outcome`.
  Exclusions read(Value test, bool outcome) {
    Operation *op = test.getDefiningOp();
    if (!op || ++numOperations > kMaxOperations)
      return giveUp();
    if (isa<arith::AndIOp, arith::OrIOp>(op))
      return join(op->getOperand(0), op->getOperand(1), outcome,
                  isa<arith::AndIOp>(op) == outcome);
    if (auto select = dyn_cast<arith::SelectOp>(op);
        select && matchPattern(select.getFalseValue(), m_Zero()))
      return join(select.getCondition(), select.getTrueValue(), outcome,
                  outcome);
    auto compare = dyn_cast<arith::CmpIOp>(op);
    if (!compare)
      return giveUp();
    arith::CmpIPredicate predicate = compare.getPredicate();
    if (!outcome)
      predicate = arith::invertPredicate(predicate);
    bool isNe = predicate == arith::CmpIPredicate::ne;
    if (compare.getLhs().getType().isInteger(1) &&
        matchPattern(compare.getRhs(), m_Zero()) &&
        (isNe || predicate == arith::CmpIPredicate::eq))
      return read(compare.getLhs(), isNe);
    return readComparison(predicate, compare.getLhs(), compare.getRhs());
  }

  Exclusions join(Value a, Value b, bool outcome, bool needsBoth) {
    Exclusions first = read(a, outcome), second = read(b, outcome);
    if (needsBoth) {
      llvm::append_range(first, second);
      return first;
    }
    if (first.size() * second.size() > kMaxClauses)
      return giveUp();
    Exclusions product;
    for (const auto &left : first)
      for (const auto &right : second)
        llvm::append_range(product.emplace_back(left), right);
    return product;
  }

  /// Arithmetic other than that of affine maps may wrap.
  Exclusions readComparison(arith::CmpIPredicate predicate, Value lhs,
                            Value rhs) {
    if (!affine::isValidDim(lhs) || !affine::isValidDim(rhs))
      return giveUp();
    std::optional<poly::Expr> a = reader.read(lhs), b = reader.read(rhs);
    if (!a || !b)
      return giveUp();
    switch (predicate) {
    case arith::CmpIPredicate::eq:
      return {{poly::below(*a, *b)}, {poly::below(*b, *a)}};
    case arith::CmpIPredicate::ne:
      return {{poly::equal(*a, *b)}};
    case arith::CmpIPredicate::slt:
      return {{poly::atLeast(*a, *b)}};
    case arith::CmpIPredicate::sle:
      return {{poly::below(*b, *a)}};
    case arith::CmpIPredicate::sgt:
      return {{poly::atMost(*a, *b)}};
    case arith::CmpIPredicate::sge:
      return {{poly::below(*a, *b)}};
    default:
      return giveUp();
    }
  }

  AffineReader &reader;
  unsigned numOperations = 0;
  bool isExact = true;
};

} // namespace

BranchTest polyperfect::readTest(Value test, bool outcome,
                                 AffineReader &reader) try {
  return TestReader(reader).run(test, outcome);
} catch (const poly::Overflow &) {
  return {};
}

BranchTest polyperfect::readBranchTest(Region &region,
                                       AffineReader &reader) try {
  if (auto branch = dyn_cast<scf::IfOp>(region.getParentOp()))
    return readTest(branch.getCondition(), region.getRegionNumber() == 0,
                    reader);
  std::optional<poly::Clause> test = reader.readBranch(region);
  return test ? BranchTest{*test, true} : BranchTest();
} catch (const poly::Overflow &) {
  return {};
}
