#include "Validate/Lift/Sizes.h"

#include "polyhedral/Assumption.h"
#include "polyhedral/Isl/Coalesce.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <isl/constraint.h>

#include <memory>
#include <sstream>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

isl::set validate::parseSizes(const poly::IslContext &context,
                              const std::string &text) {
  return text.empty() ? isl::set::universe(isl::space::unit(context.get()))
                      : isl::set(context.get(), text);
}

std::string validate::printSizes(const isl::set &sizes) {
  if (isl_set_plain_is_universe(sizes.get()) == isl_bool_true)
    return "";
  std::ostringstream text;
  text << sizes;
  return text.str();
}

unsigned validate::getSizePosition(const isl::set &sizes, unsigned dim) {
  return poly::findNamedArguments(
             isl_set_get_dim_name(sizes.get(), isl_dim_param, dim))
      .at(0);
}

static unsigned countSizes(const isl::set &sizes) {
  return isl_set_dim(sizes.get(), isl_dim_param);
}

isl::set validate::boundSize(const poly::IslContext &context, unsigned position,
                             isl::val least, isl::val most) {
  isl_set *set =
      isl::set::universe(isl::space::unit(context.get())
                             .add_param(poly::nameArgument(position)))
          .release();
  if (!least.is_null())
    set = isl_set_lower_bound_val(set, isl_dim_param, 0, least.release());
  if (!most.is_null())
    set = isl_set_upper_bound_val(set, isl_dim_param, 0, most.release());
  return context.manage(set);
}

isl::set validate::getTypeRanges(const poly::IslContext &context,
                                 const isl::set &sizes,
                                 FunctionOpInterface function,
                                 unsigned indexWidth) {
  isl::set ranges = isl::set::universe(sizes.space());
  for (unsigned dim = 0; dim < countSizes(sizes); ++dim) {
    unsigned position = getSizePosition(sizes, dim);
    Type type = function.getArgumentTypes()[position];
    if (!isSizeType(type))
      continue;
    unsigned width = type.isIndex() ? indexWidth : type.getIntOrFloatBitWidth();
    isl::val limit = isl::val(context.get(), width - 1).pow2();
    ranges = ranges.intersect(
        type.isUnsignedInteger()
            ? boundSize(context, position, limit.mul(0), limit.mul(2).sub(1))
            : boundSize(context, position, limit.neg(), limit.sub(1)));
  }
  return ranges;
}

/// `piece` without each constraint that it can lose and still lie in `sizes`.
static isl::set widenWithin(const poly::IslContext &context,
                            const isl::basic_set &piece, const isl::set &sizes,
                            const isl::set &known) {
  std::vector<isl::set> parts;
  // An equality is two inequalities, of which one may be enough.
  std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)>
      list(isl_basic_set_get_constraint_list(piece.get()),
           isl_constraint_list_free);
  for (int next = 0; next < isl_constraint_list_size(list.get()); ++next) {
    isl_constraint *constraint = isl_constraint_list_get_at(list.get(), next);
    bool isEquality = isl_constraint_is_equality(constraint) == isl_bool_true;
    isl_aff *raw = isl_constraint_get_aff(constraint);
    isl_constraint_free(constraint);
    isl::aff side = context.manage(raw);
    parts.push_back(side.ge_set(side.scale(0)).params());
    if (isEquality)
      parts.push_back(side.le_set(side.scale(0)).params());
  }
  if (!list)
    isl::exception::throw_last_error(context.get());
  isl::set kept = isl::set::universe(sizes.space());
  for (size_t next = 0; next < parts.size(); ++next) {
    isl::set others = kept.intersect(known);
    for (const isl::set &later : llvm::drop_begin(parts, next + 1))
      others = others.intersect(later);
    if (!others.is_subset(sizes))
      kept = kept.intersect(parts[next]);
  }
  return kept.detect_equalities();
}

