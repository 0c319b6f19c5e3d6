#ifndef POLYPERFECT_LIB_RAISE_AFFINENEST_H
#define POLYPERFECT_LIB_RAISE_AFFINENEST_H

#include "Raise/Draft.h"
#include "Raise/Raise.h"

namespace polyperfect {

/// A nest with nothing but `affine.for`s for levels, as the model needs it.
/// That is the input itself if it can be, and else a draft that is raised.
class AffineNest {
public:
  /// Throws an `Obstacle`, and leaves no trace then.
  AffineNest(mlir::RewriterBase &rewriter, const LoopTree &input,
             const NestRequest &request, bool needsDraft = false);

  /// The tree from `loop` down, whose other kinds of loops are statements.
  LoopTree readTree(mlir::Operation *loop) const { return {loop, affineOnly}; }
  /// Until it is rewritten.
  LoopTree readTree() const { return readTree(root); }

  /// The level of the input that `loop` stands for.
  mlir::Operation *getOriginal(mlir::Operation *loop) const {
    return draft ? raised.originals.lookup(loop) : loop;
  }
  const ParallelLevels &getParallelLevels() const { return raised.parallel; }

  /// Tells the planner what the loops of `model` must become again. Throws an
  /// `Obstacle`.
  void describe(NestModel &model) const;

  std::optional<Draft> draft;

private:
  NestRequest affineOnly;
  mlir::Operation *root;
  RaisedLoops raised;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_AFFINENEST_H
