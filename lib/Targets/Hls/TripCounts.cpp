#include "Targets/Hls/TripCounts.h"

#include "Analysis/Effects.h"
#include "Analysis/EnclosingContext.h"
#include "Analysis/Facts.h"
#include "Analysis/HlsFacts.h"
#include "Model/LoopTree.h"
#include "polyhedral/Affine/Integers.h"

using namespace mlir;
using affine::AffineForOp;

namespace polyperfect::hls {

/// A greater limit is that of some integer type, and tells a reader nothing.
static constexpr int64_t kMaxTripsRecorded = 1 << 28;

/// An access that moves along a dimension in each iteration leaves it after
/// this many. `loop` is the last that `reader` has entered.
static int64_t findLimitByExtents(AffineForOp loop, IndexReader &reader) {
  unsigned level = reader.getRanges().getLoops().size() - 1;
  int64_t limit = INT64_MAX;
  for (Operation &op : *loop.getBody()) {
    std::optional<ElementAccess> access = asElementAccess(&op);
    auto subscripts =
        access ? reader.read(access->map, access->operands) : std::nullopt;
    if (!subscripts)
      continue;
    for (auto [subscript, extent] :
         llvm::zip(*subscripts,
                   cast<MemRefType>(access->memref.getType()).getShape()))
      if (extent > 0 && subscript.usesLoop(level) && !subscript.hasDivision())
        limit = std::min(limit, extent);
  }
  return limit;
}

static void recordFrom(AffineForOp loop, IndexReader &reader) {
  poly::Loop range = readRange(loop, reader);
  Interval trips{Interval::kNone, Interval::kNone};
  for (const poly::Expr &lower : range.lower)
    for (const poly::Expr &upper : range.upper)
      trips = trips.min(
          (reader.getRanges().of(lower - upper).floorDiv(range.step) * -1)
              .max({0, 0}));
  if (range.lower.empty() || range.upper.empty())
    trips.least = 0;
  reader.enter(loop.getInductionVar(), range);
  trips.greatest =
      std::min<Interval::End>(trips.greatest, findLimitByExtents(loop, reader));
  if (!loop.hasConstantBounds() && trips.least <= trips.greatest &&
      trips.greatest <= kMaxTripsRecorded)
    loop->setDiscardableAttr(
        kTripCount,
        DenseI64ArrayAttr::get(loop.getContext(), {int64_t(trips.least),
                                                   int64_t(trips.greatest)}));
  if (reader.getRanges().getLoops().size() < poly::kMaxDepth)
    for (Operation &op : *loop.getBody())
      for (AffineForOp inner : findRoots(&op))
        recordFrom(inner, reader);
  reader.leave();
}

void recordTripCounts(AffineForOp root, const NestRequest &request) try {
  IndexReader reader(root);
  Facts facts(reader.getAnchor(), request.facts);
  facts.inform(reader);
  recordFrom(root, reader);
} catch (const poly::Overflow &) {
  // The loops that are left get no limits.
  return;
}

} // namespace polyperfect::hls
