#include "Targets/Cgra/AccessOrder.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/BandModel.h"
#include "Forms/Comparisons.h"
#include "Targets/Cgra/Predication.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The operations in `loop` whose results `store` waits for.
static DenseSet<Operation *> findProducers(Operation *store, AffineForOp loop) {
  DenseSet<Operation *> producers;
  SmallVector<Operation *> pending{store};
  auto reach = [&](Operation *op) {
    if (op && loop->isProperAncestor(op) && producers.insert(op).second)
      pending.push_back(op);
  };
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    reach(op->getParentOp());
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      reach(source);
      if (source && isBranch(source))
        for (Region &side : source->getRegions())
          reach(side.front().getTerminator());
    }
  }
  return producers;
}

namespace {

struct Conflict {
  Operation *first, *store;
  Overlap overlap;
  /// Whether something between the two may read the cell.
  bool isObserved;
  /// Whether something between the two may write it.
  bool isOverwritten;

  UnorderedPair getPlaces() const { return {first->getLoc(), store->getLoc()}; }
  bool isOfStores() const { return first->getNumResults() == 0; }
  bool isHarmless() const {
    return isOfStores() && first->getOperand(0) == store->getOperand(0);
  }
};

} // namespace

static SmallVector<Conflict> findConflicts(ArrayRef<AffineForOp> band,
                                           const NestRequest &request) {
  SmallVector<Conflict> conflicts;
  BandModel model(band, request);
  ArrayRef<BandAccess> accesses = model.getAccesses();
  for (const BandAccess &store : accesses) {
    if (!store.writes || !store.isElement)
      continue;
    DenseSet<Operation *> producers = findProducers(store.op, band.back());
    for (const BandAccess *first = accesses.begin(); first != &store; ++first) {
      if (!first->isElement || producers.contains(first->op))
        continue;
      Overlap overlap = model.compare(*first, store);
      if (overlap == Overlap::Never ||
          insideMutuallyExclusiveRegions(first->op, store.op))
        continue;
      auto observes = [&](const BandAccess &other) {
        return (!other.writes || !other.isElement) &&
               model.compare(*first, other) != Overlap::Never;
      };
      auto overwrites = [&](const BandAccess &other) {
        return other.writes && model.compare(*first, other) != Overlap::Never;
      };
      conflicts.push_back(
          {first->op, store.op, overlap,
           first->writes && std::any_of(first + 1, &store, observes),
           first->writes && std::any_of(first + 1, &store, overwrites)});
    }
  }
  return conflicts;
}

SmallVector<UnorderedPair>
polyperfect::findUnorderedPairs(ArrayRef<AffineForOp> band,
                                const NestRequest &request) {
  SmallVector<UnorderedPair> pairs;
  for (const Conflict &conflict : findConflicts(band, request))
    if (!conflict.isHarmless())
      pairs.push_back(conflict.getPlaces());
  return pairs;
}

/// The result of `load`, or one of its branch that needs it, that `user` can
/// have.
static Value findVisibleResult(Operation *load, Operation *user,
                               AffineForOp loop, DominanceInfo &dominance) {
  Value value = load->getResult(0);
  while (!dominance.properlyDominates(value, user)) {
    Operation *branch = value.getParentRegion()->getParentOp();
    Operation *yield = value.getParentBlock()->getTerminator();
    auto position = llvm::find_if(yield->getOperands(), [&](Value yielded) {
      Operation *source = yielded.getDefiningOp();
      return source && yielded.getType() == value.getType() &&
             (source == load || findProducers(source, loop).contains(load));
    });
    if (!isBranch(branch) || position == yield->operand_end())
      return nullptr;
    value = branch->getResult(position - yield->operand_begin());
  }
  return value;
}

