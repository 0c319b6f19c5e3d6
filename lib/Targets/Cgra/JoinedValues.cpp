#include "Targets/Cgra/JoinedValues.h"

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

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
