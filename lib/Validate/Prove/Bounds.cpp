#include "Validate/Prove/Bounds.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// By the name of a parameter.
using Box = std::map<std::string, ArgumentBound>;

/// Leaves each wide argument `bits` bits and a sign.
static Box makeBox(const Terms &terms, unsigned bits) {
  Box box;
  for (const auto &[name, argument] : terms.arguments)
    if (argument.isWide)
      box[name] = {argument.position, argument.dimension,
                   argument.dimension ? INT64_MIN : llvm::minIntN(bits + 1),
                   llvm::maxIntN(bits + 1)};
  return box;
}

static isl::pw_aff getParameterOn(const isl::set &sizes,
                                  const std::string &name) {
  return isl::set::universe(sizes.space()).param_pw_aff_on_domain(name);
}

static isl::set keepWithin(isl::set sizes, const Box &box) {
  for (const auto &[name, bound] : box) {
    if (isl_set_find_dim_by_name(sizes.get(), isl_dim_param, name.c_str()) < 0)
      continue;
    isl::pw_aff value = getParameterOn(sizes, name);
    auto getConstant = [&](int64_t end) {
      return value.domain().pw_aff_on_domain(isl::val(sizes.ctx(), end));
    };
    sizes =
        sizes.intersect(value.ge_set(getConstant(bound.least))
                            .intersect(value.le_set(getConstant(bound.most))));
  }
  return sizes;
}

bool validate::areHuge(const isl::set &sizes, const Terms &terms) {
  return keepWithin(sizes, makeBox(terms, kOrdinaryBits)).is_empty();
}

// Takes the largest cube, drops the sides that it can do without, and pushes
// out the others as far as they go.
std::vector<ArgumentBound> validate::findBounds(ArrayRef<isl::set> sizes,
                                                const Terms &terms) {
  if (sizes.empty())
    return {};
  isl::set all = sizes.front();
  for (const isl::set &more : sizes.drop_front())
    all = all.unite(more);
  unsigned bits = 62;
  if (!keepWithin(all, makeBox(terms, bits)).is_empty())
    bits = *llvm::partition_point(
        llvm::seq(kOrdinaryBits, bits), [&](unsigned fewer) {
          return keepWithin(all, makeBox(terms, fewer + 1)).is_empty();
        });
  Box box = makeBox(terms, bits);
  for (bool pushes : {false, true}) {
    for (auto &[name, bound] : box) {
      for (auto [end, none] : {std::pair(&bound.least, INT64_MIN),
                               std::pair(&bound.most, INT64_MAX)}) {
        int64_t old = std::exchange(*end, none);
        isl::set beyond =
            old == none ? isl::set::empty(all.space()) : keepWithin(all, box);
        if (beyond.is_empty())
          continue;
        *end = old;
        if (!pushes)
          continue;
        isl::multi_pw_aff value =
            getParameterOn(beyond, name).intersect_domain(beyond);
        *end = (none < 0 ? value.max_multi_val().at(0).add(1)
                         : value.min_multi_val().at(0).sub(1))
                   .num_si();
      }
    }
  }
  std::vector<ArgumentBound> bounds;
  for (const auto &[name, bound] : box)
    addBound(bounds, bound);
  return bounds;
}
