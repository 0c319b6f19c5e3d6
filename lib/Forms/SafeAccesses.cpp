#include "Forms/SafeAccesses.h"

#include "Analysis/Claims.h"
#include "Analysis/Lifetimes.h"
#include "Model/LoopTree.h"
#include "polyhedral/Analysis/Footprint.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

/// The iterations that a pipeline has under way, roughly.
static constexpr unsigned kUsualDepth = 8;

bool polyperfect::hasTotalAddress(Operation *op, AffineForOp loop) {
  std::optional<ElementAccess> access = asElementAccess(op);
  if (!access || llvm::any_of(access->map.getResults(), mayDivideByZero) ||
      llvm::any_of(access->operands, mayBePoison))
    return false;
  llvm::SmallSetVector<Value, 8> parts;
  parts.insert(access->memref);
  parts.insert(access->operands.begin(), access->operands.end());
  for (size_t k = 0; k < parts.size(); ++k) {
    Value part = parts[k];
    if (part.getParentRegion()->isAncestor(&loop.getRegion()))
      continue;
    Operation *source = part.getDefiningOp();
    if (!source || !isSafeToSpeculate(source))
      return false;
    parts.insert(source->operand_begin(), source->operand_end());
  }
  return true;
}

static bool statesAlignment(Operation *op) { return op->hasAttr("alignment"); }

/// An affine load or store always has the alignment of its type.
static bool canStateAlignment(Operation *op) {
  return !isa<affine::AffineLoadOp, affine::AffineStoreOp>(op);
}

bool polyperfect::canShareAttributes(Operation *a, Operation *b) {
  return a->getName() == b->getName() ||
         (!statesAlignment(a) && !statesAlignment(b));
}

namespace {

/// The loads and stores of one memref that is defined outside the band.
class MemRefAccesses {
public:
  MemRefAccesses(BandModel &band, ArrayRef<const BandAccess *> accesses,
                 bool runsToItsEnd)
      : band(band), root(band.getBand().front()), loop(band.getBand().back()),
        accesses(accesses), memref(accesses.front()->memref),
        runsToItsEnd(runsToItsEnd), isLive(isLiveThroughout(memref, root)),
        hasAlignments(llvm::any_of(accesses, [](const BandAccess *access) {
          return statesAlignment(access->op);
        })) {}

  /// Adds to `safe` the loads or the stores that may run everywhere.
  void collect(bool stores, DenseSet<Operation *> &safe) {
    std::optional<poly::Footprint> footprint;
    for (const BandAccess *access : accesses) {
      if (access->writes != stores || access->op->getParentOp() == loop ||
          !hasTotalAddress(access->op, loop) ||
          (hasAlignments && !canStateAlignment(access->op)))
        continue;
      auto subscripts = access->getSubscripts();
      if (isRepeatedWithoutGuard(*access) ||
          (subscripts && isLive && mayUseAnyCell(stores) &&
           poly::staysInShape(*subscripts, getShape(), band.getLoops()))) {
        safe.insert(access->op);
      } else if (subscripts) {
        if (!footprint)
          footprint.emplace(findFootprint(stores));
        if (footprint->covers(*subscripts))
          safe.insert(access->op);
      }
    }
  }

private:
  /// Whether `other` is sure to run, and shows what a load or a store may do.
  bool vouches(const BandAccess &other, bool forStores) const {
    return runsToItsEnd && (other.writes || !forStores);
  }

  bool isRepeatedWithoutGuard(const BandAccess &access) const {
    return llvm::any_of(accesses, [&](const BandAccess *other) {
      return other->op->getParentOp() == loop &&
             vouches(*other, access.writes) &&
             haveSameAddress(access.op, other->op);
    });
  }

  /// A cell that the band does not touch may be read-only or another thread's,
  /// and nothing tells its alignment.
  bool mayUseAnyCell(bool forStores) const {
    return (!forStores || accesses.front()->isPrivate) && !hasAlignments &&
           findBuffer(memref, false).root == memref && !mayRace();
  }

