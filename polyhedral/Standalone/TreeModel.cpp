#include "polyhedral/Standalone/TreeModel.h"

#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Ranges/Clamp.h"

using namespace polyperfect;
using namespace polyperfect::poly;

isl::set poly::findContext(const isl::schedule &tree) {
  isl::set context = isl::set::universe(tree.domain().space())
                         .intersect(isl::set::universe(tree.map().space()));
  for (isl::schedule_node node = tree.root().child(0);; node = node.child(0))
    if (node.isa<isl::schedule_node_context>())
      context = context.intersect(
          node.as<isl::schedule_node_context>().context().params());
    else if (!node.isa<isl::schedule_node_mark>())
      return context;
}

TreeModel poly::modelTree(const IslContext &isl, const isl::schedule &tree,
                          uint64_t maxOperations) {
  checkTree(tree);
  TreeModel model;
  model.context = findContext(tree);
  model.parameters =
      Parameters(isl_set_dim(model.context.get(), isl_dim_param));
  Scop &scop = model.scop;
  scop.context = toCondition(isl, model.context);
  Prover prover(scop.context, model.parameters, maxOperations);
  Loop once{{0}, {1}};
  isl::set origin = toSet(isl, model.context.space().add_unnamed_tuple(1),
                          equal(Expr::loop(0), 0));
  isl::union_map counters = isl::union_map::from_domain_and_range(
      tree.domain().intersect_params(model.context), origin);
  TreeLoops loops =
      readLoops(isl, tree, model.context, {once}, counters, prover);
  scop.root = {once, std::move(loops.nodes)};
  model.leaves = std::move(loops.leaves);
  scop.intervals.assign(model.parameters.getNumInputs(),
                        Interval::ofWidth(kParameterWidth));
  scop.intervals = findIntervals(model.parameters, scop);
  scop.numParameters = model.parameters.size();
  for (unsigned k = model.parameters.getNumInputs(); k < scop.numParameters;
       ++k)
    scop.context.add(model.parameters.factsFor(atLeast(Expr::parameter(k), 0)));
  // A tree says nothing of what its statements touch.
  scop.bodies.assign(model.leaves.size(),
                     {StatementBody::Kind::General, {Access{std::nullopt}}});
  return model;
}
