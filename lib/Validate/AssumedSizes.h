// The sizes at which each function of a module is judged. An assumption binds
// the callers outside the module, so a function also gets what its calls in the
// module pass, and one that is private and called gets only that.
#ifndef POLYPERFECT_LIB_VALIDATE_ASSUMEDSIZES_H
#define POLYPERFECT_LIB_VALIDATE_ASSUMEDSIZES_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// It keeps no pointer into a function's body, so it can be made before a pass
/// and be used while that runs.
class AssumedSizes {
public:
  /// Reads `text` and the attributes `polyperfect.assume` in `root`, which is a
  /// module or one function. Without either, all sizes count everywhere. Fails,
  /// with a diagnostic, if a text is bad.
  static mlir::FailureOr<AssumedSizes> read(mlir::Operation *root,
                                            const std::string &text,
                                            const ValidationOptions &options);

  /// Sets the sizes and the assumption of `options`.
  void applyTo(mlir::Operation *function, ValidationOptions &options) const;

private:
  class Reader;
  struct Entry {
    std::string sizes, assumption;
  };
  llvm::DenseMap<mlir::Operation *, Entry> entries;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_ASSUMEDSIZES_H
