// Lists what must hold for the reading of an index to be the value that the
// machine computes.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H

#include "Validate/Lift/Program.h"

#include <set>

namespace polyperfect::validate {

/// A value that must lie in the range of its type.
struct Demand {
  enum class Failure : uint8_t {
    /// The result is defined, but is not its reading.
    Wraps,
    /// The result is poison, which may or may not be used.
    Poison,
    Undefined,
  };
  Failure failure;
  mlir::Operation *op;
  const Site *site;
  isl::set instances;
  isl::pw_aff value;
  unsigned width;
  /// It must not be negative either.
  bool isUnsigned;
};

/// A use of a parameter that may be poison.
struct PoisonUse {
  unsigned term;
  mlir::Operation *op;
  isl::set instances;
  /// Poison would make the program undefined at all of the instances.
  bool isFatal;
};

struct Demands {
  std::vector<Demand> ranges;
  std::vector<PoisonUse> poisonUses;
  /// The parameters of affine maps, of loops, and of the guards and subscripts
  /// in loops.
  std::set<std::string> symbols;
};

/// For all loops and index uses of `program`.
Demands collectDemands(Program &program, const Terms &terms);

/// For `value`, as data, at some of its instances.
Demands collectDemands(Program &program, const Terms &terms, mlir::Value value,
                       const isl::set &instances);

/// The parameters that `value` depends on.
std::vector<std::string> getParameterNames(const isl::pw_aff &value);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_DEMANDS_H
