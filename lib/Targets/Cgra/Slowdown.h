// The remedies for dependences through memory multiply the iterations of a
// nest. There is a point at which the result is of no use.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H
#define POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H

#include "Forms/BandModel.h"

namespace polyperfect {

class SlowdownCheck {
public:
  /// `band` has not been rewritten yet, so its guards are still affine.
  explicit SlowdownCheck(ModelledBand &band);

  /// Throws an `Obstacle` if `form`, the last one of that band, is unlikely
  /// to map and would be far too slow if it did, while its arguments may
  /// overlap.
  void verify(ModelledBand &form) const;

private:
  /// The runs of the most frequent access, at the nominal size.
  double busy = 0;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H
