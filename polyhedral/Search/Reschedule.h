#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_RESCHEDULE_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_RESCHEDULE_H

#include "polyhedral/Request.h"
#include "polyhedral/Stages/Reorder.h"

namespace polyperfect::poly {

struct Rescheduling : Reordering {
  bool isTiled = false;
  /// Whether the order is another before it is tiled.
  bool isNew = false;
  /// Whether its tiles run in wavefronts.
  bool isWavefront = false;
  /// For each statement, the mark nodes that were above it.
  std::vector<std::vector<std::string>> marks = {};
};

/// Gives `scop` the order that `request.order` and `request.tileSizes` ask
/// for. `root` is its tree, with the conditions absorbed. Returns nothing if
/// that is the order which it has. `notes` get what was cut short.
///
/// Whatever its source, the schedule is checked against dependences that are
/// computed here. Throws `Refusal` if it is illegal, or if a step spends its
/// budget; each of them has one of its own.
std::optional<Rescheduling> reschedule(const Scop &scop, const Node &root,
                                       const Request &request,
                                       Parameters &parameters,
                                       std::vector<std::string> &notes);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_RESCHEDULE_H
