// `assert c; rest` becomes `if c { rest } else { assert c }`, where the second
// arm never ends. The domains of the rest then hold the fact.
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Each one nests the rest of its block one level deeper.
static constexpr size_t kMaxAssertions = 32;

/// Whether `condition` is computed from counters and from values outside loops.
static bool isAboutSizes(Value condition) {
  llvm::SetVector<Value> cone;
  cone.insert(condition);
  for (size_t next = 0; next < cone.size(); ++next) {
    Value value = cone[next];
    auto loop = value.getParentRegion()->getParentOfType<LoopLikeOpInterface>();
    if (!loop || loop.getSingleInductionVar() == value)
      continue;
    Operation *op = value.getDefiningOp();
    if (!op || getPurity(op) == Purity::Impure)
      return false;
    cone.insert(op->operand_begin(), op->operand_end());
  }
  return true;
}

static void branchOn(Operation *assertion) {
  Block *block = assertion->getBlock();
  Operation *end = block->getTerminator();
  Location location = assertion->getLoc();
  SmallVector<Value> results(end->getOperands());
  Block::iterator rest = std::next(assertion->getIterator());
  OpBuilder builder(assertion);
  Operation *branch = buildBranch(
      builder, location, assertion->getOperand(0), end->getOperandTypes(),
      [&] {
        Block *arm = builder.getInsertionBlock();
        arm->getOperations().splice(arm->end(), block->getOperations(), rest,
                                    end->getIterator());
        return results;
      },
      [&] {
        builder.clone(*assertion);
        return llvm::map_to_vector(results, [&](Value result) {
          return buildPoison(builder, location, result.getType());
        });
      });
  setMark(branch, Mark::Asserted);
  end->setOperands(branch->getResults());
  assertion->erase();
}

bool validate::branchOnAssertions(Operation *function) {
  SmallVector<Operation *> assertions =
      collectOps(function, [&](Operation *op) {
        Operation *parent = op->getParentOp();
        return (isNamed(op, "cf", "assert") ||
                isNamed(op, "llvm", "intr.assume")) &&
               op->getNumOperands() == 1 &&
               op->getParentRegion()->hasOneBlock() &&
               op->getBlock()->mightHaveTerminator() &&
               (parent == function || isNamed(parent, "affine", "for if") ||
                isNamed(parent, "scf", "for if execute_region")) &&
               isAboutSizes(op->getOperand(0));
      });
  for (Operation *assertion : ArrayRef(assertions).take_front(kMaxAssertions))
    branchOn(assertion);
  return !assertions.empty();
}
