// The body is first laid out as one list of steps, each with the path of
// branches on which it runs. Then each stretch of steps that must not run off
// its path is wrapped in an `scf.if`.
#include "Forms/Select.h"

#include "Analysis/Threads.h"
#include "Backstop.h"
#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/Comparisons.h"
#include "Forms/GuardedSteps.h"
#include "Forms/SafeAccesses.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Each load is compared with each delayed store, so their number is limited.
static constexpr size_t kMaxDelayedStores = 64;

namespace {

/// A store that has not been placed yet, and those that it stands for.
struct DelayedStore {
  SmallVector<const BandAccess *, 1> origins;
  const Path *path;
  Value value;

  Operation *getOp() const { return origins.back()->op; }
};

} // namespace

/// Whether `outer` is taken whenever `inner` is.
static bool covers(const Path *outer, const Path *inner) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

static bool canFlatten(Operation *op) {
  // A select of tensors would not bufferize in place, nor one of tokens lower.
  auto isSelectable = [](Type type) {
    return isPlainData(type) || isa<BaseMemRefType>(type);
  };
  if (!isBranch(op) || definesAffineOperand(op) || findConvergent(op) ||
      !llvm::all_of(op->getResultTypes(), isSelectable))
    return false;
  if (auto guard = dyn_cast<AffineIfOp>(op))
    if (llvm::any_of(guard.getIntegerSet().getConstraints(), mayDivideByZero))
      return false;
  auto isMovable = [&](Operation *inner) {
    // A branch that holds a loop is a fork, which other options deal with.
    bool stays =
        isa<AffineForOp>(inner) ||
        (inner != op && !isSafeToSpeculate(inner) && !canBeYielded(inner));
    return stays ? WalkResult::interrupt() : WalkResult::advance();
  };
  return !op->walk(isMovable).wasInterrupted();
}

/// Whether the condition of `branch` may be poison where it is not reached.
static bool mayTestPoison(Operation *branch, AffineForOp loop) {
  auto guard = dyn_cast<AffineIfOp>(branch);
  if (!guard)
    return true;
  // A product in an affine map is lowered with the promise not to wrap.
  bool multiplies = false;
  guard.getIntegerSet().walkExprs([&](AffineExpr expr) {
    multiplies |= expr.getKind() == AffineExprKind::Mul &&
                  cast<AffineBinaryOpExpr>(expr).getRHS() != -1;
  });
  return multiplies || llvm::any_of(guard->getOperands(), [&](Value operand) {
           return mayBePoison(operand) ||
                  (operand.getDefiningOp() &&
                   !loop.isDefinedOutsideOfLoop(operand));
         });
}

namespace {

class IfConversion {
public:
  IfConversion(RewriterBase &rewriter, ModelledBand &band, GuardedStores stores)
      : rewriter(rewriter), root(band.loops.front()), loop(band.loops.back()),
        end(loop.getBody()->getTerminator()), model(band.getModel()),
        speculable(findSafeAccesses(model, stores == GuardedStores::Select)) {
    if (band.request.removesHazards())
      keepGuardsThatOrder(model, speculable);
    loop->walk([&](Operation *op) {
      original.insert(op);
      if (hasTotalAddress(op, loop))
        totalAddresses.insert(op);
    });
  }

  /// Whether there is a branch that an earlier conversion would not have left.
  bool hasBranchToFlatten() {
    return llvm::any_of(*loop.getBody(), [&](Operation &op) {
      return canFlatten(&op) && (isa<AffineIfOp>(op) || vanishes(&op));
    });
  }

  bool hasReload() { return !model.findReloads().empty(); }

  void run() {
    for (const BandAccess &access : model.getAccesses())
      if (speculable.contains(access.op))
        rewriter.modifyOpInPlace(access.op,
                                 [&] { weakenPromises(model, access); });
    layOut(*loop.getBody(), nullptr);
    placeDelayedStores();
    for (Operation *op : llvm::reverse(replaced)) {
      steps.erase(op);
      rewriter.eraseOp(op);
    }
    DenseSet<Operation *> conditions;
    for (const Path &path : paths)
      conditions.insert(path.isTaken.getDefiningOp());
    eraseUnusedAdditions(conditions);
    wrapGuardedSteps(rewriter, root, *loop.getBody(), steps);
    for (const DelayedStore &store : guardedStores)
      simplifyUnion(store);
    eraseUnusedAdditions(DenseSet<Operation *>());
    model.rethrowError();
  }

private:
  bool vanishes(Operation *branch) {
    return llvm::all_of(branch->getRegions(), [&](Region &side) {
      return llvm::all_of(side.getOps(), [&](Operation &op) {
        return op.hasTrait<OpTrait::IsTerminator>() || isSafeToSpeculate(&op) ||
               speculable.contains(&op) || (isBranch(&op) && vanishes(&op));
      });
    });
  }

