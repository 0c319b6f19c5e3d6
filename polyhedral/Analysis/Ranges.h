// The one answer to "does it fit?".
#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_RANGES_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_RANGES_H

#include "polyhedral/Affine/Interval.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// No run executes this many iterations: at one a nanosecond, they take over
/// two years. So a counter stays near its start, whatever the upper bound.
inline constexpr int64_t kMaxIterations = int64_t(1) << 56;

/// The intervals of expressions, inside the loops that are entered.
class Ranges {
public:
  using OfParameter = std::function<Interval(unsigned position)>;

  Ranges(OfParameter ofParameter, unsigned indexWidth)
      : ofParameter(std::move(ofParameter)),
        index(Interval::ofWidth(indexWidth)) {}

  /// Goes into the next loop. A side that has no bound may be any index.
  void enter(Loop loop);
  /// Tells that the input has the innermost loop, and so adds its step once
  /// more.
  void assumeLastStepFits();
  void leave();
  const Loops &getLoops() const { return loops; }

  /// What an index can hold.
  const Interval &getIndex() const { return index; }

  /// Takes each counter and each parameter by itself, which is quick.
  Interval ofTerms(const Expr &expr) const;

  /// Also knows that `j - i` is small if `j` runs from `i` to `i + 3`.
  Interval of(const Expr &expr) const;

  bool isWithin(const Expr &expr, const Interval &range) const {
    return range.contains(ofTerms(expr)) || range.contains(of(expr));
  }

  /// Whether an affine map can compute `expr`. Sums wrap back to the right
  /// value, so only the whole, each product and each dividend must fit.
  bool fits(const Expr &expr) const {
    return partsFit(expr) && isWithin(expr, index);
  }

  /// The same without the whole.
  bool partsFit(const Expr &expr) const;

  /// Whether `expr` can be computed as a high word and a low word of 32 bits,
  /// each in 64 bits.
  bool fitsTwoWords(const Expr &expr) const;

private:
  Interval ofTerm(const Expr::Term &term) const;

  OfParameter ofParameter;
  Interval index;
  Loops loops;
  std::vector<Interval> counters;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_RANGES_H
