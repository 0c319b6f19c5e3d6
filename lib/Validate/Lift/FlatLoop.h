// Reads a loop that carries counters and flags of its own, as a flattened nest
// does. Its iterations are the states that it goes through.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_FLATLOOP_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_FLATLOOP_H

#include "Validate/Lift/IndexReader.h"

namespace polyperfect::validate {

/// The values that an `affine.for`, an `scf.for` or an `scf.while` carries. An
/// `scf.while` must hand its arguments to its body as they are.
struct Carried {
  explicit Carried(mlir::Operation *loop);

  mlir::Block *body;
  mlir::Block::BlockArgListType arguments;
  mlir::OperandRange inits, yields;
};

struct FlatLoop {
  /// { [Outer induction variables, Time] }: a time takes several dimensions.
  isl::set iterations;
  /// { Iteration -> Counters }: what the loops of the nest would count. It only
  /// serves guesses.
  isl::map counters;
  /// The indices and conditions that were read before the loop, and in it.
  std::vector<mlir::ValueRange> outerUses, innerUses;
};

/// Whether `op` is an `scf.while`, or a loop that carries integers and leaves
/// its own counter unused.
bool mayBeFlat(mlir::Operation *op);

/// Declares the counters and flags to `reader`. `entries` are the instances of
/// the loop itself. Throws an `Obstacle`, before any is declared, if the states
/// cannot be found.
FlatLoop liftFlatLoop(mlir::Operation *loop, const isl::set &entries,
                      IndexReader &reader, const Terms &terms,
                      const poly::IslContext &context);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_FLATLOOP_H
