#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

struct TilingOptions {
  /// For the members of each band, outermost first. The last one serves for any
  /// further member.
  std::vector<int64_t> sizes;
  /// Whether a band with no independent loop of tiles, in it or around it, runs
  /// its tiles in wavefronts.
  bool wantsParallelism = false;
  /// Whether a single loop beside a tiled band is strip-mined.
  bool matchesSiblings = false;
  /// Gives the member of an innermost band of point loops that is to be last.
  std::function<int(const isl::schedule_node_band &)> chooseInnermost = {};
};

struct Tiling {
  isl::schedule schedule;
  bool isWavefront;
};

/// Tiles each permutable band of two or more members in `schedule`, a legal
/// one for `scop`. Returns nothing if there is none.
///
/// Bands that are directly nested count as one, which is cut wherever a member
/// would run a dependence backwards. What the tree claims is not trusted.
std::optional<Tiling> tileBands(IslScop &scop, const isl::schedule &schedule,
                                const TilingOptions &options);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H
