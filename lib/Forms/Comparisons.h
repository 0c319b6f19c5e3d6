// Tests that a rewrite adds to a band that is already written.
#ifndef POLYPERFECT_LIB_FORMS_COMPARISONS_H
#define POLYPERFECT_LIB_FORMS_COMPARISONS_H

#include "Forms/BandModel.h"

#include "mlir/IR/IntegerSet.h"

namespace polyperfect {

/// The operands and the set of an `affine.if`.
struct AffineTest {
  mlir::IntegerSet set;
  llvm::SmallVector<mlir::Value> operands;
};

/// `condition` as a test in the body of the band of `model`, if it is convex
/// and its parameters are values from before the band.
std::optional<AffineTest> toAffineTest(const poly::Condition &condition,
                                       const BandModel &model);

/// The iterations that run any of `accesses`, if a conjunction of inequalities
/// from their guards is exactly that: `j >= k` for `j == k` and `j > k`.
std::optional<poly::Condition>
findConvexUnion(llvm::ArrayRef<const BandAccess *> accesses, BandModel &model);

/// Builds an `i1` that says whether two accesses of one memref have equal
/// subscripts; null for rank 0.
mlir::Value buildSubscriptsEqual(mlir::OpBuilder &builder,
                                 mlir::Location location,
                                 const ElementAccess &a,
                                 const ElementAccess &b);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_COMPARISONS_H
