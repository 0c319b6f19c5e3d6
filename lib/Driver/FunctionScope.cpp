#include "Driver/FunctionScope.h"

#include "Analysis/Facts.h"
#include "Analysis/Symbols.h"
#include "Analysis/Threads.h"
#include "Build/Branches.h"
#include "Build/Placeholders.h"
#include "Compatibility.h"
#include "Emit/LoopAttributes.h"
#include "Emit/UnitLoops.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;

/// Why `op` cannot be a statement, a level or a branch of a larger tree, as a
/// clause; empty if it can.
static StringRef findBarrier(Operation *op, const NestRequest &request,
                             const Resolver &resolver) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return "it ends its block";
  if (getAssertedCondition(op))
    return "the nests after it gain from its facts";
  if (isSkipped(op) || resolver.holdsSchedule(op))
    return "it is skipped, or has a schedule of its own";
  if (findConvergent(op, request.calls))
    return "threads must reach it together";
  for (Value result : op->getResults()) {
    if (result.use_empty() || (isa<TensorType>(result.getType()) &&
                               request.tensors == Tensors::Values))
      continue;
    if (!isPlainData(result.getType()))
      return "its result is no number";
    if (mayGoIntoSymbol(result))
      return "an affine map needs its result";
  }
  StringRef cause;
  op->walk([&](Operation *inner) {
    Operation *parent = inner->getParentOp();
    if (inner->getDiscardableAttr(kOptionsAttribute))
      cause = "its options must not spread to its neighbours";
    else if (isLoop(inner) && !isExempt(inner, request) &&
             (!isOfKind(inner, request) ||
              !(inner == op || isLoop(parent) || isBranch(parent))))
      cause = "it has a loop that is no level";
  });
  if (cause.empty() && op->getNumRegions() > 0 && !isOfKind(op, request) &&
      !isBranch(op))
    return "its region is no loop or branch";
  return cause;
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
  // The end of the last tree, which is worth a word if another nest follows.
  std::optional<Obstacle> barrier;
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
    } else if (StringRef cause = findBarrier(op, request, resolver);
               cause.empty()) {
      if (barrier && holdsNest(op))
        barriers.push_back(*std::exchange(barrier, std::nullopt));
      run.members.insert(op);
      run.mayStop |= mayNotReturn(op);
    } else {
      run.dropPureEnd();
      bool hasNest = llvm::any_of(run.members, holdsNest);
      if (hasNest || (!barrier && holdsNest(op)))
        barrier = {op->getLoc(),
                   ("scope=function joins no nests across this '" +
                    op->getName().getStringRef() + "', as " + cause)
                       .str()};
      if (hasNest && (run.members.size() > 1 || !isLoop(run.members.front())))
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
