#include "Legality/Sizes.h"

#include "Analysis/Effects.h"
#include "Analysis/SizeNames.h"
#include "polyhedral/Isl/Coalesce.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"

#include <sstream>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::legality;

Sizes::Sizes(SinkingModel &model)
    : isl(model.getIsl()), exact(model.getExactParameters()),
      isSize(model.getNumAround(), false) {
  std::vector<std::string> names = nameSizes(model.getSymbols());
  poly::Renaming renaming = toRenaming(names);
  for (auto [symbol, name] : llvm::zip(model.getSymbols(), names)) {
    isSize.push_back(!symbol.value ||
                     !getComputedMap(symbol.value.getDefiningOp()));
    if (isSize.back())
      sizes.push_back({name, findArgument(symbol), symbol.value,
                       symbol.value
                           ? ""
                           : poly::renameWords(symbol.printTerm(), renaming)});
  }
}

isl::set Sizes::getPossible() const {
  return poly::coalesced(attach(isl.manage(isl_set_from_params(exact.copy()))));
}

isl::set Sizes::attach(const isl::set &iterations) const {
  isl::set known = iterations.intersect_params(exact);
  isl_set *set =
      isl_set_align_params(known.release(), isl_set_get_space(exact.get()));
  for (unsigned position = isSize.size(); position-- > 0;)
    if (!isSize[position])
      set = isl_set_project_out(set, isl_dim_param, position, 1);
  return isl.manage(
      isl_set_move_dims(set, isl_dim_set, 0, isl_dim_param, 0, sizes.size()));
}

isl::set Sizes::of(const isl::set &iterations) const {
  return poly::coalesced(attach(isl.manage(isl_set_project_out(
      iterations.copy(), isl_dim_set, 0, iterations.tuple_dim()))));
}

std::string Sizes::describe(const isl::set &set) const {
  if (set.tuple_dim() == sizes.size() &&
      isl::set::universe(set.space()).is_subset(set))
    return "all sizes";
  return print(set);
}

std::string Sizes::print(const isl::set &set) const {
  unsigned numCounters = set.tuple_dim() - sizes.size();
  isl::set explicitDivisions =
      isl.manage(isl_set_compute_divs(set.detect_equalities().release()));
  isl_set *named =
      isl_set_remove_redundancies(poly::coalesced(explicitDivisions).release());
  for (auto [position, size] : llvm::enumerate(sizes))
    named =
        isl_set_set_dim_name(named, isl_dim_set, position, size.name.c_str());
  named =
      isl_set_move_dims(named, isl_dim_param, 0, isl_dim_set, 0, sizes.size());
  for (unsigned level = 0; level < numCounters; ++level)
    named = isl_set_set_dim_name(named, isl_dim_set, level,
                                 ("i" + std::to_string(level)).c_str());
  if (numCounters == 0)
    named = isl_set_params(named);
  std::ostringstream text;
  text << isl.manage(isl_set_drop_unused_params(named));
  return text.str();
}

std::string Sizes::describe(ArrayRef<int64_t> point) const {
  SmallVector<std::string> settings;
  for (auto [size, value] : llvm::zip(sizes, point))
    settings.push_back(size.name + " = " + std::to_string(value));
  return llvm::join(settings, ", ");
}

std::vector<std::vector<int64_t>> Sizes::sample(const isl::set &set) const {
  std::vector<std::vector<int64_t>> points;
  auto add = [&](const isl::set &choices) {
    if (choices.is_empty())
      return;
    isl::multi_val values = choices.sample_point().multi_val();
    std::vector<int64_t> point;
    for (int position = 0; position < static_cast<int>(values.size());
         ++position) {
      isl::val value = values.at(position);
      if (value.abs().gt(INT64_MAX))
        return;
      point.push_back(value.num_si());
    }
    if (!llvm::is_contained(points, point))
      points.push_back(std::move(point));
  };
  static constexpr std::pair<int, int> kRanges[] = {
      {0, 3}, {2, 5}, {0, 8}, {-2, 12}, {-64, 64}};
  for (auto [least, greatest] : kRanges) {
    isl_set *box = set.copy();
    for (unsigned position = 0; position < sizes.size(); ++position)
      box = isl_set_upper_bound_si(
          isl_set_lower_bound_si(box, isl_dim_set, position, least),
          isl_dim_set, position, greatest);
    isl::set small = isl.manage(box);
    add(small.lexmin());
    add(small.lexmax());
  }
  if (points.empty())
    add(set);
  return points;
}

validate::Inputs Sizes::getInputs(ArrayRef<int64_t> point) const {
  validate::Inputs inputs;
  for (auto [size, value] : llvm::zip(sizes, point))
    if (size.argument)
      inputs.integers[*size.argument] = value;
    else if (size.value && size.value.getDefiningOp<memref::DimOp>())
      inputs.dynamicExtent = value;
  return inputs;
}
