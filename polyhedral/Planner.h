#ifndef POLYPERFECT_POLYHEDRAL_PLANNER_H
#define POLYPERFECT_POLYHEDRAL_PLANNER_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Plan.h"
#include "polyhedral/Search/Reschedule.h"

namespace polyperfect::poly {

/// A band whose statements all have the full depth.
struct Embedding {
  /// Owns `tree`.
  std::unique_ptr<IslContext> isl;
  /// One band over one sequence, in which each prologue and epilogue has its
  /// restricted domain. Null if the budget has run short; the guards are then
  /// the restrictions themselves. isl's objects cannot move, and a copy left
  /// behind would outlive its context.
  std::unique_ptr<isl::schedule> tree;
  /// The same in closed form, from which guards are proposed.
  PerfectNest nest;
};

/// Applies each stage as the request asks, within the budgets, and records what
/// it did. Plan.cpp gives their order.
class Planner {
public:
  Planner(const Scop &input, const Request &asked);

  Schedule absorbIfs();
  Schedule reschedule(Schedule schedule);
  bool keepsForks() const { return request.keepsForks; }
  Schedule splitRanges(Schedule schedule);
  /// There are none if the input has that very order.
  std::vector<Band> keepForks(const Schedule &schedule);
  Schedule resolveForks(Schedule schedule);
  Schedule peel(Schedule schedule);
  Node place(Node tree);
  Band concatenate(const Node &tree);
  std::vector<Band> splitOrphans(Band band);
  Band makeHull(Band band);
  Embedding embed(Band band);
  void deriveGuards(Embedding &embedding);
  /// Decides what the loops carry, and adds the nest to the plan.
  void add(Embedding embedding);
  Plan finish();

  const IslContext &getIsl() const { return prover.getIsl(); }

private:
  bool record(const std::string &stage, bool hasChanged);
  void recordWidening(const Loop &loop);
  void recordExpansions(const Schedule &schedule);
  std::string describe(const Embedding &embedding);
  /// In the current order, whose loops its scopes count.
  const Scop &getScop() const {
    return rescheduling ? rescheduling->scop : input;
  }

  const Scop &input;
  const Request request;
  Plan plan;
  Prover prover;
  std::optional<Rescheduling> rescheduling;
  std::optional<Dependences> dependences;
  std::vector<bool> isExpanded;
  /// Whether each loop so far is one of the input's, and is reached in the same
  /// iterations: in all trees, and in the current one.
  bool keepsLoops = true, treeKeepsLoops = true;
  /// Whether the layout of the current band merges equal blocks.
  bool mergesBlocks = false;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_PLANNER_H
