#include "Targets/Cgra/Predication.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Visits `body` and the blocks of the branches in it, outermost first.
static void forEachBranchBlock(Block &body, function_ref<void(Block &)> visit) {
  visit(body);
  for (Operation &op : body)
    if (isBranch(&op))
      for (Region &side : op.getRegions())
        for (Block &block : side)
          forEachBranchBlock(block, visit);
}

/// Whether `op` is a constant, or the back end's folding will replace it.
static bool foldsAway(Operation *op) {
  if (op->getNumRegions() > 0 || !isSafeToSpeculate(op))
    return false;
  OwningOpRef<Operation *> copy(op->clone());
  SmallVector<OpFoldResult> results;
  return succeeded(copy.get()->fold(results)) && !results.empty();
}

/// Compares the counter of `loop` with its start. By default that always holds.
static Value
compareWithStart(OpBuilder &builder, Location location, AffineForOp loop,
                 arith::CmpIPredicate predicate = arith::CmpIPredicate::sge) {
  AffineMap lower = loop.getLowerBoundMap();
  Value start = buildIndex(builder, location, lower.getResult(0),
                           lower.getNumDims(), loop.getLowerBoundOperands());
  return create<arith::CmpIOp>(builder, location, predicate,
                               loop.getInductionVar(), start);
}

SmallVector<scf::IfOp> polyperfect::findStaleConditions(AffineForOp loop) {
  SmallVector<scf::IfOp> stale;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    bool isFirst = &block == loop.getBody();
    SmallPtrSet<Operation *, 8> sinceBranch;
    for (Operation &op : block) {
      auto branch = dyn_cast<scf::IfOp>(op);
      if (branch && !isFirst &&
          !sinceBranch.contains(branch.getCondition().getDefiningOp()))
        stale.push_back(branch);
      if (isBranch(&op)) {
        isFirst = false;
        sinceBranch.clear();
      } else if (op.getNumResults() == 1 &&
                 op.getResult(0).getType().isInteger(1) && !foldsAway(&op)) {
        sinceBranch.insert(&op);
      }
    }
  });
  return stale;
}

static Value repeatCondition(OpBuilder &builder, Value condition,
                             AffineForOp loop) {
  Operation *last = condition.getDefiningOp();
  if (isa_and_present<arith::CmpIOp, arith::AndIOp, arith::OrIOp,
                      arith::SelectOp>(last) &&
      loop->isAncestor(last) && !foldsAway(last))
    return builder.clone(*last)->getResult(0);
  // A comparison with `false` would fold.
  Location location = condition.getLoc();
  return create<arith::AndIOp>(builder, location, condition,
                               compareWithStart(builder, location, loop));
}

void polyperfect::refreshConditions(RewriterBase &rewriter, AffineForOp loop) {
  for (scf::IfOp branch : findStaleConditions(loop)) {
    Value old = branch.getCondition();
    rewriter.setInsertionPoint(branch);
    Value fresh = repeatCondition(rewriter, old, loop);
    rewriter.modifyOpInPlace(branch, [&] { branch->setOperand(0, fresh); });
    if (old.use_empty())
      rewriter.eraseOp(old.getDefiningOp());
  }
}

/// The back end joins the last blocks of such sides.
static bool hasEqualSides(Operation *branch) {
  auto listNames = [](Region &side) {
    SmallVector<OperationName> names;
    for (Operation &op : side.getOps()) {
      if (isBranch(&op))
        names.clear();
      else if (!op.hasTrait<OpTrait::ConstantLike>())
        names.push_back(op.getName());
    }
    return names;
  };
  return listNames(branch->getRegion(0)) == listNames(branch->getRegion(1));
}

void polyperfect::splitSides(RewriterBase &rewriter, scf::IfOp branch) {
  if (branch.getElseRegion().empty())
    return;
  Location location = branch.getLoc();
  rewriter.setInsertionPointAfter(branch);
  Value negated = buildNegation(rewriter, location, branch.getCondition());
  auto other =
      create<scf::IfOp>(rewriter, location, TypeRange(), negated, false, false);
  rewriter.inlineRegionBefore(branch.getElseRegion(), other.getThenRegion(),
                              other.getThenRegion().end());
}

void polyperfect::splitEqualSides(RewriterBase &rewriter, AffineForOp loop) {
  SmallVector<scf::IfOp> branches;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    for (auto branch : block.getOps<scf::IfOp>())
      if (branch.getNumResults() == 0 && hasEqualSides(branch))
        branches.push_back(branch);
  });
  for (scf::IfOp branch : branches)
    splitSides(rewriter, branch);
}

