#include "Targets/Cgra/Sharing.h"

#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/BandModel.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Each pair of accesses may take a proof.
static constexpr size_t kMaxAccessesUnified = 64;

/// `op` is an `affine.load` or an `affine.store`.
static void setSubscripts(RewriterBase &rewriter, Operation *op, AffineMap map,
                          SmallVector<Value> operands) {
  canonicalizeMapAndOperands(&map, &operands);
  unsigned first = isa<AffineStoreOp>(op) ? 2 : 1;
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperands(first, op->getNumOperands() - first, operands);
    op->setAttr(AffineLoadOp::getMapAttrStrName(), AffineMapAttr::get(map));
  });
}

namespace {

/// An affine load or store, with the subscripts that it has now.
struct Subscripted {
  const BandAccess *access;
  std::vector<poly::Expr> subscripts;
};

} // namespace

/// Whether `a` and `b` name one cell wherever `where` runs.
static bool agreeAt(const BandAccess &where, const Subscripted &a,
                    const Subscripted &b, poly::Prover &prover) {
  if (where.modelled->condition.isAlways())
    return false;
  return poly::tryToProve(prover, [&] {
    std::vector<poly::Constraint> equalities;
    for (auto [left, right] : llvm::zip_equal(a.subscripts, b.subscripts)) {
      if (left == right)
        continue;
      if ((left - right).isConstant())
        return false;
      equalities.push_back(poly::equal(left, right));
    }
    return prover.isEmpty(where.instances->domain & where.modelled->condition &
                          poly::Clause(equalities, /*isNegated=*/true));
  });
}

void polyperfect::unifySubscripts(RewriterBase &rewriter, ModelledBand &band) {
  if (llvm::none_of(*band.loops.back().getBody(), llvm::IsaPred<AffineIfOp>))
    return;
  BandModel &model = band.getModel();
  SmallVector<Subscripted, 0> all;
  for (const BandAccess &access : model.getAccesses())
    if (auto subscripts = access.getSubscripts();
        subscripts && isa<AffineLoadOp, AffineStoreOp>(access.op) &&
        all.size() < kMaxAccessesUnified)
      all.push_back({&access, std::move(*subscripts)});

  DominanceInfo dominance(band.loops.front());
  bool hasChanged = false;
  for (Subscripted &own : all) {
    Operation *op = own.access->op;
    for (const Subscripted &other : all) {
      std::optional<ElementAccess> target = asElementAccess(other.access->op);
      auto isAvailable = [&](Value value) {
        return dominance.properlyDominates(value, op);
      };
      if (!target || target->memref != own.access->memref ||
          other.subscripts == own.subscripts ||
          !llvm::all_of(target->operands, isAvailable) ||
          !agreeAt(*own.access, own, other, model.getProver()))
        continue;
      // If either could give way, the earlier one keeps its subscripts.
      if (&other > &own &&
          agreeAt(*other.access, own, other, model.getProver()))
        continue;
      setSubscripts(rewriter, op, target->map, target->operands);
      own.subscripts = other.subscripts;
      hasChanged = true;
      break;
    }
  }
  if (hasChanged)
    band.invalidate();
}

/// Replaces each subscript that takes arithmetic, and that several accesses in
/// `loop` have, by one `affine.apply`.
static void shareSubscripts(RewriterBase &rewriter, AffineForOp loop) {
  struct Use {
    Operation *access;
    unsigned position;
  };
  struct Group {
    SmallVector<Value> operands;
    SmallVector<Use> uses;
  };
  llvm::MapVector<AffineMap, SmallVector<Group, 1>> groups;
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::optional<ElementAccess> access = asElementAccess(op);
    for (unsigned k = 0; access && k < access->map.getNumResults(); ++k) {
      AffineMap map = access->map.getSubMap(k);
      SmallVector<Value> operands(access->operands);
      canonicalizeMapAndOperands(&map, &operands);
      auto isThereOnEntry = [&](Value value) {
        return value == loop.getInductionVar() ||
               loop.isDefinedOutsideOfLoop(value);
      };
      if (!isa<AffineBinaryOpExpr>(map.getResult(0)) ||
          mayDivideByZero(map.getResult(0)) ||
          !llvm::all_of(operands, isThereOnEntry))
        continue;
      SmallVector<Group, 1> &alike = groups[map];
      auto *group = llvm::find_if(
          alike, [&](const Group &g) { return g.operands == operands; });
      if (group == alike.end())
        group = &alike.emplace_back(Group{operands, {}});
      group->uses.push_back({op, k});
    }
    return isBranch(op) ? WalkResult::advance() : WalkResult::skip();
  });

  rewriter.setInsertionPointToStart(loop.getBody());
  for (auto &[subscript, alike] : groups)
    for (Group &group : alike) {
      if (group.uses.size() < 2)
        continue;
      Value shared =
          create<AffineApplyOp>(rewriter, group.uses.front().access->getLoc(),
                                subscript, group.operands);
      for (auto [op, position] : group.uses) {
        std::optional<ElementAccess> access = asElementAccess(op);
        if (!access)
          continue;
        AffineMap map = access->map;
        SmallVector<AffineExpr> results(map.getResults());
        results[position] = rewriter.getAffineDimExpr(map.getNumDims());
        SmallVector<Value> operands(access->operands);
        operands.insert(operands.begin() + map.getNumDims(), shared);
        setSubscripts(rewriter, op,
                      AffineMap::get(map.getNumDims() + 1, map.getNumSymbols(),
                                     results, op->getContext()),
                      operands);
      }
    }
}

