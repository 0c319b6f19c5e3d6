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
    /// Some definite value that the interpreter cannot compute. It is never
    /// evidence of a difference.
    Unknown,
    /// Poison, or the content of memory that was never written.
    Undefined,
  };
  Kind kind = Kind::Unknown;
  /// An integer sign-extended to 64 bits, or the bits of a `double`.
  int64_t bits = 0;

  static Scalar known(int64_t bits) { return {Kind::Known, bits}; }
  static Scalar undefined() { return {Kind::Undefined, 0}; }
  bool isKnown() const { return kind == Kind::Known; }
};

/// `value`, wrapped or rounded to `type`. Unknown for other types than integers
/// of up to 64 bits, `index`, `f32` and `f64`.
Scalar makeScalar(mlir::Type type, int64_t value);

/// A hash that is the same in every process and on every host.
uint64_t mix(uint64_t seed, uint64_t value);

/// An arbitrary value of `type`. A `small` integer can serve as a subscript.
Scalar makeArbitraryScalar(mlir::Type type, uint64_t seed, bool small);

/// Whether a program that should yield `expected` is wrong to yield `actual`.
bool contradicts(Scalar expected, Scalar actual);

std::string toString(Scalar scalar, mlir::Type type);

/// The result of an operation without effects or regions; nothing if it traps.
/// It is unknown if the operation is not understood.
std::optional<Scalar> evaluate(mlir::Operation *op,
                               llvm::ArrayRef<Scalar> operands,
                               unsigned indexWidth);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_SCALAR_H