unsigned polyperfect::countBranches(AffineForOp loop) {
  unsigned branches = 0;
  loop.walk([&](Operation *op) { branches += isBranch(op); });
  return branches;
}

void polyperfect::eraseDeadOperations(RewriterBase &rewriter,
                                      AffineForOp loop) {
  SmallVector<Operation *> ops;
  loop.getBody()->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { ops.push_back(op); });
  // A branch comes after its contents here, and before the producers of those.
  for (Operation *op : llvm::reverse(ops))
    if (isOpTriviallyDead(op) && !mayNotReturn(op))
      rewriter.eraseOp(op);
}

void polyperfect::foldBody(RewriterBase &rewriter, AffineForOp loop) {
  SmallVector<Operation *> ops;
  loop.getBody()->walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    if (isBranch(op))
      for (OpResult result : op->getResults()) {
        auto yielded = [&](unsigned side) {
          return op->getRegion(side).front().back().getOperand(
              result.getResultNumber());
        };
        if (yielded(0) == yielded(1))
          rewriter.replaceAllUsesWith(result, yielded(0));
      }
    if (op->getNumRegions() > 0 || op->getNumResults() != 1 ||
        !isMemoryEffectFree(op) || op->hasTrait<OpTrait::ConstantLike>() ||
        !(isa<arith::SelectOp>(op) || op->getResultTypes()[0].isIntOrIndex()))
      continue;
    SmallVector<Value> results;
    rewriter.setInsertionPoint(op);
    if (succeeded(rewriter.tryFold(op, results)) && !results.empty())
      rewriter.replaceAllOpUsesWith(op, results);
  }
  eraseDeadOperations(rewriter, loop);
}

/// The last branch in `side`, if it has results and `side` is the first of two.
static Operation *findInnerMerge(Block &side) {
  Operation *outer = side.getParentOp();
  if (!isBranch(outer) || side.getParent() != &outer->getRegion(0) ||
      outer->getRegion(1).empty())
    return nullptr;
  for (Operation &op : llvm::reverse(side))
    if (isBranch(&op))
      return op.getNumResults() > 0 ? &op : nullptr;
  return nullptr;
}

/// Whether `value` is there before `op` starts. Constants come first of all.
static bool precedes(Value value, Operation *op) {
  Operation *source = value.getDefiningOp();
  if (!source || source->hasTrait<OpTrait::ConstantLike>())
    return true;
  Operation *level = source->getBlock()->findAncestorOpInBlock(*op);
  return level && source->isBeforeInBlock(level);
}

/// Whether a value from before `inner` is used after the branch around it, or
/// as a result of that.
static bool isPassed(Operation *inner, AffineForOp loop) {
  auto usesEarlier = [&](Operation *user) {
    return llvm::any_of(user->getOperands(),
                        [&](Value value) { return precedes(value, inner); })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  if (usesEarlier(inner->getBlock()->getTerminator()).wasInterrupted())
    return true;
  for (Operation *op = inner->getParentOp(); op != loop; op = op->getParentOp())
    for (Operation *next = op; (next = next->getNextNode());)
      if (next->walk(usesEarlier).wasInterrupted())
        return true;
  return false;
}

SmallVector<Operation *> polyperfect::findNestedMerges(AffineForOp loop) {
  SmallVector<Operation *> nested;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    Operation *inner = findInnerMerge(block);
    for (Operation &op : block)
      if (isBranch(&op) &&
          (hasEqualSides(&op) || (&op == inner && isPassed(inner, loop))))
        nested.push_back(&op);
  });
  return nested;
}

static bool isUsedIn(Value value, AffineForOp loop) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return loop->isProperAncestor(user);
  });
}

bool polyperfect::usesInit(AffineForOp loop) {
  return llvm::any_of(loop.getInits(),
                      [&](Value init) { return isUsedIn(init, loop); });
}

void polyperfect::separateInits(RewriterBase &rewriter,
                                ArrayRef<AffineForOp> band) {
  AffineForOp root = band.front(), loop = band.back();
  rewriter.setInsertionPoint(root);
  for (OpOperand &init : loop.getInitsMutable()) {
    Value value = init.get(), copy;
    if (!isUsedIn(value, loop) || !root.isDefinedOutsideOfLoop(value) ||
        !isPlainData(value.getType()))
      continue;
    if (matchPattern(value, m_Constant())) {
      copy = rewriter.clone(*value.getDefiningOp())->getResult(0);
    } else {
      Value yes = create<arith::ConstantOp>(rewriter, loop.getLoc(),
                                            rewriter.getBoolAttr(true));
      copy =
          create<arith::SelectOp>(rewriter, loop.getLoc(), yes, value, value);
    }
    rewriter.modifyOpInPlace(loop, [&] { init.set(copy); });
  }
}

