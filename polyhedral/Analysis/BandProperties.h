#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_BANDPROPERTIES_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_BANDPROPERTIES_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// What isl's flags would say of the band of a perfect nest.
struct BandProperties {
  /// No dependence runs backwards in any loop.
  bool isPermutable = true;
  /// For each loop, whether no dependence crosses its iterations.
  std::vector<bool> isCoincident;
};

/// A property that cannot be shown is false, as are those of enclosing loops.
BandProperties findBandProperties(const PerfectNest &perfect,
                                  Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_BANDPROPERTIES_H
