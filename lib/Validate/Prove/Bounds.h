// Bounds on the arguments that keep a proof away from the sizes at which it
// fails.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_BOUNDS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_BOUNDS_H

#include "Validate/Lift/IndexReader.h"

namespace polyperfect::validate {

/// Whether each point of `sizes` has an argument that is huge.
bool areHuge(const isl::set &sizes, const Terms &terms);

/// Few and wide bounds that exclude all of `sizes`, which must be huge.
std::vector<ArgumentBound> findBounds(llvm::ArrayRef<isl::set> sizes,
                                      const Terms &terms);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_BOUNDS_H
