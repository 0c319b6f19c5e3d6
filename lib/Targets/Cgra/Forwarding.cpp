#include "Targets/Cgra/Forwarding.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Cost/MemoryRecurrences.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Condition;
using poly::Expr;

namespace {

class ForwardingFinder {
public:
  explicit ForwardingFinder(BandModel &model)
      : model(model), loop(model.getBand().back()),
        level(model.getLoops().size() - 1), step(model.getLoops().back().step) {
  }

  std::optional<Forwarding> find(const BandAccess &load) {
    if (load.writes || !isCandidate(load) || !load.getSubscripts() ||
        model.getLoops().back().lower.size() != 1)
      return std::nullopt;
    std::optional<Forwarding> found;
    for (const BandAccess &store : model.getAccesses())
      if (!found && store.writes && store.memref == load.memref &&
          isCandidate(store))
        poly::tryToProve(model.getProver(), [&] {
          found = match(store, load);
          return true;
        });
    return found;
  }

private:
  bool isCandidate(const BandAccess &access) {
    for (Operation *op = access.op->getParentOp(); op != loop;
         op = op->getParentOp())
      if (!isBranch(op))
        return false;
    return access.isElement && loop.isDefinedOutsideOfLoop(access.memref) &&
           isPlainData(getElementTypeOrSelf(access.memref));
  }

  std::vector<Expr> goBack(unsigned distance) const {
    std::vector<Expr> counters = poly::loopCounters(level + 1);
    counters.back() = counters.back() - Expr(step) * distance;
    return counters;
  }

  std::optional<Forwarding> match(const BandAccess &store,
                                  const BandAccess &load) {
    using Kind = Forwarding::Kind;
    std::vector<Expr> loaded = *load.getSubscripts();
    if (load.op->getParentOp() == loop &&
        llvm::none_of(loaded,
                      [&](const Expr &e) { return e.usesLoop(level); })) {
      Overlap overlap = model.compare(store, load);
      if (&store < &load || overlap == Overlap::Never ||
          overlap == Overlap::Unknown)
        return std::nullopt;
      return complete(store, load,
                      overlap == Overlap::Always ? Kind::Holds : Kind::Watches,
                      1);
    }
    std::optional<std::vector<Expr>> stored = store.getSubscripts();
    if (!stored || !store.isCertain)
      return std::nullopt;
    for (unsigned distance = 1; distance <= poly::kMaxForwardedDistance;
         ++distance)
      if (poly::isShifted(*stored, loaded, model.getLoops(), distance))
        return complete(store, load, Kind::Shifts, distance);
    return std::nullopt;
  }

  std::optional<Forwarding> complete(const BandAccess &store,
                                     const BandAccess &load,
                                     Forwarding::Kind kind, unsigned distance) {
    Forwarding forwarding{store.op, load.op, kind, distance, std::nullopt};
    poly::Clause isLater = poly::below(model.getLoops().back().lower.front() +
                                           Expr(step) * (distance - 1),
                                       Expr::loop(level));
    Condition known = load.instances->domain & load.modelled->condition, hits;
    if (!model.getProver().implies(known, isLater))
      hits.add(isLater);
    known.add(isLater);
    if (kind == Forwarding::Kind::Shifts) {
      Condition ran = store.modelled->condition.substitute(goBack(distance));
      for (const poly::Clause &clause : ran.clauses())
        if (!model.getProver().implies(known, clause))
          hits.add(clause);
    }
    if (model.getProver().isEmpty(known & hits) ||
        hasOtherWriter(store, load, forwarding))
      return std::nullopt;
    forwarding.hits = toAffineTest(hits, model);
    if (!forwarding.hits && !hits.isAlways())
      return std::nullopt;
    return forwarding;
  }

