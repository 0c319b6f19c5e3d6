// Shows that the original surely runs an operation if some other operation
// runs. Only two things can keep it from an instance of its domain: a branch on
// data, and a call that ends the run.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_REACH_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_REACH_H

#include "Validate/Prove/InstanceGuess.h"

namespace polyperfect::validate {

struct Pair;
class ValueEquality;

class Reach {
public:
  /// The other operations are those of the original itself. This does not rely
  /// on the domains of the calls.
  explicit Reach(const Program &before);
  /// They are those of `after`, whose `effects` are paired. May add to the
  /// assumptions of `equality`.
  Reach(const Program &before, const Program &after,
        llvm::ArrayRef<Pair> effects, ValueEquality &equality,
        InstanceGuesser &guesser);

  /// Whether each run of the original reaches all instances of `old`.
  bool isCertain(mlir::Operation *old) const;
  /// Those `pairs` { Old -> Other } for which each call that the original makes
  /// before the first has returned when the second runs.
  isl::map keepPassed(mlir::Operation *old, mlir::Operation *other,
                      isl::map pairs) const;
  /// Those instances of `other` at which the original surely runs one of
  /// `oldInstances`, be it earlier or later.
  isl::set findReaching(mlir::Operation *old, const isl::set &oldInstances,
                        mlir::Operation *other,
                        const isl::set &instances) const;

private:
  isl::map relateBranches(mlir::Operation *old, mlir::Operation *other,
                          const isl::set &instances) const;

  struct Exit {
    mlir::Operation *old, *other;
    /// { Old -> Other }
    isl::map instances;
  };
  const Program &before, &program;
  std::vector<Exit> exits;
  ValueEquality *equality = nullptr;
  InstanceGuesser *guesser = nullptr;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_REACH_H