static bool reaches(Value source, Value target) {
  llvm::SetVector<Value> reached;
  reached.insert(source);
  for (size_t k = 0; k < reached.size(); ++k)
    for (OpOperand &use : Value(reached[k]).getUses()) {
      Operation *user = use.getOwner();
      reached.insert(user->result_begin(), user->result_end());
      if (user->hasTrait<OpTrait::IsTerminator>() &&
          isBranch(user->getParentOp()))
        reached.insert(user->getParentOp()->getResult(use.getOperandNumber()));
    }
  return reached.contains(target);
}

static void restartInBody(RewriterBase &rewriter, AffineForOp root,
                          AffineForOp loop, OpOperand &init, Value held) {
  Location location = loop.getLoc();
  rewriter.setInsertionPointToStart(loop.getBody());
  Value isFirst =
      compareWithStart(rewriter, location, loop, arith::CmpIPredicate::eq);
  auto value =
      create<arith::SelectOp>(rewriter, location, isFirst, init.get(), held);
  rewriter.replaceAllUsesExcept(held, value, value);
  rewriter.setInsertionPoint(root);
  Value poison = create<ub::PoisonOp>(rewriter, location, held.getType());
  rewriter.modifyOpInPlace(loop, [&] { init.set(poison); });
}

void polyperfect::closeRecurrences(RewriterBase &rewriter,
                                   ArrayRef<AffineForOp> band) {
  AffineForOp root = band.front(), loop = band.back();
  for (auto [init, held, next, result] :
       llvm::zip(loop.getInitsMutable(), loop.getRegionIterArgs(),
                 loop.getBody()->getTerminator()->getOpOperands(),
                 loop.getResults())) {
    if (!isPlainData(held.getType()))
      continue;
    if (loop != root && result.use_empty() &&
        loop.getLowerBoundMap().getNumResults() == 1 &&
        root.isDefinedOutsideOfLoop(init.get()) &&
        !init.get().getDefiningOp<ub::PoisonOp>())
      restartInBody(rewriter, root, loop, init, held);
    if (!reaches(held, next.get()))
      tieTo(rewriter, next, held, loop);
  }
}

bool polyperfect::usesCounter(ArrayRef<AffineForOp> band) {
  return llvm::any_of(band, [&](AffineForOp loop) {
    return isUsedIn(loop.getInductionVar(), band.back());
  });
}

static bool hasSubscripts(Operation *op) {
  std::optional<ElementAccess> access = asElementAccess(op);
  return access && access->map.getNumResults() > 0;
}

/// The back end folds these into the operations that use them.
static bool isInvariant(Value value, AffineForOp loop) {
  auto outer = value.getParentRegion()->getParentOfType<AffineForOp>();
  bool isCounter = isAffineForInductionVar(value);
  return matchPattern(value, m_Constant()) || (outer != loop && !isCounter);
}

SmallVector<OpOperand *> polyperfect::findUnpredicatedUses(AffineForOp loop) {
  SmallVector<OpOperand *> uses;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    bool isGuarded = &block != loop.getBody();
    DenseSet<Value> loose;
    auto isLoose = [&](Value value) {
      return isInvariant(value, loop) || loose.contains(value);
    };
    for (Operation &op : block) {
      std::optional<ElementAccess> access = asElementAccess(&op);
      if (hasSubscripts(&op) || isBranch(&op))
        continue;
      if (access && access->stored && isLoose(access->stored))
        uses.push_back(&op.getOpOperand(0));
      if (isGuarded && llvm::all_of(op.getOperands(), isLoose) &&
          !op.hasTrait<OpTrait::ConstantLike>())
        loose.insert(op.result_begin(), op.result_end());
    }
    for (OpOperand &yielded : block.getTerminator()->getOpOperands())
      if (loose.contains(yielded.get()))
        uses.push_back(&yielded);
  });
  return uses;
}

