// The results of the cost model, as plain values.
#ifndef POLYPERFECT_POLYHEDRAL_COST_COST_H
#define POLYPERFECT_POLYHEDRAL_COST_COST_H

#include <algorithm>
#include <optional>
#include <string>

namespace polyperfect::poly {

/// What sets an initiation interval.
struct Bottleneck {
  enum class Kind : uint8_t { Size, Ports, Recurrence, Misses };
  Kind kind = Kind::Size;
  /// The array whose ports, or the one through which the recurrence goes.
  std::optional<unsigned> storage = std::nullopt;
  /// What the user calls that, once it is known.
  std::string name = {};
};

/// What some nests take on a pipeline, over all iterations of the loops around
/// them, with every symbol at the target's nominal size.
struct Cost {
  /// Trips times the initiation interval, plus the cycles of the launches.
  double cycles = 0;
  /// Iterations of innermost loops.
  double trips = 0;
  /// Entries into perfect nests.
  double launches = 0;
  /// The longest initiation interval of any innermost loop.
  unsigned ii = 0;
  /// Of the loop that takes the most cycles, which are `dominant`.
  Bottleneck bottleneck = {};
  double dominant = 0;
  /// Of the arrays that scalars become.
  double scratchBytes = 0;

  Cost &operator+=(const Cost &other) {
    cycles += other.cycles;
    trips += other.trips;
    launches += other.launches;
    ii = std::max(ii, other.ii);
    scratchBytes += other.scratchBytes;
    if (other.dominant > dominant) {
      dominant = other.dominant;
      bottleneck = other.bottleneck;
    }
    return *this;
  }
};

/// Rounds to a whole number; a huge one gets an exponent.
std::string formatCount(double count);

/// Such as "the ports of argument 2".
std::string describe(const Bottleneck &bottleneck);

/// Such as "4112 cycles (1024 trips, interval 4, 1 launch), bound by ...".
std::string describe(const Cost &cost);

/// What the cost model has to say about one nest of the input.
struct Estimates {
  /// Set only if they were asked for.
  std::optional<Cost> before = std::nullopt, after = std::nullopt;
  /// Set if `profitable` left the nest's outermost loop as it was: what the
  /// cheapest perfect form would take. `after` is then the cost with the
  /// loops inside it perfected where that pays.
  std::optional<Cost> ifPerfect = std::nullopt;

  double getGain() const {
    return before && after ? before->cycles - after->cycles : 0;
  }
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_COST_H