  /// Whether another iteration of a parallel loop around the band may write the
  /// buffer.
  bool mayRace() const {
    Buffer own = findBuffer(memref, band.hasDistinctArgs());
    auto writes = [&](const Effect &effect) {
      return effect.writes &&
             (!effect.memref ||
              mayAlias(own, findBuffer(effect.memref, band.hasDistinctArgs())));
    };
    for (Operation *op = root->getParentOp();
         op && !op->isAncestor(Value(memref).getParentRegion()->getParentOp());
         op = op->getParentOp())
      if ((isParallelLoop(op) || claimsIndependence(op)) &&
          llvm::any_of(collectEffects(op), writes))
        return true;
    return false;
  }

  std::vector<int64_t> getShape() const {
    return cast<MemRefType>(memref.getType()).getShape().vec();
  }

  poly::Footprint findFootprint(bool forStores) const {
    poly::Footprint footprint(band.getLoops(),
                              band.getLoops().size() - band.getBand().size(),
                              band.getProver());
    for (const BandAccess *other : accesses)
      if (auto subscripts = other->getSubscripts();
          subscripts && other->isCertain && vouches(*other, forStores))
        footprint.add(other->modelled->condition, *subscripts);
    if (mayUseAnyCell(forStores))
      footprint.addShape(getShape(), isLive);
    return footprint;
  }

  BandModel &band;
  AffineForOp root, loop;
  ArrayRef<const BandAccess *> accesses;
  Value memref;
  bool runsToItsEnd, isLive, hasAlignments;
};

} // namespace

DenseSet<Operation *> polyperfect::findSafeAccesses(BandModel &band,
                                                    bool includesStores) {
  AffineForOp root = band.getBand().front();
  llvm::MapVector<Value, SmallVector<const BandAccess *>> byMemRef;
  for (const BandAccess &access : band.getAccesses())
    if (access.isElement && root.isDefinedOutsideOfLoop(access.memref))
      byMemRef[access.memref].push_back(&access);
  bool runsToItsEnd = !mayNotReturn(root);
  DenseSet<Operation *> safe;
  for (const auto &[memref, accesses] : byMemRef) {
    if (mayBeFreedIn(memref, root))
      continue;
    MemRefAccesses group(band, accesses, runsToItsEnd);
    group.collect(/*stores=*/false, safe);
    if (includesStores)
      group.collect(/*stores=*/true, safe);
  }
  return safe;
}

void polyperfect::keepGuardsThatOrder(BandModel &band,
                                      DenseSet<Operation *> &safe) {
  auto followsStore = [&](const BandAccess &load) {
    return llvm::any_of(band.getAccesses(), [&](const BandAccess &store) {
      return store.writes && band.mayFollow(store, load, kUsualDepth);
    });
  };
  for (const BandAccess &load : band.getAccesses()) {
    if (!load.modelled || load.writes || !safe.contains(load.op))
      continue;
    poly::Access everywhere = *load.modelled;
    everywhere.condition = {};
    BandAccess unguarded = load;
    unguarded.modelled = &everywhere;
    // Loads of one cell become one, which some of them may need anyway.
    auto waitsAnyway = [&](const BandAccess &other) {
      return !other.writes && haveSameAddress(load.op, other.op) &&
             followsStore(other);
    };
    if (followsStore(unguarded) &&
        llvm::none_of(band.getAccesses(), waitsAnyway))
      safe.erase(load.op);
  }
}

void polyperfect::weakenPromises(const BandModel &band,
                                 const BandAccess &access) {
  for (const BandAccess &other : band.getAccesses())
    if (other.isElement && other.memref == access.memref &&
        (statesAlignment(other.op) || statesAlignment(access.op)))
      intersectAttributes(access.op, other.op);
}
