#include "Validate/Prove/Ranges.h"

#include "polyhedral/Isl/Coalesce.h"

#include <cmath>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// With a 64-bit index, the original's symbols are assumed to be less than 2 to
/// this power in magnitude. With a narrower one, nothing is assumed.
static constexpr unsigned kSymbolBits = 62;
/// The same for the distance between the bounds of a loop. No run outlasts it.
static constexpr unsigned kLengthBits = 56;

RangeChecker::RangeChecker(Program &before, Program &after, Terms &terms)
    : before(before), after(after), terms(terms),
      old(collectDemands(before, terms)), now(collectDemands(after, terms)) {
  findSizes();
  for (const Site *body : after.flatBodies) {
    isl::set iterations = assumeRanges(body->domain).project_out_all_params();
    double &magnitude = counterMagnitudes[body->loops.back()];
    for (int dim = 0; dim < static_cast<int>(body->getDepth()); ++dim)
      for (const isl::val &end :
           {iterations.dim_min_val(dim), iterations.dim_max_val(dim)})
        if (!end.is_nan())
          magnitude = std::max(magnitude,
                               end.is_rat() ? std::abs(isl_val_get_d(end.get()))
                                            : 0x1p64);
  }
  for (const Program *program : {&before, &after}) {
    for (const LiftedLoop &loop : program->loops) {
      double magnitude = 0;
      for (const isl::pw_aff &bound :
           llvm::concat<const isl::pw_aff>(loop.lower, loop.upper))
        magnitude = std::max(magnitude, getMagnitude(bound, loop.body));
      counterMagnitudes[loop.op] = magnitude;
    }
  }
}

static bool isInvariant(const isl::pw_aff &value) {
  return isl_pw_aff_involves_dims(value.get(), isl_dim_in, 0,
                                  isl_pw_aff_dim(value.get(), isl_dim_in)) == 0;
}

void RangeChecker::findSizes() {
  for (const LiftedLoop &loop : before.loops) {
    if (loop.lower.size() != 1 || loop.upper.size() != 1)
      continue;
    isl::pw_aff length = loop.upper.front().sub(loop.lower.front());
    std::vector<std::string> names = getParameterNames(length);
    if (names.size() == 1 && isInvariant(length) && length.isa_aff() &&
        isl_aff_dim(length.as_aff().get(), isl_dim_div) == 0)
      sizes.insert(names.front());
  }
}

/// The magnitude of `parameter` is at most 2 to this power.
unsigned RangeChecker::getBits(const std::string &parameter) const {
  auto narrow = terms.narrowWidths.find(parameter);
  if (narrow != terms.narrowWidths.end())
    return narrow->second - 1;
  if (terms.indexWidth != 64 || !old.symbols.count(parameter) ||
      terms.hugeSymbols.count(parameter))
    return std::max(terms.indexWidth, terms.readsIntegers ? 64U : 0U) - 1;
  return sizes.count(parameter) ? kLengthBits : kSymbolBits;
}

double RangeChecker::getMagnitude(const isl::aff &value, const Site *site) {
  const poly::IslContext &context = before.context;
  auto toDouble = [](const isl::val &number) {
    return std::abs(isl_val_get_d(number.get()));
  };
  auto getFactor = [&](isl_dim_type type, int dim) {
    return toDouble(
        context.manage(isl_aff_get_coefficient_val(value.get(), type, dim)));
  };
  double sum = toDouble(value.constant_val());
  for (int dim = 0; dim < isl_aff_dim(value.get(), isl_dim_param); ++dim) {
    double factor = getFactor(isl_dim_param, dim);
    if (factor == 0)
      continue;
    std::string name = isl_aff_get_dim_name(value.get(), isl_dim_param, dim);
    double magnitude = std::ldexp(1, static_cast<int>(getBits(name)));
    if (auto loose = terms.candidates.find(name);
        loose != terms.candidates.end()) {
      double largest = 0;
      for (const isl::pw_aff &candidate : loose->second)
        largest = std::max(largest, getMagnitude(candidate, site));
      magnitude = std::min(magnitude, largest);
    }
    sum += factor * magnitude;
  }
  for (int dim = 0; dim < isl_aff_dim(value.get(), isl_dim_in); ++dim)
    sum +=
        getFactor(isl_dim_in, dim) * counterMagnitudes.lookup(site->loops[dim]);
  for (int dim = 0; dim < isl_aff_dim(value.get(), isl_dim_div); ++dim)
    if (double factor = getFactor(isl_dim_div, dim); factor != 0)
      sum += factor *
             (1 + getMagnitude(
                      context.manage(isl_aff_get_div(value.get(), dim)), site));
  return sum;
}

