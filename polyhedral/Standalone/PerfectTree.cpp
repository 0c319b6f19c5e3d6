#include "polyhedral/Standalone/PerfectTree.h"

#include "polyhedral/Attempts.h"
#include "polyhedral/Cost/Waste.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Standalone/KeepAnnotations.h"

using namespace polyperfect;
using namespace polyperfect::poly;

std::optional<std::string>
poly::findTreeConflict(const PerfectionOptions &options) {
  if (std::optional<std::string> conflict = findConflict(options))
    return conflict;
  if (isAnswerFile(options.guards))
    return "a file of guard answers needs polyperfect-opt";
  std::string needsAccesses = " needs accesses, which a schedule tree lacks";
  if (findGuardMethod(options.guards).usesMaySet())
    return "guards=" + options.guards + needsAccesses;
  if (options.emptyLoops == EmptyLoops::Split)
    return "empty-loops=split" + needsAccesses;
  if (options.emptyLoops == EmptyLoops::AssumeNone)
    return "in place of empty-loops=assume-none, give the tree a context node, "
           "or pass --assume";
  return std::nullopt;
}

TreePlan poly::planTree(const TreeModel &model, Request request) {
  request.siblings = Siblings::Concatenate;
  request.statements = Statements::Sink;
  Attempts attempts(std::move(request));
  Plan plan;
  do
    plan = makePlan(model.scop, attempts.getRequest());
  while (plan.refusal && attempts.advance(*plan.refusal));
  if (plan.refusal && plan.refusal->source)
    throw Refusal(
        "around " +
        nameOfDomain(model.leaves.at(*plan.refusal->source).counters) + ": " +
        plan.refusal->what());
  if (plan.refusal)
    throw Refusal(*plan.refusal);
  if (plan.shifted || !plan.parameters.clamps.empty())
    throw Refusal("a bound or a guard might not fit in 64 bits");
  Parameters parameters = model.parameters;
  for (unsigned k = parameters.size(); k < plan.parameters.size(); ++k)
    parameters.append(*plan.parameters.getDefinition(k));
  std::optional<std::string> warning =
      explainIdleIterations(model.scop, plan.nests, parameters);
  return {std::move(plan.nests.at(0)), std::move(parameters),
          std::move(warning)};
}

namespace {

/// Finds the iteration of a plan in which each instance of a statement runs.
/// All functions are `{ Statement[i] -> [value] }`.
///
/// It solves for one counter after the other. isl can invert the whole relation
/// at once, but on tiled trees that takes minutes.
class Placer {
public:
  Placer(const IslContext &isl, const TreeModel &model, const TreePlan &plan,
         const BandStatement &placed)
      : isl(isl), model(model), plan(plan), placed(placed),
        instances(model.leaves[placed.id].counters.domain()),
        parameters(plan.parameters.size()) {}

  /// One function for each loop.
  std::vector<isl::pw_aff> place() {
    isl::pw_multi_aff input =
        model.leaves[placed.id].counters.as_pw_multi_aff().gist(instances);
    size_t next = 0;
    for (unsigned level = 0; level < plan.nest.loops.size(); ++level) {
      // Steps are 1, so a counter of the model is one of the plan, shifted.
      bool isOwn = next < placed.counters.size() &&
                   placed.counters[next].depth() == level + 1;
      isl::pw_aff value =
          isOwn ? input.at(int(next)).sub(
                      evaluate(placed.counters[next] - Expr::loop(level)))
                : onlyValue(level);
      counters.push_back(tidy(value));
      next += isOwn;
    }
    return counters;
  }

private:
  /// The counter of a loop in which the statement has a single iteration.
  isl::pw_aff onlyValue(unsigned level) {
    const Loop &loop = plan.nest.loops[level];
    if (level >= placed.level && placed.isEpilogue)
      return extremum(/*isMaximum=*/false, loop.upper).add_constant(-1);
    std::vector<Expr> lower =
        boundsIn(iterationsOf(loop, level) & placed.domain, level).lower;
    dropDominated(lower, /*forMaximum=*/true);
    return extremum(/*isMaximum=*/true, lower);
  }

