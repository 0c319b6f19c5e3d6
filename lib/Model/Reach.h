// What is hoisted out of a loop or a branch also runs where the input never got
// to it. A size that is valid only there is replaced by 0 elsewhere.
#ifndef POLYPERFECT_LIB_MODEL_REACH_H
#define POLYPERFECT_LIB_MODEL_REACH_H

#include "Analysis/IndexReader.h"
#include "polyhedral/Model/Scop.h"

#include "llvm/ADT/SetVector.h"

#include <map>

namespace polyperfect {

/// When `op` runs at least once, given that its ancestor `outermost` is
/// reached. Nothing if no test before the anchor can tell. `loops` are those
/// around `op`.
std::optional<Reach> findReach(mlir::Operation *op, mlir::Operation *outermost,
                               const poly::Loops &loops, IndexReader &reader);

/// A perfect nest evaluates every bound and condition, whatever guarded it. One
/// that is poison there is undefined. A size that wrapped around, or that
/// failed its test, may keep the nest idle for ever.
class SpeculatedBounds {
public:
  /// For each parameter that the loops around a member use, what stands for it.
  using Replacements = std::map<unsigned, poly::Expr>;

  SpeculatedBounds(mlir::Operation *root, IndexReader &reader)
      : root(root), reader(reader) {}

  /// `expr`, a bound or a test of `member`, with parameters that are safe
  /// wherever `root` runs. Throws an `Obstacle` if there are none.
  poly::Expr confine(const poly::Expr &expr, mlir::Operation *member,
                     const poly::Loops &loops, Replacements &replacements);

  /// An upper bound that gives the same iterations from `lower` as `upper`
  /// does, and is at least `lower`. It is another parameter if `upper` uses no
  /// loop, and `isWanted` or one of its values is read as unsigned. The prover
  /// can then use that fact, which keeps guards from adding up such values.
  poly::Expr clampUpperBound(const poly::Expr &upper, int64_t lower,
                             bool isWanted);

  /// The operations that must lose their poison flags for that.
  llvm::ArrayRef<mlir::Operation *> getFlagged() const {
    return flagged.getArrayRef();
  }

private:
  poly::Expr confineParameter(unsigned position, mlir::Operation *member,
                              const poly::Loops &loops);

  mlir::Operation *root;
  IndexReader &reader;
  llvm::SmallSetVector<mlir::Operation *, 2> flagged;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_REACH_H
