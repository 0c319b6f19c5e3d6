#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSPEC_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSPEC_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// A problem but for the numbers of its parameters. Those of minima and maxima
/// depend on the choices that were weighed before, which may be others next
/// time.
struct ProblemShape {
  /// From the sets as `GuardSpec::printSet` gives them.
  ProblemShape(const std::string &hull, const std::string &must,
               const std::string &may);

  std::string hash;
  /// The numbers that it leaves out, in order.
  std::vector<unsigned> parameters;
};

/// A guard problem in closed form: the guard must hold where `hull` and
/// `required` do, and within `hull` only where `allowed` does.
struct GuardSpec {
  /// That of a block of `perfect`, which must have its `guardLog.hull`.
  GuardSpec(const PerfectNest &perfect, const Block &block)
      : hull(perfect.guardLog.hull), required(block.required),
        allowed(block.allowed), numLoops(perfect.loops.size()) {}

  /// The positions of those that occur, in ascending order.
  std::vector<unsigned> listParameters() const;
  /// `[p0, ...] -> { [i0, ...] : condition }`, with the parameters that occur.
  std::string printSet(const Condition &condition) const;
  /// A hash of the problem's text, as 16 hexadecimal digits.
  std::string computeId() const;
  ProblemShape findShape() const;

  const Condition &hull, &required, &allowed;
  unsigned numLoops;
};

/// A point of the hull at which a guard is wrong.
struct Counterexample {
  /// Empty if there is none, and unknown if that is too hard to tell.
  Witness point = {Feasibility::Empty};
  /// Whether the guard is false there, and not true.
  bool isMissing = false;
};

/// Looks for one where `within` holds.
Counterexample findCounterexample(const Condition &guard, const GuardSpec &spec,
                                  Prover &prover, const Condition &within = {});

/// Why `guard` is no answer to `spec`, with a point at which it is wrong;
/// nothing if it is one.
std::optional<std::string> findFault(const Condition &guard,
                                     const GuardSpec &spec, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSPEC_H
