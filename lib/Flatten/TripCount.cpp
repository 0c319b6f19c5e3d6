#include "Flatten/TripCount.h"

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "Flatten/FlatBody.h"
#include "polyhedral/Cost/Count.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// About how many expressions the count of a total may evaluate.
static constexpr int64_t kMaxTotalEvaluations = 60'000;

namespace {

class TripCounter {
public:
  TripCounter(const LoopTree &tree, Operation *scope)
      : tree(tree),
        reader(tree.getLevels().front(), scope, IndexReader::Purpose::Raise),
        limit(int64_t(Interval::ofWidth(getIndexWidth(scope)).greatest)) {}

  TripCount run() {
    std::vector<poly::Node> roots;
    int64_t most = visit(tree.getLevels().front(), roots);
    result.isPolynomial = isRectangular && most < limit;
    if (!isConstant)
      return std::move(result);
    // An empty inner loop takes a trip too.
    if (std::optional<poly::Counts> counts =
            poly::countExactly(roots.front(), kMaxTotalEvaluations))
      if (int64_t total = add(counts->iterations, counts->emptyRuns);
          total < limit)
        result.total = total;
    return std::move(result);
  }

private:
  int64_t add(int64_t a, int64_t b) const {
    return std::min(llvm::checkedAdd(a, b).value_or(limit), limit);
  }
  int64_t multiply(int64_t a, int64_t b) const {
    return std::min(llvm::checkedMul(a, b).value_or(limit), limit);
  }

  /// The range of the upper bound less the lower one.
  Interval findSpan(const poly::Loop &range) const try {
    Interval span{limit, limit};
    for (const Expr &upper : range.upper)
      for (const Expr &lower : range.lower)
        span = span.min(reader.getRanges().of(upper - lower));
    return span;
  } catch (const poly::Overflow &) {
    return {0, limit};
  }

  /// Returns a limit on the trips of one run of `member`.
  int64_t visit(Operation *member, std::vector<poly::Node> &siblings) {
    auto loop = dyn_cast<scf::ForOp>(member);
    if (!loop) {
      isConstant = isRectangular = false;
      return visitChildren(member, siblings);
    }
    bool isUnsigned = comparesUnsigned(loop);
    Expr step = reader.read(loop.getStep(), isUnsigned);
    bool hasStep = step.isConstant() && step.constant() > 0;
    poly::Loop range{
        reader.readBound(loop.getLowerBound(), BoundSide::Lower, isUnsigned),
        reader.readBound(loop.getUpperBound(), BoundSide::Upper, isUnsigned),
        hasStep ? step.constant() : 1};
    Interval span = findSpan(range);
    if (span.least > 0)
      result.neverEmpty.insert(loop);

    isConstant &= hasStep;
    for (const auto *side : {&range.lower, &range.upper})
      for (const Expr &bound : *side)
        bound.forEachVariable([&](const Expr::Term &term) {
          isConstant &= term.kind == Expr::Kind::Loop;
        });
    isRectangular &= step == 1 && !isUnsigned &&
                     llvm::all_of(loop->getOperands().take_front(2),
                                  [&](Value bound) { return isKnown(bound); });

    reader.enter(loop.getInductionVar(), range, isUnsigned);
    siblings.emplace_back(std::move(range), std::vector<poly::Node>());
    int64_t inside = visitChildren(loop, siblings.back().children);
    reader.leave();
    return multiply(int64_t(span.max({1, 1}).greatest), inside);
  }

  /// Whether `bound` can be had before the flat loop, as an `index`.
  bool isKnown(Value bound) {
    return reader.isInvariant(bound) && !mayBePoison(bound) &&
           (bound.getType().isIndex() ||
            Interval::ofWidth(bound.getType().getIntOrFloatBitWidth())
                    .greatest < limit);
  }

  int64_t visitChildren(Operation *member, std::vector<poly::Node> &children) {
    int64_t most = 0;
    for (Region &region : member->getRegions())
      for (Operation &op : region.getOps())
        if (tree.isMember(&op))
          most = add(most, visit(&op, children));
    return std::max<int64_t>(most, 1);
  }

  const LoopTree &tree;
  IndexReader reader;
  /// The greatest `index`, at which sums and products saturate.
  int64_t limit;
  TripCount result;
  bool isConstant = true, isRectangular = true;
};

} // namespace

TripCount polyperfect::countTrips(const LoopTree &tree, Operation *scope) {
  return TripCounter(tree, scope).run();
}

static Value buildTrips(scf::ForOp loop, const LoopTree &tree, FlatBody &body) {
  auto asIndex = [&](Value bound) -> Value {
    bound = body.get(bound);
    return bound.getType().isIndex()
               ? bound
               : body.build<arith::IndexCastOp>(
                     {bound}, IndexType::get(loop.getContext()));
  };
  Value lower = asIndex(loop.getLowerBound());
  Value upper = asIndex(loop.getUpperBound());
  Value trips = body.build<arith::SubIOp>(
      {body.build<arith::MaxSIOp>({upper, lower}), lower});
  Value inside;
  for (auto child : loop.getOps<scf::ForOp>())
    if (tree.isMember(child)) {
      Value own =
          body.build<arith::MaxSIOp>({buildTrips(child, tree, body),
                                      body.getConstant(trips.getType(), 1)});
      inside = inside ? body.build<arith::AddIOp>({inside, own}) : own;
    }
  return inside ? body.build<arith::MulIOp>({trips, inside}) : trips;
}

Value polyperfect::buildTotal(const LoopTree &tree, FlatBody &body) {
  return buildTrips(cast<scf::ForOp>(tree.getLevels().front()), tree, body);
}
