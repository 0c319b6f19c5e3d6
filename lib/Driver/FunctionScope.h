// `scope=function`.
#ifndef POLYPERFECT_LIB_DRIVER_FUNCTIONSCOPE_H
#define POLYPERFECT_LIB_DRIVER_FUNCTIONSCOPE_H

#include "Driver/Resolver.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Puts each run of neighbouring nests at the top level of a function, with the
/// statements around them, in a loop of one trip. That wrapper is the root of
/// an ordinary tree, and goes away like any such loop.
///
/// Allocations and pure code move in front of the wrapper, so that sizes stay
/// symbols, and deallocations move behind it. A run ends at what can be neither
/// moved nor sunk.
class FunctionScope {
public:
  FunctionScope(mlir::FunctionOpInterface function, const Resolver &resolver);

  /// Only until the first nest is rewritten.
  bool isWrapper(mlir::Operation *loop) const {
    return llvm::is_contained(wrappers, loop);
  }

  /// Takes `wrapper` away again, before any nest is rewritten.
  void dissolve(mlir::RewriterBase &rewriter, mlir::Operation *wrapper);

  /// Cleans up once all wrappers are gone. Unless a nest `hasChanged`, the
  /// function is then as it was.
  void finish(mlir::RewriterBase &rewriter, bool hasChanged);

  /// What parts the nests of one tree from the next, and why.
  llvm::SmallVector<Obstacle, 0> barriers;

private:
  void wrap(llvm::ArrayRef<mlir::Operation *> members,
            llvm::ArrayRef<mlir::Operation *> before,
            llvm::ArrayRef<mlir::Operation *> after);

  llvm::SmallVector<mlir::Operation *> wrappers;
  /// The operations at the top level, in the order of the input.
  llvm::SmallVector<mlir::Operation *> order;
  /// The first values of what the wrappers yield.
  llvm::SmallVector<mlir::Operation *> placeholders;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_FUNCTIONSCOPE_H
