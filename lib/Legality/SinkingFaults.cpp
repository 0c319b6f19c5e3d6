// Sinking keeps the order of the stores that still run, since `iv == lb` is the
// first iteration if it exists, and `iv == ub - step` the last. So it is right
// unless a store is lost, an effect is repeated, or a repeated load gives
// another value to an effect that depends on it, or repeated code traps where
// the original had freed its buffer or ended. All sets here are `{ [i0, ...] }`
// over the whole band; a statement's own leaves the loops below it free.
#include "Legality/SinkingFaults.h"

#include "Analysis/Lifetimes.h"
#include "Build/Branches.h"
#include "Legality/Traps.h"
#include "polyhedral/Isl/Coalesce.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using namespace polyperfect::legality;
using poly::Condition;
using poly::Expr;

namespace {

class FaultSearch {
public:
  FaultSearch(SinkingModel &model, ArrayRef<Value> deadAfterwards)
      : model(model), band(model.getBand()), deadAfterwards(deadAfterwards),
        statements(model.getStatements()),
        nowhere(model.toSet(Condition::never())) {
    for (auto [position, statement] : llvm::enumerate(statements))
      positions[statement.op] = position;
    for (unsigned level = 0; level < band.size(); ++level) {
      hulls.push_back(model.getHull(level));
      addEnds(model.getLoop(level), model.getCounter(level));
    }
  }

  std::vector<SinkingFault> run() {
    for (const ModelledStatement &statement : statements)
      if (statement.position != Position::Body && statement.writes)
        findLosses(statement);
    for (const ModelledStatement &statement : statements) {
      if (statement.position == Position::Body || statement.getsGuard())
        continue;
      findRepetitions(statement);
      findStaleLoads(statement);
      if (statement.position == Position::Epilogue)
        findEarlyTraps(statement);
    }
    return std::move(faults);
  }

private:
  void addEnds(const poly::Loop &loop, const Expr &counter) {
    auto equalsOne = [&](const Expr &expr, const std::vector<Expr> &limits) {
      isl::set any = nowhere;
      for (const Expr &limit : limits)
        any = any.unite(model.toSet(poly::equal(expr, limit)));
      return any;
    };
    firsts.push_back(equalsOne(counter, loop.lower));
    Expr next = counter + loop.step;
    Condition fits;
    for (const Expr &limit : loop.upper)
      fits.add(poly::atMost(next, limit));
    lasts.push_back(equalsOne(next, loop.upper).intersect(model.toSet(fits)));
  }

  /// Frees the dimensions of `set` from `level` on.
  isl::set freeFrom(const isl::set &set, unsigned level) const {
    return model.getIsl().manage(
        isl_set_eliminate(set.copy(), isl_dim_set, level, band.size() - level));
  }

  /// The iterations of the loops down to `level` that the guard of `statement`
  /// lets through.
  isl::set getGuard(const Statement &statement, unsigned level) const {
    isl::set passing = hulls[level];
    for (unsigned below = statement.level + 1;
         statement.getsGuard() && below <= level; ++below)
      passing = passing.intersect(statement.position == Position::Prologue
                                      ? firsts[below]
                                      : lasts[below]);
    return passing;
  }

  /// The iterations of the sunk band in which a part of `statement` runs.
  isl::set getRuns(const Statement &statement, const isl::set &part) const {
    return getGuard(statement, band.size() - 1).intersect(part);
  }

  void add(Cause cause, Operation *op, const isl::set &iterations,
           unsigned depth) {
    if (iterations.is_empty())
      return;
    for (SinkingFault &known : faults) {
      if (known.cause == cause && known.op == op) {
        known.iterations = poly::coalesced(known.iterations.unite(iterations));
        return;
      }
    }
    faults.push_back({cause, op, iterations, depth});
  }