  isl::pw_aff tidy(const isl::pw_aff &value) const {
    // Coalescing sets each piece against the constraints of each other one.
    uint64_t numConstraints = 0;
    isl::pw_multi_aff(value).foreach_piece(
        [&](const isl::set &where, const isl::multi_aff &) {
          numConstraints += countConstraints(where);
        });
    isl.chargeSolving(numConstraints);
    uint64_t numKnown = countConstraints(instances);
    isl.charge(numConstraints * numKnown * (8 + 2 * numKnown));
    return coalesced(value.gist(instances));
  }

  isl::pw_aff extremum(bool isMaximum, const std::vector<Expr> &operands) {
    isl::pw_aff best = evaluate(operands.front());
    for (size_t k = 1; k < operands.size(); ++k)
      best = tidy(isMaximum ? best.max(evaluate(operands[k]))
                            : best.min(evaluate(operands[k])));
    return best;
  }

  isl::pw_aff parameter(unsigned position) {
    if (!parameters[position].is_null())
      return parameters[position];
    if (const auto *derived = plan.parameters.getDefinition(position))
      return parameters[position] =
                 extremum(derived->isMaximum, derived->operands);
    return instances.space().param_aff_on_domain(isl.manage(
        isl_set_get_dim_id(model.context.get(), isl_dim_param, position)));
  }

  isl::pw_aff evaluate(const Expr &expr) {
    isl::pw_aff_list values(isl.get(), 0);
    Expr ofValues = expr.rewrite([&](Expr::Kind kind, unsigned position) {
      values = values.add(kind == Expr::Kind::Loop ? counters.at(position)
                                                   : parameter(position));
      return Expr::loop(values.size() - 1);
    });
    isl::space space = instances.space().add_unnamed_tuple(values.size());
    return toAff(isl, space.range(), ofValues)
        .pullback(space.multi_pw_aff(values));
  }

  const IslContext &isl;
  const TreeModel &model;
  const TreePlan &plan;
  const BandStatement &placed;
  isl::set instances;
  std::vector<isl::pw_aff> parameters, counters;
};

} // namespace

isl::schedule poly::buildPerfectTree(IslContext &isl, const isl::schedule &tree,
                                     const TreeModel &model,
                                     const TreePlan &plan) {
  // A filter node outside a sequence drops instances.
  isl::union_set domain = tree.domain();
  isl::union_set scheduled = isl::union_set::empty(isl.get());
  for (const TreeLeaf &leaf : model.leaves)
    scheduled = isl.manage(isl_union_set_add_set(
        scheduled.release(), leaf.counters.domain().release()));
  if (!domain.intersect_params(model.context).is_subset(scheduled))
    domain = coalesced(domain.intersect(scheduled));
  isl::schedule_node node = isl::schedule_node::from_domain(domain).child(0);
  if (!isl.check(isl_set_plain_is_universe(model.context.get())))
    node = node.insert_context(
                   isl.manage(isl_set_from_params(model.context.copy())))
               .child(0);
  if (model.leaves.empty())
    return node.schedule();

  unsigned first = plan.getFirstLoop(), depth = plan.nest.loops.size() - first;
  std::vector<isl::union_pw_aff> members(
      depth,
      isl.manage(isl_union_pw_aff_empty(model.context.space().release())));
  isl::union_set_list filters(isl.get(), int(model.leaves.size()));
  std::vector<const TreeLeaf *> leaves;
  for (const Block &block : plan.nest.blocks)
    for (const BandStatement &placed : block.statements) {
      isl::set own = model.leaves[placed.id].counters.domain();
      isl::set all =
          domain.extract_set(own.space()).intersect_params(model.context);
      isl::set filter =
          all.is_subset(own) ? isl::set::universe(own.space()) : own.gist(all);
      filters = filters.add(filter);
      leaves.push_back(&model.leaves[placed.id]);
      std::vector<isl::pw_aff> values =
          Placer(isl, model, plan, placed).place();
      for (unsigned k = 0; k < depth; ++k)
        members[k] = isl.manage(isl_union_pw_aff_union_add(
            members[k].release(),
            isl::union_pw_aff(values[first + k].intersect_domain(filter))
                .release()));
    }

  isl::multi_union_pw_aff band = members.front();
  for (unsigned k = 1; k < depth; ++k)
    band = band.flat_range_product(members[k]);
  return keepAnnotations(
      isl, tree,
      node.insert_sequence(filters).insert_partial_schedule(band).schedule(),
      leaves);
}