SmallVector<Operation *> polyperfect::findLooseShortcuts(AffineForOp loop) {
  SmallVector<Operation *> found;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    // What was computed since the last branch, with its results; those of these
    // that need no merged value; and the same from before that branch.
    DenseSet<Value> recent, loose, direct, looseBefore;
    bool isAtEntry = &block == loop.getBody();
    for (Operation &op : block) {
      for (Value operand : op.getOperands())
        if (looseBefore.erase(operand))
          found.push_back(operand.getDefiningOp());
      if (isBranch(&op)) {
        bool hasShortcuts =
            !std::exchange(isAtEntry, false) && op.getNumResults() == 0;
        direct = hasShortcuts ? recent : DenseSet<Value>();
        looseBefore = hasShortcuts ? loose : DenseSet<Value>();
        direct.insert(op.result_begin(), op.result_end());
        recent = {op.result_begin(), op.result_end()};
        loose.clear();
      } else if (!op.hasTrait<OpTrait::ConstantLike>()) {
        recent.insert(op.result_begin(), op.result_end());
        if (llvm::all_of(op.getOperands(),
                         [&](Value operand) {
                           return direct.contains(operand) ||
                                  loose.contains(operand) ||
                                  isInvariant(operand, loop);
                         }) &&
            !llvm::all_of(op.getOperands(), [&](Value operand) {
              return isInvariant(operand, loop);
            }))
          loose.insert(op.result_begin(), op.result_end());
      }
    }
  });
  return found;
}

void polyperfect::tieTo(RewriterBase &rewriter, OpOperand &use, Value other,
                        AffineForOp loop) {
  Operation *user = use.getOwner();
  Location location = user->getLoc();
  rewriter.setInsertionPoint(user);
  Value always = compareWithStart(rewriter, location, loop);
  Value tied =
      create<arith::SelectOp>(rewriter, location, always, use.get(), other);
  rewriter.modifyOpInPlace(user, [&] { use.set(tied); });
}

/// Returns false if `use` is no scalar, or might be an operand of a map.
static bool tieToConstant(RewriterBase &rewriter, OpOperand &use,
                          AffineForOp loop) {
  Operation *user = use.getOwner();
  Type type = use.get().getType();
  bool isStored = asElementAccess(user) && use.getOperandNumber() == 0;
  if (!type.isSignlessIntOrIndexOrFloat() ||
      (type.isIndex() && !isStored &&
       !user->hasTrait<OpTrait::IsTerminator>() && !isa<arith::CmpIOp>(user)))
    return false;
  // A select between equal values folds away.
  TypedAttr other = rewriter.getZeroAttr(type);
  if (Attribute own; matchPattern(use.get(), m_Constant(&own)) && own == other)
    other = rewriter.getOneAttr(type);
  rewriter.setInsertionPoint(user);
  tieTo(rewriter, use,
        create<arith::ConstantOp>(rewriter, user->getLoc(), other), loop);
  return true;
}

void polyperfect::separateMerges(RewriterBase &rewriter, AffineForOp loop) {
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    Operation *inner = findInnerMerge(block), *outer = block.getParentOp();
    for (OpOperand &yielded : block.getTerminator()->getOpOperands())
      if ((inner && precedes(yielded.get(), inner)) ||
          (outer != loop && hasEqualSides(outer)))
        tieToConstant(rewriter, yielded, loop);
  });
}

/// Ties an operand of `op`, or else one of what computes those since the last
/// branch.
static bool tieOperand(RewriterBase &rewriter, Operation *op,
                       AffineForOp loop) {
  for (OpOperand &use : op->getOpOperands()) {
    Operation *source = use.get().getDefiningOp(), *last = op;
    while (last && last != source && !isBranch(last))
      last = last->getPrevNode();
    if (tieToConstant(rewriter, use, loop) ||
        (last && !isBranch(last) && tieOperand(rewriter, source, loop)))
      return true;
  }
  return false;
}

void polyperfect::anchorShortcuts(RewriterBase &rewriter, AffineForOp loop) {
  // One tie may serve several values.
  for (Operation *op : findLooseShortcuts(loop))
    if (llvm::is_contained(findLooseShortcuts(loop), op))
      tieOperand(rewriter, op, loop);
}

void polyperfect::tieToCounter(RewriterBase &rewriter,
                               ArrayRef<AffineForOp> band) {
  AffineForOp loop = band.back();
  for (OpOperand *use : findUnpredicatedUses(loop))
    tieToConstant(rewriter, *use, loop);
  if (usesCounter(band))
    return;
  SmallVector<OpOperand *> live;
  forEachBranchBlock(*loop.getBody(), [&](Block &block) {
    for (Operation &op : block)
      if (op.getNumRegions() == 0 && !wouldOpBeTriviallyDead(&op))
        llvm::append_range(live, llvm::make_pointer_range(op.getOpOperands()));
  });
  for (OpOperand *use : live)
    if (tieToConstant(rewriter, *use, loop))
      return;
}