  /// `{ [i0, ...] -> [time...] }`, in the order of the original band.
  isl::map getTime(const Statement &statement) const {
    std::vector<Expr> time(2 * band.size());
    for (size_t level = 0; level <= statement.level; ++level)
      time[2 * level] = model.getCounter(level);
    time[2 * statement.level + 1] = static_cast<int64_t>(statement.position);
    time.back() = static_cast<int64_t>(positions.lookup(statement.op));
    return model.toMap(time);
  }

  /// The iterations among `lost` in which something sees what `store` wrote.
  isl::set getObserved(const Statement &statement, const Access &store,
                       const isl::set &lost) const {
    if (!store.isElement)
      return lost;
    // These are `{ [i0, ...] -> [time...] }`.
    isl::map now = getTime(statement).intersect_domain(lost);
    isl::map reads = isl::map::empty(now.space()), overwrites = reads;
    isl::map later =
        model.getIsl().manage(isl_map_lex_lt(now.range().space().release()));
    for (const ModelledStatement &other : statements) {
      for (const Access &access : other.accesses) {
        bool mayRead = !access.writes || !access.isElement;
        if (!mayRead &&
            !(access.isCertain && model.areConflictsExact(store, access)))
          continue;
        isl::map conflicts = model.findConflicts(store, access);
        if (conflicts.is_null())
          continue;
        isl::map times =
            conflicts.intersect_domain(lost).apply_range(getTime(other));
        // Within one statement, only a read is taken to come later.
        if (mayRead)
          reads =
              reads.unite(times.intersect(now.apply_range(later).unite(now)));
        else
          overwrites =
              overwrites.unite(times.intersect(now.apply_range(later)));
      }
    }
    isl::set observed = reads.subtract(overwrites.apply_range(later)).domain();
    if (llvm::is_contained(deadAfterwards, store.memref))
      return observed;
    return observed.unite(lost.subtract(overwrites.domain()));
  }

  void findLosses(const ModelledStatement &statement) {
    isl::set runs =
        freeFrom(getGuard(statement, band.size() - 1), statement.level + 1);
    isl::set lost = nowhere;
    for (const Access &access : statement.accesses) {
      isl::set missing = poly::coalesced(access.domain.subtract(runs));
      if ((access.writes || statement.op->getNumResults() > 0) &&
          !missing.is_empty())
        lost = lost.unite(getObserved(statement, access, missing));
    }
    for (unsigned level = statement.level + 1;
         level < band.size() && !lost.is_empty(); ++level) {
      isl::set reached = lost.intersect(getGuard(statement, level - 1));
      isl::set entered = freeFrom(hulls[level], level);
      add(Cause::EmptyLoop, band[level], reached.subtract(entered), level);
      add(Cause::UnevenStep, band[level],
          reached.intersect(entered).subtract(
              freeFrom(getGuard(statement, level), level)),
          level);
    }
  }

  void findRepetitions(const ModelledStatement &statement) {
    if (statement.writes || hasEffect<MemoryEffects::Allocate>(statement.op)) {
      isl::set again = hulls.back()
                           .apply(model.getOrder(statement.level + 1))
                           .intersect(hulls.back());
      isl::set acts = hulls.back();
      if (statement.writes) {
        acts = nowhere;
        for (const Access &access : statement.accesses)
          if (access.writes)
            acts = acts.unite(access.domain);
      }
      add(Cause::RepeatedEffect, statement.op, again.intersect(acts),
          band.size());
    }
  }

  /// A prologue's load sees too many stores, and an epilogue's too few.
  void findStaleLoads(const ModelledStatement &statement) {
    bool isPrologue = statement.position == Position::Prologue;
    size_t position = positions.lookup(statement.op);
    ArrayRef<ModelledStatement> writers =
        isPrologue ? statements.drop_front(position + 1)
                   : statements.take_front(position);
    isl::map later = model.getOrder(statement.level + 1);
    isl::map fromWriter = isPrologue ? later : later.reverse();
    isl::set stale = nowhere;
    for (const Access &load : statement.accesses)
      for (const ModelledStatement &writer : writers)
        for (const Access &store : writer.accesses) {
          isl::map conflicts =
              load.writes ? isl::map() : model.findConflicts(store, load);
          if (conflicts.is_null())
            continue;
          isl::set where = getRuns(writer, store.domain)
                               .apply(conflicts.intersect(fromWriter))
                               .intersect(getRuns(statement, load.domain));
          if (isPrologue && !store.isElement &&
              (!load.memref || mayBeFreedIn(load.memref, store.op)))
            add(Cause::FreedBuffer, load.op, where, band.size());
          stale = stale.unite(where);
        }
    if (!stale.is_empty())
      followWrongValue(statement, poly::coalesced(stale));
  }

