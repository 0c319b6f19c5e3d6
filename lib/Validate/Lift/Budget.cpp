#include "Validate/Lift/Budget.h"

#include <isl/constraint.h>

#include <algorithm>
#include <cmath>

using namespace polyperfect::validate;

/// Up to this size, an operation takes about as long as on a small problem.
static constexpr double kPlainSize = 1024;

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

void Budget::scaleTo(const isl::set &set) {
  double needed = estimateSize(set) / kPlainSize;
  if (maxOperations == 0 || needed <= weight)
    return;
  weight = needed;
  auto quota =
      static_cast<uint64_t>(static_cast<double>(maxOperations) / weight);
  isl_ctx_set_max_operations(context.get().get(), std::max<uint64_t>(quota, 1));
}