  /// Whether anything else may write the cell after a register has its value.
  bool hasOtherWriter(const BandAccess &store, const BandAccess &load,
                      const Forwarding &forwarding) {
    bool shifts = forwarding.kind == Forwarding::Kind::Shifts;
    return llvm::any_of(model.getAccesses(), [&](const BandAccess &other) {
      if (!other.writes || (&other == &store && !shifts) ||
          !model.mayAlias(other, load))
        return false;
      if (!other.isElement ||
          (&other < &load && model.compare(other, load) != Overlap::Never))
        return true;
      // In the iteration that fills the register, only what comes later counts.
      return model.mayFollow(other, load,
                             forwarding.distance -
                                 (&other <= (shifts ? &store : &load)));
    });
  }

  BandModel &model;
  AffineForOp loop;
  unsigned level;
  int64_t step;
};

} // namespace

std::optional<Forwarding> polyperfect::findForwarding(BandModel &band,
                                                      const BandAccess &load) {
  return ForwardingFinder(band).find(load);
}

/// Gives the branch around `side` one more result: `value` from that side, and
/// `otherwise` from the other.
static Value yieldFrom(RewriterBase &rewriter, Region &side, Value value,
                       Value otherwise) {
  Operation *branch = side.getParentOp();
  OperationState state(branch->getLoc(), branch->getName(),
                       branch->getOperands(), branch->getResultTypes(),
                       branch->getAttrDictionary().getValue());
  state.addTypes(value.getType());
  state.addRegion();
  state.addRegion();
  rewriter.setInsertionPoint(branch);
  Operation *fresh = rewriter.create(state);
  for (auto [from, to] : llvm::zip(branch->getRegions(), fresh->getRegions())) {
    rewriter.inlineRegionBefore(from, to, to.end());
    if (to.empty()) {
      rewriter.createBlock(&to);
      rewriter.clone(fresh->getRegion(0).front().back())->setOperands({});
    }
    Operation *yield = to.front().getTerminator();
    rewriter.modifyOpInPlace(yield, [&, isOwn = &from == &side] {
      yield->insertOperands(yield->getNumOperands(), isOwn ? value : otherwise);
    });
  }
  rewriter.replaceOp(branch, fresh->getResults().drop_back());
  return fresh->getResults().back();
}

/// Replaces `branch` by what it yields, if it computes nothing and yields
/// poison on its other side, as one does that only guarded a load.
static void eraseIfEmpty(RewriterBase &rewriter, Operation *branch) {
  if (!isBranch(branch) || branch->getNumResults() == 0 ||
      !llvm::all_of(branch->getRegions(), [](Region &side) {
        return llvm::hasSingleElement(side.front());
      }))
    return;
  auto yielded = [&](unsigned side) {
    return branch->getRegion(side).front().back().getOperands();
  };
  if (llvm::all_of(yielded(1),
                   [](Value v) { return v.getDefiningOp<ub::PoisonOp>(); }))
    rewriter.replaceOp(branch, SmallVector<Value>(yielded(0)));
}

/// Makes the load take `held` where it hits, and returns what its users get.
static Value guardLoad(RewriterBase &rewriter, const Forwarding &forwarding,
                       Value held) {
  Operation *load = forwarding.load;
  Location location = load->getLoc();
  if (!forwarding.hits) {
    Operation *parent = load->getParentOp();
    rewriter.replaceOp(load, held);
    eraseIfEmpty(rewriter, parent);
    return held;
  }
  // Only a conjunction can be tested, so the load is on the `else` side.
  rewriter.setInsertionPoint(load);
  auto branch =
      create<AffineIfOp>(rewriter, location, held.getType(),
                         forwarding.hits->set, forwarding.hits->operands, true);
  rewriter.replaceAllUsesWith(load->getResult(0), branch.getResult(0));
  rewriter.setInsertionPointToEnd(branch.getThenBlock());
  create<AffineYieldOp>(rewriter, location, held);
  rewriter.setInsertionPointToEnd(branch.getElseBlock());
  rewriter.moveOpBefore(
      load, create<AffineYieldOp>(rewriter, location, load->getResult(0)));
  return branch.getResult(0);
}

