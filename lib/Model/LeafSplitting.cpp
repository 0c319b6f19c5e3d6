#include "Model/LeafSplitting.h"

using namespace mlir;
using namespace polyperfect;

/// Dependence tests are quadratic in the statements.
static constexpr size_t kMaxPartsOfLeaf = 8;

SmallVector<StatementOps, 1> polyperfect::splitLeaf(const StatementOps &body) {
  SmallVector<StatementOps, 1> parts = {{body.location}};
  // The last operation that uses a result of those so far.
  Operation *reach = nullptr;
  for (Operation *op : body.ops) {
    parts.back().ops.push_back(op);
    if (reach == op)
      reach = nullptr;
    for (Operation *user : op->getUsers()) {
      Operation *own = op->getBlock()->findAncestorOpInBlock(*user);
      if (!reach || reach->isBeforeInBlock(own))
        reach = own;
    }
    if (!reach && op->getNumResults() == 0 && op != body.ops.back() &&
        parts.size() < kMaxPartsOfLeaf)
      parts.push_back({body.location});
  }
  parts.back().transfers = body.transfers;
  return parts;
}
