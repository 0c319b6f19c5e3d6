// Sums of symbols that an index might not hold, computed exactly with nothing
// wider than 64 bits. C and most hardware tools have no wider integer.
#ifndef POLYPERFECT_LIB_BUILD_WIDESUMS_H
#define POLYPERFECT_LIB_BUILD_WIDESUMS_H

#include "Build/Indices.h"
#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Analysis/Ranges.h"

#include <map>

namespace polyperfect {

/// Writes at the insertion point of its builder. All expressions must use no
/// loop, and `ranges.fitsTwoWords` must hold for them. No operation can
/// overflow into poison.
class WideSums {
public:
  /// `high * 2^32 + low`, as two `i64`s. `low` is from 0 to 2^32 - 1.
  struct Words {
    mlir::Value high, low;
  };

  /// The derived parameters of a nest, whose sums are all written at one place.
  struct Definitions {
    const poly::Parameters &parameters;
    /// Of those that are written already, by position.
    std::map<unsigned, Words> words;
  };

  /// `getParameter` is asked only for those that fit in an index. The others
  /// must be defined in `derived`.
  WideSums(mlir::OpBuilder &builder, mlir::Location location,
           const poly::Ranges &ranges, ParameterValues getParameter,
           Definitions *derived = nullptr)
      : builder(builder), location(location), ranges(ranges),
        getParameter(getParameter), derived(derived) {}

  /// `expr` clamped to `range`, which an index holds as signed or as unsigned.
  mlir::Value clamp(const poly::Expr &expr, const poly::Interval &range);

  /// The derived parameter at `position`, modulo the width of an index.
  mlir::Value define(unsigned position);

private:
  const poly::Parameters::Derived *findWide(const poly::Expr::Term &term) const;
  double countCases(const poly::Expr &expr) const;
  bool isNarrow(const poly::Expr &expr) const;
  mlir::Value compute(const poly::Expr &narrow);
  mlir::Value constant(poly::Interval::End value, mlir::Type type = nullptr);
  mlir::Value limit(mlir::Value value, const poly::Interval &own,
                    const poly::Interval &range);
  mlir::Value add(mlir::Value sum, mlir::Value value, int64_t factor);

  mlir::Value clampExtremum(const poly::Parameters::Derived &definition,
                            int64_t factor, const poly::Expr &rest,
                            const poly::Interval &range);
  mlir::Value clampOneTerm(const poly::Expr::Term &term, const poly::Expr &rest,
                           const poly::Interval &range);
  mlir::Value clampTwoTerms(const poly::Expr::Term &first,
                            const poly::Expr::Term &second,
                            const poly::Expr &rest,
                            const poly::Interval &range);

  Words toWords(const poly::Expr &expr);
  Words toWords(const poly::Expr::Term &term);
  Words getWords(unsigned position);
  Words carry(mlir::Value high, mlir::Value low);
  Words choose(bool isMaximum, Words a, Words b);
  mlir::Value join(Words words);

  template <typename Op, typename... Values>
  mlir::Value build(Values... operands);

  mlir::OpBuilder &builder;
  mlir::Location location;
  const poly::Ranges &ranges;
  ParameterValues getParameter;
  Definitions *derived;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_WIDESUMS_H