/// The value that the first register of `forwarding` gets for the next
/// iteration. Where the store leaves the cell alone, that is `otherwise`.
static Value buildNext(RewriterBase &rewriter, const Forwarding &forwarding,
                       Value otherwise, AffineForOp loop) {
  Operation *store = forwarding.store;
  Value next = store->getOperand(0);
  if (forwarding.kind == Forwarding::Kind::Watches) {
    rewriter.setInsertionPoint(store);
    Value meet =
        buildSubscriptsEqual(rewriter, store->getLoc(), *asElementAccess(store),
                             *asElementAccess(forwarding.load));
    next = create<arith::SelectOp>(rewriter, store->getLoc(), meet, next,
                                   otherwise);
  }
  Region *region = forwarding.kind == Forwarding::Kind::Shifts
                       ? next.getParentRegion()
                       : store->getParentRegion();
  while (loop.getRegion().isProperAncestor(region)) {
    next = yieldFrom(rewriter, *region, next, otherwise);
    region = next.getParentRegion();
  }
  return next;
}

SmallVector<AffineForOp>
polyperfect::forwardStores(RewriterBase &rewriter, BandModel &band,
                           const SmallPtrSetImpl<Operation *> &loads) {
  if (!band.getModel())
    return {};
  // The loads that take their values from one chain of registers.
  llvm::MapVector<Operation *, SmallVector<Forwarding, 1>> chains;
  for (const BandAccess &load : band.getAccesses())
    if (loads.contains(load.op))
      if (std::optional<Forwarding> found = findForwarding(band, load))
        chains[found->kind == Forwarding::Kind::Shifts ? found->store
                                                       : found->load]
            .push_back(std::move(*found));
  if (chains.empty())
    return {};

  IRMapping mapping;
  SmallVector<AffineForOp> copy;
  Operation *root = band.getBand().front();
  rewriter.setInsertionPoint(root);
  getPerfectlyNestedLoops(copy,
                          cast<AffineForOp>(rewriter.clone(*root, mapping)));

  SmallVector<Value> poisons;
  rewriter.setInsertionPoint(copy.front());
  for (auto &chain : llvm::make_second_range(chains)) {
    llvm::sort(chain, [](const Forwarding &a, const Forwarding &b) {
      return a.distance < b.distance;
    });
    Operation *load = chain.back().load;
    for (unsigned k = 0; k < chain.back().distance; ++k)
      poisons.push_back(create<ub::PoisonOp>(rewriter, load->getLoc(),
                                             load->getResult(0).getType()));
  }
  DictionaryAttr attributes = copy.back()->getDiscardableAttrDictionary();
  auto loop = cast<AffineForOp>(
      cast<LoopLikeOpInterface>(*copy.back())
          .replaceWithAdditionalIterOperands(rewriter, poisons, false)
          .value_or(nullptr));
  loop->setDiscardableAttrs(attributes);
  copy.back() = loop;
  mapping.map(AffineForOp(band.getBand().back()).getInductionVar(),
              loop.getInductionVar());

  // Each value is yielded at once, where later replacements will find it.
  Operation *yield = loop.getBody()->getTerminator();
  auto registers = loop.getRegionIterArgs();
  unsigned first = registers.size() - poisons.size();
  for (auto &chain : llvm::make_second_range(chains)) {
    Value otherwise = loop.getInits()[first];
    for (Forwarding &forwarding : chain) {
      forwarding.store = mapping.lookup(forwarding.store);
      forwarding.load = mapping.lookup(forwarding.load);
      if (forwarding.hits)
        for (Value &operand : forwarding.hits->operands)
          operand = mapping.lookupOrDefault(operand);
      Value loaded = guardLoad(rewriter, forwarding,
                               registers[first + forwarding.distance - 1]);
      if (forwarding.kind != Forwarding::Kind::Shifts)
        otherwise = loaded;
    }
    Value next = buildNext(rewriter, chain.front(), otherwise, loop);
    for (unsigned end = first + chain.back().distance; first < end; ++first) {
      rewriter.modifyOpInPlace(yield, [&] { yield->setOperand(first, next); });
      next = registers[first];
    }
  }
  return copy;
}
