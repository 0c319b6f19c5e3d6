#include "Validate/Lift/Budget.h"

#include <isl/constraint.h>
#include <isl/mat.h>

#include <algorithm>
#include <cmath>
#include <memory>

using namespace polyperfect::validate;

/// Up to this size, an operation takes about as long as on a small problem.
static constexpr double kPlainSize = 1024;
/// isl keeps numbers of this many bits in a word, and others on the heap.
static constexpr double kPlainBits = 32, kBigNumberCost = 8;

double polyperfect::validate::toDouble(const isl::val &number) {
  if (number.is_zero())
    return 0;
  if (!number.is_rat())
    return number.is_neg() ? -HUGE_VAL : HUGE_VAL;
  if (!number.is_int()) {
    isl::val denominator = isl::manage(isl_val_get_den_val(number.get()));
    return toDouble(number.mul(denominator)) / toDouble(denominator);
  }
  if (isl_val_cmp_si(number.get(), INT64_MAX) <= 0 &&
      isl_val_cmp_si(number.get(), -INT64_MAX) >= 0)
    return static_cast<double>(number.num_si());
  return toDouble(number.div(256).floor()) * 256;
}

/// The cells of the largest tableau. Divisions make its numbers grow, and
/// pieces are coalesced in pairs; their factors are fitted to timings.
static double estimateSize(const isl::set &set) {
  double largest = 0;
  set.foreach_basic_set([&](const isl::basic_set &piece) {
    double rows = isl_basic_set_n_constraint(piece.get()),
           columns = isl_basic_set_dim(piece.get(), isl_dim_all),
           divisions = isl_basic_set_dim(piece.get(), isl_dim_div);
    largest = std::max(largest, rows * columns * (2 + divisions) / 2);
  });
  return largest * std::sqrt(set.n_basic_set());
}

/// How much slower pivots get once their numbers outgrow a machine word. The
/// numbers are products of the factors of the variables, over the constraints.
static double estimateGrowth(const isl::set &set) {
  double most = 0;
  set.foreach_basic_set([&](const isl::basic_set &piece) {
    std::unique_ptr<isl_mat, decltype(&isl_mat_free)> rows(
        isl_basic_set_inequalities_matrix(
            piece.get(), isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div),
        isl_mat_free);
    double bits = 0;
    for (int column = 1; column < isl_mat_cols(rows.get()); ++column) {
      double largest = 1;
      for (int row = 0; row < isl_mat_rows(rows.get()); ++row) {
        if (isl_val *factor = isl_mat_get_element_val(rows.get(), row, column))
          largest = std::max(largest, std::abs(toDouble(isl::manage(factor))));
      }
      bits += std::log2(largest);
    }
    most = std::max(most, bits);
  });
  return most <= kPlainBits ? 1 : kBigNumberCost * most / kPlainBits;
}

void Budget::scaleTo(const isl::set &set) {
  double needed = std::max(estimateSize(set) / kPlainSize, 1.0);
  if (hasLargeFactors)
    needed *= estimateGrowth(set);
  if (maxOperations == 0 || needed <= weight)
    return;
  weight = needed;
  auto quota =
      static_cast<uint64_t>(static_cast<double>(maxOperations) / weight);
  isl_ctx_set_max_operations(context.get().get(), std::max<uint64_t>(quota, 1));
}
