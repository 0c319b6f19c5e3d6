#include "Validate/Lift/TripTotal.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "polyhedral/Isl/Coalesce.h"

#include <isl/ilp.h>
#include <isl/polynomial.h>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// How deep the sums and products of a total may nest.
static constexpr unsigned kMaxTotalDepth = 10;

namespace {

/// A piecewise polynomial in the parameters. It is zero outside its pieces.
class Polynomial {
public:
  /// `value` is over the parameters alone.
  explicit Polynomial(const isl::pw_aff &value)
      : Polynomial(isl_pw_qpolynomial_from_pw_aff(value.copy()), value.ctx()) {}

  Polynomial operator+(const Polynomial &other) const {
    return {isl_pw_qpolynomial_add(copy(), other.copy()), context};
  }
  Polynomial operator*(const Polynomial &other) const {
    // A product needs equal parameters, and a sum takes those of its second
    // term.
    Polynomial zero = (*this + other).getZero();
    return {
        isl_pw_qpolynomial_mul((*this + zero).copy(), (other + zero).copy()),
        context};
  }
  /// May fail to see that two are equal.
  bool equals(const Polynomial &other) const;

private:
  Polynomial(isl_pw_qpolynomial *taken, isl::ctx context)
      : pieces(taken, isl_pw_qpolynomial_free), context(context) {
    if (!taken)
      isl::exception::throw_last_error(context);
  }
  Polynomial getZero() const {
    return {isl_pw_qpolynomial_zero(isl_pw_qpolynomial_get_space(pieces.get())),
            context};
  }
  isl_pw_qpolynomial *copy() const {
    return isl_pw_qpolynomial_copy(pieces.get());
  }

  std::shared_ptr<isl_pw_qpolynomial> pieces;
  isl::ctx context;
};

isl_bool vanishesOn(isl_set *set, isl_qpolynomial *polynomial, void *) {
  isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
  isl_bool result = parts ? isl_bool_true : isl_bool_error;
  for (int k = 0; result == isl_bool_true && k < isl_basic_set_list_size(parts);
       ++k) {
    isl_set *part = isl_set_from_basic_set(isl_basic_set_list_get_at(parts, k));
    isl_qpolynomial *there = isl_qpolynomial_gist(
        isl_qpolynomial_copy(polynomial), isl_set_copy(part));
    result = isl_qpolynomial_is_zero(there);
    if (result == isl_bool_false)
      result = isl_set_is_empty(part);
    isl_qpolynomial_free(there);
    isl_set_free(part);
  }
  isl_basic_set_list_free(parts);
  return result;
}

bool Polynomial::equals(const Polynomial &other) const {
  Polynomial difference(isl_pw_qpolynomial_sub(copy(), other.copy()), context);
  isl_bool result = isl_pw_qpolynomial_every_piece(difference.pieces.get(),
                                                   vanishesOn, nullptr);
  if (result == isl_bool_error)
    isl::exception::throw_last_error(context);
  return result == isl_bool_true;
}

/// A part of a total. It is never negative, and it does not overflow.
struct Amount {
  Polynomial value;
  /// The parameters for which it is zero.
  isl::set isZero;
  isl::val limit;
};

class TotalMatcher {
public:
  TotalMatcher(const Machine &machine, const Orbit &orbit, IndexReader &reader,
               const Terms &terms, const poly::IslContext &context)
      : machine(machine), orbit(orbit), reader(reader), terms(terms),
        context(context) {}

  std::optional<Cutoff> match(int64_t total);
  std::optional<Cutoff> match(OpOperand &total);

private:
  isl::pw_aff toParameters(isl::pw_aff value) const {
    return context.manage(isl_pw_aff_project_domain_on_params(value.release()));
  }
  Polynomial getConstant(int64_t value) const {
    return Polynomial(toParameters(reader.getConstant(value, 0)));
  }
  std::optional<Amount> readFactor(OpOperand &operand);
  std::optional<Amount> readAmount(OpOperand &operand, unsigned depth);
  isl::set limitIterations(const isl::pw_aff &count) const;
  std::vector<isl::set> splitStates(const isl::set &running) const;
  std::optional<std::vector<isl::pw_aff>> getExtents(const isl::set &set) const;
  std::optional<Polynomial> countBoxes(const isl::set &running) const;
  std::optional<isl::val> countPoints(const isl::set &running) const;

