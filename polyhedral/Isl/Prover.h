#ifndef POLYPERFECT_POLYHEDRAL_ISL_PROVER_H
#define POLYPERFECT_POLYHEDRAL_ISL_PROVER_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Isl/IslContext.h"

#include <optional>
#include <unordered_map>

namespace polyperfect::poly {

/// Decides conditions over the integers, with isl, under what is known of a
/// nest. Stages ask it only yes-or-no questions, whose answers are the same in
/// every version of isl. Any call may throw `isl::exception` once the budget is
/// spent.
class Prover {
public:
  Prover(Condition context, Parameters &parameters, uint64_t maxOperations);

  /// Both say no to a question that is too hard, which is always safe.
  bool isEmpty(const Condition &condition);
  bool implies(const Condition &known, const Clause &goal);

  /// `condition`, with all that is known of the parameters in it.
  Condition withFacts(const Condition &condition) const;

  const IslContext &getIsl() const { return isl; }
  Parameters &getParameters() const { return parameters; }

private:
  using Clauses = std::vector<const Clause *>;

  bool isGroupEmpty(const Clauses &clauses);
  bool isConvexEmpty(const std::vector<const Constraint *> &convex);
  bool areAllCasesEmpty(std::vector<const Constraint *> &convex,
                        Clauses disjunctions);

  IslContext isl;
  /// Has a quota of `perQuestion`, since one integer program can take hours.
  std::optional<IslContext> solver;
  uint64_t perQuestion;
  Condition context;
  Parameters &parameters;
  std::unordered_map<std::string, bool> answers;
};

/// Whether one clause of `known` alone plainly implies `goal`.
bool plainlyImplies(const Condition &known, const Clause &goal);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_PROVER_H
