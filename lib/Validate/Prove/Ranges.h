// The proof reads indices as the integers of mathematics. This shows that the
// machine computes the same: that nothing wraps, and that no poison steers.
//
// Sums and products are right modulo the width whatever happens on the way. So
// a value has to fit only where it is compared, divided or widened.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H

#include "Validate/Prove/Demands.h"

#include <set>

namespace polyperfect::validate {

class RangeChecker {
public:
  RangeChecker(Program &before, Program &after, Terms &terms);

  /// Checks the `arith` operations behind the bounds, guards and subscripts of
  /// both sides. If one must not be read as arithmetic, it notes that in the
  /// terms and returns why: both sides have to be lifted again.
  std::optional<Obstacle> findUnreadable();

  /// Throws an `Obstacle` if an affine map or a loop's counter may overflow in
  /// the transformed code only.
  void checkOverflow();

  /// Whether at `instances` the value is its reading, modulo its width. In the
  /// original it may be poison instead.
  bool isExact(Program &program, mlir::Value value, const isl::set &instances);

  unsigned getIndexWidth() const { return terms.indexWidth; }

private:
  void findSizes();
  unsigned getBits(const std::string &parameter) const;
  double getMagnitude(const isl::aff &value, const Site *site);
  double getMagnitude(const isl::pw_aff &value, const Site *site);
  isl::set findFailures(const Demand &demand);
  isl::set assumeRanges(isl::set set) const;
  const std::vector<isl::set> &getExcludedSizes();
  std::optional<isl::set> findViolation(const Demand &demand);
  std::optional<Obstacle> checkPoison();

  Program &before, &after;
  Terms &terms;
  Demands old, now;
  /// The symbols that alone give the length of a loop of the original.
  std::set<std::string> sizes;
  llvm::DenseMap<mlir::Operation *, double> counterMagnitudes;
  std::optional<std::vector<isl::set>> excludedSizes;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_RANGES_H