  const Machine &machine;
  const Orbit &orbit;
  IndexReader &reader;
  const Terms &terms;
  const poly::IslContext &context;
  std::vector<OpOperand *> factors;
};

std::optional<Amount> TotalMatcher::readFactor(OpOperand &operand) {
  std::optional<isl::pw_aff> value = reader.read(operand.get(), 0);
  isl::pw_aff zero = reader.getConstant(0, 0);
  if (!value || !value->lt_set(zero).is_empty())
    return std::nullopt;
  factors.push_back(&operand);
  isl::set sizes = limitToIntervals(isl::set::universe(value->domain().space()),
                                    terms, context);
  return Amount{Polynomial(toParameters(*value)), value->eq_set(zero).params(),
                context.manage(isl_pw_aff_max_val(
                    value->intersect_domain(sizes).release()))};
}

bool holdsProduct(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (depth > kMaxTotalDepth ||
      !isa_and_present<arith::AddIOp, arith::MulIOp, arith::MaxSIOp>(op))
    return false;
  return isa<arith::MulIOp>(op) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return holdsProduct(operand, depth + 1);
         });
}

std::optional<Amount> TotalMatcher::readAmount(OpOperand &operand,
                                               unsigned depth) {
  if (!holdsProduct(operand.get(), depth))
    return readFactor(operand);
  Operation *op = operand.get().getDefiningOp();
  std::optional<Amount> a = readAmount(op->getOpOperand(0), depth + 1),
                        b = readAmount(op->getOpOperand(1), depth + 1), result;
  if (!a || !b)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    result = {a->value + b->value, a->isZero.intersect(b->isZero),
              a->limit.add(b->limit)};
  else if (isa<arith::MulIOp>(op))
    result = {a->value * b->value, a->isZero.unite(b->isZero),
              a->limit.mul(b->limit)};
  else if (isConstantIntValue(op->getOperand(1), 1))
    result = {a->value + Polynomial(a->isZero.pw_aff_on_domain(1)), b->isZero,
              a->limit.max(1)};
  isl::val limit =
      isl::val(context.get(), terms.getWidth(operand.get().getType()) - 1)
          .pow2();
  return result && result->limit.lt(limit) ? result : std::nullopt;
}

/// { State }: those of the first `count` iterations of the outermost counter.
isl::set TotalMatcher::limitIterations(const isl::pw_aff &count) const {
  auto [dim, step] = orbit.counters.front();
  unsigned width = machine.initial.tuple_dim();
  isl::pw_aff first = context.manage(
      isl_set_dim_min(machine.initial.copy(), static_cast<int>(dim)));
  return reader.getVariable(dim, width)
      .lt_set(first.add(toParameters(count).scale(step))
                  .insert_domain(machine.initial.space()));
}

/// The states within `running`, in convex parts that do not overlap.
std::vector<isl::set> TotalMatcher::splitStates(const isl::set &running) const {
  std::vector<isl::set> parts;
  for (const isl::set &states : orbit.states)
    context
        .manage(isl_set_make_disjoint(
            poly::coalesced(states.intersect(running)).release()))
        .foreach_basic_set([&](const isl::basic_set &part) {
          if (!part.is_empty())
            parts.emplace_back(part);
        });
  return parts;
}

/// The sides of `set`, if it is a box.
std::optional<std::vector<isl::pw_aff>>
TotalMatcher::getExtents(const isl::set &set) const {
  isl::multi_pw_aff least = set.min_multi_pw_aff(),
                    most = set.max_multi_pw_aff();
  if (!isl::set::universe(set.space())
           .lower_bound(least)
           .upper_bound(most)
           .is_equal(set))
    return std::nullopt;
  std::vector<isl::pw_aff> extents;
  extents.reserve(set.tuple_dim());
  for (int dim = 0; dim < static_cast<int>(set.tuple_dim()); ++dim)
    extents.push_back(most.at(dim).sub(least.at(dim)).add_constant(1));
  return extents;
}

