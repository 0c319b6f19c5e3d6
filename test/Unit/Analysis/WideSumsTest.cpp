// The code for sums that an index might not hold, run at the ends of the range.
#include "Build/WideSums.h"

#include "Compatibility.h"
#include "polyhedral/Ranges/Fit.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <gtest/gtest.h>

#include <random>

using namespace mlir;
using namespace polyperfect;
using poly::Expr;
using poly::Interval;
using End = poly::Interval::End;

static constexpr unsigned kNumInputs = 3;

static End computeExactly(const Expr &expr, ArrayRef<End> values) {
  End sum = expr.constant();
  for (const Expr::Term &term : expr.terms()) {
    if (term.isVariable()) {
      sum += term.coefficient * values[term.number];
      continue;
    }
    End dividend = computeExactly(*term.dividend, values);
    End rest = (dividend % term.number + term.number) % term.number;
    sum +=
        term.coefficient *
        (term.kind == Expr::Kind::Mod ? rest : (dividend - rest) / term.number);
  }
  return sum;
}

/// Folds all of `block`, whose leaves are constants, and returns `value`.
static int64_t foldTo(Value value, Block &block) {
  DenseMap<Value, Attribute> known;
  for (Operation &op : block) {
    auto operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return known.lookup(operand); });
    SmallVector<OpFoldResult> results;
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
      SmallVector<Attribute> folded;
      EXPECT_TRUE(
          succeeded(apply.getAffineMap().constantFold(operands, folded)));
      results.assign(folded.begin(), folded.end());
    } else {
      // A folder may first rewrite the operation in place.
      while (results.empty() && succeeded(op.fold(operands, results)))
        operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
          return known.lookup(operand);
        });
    }
    if (results.empty())
      return ADD_FAILURE() << op.getName().getStringRef().str(), 0;
    auto same = dyn_cast<Value>(results[0]);
    known[op.getResult(0)] =
        same ? known.lookup(same) : cast<Attribute>(results[0]);
  }
  return cast<IntegerAttr>(known.lookup(value)).getInt();
}

TEST(WideSums, AreExactAtTheEndsOfTheRange) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<affine::AffineDialect, arith::ArithDialect>();
  // NOLINTNEXTLINE(bugprone-random-generator-seed): A failure must repeat.
  std::mt19937 random(0);
  auto pick = [&](std::initializer_list<int64_t> all) {
    return all.begin()[random() % all.size()];
  };
  auto drawSum = [&](unsigned numParameters) {
    Expr sum = pick({0, 0, 1, -1, 7, -100});
    for (unsigned count = 1 + random() % 3; count > 0; --count) {
      Expr atom = Expr::parameter(random() % numParameters);
      if (random() % 6 == 0)
        sum = random() % 3 ? (sum + atom).floorDiv(pick({2, 3, 32}))
                           : (sum - atom).mod(pick({2, 5}));
      else
        sum = sum + atom * pick({1, 1, 1, -1, -1, -1, 2, -3});
    }
    return sum;
  };
  for (unsigned round = 0; round < 6000 && !HasFailure(); ++round) {
    poly::Scop scop;
    scop.numParameters = kNumInputs;
    poly::Parameters parameters(kNumInputs);
    std::vector<Expr> both = {drawSum(kNumInputs), drawSum(kNumInputs)};
    if (round % 3 == 0)
      round % 2 ? parameters.maximum(both) : parameters.minimum(both);
    else if (round % 3 == 1)
      parameters.name(both[0]);
    std::vector<Interval> intervals = fitParameters(parameters, scop);
    poly::Ranges ranges([&](unsigned k) { return intervals[k]; }, 64);

    std::vector<End> values;
    for (unsigned k = 0; k < kNumInputs; ++k) {
      int64_t near = pick({0, 0, 1, 2, 9});
      values.push_back(pick({near, -near, INT64_MAX - near, INT64_MIN + near,
                             INT64_MAX / 2 + near, INT64_MIN / 2 - near}));
    }
    for (unsigned k = kNumInputs; k < parameters.size(); ++k) {
      const auto &[isMaximum, operands, isWide] = *parameters.getDefinition(k);
      End first = computeExactly(operands.front(), values),
          last = computeExactly(operands.back(), values);
      values.push_back(isMaximum ? std::max(first, last)
                                 : std::min(first, last));
    }

    Block block;
    OpBuilder builder(&context);
    builder.setInsertionPointToEnd(&block);
    Location location = builder.getUnknownLoc();
    auto getParameter = [&](unsigned k) -> Value {
      return create<arith::ConstantIndexOp>(builder, location,
                                            int64_t(values[k]));
    };
    WideSums::Definitions derived{parameters, {}};
    WideSums sums(builder, location, ranges, getParameter, &derived);
    Expr expr = drawSum(parameters.size());
    Interval range{pick({0, 0, -1, -10, 3, -poly::kMaxIterations}),
                   pick({3, 5, 100, poly::kMaxIterations, INT64_MAX})};
    if (round % 7 == 0)
      range = Interval::ofWidth(64, /*isUnsigned=*/true);
    Value clamped = sums.clamp(expr, range);
    EXPECT_EQ(foldTo(clamped, block),
              int64_t(std::clamp(computeExactly(expr, values), range.least,
                                 range.greatest)))
        << "round " << round << ": " << expr.str();
    if (parameters.size() > kNumInputs) {
      EXPECT_EQ(foldTo(sums.define(kNumInputs), block), int64_t(values.back()))
          << "round " << round;
    }
  }
}
