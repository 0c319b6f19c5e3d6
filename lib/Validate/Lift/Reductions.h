// The reductions of parallel loops, whose terms are combined in any order.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_REDUCTIONS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_REDUCTIONS_H

#include "mlir/IR/Operation.h"

#include <memory>
#include <optional>
#include <vector>

namespace polyperfect::validate {

/// An `affine.parallel`, an `scf.parallel` or an `scf.forall`.
bool isParallelLoop(mlir::Operation *op);

/// Whether `op` is associative and commutative for all operands.
bool isAssociative(mlir::Operation *op);

/// Whether a region of `scf.reduce` gives one result in every order.
bool isExactReduction(mlir::Region &combiner);

/// A reduction of `affine.parallel`, spelled as two operations of `arith`.
struct Reduction {
  std::unique_ptr<mlir::Block> block;

  mlir::Operation *getIdentity() const { return &block->front(); }
  mlir::Operation *getCombiner() const { return &block->back(); }
  bool isExact() const { return isAssociative(getCombiner()); }
};

/// One for each result of an `affine.parallel`; nothing if one is not known.
std::optional<std::vector<Reduction>> getReductions(mlir::Operation *parallel);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_REDUCTIONS_H