  /// Where `op`, a part of `statement`, may trap on its own operands.
  isl::set findTraps(const ModelledStatement &statement, Operation *op) {
    for (const Access &access : statement.accesses)
      if (access.op == op && access.isElement)
        return model.findOutOfBounds(access);
    return !isa<AffineForOp>(op) && mayTrap(op, [](Value) { return false; })
               ? model.getDomain(statement, op)
               : nowhere;
  }

  /// The original runs `epilogue` only if all before it has returned.
  void findEarlyTraps(const ModelledStatement &epilogue) {
    bool mayStop = mayNotReturn(epilogue.op);
    isl::set passed = nowhere;
    for (const ModelledStatement &statement :
         statements.take_front(positions.lookup(epilogue.op)))
      if (mayNotReturn(statement.op) || (mayStop && statement.writes))
        // The repetitions of a prologue do what its first run did.
        if (statement.position != Position::Prologue ||
            statement.level > epilogue.level)
          passed = passed.unite(getGuard(statement, band.size() - 1));
    if (passed.is_empty())
      return;
    isl::set early = passed.apply(model.getOrder(epilogue.level + 1).reverse())
                         .intersect(hulls.back());
    epilogue.op->walk([&](Operation *op) {
      add(Cause::EarlyTrap, op, early.intersect(findTraps(epilogue, op)),
          band.size());
    });
  }

  /// Finds the effects and traps that depend on a result of `source`, which is
  /// wrong in `stale`.
  void followWrongValue(const Statement &source, const isl::set &stale) {
    DenseSet<Operation *> wrong{source.op};
    for (const ModelledStatement &statement :
         statements.drop_front(positions.lookup(source.op) + 1)) {
      statement.op->walk<WalkOrder::PreOrder>([&](Operation *op) {
        auto isWrong = [&](Value value) {
          return wrong.contains(value.getDefiningOp());
        };
        // A wrong operand of a region's owner or yield spoils the whole owner.
        if (llvm::none_of(op->getOperands(), isWrong) &&
            !wrong.contains(op->getParentOp()))
          return;
        wrong.insert(op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp()
                                                           : op);
        bool writes = llvm::any_of(statement.accesses, [&](const Access &a) {
          return a.op == op && a.writes;
        });
        // A loop may pass what it yields to any of its operations.
        bool repeats = op->hasTrait<OpTrait::IsTerminator>() &&
                       !isBranch(op->getParentOp());
        if (!writes && !repeats && !mayTrap(op, isWrong))
          return;
        isl::set where =
            stale.intersect(getRuns(statement, model.getDomain(statement, op)));
        if (writes || (repeats && statement.writes))
          add(Cause::OverwrittenLoad, source.op, where, band.size());
        else
          add(Cause::PossibleTrap, op, where, band.size());
      });
    }
  }

  SinkingModel &model;
  const LoopChain &band;
  ArrayRef<Value> deadAfterwards;
  ArrayRef<ModelledStatement> statements;
  isl::set nowhere;
  DenseMap<Operation *, size_t> positions;
  /// For each loop: its iterations, `iv == lb`, and `iv == ub - step`.
  std::vector<isl::set> hulls, firsts, lasts;
  std::vector<SinkingFault> faults;
};

} // namespace

std::vector<SinkingFault>
legality::findSinkingFaults(SinkingModel &model,
                            ArrayRef<Value> deadAfterwards) {
  return FaultSearch(model, deadAfterwards).run();
}
