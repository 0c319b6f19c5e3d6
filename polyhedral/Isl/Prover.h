#ifndef POLYPERFECT_POLYHEDRAL_ISL_PROVER_H
#define POLYPERFECT_POLYHEDRAL_ISL_PROVER_H

#include "polyhedral/Affine/Elimination.h"
#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Isl/IslContext.h"

#include <optional>
#include <unordered_map>

namespace polyperfect::poly {

/// What a search for a point found.
struct Witness {
  Feasibility feasibility = Feasibility::Unknown;
  /// If feasible, a value for each variable of the question.
  std::vector<int64_t> loops = {}, parameters = {};
};

/// Decides conditions over the integers, under what is known of a nest. It
/// tries elimination first, and asks isl what that leaves open. Stages ask it
/// yes-or-no questions, whose answers are the same in every version of isl. Any
/// call may throw `QuotaSpent`.
class Prover {
public:
  Prover(Condition context, Parameters &parameters, uint64_t maxOperations);

  /// These say no to a question that is too hard, which is always safe.
  bool isEmpty(const Condition &condition);
  bool implies(const Condition &known, const Clause &goal);
  bool implies(const Condition &known, const Constraint &goal) {
    return implies(known, Clause(goal));
  }
  bool implies(const Condition &known, const Condition &goal);
  /// The same for `known & more`, which they do not build.
  bool areDisjoint(const Condition &known, const Condition &more);
  bool implies(const Condition &known, const Condition &more,
               const Clause &goal);

  /// Takes `condition` as it is, with nothing else that is known.
  Witness findPoint(const Condition &condition);

  /// `condition`, with all that is known of the parameters in it.
  Condition withFacts(const Condition &condition) const;

  /// From now on, neither solves what the other has.
  void shareAnswersOf(const Prover &other) { answers = other.answers; }

  const IslContext &getIsl() const { return isl; }
  Parameters &getParameters() const { return parameters; }

private:
  using Clauses = std::vector<const Clause *>;

  using Constraints = std::vector<const Constraint *>;

  bool isGroupEmpty(const Clauses &clauses);
  Feasibility solveGroup(const Clauses &clauses, Witness *point);
  Feasibility solveCases(Constraints &convex, const Clauses &disjunctions,
                         Witness &point);
  Feasibility solveConvex(const Constraints &convex, Witness *point);
  Feasibility askIsl(const LinearSystem &system, Witness *point);

  IslContext isl;
  /// Has a quota of `perQuestion`, since one integer program can take hours.
  std::optional<IslContext> solver;
  uint64_t perQuestion;
  unsigned numHardQuestions = 0;
  Condition context;
  Parameters &parameters;
  using Answers = std::unordered_map<std::string, bool>;
  /// Whether some clauses, with all that is known of them, are empty.
  std::shared_ptr<Answers> answers = std::make_shared<Answers>();
};

/// Whether one clause of `known` alone plainly implies `goal`.
bool plainlyImplies(const Condition &known, const Clause &goal);
/// Drops from `domain` what `known` plainly implies.
void dropPlainlyImplied(Condition &domain, const Condition &known);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_PROVER_H
