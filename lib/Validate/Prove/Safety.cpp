// An instance of a load or a division is safe if the original runs the same
// operation on the same operands, or if its subscripts are known to be in
// bounds. A call may free memory or never return, so neither argument is
// carried across one.
#include "Validate/Prove/Safety.h"

#include "Validate/Lift/Marks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;

namespace {

class SafetyChecker {
public:
  SafetyChecker(Program &before, Program &after, ArrayRef<Pair> effects,
                ValueEquality &equality, InstanceGuesser &guesser,
                OrderChecker &order)
      : before(before), after(after), effects(effects), equality(equality),
        guesser(guesser), order(order) {
    for (const Pair &pair : equality.getAssumedPairs())
      equalResults[pair.after].push_back(pair);
  }

  isl::set findUnsafe(const Statement &statement);
  void checkLifetimes() const;

private:
  bool keepsBarriers(const Pair &pair, bool needsLiveMemory);
  bool isMirrored(const Pair &pair);
  bool isAligned(const Statement &now) const;
  bool areTenable(size_t since);
  isl::set removeMirrored(const Statement &now, isl::set doubtful);
  isl::set findOutOfBounds(const Statement &now, const isl::set &instances);
  isl::set getProvenSubscripts(unsigned argument, unsigned dim);

  Program &before, &after;
  ArrayRef<Pair> effects;
  ValueEquality &equality;
  InstanceGuesser &guesser;
  OrderChecker &order;
  DenseMap<const Statement *, std::vector<Pair>> equalResults;
};

/// The instances of `statement` that every run of the program reaches.
isl::set findCertain(const Program &program, const Statement &statement) {
  if (!statement.site->predicates.empty())
    return isl::set::empty(statement.domain.space());
  return statement.site->domain.subtract(program.findBehindBarriers(statement));
}

/// { Statement -> One subscript }
isl::map getSubscript(const poly::IslContext &context, const isl::map &all,
                      unsigned dim) {
  unsigned rank = all.range_tuple_dim();
  return context.manage(isl_map_project_out(
      isl_map_project_out(all.copy(), isl_dim_out, dim + 1, rank - dim - 1),
      isl_dim_out, 0, dim));
}

/// Where `subscript` is negative, or not below a size that is known.
isl::set findOutside(const poly::IslContext &context, const isl::map &subscript,
                     const std::optional<isl::pw_aff> &size) {
  isl::map outside = context.manage(
      isl_map_upper_bound_si(subscript.copy(), isl_dim_out, 0, -1));
  if (size) {
    isl::map notBelow = context.manage(
        isl_map_lex_le(isl_space_set_alloc(context.get().get(), 0, 1)));
    outside = outside.unite(
        size->as_map().apply_range(notBelow).intersect(subscript));
  }
  return outside.domain();
}

/// The size of a dimension of an argument, if `program` has asked for it.
std::optional<isl::pw_aff> findExtent(Program &program, Value memref,
                                      int64_t dim, unsigned depth) {
  for (Operation *user : memref.getUsers())
    if (auto size = dyn_cast<memref::DimOp>(user);
        size && size.getConstantIndex() == dim && program.reader.isLeaf(size))
      return program.reader.read(size.getResult(), depth);
  return std::nullopt;
}

/// Where a size that `allocation` takes as an operand is negative.
isl::set findNegative(Program &program, const Statement &allocation) {
  unsigned depth = allocation.site->getDepth();
  isl::set negative = isl::set::empty(allocation.domain.space());
  for (const auto &size : program.getSizes(allocation.op->getResult(0), depth))
    negative =
        negative.unite(size->lt_set(program.reader.getConstant(0, depth)));
  return negative.intersect(allocation.domain);
}

bool allocatesScratch(const Statement &statement) {
  return statement.kind == Kind::Scratch &&
         isa<memref::AllocOp, memref::AllocaOp>(statement.op);
}

/// { [Subscript] }: no greater than one that the original uses in a dimension.
isl::set SafetyChecker::getProvenSubscripts(unsigned argument, unsigned dim) {
  isl::set used = before.reader.getUniverse(1).complement();
  for (const Statement &old : before.statements) {
    if (old.subscripts && getArgumentPosition(old.element->memref) == argument)
      used = used.unite(
          findCertain(before, old)
              .apply(getSubscript(before.context, *old.subscripts, dim)));
  }
  return poly::coalesced(used.apply(before.context.manage(
      isl_map_lex_ge(isl_space_set_alloc(before.context.get().get(), 0, 1)))));
}

/// Whether every cell that `now` may name has the alignment that it assumes.
/// A weaker one in the original says that the caller's memory is misaligned.
bool SafetyChecker::isAligned(const Statement &now) const {
  Type type = getElementTypeOrSelf(now.element->memref);
  auto isWeaker = [&](const Statement &old) {
    return old.element && old.element->alignment < now.element->alignment &&
           getElementTypeOrSelf(old.element->memref) == type;
  };
  return now.element->alignment <= getNaturalAlignment(type) &&
         (now.kind == Kind::Scratch ||
          llvm::none_of(before.statements, isWeaker));
}

/// Those of `instances` that may miss the memory which `now` names.
isl::set SafetyChecker::findOutOfBounds(const Statement &now,
                                        const isl::set &instances) {
  if (!now.subscripts || !now.accesses.front().cells ||
      now.accesses.front().buffer->kind == Buffer::Kind::Unknown ||
      !isAligned(now))
    return instances;
  const Access &access = now.accesses.front();
  isl::set outside = isl::set::empty(instances.space());
  if (now.kind != Kind::Scratch)
    outside = after.findBehindBarriers(now).intersect(instances);
  auto checkAgainst = [&](Value memref, const isl::map &all) {
    std::optional<unsigned> argument = getArgumentPosition(memref);
    auto sizes = after.getSizes(memref, now.site->getDepth());
    for (auto [dim, size] : llvm::enumerate(sizes)) {
      isl::map subscript =
          getSubscript(after.context, all, dim).intersect_domain(instances);
      outside = outside.unite(findOutside(after.context, subscript, size));
      if (size)
        continue;
      if (argument)
        subscript = subscript.subtract(
            subscript.intersect_range(getProvenSubscripts(*argument, dim)));
      if (auto extent =
              argument ? findExtent(after, memref, static_cast<int64_t>(dim),
                                    now.site->getDepth())
                       : std::nullopt)
        outside = outside.unite(findOutside(after.context, subscript, extent));
      else
        outside = outside.unite(subscript.domain());
    }
  };
  checkAgainst(now.element->memref, *now.subscripts);
  if (now.element->memref != access.buffer->root)
    checkAgainst(access.buffer->root, *access.cells);
  return poly::coalesced(outside);
}

/// Whether the statement passes no barrier forwards, nor, if it needs memory to
/// be live, backwards.
bool SafetyChecker::keepsBarriers(const Pair &pair, bool needsLiveMemory) {
  return llvm::none_of(effects, [&](const Pair &barrier) {
    return barrier.before->isBarrier &&
           (order.findInversions(barrier, pair) ||
            (needsLiveMemory && order.findInversions(pair, barrier)));
  });
}

/// Whether the original runs when the transformed statement does, given that
/// the two have equal operands.
bool SafetyChecker::isMirrored(const Pair &pair) {
  return keepsBarriers(pair, pair.after->kind == Kind::Read) &&
         equality.attempt([&] {
           return equality.impliesPredicates(*pair.before->site,
                                             *pair.after->site, pair.instances);
         });
}

/// Checks the latest assumptions early, while there may be another choice.
bool SafetyChecker::areTenable(size_t since) {
  try {
    order.checkAssumptions(equality.getAssumedPairs(since), effects);
    return true;
  } catch (const Obstacle &) {
    return false;
  }
}

/// Looks for operations of the original that mirror the `doubtful` instances,
/// whose results go unused. Returns those that are left.
isl::set SafetyChecker::removeMirrored(const Statement &now,
                                       isl::set doubtful) {
  auto tryGuess = [&](function_ref<isl::map(const Statement &)> guess) {
    for (const Statement &old : before.statements) {
      if (old.kind != now.kind ||
          (old.element && now.element ? !getComparedMemRef(old, now)
                                      : old.op->getName() != now.op->getName()))
        continue;
      if (doubtful.is_empty())
        return;
      isl::map instances = guess(old).intersect_range(doubtful);
      if (!instances.is_empty() && equality.attempt([&] {
            size_t since = equality.countAssumptions();
            return equality.haveEqualInputs(old.op, now.op, instances) &&
                   isMirrored({&old, &now, instances}) && areTenable(since);
          }))
        doubtful = poly::coalesced(doubtful.subtract(instances.range()));
    }
  };
  for (Guess guess : kGuesses)
    tryGuess([&](const Statement &old) {
      return guesser.guess(guess, old.site->domain, *now.site, now.site->domain)
          .instances;
    });
  tryGuess([&](const Statement &old) {
    return guesser.guessByAccesses({&old, old.site->domain}, {&now, doubtful})
        .instances;
  });
  return doubtful;
}

/// The instances of `statement` that may trap.
isl::set SafetyChecker::findUnsafe(const Statement &statement) {
  // A paired effect is mirrored, and a dropped store shares its cell with an
  // access that is checked.
  if (statement.kind == Kind::Effect ||
      (statement.kind == Kind::Scratch && isa<memref::DeallocOp>(statement.op)))
    return isl::set::empty(statement.domain.space());
  after.turnTo(statement.op);
  isl::set doubtful = statement.domain;
  if (allocatesScratch(statement))
    doubtful = findNegative(after, statement);
  for (const Pair &pair : equalResults.lookup(&statement))
    if (isMirrored(pair))
      doubtful = doubtful.subtract(pair.instances.range());
  if (!doubtful.is_empty())
    doubtful = findOutOfBounds(statement, poly::coalesced(doubtful));
  return statement.kind == Kind::Scratch ? doubtful
                                         : removeMirrored(statement, doubtful);
}

// A buffer on the stack ends with its iteration, which a copy of it may
// outlive.
void SafetyChecker::checkLifetimes() const {
  for (const Statement &statement : after.statements)
    if (statement.kind == Kind::Effect && isa<memref::AllocaOp>(statement.op) &&
        !statement.site->loops.empty() &&
        llvm::any_of(statement.site->loops.back()->getResultTypes(),
                     [&](Type type) {
                       return isa<BaseMemRefType>(type) ||
                              type == statement.op->getResult(0).getType();
                     }))
      giveUp(Side::After, statement.op,
             "a buffer on the stack may be carried out of its iteration");
}

} // namespace

