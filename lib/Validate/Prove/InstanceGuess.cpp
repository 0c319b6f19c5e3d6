#include "Validate/Prove/InstanceGuess.h"

#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// How many pairs of operands are searched for accesses and indices.
static constexpr size_t kMaxSignatureSearch = 64;

// A view of `now` would need a check of its own bounds, so only the original's
// is looked through.
Value validate::getComparedMemRef(const Statement &old, const Statement &now) {
  Value own = old.element->memref, other = now.element->memref;
  const Access &access = old.accesses.front();
  if (access.cells && other == now.accesses.front().buffer->root &&
      access.buffer->root.getType() == other.getType())
    return access.buffer->root;
  return own.getType() == other.getType() ? own : nullptr;
}

std::optional<isl::map> validate::findSameSubscripts(const Statement &old,
                                                     const Statement &now) {
  if (!old.subscripts || !now.subscripts)
    return std::nullopt;
  Value memref = getComparedMemRef(old, now);
  if (!memref)
    return std::nullopt;
  return (memref == old.element->memref ? old.subscripts
                                        : old.accesses.front().cells)
      ->apply_range(now.subscripts->reverse());
}

/// A number that divides all `distances`, which are not negative. isl alone
/// misses the stride of a set in several short pieces.
static isl::val findStride(const isl::set &distances) {
  isl::val stride = distances.stride(0);
  if (stride.gt(1))
    return stride;
  isl::val one = isl::val::one(distances.ctx());
  isl::aff distance = distances.space().identity_multi_aff_on_domain().at(0),
           zero = distance.scale(0);
  isl::val least = distances.intersect(distance.gt_set(zero))
                       .project_out_all_params()
                       .dim_min_val(0);
  return least.is_int() && least.gt(1) &&
                 distances.is_subset(distance.mod(least).eq_set(zero))
             ? least
             : one;
}

/// { Instance -> Ranks }: the first `kept` dimensions, and for each further one
/// that the outer ones do not fix, how many strides it lies past its first
/// value. Two domains that list the same iterations in the same order mostly
/// have the same ranks.
isl::map InstanceGuesser::findRanks(const isl::set &domain,
                                    unsigned kept) const {
  const IndexReader &reader = before.reader;
  unsigned depth = domain.tuple_dim();
  std::vector<isl::pw_aff> results;
  results.reserve(kept);
  for (unsigned dim = 0; dim < kept; ++dim)
    results.push_back(reader.getVariable(dim, depth));
  for (unsigned dim = kept; dim < depth; ++dim) {
    // { Outer dimensions -> This dimension }
    isl::map values = poly::coalesced(context.manage(isl_map_move_dims(
        isl_map_from_range(isl_set_project_out(domain.copy(), isl_dim_set,
                                               dim + 1, depth - dim - 1)),
        isl_dim_in, 0, isl_dim_out, 0, dim)));
    if (values.is_single_valued())
      continue;
    isl::pw_aff first = poly::coalesced(values.lexmin_pw_multi_aff().at(0));
    isl::pw_aff distance = reader.getVariable(dim, depth)
                               .sub(context.manage(isl_pw_aff_add_dims(
                                   first.release(), isl_dim_in, depth - dim)));
    results.push_back(
        distance.scale_down(findStride(domain.apply(distance.as_map())))
            .floor());
  }
  return poly::coalesced(
      combine(context, results, depth).intersect_domain(domain));
}

const isl::map &InstanceGuesser::getRanks(const isl::set &domain,
                                          const Site *site) {
  if (auto found = ranks.find(domain.get()); found != ranks.end())
    return found->second;
  keys.push_back(domain);
  if (!site || !site->counters)
    return ranks.emplace(domain.get(), findRanks(domain, 0)).first->second;
  isl::map counters = poly::coalesced(site->counters->intersect_domain(domain));
  return ranks
      .emplace(domain.get(), counters.apply_range(findRanks(
                                 poly::coalesced(counters.range()), 0)))
      .first->second;
}

static isl::map equateCommon(const poly::IslContext &context, unsigned from,
                             unsigned to) {
  return equateLeading(context, from, to, std::min(from, to));
}

/// { First -> Second }: the two have the same ranks.
static isl::map joinRanks(const poly::IslContext &context,
                          const isl::map &first, const isl::map &second) {
  return first
      .apply_range(equateCommon(context, first.range_tuple_dim(),
                                second.range_tuple_dim()))
      .apply_range(second.reverse());
}

const Correspondence &InstanceGuesser::guess(Guess guess, const isl::set &from,
                                             const Site &site,
                                             const isl::set &to) {
  auto key = std::tuple(guess, from.get(), to.get());
  if (auto found = guesses.find(key); found != guesses.end())
    return found->second;
  isl::map instances;
  if (guess == Guess::SameRanks) {
    instances =
        joinRanks(context, getRanks(from, nullptr), getRanks(to, &site));
  } else {
    instances = equateCommon(context, from.tuple_dim(),
                             site.counters ? site.counters->range_tuple_dim()
                                           : to.tuple_dim());
    if (site.counters)
      instances = instances.apply_range(site.counters->reverse());
    instances = instances.intersect_domain(from).intersect_range(to);
  }
  instances = poly::coalesced(instances);
  keys.insert(keys.end(), {from, to});
  return guesses
      .emplace(key, Correspondence{instances, instances.is_bijective()})
      .first->second;
}

