// The interpreter's numbers, and the operations of arith and math on them.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_SCALAR_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_SCALAR_H

#include "mlir/IR/Operation.h"

#include <cstdint>
#include <optional>
#include <string>

namespace polyperfect::validate {

struct Scalar {
  enum class Kind : uint8_t {
    Known,
    /// A real from `bits` to `upperBits`. Libraries and folders do not round
    /// `exp` and its like in one way.
    Inexact,
    /// Some definite value that the interpreter cannot compute. It is never
    /// evidence of a difference.
    Unknown,
    Poison,
    /// `bits` is the number under which the run keeps the lanes.
    Vector,
  };
  Kind kind = Kind::Unknown;
  /// An integer sign-extended to 64 bits, or the bits of a `double`.
  int64_t bits = 0, upperBits = 0;
  /// It was computed from memory that was never written, so it is only one of
  /// the values that the program may give.
  bool isGarbage = false;

  static Scalar known(int64_t bits) { return {Kind::Known, bits}; }
  static Scalar poison() { return {Kind::Poison}; }
  bool isKnown() const { return kind == Kind::Known; }
  /// Whether every run on the same inputs gives `bits`.
  bool isCertain() const { return isKnown() && !isGarbage; }
};

/// `value`, wrapped or rounded to `type`. Unknown for other types than integers
/// of up to 128 bits, `index`, `f32` and `f64`.
Scalar makeScalar(mlir::Type type, int64_t value);

/// A hash that is the same in every process and on every host.
uint64_t mix(uint64_t seed, uint64_t value);

/// An arbitrary value of `type`. A `small` integer can serve as a subscript.
Scalar makeArbitraryScalar(mlir::Type type, uint64_t seed, bool small);

/// What memory that was never written happens to hold.
Scalar makeGarbage(mlir::Type type, uint64_t seed);

/// Whether a program that should yield `expected` is wrong to yield `actual`.
bool contradicts(Scalar expected, Scalar actual);

std::string toString(Scalar scalar, mlir::Type type);

Scalar evaluateConstant(mlir::Attribute value, mlir::Type type);

/// The result of an operation without effects or regions; nothing if it traps.
/// It is unknown if the operation is not understood. Of vectors it takes a
/// lane.
std::optional<Scalar> evaluate(mlir::Operation *op,
                               llvm::ArrayRef<Scalar> operands,
                               unsigned indexWidth);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_SCALAR_H
