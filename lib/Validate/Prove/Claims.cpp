#include "Validate/Prove/Claims.h"

#include "Validate/Lift/Marks.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// That `loop` was a parallel one, or the mark `parallel` of HLS tools, or the
/// first group of LLVM's `parallelAccesses`; null if it has none of them.
static Attribute findClaim(Operation *loop) {
  if (Attribute mark = getMark(loop, Mark::Parallel))
    return mark;
  Attribute claim = loop->getAttr("parallel");
  if (claim == BoolAttr::get(loop->getContext(), false))
    claim = nullptr;
  for (Operation *op : {loop, &loop->getRegions().back().front().back()})
    op->getAttrDictionary().walk([&](Attribute part) {
      if (!claim &&
          part.getAbstractAttribute().getName() == "llvm.access_group")
        claim = part;
    });
  return claim;
}

/// { First -> Second }: they are in different iterations of one run of a loop
/// that is `chosen`.
static isl::map findCarried(const Program &program, const Statement &first,
                            const Statement &second,
                            function_ref<bool(Operation *)> chosen) {
  auto share = [&](unsigned count) {
    return equateLeading(program.context, first.site->getDepth(),
                         second.site->getDepth(), count);
  };
  isl::map carried = isl::map::empty(share(0).space());
  for (unsigned dim = 0; dim < program.getOrderLevel(first.op, second.op) / 2;
       ++dim)
    if (chosen(first.site->loops[dim]))
      carried = carried.unite(share(dim).subtract(share(dim + 1)));
  return carried;
}

/// Whether each iteration of `loop` has its own of what `statement` accesses.
static bool isPrivateTo(Operation *loop, const Statement &statement) {
  return llvm::all_of(statement.accesses, [&](const Access &access) {
    return access.buffer && access.buffer->kind == Buffer::Kind::Allocation &&
           loop->isAncestor(access.buffer->root.getDefiningOp());
  });
}

static void checkClaim(const Program &before, const Program &after,
                       ArrayRef<Pair> pairs, Operation *loop, Attribute claim) {
  auto isOwn = [&](Operation *other) { return other == loop; };
  auto isAlike = [&](Operation *old) { return findClaim(old) == claim; };
  auto inside =
      llvm::make_filter_range(after.statements, [&](const Statement &each) {
        return loop->isAncestor(each.op) && !isPrivateTo(loop, each);
      });
  auto getPairs = [&](const Statement &statement) {
    return llvm::make_filter_range(
        pairs, [&](const Pair &pair) { return pair.after == &statement; });
  };
  for (const Statement &first : inside) {
    for (const Statement &second : inside) {
      std::optional<isl::map> overlap = after.standsBefore(second.op, first.op)
                                            ? std::nullopt
                                            : after.findOverlap(first, second);
      if (!overlap)
        continue;
      isl::map conflicts =
          overlap->intersect_domain(first.site->domain)
              .intersect_range(second.site->domain)
              .intersect(findCarried(after, first, second, isOwn));
      for (const Pair &one : getPairs(first))
        for (const Pair &other : getPairs(second))
          conflicts = conflicts.subtract(
              findCarried(before, *one.before, *other.before, isAlike)
                  .apply_domain(one.instances)
                  .apply_range(other.instances));
      if (!conflicts.is_empty())
        throw Obstacle{(getMark(loop, Mark::Parallel)
                            ? "the loop is parallel, but "
                            : quoteName(loop) + " is marked parallel, but ") +
                           quoteName(first.op) + " and " +
                           quoteName(second.op) +
                           " of two iterations may touch the same memory",
                       nullptr, loop, conflicts.domain().params()};
    }
  }
}

void validate::checkClaims(const Program &before, const Program &after,
                           ArrayRef<Pair> pairs) {
  SmallVector<Operation *> loops;
  for (const LiftedLoop &loop : after.loops)
    loops.push_back(loop.op);
  for (const Site *body : after.flatBodies)
    loops.push_back(body->loops.back());
  for (Operation *loop : loops) {
    Attribute claim = findClaim(loop);
    if (!claim)
      continue;
    after.turnTo(loop);
    checkClaim(before, after, pairs, loop, claim);
    // LLVM's claim is about memory alone.
    if (loop->hasAttr("parallel") &&
        llvm::none_of(before.loops,
                      [&](const LiftedLoop &old) {
                        return findClaim(old.op) == claim &&
                               old.op->getResultTypes() ==
                                   loop->getResultTypes();
                      }) &&
        loop->getNumResults() != 0)
      giveUp(Side::After, loop,
             quoteName(loop) + " is marked parallel, but carries values");
  }
}
