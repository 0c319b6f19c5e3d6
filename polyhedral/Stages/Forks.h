#ifndef POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H
#define POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H

#include "polyhedral/Stages/Distribute.h"
#include "polyperfect/Options.h"

namespace polyperfect::poly {

struct Resolution : Distribution {
  bool isFused = false;
};

/// Distributes and fuses the loop `root` as far as `options` ask and the
/// dependences allow. The forks that remain are for `concatenate`. If this
/// spends the budget of `dependences`, the result is `root` as it was.
///
/// `siblings=auto` compares the legal choices at the nominal size. A nest costs
/// its iterations times the operations in its body, plus `kLaunchCost`; an
/// expanded scalar costs a launch, and a store and a load for each element.
Resolution resolveForks(const Node &root, const PerfectionOptions &options,
                        Dependences &dependences);

inline constexpr double kLaunchCost = 64;

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H