std::optional<Polynomial>
TotalMatcher::countBoxes(const isl::set &running) const {
  Polynomial sum = getConstant(0);
  for (const isl::set &part : splitStates(running)) {
    if (!context.check(isl_set_is_bounded(part.get())))
      return std::nullopt;
    std::optional<std::vector<isl::pw_aff>> extents = getExtents(part);
    if (!extents)
      return std::nullopt;
    Polynomial volume = getConstant(1);
    for (const isl::pw_aff &extent : *extents)
      volume = volume * Polynomial(extent);
    sum = sum + volume;
  }
  return sum;
}

std::optional<isl::val>
TotalMatcher::countPoints(const isl::set &running) const {
  isl::val sum = isl::val::zero(context.get());
  for (isl::set part : splitStates(running)) {
    part = context.manage(isl_set_drop_unused_params(part.release()));
    if (isl_set_dim(part.get(), isl_dim_param) != 0 ||
        !context.check(isl_set_is_bounded(part.get())))
      return std::nullopt;
    isl::val volume = isl::val::one(context.get());
    if (std::optional<std::vector<isl::pw_aff>> extents = getExtents(part))
      for (const isl::pw_aff &extent : *extents)
        volume = volume.mul(context.manage(isl_pw_aff_max_val(extent.copy())));
    else
      volume = context.manage(isl_set_count_val(part.get()));
    sum = sum.add(volume);
  }
  return sum;
}

// Doubles the iterations until they are too many, and then bisects.
std::optional<Cutoff> TotalMatcher::match(int64_t total) {
  int64_t tooFew = -1, tooMany = 0;
  for (int64_t count = std::min<int64_t>(total, 1);
       count > tooFew && count <= total;) {
    isl::set running = limitIterations(reader.getConstant(count, 0));
    std::optional<isl::val> trips = countPoints(running);
    if (!trips)
      break;
    if (trips->eq(total))
      return Cutoff{running, {}};
    (trips->lt(total) ? tooFew : tooMany) = count;
    count = tooMany != 0 ? tooFew + ((tooMany - tooFew) / 2)
                         : count + std::min(count, total - count);
  }
  return std::nullopt;
}

// One factor of the total is likely the length of the outermost loop.
std::optional<Cutoff> TotalMatcher::match(OpOperand &total) {
  std::optional<Amount> amount = readAmount(total, 0);
  if (!amount)
    return std::nullopt;
  for (OpOperand *factor : factors) {
    isl::set running = limitIterations(reader.read(factor->get(), 0).value());
    std::optional<Polynomial> trips = countBoxes(running);
    if (trips && trips->equals(amount->value))
      return Cutoff{running, factors};
  }
  return std::nullopt;
}

} // namespace

std::optional<Cutoff>
validate::findCutoff(Operation *loop, const Machine &machine,
                     const Orbit &orbit, IndexReader &reader,
                     const Terms &terms, const poly::IslContext &context) {
  auto counted = cast<LoopLikeOpInterface>(loop);
  std::optional<OpFoldResult> lower = counted.getSingleLowerBound(),
                              upper = counted.getSingleUpperBound(),
                              step = counted.getSingleStep();
  if (machine.numOuter != 0 || orbit.counters.empty() || !lower || !upper ||
      !step || !isConstantIntValue(*lower, 0) || !isConstantIntValue(*step, 1))
    return std::nullopt;
  TotalMatcher matcher(machine, orbit, reader, terms, context);
  if (std::optional<int64_t> total = getConstantIntValue(*upper))
    return *total >= 0 && llvm::isIntN(terms.indexWidth, *total)
               ? matcher.match(*total)
               : std::nullopt;
  return matcher.match(loop->getOpOperand(1));
}
