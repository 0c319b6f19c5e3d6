// A function that is proved within bounds stands for its original only in the
// calls that keep them.
#ifndef POLYPERFECT_LIB_VALIDATE_CALLBOUNDS_H
#define POLYPERFECT_LIB_VALIDATE_CALLBOUNDS_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// An operation that names a function whose proof has bounds.
struct BoundedUse {
  mlir::Operation *user;
  bool isDirectCall;
  /// "@kernel"
  llvm::StringRef callee;
  llvm::ArrayRef<ArgumentBound> bounds;
};

/// Proved if all `uses`, which lie in one function, keep their bounds. The
/// function may need bounds of its own for that.
Verdict checkCallBounds(llvm::ArrayRef<BoundedUse> uses,
                        const ValidationOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_CALLBOUNDS_H
