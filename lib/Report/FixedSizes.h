#ifndef POLYPERFECT_LIB_REPORT_FIXEDSIZES_H
#define POLYPERFECT_LIB_REPORT_FIXEDSIZES_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::report {

/// Makes isl objects without parameters, which have the given `values`.
class FixedSizes {
public:
  FixedSizes(const poly::IslContext &isl, const std::vector<int64_t> &values)
      : isl(isl), values(values) {}

  /// `{ [i0, ...] : condition }`
  isl::set toSet(const poly::Condition &condition, unsigned numLoops) const;
  /// `{ [i0, ...] -> [results] }`
  isl::map toMap(const std::vector<poly::Expr> &results,
                 unsigned numLoops) const;

  const poly::IslContext &isl;

private:
  poly::Expr fix(const poly::Expr &expr) const;

  const std::vector<int64_t> &values;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_FIXEDSIZES_H
