#include "Report/Tiles.h"

using namespace polyperfect;
using poly::Expr;

static constexpr int64_t kLargestTile = 1 << 20;

static int64_t getFactor(const Expr &bound, unsigned level) {
  for (const Expr::Term &term : bound.terms())
    if (term.kind == Expr::Kind::Loop && term.number == level)
      return std::abs(term.coefficient);
  return 0;
}

std::vector<int64_t> report::findTileSizes(const poly::Loops &loops) {
  std::vector<int64_t> sizes(loops.size());
  for (unsigned level = 0; level < loops.size(); ++level)
    for (unsigned inner = level + 1; inner < loops.size(); ++inner)
      for (const Expr &lower : loops[inner].lower)
        for (const Expr &upper : loops[inner].upper)
          if (int64_t factor = getFactor(lower, level),
              step = loops[level].step;
              factor == getFactor(upper, level) &&
              factor <= kLargestTile / step && factor * step > 1)
            sizes[level] = std::max(sizes[level], factor * step);
  return sizes;
}
