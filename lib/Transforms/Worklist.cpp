#include "Transforms/Worklist.h"

#include "Model/LoopTree.h"
#include "Transforms/OptionsAttribute.h"

using namespace mlir;
using namespace polyperfect;

namespace {

/// Finds the nests, and the options of each. A step that fails sets `error`.
class WorklistBuilder {
public:
  /// `isExplained`: an item around `loop` answers for it, if it is no level.
  void addLoop(Operation *loop, PerfectionOptions options, bool isExplained) {
    if (isSkipped(loop)) {
      if (isOfKind(loop, options))
        addItem(loop, std::move(options)).isSkipped = true;
      return;
    }
    if (!apply(loop, options))
      return;
    bool isStatement = isUnrolled(loop, options);
    if (!isStatement && isOfKind(loop, options))
      return addNest(loop, std::move(options));
    if (isPipelined(loop, options))
      return;
    SmallVector<Operation *> children = findChildLoops(loop);
    for (Operation *child : children)
      addLoop(child, options, /*isExplained=*/!isStatement);
    if (!isStatement && !isExplained && !children.empty())
      addItem(loop, std::move(options));
  }

  std::vector<WorkItem> worklist;
  std::optional<Obstacle> error;

private:
  bool apply(ArrayRef<Operation *> loops, PerfectionOptions &options) {
    if (!error)
      error = applyAttributes(loops, options);
    return !error;
  }

  WorkItem &addItem(Operation *loop, PerfectionOptions options) {
    worklist.push_back({dyn_cast<affine::AffineForOp>(loop), std::move(options),
                        /*isSkipped=*/false, loop});
    return worklist.back();
  }

  /// The options of the band at the root also hold for the nests inside.
  void addNest(Operation *root, PerfectionOptions options) {
    LoopTree tree(root, /*isBand=*/true, options);
    if (!apply(tree.getLevels(), options))
      return;
    PerfectionOptions own = options;
    if (options.siblings != Siblings::Keep) {
      LoopTree whole(root, /*isBand=*/false, options);
      // A loop below a fork that asks for `siblings=keep` keeps that fork too.
      bool isKept = llvm::any_of(whole.getLevels(), [&](Operation *loop) {
        if (loop->getDiscardableAttrDictionary().empty())
          return false;
        PerfectionOptions alone;
        return !applyAttributes(loop, alone) &&
               alone.siblings == Siblings::Keep;
      });
      if (isKept && !options.flatten) {
        own.siblings = Siblings::Keep;
      } else {
        tree = std::move(whole);
        if (!apply(tree.getLevels(), own))
          return;
      }
    }
    // What makes a loop a level cannot change from level to level.
    own.loops = options.loops;
    for (Operation *inner : tree.getInnerLoops())
      addLoop(inner, options, /*isExplained=*/true);
    bool hasAttributes = llvm::any_of(tree.getLevels(), [](Operation *loop) {
      return !loop->getDiscardableAttrDictionary().empty();
    });
    bool isPlain = tree.isAffine() && tree.getInnerLoops().empty() &&
                   !hasAttributes && !own.flatten;
    if (!isPlain)
      applyDenials(root, own);
    addItem(root, std::move(own)).isPlain = isPlain;
  }
};

} // namespace

std::variant<std::vector<WorkItem>, Obstacle>
polyperfect::collectWorklist(Operation *op, const PerfectionOptions &options) {
  WorklistBuilder builder;
  for (Operation *loop : isLoop(op) ? SmallVector{op} : findChildLoops(op))
    builder.addLoop(loop, options, /*isExplained=*/false);
  if (builder.error)
    return std::move(*builder.error);
  return std::move(builder.worklist);
}