/// Whether the loops and branches around the two run the same iterations.
static bool haveSameControl(const Program &before, const Program &after,
                            const Pair &pair) {
  unsigned depth = pair.before->site->getDepth();
  if (pair.after->site->getDepth() != depth ||
      !pair.instances.is_subset(
          equateLeading(before.context, depth, depth, depth)))
    return false;
  auto enclosing = [](Operation *op) {
    do
      op = op->getParentOp();
    while (isa<scf::ExecuteRegionOp>(op));
    return op;
  };
  Operation *old = pair.before->op, *now = pair.after->op;
  for (; !isa<FunctionOpInterface>(old) && !isa<FunctionOpInterface>(now);
       old = enclosing(old), now = enclosing(now)) {
    const Site &first = before.getSite(old), &second = after.getSite(now);
    if (first.getDepth() != second.getDepth() ||
        !first.domain.is_equal(second.domain))
      return false;
  }
  return isa<FunctionOpInterface>(old) && isa<FunctionOpInterface>(now);
}

void validate::checkConvergence(const Program &before, const Program &after,
                                ArrayRef<Pair> effects,
                                const Collectives &collectives) {
  if (!collectives.isRunByGroup())
    return;
  for (const Pair &pair : effects)
    if (collectives.mayBeIn(pair.after->op) &&
        !haveSameControl(before, after, pair))
      throw Obstacle{
          "all threads may have to reach " + quoteName(pair.after->op) +
              " together, and the loops or branches around it change",
          pair.before->op, pair.after->op};
}

