#include "Driver/FunctionScope.h"

#include "Analysis/Facts.h"
#include "Analysis/Symbols.h"
#include "Analysis/Threads.h"
#include "Build/Placeholders.h"
#include "Compatibility.h"
#include "Emit/LoopAttributes.h"
#include "Model/LoopTree.h"

#include "Build/Branches.h"
#include "Emit/UnitLoops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;

/// Whether `op` can be a statement, a level or a branch of a larger tree.
static bool canJoin(Operation *op, const NestRequest &request,
                    const Resolver &resolver) {
  auto canLeave = [&](Value result) {
    return result.use_empty() ||
           (isa<TensorType>(result.getType())
                ? request.tensors == Tensors::Values
                : isPlainData(result.getType()) && !mayGoIntoSymbol(result));
  };
  // An assertion gives facts to the nests that it dominates.
  if (op->hasTrait<OpTrait::IsTerminator>() || getAssertedCondition(op) ||
      isSkipped(op) || !llvm::all_of(op->getResults(), canLeave) ||
      findConvergent(op, request.calls) || resolver.holdsSchedule(op))
    return false;
  // The options of one nest must not spread to its neighbours.
  auto visit = [&](Operation *inner) {
    Operation *parent = inner->getParentOp();
    bool isOther = isLoop(inner) && !isExempt(inner, request) &&
                   (!isOfKind(inner, request) ||
                    !(inner == op || isLoop(parent) || isBranch(parent)));
    return isOther || inner->getDiscardableAttr(kOptionsAttribute)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !op->walk(visit).wasInterrupted() &&
         (isOfKind(op, request) || isBranch(op) || op->getNumRegions() == 0) &&
         op->getName().getDialectNamespace() != "linalg";
}

namespace {

/// The operations of a block that form one tree, while they are collected.
struct TopLevelRun {
  /// Whether `op` can run before all members.
  bool canHoist(Operation *op) const {
    return op->getNumRegions() == 0 &&
           llvm::none_of(op->getOperands(),
                         [&](Value operand) {
                           return members.contains(operand.getDefiningOp());
                         }) &&
           (isSafeToSpeculate(op) ||
            (!mayStop && (isSafeToRepeat(op) ||
                          isa<memref::AllocOp, memref::AllocaOp>(op))));
  }

  /// Pure code at the end has no reason to be sunk.
  void dropPureEnd() {
    while (!members.empty() && isSafeToSpeculate(members.back()))
      after.insert(after.begin(), members.pop_back_val());
  }

  llvm::SetVector<Operation *> members;
  SmallVector<Operation *> before, after;
  bool mayStop = false;
};

} // namespace

FunctionScope::FunctionScope(FunctionOpInterface function,
                             const Resolver &resolver) {
  if (isDataflow(function) || !function->hasTrait<OpTrait::AffineScope>())
    return;
  NestRequest request = resolver.resolve(function, resolver.options);
  order = llvm::to_vector(
      llvm::make_pointer_range(function.getFunctionBody().getOps()));
  TopLevelRun run;
  auto holdsNest = [&](Operation *op) {
    return isLoop(op) ? !isExempt(op, request) : !findChildLoops(op).empty();
  };
  for (Operation *op : order) {
    if (run.canHoist(op)) {
      if (!run.members.empty())
        run.before.push_back(op);
    } else if (isa<memref::DeallocOp>(op)) {
      if (!run.members.empty())
        run.after.push_back(op);
    } else if (canJoin(op, request, resolver)) {
      run.members.insert(op);
      run.mayStop |= mayNotReturn(op);
    } else {
      run.dropPureEnd();
      if (llvm::any_of(run.members, holdsNest) &&
          (run.members.size() > 1 || !isLoop(run.members.front())))
        wrap(run.members.getArrayRef(), run.before, run.after);
      run = {};
    }
  }
}

void FunctionScope::wrap(ArrayRef<Operation *> members,
                         ArrayRef<Operation *> before,
                         ArrayRef<Operation *> after) {
  for (Operation *op : before)
    op->moveBefore(members.front());
  for (Operation *op : llvm::reverse(after))
    op->moveAfter(members.back());
  DenseSet<Operation *> inside(members.begin(), members.end());
  Region *top = members.front()->getParentRegion();
  auto isOutside = [&](OpOperand &use) {
    return !inside.contains(top->findAncestorOpInRegion(*use.getOwner()));
  };
  OpBuilder builder(members.front());
  Location location = (*llvm::find_if(members, [](Operation *op) {
                        return op->getNumRegions() > 0;
                      }))->getLoc();
  SmallVector<Value> yielded, inits;
  for (Operation *op : members)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUses(), isOutside)) {
        yielded.push_back(result);
        inits.push_back(buildPlaceholder(builder, location, result.getType()));
        placeholders.push_back(inits.back().getDefiningOp());
      }
  auto loop = create<affine::AffineForOp>(
      builder, location, 0, 1, 1, inits,
      [](OpBuilder &, Location, Value, ValueRange) {});
  for (auto [value, result] : llvm::zip(yielded, loop.getResults()))
    value.replaceUsesWithIf(result, isOutside);
  builder.setInsertionPointToEnd(loop.getBody());
  auto yield = create<affine::AffineYieldOp>(builder, location, yielded);
  for (Operation *op : members)
    op->moveBefore(yield);
  wrappers.push_back(loop);
}

void FunctionScope::dissolve(RewriterBase &rewriter, Operation *wrapper) {
  llvm::erase(wrappers, wrapper);
  inlineUnitLoop(rewriter, cast<affine::AffineForOp>(wrapper));
}

void FunctionScope::finish(RewriterBase &rewriter, bool hasChanged) {
  for (Operation *placeholder : placeholders)
    if (placeholder->use_empty())
      rewriter.eraseOp(placeholder);
  if (!hasChanged)
    for (Operation *op : order)
      op->moveBefore(op->getBlock(), op->getBlock()->end());
}
