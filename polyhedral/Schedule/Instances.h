// Concrete instances, for messages.
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_INSTANCES_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_INSTANCES_H

#include "polyhedral/Isl/IslContext.h"

#include <string>
#include <vector>

namespace polyperfect::poly {

/// Numbers in decimal, since they need not fit in 64 bits.
struct Sample {
  /// By position; empty for one that the set does not depend on.
  std::vector<std::string> parameters;
  std::vector<std::string> coordinates;
};

/// A point of `set`, which is not empty, at small sizes if it has one there.
/// `context` gives the order of the parameters.
Sample findSample(const IslContext &isl, const isl::set &set,
                  const isl::set &context);

/// Such as `S1[0, 2]`.
std::string nameInstance(const std::string &statement,
                         const std::vector<std::string> &coordinates);
/// Such as ` at p0 = 2, p1 = 1`, or nothing if there is no parameter.
std::string atSizes(const std::vector<std::string> &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_INSTANCES_H
