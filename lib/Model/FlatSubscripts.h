// Delinearization, of the subscripts by which C passes a matrix.
#ifndef POLYPERFECT_LIB_MODEL_FLATSUBSCRIPTS_H
#define POLYPERFECT_LIB_MODEL_FLATSUBSCRIPTS_H

#include "Analysis/IndexReader.h"
#include "NestRequest.h"

namespace polyperfect {

/// A subscript as the digits of a number in mixed radix: `i * n + j` has the
/// digits `i, j` and the one size `n`. Each digit but the first is at least 0
/// and below its size. So two subscripts with the same sizes are equal if and
/// only if their digits are.
struct Delinearized {
  std::vector<poly::Expr> digits, sizes;
};

/// Takes subscript `dimension` of `access` apart, in the terms of `reader`, if
/// the bounds and the tests around it show those ranges. `statement` is the
/// operation in a member of the nest that holds the access, or its call.
std::optional<Delinearized> delinearize(mlir::Operation *access,
                                        unsigned dimension,
                                        mlir::Operation *statement,
                                        IndexReader &reader,
                                        const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_FLATSUBSCRIPTS_H
