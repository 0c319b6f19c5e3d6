#include "Validate/Prove/Reach.h"

#include "Validate/Prove/ValueEquality.h"
#include "polyhedral/Isl/Coalesce.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

Reach::Reach(const Program &before) : before(before), program(before) {
  for (const Statement &statement : before.statements) {
    unsigned depth = statement.site->getDepth();
    if (statement.mayExit)
      exits.push_back({statement.op, statement.op,
                       equateLeading(before.context, depth, depth, depth)});
  }
}

Reach::Reach(const Program &before, const Program &after,
             ArrayRef<Pair> effects, ValueEquality &equality,
             InstanceGuesser &guesser)
    : before(before), program(after), equality(&equality), guesser(&guesser) {
  for (const Pair &pair : effects)
    if (pair.before->mayExit)
      exits.push_back({pair.before->op, pair.after->op, pair.instances});
}

bool Reach::isCertain(Operation *old) const {
  return before.getSite(old).predicates.empty() &&
         llvm::none_of(exits, [&](const Exit &exit) {
           return before.getOrderLevel(exit.old, old) > 0;
         });
}

isl::map Reach::keepPassed(Operation *old, Operation *other,
                           isl::map pairs) const {
  for (const Exit &exit : exits) {
    if (before.getOrderLevel(exit.old, old) == 0 ||
        (exit.other != other && program.getOrderLevel(other, exit.other) == 0))
      continue;
    if (pairs.is_empty())
      break;
    // { Other -> Exit }: the call has yet to return.
    isl::map ahead = program.getPrecedence(other, exit.other);
    if (unsigned depth = ahead.domain_tuple_dim(); exit.other == other)
      ahead = ahead.unite(equateLeading(before.context, depth, depth, depth));
    pairs = poly::coalesced(
        pairs.subtract(ahead.apply_range(exit.instances.reverse())
                           .apply_range(before.getPrecedence(exit.old, old))
                           .reverse()));
  }
  return pairs;
}

/// { Old -> Other }: the branches on data around `old` are taken if `other`
/// runs. Not limited to the domain of `old`.
isl::map Reach::relateBranches(Operation *old, Operation *other,
                               const isl::set &instances) const {
  const Site &site = before.getSite(old), &otherSite = program.getSite(other);
  auto share = [&](unsigned to, unsigned count) {
    return equateLeading(before.context, site.getDepth(), to, count);
  };
  isl::map all = share(otherSite.getDepth(), 0).intersect_range(instances);
  if (site.predicates.empty())
    return all;
  Region *arm = old->getParentRegion();
  while (before.isLifted(arm->getParentOp()))
    arm = arm->getParentRegion();
  const Site &branch = before.getSite(arm->getParentOp());
  unsigned depth = branch.getDepth();
  if (!equality && arm->isAncestor(other->getParentRegion()))
    return all.intersect(share(otherSite.getDepth(), depth));
  for (Guess guess : equality ? ArrayRef(kGuesses) : ArrayRef<Guess>()) {
    isl::map related =
        guesser->guess(guess, branch.domain, otherSite, otherSite.domain)
            .instances;
    if (instances.is_subset(related.range()) && equality->attempt([&] {
          return equality->impliesPredicates(
              site, otherSite, related.intersect_range(instances));
        }))
      return all.intersect(share(depth, depth).apply_range(related));
  }
  return isl::map::empty(all.space());
}

isl::set Reach::findReaching(Operation *old, const isl::set &oldInstances,
                             Operation *other,
                             const isl::set &instances) const {
  return keepPassed(old, other,
                    relateBranches(old, other, instances)
                        .intersect_domain(oldInstances))
      .range();
}
