// The trips of a counted flat loop: a constant, or sums and products of sizes.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_TRIPTOTAL_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_TRIPTOTAL_H

#include "Validate/Lift/IndexReader.h"
#include "Validate/Lift/Orbit.h"

namespace polyperfect::validate {

struct Cutoff {
  /// { State }: a bound on the outermost counter.
  isl::set running;
  /// The operands whose readings the count relies on.
  std::vector<mlir::OpOperand *> factors;
};

/// Finds where a loop outside all others ends, if it counts from 0 to a total
/// and its machine never stops: the states of `orbit` that are within the
/// cutoff are as many as the total.
std::optional<Cutoff> findCutoff(mlir::Operation *loop, const Machine &machine,
                                 const Orbit &orbit, IndexReader &reader,
                                 const Terms &terms,
                                 const poly::IslContext &context);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_TRIPTOTAL_H