  /// Whether `op` is a load or store whose subscripts can always be computed.
  static bool isPlain(Operation *op) {
    std::optional<ElementAccess> element = asElementAccess(op);
    return element && llvm::none_of(element->map.getResults(), mayDivideByZero);
  }

  template <typename Op, typename... Operands>
  Value append(Location location, Operands... operands) {
    rewriter.setInsertionPoint(end);
    return create<Op>(rewriter, location, operands...);
  }

  Value select(Location location, Value condition, Value yes, Value no) {
    return yes == no ? yes
                     : append<arith::SelectOp>(location, condition, yes, no);
  }

  /// Off `path`, a condition that depends on data may be poison, which only a
  /// select stops.
  Value restrictTo(const Path *path, Value condition, bool mayBePoison) {
    Location location = condition.getLoc();
    if (!path)
      return condition;
    if (mayBePoison)
      return select(
          location, path->isTaken, condition,
          append<arith::ConstantOp>(location, rewriter.getBoolAttr(false)));
    return append<arith::AndIOp>(location, path->isTaken, condition);
  }

  void place(Operation *op, const Path *path, bool needsGuard) {
    rewriter.moveOpBefore(op, end);
    steps[op] = {path, path && needsGuard};
  }

  bool canHoist(Operation *op) {
    return isSafeToSpeculate(op) &&
           llvm::all_of(op->getOperands(), [&](Value operand) {
             Operation *source = operand.getDefiningOp();
             return !source || !loop->isAncestor(source) ||
                    hoisted.contains(source);
           });
  }

  /// Keeps a function of the counters out of every `scf.if`: an access that
  /// runs off its path needs its subscripts there too.
  void hoist(Operation *op) {
    Operation *place = hoisted.empty() ? &loop.getBody()->front()
                                       : hoisted.back()->getNextNode();
    if (place != op)
      rewriter.moveOpBefore(op, place);
    hoisted.insert(op);
  }

  void layOut(Block &block, const Path *path) {
    for (Operation *op : llvm::to_vector(
             llvm::make_pointer_range(block.without_terminator()))) {
      if (canFlatten(op)) {
        flatten(op, path);
      } else if (canHoist(op)) {
        hoist(op);
      } else if (!isPlain(op)) {
        for (const Effect &effect : collectEffects(op))
          for (const BandAccess *access : model.getAccessesOf(effect.op))
            placeStoresBefore(*access);
        if (mayNotReturn(op))
          placeStoresIf([](const DelayedStore &store) {
            return !store.origins.front()->isPrivate;
          });
        place(op, path, !isSafeToSpeculate(op));
      } else if (const BandAccess &access = *model.getAccessesOf(op).front();
                 access.writes) {
        delay(access, path);
      } else {
        forwardTo(access, path);
      }
    }
  }

  void flatten(Operation *branch, const Path *path) {
    Location location = branch->getLoc();
    rewriter.setInsertionPoint(end);
    auto guard = dyn_cast<AffineIfOp>(branch);
    Value condition =
        guard ? buildCondition(rewriter, guard) : branch->getOperand(0);
    bool mayBePoison = path && mayTestPoison(branch, loop);
    Path &taken = paths.emplace_back(
        Path{path, restrictTo(path, condition, mayBePoison)});
    rewriter.setInsertionPoint(end);
    Value negation = buildNegation(rewriter, condition.getLoc(), condition);
    Path &skipped = paths.emplace_back(
        Path{path, restrictTo(path, negation, mayBePoison), &taken});
    taken.otherSide = &skipped;
    Region &yes = branch->getRegion(0), &no = branch->getRegion(1);
    layOut(yes.front(), &taken);
    if (!no.empty())
      layOut(no.front(), &skipped);
    for (OpResult result : branch->getResults()) {
      auto yielded = [&](Region &side) {
        return side.front().getTerminator()->getOperand(
            result.getResultNumber());
      };
      rewriter.replaceAllUsesWith(
          result, select(location, condition, yielded(yes), yielded(no)));
    }
    // Out of its parent, so that each of the replaced is erased just once.
    rewriter.moveOpBefore(branch, end);
    replaced.push_back(branch);
  }

  Overlap compare(const DelayedStore &store, const BandAccess &access) {
    Overlap strongest = Overlap::Never;
    for (const BandAccess *origin : store.origins)
      strongest = std::max(strongest, model.compare(*origin, access));
    return strongest;
  }

