#include "polyhedral/Schedule/Scheduler.h"

#include "polyhedral/Schedule/SymbolicSizes.h"
#include "polyhedral/Schedule/TreeOfTimes.h"

#include <isl/mat.h>
#include <isl/schedule.h>

#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Larger skews and shifts leave most of a perfect nest's iterations idle.
static constexpr int kMaxCoefficient = 4, kMaxConstantTerm = 8;
static constexpr long kMaxScale = 256;

/// The scheduler's tableau has columns for each statement and rows for each
/// piece of a dependence, and isl counts a pivot as one operation whatever its
/// size. So each pair of a statement and a piece is charged as this many.
static constexpr uint64_t kOperationsPerPair = 2000;
static constexpr long kLargeStride = 32;
static constexpr size_t kMaxStrides = 2;

/// isl bounds the coefficients of a strided loop in units of its step, and may
/// then scale the other loops by that step. Their symbols would overflow.
static void checkScales(const IslContext &isl, const isl::union_map &times) {
  times.foreach_map([&](const isl::map &map) {
    map.as_pw_multi_aff().foreach_piece(
        [&](const isl::set &, const isl::multi_aff &time) {
          for (int k = 0; k < int(time.size()); ++k) {
            isl::aff member = time.at(k);
            for (isl_dim_type kind : {isl_dim_param, isl_dim_in, isl_dim_div})
              for (int position = 0; position < isl_aff_dim(member.get(), kind);
                   ++position)
                if (isl.manage(isl_aff_get_coefficient_val(member.get(), kind,
                                                           position))
                        .abs()
                        .gt(kMaxScale))
                  throw Refusal("isl's schedule scales a loop by more than " +
                                std::to_string(kMaxScale));
          }
        });
  });
}

/// Both bounds of a tile multiply a counter by the tile's size. Such polyhedra
/// have so many vertices that one step of the scheduler takes minutes.
static bool isTiled(const IslContext &isl, const isl::union_set &domain) {
  bool found = false;
  domain.foreach_set([&](const isl::set &statement) {
    statement.foreach_basic_set([&](const isl::basic_set &piece) {
      isl::basic_set plain =
          isl.manage(isl_basic_set_remove_divs(piece.copy()));
      isl_mat *rows = isl_basic_set_inequalities_matrix(
          plain.get(), isl_dim_set, isl_dim_param, isl_dim_div, isl_dim_cst);
      std::unique_ptr<isl_mat, decltype(&isl_mat_free)> owner(rows,
                                                              &isl_mat_free);
      for (int k = 0; k < int(statement.tuple_dim()); ++k) {
        bool rises = false, falls = false;
        for (int row = 0; row < isl_mat_rows(rows); ++row) {
          isl::val factor = isl.manage(isl_mat_get_element_val(rows, row, k));
          rises |= factor.gt(kMaxConstantTerm);
          falls |= factor.lt(-kMaxConstantTerm);
        }
        found |= rises && falls;
      }
    });
  });
  return found;
}

/// The large coefficients of `piece` that differ by more than their signs.
static size_t countStrides(const IslContext &isl, const isl::basic_map &piece) {
  std::set<double> strides;
  for (auto *getRows :
       {isl_basic_map_equalities_matrix, isl_basic_map_inequalities_matrix}) {
    std::unique_ptr<isl_mat, decltype(&isl_mat_free)> rows(
        getRows(piece.get(), isl_dim_cst, isl_dim_param, isl_dim_in,
                isl_dim_out, isl_dim_div),
        &isl_mat_free);
    for (int row = 0; row < isl_mat_rows(rows.get()); ++row)
      for (int k = 1; k < isl_mat_cols(rows.get()); ++k)
        if (isl::val factor =
                isl.manage(isl_mat_get_element_val(rows.get(), row, k)).abs();
            factor.gt(kLargeStride))
          strides.insert(isl_val_get_d(factor.get()));
  }
  return strides.size();
}

/// Farkas' lemma eliminates variables, which multiplies unlike coefficients.
/// isl does not count the growth of its integers, so no budget would end that.
static void checkStrides(const IslContext &isl,
                         const isl::union_map &dependences) {
  dependences.foreach_map([&](const isl::map &map) {
    map.foreach_basic_map([&](const isl::basic_map &piece) {
      if (countStrides(isl, piece) > kMaxStrides &&
          countStrides(isl, piece.detect_equalities()) > kMaxStrides)
        throw Refusal(
            "a dependence has more than " + std::to_string(kMaxStrides) +
            " unlike strides, on which isl's scheduler takes too long");
    });
  });
}

isl::schedule poly::computeSchedule(IslScop &scop, bool distributes) {
  const IslContext &isl = scop.getIsl();
  if (isTiled(isl, scop.getDomain()))
    throw Refusal("its bounds are those of tiles, on which isl's scheduler "
                  "takes too long");
  isl_ctx *context = isl.get().get();
  isl_options_set_schedule_max_coefficient(context, kMaxCoefficient);
  isl_options_set_schedule_max_constant_term(context, kMaxConstantTerm);
  isl_options_set_schedule_serialize_sccs(context, distributes);
  isl_options_set_schedule_maximize_band_depth(context, 1);

  isl::union_map direct = scop.getDependenceMap();
  checkStrides(isl, direct);
  uint64_t numPieces = 0;
  direct.foreach_map(
      [&](const isl::map &map) { numPieces += map.n_basic_map(); });
  isl.charge(numPieces * scop.getScop().bodies.size() * kOperationsPerPair);

  isl::union_map instances = isl::union_map::from_domain(scop.getDomain());
  SymbolicSizes sizes(isl, direct.unite(instances));
  isl::union_set domain = sizes.generalize(instances).domain();
  isl::union_map dependences =
      sizes.generalize(direct).intersect_domain(domain).intersect_range(domain);
  // isl keeps equal validity and proximity constraints in one edge. While it
  // weighs the proximity, it may find that edge empty, yet keep it in its table
  // of validity edges. Its clusters can then form a cycle, on which it recurses
  // without end. A constraint on an unused parameter keeps the edges distinct.
  isl::set apart(isl.get(), "[apart] -> { : apart >= 0 }");
  isl::schedule_constraints constraints =
      isl::schedule_constraints::on_domain(domain)
          .set_context(scop.getContext())
          .set_validity(dependences)
          .set_proximity(dependences.intersect_params(apart));
  isl_schedule *found =
      isl_schedule_constraints_compute_schedule(constraints.release());
  // isl reports that there is no affine schedule as an error.
  if (!found && !isl.isQuotaSpent())
    throw Refusal("isl's scheduler found no schedule");
  isl::union_map times = isl.manage(found).map().intersect_params(
      isl::set(isl.get(), "[apart] -> { : apart = 0 }"));
  int position =
      isl_union_map_find_dim_by_name(times.get(), isl_dim_param, "apart");
  times = isl.manage(
      isl_union_map_project_out(times.release(), isl_dim_param, position, 1));
  checkScales(isl, times);
  return treeOfTimes(
      isl, sizes.specialize(times).intersect_domain(scop.getDomain()));
}
