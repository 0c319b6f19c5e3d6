// Index arithmetic that multiplies by symbols.
#ifndef POLYPERFECT_LIB_ANALYSIS_POLYNOMIALS_H
#define POLYPERFECT_LIB_ANALYSIS_POLYNOMIALS_H

#include "Analysis/IndexReader.h"

#include <map>

namespace polyperfect {

/// A sum of quasi-affine expressions, each times a product of invariant ones,
/// as `i * n + j` is. A value equals it modulo 2^w.
struct Polynomial {
  /// In sorted order; none is a constant.
  using Factors = std::vector<poly::Expr>;

  std::map<Factors, poly::Expr> terms;
  /// Whether nothing wraps, so that the value equals it as a signed integer.
  bool isExact = true;
};

/// Whether `expr`, over `operands`, may multiply two variables. This is
/// far quicker than reading it.
bool mayHaveProduct(mlir::AffineExpr expr, unsigned numDims,
                    mlir::ValueRange operands, const IndexReader &reader);

/// `reader` gives the quasi-affine parts. Throws an `Overflow`.
std::optional<Polynomial> readPolynomial(mlir::AffineExpr expr,
                                         unsigned numDims,
                                         mlir::ValueRange operands,
                                         IndexReader &reader);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_POLYNOMIALS_H
