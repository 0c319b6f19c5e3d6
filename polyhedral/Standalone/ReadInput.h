#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_READINPUT_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_READINPUT_H

#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::poly {

/// Reads a schedule tree, a union map whose domain is the instances, or a
/// JSCoP. Throws `BadTree`, `Refusal`, `Overflow` or `isl::exception`.
isl::schedule readAnySchedule(IslContext &isl, std::string text);

/// `tree`, with the assumption `text` on its parameters as a context node below
/// the root. Throws `BadAssumption`.
isl::schedule addAssumption(const IslContext &isl, const isl::schedule &tree,
                            const std::string &text);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_READINPUT_H