void validate::checkSafety(Program &before, Program &after,
                           ArrayRef<Pair> effects, ValueEquality &equality,
                           InstanceGuesser &guesser, OrderChecker &order,
                           Definedness &definedness, const Reach &reach) {
  SafetyChecker checker(before, after, effects, equality, guesser, order);
  checker.checkLifetimes();
  for (const Statement &statement : after.statements) {
    isl::set unsafe = checker.findUnsafe(statement);
    if (unsafe.is_empty())
      continue;
    isl::set sizes = definedness.findTraps(statement.op, unsafe, reach).sizes;
    if (!sizes.is_empty())
      throw Obstacle{quoteName(statement.op) +
                         " may trap where the original does not",
                     nullptr, statement.op, sizes};
  }
}

isl::set validate::findSizesInBounds(Program &before, Program &after) {
  // More pieces would cost more than they help.
  constexpr unsigned kMaxPieces = 6;
  llvm::SetVector<Value> clipped;
  for (const Statement &now : after.statements)
    if (now.element && getMark(now.op->getParentOp(), Mark::Masked) &&
        getArgumentPosition(now.element->memref))
      clipped.insert(now.element->memref);
  isl::set sizes = before.reader.getUniverse(0).params();
  for (Value memref : clipped) {
    for (const Statement &old : before.statements) {
      if (!old.subscripts || getArgumentPosition(old.element->memref) !=
                                 getArgumentPosition(memref))
        continue;
      unsigned depth = old.site->getDepth();
      auto extents = after.getSizes(memref, depth);
      for (auto [dim, size] : llvm::enumerate(extents)) {
        if (!size)
          size = findExtent(after, memref, static_cast<int64_t>(dim), depth);
        if (!size)
          continue;
        isl::set fewer = poly::coalesced(sizes.subtract(
            findOutside(before.context,
                        getSubscript(before.context, *old.subscripts, dim)
                            .intersect_domain(findCertain(before, old)),
                        size)
                .params()));
        if (fewer.n_basic_set() <= kMaxPieces)
          sizes = fewer;
      }
    }
  }
  return sizes;
}

void validate::checkExcluded(const Program &program, Operation *function) {
  SmallVector<scf::IfOp> branches;
  function->walk([&](scf::IfOp branch) {
    if (getMark(branch, Mark::Excluded))
      branches.push_back(branch);
  });
  for (scf::IfOp branch : branches) {
    Obstacle obstacle{
        "a factor of the trips of a coalesced loop may be negative", nullptr,
        branch};
    if (program.isLifted(branch))
      obstacle.sizes = program.getSite(branch.thenBlock()).domain.params();
    if (!obstacle.sizes || !obstacle.sizes->is_empty())
      throw std::move(obstacle);
  }
}
