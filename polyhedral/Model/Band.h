#ifndef POLYPERFECT_POLYHEDRAL_MODEL_BAND_H
#define POLYPERFECT_POLYHEDRAL_MODEL_BAND_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// A statement of a band.
struct BandStatement : Statement {
  /// The number of loops around it.
  unsigned level = 0;
  /// Whether it comes after the next inner loop, if there is one.
  bool isEpilogue = false;
  /// Above `level` if the statement only computes values for statements that
  /// have at least this many loops around them.
  unsigned usedFrom = 0;

  bool runsOnce() const { return placement == Placement::Once; }
};

/// A band: loops that are each inside the one before, with a prologue and an
/// epilogue at every level.
struct Band {
  /// From the outermost enclosing loop on.
  Loops loops;
  /// How many of `loops` enclose the nest.
  unsigned numEnclosing = 0;
  /// Statements that run in one iteration do so in this order.
  std::vector<BandStatement> statements;
  /// Tested once, around the whole band.
  Condition entry;
  /// As those of a `PerfectNest`.
  unsigned numOutside = 0, numShared = 0;

  unsigned depth() const { return loops.size(); }

  /// The first `count` loops.
  Loops outermost(unsigned count) const {
    return {loops.begin(), loops.begin() + count};
  }

  /// Restricts all that is inside loop `level` to `condition`.
  void restrict(unsigned level, const Condition &condition);
  /// Replaces loop `level` by one that has all its iterations, in the same
  /// order, and keeps the statements out of the others.
  void enlarge(unsigned level, Loop larger);
  /// Makes loop `level`, which must have one lower bound, count from `start`
  /// by 1.
  void rebase(unsigned level, const Expr &start);
  /// Puts `count` loops of one iteration around loop `level`.
  void insertUnitLoops(unsigned level, unsigned count);
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_BAND_H
