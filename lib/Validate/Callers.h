// What the calls in a module show about the arguments of its functions.
#ifndef POLYPERFECT_LIB_VALIDATE_CALLERS_H
#define POLYPERFECT_LIB_VALIDATE_CALLERS_H

#include "Validate/Lift/Buffers.h"

#include "mlir/IR/SymbolTable.h"

namespace polyperfect {

/// It keeps no pointer into a function's body, so it can be made before a pass
/// and be used while that runs.
class Callers {
public:
  /// Reads all of `module`, which must hold every use of its private symbols.
  explicit Callers(mlir::Operation *module);

  /// For `ValidationOptions::callers`. Null unless `module` defines `function`.
  const CallerFacts *find(mlir::Operation *function) const;

private:
  llvm::DenseMap<mlir::Operation *, CallerFacts> facts;
};

/// Calls `visit` with each operation in `root` and each symbol that it names.
void forEachSymbolUse(
    mlir::Operation *root, mlir::SymbolTableCollection &tables,
    llvm::function_ref<void(mlir::Operation *user, mlir::Operation *symbol)>
        visit);

/// Whether `user` names `function` only to call it, with all its arguments.
bool isDirectCall(mlir::Operation *user, mlir::Operation *function,
                  mlir::SymbolTableCollection &tables);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_CALLERS_H
