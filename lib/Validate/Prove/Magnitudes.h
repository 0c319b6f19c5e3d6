// Quick facts about readings, which spare most demands a solver.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_MAGNITUDES_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_MAGNITUDES_H

#include "Validate/Lift/Program.h"

#include <set>

namespace polyperfect::validate {

using Parameters = std::set<std::string>;

/// How large a value may be.
struct Magnitude {
  /// No less than its absolute value, up to rounding.
  double limit = 0;
  /// The same if no argument is huge.
  double ordinaryLimit = 0;
  /// The parameters that it grows with.
  Parameters sources = {};
};

class Magnitudes {
public:
  Magnitudes(const Program &before, const Program &after, const Terms &terms);

  /// `value` is over the instances of `site`.
  Magnitude find(const isl::pw_aff &value, const Site &site) const;

  Magnitude findForParameter(const std::string &name) const;
  /// The parameters of `set`, and those that they are computed from.
  Parameters findSources(const isl::set &set) const;

private:
  void addLoops(const Program &program);
  Magnitude find(const isl::aff &value, const Site &site) const;

  const poly::IslContext &context;
  const Terms &terms;
  /// For the counters of each loop.
  llvm::DenseMap<mlir::Operation *, Magnitude> counters;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_MAGNITUDES_H