/// { Instance -> Signature } for each side: the subscripts and the indices that
/// stand in the same place in the two statements and their operands.
std::array<isl::map, 2> InstanceGuesser::findSignatures(const Statement &old,
                                                        const Statement &now) {
  std::array<unsigned, 2> depths = {old.site->getDepth(), now.site->getDepth()};
  std::array<isl::map, 2> signatures = {
      equateLeading(context, depths[0], 0, 0),
      equateLeading(context, depths[1], 0, 0)};
  auto extend = [&](unsigned side, isl::map part) {
    unsigned missing = depths[side] - part.domain_tuple_dim();
    signatures[side] = context.manage(isl_map_flat_range_product(
        signatures[side].copy(),
        isl_map_add_dims(part.release(), isl_dim_in, missing)));
  };
  llvm::SetVector<std::pair<Value, Value>> operands;
  auto visit = [&](Operation *first, Operation *second) {
    const Statement *a = before.findStatement(first),
                    *b = after.findStatement(second);
    if (!a || !b || !a->subscripts || !b->subscripts) {
      if (first->getName() == second->getName() &&
          (first->getNumRegions() == 0 || isNamed(first, "scf", "if")))
        for (auto [x, y] :
             llvm::zip(first->getOperands(), second->getOperands()))
          operands.insert({x, y});
      return;
    }
    // Scratch may have been expanded, or be all that is left of a register.
    Value memref = getComparedMemRef(*a, *b);
    if (memref && a->kind != Statement::Kind::Scratch &&
        getArgumentPosition(memref) ==
            getArgumentPosition(b->element->memref)) {
      extend(0, memref == a->element->memref ? *a->subscripts
                                             : *a->accesses.front().cells);
      extend(1, *b->subscripts);
    }
    if (a->isStore() && b->isStore())
      operands.insert({a->element->stored, b->element->stored});
  };
  visit(old.op, now.op);
  for (size_t next = 0; next < std::min(operands.size(), kMaxSignatureSearch);
       ++next) {
    auto [first, second] = operands[next];
    std::optional<isl::pw_aff> a = before.reader.read(first, depths[0]),
                               b = after.reader.read(second, depths[1]);
    if (a && b) {
      extend(0, a->as_map());
      extend(1, b->as_map());
    } else if (first.getDefiningOp() && second.getDefiningOp()) {
      visit(first.getDefiningOp(), second.getDefiningOp());
    }
  }
  return signatures;
}

/// { Instance -> [Signature, Ranks] }: numbers the instances that have the same
/// signature, by the loops that it takes to tell them apart.
isl::map InstanceGuesser::rankWithin(const isl::map &signature) const {
  unsigned depth = signature.domain_tuple_dim(),
           width = signature.range_tuple_dim();
  // { Instance -> [Signature, Counters] }
  isl::map place = context.manage(isl_map_flat_range_product(
      signature.copy(), equateLeading(context, depth, depth, depth).release()));
  auto without = [&](unsigned first, unsigned count) {
    return context.manage(
        isl_map_project_out(place.copy(), isl_dim_out, width + first, count));
  };
  // Inner loops that the outer ones fix go first, so that those which are left
  // give the order. Then go the loops over tiles, which their points fix.
  for (unsigned dim = depth; dim-- > 0;)
    if (isl::map outer = without(dim, place.range_tuple_dim() - width - dim);
        outer.reverse()
            .apply_range(
                without(dim + 1, place.range_tuple_dim() - width - dim - 1))
            .is_single_valued())
      place = without(dim, 1);
  for (unsigned dim = 0; width + dim < place.range_tuple_dim();) {
    if (isl::map rest = without(dim, 1); rest.is_injective())
      place = rest;
    else
      ++dim;
  }
  return place.apply_range(findRanks(poly::coalesced(place.range()), width));
}

Correspondence InstanceGuesser::guessByAccesses(const Runs &old,
                                                const Runs &now) {
  auto [first, second] = findSignatures(*old.statement, *now.statement);
  first = first.intersect_domain(old.instances);
  second = second.intersect_domain(now.instances);
  isl::map same = poly::coalesced(first.apply_range(second.reverse()));
  if (same.is_bijective())
    return {same, true};
  // No ranks can make up for an instance that has no partner.
  if (!now.instances.is_subset(same.range()))
    return {same, false};
  const std::optional<isl::map> &counters = now.statement->site->counters;
  second = counters ? counters->intersect_domain(now.instances)
                          .apply_range(rankWithin(
                              poly::coalesced(second.apply_domain(*counters))))
                    : rankWithin(second);
  same = poly::coalesced(joinRanks(context, rankWithin(first), second));
  return {same, same.is_bijective()};
}
