#include "polyhedral/Search/PointLoops.h"

#include "polyhedral/Isl/FromIsl.h"
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

Candidate poly::nest(const std::vector<Row> &rows, Candidates body) {
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    Candidate loop{*row, std::exchange(body, {})};
    body.push_back(std::move(loop));
  }
  return std::move(body.front());
}

std::vector<Row> poly::moveInnermost(std::vector<Row> rows, size_t position) {
  auto moved = rows.begin() + std::ptrdiff_t(position);
  std::rotate(moved, moved + 1, rows.end());
  return rows;
}

int poly::chooseInnermost(const isl::schedule_node_band &points,
                          const IslScop &scop, const Node &root,
                          const Request &request) {
  const IslContext &isl = scop.getIsl();
  Request asIs;
  asIs.machine = request.machine.isCgra()
                     ? findMachine("cpu").value_or(Machine())
                     : request.machine;
  asIs.keepsForks = true;
  asIs.maxOperations = request.maxOperations;
  asIs.maxScratchBytes = request.maxScratchBytes;
  Parameters parameters(scop.getScop().numParameters);
  Prover prover({}, parameters, 1);
  CandidatePricer pricer(scop, root, asIs, prover);

  isl::multi_union_pw_aff members =
      points.prefix_schedule_multi_union_pw_aff().flat_range_product(
          points.partial_schedule());
  std::vector<Row> rows(members.size());
  StatementSet statements;
  bool isAffine = scop.getScop().bodies.size() <= kMaxVertices;
  for (size_t k = 0; k < rows.size() && isAffine; ++k)
    isl.manage(isl_schedule_node_get_universe_domain(points.get()))
        .foreach_set([&](const isl::set &instances) {
          unsigned position = pricer.findPosition(
              *statementNamed(isl_set_get_tuple_name(instances.get())));
          statements.set(position);
          isl::pw_multi_aff own =
              members.at(int(k)).intersect_domain(instances).as_pw_multi_aff();
          isAffine &= own.n_piece() == 1;
          own.foreach_piece([&](const isl::set &, const isl::multi_aff &value) {
            isl::aff member = value.at(0);
            isl::space order = scop.getContext().space();
            rows[k][position] =
                toExpr(isl, isl.manage(isl_aff_align_params(member.release(),
                                                            order.release())));
          });
        });
  Candidates body;
  for (unsigned position = 0; position < statements.size(); ++position)
    if (statements[position])
      body.push_back({{}, {}, position});

  int count = int(points.n_member()), best = count - 1;
  double least = kUnaffordable;
  for (int k = count - 1; k >= 0 && isAffine && !body.empty(); --k) {
    // The scalars of the other statements are the same in each order.
    double cycles =
        pricer
            .price(nest(moveInnermost(rows, rows.size() - count + k), body),
                   statements, ~StatementSet())
            .cycles;
    if (cycles < least)
      std::tie(least, best) = std::pair(cycles, k);
  }
  return best;
}