static bool waitForLoad(RewriterBase &rewriter, const Conflict &conflict,
                        AffineForOp loop) {
  DominanceInfo dominance(loop);
  OpOperand &stored = conflict.store->getOpOperand(0);
  Value loaded =
      findVisibleResult(conflict.first, conflict.store, loop, dominance);
  if (!loaded || loaded.getType() != stored.get().getType())
    return false;
  // The store's own guard is a test that holds wherever the value is needed.
  auto branch = dyn_cast<scf::IfOp>(conflict.store->getParentOp());
  if (branch && conflict.store->getBlock() == branch.thenBlock() &&
      dominance.properlyDominates(stored.get(), branch) &&
      dominance.properlyDominates(loaded, branch)) {
    rewriter.setInsertionPoint(branch);
    Value tied =
        create<arith::SelectOp>(rewriter, conflict.store->getLoc(),
                                branch.getCondition(), stored.get(), loaded);
    rewriter.modifyOpInPlace(conflict.store, [&] { stored.set(tied); });
    return true;
  }
  tieTo(rewriter, stored, loaded, loop);
  return true;
}

/// Makes the first store write the value of the second wherever the second
/// will overwrite it.
static bool storeSameValue(RewriterBase &rewriter, const Conflict &conflict,
                           AffineForOp loop) {
  Operation *first = conflict.first, *second = conflict.store;
  std::optional<ElementAccess> a = asElementAccess(first),
                               b = asElementAccess(second);
  if (!a || !b || conflict.overlap == Overlap::Unknown || conflict.isObserved ||
      llvm::any_of(b->map.getResults(), mayDivideByZero))
    return false;
  SmallVector<Value> needed(second->getOperands());
  Value isTaken;
  if (!second->getParentRegion()->isAncestor(first->getParentRegion())) {
    auto branch = dyn_cast<scf::IfOp>(second->getParentOp());
    if (!branch || second->getBlock() != branch.thenBlock() ||
        !branch->getParentRegion()->isAncestor(first->getParentRegion()))
      return false;
    needed.push_back(isTaken = branch.getCondition());
  }
  DominanceInfo dominance(loop);
  auto areThereAt = [&](Operation *op) {
    return llvm::all_of(needed, [&](Value value) {
      return dominance.properlyDominates(value, op);
    });
  };
  if (!areThereAt(first)) {
    Operation *later = first->getBlock()->findAncestorOpInBlock(*second);
    if (!later || conflict.isOverwritten || !areThereAt(later))
      return false;
    rewriter.moveOpBefore(first, later);
  }

  Location location = first->getLoc();
  rewriter.setInsertionPoint(first);
  auto select = [&](Value condition, Value yes, Value no) -> Value {
    return create<arith::SelectOp>(rewriter, location, condition, yes, no);
  };
  Value meet = conflict.overlap == Overlap::Always
                   ? Value()
                   : buildSubscriptsEqual(rewriter, location, *a, *b);
  Value value = meet ? select(meet, b->stored, a->stored) : b->stored;
  // The subscripts may be poison where the second store does not run.
  if (isTaken)
    value = select(isTaken, value, a->stored);
  rewriter.modifyOpInPlace(first, [&] { first->setOperand(0, value); });
  return true;
}

SmallVector<UnorderedPair>
polyperfect::orderAccesses(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                           const NestRequest &request) {
  SmallVector<Conflict> conflicts = findConflicts(band, request);
  SmallVector<UnorderedPair> left;
  // A tie is built at its store, too late for an earlier store to use it.
  for (const Conflict &conflict : conflicts)
    if (conflict.isOfStores() && !conflict.isHarmless() &&
        !storeSameValue(rewriter, conflict, band.back()))
      left.push_back(conflict.getPlaces());
  llvm::SetVector<Operation *> dead;
  for (const Conflict &conflict : conflicts)
    if (conflict.isOfStores() && conflict.overlap == Overlap::Always &&
        !conflict.isObserved &&
        conflict.store->getParentRegion()->isAncestor(
            conflict.first->getParentRegion()))
      dead.insert(conflict.first);
  for (const Conflict &conflict : conflicts)
    if (!conflict.isOfStores() && !dead.contains(conflict.store) &&
        !waitForLoad(rewriter, conflict, band.back()))
      left.push_back(conflict.getPlaces());
  for (Operation *store : dead)
    rewriter.eraseOp(store);
  return left;
}
