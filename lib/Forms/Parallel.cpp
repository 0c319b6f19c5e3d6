#include "Forms/Parallel.h"

#include "Backstop.h"
#include "Compatibility.h"
#include "Model/NestModel.h"
#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Budget.h"
#include "polyhedral/Stages/AbsorbIfs.h"
#include "polyhedral/Stages/Unroll.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static void findIndependent(const poly::Node &node, poly::Loops &outer,
                            const NestModel &model,
                            poly::Dependences &dependences,
                            SmallVectorImpl<AffineForOp> &found) {
  AffineForOp loop = model.loops[node.loop.sources.front()];
  if (loop.getNumResults() == 0 && !poly::hasFewIterations(node.loop, 1) &&
      !dependences.isCarriedBy(node, outer))
    return found.push_back(loop);
  outer.push_back(node.loop);
  for (const poly::Node &child : node.children)
    if (child.isLoop())
      findIndependent(child, outer, model, dependences, found);
  outer.pop_back();
}

static Operation *replaceByParallel(RewriterBase &rewriter, AffineForOp loop) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(loop);
  auto parallel = create<AffineParallelOp>(
      rewriter, loop.getLoc(), TypeRange(), ArrayRef<arith::AtomicRMWKind>(),
      loop.getLowerBoundMap(), loop.getLowerBoundOperands(),
      loop.getUpperBoundMap(), loop.getUpperBoundOperands(),
      loop.getStepAsInt());
  parallel->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  rewriter.eraseOp(parallel.getBody()->getTerminator());
  parallel.getBody()->getArgument(0).setLoc(loop.getInductionVar().getLoc());
  rewriter.mergeBlocks(loop.getBody(), parallel.getBody(),
                       parallel.getBody()->getArguments());
  rewriter.replaceOp(loop, parallel);
  return parallel;
}

/// Why no loop of the nest at `root` can be told to be independent, unless
/// there is none.
static std::optional<std::string>
findIndependent(AffineForOp root, NestRequest request,
                SmallVectorImpl<AffineForOp> &found) {
  request.loops = LoopKinds::Affine;
  auto read = buildModel(LoopTree(root, /*isBand=*/false, request), request);
  if (auto *obstacle = std::get_if<Obstacle>(&read))
    return obstacle->reason;
  const NestModel &model = std::get<NestModel>(read);
  if (llvm::any_of(model.scop.bodies,
                   std::mem_fn(&poly::StatementBody::isConvergent)))
    return "threads may have to reach an operation in it together";
  poly::Budget budget(request.maxOperations);
  return runWithBackstop(request.maxOperations, [&] {
    poly::Parameters parameters(model.scop.numParameters);
    poly::Dependences dependences(model.scop, parameters,
                                  request.maxOperations);
    poly::Node tree = model.scop.root;
    poly::absorbIfs(tree);
    poly::Loops outer = model.scop.enclosing;
    findIndependent(tree, outer, model, dependences, found);
  });
}

bool polyperfect::parallelize(RewriterBase &rewriter, Operation *&root,
                              const NestRequest &request,
                              std::vector<std::string> &notes) {
  auto stop = [](Operation *op) {
    return isParallelLoop(op) ? WalkResult::interrupt() : WalkResult::advance();
  };
  bool isParallel = root->walk(stop).wasInterrupted();
  for (Operation *op = root->getParentOp(); op; op = op->getParentOp())
    isParallel |= isParallelLoop(op);
  if (isParallel)
    return false;
  SmallVector<AffineForOp> found;
  std::optional<std::string> reason = "it is no affine.for";
  if (auto loop = dyn_cast<AffineForOp>(root))
    reason = findIndependent(loop, request, found);
  if (found.empty())
    notes.push_back(
        "nest left sequential: " +
        reason.value_or("each of its loops may carry a dependence"));
  for (AffineForOp loop : found) {
    bool isRoot = loop == root;
    Operation *parallel = replaceByParallel(rewriter, loop);
    root = isRoot ? parallel : root;
  }
  return !found.empty();
}