/// A quick bound on `value` at `site`, which spares most demands a solver.
double RangeChecker::getMagnitude(const isl::pw_aff &value, const Site *site) {
  double largest = 0;
  value.foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
    largest = std::max(largest, getMagnitude(piece.at(0), site));
  });
  return largest;
}

isl::set RangeChecker::assumeRanges(isl::set set) const {
  const poly::IslContext &context = before.context;
  for (int dim = 0; dim < isl_set_dim(set.get(), isl_dim_param); ++dim) {
    unsigned bits =
        getBits(isl_set_get_dim_name(set.get(), isl_dim_param, dim));
    isl::val limit = isl::val(context.get(), bits).pow2();
    // An assumed range is symmetric, so that a symbol can be negated.
    bool isAssumed = bits == kSymbolBits || bits == kLengthBits;
    isl::val least = limit.neg().add(isAssumed ? 1 : 0), most = limit.sub(1);
    set = context.manage(isl_set_upper_bound_val(
        isl_set_lower_bound_val(set.release(), isl_dim_param, dim,
                                least.release()),
        isl_dim_param, dim, most.release()));
  }
  return set;
}

/// The instances at which `value` is below `least`, or not below `limit`.
static isl::set findOutsideRange(const isl::pw_aff &value,
                                 const isl::set &instances,
                                 const isl::val &least, const isl::val &limit) {
  isl::pw_aff there = value.intersect_domain(instances);
  return there.lt_set(instances.pw_aff_on_domain(least))
      .unite(there.ge_set(instances.pw_aff_on_domain(limit)));
}

/// The instances at which `demand` fails, for parameters in their ranges.
isl::set RangeChecker::findFailures(const Demand &demand) {
  // The margin is for the rounding of the magnitude.
  if (!demand.isUnsigned &&
      getMagnitude(demand.value, demand.site) <
          std::ldexp(0.999, static_cast<int>(demand.width) - 1))
    return isl::set::empty(demand.instances.space());
  isl::val limit = isl::val(before.context.get(), demand.width - 1).pow2();
  return assumeRanges(findOutsideRange(
      demand.value, demand.instances,
      demand.isUnsigned ? isl::val::zero(limit.ctx()) : limit.neg(), limit));
}

/// The parameters for which the original overflows, or has too long a loop.
const std::vector<isl::set> &RangeChecker::getExcludedSizes() {
  if (excludedSizes)
    return *excludedSizes;
  std::vector<isl::set> result;
  auto exclude = [&](const isl::set &instances) {
    if (!instances.is_empty())
      result.push_back(poly::coalesced(instances.params()));
  };
  isl::val limit = isl::val(before.context.get(), kLengthBits).pow2();
  for (const LiftedLoop &loop : before.loops) {
    isl::pw_aff lower = loop.lower.front(), upper = loop.upper.front();
    for (const isl::pw_aff &bound : llvm::drop_begin(loop.lower))
      lower = lower.max(bound);
    for (const isl::pw_aff &bound : llvm::drop_begin(loop.upper))
      upper = upper.min(bound);
    isl::pw_aff length = upper.sub(lower);
    isl::set entries =
        isInvariant(length)
            ? before.reader.getUniverse(loop.body->getDepth())
            : before.context.manage(isl_set_add_dims(
                  before.getSite(loop.op).domain.copy(), isl_dim_set, 1));
    exclude(
        assumeRanges(findOutsideRange(length, entries, limit.neg(), limit)));
  }
  for (const Demand &demand : old.ranges)
    if (demand.failure == Demand::Failure::Undefined)
      exclude(findFailures(demand));
  return excludedSizes.emplace(std::move(result));
}

