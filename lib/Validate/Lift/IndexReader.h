// Reads indices and conditions as isl objects over the induction variables.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_INDEXREADER_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_INDEXREADER_H

#include "Validate/Lift/Buffers.h"
#include "Validate/Lift/Intervals.h"
#include "Validate/Lift/Obstacle.h"
#include "Validate/Lift/TermReader.h"
#include "polyhedral/Isl/IslContext.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/IntegerSet.h"

#include <array>
#include <vector>

namespace polyperfect::validate {

/// Whether `op` takes its operands as unsigned. It is read as if they were not
/// negative.
bool isUnsigned(mlir::Operation *op);

/// Whether `op` is a cast that drops bits. It is read as if it dropped none.
bool narrows(mlir::Operation *op, const Terms &terms);

/// Limits each parameter of `set` to its interval.
isl::set limitToIntervals(isl::set set, const Terms &terms,
                          const poly::IslContext &context);

/// All results live in `{ [i0, ..., i(depth - 1)] }` and are defined on all of
/// it. Nothing is returned for what is not quasi-affine. The integers are those
/// of mathematics: `RangeChecker` shows that the machine computes the same.
class IndexReader {
public:
  IndexReader(const poly::IslContext &context, Terms &terms)
      : context(context), terms(terms), termReader(terms), intervals(terms) {}

  void declareInductionVariable(mlir::Value value, unsigned position);
  /// `holds` is over the induction variables around the flag.
  void declareFlag(mlir::Value flag, const isl::set &holds);

  std::optional<isl::pw_aff> read(mlir::Value index, unsigned depth);
  std::optional<isl::pw_aff> read(mlir::OpFoldResult index, unsigned depth);
  std::optional<std::vector<isl::pw_aff>>
  read(mlir::AffineMap map, mlir::ValueRange operands, unsigned depth);
  /// Where a condition holds.
  std::optional<isl::set> readCondition(mlir::Value condition, unsigned depth);
  std::optional<isl::set> read(mlir::IntegerSet set, mlir::ValueRange operands,
                               unsigned depth);

  std::optional<isl::pw_aff> read(mlir::AffineExpr expr, Operands operands,
                                  unsigned depth);

  /// The term of a value that was read as a parameter.
  std::optional<unsigned> findParameter(mlir::Value value) const;
  /// Whether `value` was read as a parameter, and is no minimum or maximum.
  bool isLeaf(mlir::Value value) const;
  /// The term of `product`, if it was read as a parameter and may overflow.
  std::optional<unsigned> findLargeProduct(mlir::AffineExpr product,
                                           Operands operands);
  /// Makes later readers of both sides take the result of `op` as it is.
  void markOpaque(mlir::Operation *op);

  isl::set getUniverse(unsigned depth) const;
  isl::pw_aff getVariable(unsigned position, unsigned depth) const;
  isl::pw_aff getConstant(int64_t value, unsigned depth) const;

  TermReader &getTermReader() { return termReader; }
  const TermReader &getTermReader() const { return termReader; }

  /// Whether the limits (Limits.h) are left out of what is read.
  bool dropsLimits = false;

private:
  bool isOpaque(mlir::Operation *op);
  std::optional<isl::pw_aff> readDefinition(mlir::Operation *op,
                                            unsigned depth);
  std::optional<isl::pw_aff> readArithmetic(mlir::Operation *op,
                                            unsigned depth);
  std::optional<isl::set> readConditionDefinition(mlir::Operation *op,
                                                  unsigned depth);
  std::optional<isl::pw_aff> readExtreme(mlir::Operation *op,
                                         std::vector<isl::pw_aff> results,
                                         bool isMin, unsigned depth);
  void describeParameter(mlir::Value value, const std::string &name);
  std::optional<isl::pw_aff> readParameter(mlir::Value value, unsigned depth);
  isl::pw_aff getParameter(unsigned term, unsigned depth) const;

  const poly::IslContext &context;
  Terms &terms;
  TermReader termReader;
  IntervalFinder intervals;
  llvm::DenseMap<mlir::Value, unsigned> inductionVariables;
  llvm::DenseMap<mlir::Value, isl::set> flags;
  using Query = std::pair<mlir::Value, unsigned>;
  struct Readings {
    llvm::DenseMap<mlir::Value, unsigned> parameters;
    llvm::DenseMap<Query, std::optional<isl::pw_aff>> indices;
    llvm::DenseMap<Query, std::optional<isl::set>> conditions;
  };
  /// By `dropsLimits`.
  std::array<Readings, 2> readings;
  unsigned nesting = 0;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_INDEXREADER_H
