#ifndef POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H
#define POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H

#include "mlir/IR/Builders.h"

namespace polyperfect {

/// Whether an affine map uses `value`, directly or through pure operations, and
/// may do so only because of how it is computed. A load or an `iter_arg` cannot
/// stand in for such a value.
bool mustStaySymbol(mlir::Value value);

/// Whether an affine map uses `value`, or what operations without regions
/// compute from it, be that the size of a memref.
bool mayGoIntoSymbol(mlir::Value value);

/// An operation with one empty region, in which all that is defined outside
/// counts as a symbol. The dialects that the pass loads have no such operation,
/// so this is an `scf.execute_region` that `isDraftScope` tells apart.
mlir::Operation *createDraftScope(mlir::OpBuilder &builder,
                                  mlir::Location location,
                                  mlir::TypeRange results);
bool isDraftScope(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H
