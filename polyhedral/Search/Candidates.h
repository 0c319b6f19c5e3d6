#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Request.h"
#include "polyhedral/Schedule/IslScop.h"
#include "polyhedral/Search/Scan.h"

namespace polyperfect::poly {

/// Takes orders through the stages that follow, to learn their cycles. A form
/// that a stage refuses costs `kUnaffordable`. The calls throw `isl::exception`
/// once a quota is spent.
class CandidatePricer {
public:
  /// `root` is the tree of `scop`, without conditions, and must outlive this.
  /// So must `shared`, whose answers serve all candidates.
  CandidatePricer(const IslScop &scop, const Node &root, const Request &request,
                  const Prover &shared);

  /// `{ Statement[i] -> time }`, for the statements in `orders`.
  isl::schedule toSchedule(const Candidates &orders) const;

  /// The loops of `orders`, as `reorder` takes them.
  std::vector<Node> toTrees(const Candidates &orders, Prover &prover) const;

  /// The cost of the loop `order`, which runs `members`, with their share of
  /// the arrays that scalars become. Statements outside `nest` are taken to be
  /// in other nests, and its first `numForked` loops to hold other code too.
  /// The result may be too low if it is at least `cutoff`.
  Cost price(const Candidate &order, const StatementSet &members,
             const StatementSet &nest, unsigned numForked = 0,
             double cutoff = kUnaffordable);

  /// What `price` has charged to its provers so far.
  uint64_t getWork() const { return work; }

  /// The position in the text of the statement with this id.
  unsigned findPosition(unsigned id) const;

  /// The cycles of the input's own order, as `request.siblings` resolves it.
  double priceOriginal() const;

  /// The statements that touch `storage`.
  StatementSet findUsers(unsigned storage) const;

private:
  const IslScop &scop;
  const Node &root;
  const Request &request;
  std::vector<StatementInstances> instanceSets;
  const Prover &shared;
  uint64_t work = 0;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_CANDIDATES_H
