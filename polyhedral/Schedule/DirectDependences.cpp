#include "polyhedral/Schedule/DirectDependences.h"

#include "polyhedral/Isl/Coalesce.h"

#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Subtraction takes exponential time in the pieces and their divisions.
static constexpr unsigned kMaxChainPieces = 32;

static bool hasDivisions(const isl::map &map) {
  bool found = false;
  map.foreach_basic_map([&](const isl::basic_map &piece) {
    found |= isl_basic_map_dim(piece.get(), isl_dim_div) > 0;
  });
  return found;
}

/// Takes from `pairs` those that `first` and then `second` give, unless that is
/// costly or makes it more complex.
static void removeChains(isl::map &pairs, const isl::map &first,
                         const isl::map &second) {
  if (first.n_basic_map() * second.n_basic_map() > kMaxChainPieces ||
      hasDivisions(first) || hasDivisions(second))
    return;
  isl::map chains = coalesced(first.apply_range(second));
  if (hasDivisions(chains))
    return;
  isl::map rest = coalesced(pairs.subtract(chains));
  if (rest.n_basic_map() <= pairs.n_basic_map())
    pairs = rest.detect_equalities();
}

isl::union_map poly::keepDirect(const IslContext &isl,
                                const std::vector<Dependence> &dependences) {
  std::map<std::pair<unsigned, unsigned>, isl::map> between;
  for (const Dependence &dependence : dependences) {
    auto [known, isNew] = between.emplace(
        std::pair(dependence.source, dependence.sink), dependence.pairs);
    if (!isNew)
      known->second = coalesced(known->second.unite(dependence.pairs));
  }
  // The order is finite and has no cycle, so each pair that is removed is a
  // path of pairs that stay.
  isl::union_map direct = isl::union_map::empty(isl.get());
  for (const auto &[statements, all] : between) {
    auto [source, sink] = statements;
    isl::map pairs = all;
    if (auto own = between.find({source, source}); own != between.end())
      removeChains(pairs, own->second, all);
    if (auto own = between.find({sink, sink});
        own != between.end() && sink != source)
      removeChains(pairs, all, own->second);
    direct = direct.unite(pairs);
  }
  return direct;
}
