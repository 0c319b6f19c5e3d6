#include "Targets/Cgra/Forwarding.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/BandModel.h"
#include "Forms/Comparisons.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Condition;
using poly::Expr;

namespace {

struct Forwarding {
  Operation *store, *load;
  /// Whether the register keeps the loaded value in the iterations that skip
  /// the store. That takes one cell for the whole row, which is always loaded.
  bool holds;
  /// The iterations in which the register has the value of the cell, unless
  /// those are all that run the load.
  std::optional<AffineTest> hits;
};

class ForwardingFinder {
public:
  explicit ForwardingFinder(BandModel &model)
      : model(model), loop(model.getBand().back()),
        level(model.getLoops().size() - 1), step(model.getLoops().back().step) {
  }

  std::optional<Forwarding> find(const BandAccess &load) {
    if (load.writes || !isCandidate(load))
      return std::nullopt;
    std::optional<Forwarding> found;
    // A store before the load would come between the two.
    for (const BandAccess *store = &load + 1;
         !found && store != model.getAccesses().end(); ++store)
      if (store->writes && store->memref == load.memref && isCandidate(*store))
        poly::tryToProve(model.getProver(), [&] {
          found = match(*store, load);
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
    return access.getSubscripts() &&
           loop.isDefinedOutsideOfLoop(access.memref) &&
           isPlainData(getElementTypeOrSelf(access.memref));
  }

  std::vector<Expr> previousIteration() const {
    std::vector<Expr> counters = poly::loopCounters(level + 1);
    counters.back() = counters.back() - step;
    return counters;
  }

  std::optional<Forwarding> match(const BandAccess &store,
                                  const BandAccess &load) {
    auto stored = store.getSubscripts(), loaded = load.getSubscripts();
    const poly::Loop &row = model.getLoops().back();
    if (!stored || !loaded || row.lower.size() != 1)
      return std::nullopt;
    for (auto [before, now] : llvm::zip_equal(*stored, *loaded))
      if (before.substitute(previousIteration()) != now)
        return std::nullopt;

    bool holds = stored == loaded && load.op->getParentOp() == loop;
    if (!holds && !store.isCertain)
      return std::nullopt;
    poly::Clause isLater = poly::below(row.lower.front(), Expr::loop(level));
    Condition known = load.site->instances & load.modelled->condition, hits;
    if (!model.getProver().implies(known, isLater))
      hits.add(isLater);
    known.add(isLater);
    if (!holds) {
      Condition ran = store.modelled->condition.substitute(previousIteration());
      for (const poly::Clause &clause : ran.clauses())
        if (!model.getProver().implies(known, clause))
          hits.add(clause);
    }
    if (model.getProver().isEmpty(known & hits) ||
        hasOtherWriter(store, load, holds))
      return std::nullopt;
    std::optional<AffineTest> test = toAffineTest(hits, model);
    if (!test && !hits.isAlways())
      return std::nullopt;
    return Forwarding{store.op, load.op, holds, std::move(test)};
  }

  /// Whether anything else may write the cell after the register has its value.
  bool hasOtherWriter(const BandAccess &store, const BandAccess &load,
                      bool holds) {
    Condition isNext =
        poly::equal(poly::Dependences::second(level), Expr::loop(level) + step);
    return llvm::any_of(model.getAccesses(), [&](const BandAccess &other) {
      if (!other.writes || &other == &store || !model.mayAlias(other, load))
        return false;
      if (!other.isElement ||
          (&other < &load && model.compare(other, load) != Overlap::Never))
        return true;
      return &other > (holds ? &load : &store) &&
             model.getDependences().mayTouchSameCell(
                 *other.site, *other.modelled, *load.site, *load.modelled,
                 level, isNext);
    });
  }

  BandModel &model;
  AffineForOp loop;
  unsigned level;
  int64_t step;
};

} // namespace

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

bool polyperfect::forwardStores(RewriterBase &rewriter,
                                MutableArrayRef<AffineForOp> band,
                                const NestRequest &request) {
  SmallVector<Forwarding, 0> forwardings;
  if (BandModel model(band, request); model.getModel()) {
    ForwardingFinder finder(model);
    for (const BandAccess &load : model.getAccesses())
      if (std::optional<Forwarding> found = finder.find(load))
        forwardings.push_back(std::move(*found));
  }
  if (forwardings.empty())
    return false;

  SmallVector<Value> poisons;
  rewriter.setInsertionPoint(band.front());
  for (const Forwarding &forwarding : forwardings)
    poisons.push_back(
        create<ub::PoisonOp>(rewriter, forwarding.load->getLoc(),
                             forwarding.load->getResult(0).getType()));
  Value oldCounter = band.back().getInductionVar();
  DictionaryAttr attributes = band.back()->getDiscardableAttrDictionary();
  auto loop = cast<AffineForOp>(
      cast<LoopLikeOpInterface>(*band.back())
          .replaceWithAdditionalIterOperands(rewriter, poisons, false)
          .value_or(nullptr));
  loop->setDiscardableAttrs(attributes);
  band.back() = loop;

  // Each value is yielded at once, where later replacements will find it.
  Operation *yield = loop.getBody()->getTerminator();
  unsigned position = yield->getNumOperands() - poisons.size();
  for (auto [forwarding, poison] : llvm::zip(forwardings, poisons)) {
    if (forwarding.hits)
      std::replace(forwarding.hits->operands.begin(),
                   forwarding.hits->operands.end(), oldCounter,
                   Value(loop.getInductionVar()));
    Value loaded =
        guardLoad(rewriter, forwarding, loop.getRegionIterArgs()[position]);
    Value next = forwarding.store->getOperand(0);
    Region *region = forwarding.holds ? forwarding.store->getParentRegion()
                                      : next.getParentRegion();
    while (loop.getRegion().isProperAncestor(region)) {
      next = yieldFrom(rewriter, *region, next,
                       forwarding.holds ? loaded : poison);
      region = next.getParentRegion();
    }
    rewriter.modifyOpInPlace(yield, [&] { yield->setOperand(position, next); });
    ++position;
  }
  return true;
}
