// Finds the number that `Terms` gives to each loop-invariant value of one side.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_TERMREADER_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_TERMREADER_H

#include "Validate/Lift/Terms.h"

#include "mlir/IR/AffineExpr.h"

namespace polyperfect::validate {

/// A result from outside the loops that its operands do not determine: that of
/// a load, say. The n-th such result of one kind and type is the same term on
/// both sides, which is a guess that the proof has to check.
struct OpaqueTerm {
  mlir::Value value;
  unsigned ordinal;
};

/// The dimensions of an affine expression, followed by its symbols.
struct Operands {
  mlir::ValueRange values;
  unsigned numDims;
  /// Null unless `expr` is a dimension or a symbol.
  mlir::Value find(mlir::AffineExpr expr) const;
};

class TermReader {
public:
  explicit TermReader(Terms &terms) : terms(terms) {}

  /// Must be called, in order, for each operation outside the loops.
  void declareOutsideLoops(mlir::Operation *op);

  /// Nothing for what may differ between iterations, or is poison.
  std::optional<unsigned> find(mlir::Value value);
  std::optional<unsigned> find(mlir::AffineExpr expr, Operands operands);

  /// The opaque terms that some result so far depends on.
  llvm::ArrayRef<OpaqueTerm> getUsedOpaqueTerms() const { return usedOpaque; }
  /// This side's value for a term of the other side, or null.
  mlir::Value findCounterpart(const OpaqueTerm &term) const;

private:
  using OpaqueKind = std::pair<mlir::OperationName, mlir::Type>;

  std::optional<unsigned> spell(mlir::Value value);
  std::optional<unsigned> spellAsAffine(mlir::Operation *op);

  Terms &terms;
  llvm::DenseMap<mlir::Value, unsigned> opaqueOrdinals;
  llvm::DenseMap<OpaqueKind, llvm::SmallVector<mlir::Value>> opaqueValues;
  std::vector<OpaqueTerm> usedOpaque;
  llvm::DenseMap<mlir::Value, std::optional<unsigned>> valueTerms;
  unsigned nesting = 0;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_TERMREADER_H
