// A scop in isl's terms. The statement with id `k` is `Sk`, whose coordinates
// are the counters of the loops around it, those around the nest included.
// The parameters are `p0`, `p1`...
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLSCOP_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLSCOP_H

#include "polyhedral/Isl/IslContext.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Pairs of instances that touch one cell, and so must keep their order.
struct Dependence {
  enum class Kind : uint8_t { Flow, Anti, Output };
  Kind kind;
  /// Statements.
  unsigned source, sink;
  /// Nothing if the two accesses are to different storages that may overlap.
  std::optional<unsigned> storage;
  /// `{ Source[i] -> Sink[j] }`, not empty.
  isl::map pairs;
};

/// Its methods throw `isl::exception` once the quota of `isl` is spent.
class IslScop {
public:
  /// `tree` is the root of `scop`, with its conditions moved into the domains.
  /// Throws `Refusal` if there are too many statements.
  IslScop(const IslContext &isl, const Scop &scop, Node tree);

  const IslContext &getIsl() const { return isl; }
  const Scop &getScop() const { return scop; }
  /// `{ : what holds of the parameters }`
  const isl::set &getContext() const { return context; }
  /// `{ Statement[i] }`
  isl::union_set getDomain() const { return schedule.domain(); }
  /// The order of the input: a band node for each loop.
  const isl::schedule &getSchedule() const { return schedule; }
  /// The number of coordinates of a statement.
  unsigned getDepth(unsigned id) const { return places[id].depth; }

  /// `{ Statement[i] -> Mk[cell] }` for storage `k`, or `Memory[]` for what may
  /// touch any buffer. A scalar that can be expanded has a cell for each
  /// iteration of its scope.
  isl::union_map getAccesses(bool Access::*kind) const;

  /// All that a schedule must respect within one iteration of the loops around
  /// the nest. These are the relations that `Dependences` tests, so they hold
  /// every such pair, not only the last write before a read.
  const std::vector<Dependence> &getDependences();
  /// `{ Source[i] -> Sink[j] }`, the direct ones, which imply the others.
  isl::union_map getDependenceMap();

private:
  struct Place {
    unsigned depth = 0;
    /// The loops around the statement, numbered in the order of the text.
    std::vector<unsigned> path;
  };

  void findPlaces(const Node &node, std::vector<unsigned> &path,
                  unsigned &numLoops);
  isl::map toMap(unsigned id, const std::string &target, unsigned rank,
                 const Condition &relation) const;
  isl::map toPairs(unsigned source, unsigned sink,
                   const Condition &relation) const;
  isl::map getOrder(unsigned source, unsigned sink, bool isFirstInText) const;

  const IslContext &isl;
  const Scop &scop;
  Node root;
  std::vector<Place> places;
  isl::set context;
  isl::schedule schedule;
  std::optional<std::vector<Dependence>> dependences;
  std::optional<isl::union_map> direct;
};

/// Gives `work` a whole quota. Throws a `Refusal` that names the step if it
/// spends that.
void runStep(IslContext &isl, const char *name,
             const std::function<void()> &work);

/// The id of the statement `Sk`; nothing for another name.
std::optional<unsigned> statementNamed(const char *name);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_ISLSCOP_H
