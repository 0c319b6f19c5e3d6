// The proof reads sequential loops of scalar accesses. This gives it copies of
// two functions in which calls, parallel loops, vectors, coalesced loops and
// unrolled code are spelled that way. A proof for the copies is one for the
// functions.
#ifndef POLYPERFECT_LIB_VALIDATE_NORMALIZE_NORMALIZE_H
#define POLYPERFECT_LIB_VALIDATE_NORMALIZE_NORMALIZE_H

#include "Validate/Verdict/Verdict.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <vector>

namespace polyperfect::validate {

struct Spelling {
  mlir::FunctionOpInterface before, after;
  /// It may fail where the functions agree, so its obstacle is not worth
  /// telling.
  bool isLongShot = false;
  std::vector<mlir::OwningOpRef<mlir::Operation *>> copies = {};
};

/// The spellings to try, the most promising first. One of them is the two
/// functions themselves.
std::vector<Spelling> findSpellings(mlir::FunctionOpInterface before,
                                    mlir::FunctionOpInterface after,
                                    const ValidationOptions &options);

/// Loads what the copies are built from. No other thread may use `context`.
void loadDialects(mlir::MLIRContext *context);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_NORMALIZE_NORMALIZE_H
