// The values that a symbol can take, whatever the inputs. The arithmetic is
// that of LLVM's `ConstantRange`; MLIR's range inference is unsound in places.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_INTERVALS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_INTERVALS_H

#include "Validate/Lift/TermReader.h"

#include "llvm/IR/ConstantRange.h"

namespace polyperfect::validate {

/// An interval is never empty. It says nothing about a value that is poison.
class IntervalFinder {
public:
  explicit IntervalFinder(const Terms &terms) : terms(terms) {}

  llvm::ConstantRange find(mlir::Value integer);
  llvm::ConstantRange find(mlir::AffineExpr expr, Operands operands);

private:
  llvm::ConstantRange findForArithmetic(mlir::Operation *op, unsigned width);
  llvm::ConstantRange findForResult(mlir::OpResult result, unsigned width);

  const Terms &terms;
  llvm::DenseMap<mlir::Value, llvm::ConstantRange> intervals;
  unsigned nesting = 0;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_INTERVALS_H
