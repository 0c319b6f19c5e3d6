#include "Flatten/TripCount.h"

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "Flatten/FlatBody.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// The loops that are entered in order to count a total, at most.
static constexpr int64_t kMaxCountingSteps = 20'000;

namespace {

struct CountedLoop {
  poly::Loop range;
  std::vector<CountedLoop> children;
  /// Whether a bound inside it uses its counter.
  bool shapesChildren = false;
};

class TripCounter {
public:
  TripCounter(const LoopTree &tree, Operation *scope)
      : tree(tree),
        reader(tree.getLevels().front(), scope, IndexReader::Purpose::Raise),
        limit(int64_t(Interval::ofWidth(getIndexWidth(scope)).greatest)) {}

  TripCount run() {
    std::vector<CountedLoop> roots;
    int64_t most = visit(tree.getLevels().front(), roots);
    result.isPolynomial = isRectangular && most < limit;
    if (isConstant)
      result.total = count(roots.front(), /*isRoot=*/true);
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
  int64_t visit(Operation *member, std::vector<CountedLoop> &siblings) {
    auto loop = dyn_cast<scf::ForOp>(member);
    if (!loop) {
      isConstant = isRectangular = false;
      return visitChildren(member, siblings);
    }
    bool isUnsigned = comparesUnsigned(loop);
    Expr step = reader.read(loop.getStep(), isUnsigned);
    bool hasStep = step.isConstant() && step.constant() > 0;
    CountedLoop counted{
        {reader.readBound(loop.getLowerBound(), BoundSide::Lower, isUnsigned),
         reader.readBound(loop.getUpperBound(), BoundSide::Upper, isUnsigned),
         hasStep ? step.constant() : 1},
        {}};
    Interval span = findSpan(counted.range);
    if (span.least > 0)
      result.neverEmpty.insert(loop);

    isConstant &= hasStep;
    for (const auto *side : {&counted.range.lower, &counted.range.upper})
      for (const Expr &bound : *side)
        bound.forEachVariable([&](const Expr::Term &term) {
          if (term.kind == Expr::Kind::Loop)
            around[term.number]->shapesChildren = true;
          else
            isConstant = false;
        });
    isRectangular &= step == 1 && !isUnsigned &&
                     llvm::all_of(loop->getOperands().take_front(2),
                                  [&](Value bound) { return isKnown(bound); });

    reader.enter(loop.getInductionVar(), counted.range, isUnsigned);
    around.push_back(&counted);
    int64_t inside = visitChildren(loop, counted.children);
    around.pop_back();
    reader.leave();
    siblings.push_back(std::move(counted));
    return multiply(int64_t(span.max({1, 1}).greatest), inside);
  }

  /// Whether `bound` can be had before the flat loop, as an `index`.
  bool isKnown(Value bound) {
    return reader.isInvariant(bound) && !mayBePoison(bound) &&
           (bound.getType().isIndex() ||
            Interval::ofWidth(bound.getType().getIntOrFloatBitWidth())
                    .greatest < limit);
  }

  int64_t visitChildren(Operation *member, std::vector<CountedLoop> &children) {
    int64_t most = 0;
    for (Region &region : member->getRegions())
      for (Operation &op : region.getOps())
        if (tree.isMember(&op))
          most = add(most, visit(&op, children));
    return std::max<int64_t>(most, 1);
  }

  /// Nothing if counting takes too long, or the total does not fit.
  std::optional<int64_t> count(const CountedLoop &loop, bool isRoot) try {
    int64_t lower = INT64_MIN, upper = INT64_MAX;
    for (const Expr &bound : loop.range.lower)
      lower = std::max(lower, bound.evaluate(counters, {}));
    for (const Expr &bound : loop.range.upper)
      upper = std::min(upper, bound.evaluate(counters, {}));
    std::optional<int64_t> span = llvm::checkedSub(upper, lower);
    if (!span || ++numSteps > kMaxCountingSteps)
      return std::nullopt;
    if (*span <= 0)
      return isRoot ? 0 : 1;
    int64_t iterations = (*span - 1) / loop.range.step + 1, total = 0;
    for (int64_t k = 0; k < (loop.shapesChildren ? iterations : 1); ++k) {
      counters.push_back(lower + k * loop.range.step);
      total = add(total, loop.children.empty());
      for (const CountedLoop &child : loop.children) {
        std::optional<int64_t> own = count(child, /*isRoot=*/false);
        if (!own)
          return std::nullopt;
        total = add(total, *own);
      }
      counters.pop_back();
    }
    total = multiply(total, loop.shapesChildren ? 1 : iterations);
    return total < limit ? std::optional(total) : std::nullopt;
  } catch (const poly::Overflow &) {
    return std::nullopt;
  }

  const LoopTree &tree;
  IndexReader reader;
  /// The greatest `index`, at which sums and products saturate.
  int64_t limit;
  TripCount result;
  bool isConstant = true, isRectangular = true;
  SmallVector<CountedLoop *> around;
  std::vector<int64_t> counters;
  int64_t numSteps = 0;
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
