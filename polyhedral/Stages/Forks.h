#ifndef POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H
#define POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H

#include "polyhedral/Request.h"
#include "polyhedral/Stages/Distribute.h"

namespace polyperfect::poly {

struct Resolution : Distribution {
  bool isFused = false;
  bool isTightened = false;
  bool isInterchanged = false;
  bool isUnrolled = false;
};

/// Distributes, tightens and fuses the loop `root` as far as `siblings` asks
/// and the dependences allow. The forks that remain are for `concatenate`. If
/// this spends the budget of `dependences`, the result is `root` as it was.
///
/// `siblings=auto` takes the legal choice of the fewest cycles, but none whose
/// scratch outgrows the data. Where siblings of unlike shapes would more than
/// double the iterations, it also weighs interchanging the loops of one,
/// and unrolling outer loops of a few iterations.
Resolution resolveForks(const Node &root, Siblings siblings,
                        const Request &request, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_FORKS_H
