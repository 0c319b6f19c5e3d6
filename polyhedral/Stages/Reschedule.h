#ifndef POLYPERFECT_POLYHEDRAL_STAGES_RESCHEDULE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_RESCHEDULE_H

#include "polyhedral/Request.h"
#include "polyhedral/Schedule/IslScop.h"
#include "polyhedral/Stages/Reorder.h"

namespace polyperfect::poly {

struct Rescheduling : Reordering {
  bool isTiled = false;
  /// Whether the order is another before it is tiled.
  bool isNew = false;
  /// For each statement, the mark nodes that were above it.
  std::vector<std::vector<std::string>> marks = {};
};

/// The loops of `tree`, which orders some or all statements of `scop`, as
/// `reorder` takes them. `marks`, if given, gets those of each statement.
std::vector<Node>
readTrees(const IslScop &scop, const isl::schedule &tree, Prover &prover,
          std::vector<std::vector<std::string>> *marks = nullptr);

/// Finds the order for `schedule=pipeline`.
using ScheduleSearch = std::function<std::optional<isl::schedule>(
    IslContext &, IslScop &, const Node &)>;

/// Gives `scop` the order that `request.order` and `request.tileSizes` ask
/// for. `root` is its tree, with the conditions absorbed. Returns nothing if
/// that is the order which it has.
///
/// Whatever its source, the schedule is checked against dependences that are
/// computed here. Throws `Refusal` if it is illegal, or if a step spends its
/// budget; each of them has one of its own.
std::optional<Rescheduling> reschedule(const Scop &scop, const Node &root,
                                       const Request &request,
                                       Parameters &parameters,
                                       const ScheduleSearch &search);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_RESCHEDULE_H
