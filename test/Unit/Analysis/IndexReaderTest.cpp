// What the reader makes of random arithmetic, against what it computes.
#include "Analysis/IndexReader.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <random>

using namespace mlir;
using namespace polyperfect;

static constexpr int64_t kTrips = 12;

/// A loop that computes on bytes, which soon wrap, from its counter and from
/// two arguments.
static std::string writeKernel(std::mt19937 &random) {
  auto pick = [&](auto... all) {
    return std::array{all...}[random() % sizeof...(all)];
  };
  std::string text = "func.func @f(%v0: i8, %v1: i8) {\n"
                     "affine.for %i = 0 to " +
                     std::to_string(kTrips) +
                     " {\n%v2 = arith.index_cast %i : index to i8\n";
  for (unsigned k = 3; k < 10; ++k) {
    unsigned a = k - 1 - random() % 2, b = random() % k;
    text += llvm::formatv("%c{0} = arith.constant {1} : i8\n", k,
                          pick(1, 2, 3, 4, 7, 25, 100, 127, -1, -3, -128));
    std::string other =
        random() % 2 ? "%c" + std::to_string(k) : "%v" + std::to_string(b);
    if (random() % 5 == 0)
      text += llvm::formatv("%t{0} = arith.cmpi {1}, %v{2}, {3} : i8\n"
                            "%v{0} = arith.select %t{0}, %v{2}, {3} : i8\n",
                            k, pick("slt", "sge", "ult", "ugt", "eq", "ne"), a,
                            other);
    else
      text +=
          llvm::formatv("%v{0} = arith.{1} %v{2}, {3} : i8\n", k,
                        pick("addi", "addi", "subi", "subi", "muli", "muli",
                             "shli", "andi", "minsi", "maxsi", "minui", "maxui",
                             "divsi", "divui", "remsi", "remui", "floordivsi",
                             "ceildivsi", "ceildivui", "shrsi", "shrui"),
                        a, other);
    text += llvm::formatv("%w{0} = arith.{1} %v{0} : i8 to index\n", k,
                          pick("index_cast", "index_castui"));
  }
  return text + "}\nreturn\n}\n";
}

namespace {

/// One iteration, run by MLIR's folders up to its first undefined operation.
class Iteration {
public:
  Iteration(affine::AffineForOp loop, int64_t counter, int8_t a, int8_t b)
      : counter(counter) {
    for (auto [value, number] :
         {std::pair<Value, int64_t>(loop.getInductionVar(), counter),
          {loop->getBlock()->getArgument(0), a},
          {loop->getBlock()->getArgument(1), b}})
      values[value] = IntegerAttr::get(value.getType(), number);
    for (Operation &op : loop.getBody()->without_terminator())
      if (!run(op))
        return;
  }

  bool has(Value value) const { return values.contains(value); }
  int64_t get(Value value, bool isUnsigned = false) const {
    APInt bits = values.lookup(value).getValue();
    return isUnsigned ? int64_t(bits.getZExtValue()) : bits.getSExtValue();
  }

  int64_t evaluate(const poly::Expr &expr, const IndexReader &reader) const {
    return expr
        .rewrite([&](poly::Expr::Kind kind, unsigned position) -> poly::Expr {
          if (kind == poly::Expr::Kind::Loop)
            return counter;
          const Symbol &symbol = reader.getParameter(position);
          return get(symbol.value, symbol.isUnsigned);
        })
        .constant();
  }

private:
  /// Some folders look past constant operands, so this folds a copy on its own.
  bool run(Operation &op) {
    Block block;
    OpBuilder builder = OpBuilder(op.getContext());
    builder.setInsertionPointToEnd(&block);
    Operation *copy = builder.clone(op);
    SmallVector<Attribute> operands;
    for (OpOperand &use : copy->getOpOperands()) {
      operands.push_back(values.lookup(use.get()));
      use.set(block.addArgument(use.get().getType(), op.getLoc()));
    }
    SmallVector<OpFoldResult> results;
    if (failed(copy->fold(operands, results)) || results.empty())
      return false;
    auto same = dyn_cast<Value>(results[0]);
    auto result = dyn_cast<IntegerAttr>(
        same ? operands[cast<BlockArgument>(same).getArgNumber()]
             : cast<Attribute>(results[0]));
    if (result)
      values[op.getResult(0)] = result;
    return result != nullptr;
  }

  int64_t counter;
  DenseMap<Value, IntegerAttr> values;
};

} // namespace

/// Returns how many of the readings of `value` are more than a parameter.
static unsigned checkValue(Value value, IndexReader &reader,
                           const Iteration &run) {
  auto at = [&](const poly::Expr &expr) { return run.evaluate(expr, reader); };
  if (value.getType().isInteger(1)) {
    bool outcome = run.get(value) != 0;
    BranchTest own = reader.readTest(value, outcome);
    BranchTest other = reader.readTest(value, !outcome);
    EXPECT_TRUE(own.condition.rewrite(at).isAlways());
    EXPECT_TRUE(!other.isExact || other.condition.rewrite(at).isNever());
    return other.isExact;
  }
  unsigned numRead = 0;
  for (bool isUnsigned : {false, !value.getType().isIndex()}) {
    int64_t actual = run.get(value, isUnsigned);
    poly::Expr read = reader.read(value, isUnsigned);
    EXPECT_EQ(at(read), actual);
    EXPECT_TRUE(reader.getRanges().of(read).contains({actual, actual}));
    numRead += read.depth() > 0;
    for (BoundSide side : {BoundSide::Lower, BoundSide::Upper}) {
      auto all =
          llvm::map_to_vector(reader.readBound(value, side, isUnsigned), at);
      llvm::sort(all);
      EXPECT_EQ(side == BoundSide::Lower ? all.back() : all.front(), actual);
    }
  }
  return numRead;
}

TEST(IndexReader, AgreesWithExecution) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<affine::AffineDialect, arith::ArithDialect,
                      func::FuncDialect>();
  unsigned numRead = 0;
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    std::string text = writeKernel(random);
    SCOPED_TRACE(text);
    auto module = parseSourceString<ModuleOp>(text, &context);
    ASSERT_TRUE(module);
    affine::AffineForOp loop;
    module->walk([&](affine::AffineForOp only) { loop = only; });
    IndexReader reader(loop, nullptr,
                       seed % 2 ? IndexReader::Purpose::Raise
                                : IndexReader::Purpose::Model);
    reader.enter(loop.getInductionVar(), {{0}, {kTrips}});
    for (int64_t counter = 0; counter < kTrips; ++counter) {
      Iteration run(loop, counter, int8_t(random()), int8_t(random()));
      for (Operation &op : loop.getBody()->without_terminator())
        if (run.has(op.getResult(0)))
          numRead += checkValue(op.getResult(0), reader, run);
    }
  }
  EXPECT_GT(numRead, 10'000U);
}
