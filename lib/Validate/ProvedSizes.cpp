#include "Validate/ProvedSizes.h"

#include "Validate/Interpret/Refutation.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Sizes.h"
#include "polyhedral/Isl/Coalesce.h"

#include <array>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// How many proofs each of the two searches may try.
static constexpr unsigned kMaxSizeProofs = 10;
static constexpr unsigned kMaxSizePieces = 12;
static constexpr std::array<int64_t, 8> kLeastSizes = {0, 1, 2,  3,
                                                       4, 8, 16, 32};
/// A guess gets one part in so many of the steps of a refutation.
static constexpr uint64_t kStepsPerGuess = 16;

namespace {

class SizeSearch {
public:
  SizeSearch(FunctionOpInterface before, FunctionOpInterface after,
             Prover prove, ProofResult failure,
             const ValidationOptions &options)
      : context(options.maxOperations), before(before), after(after),
        prove(prove), latest(std::move(failure)),
        arguments(latest.sizeArguments), options(options) {}

  std::optional<ProvedSizes> run();

  poly::IslContext context;

private:
  /// The least value of each argument; nothing for one that is free.
  using Least = std::vector<std::optional<int64_t>>;
  isl::set getAbove(const Least &least) const;
  isl::set getAbove(int64_t least) const {
    return getAbove(Least(arguments.size(), least));
  }
  ValidationOptions getOptions(const isl::set &sizes) const;
  bool isRefuted(const isl::set &sizes) const;
  bool isProved(const isl::set &sizes);
  void removeObstacles();
  void findLeastSizes();

  FunctionOpInterface before, after;
  Prover prove;
  ProofResult latest;
  const std::vector<unsigned> arguments;
  const ValidationOptions &options;
  isl::set assumed, proved;
  std::vector<isl::set> failures;
  std::vector<ArgumentBound> bounds;
  unsigned proofsLeft = 0;
};

isl::set SizeSearch::getAbove(const Least &least) const {
  isl::set sizes = assumed;
  for (auto [position, value] : llvm::zip(arguments, least))
    if (value)
      sizes = sizes.intersect(
          boundSize(context, position, isl::val(context.get(), *value), {}));
  return sizes;
}

ValidationOptions SizeSearch::getOptions(const isl::set &sizes) const {
  ValidationOptions own = options;
  own.sizes = printSizes(sizes);
  own.maxSteps /= kStepsPerGuess;
  return own;
}

bool SizeSearch::isRefuted(const isl::set &sizes) const {
  return isRefutable(before, after, getOptions(sizes));
}

bool SizeSearch::isProved(const isl::set &sizes) {
  if (sizes.is_subset(proved))
    return true;
  if (proofsLeft == 0 || latest.isOverBudget ||
      llvm::any_of(failures, [&](const isl::set &failed) {
        return failed.is_subset(sizes);
      }))
    return false;
  --proofsLeft;
  latest = prove(getOptions(sizes));
  if (latest.verdict.answer != Answer::Proved) {
    failures.push_back(sizes);
    return false;
  }
  proved = poly::coalesced(proved.unite(sizes));
  for (const ArgumentBound &bound : latest.verdict.bounds)
    addBound(bounds, bound);
  return true;
}

/// Takes away the sizes at which the proof stops, until it no longer does. The
/// result is exact if each obstacle is a fault.
void SizeSearch::removeObstacles() {
  proofsLeft = kMaxSizeProofs;
  for (isl::set rest = assumed; latest.failing;) {
    isl::set failing = parseSizes(context, *latest.failing);
    if (rest.is_disjoint(failing))
      return;
    rest = poly::coalesced(rest.subtract(failing));
    if (rest.n_basic_set() > kMaxSizePieces || rest.is_disjoint(getAbove(1)) ||
        isProved(rest))
      return;
  }
}

/// Finds a value above which all sizes are proved, and then lowers it for each.
void SizeSearch::findLeastSizes() {
  proofsLeft = kMaxSizeProofs;
  auto holds = [&](const isl::set &sizes) {
    return sizes.is_subset(proved) || (!isRefuted(sizes) && isProved(sizes));
  };
  // If the proof fails for the largest value, it does for all.
  const auto *start = llvm::find_if(
      kLeastSizes, [&](int64_t least) { return !isRefuted(getAbove(least)); });
  if (start == kLeastSizes.end() ||
      (!holds(getAbove(*start)) && !isProved(getAbove(kLeastSizes.back()))))
    return;
  while (start != kLeastSizes.end() && !holds(getAbove(*start)))
    ++start;
  if (start == kLeastSizes.end())
    return;
  Least least(arguments.size(), *start);
  for (std::optional<int64_t> &own : least) {
    own.reset();
    for (const auto *next = kLeastSizes.begin();
         own != *start && !holds(getAbove(least)); ++next)
      own = *next;
  }
}

std::optional<ProvedSizes> SizeSearch::run() {
  if (arguments.empty() || latest.isOverBudget)
    return std::nullopt;
  assumed = parseSizes(context, options.sizes);
  proved = isl::set::empty(assumed.space());
  isl::set defined = parseSizes(context, latest.defined);
  failures.push_back(assumed);
  removeObstacles();
  if (!getAbove(kLeastSizes.back()).is_subset(proved))
    findLeastSizes();
  // Where the original is undefined, a proof is no news.
  isl::set all = std::exchange(proved, isl::set::empty(proved.space()));
  all.foreach_basic_set([&](const isl::set &piece) {
    if (!piece.is_disjoint(defined))
      proved = proved.unite(piece);
  });
  isl::set known = assumed.intersect(
      getTypeRanges(context, proved, before, getWidthOfIndex(after)));
  if (proved.intersect(known).intersect(defined).is_disjoint(getAbove(1)))
    return std::nullopt;
  // The counterexample lies beyond the bounds, which then say all.
  if (known.is_subset(proved))
    return std::nullopt;
  return ProvedSizes{describeSizes(context, proved, known), bounds};
}

} // namespace

std::optional<ProvedSizes>
validate::findProvedSizes(FunctionOpInterface before, FunctionOpInterface after,
                          Prover prove, ProofResult failure,
                          const ValidationOptions &options) {
  SizeSearch search(before, after, prove, std::move(failure), options);
  std::optional<ProvedSizes> result;
  search.context.withinBudget([&] { result = search.run(); });
  return result;
}