/// The parameters for which `demand` fails though the original is defined.
std::optional<isl::set> RangeChecker::findViolation(const Demand &demand) {
  isl::set failures = findFailures(demand);
  if (failures.is_empty())
    return std::nullopt;
  failures = failures.params();
  // A later minimum may be taken of an earlier one.
  for (const auto &[name, candidates] : llvm::reverse(terms.candidates)) {
    if (isl_set_find_dim_by_name(failures.get(), isl_dim_param, name.c_str()) <
        0)
      continue;
    isl::pw_aff loose =
        before.reader.getUniverse(0).param_pw_aff_on_domain(name);
    isl::set attained = isl::set::empty(failures.space());
    for (const isl::pw_aff &candidate : candidates)
      attained = attained.unite(loose.eq_set(candidate).params());
    failures = poly::coalesced(assumeRanges(failures.intersect(attained)));
  }
  for (const isl::set &excluded : getExcludedSizes())
    if (!failures.is_empty())
      failures = poly::coalesced(
          assumeRanges(before.context.manage(isl_set_align_params(
                           failures.release(), excluded.space().release())))
              .subtract(excluded));
  return failures.is_empty() ? std::nullopt : std::optional(failures);
}

// If the original surely uses a parameter, it is no poison.
std::optional<Obstacle> RangeChecker::checkPoison() {
  std::optional<Obstacle> obstacle;
  for (const PoisonUse &use : now.poisonUses) {
    isl::set unproved = use.instances.params();
    for (const PoisonUse &earlier : old.poisonUses)
      if (earlier.term == use.term && earlier.isFatal)
        unproved = unproved.subtract(earlier.instances.params());
    if (unproved.is_empty())
      continue;
    // Unread, it makes its loop or branch an operation that must be unchanged.
    terms.bannedTerms.insert(use.term);
    obstacle = Obstacle{quoteName(use.op) + " may be steered by poison",
                        nullptr, use.op, unproved};
  }
  return obstacle;
}

/// Whether the operation has a meaning without its reading.
static bool canStayUnread(const Demand &demand) {
  return demand.isUnsigned || isInDialect(demand.op, "arith");
}

void RangeChecker::checkOverflow() {
  for (const Demand &demand : now.ranges)
    if (!canStayUnread(demand))
      if (std::optional<isl::set> violation = findViolation(demand))
        throw Obstacle{quoteName(demand.op) +
                           " may overflow where the original does not",
                       nullptr, demand.op, violation};
}

std::optional<Obstacle> RangeChecker::findUnreadable() {
  std::optional<Obstacle> obstacle;
  for (Program *program : {&after, &before}) {
    bool isOld = program == &before;
    for (const Demand &demand : (isOld ? old : now).ranges) {
      if (!canStayUnread(demand) ||
          (isOld && demand.failure != Demand::Failure::Wraps))
        continue;
      std::optional<isl::set> violation = findViolation(demand);
      if (!violation)
        continue;
      Obstacle found{
          quoteName(demand.op) +
              (demand.isUnsigned ? " may take a negative number as unsigned"
                                 : " may overflow"),
          isOld ? demand.op : nullptr, isOld ? nullptr : demand.op, violation};
      program->reader.markOpaque(demand.op);
      if (!obstacle)
        obstacle = found;
    }
  }
  return obstacle ? obstacle : checkPoison();
}

bool RangeChecker::isExact(Program &program, Value value,
                           const isl::set &instances) {
  bool isOld = &program == &before;
  Demands demands = collectDemands(program, terms, value, instances);
  auto isUsedByOriginal = [&](const PoisonUse &use) {
    return llvm::any_of(old.poisonUses, [&](const PoisonUse &earlier) {
      return earlier.term == use.term && earlier.isFatal &&
             use.instances.params().is_subset(earlier.instances.params());
    });
  };
  return (isOld || llvm::all_of(demands.poisonUses, isUsedByOriginal)) &&
         llvm::none_of(demands.ranges, [&](const Demand &demand) {
           return (!isOld || demand.failure == Demand::Failure::Wraps) &&
                  findViolation(demand);
         });
}
