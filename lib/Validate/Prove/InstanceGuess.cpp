#include "Validate/Prove/InstanceGuess.h"

#include "Validate/Lift/Program.h"

using namespace polyperfect::validate;

/// { Instance -> Ranks }: for each dimension that the outer ones do not fix,
/// how many strides it lies past its first value. Two domains that list the
/// same iterations in the same order mostly have the same ranks.
const isl::map &InstanceGuesser::getRanks(const isl::set &domain) {
  if (auto found = ranks.find(domain.get()); found != ranks.end())
    return found->second;
  unsigned depth = domain.tuple_dim();
  std::vector<isl::pw_aff> results;
  for (unsigned dim = 0; dim < depth; ++dim) {
    // { Outer dimensions -> This dimension }
    isl::map values =
        context
            .manage(isl_map_move_dims(
                isl_map_from_range(isl_set_project_out(
                    domain.copy(), isl_dim_set, dim + 1, depth - dim - 1)),
                isl_dim_in, 0, isl_dim_out, 0, dim))
            .coalesce();
    if (values.is_single_valued())
      continue;
    isl::pw_aff first = values.lexmin_pw_multi_aff().at(0).coalesce();
    isl::pw_aff distance = reader.getVariable(dim, depth)
                               .sub(context.manage(isl_pw_aff_add_dims(
                                   first.release(), isl_dim_in, depth - dim)));
    isl::val stride = domain.apply(distance.as_map()).stride(0);
    results.push_back(stride.is_pos() ? distance.scale_down(stride).floor()
                                      : distance);
  }
  keys.push_back(domain);
  isl::map result =
      combine(context, results, depth).intersect_domain(domain).coalesce();
  return ranks.emplace(domain.get(), result).first->second;
}

const Correspondence &InstanceGuesser::guess(Guess guess,
                                             const isl::set &before,
                                             const isl::set &after) {
  auto key = std::tuple(guess, before.get(), after.get());
  if (auto found = guesses.find(key); found != guesses.end())
    return found->second;
  auto equateCommon = [&](unsigned from, unsigned to) {
    return equateLeading(context, from, to, std::min(from, to));
  };
  isl::map instances;
  if (guess == Guess::SameVariables) {
    instances = equateCommon(before.tuple_dim(), after.tuple_dim())
                    .intersect_domain(before)
                    .intersect_range(after);
  } else {
    const isl::map &from = getRanks(before), &to = getRanks(after);
    instances = from.apply_range(equateCommon(from.range_tuple_dim(),
                                              to.range_tuple_dim()))
                    .apply_range(to.reverse());
  }
  instances = instances.coalesce();
  keys.insert(keys.end(), {before, after});
  return guesses
      .emplace(key, Correspondence{instances, instances.is_bijective()})
      .first->second;
}
