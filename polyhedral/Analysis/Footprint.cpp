#include "polyhedral/Analysis/Footprint.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Isl/IslSets.h"

using namespace polyperfect;
using namespace polyperfect::poly;

bool poly::tryToProve(const Prover &prover,
                      const std::function<bool()> &proof) {
  bool isProved = false;
  try {
    prover.getIsl().withinBudget([&] { isProved = proof(); });
  } catch (const Overflow &) {
    return false;
  }
  return isProved;
}

bool poly::staysInShape(const std::vector<Expr> &subscripts,
                        const std::vector<int64_t> &shape,
                        const Loops &loops) try {
  for (size_t k = 0; k < shape.size(); ++k)
    if (shape[k] <= 0 || !staysWithin(subscripts[k], loops, shape[k] - 1) ||
        !staysWithin(-subscripts[k], loops, 0))
      return false;
  return true;
} catch (const Overflow &) {
  return false;
}

/// `{ [i0, ...] }`: the iterations of `loops` that meet `condition`.
static isl::set selectIterations(const Loops &loops, const Condition &condition,
                                 const Prover &prover) {
  const IslContext &isl = prover.getIsl();
  Condition all = prover.withFacts(iterationsOf(loops) & condition);
  isl.chargeSolving(all.countConstraints() + 2 * all.countDivisions());
  return toSet(isl, makeSpace(isl, prover.getParameters().size(), loops.size()),
               all);
}

/// Subtraction can cut each piece of `part` by each constraint of `whole`.
static bool isSubset(const isl::set &part, const isl::set &whole,
                     const IslContext &isl) {
  uint64_t columns = isl_set_dim(whole.get(), isl_dim_all);
  isl.charge(columns * columns * part.n_basic_set() * whole.n_basic_set());
  return part.is_subset(whole);
}

/// `{ [the first numKept counters..., subscripts...] }`, in the iterations that
/// meet `condition`.
static isl::set selectCells(const Loops &loops, unsigned numKept,
                            const Condition &condition,
                            const std::vector<Expr> &subscripts,
                            const Prover &prover) {
  const IslContext &isl = prover.getIsl();
  isl::set iterations = selectIterations(loops, condition, prover);
  std::vector<Expr> results = loopCounters(numKept);
  results.insert(results.end(), subscripts.begin(), subscripts.end());
  isl::space space = iterations.space();
  isl::multi_aff cell =
      isl::multi_aff::zero(space.add_unnamed_tuple(results.size()));
  for (size_t k = 0; k < results.size(); ++k)
    cell = cell.set_at(int(k), toAff(isl, space, results[k]));
  return iterations.apply(cell.as_map());
}

void Footprint::unite(const isl::set &more) {
  cells = cells ? cells->unite(more) : more;
}

void Footprint::add(const Condition &condition,
                    const std::vector<Expr> &subscripts) {
  tryToProve(prover, [&] {
    unite(selectCells(loops, numEnclosing, condition, subscripts, prover));
    return true;
  });
}

void Footprint::addShape(const std::vector<int64_t> &shape, bool isLive) {
  tryToProve(prover, [&] {
    const IslContext &isl = prover.getIsl();
    isl::space space = makeSpace(isl, prover.getParameters().size(),
                                 numEnclosing + shape.size());
    isl::set touched = cells ? *cells : isl::set::empty(space);
    // { touched cell -> any cell in the same run }
    isl::map sameRun = isl::map::universe(space.map_from_set());
    for (int k = 0; k < int(numEnclosing); ++k)
      sameRun = isl.manage(
          isl_map_equate(sameRun.release(), isl_dim_in, k, isl_dim_out, k));

    Condition inBounds;
    isl::set within =
        isLive ? isl::set::universe(space) : touched.apply(sameRun);
    int position = int(numEnclosing);
    for (int64_t size : shape) {
      inBounds.add(atLeast(Expr::loop(position), 0));
      isl.chargeSolving(uint64_t(within.n_basic_set()) * touched.n_basic_set());
      if (size >= 0)
        inBounds.add(below(Expr::loop(position), size));
      else
        within = within.intersect(touched.apply(isl.manage(isl_map_order_ge(
            sameRun.copy(), isl_dim_in, position, isl_dim_out, position))));
      ++position;
    }
    unite(restrictTo(isl, within, inBounds));
    return true;
  });
}

bool Footprint::covers(const std::vector<Expr> &subscripts) const {
  return cells && tryToProve(prover, [&] {
           return isSubset(
               selectCells(loops, numEnclosing, {}, subscripts, prover), *cells,
               prover.getIsl());
         });
}

bool poly::isWrittenBeforeRead(const std::vector<BufferUse> &uses,
                               const Loops &loops, unsigned depth,
                               Prover &prover) {
  return tryToProve(prover, [&] {
    const IslContext &isl = prover.getIsl();
    int numLoops = int(loops.size()),
        rank = int(uses.front().subscripts.size());
    // { [counters..., subscripts...] }: the cells that each iteration writes,
    // and those that it reads first.
    isl::set written = isl::set::empty(
        makeSpace(isl, prover.getParameters().size(), numLoops + rank));
    isl::set exposed = written;
    for (const BufferUse &use : uses) {
      isl::set cells =
          selectCells(loops, numLoops, use.condition, use.subscripts, prover);
      if (use.writes)
        written = written.unite(cells);
      else if (!isSubset(cells, written, isl))
        exposed = exposed.unite(cells.subtract(written));
    }
    // The same cell, in a later iteration of the inner loops.
    isl::map later = isl.manage(isl_map_lex_lt(written.space().release()));
    for (int k = 0; k < numLoops + rank; ++k)
      if (k < int(depth) || k >= numLoops)
        later = isl.manage(
            isl_map_equate(later.release(), isl_dim_in, k, isl_dim_out, k));
    return isSubset(exposed, written.apply(later), isl);
  });
}
