#include "polyhedral/Schedule/Instances.h"

#include <sstream>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Fixes dimension `k` of `set` at its least value that is not negative, or
/// else at its greatest, and returns that.
static std::string fixNearZero(const IslContext &isl, isl::set &set, int k) {
  isl::set values = isl.manage(
      isl_set_project_out(isl_set_project_out(set.copy(), isl_dim_set, k + 1,
                                              set.tuple_dim() - k - 1),
                          isl_dim_set, 0, k));
  isl::set natural =
      isl.manage(isl_set_lower_bound_si(values.copy(), isl_dim_set, 0, 0));
  isl::val value = (natural.is_empty() ? values.lexmax() : natural.lexmin())
                       .sample_point()
                       .multi_val()
                       .at(0);
  set =
      isl.manage(isl_set_fix_val(set.release(), isl_dim_set, k, value.copy()));
  std::ostringstream text;
  text << value;
  return text.str();
}

Sample poly::findSample(const IslContext &isl, const isl::set &set,
                        const isl::set &context) {
  isl::set aligned = isl.manage(isl_set_align_params(
      isl_set_flatten(set.copy()), context.space().release()));
  int numParameters = isl_set_dim(aligned.get(), isl_dim_param);
  // { [parameters, coordinates] }
  isl::set all = isl.manage(isl_set_move_dims(aligned.copy(), isl_dim_set, 0,
                                              isl_dim_param, 0, numParameters));
  Sample sample;
  for (int k = 0; k < numParameters; ++k)
    sample.parameters.push_back(
        isl.check(isl_set_involves_dims(aligned.get(), isl_dim_param, k, 1))
            ? fixNearZero(isl, all, k)
            : "");
  for (int k = numParameters; k < int(all.tuple_dim()); ++k)
    sample.coordinates.push_back(fixNearZero(isl, all, k));
  return sample;
}

std::string poly::nameInstance(const std::string &statement,
                               const std::vector<std::string> &coordinates) {
  std::string list;
  for (const std::string &coordinate : coordinates)
    list += (list.empty() ? "" : ", ") + coordinate;
  return statement + "[" + list + "]";
}

std::string poly::atSizes(const std::vector<std::string> &parameters) {
  std::string list;
  for (size_t k = 0; k < parameters.size(); ++k)
    if (!parameters[k].empty())
      list += (list.empty() ? " at p" : ", p") + std::to_string(k) + " = " +
              parameters[k];
  return list;
}
