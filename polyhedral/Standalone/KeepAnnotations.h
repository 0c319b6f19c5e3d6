#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_KEEPANNOTATIONS_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_KEEPANNOTATIONS_H

#include "polyhedral/Standalone/TreeModel.h"

namespace polyperfect::poly {

/// Gives `perfect`, the result of `buildPerfectTree`, the marks of `input`, and
/// each band property that follows from what the bands of `input` claim.
///
/// A mark above all loops goes above the band, and any other below the filters
/// of its statements. If the properties take more than the quota of `isl`, they
/// are left out. `filters` has the leaf behind each filter of `perfect`.
isl::schedule keepAnnotations(IslContext &isl, const isl::schedule &input,
                              const isl::schedule &perfect,
                              const std::vector<const TreeLeaf *> &filters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_KEEPANNOTATIONS_H
