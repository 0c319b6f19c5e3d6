#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_EXPR_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_EXPR_H

#include "polyhedral/Affine/Integers.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace polyperfect::poly {

/// A quasi-affine expression of loop counters and parameters: a constant plus
/// a sum of terms, in a canonical order.
///
/// Unlike an `isl::aff`, it belongs to no context and no space. So a plan can
/// outlive its context and cross threads, and the text of a bound or a guard
/// does not depend on which isl is loaded.
class Expr {
public:
  enum class Kind : uint8_t { Loop, Parameter, FloorDiv, Mod };

  struct Term {
    Kind kind;
    /// The position of a loop or a parameter, or the positive divisor.
    int64_t number;
    /// What a `FloorDiv` or a `Mod` divides.
    std::shared_ptr<const Expr> dividend;
    int64_t coefficient;

    bool isVariable() const { return !dividend; }
  };

  Expr(int64_t value = 0) : offset(value) {}
  explicit Expr(Term term) : sum{std::move(term)} {}
  static Expr loop(unsigned position);
  static Expr parameter(unsigned position);

  const std::vector<Term> &terms() const { return sum; }
  int64_t constant() const { return offset; }
  bool isConstant() const { return sum.empty(); }
  /// One more than the position of the innermost loop used; 0 if none is.
  unsigned depth() const;
  bool usesLoop(unsigned position) const { return uses(Kind::Loop, position); }
  bool usesParameter(unsigned position) const {
    return uses(Kind::Parameter, position);
  }
  bool hasDivision() const;
  /// Whether a constant or a coefficient, inside divisions too, has at least
  /// this magnitude.
  bool hasConstantFrom(int64_t least) const;
  /// Whether the two differ by a constant at most.
  bool hasTermsOf(const Expr &other) const { return compareTerms(other) == 0; }
  /// Calls `visit` on each loop and parameter, inside divisions too.
  void forEachVariable(const std::function<void(const Term &)> &visit) const;

  Expr operator+(const Expr &other) const { return plus(other, 1); }
  Expr operator-(const Expr &other) const { return plus(other, -1); }
  Expr operator*(int64_t factor) const { return Expr().plus(*this, factor); }
  Expr operator-() const { return *this * -1; }
  /// Divisors must be positive.
  Expr floorDiv(int64_t divisor) const;
  Expr ceilDiv(int64_t divisor) const;
  Expr mod(int64_t divisor) const;

  /// Replaces each loop and parameter by what `replacement` gives for it.
  Expr rewrite(const std::function<Expr(Kind, unsigned)> &replacement) const;
  /// Replaces loop `k` by `loops[k]`; later loops stay.
  Expr substitute(const std::vector<Expr> &loops) const;
  int64_t evaluate(const std::vector<int64_t> &loops,
                   const std::vector<int64_t> &parameters) const;

  /// Negative, zero or positive, by an arbitrary total order.
  int compare(const Expr &other) const;
  bool operator==(const Expr &other) const { return compare(other) == 0; }
  bool operator!=(const Expr &other) const { return compare(other) != 0; }
  bool operator<(const Expr &other) const { return compare(other) < 0; }

  /// In isl's syntax, with loops `i0`, `i1`... and parameters `p0`, `p1`...
  std::string str() const;

private:
  bool uses(Kind kind, unsigned position) const;
  Expr plus(const Expr &other, int64_t factor) const;
  int compareTerms(const Expr &other) const;

  std::vector<Term> sum;
  int64_t offset = 0;
};

/// Loop counters `0` to `depth - 1`: the substitution that changes nothing.
std::vector<Expr> loopCounters(unsigned depth);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_EXPR_H
