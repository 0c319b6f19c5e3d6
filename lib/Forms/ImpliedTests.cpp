#include "Forms/ImpliedTests.h"

#include "Analysis/EnclosingContext.h"
#include "Backstop.h"
#include "Build/Branches.h"
#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Isl/Prover.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineIfOp;

/// The positions of the constraints of `branch` that are needed where it
/// stands. `budget` is charged for the whole nest.
static SmallVector<unsigned> findNeeded(AffineIfOp branch,
                                        const poly::IslContext &budget,
                                        uint64_t maxOperations) {
  IntegerSet set = branch.getIntegerSet();
  auto needed = llvm::to_vector(llvm::seq(set.getNumConstraints()));
  IndexReader reader(branch);
  poly::Scop around;
  readEnclosingContext(branch, reader, around);
  std::optional<poly::Clause> test = reader.read(set, branch.getOperands());
  if (!test || around.enclosing.size() > poly::kMaxDepth)
    return needed;
  poly::Condition known = poly::iterationsOf(around.enclosing) & around.context;
  poly::Parameters parameters(reader.getSymbols().size());
  poly::Prover prover(reader.facts, parameters, maxOperations);
  for (size_t k = needed.size(); k-- > 0;) {
    budget.chargeSolving(known.countConstraints() + needed.size());
    poly::Condition others = known;
    for (unsigned other : needed)
      if (other != k)
        others.add(test->constraints[other]);
    if (prover.implies(others, test->constraints[k]))
      needed.erase(needed.begin() + k);
  }
  return needed;
}

static void keepConstraints(RewriterBase &rewriter, AffineIfOp branch,
                            ArrayRef<unsigned> needed) {
  IntegerSet set = branch.getIntegerSet();
  if (needed.empty())
    return inlineSide(rewriter, branch.getThenBlock(), branch);
  SmallVector<AffineExpr> constraints;
  SmallVector<bool> equalities;
  for (unsigned k : needed) {
    constraints.push_back(set.getConstraint(k));
    equalities.push_back(set.isEq(k));
  }
  rewriter.modifyOpInPlace(branch, [&] {
    branch.setIntegerSet(IntegerSet::get(set.getNumDims(), set.getNumSymbols(),
                                         constraints, equalities));
  });
}

/// A loop inside a statement belongs to a nest of its own, and an attribute may
/// mean something to another pass.
static bool isPlainBranch(AffineIfOp branch) {
  auto stop = [](LoopLikeOpInterface) { return WalkResult::interrupt(); };
  return branch->getAttrs().size() == 1 && !branch->walk(stop).wasInterrupted();
}

static void dropInNest(RewriterBase &rewriter, affine::AffineForOp nest,
                       unsigned numPlanned, uint64_t maxOperations,
                       std::vector<std::string> &notes) {
  // Inner ones come first, so that none is erased before its turn.
  SmallVector<AffineIfOp> branches;
  unsigned numConstraints = 0;
  nest->walk([&](AffineIfOp branch) {
    branches.push_back(branch);
    numConstraints += branch.getIntegerSet().getNumConstraints();
  });
  if (numConstraints == numPlanned)
    return;

  std::vector<std::pair<AffineIfOp, SmallVector<unsigned>>> changes;
  auto analyze = [&] {
    poly::IslContext budget(maxOperations);
    budget.withinBudget([&] {
      for (AffineIfOp branch : llvm::make_filter_range(branches, isPlainBranch))
        try {
          changes.emplace_back(
              branch, findNeeded(branch, budget,
                                 1 + maxOperations / (4 + branches.size())));
        } catch (const poly::Overflow &) {
          continue;
        }
    });
  };
  if (std::optional<std::string> reason =
          runWithBackstop(maxOperations, analyze)) {
    notes.push_back("tests left as they were: " + *reason);
    return;
  }
  for (auto &[branch, needed] : changes)
    if (needed.size() < branch.getIntegerSet().getNumConstraints())
      keepConstraints(rewriter, branch, needed);
}

void polyperfect::dropImpliedTests(RewriterBase &rewriter,
                                   ArrayRef<affine::AffineForOp> nests,
                                   const poly::Plan &plan,
                                   const NestRequest &request,
                                   std::vector<std::string> &notes) {
  const poly::GuardMethod &method = request.guards;
  if (method.baseline == poly::BuiltinStrategy::Plain || method.registered ||
      method.answers)
    return;
  for (auto [nest, perfect] : llvm::zip(nests, plan.nests))
    dropInNest(rewriter, nest, poly::countConstraints(perfect.body),
               request.maxOperations, notes);
}
