#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_PARAMETERS_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_PARAMETERS_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Affine/Interval.h"

namespace polyperfect::poly {

/// The parameters of a nest: its inputs, and after them the minima and maxima
/// that stages derive. Those are computed before the nest, so a bound can use
/// them where it could not be a `min` or a `max` itself.
class Parameters {
public:
  struct Derived {
    bool isMaximum;
    /// Of earlier parameters only.
    std::vector<Expr> operands;
    /// An index might not hold an operand, so no affine map can compute it.
    bool isWide = false;
  };

  explicit Parameters(unsigned numInputs = 0) : numInputs(numInputs) {}

  unsigned size() const { return numInputs + derived.size(); }
  unsigned getNumInputs() const { return numInputs; }
  /// Null for an input.
  const Derived *getDefinition(unsigned position) const {
    return position < numInputs ? nullptr : &derived[position - numInputs];
  }

  /// `operands` must use no loop, and there must be at least one.
  Expr maximum(std::vector<Expr> operands);
  Expr minimum(std::vector<Expr> operands);
  /// Gives `definition` the next position, even if an earlier one is the same.
  void append(Derived definition) { derived.push_back(std::move(definition)); }

  /// A parameter of its own for `expr`, which must use no loop.
  Expr name(const Expr &expr) { return add({true, {expr}}); }

  void makeWide(unsigned position) {
    derived[position - numInputs].isWide = true;
  }

  /// An input is clamped to its interval here before anything uses it.
  std::vector<Interval> clamps;
  Interval getClamp(unsigned position) const {
    return position < clamps.size() ? clamps[position] : Interval();
  }

  /// The convex part of the definitions that `condition` needs: a maximum is
  /// at least each of its operands. It keeps isl's sets in one piece, and what
  /// is proved under it holds for the exact values too.
  Condition factsFor(const Condition &condition) const;

  /// The rest of those definitions: a maximum equals one of its operands.
  Condition casesFor(const Condition &condition) const;

  /// The values of all parameters, given those of the inputs.
  std::vector<int64_t> evaluate(std::vector<int64_t> inputs) const;

private:
  /// The derived parameters that `condition` depends on, the last one first.
  std::vector<unsigned> findDerived(const Condition &condition) const;
  Expr derive(bool isMaximum, std::vector<Expr> operands);
  Expr add(Derived definition);

  unsigned numInputs;
  std::vector<Derived> derived;
};

/// Drops each of `exprs` that another exceeds by a constant (or, for a
/// minimum, falls short of).
void dropDominated(std::vector<Expr> &exprs, bool forMaximum);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_PARAMETERS_H
