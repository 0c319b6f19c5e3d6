#include "Model/HiddenLoops.h"

#include "Model/LoopTree.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace polyperfect;

namespace {

struct HiddenLoops {
  void visit(Operation *op, bool isInLoop) {
    if (isSkipped(op))
      return;
    if (op->getName().getDialectNamespace() == "linalg") {
      if (!isInLoop)
        structured.push_back(op);
      return;
    }
    for (Region &region : op->getRegions()) {
      if (!region.empty() && region.front().getNumSuccessors() > 0)
        for (auto cycle = llvm::scc_begin(&region.front()); !cycle.isAtEnd();
             ++cycle)
          if (cycle.hasCycle())
            branches.push_back(&cycle->back()->back());
      for (Operation &inner : region.getOps())
        if (inner.getNumRegions() > 0)
          visit(&inner, isInLoop || isLoop(op));
    }
  }

  SmallVector<Operation *> structured;
  /// One in each outermost cycle, the last cycle first.
  SmallVector<Operation *> branches;
};

} // namespace

static std::string countOthers(size_t count) {
  return count == 1
             ? ""
             : " (and " + std::to_string(count - 1) + " more in this function)";
}

SmallVector<Obstacle, 0> polyperfect::explainHiddenLoops(Operation *function) {
  HiddenLoops found;
  found.visit(function, /*isInLoop=*/false);
  SmallVector<Obstacle, 0> obstacles;
  if (!found.structured.empty()) {
    Operation *first = found.structured.front();
    bool hasTensors = llvm::any_of(found.structured, [](Operation *op) {
      return op->getNumResults() > 0;
    });
    obstacles.push_back(
        {first->getLoc(),
         "the loops of this '" + first->getName().getStringRef().str() + "'" +
             countOthers(found.structured.size()) +
             " are implicit; first run " +
             (hasTensors ? "--one-shot-bufferize=bufferize-function-boundaries "
                         : "") +
             "--convert-linalg-to-affine-loops"});
  }
  if (!found.branches.empty()) {
    Operation *first = found.branches.back();
    obstacles.push_back(
        {first->getLoc(),
         "this '" + first->getName().getStringRef().str() +
             "' is in a loop that is made of branches" +
             countOthers(found.branches.size()) +
             (first->getName().getDialectNamespace() == "cf"
                  ? "; first run --lift-cf-to-scf --canonicalize"
                  : "; --lift-cf-to-scf takes only those of cf, so run this "
                    "pass before the conversion to that dialect")});
  }
  return obstacles;
}
