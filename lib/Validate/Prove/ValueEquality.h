// Proves that values of the two sides are equal, by induction on recurrences.
//
// A claim is a pair of values with a relation { Before -> After } on their
// instances: whenever the first is computed, the second has the same value. A
// claim about two results is first assumed, then reduced to claims about their
// operands. That is sound, since operands are computed earlier. An assumption
// about two reads or two effects holds only on further conditions, which the
// caller checks once all effects are paired.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_VALUEEQUALITY_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_VALUEEQUALITY_H

#include "Validate/Lift/Dataflow.h"
#include "Validate/Prove/Identities.h"
#include "Validate/Prove/InstanceGuess.h"
#include "Validate/Prove/Ranges.h"

#include "llvm/ADT/MapVector.h"

namespace polyperfect::validate {

/// Two statements that do the same at related instances.
struct Pair {
  const Statement *before, *after;
  /// { Before -> After }
  isl::map instances;
};

/// Whether two operations are the same but for the values that they take from
/// outside, whose pairs are added to `inputs`.
bool haveSameStructure(mlir::Operation *before, mlir::Operation *after,
                       llvm::SmallVectorImpl<ValuePair> &inputs);

/// Every relation that is passed in must lie within the domains of two sites
/// from which the values can be seen.
class ValueEquality {
public:
  ValueEquality(Dataflow &before, Dataflow &after, InstanceGuesser &guesser,
                RangeChecker &ranges)
      : before(before), after(after), guesser(guesser), ranges(ranges) {}

  /// Runs `proof`, and withdraws what it assumed if it fails. The members below
  /// leave their assumptions behind, so call them only through this one.
  bool attempt(llvm::function_ref<bool()> proof);

  bool areEqual(mlir::Value old, mlir::Value now, const isl::map &instances);
  /// The same, without taking on trust that an opaque term equals itself.
  bool areDefinedEqually(mlir::Value old, mlir::Value now,
                         const isl::map &instances);
  /// Whether two operations do the same to equal operands.
  bool haveEqualInputs(mlir::Operation *old, mlir::Operation *now,
                       const isl::map &instances);
  /// Whether `now` runs under all the predicates of `old`.
  bool impliesPredicates(const Site &old, const Site &now,
                         const isl::map &instances);
  /// Whether the predicates of both let the same instances run.
  bool haveEqualPredicates(const Site &old, const Site &now,
                           const isl::map &instances);

  /// How many times something was assumed, and not withdrawn.
  size_t countAssumptions() const { return trail.size(); }
  /// The statements whose results are assumed to be equal, leaving out those
  /// that only the first `since` assumptions are about.
  std::vector<Pair> getAssumedPairs(size_t since = 0) const;

  /// The first mismatch since it was last reset.
  std::optional<Obstacle> mismatch;
  /// The effect that each effect of `after` has been paired with so far.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> pairedEffects;

private:
  /// The instances of `now` that a copy ever takes, if reached through one.
  using Taken = const Source *;

  bool fail(std::string reason, mlir::Value old, mlir::Value now,
            const isl::map &instances);
  isl::map narrow(const isl::map &instances, mlir::Value old,
                  mlir::Value now) const;
  bool areEqualIndices(mlir::Value old, mlir::Value now,
                       const isl::map &instances);
  bool compare(mlir::Value old, mlir::Value now, const isl::map &instances,
               Taken taken);
  bool compareSources(mlir::Value old, mlir::Value now,
                      const isl::map &instances, Taken taken);
  bool compareCopies(mlir::Value old, mlir::Value now,
                     const isl::map &instances);
  bool assume(mlir::Value old, mlir::Value now, isl::map instances, Taken taken,
              llvm::function_ref<bool(const isl::map &)> justify);
  bool compareDefinitions(mlir::Value old, mlir::Value now,
                          const isl::map &instances);
  bool compareInEitherOrder(mlir::Operation *old, mlir::Operation *now,
                            const isl::map &instances);
  bool compareStoredValues(Side side, mlir::Value old, mlir::Value now,
                           const isl::map &instances);
  bool compareWithTakenArm(mlir::Value old, mlir::Value now,
                           const isl::map &instances, Taken taken);
  isl::map generalize(mlir::Value old, mlir::Value now,
                      const isl::map &instances, Taken taken);

  Dataflow &before, &after;
  InstanceGuesser &guesser;
  RangeChecker &ranges;
  llvm::MapVector<ValuePair, isl::map> assumptions;
  /// What each change of `assumptions` replaced.
  std::vector<std::pair<ValuePair, std::optional<isl::map>>> trail;
  /// How often each pair is being compared right now.
  llvm::DenseMap<ValuePair, unsigned> open;
  unsigned nesting = 0, forwardings = 0, failedSwaps = 0;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_VALUEEQUALITY_H
