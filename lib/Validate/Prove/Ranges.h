// The proof reads indices as the integers of mathematics. This shows that the
// machine computes the same: that nothing wraps, and that no poison steers.
//
// What the original does not survive is excused. Whether it gets that far is
// known only once the calls are paired, so until then it is taken to.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H

#include "Validate/Prove/Definedness.h"

#include <variant>

namespace polyperfect::validate {

class RangeChecker {
public:
  /// With `isLenient`, `arith` is read even if it wraps for huge arguments.
  RangeChecker(Program &before, Program &after, Terms &terms, bool isLenient);

  /// Checks the `arith` operations behind the bounds, guards and subscripts of
  /// both sides. If one must not be read as arithmetic, it notes that in the
  /// terms and returns why: both sides have to be lifted again.
  std::optional<Obstacle> findUnreadable();
  /// Whether at these instances of `place` the value is its reading, modulo its
  /// width. In the original it may be poison instead.
  bool isExact(Program &program, mlir::Value value, mlir::Operation *place,
               const isl::set &instances);
  /// Whether the original meets `demand`.
  bool meets(const Demand &demand, bool inOrder = false);
  /// Checks the affine maps and loops of the transformed code, and all that was
  /// hoped of it, from number `next` on. Throws an `Obstacle`.
  void checkPending(const Reach &reach, size_t &next);

  Definedness &getDefinedness() { return definedness; }
  unsigned getIndexWidth() const { return terms.indexWidth; }
  /// What all the answers so far rest on.
  std::vector<ArgumentBound> getBounds() const;
  /// Whether some answer would have been better with `isLenient`.
  bool wantsLeniency() const { return missedHugeSizes; }

private:
  bool tolerates(const isl::set &sizes);
  bool mayHold(const Demand &demand);
  bool mayHold(const PoisonUse &use);

  Program &before, &after;
  Terms &terms;
  const bool isLenient;
  Demands old, now;
  Definedness definedness;
  std::vector<std::variant<Demand, PoisonUse>> pending;
  /// The huge sizes for which something fails.
  std::vector<isl::set> excluded;
  /// Those of the latest demand that was refused.
  isl::set refused;
  bool missedHugeSizes = false;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H
