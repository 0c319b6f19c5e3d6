// Builds the loops and branches of a normalized copy.
#ifndef POLYPERFECT_LIB_VALIDATE_NORMALIZE_NESTS_H
#define POLYPERFECT_LIB_VALIDATE_NORMALIZE_NESTS_H

#include "mlir/IR/Builders.h"

namespace polyperfect::validate {

/// The loop of each of these yields what it was given, until `setYield`. The
/// builder is left before the terminator of its body.
mlir::Operation *enterLoop(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::AffineMap lower,
                           mlir::ValueRange lowerOperands,
                           mlir::AffineMap upper,
                           mlir::ValueRange upperOperands, int64_t step,
                           mlir::ValueRange inits);
mlir::Operation *enterLoop(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::OpFoldResult trips, mlir::ValueRange inits);
mlir::Operation *enterScfLoop(mlir::OpBuilder &builder, mlir::Location location,
                              mlir::Value lower, mlir::Value upper,
                              mlir::Value step, mlir::ValueRange inits);

inline mlir::Value getCounter(mlir::Operation *loop) {
  return loop->getRegion(0).getArgument(0);
}
inline mlir::ValueRange getCarried(mlir::Operation *loop) {
  return loop->getRegion(0).getArguments().drop_front();
}
inline void setYield(mlir::Operation *loop, mlir::ValueRange values) {
  loop->getRegion(0).front().back().setOperands(values);
}

/// Moves all of `block` but its terminator to where `builder` is.
void moveBody(mlir::Block &block, mlir::OpBuilder &builder);

/// An `scf.if` whose arms yield what the callbacks return.
using ArmBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>()>;
mlir::Operation *buildBranch(mlir::OpBuilder &builder, mlir::Location location,
                             mlir::Value condition, mlir::TypeRange types,
                             ArmBuilder buildThen, ArmBuilder buildElse);

mlir::Value buildIndex(mlir::OpBuilder &builder, mlir::Location location,
                       int64_t value);
mlir::Value buildPoison(mlir::OpBuilder &builder, mlir::Location location,
                        mlir::Type type);

/// The map of an `affine.apply`, load or store, whose last operands are those
/// of the map; else null.
mlir::AffineMap getTrailingMap(mlir::Operation *op);

/// The operations in `root` that are `chosen`, inner ones first.
llvm::SmallVector<mlir::Operation *>
collectOps(mlir::Operation *root,
           llvm::function_ref<bool(mlir::Operation *)> chosen);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_NORMALIZE_NESTS_H
