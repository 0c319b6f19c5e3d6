// Pairs the effects of the two sides, and checks that their order is kept.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_PAIRING_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_PAIRING_H

#include "Validate/Prove/ValueEquality.h"

namespace polyperfect::validate {

struct Pairing {
  std::vector<Pair> effects;
  /// The stores of the original that have no counterpart.
  std::vector<Runs> lostStores;
};

/// Pairs each instance of an effect of either side with exactly one of the
/// other that has equal operands, or throws an `Obstacle`. Lost stores are one
/// exception. Allocations on the stack are the other: one may serve for those
/// of several iterations.
Pairing pairEffects(const Program &before, Dataflow &after,
                    ValueEquality &equality, InstanceGuesser &guesser);

/// Says that `runs` of the original have no counterpart.
Obstacle describeLoss(const Runs &runs);

class OrderChecker {
public:
  OrderChecker(const Program &before, const Program &after)
      : before(before), after(after) {}

  /// { First -> Second }, both of `before`: the first runs earlier there, but
  /// later in `after`. Nothing if that never happens.
  std::optional<isl::map> findInversions(const Pair &first, const Pair &second);

  /// Throws an `Obstacle` if two instances that conflict change their order.
  void checkConflicts(const Pair &first, const Pair &second);

  /// Throws an `Obstacle` unless the `assumed` reads see the same memory, and
  /// the `assumed` effects are among the paired `effects`.
  void checkAssumptions(llvm::ArrayRef<Pair> assumed,
                        llvm::ArrayRef<Pair> effects);

private:
  struct Outline {
    /// How many of the outer induction variables a pair leaves as they are.
    unsigned keptVariables;
    /// { After }: the instances that it has in the transformed code.
    isl::set image;
  };
  const Outline &getOutline(const Pair &pair);

  const Program &before, &after;
  /// Keeps the maps alive whose addresses are keys.
  std::vector<isl::map> keys;
  std::map<isl_map *, Outline> outlines;
  std::map<std::tuple<isl_map *, isl_map *, unsigned, unsigned>,
           std::optional<isl::map>>
      inversions;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_PAIRING_H
