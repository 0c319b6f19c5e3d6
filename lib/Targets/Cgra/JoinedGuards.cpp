#include "Targets/Cgra/JoinedGuards.h"

#include "Analysis/IndexReader.h"
#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/Comparisons.h"
#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Guards/Simplify.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// A conjunction that agrees with `guard` within `known`, if there is one that
/// is made of the inequalities of `guard` itself.
static std::optional<poly::Condition>
findConvexForm(const poly::Condition &guard, const poly::Condition &known,
               BandModel &model) {
  poly::Prover &prover = model.getProver();
  poly::Condition inside = known & guard, hull;
  for (const poly::Clause &clause : guard.clauses())
    for (const poly::Constraint &constraint : clause.constraints) {
      poly::Constraint side =
          clause.isNegated ? poly::below(constraint.expr, 0) : constraint;
      if (!hull.contains(side) && prover.implies(inside, side))
        hull.add(side);
    }
  for (const poly::Clause &clause : guard.clauses())
    if (!prover.implies(known & hull, clause))
      return std::nullopt;
  return poly::simplify(hull, known, model.getLoops(), prover);
}

void polyperfect::simplifyJoinedGuards(RewriterBase &rewriter,
                                       ArrayRef<AffineForOp> band,
                                       const NestRequest &request) {
  SmallVector<scf::IfOp> joined;
  for (auto branch : AffineForOp(band.back()).getOps<scf::IfOp>())
    if (branch.getCondition().getDefiningOp<arith::OrIOp>() &&
        branch.getElseRegion().empty())
      joined.push_back(branch);
  if (joined.empty())
    return;

  // Nothing stands for a guard that always holds.
  SmallVector<std::pair<scf::IfOp, std::optional<AffineTest>>> changes;
  BandModel model(band, request);
  for (scf::IfOp branch : joined) {
    const auto *access =
        llvm::find_if(model.getAccesses(), [&](const BandAccess &candidate) {
          return candidate.isCertain && candidate.op->getParentOp() == branch;
        });
    if (access == model.getAccesses().end())
      continue;
    poly::tryToProve(model.getProver(), [&] {
      std::optional<poly::Condition> convex = findConvexForm(
          access->modelled->condition, access->instances->domain, model);
      if (convex && convex->isAlways())
        changes.emplace_back(branch, std::nullopt);
      else if (auto test = convex ? toAffineTest(*convex, model) : std::nullopt)
        changes.emplace_back(branch, std::move(test));
      return true;
    });
  }

  for (auto &[branch, test] : changes) {
    if (!test) {
      rewriter.eraseOp(branch.thenYield());
      rewriter.inlineBlockBefore(branch.thenBlock(), branch);
      rewriter.eraseOp(branch);
      continue;
    }
    // At the top, where the comparisons can serve the rest of the body too.
    rewriter.setInsertionPointToStart(branch->getBlock());
    auto guard = create<AffineIfOp>(rewriter, branch.getLoc(), test->set,
                                    test->operands, false);
    Value condition = buildCondition(rewriter, guard);
    rewriter.eraseOp(guard);
    Operation *op = branch;
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, condition); });
  }
}

namespace {

/// Simplifies the selects that feed the stores of one branch, and nothing else.
class SelectChains {
public:
  SelectChains(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
               scf::IfOp branch, uint64_t maxOperations)
      : rewriter(rewriter), root(band.front()), branch(branch), reader(root),
        maxOperations(maxOperations) {
    for (AffineForOp loop : band)
      reader.enter(loop.getInductionVar(), {});
  }

  bool run() {
    for (Operation &op : *branch.thenBlock())
      if (asElementAccess(&op) && op.getNumResults() == 0)
        simplify(&op.getOpOperand(0));
    return hasChanged;
  }

private:
  static constexpr unsigned kMaxLength = 8;

  arith::SelectOp asLink(Value value) {
    auto select = value.getDefiningOp<arith::SelectOp>();
    return select && value.hasOneUse() && root->isAncestor(select) ? select
                                                                   : nullptr;
  }

  /// Whether, where the branch is taken, `a` cannot hold if `b` is `outcome`.
  bool excludes(Value a, Value b, bool outcome) {
    poly::Condition all =
        reader.readTest(branch.getCondition(), true).condition;
    all.add(reader.readTest(a, true).condition);
    all.add(reader.readTest(b, outcome).condition);
    poly::Parameters parameters(reader.getSymbols().size());
    poly::Prover prover({}, parameters, maxOperations);
    return poly::tryToProve(prover, [&] { return prover.isEmpty(all); });
  }

  void set(OpOperand &use, Value value) {
    rewriter.modifyOpInPlace(use.getOwner(), [&] { use.set(value); });
    hasChanged = true;
  }

  void simplify(OpOperand *use) {
    for (unsigned length = 0; length < kMaxLength; ++length) {
      arith::SelectOp select = asLink(use->get());
      if (!select)
        return;
      arith::SelectOp next = asLink(select.getFalseValue());
      if (next && next.getFalseValue() == select.getTrueValue() &&
          excludes(select.getCondition(), next.getCondition(), true)) {
        set(*use, next);
        rewriter.eraseOp(select);
        continue;
      }
      if (auto both = select.getCondition().getDefiningOp<arith::AndIOp>()) {
        if (excludes(both.getRhs(), both.getLhs(), false))
          set(select->getOpOperand(0), both.getRhs());
        else if (excludes(both.getLhs(), both.getRhs(), false))
          set(select->getOpOperand(0), both.getLhs());
      }
      use = &select->getOpOperand(2);
    }
  }

  RewriterBase &rewriter;
  AffineForOp root;
  scf::IfOp branch;
  IndexReader reader;
  uint64_t maxOperations;
  bool hasChanged = false;
};

} // namespace

bool polyperfect::simplifyJoinedValues(RewriterBase &rewriter,
                                       ArrayRef<AffineForOp> band,
                                       const NestRequest &request) {
  bool hasChanged = false;
  for (auto branch :
       llvm::to_vector(AffineForOp(band.back()).getOps<scf::IfOp>()))
    hasChanged |=
        SelectChains(rewriter, band, branch, request.maxOperations / 100 + 1)
            .run();
  return hasChanged;
}
