#ifndef POLYPERFECT_POLYHEDRAL_COST_MACHINE_H
#define POLYPERFECT_POLYHEDRAL_COST_MACHINE_H

#include "polyhedral/Model/Datapath.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace polyperfect::poly {

/// What the cost model prices for, as data. docs/targets.md gives the sources
/// of the built-in figures.
struct Machine {
  /// How a body is scheduled: by a modulo scheduler that also routes values, by
  /// one that does not, or out of order as it runs.
  enum class Kind : uint8_t { Cgra, Hls, Cpu };
  /// Which perfect nests run as one pipeline: all, those whose inner bounds do
  /// not vary in them, or single loops alone.
  enum class Pipelines : uint8_t { Perfect, Rectangular, Innermost };

  /// A level of cache, or a TLB, whose lines are pages.
  struct Cache {
    uint64_t bytes = 0, lineBytes = 0, missCycles = 0;
    /// More for the first line of each burst along a row, which nothing has
    /// fetched ahead.
    uint64_t burstCycles = 0;
  };

  Kind kind = Kind::Cgra;
  Pipelines pipelines = Pipelines::Perfect;
  /// By `Unit`.
  std::array<uint64_t, kNumUnits> latencies = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  /// The accesses that one array serves in a cycle, and the operations that
  /// start in one. 0 is no limit.
  uint64_t ports = 0, operationsPerCycle = 5;
  uint64_t launchCycles = 16;
  /// 0 if there are no vectors.
  uint64_t vectorBytes = 0;
  std::vector<Cache> caches = {};
  /// The value that each symbol is taken to have.
  uint64_t nominalSize = 32;

  bool isCgra() const { return kind == Kind::Cgra; }
  unsigned latencyOf(Unit unit) const { return latencies[size_t(unit)]; }

  /// The part of its cycles that a change must save. A processor is the hardest
  /// to predict.
  double getLeastGain() const { return kind == Kind::Cpu ? 0.2 : 0.02; }

  // The rest is for a CGRA, and was fitted to a mapper for a 4x4 array.

  /// The operations that a value passes on its way through an `if`.
  static constexpr unsigned kBranchDelay = 2;
  /// A division that rounds down, or its remainder, corrects for the sign.
  static constexpr unsigned kDivisionOperations = 4;

  /// The initiation interval of a body of `operations`, those of all branches,
  /// whose longest cycle through registers has `recurrence` of them, the
  /// register included. It knows nothing of memory.
  unsigned ii(unsigned operations, unsigned recurrence = 0) const {
    return std::max(unsigned(std::lround(1 + cyclesToStart(operations))),
                    recurrence + 1);
  }

  /// The same, unrounded, for a body whose branches have become gates and
  /// merges. The mapper runs out of links before it runs out of tiles, so it
  /// goes by the `routes` of operands. A gate is routed more easily than the
  /// rest.
  double paceOfRoutes(unsigned routes, unsigned branches) const {
    double crowding = std::sqrt(5 * cyclesToStart(routes));
    return std::max(
        {1.1 * crowding - 1.45 - 1.2 * branches, 0.4 * crowding, 1.0});
  }

  /// The interval that a `recurrence` of such a body needs. Each further route
  /// may come between two of its operations.
  static double paceOfRecurrence(unsigned recurrence, unsigned routes) {
    return recurrence == 0
               ? 0
               : std::max<double>(2 + 0.75 * recurrence + routes / 32.0,
                                  recurrence);
  }

  /// A CGRA mapper often finds no schedule for a body beyond these.
  static constexpr unsigned kMaxMappedII = 20, kMaxMappedBranches = 4;

  /// The cycles that a path of `operations` takes. Routing adds three tenths.
  static unsigned latency(unsigned operations) {
    return (13 * operations + 5) / 10;
  }

  double cyclesToStart(double operations) const {
    return operationsPerCycle == 0 ? 0
                                   : operations / double(operationsPerCycle);
  }

  double cycles(double trips, unsigned ii, double launches) const {
    return trips * ii + launches * double(launchCycles);
  }
};

/// The built-in target `cgra`, `hls` or `cpu`; nothing for another name.
std::optional<Machine> findMachine(std::string_view name);

Fingerprint &operator<<(Fingerprint &key, const Machine &machine);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_MACHINE_H