/// Whether `op` may move from behind `branch` to in front of it.
static bool mayOvertake(Operation *op, scf::IfOp branch, bool distinctArgs) {
  if (isSafeToSpeculate(op))
    return true;
  std::optional<ElementAccess> access = asElementAccess(op);
  auto isOfOneElement = [](const Effect &effect) {
    return asElementAccess(effect.op).has_value();
  };
  return access && llvm::all_of(collectEffects(branch), isOfOneElement) &&
         !mayTouch(branch, access->memref, distinctArgs);
}

/// Moves each `scf.if` without results as far down as it can go, where fewer
/// values pass by it, and joins it to the next if they have one condition.
static void sinkBranches(RewriterBase &rewriter, Block &body,
                         bool distinctArgs) {
  SmallVector<scf::IfOp> branches(body.getOps<scf::IfOp>());
  for (scf::IfOp branch : llvm::reverse(branches)) {
    if (branch.getNumResults() > 0)
      continue;
    Operation *stop = branch->getNextNode();
    while (mayOvertake(stop, branch, distinctArgs))
      stop = stop->getNextNode();
    rewriter.moveOpBefore(branch, stop);
    auto next = dyn_cast<scf::IfOp>(stop);
    if (next && next.getCondition() == branch.getCondition() &&
        branch.getElseRegion().empty())
      inlineSide(rewriter, branch.thenBlock(), &next.thenBlock()->front());
  }
}

/// Moves each test down to its first user, but past no branch. The mapper
/// places equally urgent operations in their order, and the data should come
/// first.
static void sinkTests(RewriterBase &rewriter, Block &body) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::reverse(body)))) {
    if (!isa<arith::CmpIOp, arith::AndIOp, arith::OrIOp>(op) ||
        !op->getResult(0).getType().isInteger(1))
      continue;
    Operation *stop = op->getNextNode();
    while (stop != body.getTerminator() && stop->getNumRegions() == 0 &&
           !llvm::is_contained(stop->getOperands(), op->getResult(0)))
      stop = stop->getNextNode();
    rewriter.moveOpBefore(op, stop);
  }
}

/// Folds the tests and selects in `loop`, and the branches on constants.
static void foldTests(RewriterBase &rewriter, AffineForOp loop) {
  loop.getBody()->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    SmallVector<Value> folded;
    if (isa<arith::CmpIOp, arith::AndIOp, arith::OrIOp, arith::SelectOp>(op) &&
        succeeded(rewriter.tryFold(op, folded)) && !folded.empty())
      return rewriter.replaceOp(op, folded);
    auto branch = dyn_cast<scf::IfOp>(op);
    std::optional<int64_t> test =
        branch ? getConstantIntValue(branch.getCondition()) : std::nullopt;
    if (!test)
      return;
    Region &side = op->getRegion(*test == 0 ? 1 : 0);
    if (side.empty())
      return rewriter.eraseOp(op);
    inlineSide(rewriter, &side.front(), op);
  });
}

void polyperfect::shareOperations(RewriterBase &rewriter, AffineForOp loop,
                                  bool distinctArgs) {
  auto eliminate = [&] {
    DominanceInfo dominance(loop);
    eliminateCommonSubExpressions(rewriter, dominance, loop);
  };
  // Equal loads must be spelt alike, and count once for their subscripts.
  loop.walk([&](AffineLoadOp load) {
    setSubscripts(rewriter, load, load.getAffineMap(), load.getMapOperands());
  });
  eliminate();
  foldTests(rewriter, loop);
  shareSubscripts(rewriter, loop);
  eliminate();
  sinkBranches(rewriter, *loop.getBody(), distinctArgs);
  sinkTests(rewriter, *loop.getBody());
}
