// The cells that a perfect nest is sure to touch. Dependences err towards
// "may"; these answers err towards "perhaps not". They are about one run of the
// nest, and are all no once the prover has spent its budget.
#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_FOOTPRINT_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_FOOTPRINT_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Runs `proof`, which fails if it spends the budget of `prover` or overflows.
bool tryToProve(const Prover &prover, const std::function<bool()> &proof);

/// Whether `subscripts` plainly stay within `shape` in all iterations of
/// `loops`. A negative size is unknown. It asks isl nothing.
bool staysInShape(const std::vector<Expr> &subscripts,
                  const std::vector<int64_t> &shape, const Loops &loops);

/// The cells of one buffer that some accesses in the body of `loops` touch.
class Footprint {
public:
  Footprint(const Loops &loops, unsigned numEnclosing, Prover &prover)
      : loops(loops), numEnclosing(numEnclosing), prover(prover) {}

  /// Adds an access that runs in every iteration that meets `condition`.
  void add(const Condition &condition, const std::vector<Expr> &subscripts);

  /// Adds the cells within `shape`, since the accesses are in bounds. A
  /// negative size is unknown, but exceeds every subscript added so far. Unless
  /// `isLive`, only a run in which some access happens shows that the buffer
  /// still exists.
  void addShape(const std::vector<int64_t> &shape, bool isLive);

  /// Whether `subscripts` name one of the cells in every iteration.
  bool covers(const std::vector<Expr> &subscripts) const;

private:
  void unite(const isl::set &more);

  const Loops &loops;
  unsigned numEnclosing;
  Prover &prover;
  /// `{ [enclosing counters..., subscripts...] }`; nothing while there are
  /// none.
  std::optional<isl::set> cells;
};

/// An access to a buffer in the iterations that meet `condition`. A write must
/// happen in all of them.
struct BufferUse {
  Condition condition;
  std::vector<Expr> subscripts;
  bool writes;
};

/// Whether each read among `uses`, which are in the order of the body of
/// `loops`, follows a write of its cell in the same iteration of the first
/// `depth` loops.
bool isWrittenBeforeRead(const std::vector<BufferUse> &uses, const Loops &loops,
                         unsigned depth, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_FOOTPRINT_H