/// isl writes `n >= 1` as `n > 0`.
static std::string spellPiece(const isl::set &piece) {
  std::string whole = printSizes(piece);
  std::string text = StringRef(whole).split(':').second.rsplit('}').first.str();
  for (auto [pattern, replacement] :
       {std::pair(" > 0 ", " >= 1 "), std::pair(" 0 < ", " 1 <= ")})
    for (llvm::Regex strict(pattern); strict.match(text);)
      text = strict.sub(replacement, text);
  return StringRef(text).trim().str();
}

std::string validate::describeSizes(const poly::IslContext &context,
                                    const isl::set &sizes,
                                    const isl::set &known) {
  std::vector<isl::set> pieces;
  isl::set explicitSizes =
      context.manage(isl_set_compute_divs(poly::coalesced(sizes).release()));
  explicitSizes.foreach_basic_set([&](const isl::basic_set &piece) {
    pieces.push_back(widenWithin(context, piece, explicitSizes, known));
  });
  for (size_t dropped = pieces.size(); dropped-- > 0;) {
    isl::set rest = pieces[dropped].intersect(known);
    for (size_t other = 0; other < pieces.size(); ++other)
      if (other != dropped)
        rest = rest.subtract(pieces[other]);
    if (rest.is_empty())
      pieces.erase(pieces.begin() + static_cast<ptrdiff_t>(dropped));
  }
  SmallVector<std::string> texts;
  for (const isl::set &piece : pieces) {
    std::string text = spellPiece(piece);
    bool isLong = pieces.size() > 1 && StringRef(text).contains(" and ");
    texts.push_back(isLong ? "(" + text + ")" : text);
  }
  llvm::sort(texts);
  return llvm::join(texts, " or ");
}

SizeFilter::SizeFilter(const std::string &sizes, FunctionOpInterface function,
                       unsigned indexWidth, uint64_t maxOperations)
    : context(maxOperations) {
  if (sizes.empty())
    return;
  isReadable = context.withinBudget([&] {
    isl::set set = parseSizes(context, sizes);
    set = set.intersect(getTypeRanges(context, set, function, indexWidth));
    for (unsigned dim = 0; dim < countSizes(set); ++dim)
      set = set.intersect(boundSize(context, getSizePosition(set, dim),
                                    isl::val(context.get(), INT64_MIN),
                                    isl::val(context.get(), INT64_MAX)));
    allowed = set;
  });
}

// Each argument in turn keeps its value if it can. Otherwise it goes as far
// into its range as it was from 0, so that different trials stay different.
bool SizeFilter::moveInside(Integers &integers) const {
  if (!allowed)
    return isReadable;
  bool isFound = false;
  context.withinBudget([&] {
    isl::set rest = *allowed;
    if (rest.is_empty())
      return;
    for (unsigned dim = 0; dim < countSizes(*allowed); ++dim) {
      unsigned position = getSizePosition(*allowed, dim);
      auto findNearest = [&](const isl::val &wanted) {
        isl::pw_aff size =
            rest.param_pw_aff_on_domain(poly::nameArgument(position));
        isl::set above = boundSize(context, position, wanted, {});
        return rest.is_disjoint(above)
                   ? isl::multi_pw_aff(size).max_multi_val().at(0)
                   : isl::multi_pw_aff(size.intersect_params(above))
                         .min_multi_val()
                         .at(0);
      };
      isl::val wanted(context.get(), integers[position]),
          value = findNearest(wanted);
      if (!value.eq(wanted) && wanted.is_pos() && wanted.lt(value))
        value = findNearest(value.add(wanted));
      integers[position] = value.num_si();
      rest = rest.intersect(boundSize(context, position, value, value));
    }
    isFound = true;
  });
  return isFound;
}

bool SizeFilter::contains(const Integers &integers) const {
  if (!allowed)
    return isReadable;
  bool isInside = false;
  context.withinBudget([&] {
    isl::set point = *allowed;
    for (auto [position, value] : integers)
      point = point.intersect(boundSize(context, position,
                                        isl::val(context.get(), value),
                                        isl::val(context.get(), value)));
    isInside = !point.is_empty();
  });
  return isInside;
}
