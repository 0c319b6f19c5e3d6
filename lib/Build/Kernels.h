// Nests as functions of their own, which a host launches.
//
// Functions are rewritten in parallel, so none may add to its module. Until it
// is published, a kernel is pending: it stands in its host, right before its
// one call. It is found with the host's nests there, and undone with them.
#ifndef POLYPERFECT_LIB_BUILD_KERNELS_H
#define POLYPERFECT_LIB_BUILD_KERNELS_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect {

/// Whether `function` has `accelerator = "host"`.
bool isMarkedAsHost(mlir::Operation *function);

/// Whether `function` can call kernels: it is a `func.func` of a module, and is
/// not itself assigned to an accelerator.
bool canBeHost(mlir::FunctionOpInterface function);

/// Whether `op` is a kernel that still stands in its host.
bool isPendingKernel(mlir::Operation *op);

/// Those in `op`, in the order of the text.
llvm::SmallVector<mlir::FunctionOpInterface>
findPendingKernels(mlir::Operation *op);

/// Whether `loop` is host code that launches kernels: it holds a pending one,
/// or it is no `affine.for` and makes calls in a function that is marked.
bool isHostLoop(mlir::Operation *loop);

/// Whether `loop` and each loop in it would do the same in a function of its
/// own.
bool canOutline(mlir::Operation *loop);

/// A name for the next kernel of `host` that nothing in its module has.
std::string nameKernel(mlir::FunctionOpInterface host);

/// Replaces `loop` by a kernel and its call, and returns the loop in the
/// kernel. The values from outside become arguments, unless `isCopied` holds
/// for their operation. What the host knows of aliasing becomes `llvm.noalias`.
mlir::Operation *
outlineKernel(mlir::RewriterBase &rewriter, mlir::Operation *loop,
              llvm::StringRef name, bool distinctArgs,
              llvm::function_ref<bool(mlir::Operation *)> isCopied);

/// Moves the pending kernels of `host` into `symbols`, its module, and marks
/// `host`. They stand before it, as C needs them to. No other thread may be
/// reading the module.
void publishKernels(mlir::FunctionOpInterface host, mlir::SymbolTable &symbols);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_KERNELS_H
