#include "polyhedral/Search/Candidates.h"

#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Search/ReadTrees.h"
#include "polyhedral/Stages/Forks.h"
#include "polyhedral/Stages/Preview.h"
#include "polyhedral/Stages/Reorder.h"

using namespace polyperfect;
using namespace polyperfect::poly;

CandidatePricer::CandidatePricer(const IslScop &scop, const Node &root,
                                 const Request &request, const Prover &shared)
    : scop(scop), root(root), request(request),
      instanceSets(collectInstances(root, scop.getScop().enclosing)),
      shared(shared) {}

isl::schedule CandidatePricer::toSchedule(const Candidates &orders) const {
  const IslContext &isl = scop.getIsl();
  auto spaceOf = [&](unsigned position) {
    const StatementInstances &own = instanceSets[position];
    isl::space space = makeSpace(isl, scop.getScop().numParameters, own.depth);
    return isl.manage(isl_space_set_tuple_name(
        space.release(), isl_dim_set, nameOf({own.statement->id}).c_str()));
  };
  isl::schedule all;
  for (const Candidate &order : orders) {
    isl::schedule own =
        order.row.empty()
            ? isl::schedule::from_domain(
                  scop.getDomain().extract_set(spaceOf(order.statement)))
            : toSchedule(order.body);
    isl::union_pw_aff member;
    for (const auto &[statement, value] : order.row) {
      isl::union_pw_aff part = toAff(isl, spaceOf(statement), value);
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

unsigned CandidatePricer::findPosition(unsigned id) const {
  return std::find_if(instanceSets.begin(), instanceSets.end(),
                      [&](const StatementInstances &own) {
                        return own.statement->id == id;
                      }) -
         instanceSets.begin();
}

std::vector<Node> CandidatePricer::toTrees(const Candidates &orders,
                                           Prover &prover) const {
  std::optional<std::vector<Node>> trees =
      scan(orders, instanceSets, scop.getScop().enclosing, prover);
  return trees ? std::move(*trees)
               : readTrees(scop, toSchedule(orders), prover);
}

/// The trees of `schedule` as perfect nests, without their arrays.
static Cost priceNests(const Schedule &schedule, CostModel &model,
                       const Request &request, Dependences &dependences,
                       double cutoff) {
  std::vector<bool> isExpanded =
      markExpanded(dependences.getScop(), schedule.expansions);
  Cost cost;
  for (const Node &tree : schedule.trees)
    cost += model.of(previewNest(tree, isExpanded, request, dependences),
                     isExpanded, cutoff - cost.cycles);
  return cost;
}

Cost CandidatePricer::price(const Candidate &order, const StatementSet &members,
                            const StatementSet &nest, unsigned numForked,
                            double cutoff) try {
  const Scop &input = scop.getScop();
  Parameters parameters(input.numParameters);
  Prover prover(input.context, parameters, request.maxOperations);
  prover.shareAnswersOf(shared);
  std::vector<Node> trees = toTrees({order}, prover);
  // The rest of the statements show which scalars must become arrays.
  trees.push_back(selectStatements(root, ~nest));
  Reordering reordering = reorder(input, std::move(trees), prover);
  work += prover.getIsl().getCharged();
  Schedule &schedule = reordering.schedule;
  schedule.trees.pop_back();
  if (!isAffordable(schedule.expansions, input, parameters, request))
    return {kUnaffordable};

  Dependences dependences(reordering.scop, parameters, request.maxOperations);
  dependences.getProver().shareAnswersOf(shared);
  CostModel model(input, request, dependences);
  double scratch = 0;
  for (const Expansion &array : schedule.expansions) {
    StatementSet users = findUsers(array.storage);
    scratch += model.cyclesOf(array) * double((users & members).count()) /
               double(users.count());
  }
  Cost cost =
      request.keepsForks
          ? model.ofTrees(schedule.trees,
                          markExpanded(input, schedule.expansions),
                          input.enclosing.size() + numForked)
          : priceNests(schedule, model, request, dependences, cutoff - scratch);
  work += dependences.getProver().getIsl().getCharged();
  cost.cycles += scratch;
  return cost;
} catch (const Refusal &) {
  return {kUnaffordable};
} catch (const Overflow &) {
  return {kUnaffordable};
}

double CandidatePricer::priceOriginal() const try {
  const Scop &input = scop.getScop();
  Parameters parameters(input.numParameters);
  Dependences dependences(input, parameters, request.maxOperations);
  dependences.getProver().shareAnswersOf(shared);
  CostModel model(input, request, dependences);
  if (request.keepsForks)
    return model.ofInput().cycles;
  Resolution schedule =
      resolveForks(root, request.siblings, request, dependences);
  double cycles = 0;
  for (const Expansion &array : schedule.expansions)
    cycles += model.cyclesOf(array);
  return cycles +
         priceNests(schedule, model, request, dependences, kUnaffordable)
             .cycles;
} catch (const Refusal &) {
  return request.keepsForks ? 0 : kUnaffordable;
} catch (const Overflow &) {
  return request.keepsForks ? 0 : kUnaffordable;
}
