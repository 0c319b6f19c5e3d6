#include "polyhedral/Schedule/SymbolicSizes.h"

#include <isl/constraint.h>

#include <algorithm>

using namespace polyperfect::poly;

/// Smaller constants are offsets, and so are smaller gaps between sizes.
static constexpr long kLeastSize = 6;

using IslConstraint =
    std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)>;

/// None for a piece with divisions, whose constants are no sizes.
static std::vector<IslConstraint> constraintsOf(const isl::basic_map &piece) {
  std::vector<IslConstraint> all;
  if (isl_basic_map_dim(piece.get(), isl_dim_div) == 0)
    isl_basic_map_foreach_constraint(
        piece.get(),
        [](isl_constraint *constraint, void *list) {
          static_cast<decltype(all) *>(list)->emplace_back(
              constraint, &isl_constraint_free);
          return isl_stat_ok;
        },
        &all);
  return all;
}

SymbolicSizes::SymbolicSizes(const IslContext &isl,
                             const isl::union_map &relation)
    : isl(isl) {
  std::vector<isl::val> constants;
  relation.foreach_map([&](const isl::map &map) {
    map.foreach_basic_map([&](const isl::basic_map &piece) {
      for (const IslConstraint &constraint : constraintsOf(piece))
        constants.push_back(
            isl.manage(isl_constraint_get_constant_val(constraint.get()))
                .abs());
    });
  });
  std::sort(constants.begin(), constants.end(),
            [](const isl::val &a, const isl::val &b) { return a.lt(b); });
  for (const isl::val &constant : constants)
    if (!sizes.empty() && constant.sub(sizes.back().greatest).lt(kLeastSize))
      sizes.back().greatest = constant;
    else if (constant.ge(kLeastSize))
      sizes.push_back(
          {isl::id(isl.get(), "size" + std::to_string(sizes.size())), constant,
           constant});
}

isl::basic_map SymbolicSizes::generalize(const isl::basic_map &piece) const {
  isl::space space = isl.manage(isl_basic_map_get_space(piece.get()));
  int first = isl_space_dim(space.get(), isl_dim_param);
  for (const Size &size : sizes)
    space = space.add_param(size.parameter);
  isl::basic_map aligned =
      isl.manage(isl_basic_map_align_params(piece.copy(), space.copy()));
  std::vector<IslConstraint> constraints = constraintsOf(aligned);
  if (constraints.empty())
    return aligned;
  isl::basic_map general = isl.manage(isl_basic_map_universe(space.release()));
  for (IslConstraint &owner : constraints) {
    isl::val constant =
        isl.manage(isl_constraint_get_constant_val(owner.get()));
    auto size = std::find_if(sizes.begin(), sizes.end(), [&](const Size &one) {
      return one.least.le(constant.abs()) && constant.abs().le(one.greatest);
    });
    if (size != sizes.end()) {
      isl::val rest = constant.sub(size->least.mul(constant.sgn()));
      owner.reset(isl_constraint_set_coefficient_si(
          isl_constraint_set_constant_val(owner.release(), rest.release()),
          isl_dim_param, first + int(size - sizes.begin()), constant.sgn()));
    }
    general = isl.manage(
        isl_basic_map_add_constraint(general.release(), owner.release()));
  }
  return general;
}

isl::union_map SymbolicSizes::generalize(const isl::union_map &relation) const {
  isl::union_map general = isl::union_map::empty(isl.get());
  relation.foreach_map([&](const isl::map &map) {
    map.foreach_basic_map([&](const isl::basic_map &piece) {
      general = general.unite(isl::map(generalize(piece)));
    });
  });
  return general;
}

isl::union_map SymbolicSizes::specialize(isl::union_map relation) const {
  for (const Size &size : sizes) {
    isl::set value =
        isl.manage(isl_set_fix_val(isl::space::unit(isl.get())
                                       .add_param(size.parameter)
                                       .universe_set()
                                       .release(),
                                   isl_dim_param, 0, size.least.copy()));
    relation = isl.manage(
        isl_union_map_intersect_params(relation.release(), value.release()));
    int position = isl_union_map_find_dim_by_name(
        relation.get(), isl_dim_param, size.parameter.name().c_str());
    relation = isl.manage(isl_union_map_project_out(
        relation.release(), isl_dim_param, position, 1));
  }
  return relation;
}
