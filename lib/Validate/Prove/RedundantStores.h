// Takes from the domains of stores the instances that make no difference, so
// that what is left can be paired one to one. What each read sees is unchanged.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_REDUNDANTSTORES_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_REDUNDANTSTORES_H

#include "Validate/Lift/Program.h"

namespace polyperfect::validate {

/// Removes those that put back what was loaded from their cell, as when a guard
/// has become a select. Returns whether there were any.
bool removeSilentStores(Program &program, bool scratchOnly);

/// Removes those that repeat an earlier instance, and those that are
/// overwritten before anything can read them. Returns whether there were any.
bool removeSurplusStores(Program &program);

/// The instances of `store` that another store of the same iteration overwrites
/// before anything can read them.
isl::set findOverwrittenAtOnce(const Program &program, const Statement &store);

/// The instances of `store` whose value may last until one of `reads`, an
/// effect other than a store, or the end.
isl::set findSeen(const Program &program, const Runs &store,
                  std::vector<Runs> reads);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_REDUNDANTSTORES_H
