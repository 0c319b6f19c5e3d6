// Memrefs in C.
//
// A view has no variable. It is kept as a rule for the subscripts of its root,
// since an HLS tool must see which array each access goes to.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_ARRAYS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_ARRAYS_H

#include "Targets/Hls/C/Sums.h"

#include "mlir/IR/BuiltinTypes.h"

namespace polyperfect::hls {

/// Whether `type` is an array of C, such as `float A[][8]`. Any other memref is
/// a pointer to its elements.
bool isShaped(mlir::MemRefType type);
/// Such as `[4][8]`. A first extent that is dynamic or 0 is left out.
std::string writeExtents(llvm::ArrayRef<int64_t> shape);
/// Such as `float *`, without a name.
Expression anyPointer(mlir::MemRefType type, unsigned indexWidth);

struct Array {
  struct Dimension {
    Expression size;
    /// Each step adds this to one subscript of the root.
    Expression stride;
    unsigned subscript = 0;
  };

  /// The whole of `root`, which is an array of C with the shape of `type`, or a
  /// scalar for rank 0.
  static Array ofVariable(Expression root, mlir::MemRefType type,
                          llvm::ArrayRef<Expression> dynamicSizes);
  /// The inverse of `getParts`.
  static Array ofParts(mlir::MemRefType type, llvm::ArrayRef<Expression> parts);

  /// What is passed for a memref of `type`: a pointer, then each size, offset
  /// and stride that the type leaves open.
  llvm::SmallVector<Expression> getParts(mlir::MemRefType type) const;
  /// What those parts are called, after the name of the pointer.
  static llvm::SmallVector<std::string> getSuffixes(mlir::MemRefType type);
  /// What is passed for a parameter that `isShaped`.
  Expression asShaped(mlir::MemRefType type) const;

  Expression getElement(llvm::ArrayRef<Sum> indices) const;
  /// The same elements, through a pointer with one subscript.
  Array flatten() const;

  Expression root;
  /// Of `root`, if it is no pointer.
  std::optional<llvm::SmallVector<int64_t>> shape;
  /// One for each subscript of the root.
  llvm::SmallVector<Sum, 0> offsets;
  llvm::SmallVector<Dimension, 0> dimensions;
  /// The variable of which this is a part.
  std::string name;
  /// Set if that is an array or a scalar of this function.
  std::optional<Variable> local;
  bool isConstant = false;
};

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_ARRAYS_H
