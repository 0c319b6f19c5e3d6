#include "Model/StatementSplitting.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;

/// Dependence tests are quadratic in the statements.
static constexpr unsigned kMaxCuts = 8;

static bool makesTensor(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Whether `op` is speculatable on the stand-in that a carried value starts
/// with. It may also make a tensor from those in `tolerant`, which are repeated
/// as it is, or from those that its loops leave alone.
static bool toleratesAnyOperands(Operation *op,
                                 const DenseSet<Operation *> &tolerant) {
  auto isTolerable = [&](Value operand) {
    return isPlainData(operand.getType()) ||
           (makesTensor(op) && (tolerant.contains(operand.getDefiningOp()) ||
                                matchPattern(operand, m_Constant()) ||
                                affine::isTopLevelValue(operand)));
  };
  return isSafeToSpeculate(op) && llvm::all_of(op->getOperands(), isTolerable);
}

SmallVector<StatementOps, 1>
polyperfect::splitIntoStatements(const StatementOps &run, Operation *consumer) {
  size_t size = run.ops.size();
  llvm::SmallDenseMap<Operation *, size_t, 16> positions;
  SmallVector<bool> isCandidate(size);
  SmallVector<size_t> lastUse(size);
  DenseSet<Operation *> tolerant;
  for (Operation *op : run.ops)
    if (makesTensor(op) && toleratesAnyOperands(op, tolerant))
      tolerant.insert(op);
  for (size_t k = size; k-- > 0;) {
    Operation *op = run.ops[k];
    bool leaves = op->use_empty() && op->getNumResults() > 0;
    for (Operation *user : op->getUsers()) {
      auto found = positions.find(op->getBlock()->findAncestorOpInBlock(*user));
      bool isInRun = found != positions.end();
      leaves |= isInRun ? isCandidate[found->second] : user != consumer;
      if (isInRun || user == consumer)
        lastUse[k] = std::max(lastUse[k], isInRun ? found->second : size);
    }
    isCandidate[k] =
        leaves && (toleratesAnyOperands(op, tolerant) || isRepeatableRead(op));
    positions[op] = k;
  }

  // Pure code that needs nothing from the run goes first, where it does not
  // come between statements that could share a guard.
  SmallVector<StatementOps, 1> pieces;
  SmallVector<bool> isPlaced(size);
  auto isAvailable = [&](Value operand) {
    auto found = positions.find(operand.getDefiningOp());
    return found == positions.end() || isPlaced[found->second];
  };
  for (auto [k, op] : llvm::enumerate(run.ops)) {
    isPlaced[k] = isCandidate[k] && isSafeToSpeculate(op) &&
                  llvm::all_of(op->getOperands(), isAvailable);
    if (isPlaced[k])
      pieces.push_back({op->getLoc(), {op}, {}, true});
  }

  bool isOpen = false;
  size_t reach = 0, reachOfTensors = 0, numCuts = 0;
  for (auto [k, op] : llvm::enumerate(run.ops)) {
    if (isPlaced[k])
      continue;
    // No tensor can go from one statement to the next.
    if (k < reachOfTensors && !makesTensor(op))
      isCandidate[k] = false;
    if (!isCandidate[k] && makesTensor(op))
      reachOfTensors = std::max(reachOfTensors, lastUse[k]);
    if (isCandidate[k] || !isOpen)
      pieces.push_back({op->getLoc(), {}, {}, isCandidate[k]});
    pieces.back().ops.push_back(op);
    isOpen = !isCandidate[k];
    if (isOpen)
      reach = std::max(reach, lastUse[k]);
    if (isOpen && op->use_empty() && reach <= k && numCuts++ < kMaxCuts)
      isOpen = false;
  }
  if (run.transfers.empty())
    return pieces;
  if (!isOpen)
    pieces.push_back({run.location});
  pieces.back().transfers = run.transfers;
  return pieces;
}
