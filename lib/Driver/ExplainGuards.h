#ifndef POLYPERFECT_LIB_DRIVER_EXPLAINGUARDS_H
#define POLYPERFECT_LIB_DRIVER_EXPLAINGUARDS_H

#include "polyhedral/Plan.h"
#include "polyhedral/Schedule/IslText.h"

namespace polyperfect {

/// Adds a warning for each answer to a guard of `plan` that was rejected or
/// missing, and a note if the search for the least guards gave up.
void explainGuards(const poly::Plan &plan, const poly::GuardMethod &method,
                   const poly::Renaming &sizeNames,
                   std::vector<std::string> &notes,
                   std::vector<std::string> &warnings);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_EXPLAINGUARDS_H
