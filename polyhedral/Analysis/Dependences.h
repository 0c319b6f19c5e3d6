#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_DEPENDENCES_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_DEPENDENCES_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// A statement with the iterations that run it.
struct StatementInstances {
  StatementInstances(const Statement &statement, const Loops &loops,
                     unsigned depth)
      : statement(&statement), depth(depth),
        domain(iterationsOf(loops, depth) & statement.domain) {}

  const Statement *statement;
  unsigned depth;
  Condition domain;
};

/// The statements under `node`, in the order of the text. `loops` enclose it.
std::vector<StatementInstances> collectInstances(const Node &node, Loops loops);

/// Which pairs of accesses to one cell count.
enum class ConflictKind : uint8_t {
  /// Either one writes.
  Any,
  /// Either one writes, and the storage is not private (`Scop::isPrivate`).
  Shared,
  /// The second one writes.
  SecondWrites,
  /// The first one reads and the second one writes.
  ReadOverwritten,
};

/// Answers whether instances of two statements touch the same cell. It is exact
/// for affine accesses. It has a budget of its own; once that is spent,
/// every answer is "they may".
class Dependences {
public:
  Dependences(const Scop &scop, Parameters &parameters, uint64_t maxOperations)
      : scop(scop), prover(scop.context, parameters, maxOperations) {}

  /// In a relation, `Expr::loop(level)` is a counter of the first instance, and
  /// this is one of the second.
  static Expr second(unsigned level) { return Expr::loop(kMaxDepth + level); }

  /// Whether there is a hazard between instances that are in the same iteration
  /// of the first `numShared` loops, and meet `relation`.
  bool mayConflict(const StatementInstances &a, const StatementInstances &b,
                   unsigned numShared, ConflictKind kind,
                   const Condition &relation = {});

  /// The same for one access of each statement, whatever they do to the cell.
  bool mayTouchSameCell(const StatementInstances &a, const Access &first,
                        const StatementInstances &b, const Access &other,
                        unsigned numShared, const Condition &relation = {});

  /// Whether an instance of `a` runs before one of `b` with which it has a
  /// `Shared` hazard. They have `numCommon` loops in common.
  bool mayPrecede(const StatementInstances &a, const StatementInstances &b,
                  unsigned numCommon, bool isFirstInText);

  /// Whether the budget is gone, so that "they may" says nothing.
  bool isSpent() const { return spent; }

  /// Two accesses, of which one writes, and the pairs of instances in which
  /// they touch one cell: a relation as above.
  struct Conflict {
    const Access *first, *second;
    Condition pairs;
  };
  /// All that `mayConflict` tests, for an `Any` hazard. It asks isl nothing, so
  /// some may be empty.
  std::vector<Conflict> listConflicts(const StatementInstances &a,
                                      const StatementInstances &b,
                                      unsigned numShared) const;

  /// Those that a schedule of the nest must respect, for which a scalar that
  /// can be expanded has a cell for each iteration of its scope.
  std::vector<Conflict> listConflictsOfNest(const StatementInstances &a,
                                            const StatementInstances &b) const;

  /// Whether two iterations of `loop`, which `outer` enclose, may touch one
  /// cell of memory, and one of them write it.
  bool isCarriedBy(const Node &loop, const Loops &outer);

  const Scop &getScop() const { return scop; }
  /// For the other questions of a stage that is allowed to give up.
  Prover &getProver() { return prover; }

private:
  bool mayOverlap(const Access &a, const Access &b, ConflictKind kind) const;
  class InstancePair;
  bool mayMeet(InstancePair &pair, const Access &first, const Access &other,
               const Condition &relation);

  const Scop &scop;
  Prover prover;
  unsigned numPairsTested = 0;
  uint64_t numPairsSeen = 0;
  bool spent = false;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_DEPENDENCES_H