  Value buildSubscriptsEqual(Operation *store, Operation *load) {
    std::optional<ElementAccess> a = asElementAccess(store),
                                 b = asElementAccess(load);
    rewriter.setInsertionPoint(end);
    return a && b ? polyperfect::buildSubscriptsEqual(rewriter, load->getLoc(),
                                                      *a, *b)
                  : nullptr;
  }

  void forwardTo(const BandAccess &load, const Path *path) {
    SmallVector<std::pair<const DelayedStore *, Overlap>> sources;
    Value certain;
    for (const DelayedStore &store : llvm::reverse(delayed)) {
      Overlap overlap = compare(store, load);
      if (overlap == Overlap::Unknown) {
        sources.clear();
        placeStoresBefore(load);
        break;
      }
      if (overlap == Overlap::Always && covers(store.path, path)) {
        certain = store.value;
        break;
      }
      auto excludesLoad = [&](const BandAccess *origin) {
        return model.areExclusive(*origin, load);
      };
      if (overlap == Overlap::IfEqual ||
          (overlap == Overlap::Always &&
           !llvm::all_of(store.origins, excludesLoad)))
        sources.push_back({&store, overlap});
    }

    Value loaded = load.op->getResult(0), value = certain ? certain : loaded;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(loaded.getUses()));
    place(load.op, path, !speculable.contains(load.op));
    if (certain)
      replaced.push_back(load.op);
    for (auto [store, overlap] : llvm::reverse(sources)) {
      const Path *stored = covers(store->path, path) ? nullptr : store->path;
      Value hits =
          overlap == Overlap::Always
              ? store->path->isTaken
              : restrictTo(stored,
                           buildSubscriptsEqual(store->getOp(), load.op), true);
      value = select(load.op->getLoc(), hits, store->value, value);
    }
    for (OpOperand *use : uses)
      rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(value); });
  }

  /// Whether `store` may also run where `other`, to the same cell, does.
  bool canStandFor(Operation *store, Operation *other) const {
    return canShareAttributes(store, other) &&
           (totalAddresses.contains(store) || haveSameAddress(store, other));
  }

  /// Delays `access`, as one store with the last that wrote the same cell.
  void delay(const BandAccess &access, const Path *path) {
    if (delayed.size() >= kMaxDelayedStores)
      placeDelayedStores();
    Operation *op = access.op;
    rewriter.moveOpBefore(op, end);
    DelayedStore store{{&access}, path, op->getOperand(0)};
    // A store that joins it passes the others, wherever that store runs.
    auto earlier = llvm::find_if(
        llvm::reverse(delayed), [&](const DelayedStore &candidate) {
          return compare(candidate, access) == Overlap::Always;
        });
    if (earlier != delayed.rend() && canStandFor(op, earlier->getOp()) &&
        std::all_of(delayed.rbegin(), earlier, [&](const DelayedStore &later) {
          return llvm::all_of(earlier->origins, [&](const BandAccess *origin) {
            return compare(later, *origin) == Overlap::Never;
          });
        })) {
      if (!covers(path, earlier->path)) {
        // Of two sides, the first has the condition that needs no negation.
        store.value = earlier->path && earlier->path->otherSide == path
                          ? select(op->getLoc(), earlier->path->isTaken,
                                   earlier->value, store.value)
                          : select(op->getLoc(), path->isTaken, store.value,
                                   earlier->value);
        store.path = join(earlier->path, path);
      }
      rewriter.modifyOpInPlace(
          op, [&] { intersectAttributes(op, earlier->getOp()); });
      store.origins = earlier->origins;
      store.origins.push_back(&access);
      replaced.push_back(earlier->getOp());
      delayed.erase(std::prev(earlier.base()));
    }
    delayed.push_back(std::move(store));
  }

  const Path *join(const Path *a, const Path *b) {
    if (covers(a, b))
      return a;
    if (a->otherSide == b)
      return a->parent;
    return &paths.emplace_back(
        Path{nullptr, append<arith::OrIOp>(b->isTaken.getLoc(), a->isTaken,
                                           b->isTaken)});
  }

  void placeStore(DelayedStore &store) {
    Operation *op = store.getOp();
    std::optional<ElementAccess> element = asElementAccess(op);
    if (element && store.path && speculable.contains(op)) {
      Value old = isa<AffineStoreOp>(op)
                      ? append<AffineLoadOp>(op->getLoc(), element->memref,
                                             element->map, element->operands)
                      : append<memref::LoadOp>(op->getLoc(), element->memref,
                                               element->operands);
      copyAlignment(old.getDefiningOp(), op);
      store.value = select(op->getLoc(), store.path->isTaken, store.value, old);
      store.path = nullptr;
    }
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, store.value); });
    place(op, store.path, true);
    if (store.path)
      guardedStores.push_back(store);
  }

  /// Replaces a disjunction that guards `store` by a convex test, or by none.
  void simplifyUnion(const DelayedStore &store) {
    auto branch = dyn_cast<scf::IfOp>(store.getOp()->getParentOp());
    if (!branch || !branch.getCondition().getDefiningOp<arith::OrIOp>() ||
        !branch.getElseRegion().empty() || !model.getModel())
      return;
    std::optional<AffineTest> test;
    if (!poly::tryToProve(model.getProver(), [&] {
          auto convex = findConvexUnion(store.origins, model);
          test = convex ? toAffineTest(*convex, model) : std::nullopt;
          return test || (convex && convex->isAlways());
        }))
      return;
    if (!test)
      return inlineSide(rewriter, branch.thenBlock(), branch);
    // At the top, where the comparisons can serve the rest of the body too.
    rewriter.setInsertionPointToStart(loop.getBody());
    auto guard = create<AffineIfOp>(rewriter, branch.getLoc(), test->set,
                                    test->operands, false);
    Value condition = buildCondition(rewriter, guard);
    rewriter.eraseOp(guard);
    rewriter.modifyOpInPlace(branch, [&] { branch->setOperand(0, condition); });
  }

  void placeDelayedStores() {
    for (DelayedStore &store : delayed)
      placeStore(store);
    delayed.clear();
  }

  void placeStoresBefore(const BandAccess &access) {
    placeStoresIf([&](const DelayedStore &store) {
      return compare(store, access) != Overlap::Never;
    });
  }

  /// Places the stores that `mustStay`, and those that cannot pass them.
  void placeStoresIf(function_ref<bool(const DelayedStore &)> mustStay) {
    SmallVector<const BandAccess *> obstacles;
    SmallVector<DelayedStore> due, waiting;
    for (DelayedStore &store : llvm::reverse(delayed)) {
      bool isDue = mustStay(store) ||
                   llvm::any_of(obstacles, [&](const BandAccess *obstacle) {
                     return compare(store, *obstacle) != Overlap::Never;
                   });
      if (isDue)
        obstacles.append(store.origins);
      (isDue ? due : waiting).push_back(std::move(store));
    }
    for (DelayedStore &store : llvm::reverse(due))
      placeStore(store);
    delayed.assign(waiting.rbegin(), waiting.rend());
  }

  void eraseUnusedAdditions(const DenseSet<Operation *> &spared) {
    for (Operation &op :
         llvm::make_early_inc_range(llvm::reverse(*loop.getBody())))
      if (op.use_empty() && isSafeToSpeculate(&op) && &op != end &&
          !original.contains(&op) && !spared.contains(&op))
        rewriter.eraseOp(&op);
  }

  RewriterBase &rewriter;
  AffineForOp root, loop;
  Operation *end;
  BandModel &model;
  DenseSet<Operation *> speculable, totalAddresses, original;
  std::deque<Path> paths;
  DenseMap<Operation *, Step> steps;
  SmallVector<DelayedStore> delayed, guardedStores;
  /// Erased only at the end, so that no later operation takes their address.
  SmallVector<Operation *> replaced;
  /// The operations that `hoist` has put at the start of the body.
  llvm::SetVector<Operation *> hoisted;
};

} // namespace

bool polyperfect::convertToSelects(RewriterBase &rewriter, ModelledBand &band,
                                   GuardedStores stores) {
  AffineForOp loop = band.loops.back();
  bool hasChanged = false;
  auto convert = [&] {
    IfConversion conversion(rewriter, band, stores);
    hasChanged = stores == GuardedStores::BranchAtEnd ||
                 conversion.hasBranchToFlatten() ||
                 (stores == GuardedStores::Branch && conversion.hasReload());
    // No failure of the analysis leaves it half done.
    if (hasChanged)
      conversion.run();
  };
  if (stores != GuardedStores::Select ||
      llvm::any_of(llvm::make_pointer_range(*loop.getBody()), isBranch))
    if (auto failure = runWithBackstop(band.request.maxOperations, convert))
      emitWarning(band.loops.front()->getLoc())
          << "some guards of this nest may stay branches: " << *failure;
  hasChanged |= convertToScfIfs(rewriter, loop);
  if (hasChanged)
    band.invalidate();
  return hasChanged;
}
