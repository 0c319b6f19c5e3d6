#include "Model/Imperfections.h"

#include "Analysis/Counters.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;

/// The child loops of `loop` that count against its shape.
static SmallVector<Operation *>
findCountedChildren(Operation *loop, const NestRequest &request) {
  if (isPipelined(loop, request))
    return {};
  SmallVector<Operation *> children = findChildLoops(loop);
  llvm::erase_if(children,
                 [&](Operation *child) { return isExempt(child, request); });
  return children;
}

/// Whether `loop` may hold `children` as it does.
static bool isInOrder(Operation *loop, ArrayRef<Operation *> children,
                      const NestRequest &request) {
  if (children.empty())
    return true;
  if (request.flatten)
    return false;
  Block &body = getLoopBody(loop);
  // Another `scf.while` is a statement, and makes no fork with a counted loop.
  auto counted =
      llvm::to_vector(llvm::make_filter_range(children, [](Operation *child) {
        return !isa<scf::WhileOp>(child) || isCountedWhile(child);
      }));
  if (counted.size() == 1)
    children = counted;
  if (children.size() > 1 || children.front()->getBlock() != &body)
    return request.siblings == Siblings::Keep;
  return !isCountedWhile(loop) &&
         llvm::hasSingleElement(body.without_terminator());
}

bool polyperfect::hasFinalShape(Operation *root, const NestRequest &request) {
  SmallVector<Operation *> children = findCountedChildren(root, request);
  return isInOrder(root, children, request) &&
         llvm::all_of(children, [&](Operation *child) {
           return hasFinalShape(child, request);
         });
}

static std::string quoteName(Operation *op) {
  return "'" + op->getName().getStringRef().str() + "'";
}

/// Names `loops=all` if it makes levels of `op` and of all loops in it, or says
/// why nothing does.
static std::string suggestAllLoops(Operation *op, NestRequest request) {
  if (request.flatten && isParallelLoop(op))
    return ", as it stays parallel and a flat loop is sequential";
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    if (auto read = readCountedWhile(loop);
        auto *cause = std::get_if<StringRef>(&read))
      return ", as " + cause->str();
  if (request.loops == LoopKinds::All || !isOfKind(op, LoopKinds::All))
    return "";
  request.loops = LoopKinds::All;
  LoopTree tree(op, /*isBand=*/false, request);
  bool helps = llvm::all_of(tree.getInnerLoops(), [&](Operation *inner) {
    return isExempt(inner, request);
  });
  return helps ? "; try loops=all" : "";
}

/// Adds one obstacle at most, for the first loop from `loop` down that is no
/// level and is not in order. Levels are nests of their own.
static bool explainLoop(Operation *loop, const NestRequest &request,
                        SmallVectorImpl<Obstacle> &obstacles) {
  if (isOfKind(loop, request))
    return false;
  SmallVector<Operation *> children = findCountedChildren(loop, request);
  if (isInOrder(loop, children, request))
    return llvm::any_of(children, [&](Operation *child) {
      return explainLoop(child, request, obstacles);
    });
  obstacles.push_back(
      {loop->getLoc(),
       "this " + quoteName(loop) +
           " is no level of a nest, so the loops inside it cannot join it" +
           suggestAllLoops(loop, request)});
  return true;
}

SmallVector<Obstacle, 0>
polyperfect::explainOtherLoops(Operation *root, const NestRequest &request) {
  SmallVector<Obstacle, 0> obstacles;
  if (!isOfKind(root, request)) {
    explainLoop(root, request, obstacles);
    return obstacles;
  }
  LoopTree tree(root, request);
  Operation *previous = nullptr;
  for (Operation *inner : tree.getInnerLoops()) {
    if (isExempt(inner, request))
      continue;
    // The outermost operation that parts `inner` from its level.
    Operation *holder = isOfKind(inner, request) ? nullptr : inner;
    Operation *level = inner->getParentOp();
    for (; !isLoop(level); level = level->getParentOp())
      if (!isa<affine::AffineIfOp, scf::IfOp>(level))
        holder = level;
    if (!holder || holder == previous)
      continue;
    if (isInOrder(level, findCountedChildren(level, request), request)) {
      explainLoop(inner, request, obstacles);
      continue;
    }
    previous = holder;
    bool holdsLoops = !findChildLoops(holder).empty();
    obstacles.push_back(
        {holder->getLoc(), (holdsLoops ? "the loops inside this " : "this ") +
                               quoteName(holder) +
                               " cannot join the nest around it" +
                               suggestAllLoops(holder, request)});
  }
  return obstacles;
}
