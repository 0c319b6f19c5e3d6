// How `IndexReader` reads conditions.

#include "Analysis/IndexReader.h"
#include "polyhedral/Affine/Integers.h"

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
  using Order = arith::CmpIPredicate;

  static constexpr unsigned kMaxOperations = 64;
  static constexpr size_t kMaxClauses = 32;

public:
  TestReader(IndexReader &reader, bool takesData)
      : reader(reader), takesData(takesData) {}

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
    if (isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
      return read(op->getOperand(0), !outcome);
    if (auto select = dyn_cast<arith::SelectOp>(op);
        select && matchPattern(select.getFalseValue(), m_Zero()))
      return join(select.getCondition(), select.getTrueValue(), outcome,
                  outcome);
    auto compare = dyn_cast<arith::CmpIOp>(op);
    if (!compare)
      return giveUp();
    Order order = compare.getPredicate();
    if (!outcome)
      order = arith::invertPredicate(order);
    if (compare.getLhs().getType().isInteger(1) &&
        matchPattern(compare.getRhs(), m_Zero()) &&
        (order == Order::ne || order == Order::eq))
      return read(compare.getLhs(), order == Order::ne);
    return readComparison(order, compare.getLhs(), compare.getRhs());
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

  Exclusions readComparison(Order order, Value lhs, Value rhs) {
    bool isUnsigned = order >= Order::ult;
    poly::Expr a = reader.read(lhs, isUnsigned);
    poly::Expr b = reader.read(rhs, isUnsigned);
    if (!takesData && !IndexReader::isAffine(a - b))
      return giveUp();
    switch (order) {
    case Order::eq:
      return {{poly::below(a, b)}, {poly::below(b, a)}};
    case Order::ne:
      return {{poly::equal(a, b)}};
    case Order::slt:
    case Order::ult:
      return {{poly::atLeast(a, b)}};
    case Order::sle:
    case Order::ule:
      return {{poly::below(b, a)}};
    case Order::sgt:
    case Order::ugt:
      return {{poly::atMost(a, b)}};
    case Order::sge:
    case Order::uge:
      return {{poly::below(a, b)}};
    }
    return giveUp();
  }

  IndexReader &reader;
  bool takesData, isExact = true;
  unsigned numOperations = 0;
};

} // namespace

BranchTest IndexReader::readTest(Value test, bool outcome) try {
  return TestReader(*this, purpose == Purpose::Raise).run(test, outcome);
} catch (const poly::Overflow &) {
  return {};
}

BranchTest IndexReader::readTest(Region &region) try {
  if (auto branch = dyn_cast<scf::IfOp>(region.getParentOp()))
    return readTest(branch.getCondition(), region.getRegionNumber() == 0);
  std::optional<poly::Clause> test = readBranch(region);
  return test ? BranchTest{*test, true} : BranchTest();
} catch (const poly::Overflow &) {
  return {};
}

std::optional<poly::Clause> IndexReader::read(IntegerSet set,
                                              ValueRange operands) try {
  poly::Clause clause({}, false);
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    std::optional<poly::Expr> expr =
        read(constraint, set.getNumDims(), operands);
    if (!expr)
      return std::nullopt;
    clause.constraints.push_back(
        (isEquality ? poly::equal : poly::atLeast)(*expr, 0));
  }
  return clause;
} catch (const poly::Overflow &) {
  return std::nullopt;
}

std::optional<poly::Clause> IndexReader::readBranch(Region &region) try {
  auto branch = dyn_cast<affine::AffineIfOp>(region.getParentOp());
  std::optional<poly::Clause> test =
      branch ? read(branch.getIntegerSet(), branch.getOperands())
             : std::nullopt;
  return test && region.getRegionNumber() == 1 ? !*test : test;
} catch (const poly::Overflow &) {
  return std::nullopt;
}
