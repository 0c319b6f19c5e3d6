#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Request.h"
#include "polyhedral/Search/Rows.h"

namespace polyperfect::poly {

/// A candidate for part of a schedule: a loop over `row` around `body`, or else
/// one statement.
struct Candidate {
  Row row = {};
  std::vector<Candidate> body = {};
  unsigned statement = 0;
};
using Candidates = std::vector<Candidate>;

/// Takes orders through the stages that follow, to learn their cycles. A form
/// that a stage refuses costs `kUnaffordable`. The calls throw `isl::exception`
/// once a quota is spent.
class CandidatePricer {
public:
  /// `root` is the tree of `scop`, without conditions, and must outlive this.
  CandidatePricer(const IslScop &scop, const Node &root,
                  const Request &request);

  /// `{ Statement[i] -> time }`, for the statements in `orders`.
  isl::schedule toSchedule(const Candidates &orders) const;

  /// The cycles of the loop `order`, which runs `members`, with their share of
  /// the arrays that scalars become. Statements outside `nest` are taken to be
  /// in other nests. The result may be too low if it is at least `cutoff`.
  double price(const Candidate &order, const StatementSet &members,
               const StatementSet &nest, double cutoff) const;

  /// The cycles of the input's own order, as `request.siblings` resolves it.
  double priceOriginal() const;

  /// The statements that touch `storage`.
  StatementSet findUsers(unsigned storage) const;

private:
  const IslScop &scop;
  const Node &root;
  const Request &request;
  std::vector<StatementInstances> instanceSets;
  /// `{ Statement[i] }`, for each statement.
  std::vector<isl::set> domains;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H
