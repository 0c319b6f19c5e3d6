#ifndef POLYPERFECT_LIB_MODEL_BRANCHTESTS_H
#define POLYPERFECT_LIB_MODEL_BRANCHTESTS_H

#include "Model/AffineReader.h"

namespace polyperfect {

/// Where a region runs, once its operation is reached; unless `isExact`, it
/// may run in fewer places.
struct BranchTest {
  poly::Condition condition;
  bool isExact = false;
};

/// Reads a side of an `affine.if`, or of an `scf.if` that joins comparisons of
/// affine values, as `guard-op=scf` and `guard-op=select` write them.
BranchTest readBranchTest(mlir::Region &region, AffineReader &reader);

/// Where `test`, such an `i1`, has the value `outcome`.
BranchTest readTest(mlir::Value test, bool outcome, AffineReader &reader);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_BRANCHTESTS_H
