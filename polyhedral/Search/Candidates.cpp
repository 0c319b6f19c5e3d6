#include "polyhedral/Search/Candidates.h"

#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Stages/Forks.h"
#include "polyhedral/Stages/Preview.h"
#include "polyhedral/Stages/Reschedule.h"

using namespace polyperfect;
using namespace polyperfect::poly;

CandidatePricer::CandidatePricer(const IslScop &scop, const Node &root,
                                 const Request &request)
    : scop(scop), root(root), request(request),
      instanceSets(collectInstances(root, scop.getScop().enclosing)) {
  const IslContext &isl = scop.getIsl();
  for (const StatementInstances &instances : instanceSets) {
    isl::space space =
        makeSpace(isl, scop.getScop().numParameters, instances.depth);
    domains.push_back(scop.getDomain().extract_set(isl.manage(
        isl_space_set_tuple_name(space.release(), isl_dim_set,
                                 nameOf({instances.statement->id}).c_str()))));
  }
}

isl::schedule CandidatePricer::toSchedule(const Candidates &orders) const {
  const IslContext &isl = scop.getIsl();
  isl::schedule all;
  for (const Candidate &order : orders) {
    isl::schedule own =
        order.row.empty() ? isl::schedule::from_domain(domains[order.statement])
                          : toSchedule(order.body);
    isl::union_pw_aff member;
    for (const auto &[statement, value] : order.row) {
      isl::union_pw_aff part = toAff(isl, domains[statement].space(), value);
      member = member.is_null() ? part : member.union_add(part);
    }
    if (!member.is_null())
      own = isl.manage(isl_schedule_insert_partial_schedule(
          own.release(), isl::multi_union_pw_aff(member).release()));
    all = all.is_null()
              ? own
              : isl.manage(isl_schedule_sequence(all.release(), own.release()));
  }
  return all;
}

StatementSet CandidatePricer::findUsers(unsigned storage) const {
  StatementSet users;
  for (size_t k = 0; k < instanceSets.size(); ++k)
    for (const Access &access :
         scop.getScop().bodies[instanceSets[k].statement->id].accesses)
      users[k] = users[k] || access.storage == storage;
  return users;
}

/// Adds the cycles of the trees of `schedule` to `cycles`.
static double addTrees(double cycles, const Schedule &schedule,
                       CostModel &model, const Request &request,
                       Dependences &dependences, double cutoff) {
  std::vector<bool> isExpanded =
      markExpanded(dependences.getScop(), schedule.expansions);
  for (const Node &tree : schedule.trees)
    cycles += model
                  .of(previewNest(tree, isExpanded, request, dependences),
                      isExpanded, cutoff - cycles)
                  .cycles;
  return cycles;
}

double CandidatePricer::price(const Candidate &order,
                              const StatementSet &members,
                              const StatementSet &nest, double cutoff) const
    try {
  const Scop &input = scop.getScop();
  Parameters parameters(input.numParameters);
  Prover prover(input.context, parameters, request.maxOperations);
  std::vector<Node> trees = readTrees(scop, toSchedule({order}), prover);
  // The rest of the statements show which scalars must become arrays.
  trees.push_back(selectStatements(root, ~nest));
  Reordering reordering = reorder(input, std::move(trees), prover);
  Schedule &schedule = reordering.schedule;
  schedule.trees.pop_back();
  if (!isAffordable(schedule.expansions, input, parameters, request))
    return kUnaffordable;

  Dependences dependences(reordering.scop, parameters, request.maxOperations);
  CostModel model(input, request, dependences);
  double cycles = 0;
  for (const Expansion &array : schedule.expansions) {
    StatementSet users = findUsers(array.storage);
    cycles += model.cyclesOf(array) * double((users & members).count()) /
              double(users.count());
  }
  return addTrees(cycles, schedule, model, request, dependences, cutoff);
} catch (const Refusal &) {
  return kUnaffordable;
} catch (const Overflow &) {
  return kUnaffordable;
}

double CandidatePricer::priceOriginal() const try {
  const Scop &input = scop.getScop();
  Parameters parameters(input.numParameters);
  Dependences dependences(input, parameters, request.maxOperations);
  Resolution schedule =
      resolveForks(root, request.siblings, request, dependences);
  CostModel model(input, request, dependences);
  double cycles = 0;
  for (const Expansion &array : schedule.expansions)
    cycles += model.cyclesOf(array);
  return addTrees(cycles, schedule, model, request, dependences, kUnaffordable);
} catch (const Refusal &) {
  return kUnaffordable;
} catch (const Overflow &) {
  return kUnaffordable;
}
