// The states that a loop goes through when it steps its own counters, as a
// flattened nest does.
//
// The loop is a machine with finitely many modes and some integer variables.
// Its cycles are taken apart into nested loops, each with a variable that only
// grows. That suggests an order and a set of states. Both are guesses until
// `isExact` has confirmed them.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_ORBIT_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_ORBIT_H

#include "polyhedral/Isl/IslContext.h"

#include <optional>
#include <vector>

namespace polyperfect::validate {

struct Transition {
  unsigned from, to;
  /// { State -> State }
  isl::map step;
};

/// A state is [outer induction variables, variables]. The transitions are
/// those of a function: no state of a mode has two successors.
struct Machine {
  unsigned numOuter, numModes;
  /// { State }, in mode 0: at most one for each value of the outer variables.
  isl::set initial;
  std::vector<Transition> transitions;

  /// Stops the machine at the first state outside `running`.
  void restrictTo(const isl::set &running);
};

/// A time is [outer induction variables, phases and variables]. Its phases tell
/// the mode, and times run in lexicographic order.
struct Orbit {
  /// { State }, for each mode.
  std::vector<isl::set> states;
  /// { State -> Time }, for each mode.
  std::vector<isl::map> times;
  /// For each dimension of a state, the dimension of a time that holds it.
  std::vector<unsigned> positions;
  struct Counter {
    /// Of a state.
    unsigned dim;
    int64_t step;
  };
  /// The variables that count the nested loops, outermost first.
  std::vector<Counter> counters;

  /// { Time }
  isl::set getTimes() const;
};

/// Nothing if some cycle has no variable that only grows.
std::optional<Orbit> guessOrbit(const poly::IslContext &context,
                                const Machine &machine);

/// Whether `machine` goes through exactly the states of `orbit`, in the order
/// of their times, and then stops.
bool isExact(const poly::IslContext &context, const Machine &machine,
             const Orbit &orbit);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_ORBIT_H
