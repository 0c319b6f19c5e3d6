// The transformed code may do anything where the original is undefined. This
// lists the instances at which it would be, and takes from a set of failures
// those that no defined run meets.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_DEFINEDNESS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_DEFINEDNESS_H

#include "Validate/Prove/Demands.h"
#include "Validate/Prove/Magnitudes.h"
#include "Validate/Prove/Reach.h"

namespace polyperfect::validate {

/// The parameters for which something fails, though the original is defined.
struct Violation {
  isl::set sizes;
  /// For want of a `Reach`, an operation was taken to be reached that may not
  /// be. So `sizes` may be too small.
  bool isHopeful = false;
};

/// A `reach` is null as long as the effects are not paired.
class Definedness {
public:
  /// `demands` are those of `before`, and must outlive this.
  Definedness(Program &before, const Program &after, const Terms &terms,
              const Demands &demands);

  /// For a demand of `program`. With `inOrder`, only the readings are relied on
  /// that stand before its user.
  Violation findViolation(const Program &program, const Demand &demand,
                          const Reach *reach, bool inOrder = false);
  Violation findViolation(const PoisonUse &use, const Reach *reach);
  /// For `instances` at which an operation of the transformed code may trap.
  Violation findTraps(mlir::Operation *op, const isl::set &instances,
                      const Reach &reach);

  /// Relates the original to itself.
  const Reach &getOwnReach() const { return ownReach; }

private:
  /// Some instances of the original that no defined run reaches.
  struct Fault {
    mlir::Operation *place;
    bool isCertain;
    /// Null for a use of poison.
    const Demand *demand;
    /// All three are found when they are first needed.
    std::optional<Magnitude> magnitude = std::nullopt;
    std::optional<isl::set> instances = std::nullopt, sizes = std::nullopt;
  };

  const Magnitude &getMagnitude(Fault &fault);
  const isl::set &getSizes(Fault &fault);
  bool isRelated(Fault &fault, const Parameters &sources);
  isl::set tieReadings(isl::set failures, const isl::set &differences) const;
  isl::set keepCuts(const isl::set &instances);
  isl::set attainExtremes(isl::set failures, const Parameters &sources,
                          unsigned maxPieces) const;
  isl::set findHugeSizes(const Demand &demand,
                         const Magnitude &magnitude) const;
  Violation excuse(mlir::Operation *place, const isl::set &failures,
                   llvm::ArrayRef<Fault *> chosen, const Reach *reach);

  const Program &before;
  const Terms &terms;
  Magnitudes magnitudes;
  Reach ownReach;
  std::vector<Demand> premises;
  std::vector<Fault> faults;
  /// `Terms::cuts`, less the sizes at which the original surely runs too long.
  std::vector<isl::set> cuts;
  /// For each term, the faults that there are if it is poison.
  std::map<unsigned, std::vector<Fault>> poisonFaults;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_DEFINEDNESS_H
