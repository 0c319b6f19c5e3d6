#include "polyhedral/Standalone/ReadInput.h"

#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/IslText.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ReadSchedule.h"
#include "polyhedral/Standalone/Jscop.h"
#include "polyhedral/Standalone/TreeModel.h"

#include <isl/constraint.h>

#include <memory>

using namespace polyperfect;
using namespace polyperfect::poly;

static isl::schedule withContext(const IslContext &isl,
                                 const isl::schedule &tree,
                                 const isl::set &context) {
  if (isl.check(isl_set_plain_is_universe(context.get())))
    return tree;
  isl::schedule aligned = isl.manage(
      isl_schedule_align_params(tree.copy(), context.space().release()));
  return aligned.root()
      .child(0)
      .insert_context(isl.manage(isl_set_from_params(context.copy())))
      .schedule();
}

/// Polly's context gives the range of each parameter's type, whose ends need
/// not fit in 64 bits. This is a convex superset without such constants.
static isl::set dropRangesOfTypes(const IslContext &isl,
                                  const isl::set &context) {
  isl::basic_set hull =
      isl.manage(isl_set_simple_hull(isl_set_remove_divs(context.copy())));
  std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> all(
      isl_basic_set_get_constraint_list(hull.get()), &isl_constraint_list_free);
  isl::set kept = isl::set::universe(context.space());
  for (int k = 0; k < isl_constraint_list_size(all.get()); ++k) {
    std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> one(
        isl_constraint_list_get_at(all.get(), k), &isl_constraint_free);
    if (isl.manage(isl_constraint_get_constant_val(one.get()))
            .abs()
            .lt(INT32_MAX))
      kept = isl.manage(isl_set_add_constraint(kept.release(), one.release()));
  }
  return kept;
}

static isl::schedule readJscop(IslContext &isl, const Jscop &scop) {
  if (scop.statements.size() > kMaxTreeStatements)
    throw Refusal("the scop has more than " +
                  std::to_string(kMaxTreeStatements) + " statements");
  std::string place = "context";
  try {
    isl::set context =
        parseSet(isl, scop.context.empty() ? "{ : }" : scop.context);
    if (!isl.check(isl_set_is_params(context.get())))
      throw BadTree("expected a set of parameters");
    isl::union_map times = isl::union_map::empty(isl.get());
    for (size_t k = 0; k < scop.statements.size(); ++k) {
      place = "statements[" + std::to_string(k) + "]";
      isl::union_set domain = parseUnionSet(isl, scop.statements[k].domain);
      isl::union_map own =
          parseMap(isl, scop.statements[k].schedule).intersect_domain(domain);
      if (!domain.intersect_params(context).is_subset(own.domain()))
        throw BadTree("the schedule leaves instances unscheduled");
      times = times.unite(own);
    }
    place = "statements";
    return withContext(isl, readTimes(isl, times),
                       dropRangesOfTypes(isl, context));
  } catch (const BadTree &error) {
    throw BadTree("in " + place + ", " + error.what());
  }
}

isl::schedule poly::readAnySchedule(IslContext &isl, std::string text) {
  if (isJscop(text))
    return readJscop(isl, parseJscop(text));
  if (!isMap(text))
    return parseTree(isl, std::move(text));
  return readTimes(isl, parseMap(isl, std::move(text)));
}

isl::schedule poly::addAssumption(const IslContext &isl,
                                  const isl::schedule &tree,
                                  const std::string &text) {
  checkTree(tree);
  isl::set known = findContext(tree);
  std::vector<std::string> names(isl_set_dim(known.get(), isl_dim_param));
  for (unsigned k = 0; k < names.size(); ++k)
    names[k] = isl_set_get_dim_name(known.get(), isl_dim_param, k);
  isl::set assumed = toSet(isl, known.space().add_unnamed_tuple(0),
                           readAssumption(text, names))
                         .params();
  if (assumed.intersect(known).is_empty())
    throw BadAssumption("no sizes satisfy the assumption '" + text +
                        "' and the context of the input");
  return withContext(isl, tree, assumed);
}
