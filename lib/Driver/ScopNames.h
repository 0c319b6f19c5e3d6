#ifndef POLYPERFECT_LIB_DRIVER_SCOPNAMES_H
#define POLYPERFECT_LIB_DRIVER_SCOPNAMES_H

#include "Driver/Worklist.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect {

/// The function-like operations in `op`, or `op` if it is one.
llvm::SmallVector<mlir::FunctionOpInterface> findFunctions(mlir::Operation *op);

/// The name of a function or a module, after those of the nested modules around
/// it: `kernels::gemm`. A module without a name is given by its position.
std::string getQualifiedName(mlir::Operation *op);

struct NamedNest : WorkItem {
  /// Such as `gemm#0`: the function, and the nest's position in its text.
  std::string name;
};

/// The nests of `function` that can be scops, in the order of the text. Their
/// names do not depend on the options. Throws an `Obstacle` for a bad
/// `polyperfect.options` attribute.
std::vector<NamedNest> nameNests(mlir::FunctionOpInterface function,
                                 const Resolver &resolver);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_SCOPNAMES_H
