#include "Targets/Cgra/AccessOrder.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/Comparisons.h"
#include "Forms/Select.h"
#include "Targets/Cgra/Phases.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Routing.h"
#include "Targets/Cgra/Sharing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The operations in `loop` whose results `user` waits for.
static DenseSet<Operation *> findProducers(Operation *user, AffineForOp loop) {
  DenseSet<Operation *> producers;
  llvm::SetVector<Value> needed;
  auto reach = [&](Operation *op) {
    for (; op != loop && producers.insert(op).second; op = op->getParentOp())
      needed.insert(op->operand_begin(), op->operand_end());
  };
  reach(user);
  for (size_t k = 0; k < needed.size(); ++k) {
    auto result = dyn_cast<OpResult>(needed[k]);
    if (!result || !loop->isProperAncestor(result.getOwner()))
      continue;
    reach(result.getOwner());
    // The results of a branch do not wait for each other.
    for (Region &side : result.getOwner()->getRegions())
      needed.insert(side.front().back().getOperand(result.getResultNumber()));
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

static SmallVector<Conflict> findConflicts(ModelledBand &band) {
  SmallVector<Conflict> conflicts;
  BandModel &model = band.getModel();
  ArrayRef<BandAccess> accesses = model.getAccesses();
  for (const BandAccess &store : accesses) {
    if (!store.writes || !store.isElement)
      continue;
    DenseSet<Operation *> producers =
        findProducers(store.op, band.loops.back());
    for (const BandAccess *first = accesses.begin(); first != &store; ++first) {
      if (!first->isElement || producers.contains(first->op) ||
          !model.mayMeet(*first, store))
        continue;
      auto observes = [&](const BandAccess &other) {
        return (!other.writes || !other.isElement) &&
               model.compare(*first, other) != Overlap::Never;
      };
      auto overwrites = [&](const BandAccess &other) {
        return other.writes && model.compare(*first, other) != Overlap::Never;
      };
      conflicts.push_back(
          {first->op, store.op, model.compare(*first, store),
           first->writes && std::any_of(first + 1, &store, observes),
           first->writes && std::any_of(first + 1, &store, overwrites)});
    }
  }
  return conflicts;
}

/// `value`, and those that selects and branches may choose for it.
static llvm::SetVector<Value> findChoices(Value value) {
  llvm::SetVector<Value> choices;
  choices.insert(value);
  for (size_t k = 0; k < choices.size(); ++k) {
    Operation *op = choices[k].getDefiningOp();
    if (isa_and_present<arith::SelectOp>(op))
      choices.insert(op->operand_begin() + 1, op->operand_end());
    else if (op && isBranch(op))
      for (Region &side : op->getRegions())
        choices.insert(side.front().back().getOperand(
            cast<OpResult>(choices[k]).getResultNumber()));
  }
  return choices;
}

SmallVector<UnorderedPair> polyperfect::findUnorderedPairs(ModelledBand &band) {
  SmallVector<UnorderedPair> pairs;
  for (const Conflict &conflict : findConflicts(band)) {
    if (conflict.isHarmless())
      continue;
    pairs.push_back(conflict.getPlaces());
    if (!conflict.isOfStores())
      continue;
    llvm::SetVector<Value> later = findChoices(conflict.store->getOperand(0));
    pairs.back().mayAgree =
        llvm::any_of(findChoices(conflict.first->getOperand(0)),
                     [&](Value value) { return later.contains(value); });
  }
  return pairs;
}

/// The result of `load`, or one of its branch that needs it, that `store` can
/// have in place of its own value.
static Value findVisibleResult(Operation *load, Operation *store,
                               AffineForOp loop) {
  DominanceInfo dominance(loop);
  if (load->getResultTypes()[0] != store->getOperand(0).getType())
    return nullptr;
  Value value = load->getResult(0);
  while (!dominance.properlyDominates(value, store)) {
    Operation *branch = value.getParentRegion()->getParentOp();
    Operation *yield = value.getParentBlock()->getTerminator();
    auto position = llvm::find_if(yield->getOperands(), [&](Value yielded) {
      Operation *source = yielded.getDefiningOp();
      return yielded == value ||
             (source && !isBranch(source) && loop->isProperAncestor(source) &&
              yielded.getType() == value.getType() &&
              findProducers(source, loop).contains(load));
    });
    if (!isBranch(branch) || position == yield->operand_end())
      return nullptr;
    value = branch->getResult(position - yield->operand_begin());
  }
  return value;
}

bool polyperfect::waitForLoad(RewriterBase &rewriter, Operation *load,
                              Operation *store, AffineForOp loop) {
  DominanceInfo dominance(loop);
  OpOperand &stored = store->getOpOperand(0);
  Value loaded = findVisibleResult(load, store, loop);
  if (!loaded)
    return false;
  // The store's own guard is a test that holds wherever the value is needed.
  auto branch = dyn_cast<scf::IfOp>(store->getParentOp());
  if (branch && store->getBlock() == branch.thenBlock() &&
      dominance.properlyDominates(stored.get(), branch) &&
      dominance.properlyDominates(loaded, branch)) {
    rewriter.setInsertionPoint(branch);
    Value tied = create<arith::SelectOp>(
        rewriter, store->getLoc(), branch.getCondition(), stored.get(), loaded);
    rewriter.modifyOpInPlace(store, [&] { stored.set(tied); });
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

/// Returns the pairs of stores for which there is no remedy.
static SmallVector<AccessPair> orderStores(RewriterBase &rewriter,
                                           ArrayRef<Conflict> conflicts,
                                           AffineForOp loop) {
  llvm::SetVector<Operation *> dead;
  for (const Conflict &conflict : conflicts)
    if (conflict.isOfStores() && conflict.overlap == Overlap::Always &&
        !conflict.isObserved &&
        conflict.store->getParentRegion()->isAncestor(
            conflict.first->getParentRegion()))
      dead.insert(conflict.first);
  SmallVector<AccessPair> left;
  for (const Conflict &conflict : conflicts)
    if (conflict.isOfStores() && !dead.contains(conflict.first) &&
        !dead.contains(conflict.store) && !conflict.isHarmless() &&
        !storeSameValue(rewriter, conflict, loop))
      left.emplace_back(conflict.first, conflict.store);
  for (Operation *store : dead)
    rewriter.eraseOp(store);
  eraseDeadOperations(rewriter, loop);
  return left;
}

SmallVector<UnorderedPair> polyperfect::orderAccesses(RewriterBase &rewriter,
                                                      ModelledBand &band) {
  AffineForOp loop = band.loops.back();
  SmallVector<Conflict> conflicts = findConflicts(band);
  auto findAgain = [&] {
    band.invalidate();
    conflicts = findConflicts(band);
  };
  // If-conversion puts all values in front of the stores, where each can have
  // any of them. It also leaves no branch inside another.
  auto needsValues = [&](const Conflict &conflict) {
    return conflict.overlap != Overlap::Unknown &&
           (conflict.isOfStores() ||
            !findVisibleResult(conflict.first, conflict.store, loop));
  };
  if (band.request.guardOp == GuardOp::Select &&
      (llvm::any_of(conflicts, needsValues) ||
       !findNestedMerges(loop).empty())) {
    convertToSelects(rewriter, band, GuardedStores::BranchAtEnd);
    hoistGuardedLoads(rewriter, loop);
    shareOperations(rewriter, loop, band.request.distinctArgs);
    foldBody(rewriter, loop);
    findAgain();
  }

  // A tie is built at its store, too late for an earlier store to use it.
  SmallVector<AccessPair> left;
  if (!conflicts.empty()) {
    left = orderStores(rewriter, conflicts, loop);
    foldBody(rewriter, loop);
    findAgain();
  }
  SmallVector<UnorderedPair> unordered;
  for (auto [first, second] : left)
    unordered.push_back({first->getLoc(), second->getLoc()});
  for (const Conflict &conflict : conflicts)
    if (!conflict.isOfStores() &&
        !findVisibleResult(conflict.first, conflict.store, loop))
      left.emplace_back(conflict.first, conflict.store);
  llvm::append_range(left, band.getModel().findReloads());
  if (!left.empty() && succeeded(splitIntoPhases(rewriter, band.loops, left))) {
    unordered.clear();
    findAgain();
  }
  for (const Conflict &conflict : conflicts)
    if (!conflict.isOfStores() &&
        !waitForLoad(rewriter, conflict.first, conflict.store,
                     band.loops.back()))
      unordered.push_back(conflict.getPlaces());
  return unordered;
}
