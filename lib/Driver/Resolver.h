// From what the user wrote to the request for one nest.
#ifndef POLYPERFECT_LIB_DRIVER_RESOLVER_H
#define POLYPERFECT_LIB_DRIVER_RESOLVER_H

#include "Analysis/Calls.h"
#include "Driver/Assumptions.h"
#include "NestRequest.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

class AssumedSizes;
class Callers;

/// Why `options` cannot be used for `consumer`, if they cannot.
std::optional<std::string> findConflict(const PerfectionOptions &options,
                                        const poly::Consumer &consumer);

/// Reads the file that `options.target` names, if it names one, for `consumer`.
/// Emits an error at `location` if it cannot be used.
mlir::LogicalResult readTarget(const PerfectionOptions &options,
                               const poly::Consumer &consumer,
                               mlir::Location location,
                               std::optional<poly::Machine> &described);

/// Resolves the requests for the nests in one operation.
struct Resolver {
  Resolver(mlir::Operation *op, PerfectionOptions options);

  /// Applies the attributes `polyperfect.options` of all `loops` together to
  /// `own`. Where two disagree on a promise, the weaker one wins. Any other
  /// disagreement throws an `Obstacle`, as a bad attribute does.
  void applyAttributes(llvm::ArrayRef<mlir::Operation *> loops,
                       PerfectionOptions &own) const;

  /// `options`, as the loops around `op` override them. Throws likewise.
  PerfectionOptions getOptionsAround(mlir::Operation *op) const;

  /// The request for the nest or the function `root`, whose options are `own`.
  NestRequest resolve(mlir::Operation *root,
                      const PerfectionOptions &own) const;

  /// Whether `op` is or holds the root of a nest that has a given schedule.
  bool holdsSchedule(mlir::Operation *op) const;

  PerfectionOptions options;
  Calls calls;
  /// Whoever makes a resolver must `check` them.
  Assumptions assumptions;
  poly::Consumer consumer;
  const poly::GuardAnswers *answers = nullptr;
  /// The target in the file that the options name, if they name one.
  std::optional<poly::Machine> described;
  /// Legal schedules, by the roots of their nests.
  llvm::DenseMap<mlir::Operation *, std::string> schedules;
  bool takesEstimates;
  /// False for a run on one function, whose module is not ours to change.
  bool mayAddFunctions;
  /// The validator reads the calls by its own rules. Set if it may be needed.
  std::shared_ptr<const Callers> callers;
  std::shared_ptr<const AssumedSizes> provedSizes;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_RESOLVER_H
