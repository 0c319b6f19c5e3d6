// Lists what must hold for the reading of an index to be the value that the
// machine computes, and for the original to be defined.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H

#include "Validate/Lift/Program.h"

namespace polyperfect::validate {

/// A run executes fewer iterations than 2 to this power.
inline constexpr unsigned kRunBits = 56;

/// A value that must lie in a range.
struct Demand {
  enum class Failure : uint8_t {
    /// The result is defined, but is not its reading.
    Wraps,
    /// The result is poison, which may or may not be used.
    Poison,
    Undefined,
    /// An access is out of bounds, or a size is negative.
    Traps,
    /// A limit (Limits.h) changes a result, or the course of a run.
    Deviates,
  };
  Failure failure;
  /// What computes the value, and what uses it.
  mlir::Operation *op, *user;
  /// The demand is made when `place` is about to run, at these instances.
  mlir::Operation *place;
  isl::set instances;
  isl::pw_aff value;
  /// The range holds `least`, and ends before `limit`.
  isl::val least, limit;
  /// `op` takes the value as unsigned.
  bool isUnsigned = false;
};

/// A use of a parameter that may be poison.
struct PoisonUse {
  unsigned term;
  mlir::Operation *user, *place;
  isl::set instances;
  /// Poison would make the program undefined at all of the instances.
  bool isFatal;
};

struct Demands {
  std::vector<Demand> ranges;
  std::vector<PoisonUse> poisonUses;
};

/// For all loops and index uses of `program`.
Demands collectDemands(Program &program, const Terms &terms);

/// For `value`, as data, at some instances of `place`.
Demands collectDemands(Program &program, const Terms &terms, mlir::Value value,
                       mlir::Operation *place, const isl::set &instances);

/// Those `instances` of `site` that a run may last long enough to get to.
isl::set keepEarly(const Program &program, const Site &site,
                   isl::set instances);

/// What the original meets besides: no loop is longer than a run, and each
/// access is within bounds.
std::vector<Demand> collectPremises(Program &original, const Terms &terms);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H
