// The rules of MLIR's range inference that the pass relies on, for all ranges
// and all operands of a small width.
#include "Analysis/Ranges.h"

#include "llvm/ADT/StringSwitch.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace polyperfect;

static constexpr unsigned kWidth = 3;

/// Nothing where the operation is undefined, or gives poison.
static std::optional<APInt> evaluate(StringRef name, const APInt &a,
                                     const APInt &b) {
  namespace ops = llvm::APIntOps;
  if (name.starts_with("sh")) {
    if (b.uge(kWidth))
      return std::nullopt;
    return name == "shli" ? a.shl(b) : name == "shrsi" ? a.ashr(b) : a.lshr(b);
  }
  if (name.contains("div") || name.contains("rem")) {
    if (b.isZero() ||
        (name.ends_with("divsi") && a.isMinSignedValue() && b.isAllOnes()))
      return std::nullopt;
    return llvm::StringSwitch<APInt>(name)
        .Case("divsi", a.sdiv(b))
        .Case("divui", a.udiv(b))
        .Case("ceildivui", ops::RoundingUDiv(a, b, APInt::Rounding::UP))
        .Case("floordivsi", ops::RoundingSDiv(a, b, APInt::Rounding::DOWN))
        .Case("remsi", a.srem(b))
        .Case("remui", a.urem(b));
  }
  return llvm::StringSwitch<std::optional<APInt>>(name)
      .Case("addi", a + b)
      .Case("subi", a - b)
      .Case("muli", a * b)
      .Case("maxsi", ops::smax(a, b))
      .Case("maxui", ops::umax(a, b))
      .Case("minsi", ops::smin(a, b))
      .Case("minui", ops::umin(a, b))
      .Case("andi", a & b)
      .Case("ori", a | b)
      .Default(std::nullopt);
}

static bool contains(const ConstantIntRanges &range, const APInt &value) {
  return range.umin().ule(value) && value.ule(range.umax()) &&
         range.smin().sle(value) && value.sle(range.smax());
}

using Members = std::pair<ConstantIntRanges, SmallVector<APInt>>;

/// The tightest range around each set of values, with the values in it.
static std::vector<Members> listRanges() {
  std::vector<Members> all;
  for (unsigned set = 1; set < 1U << (1 << kWidth); ++set) {
    std::optional<ConstantIntRanges> range;
    for (unsigned k = 0; k < 1 << kWidth; ++k)
      if (auto one = ConstantIntRanges::constant(APInt(kWidth, k));
          set >> k & 1)
        range = range ? range->rangeUnion(one) : one;
    if (llvm::is_contained(llvm::make_first_range(all), *range))
      continue;
    all.push_back({*range, {}});
    for (unsigned k = 0; k < 1 << kWidth; ++k)
      if (contains(*range, APInt(kWidth, k)))
        all.back().second.emplace_back(kWidth, k);
  }
  return all;
}

TEST(RangeRules, HoldForAllOperands) {
  std::vector<Members> ranges = listRanges();
  for (const auto &[name, rule] : getRangeRules()) {
    unsigned numChecked = 0, numWrong = 0;
    for (const auto &[left, as] : ranges)
      for (const auto &[right, bs] : ranges) {
        ConstantIntRanges inferred = rule({left, right});
        for (const APInt &a : as)
          for (const APInt &b : bs)
            if (std::optional<APInt> result = evaluate(name, a, b)) {
              ++numChecked;
              numWrong += !contains(inferred, *result);
            }
      }
    EXPECT_GT(numChecked, 0U) << name.str();
    EXPECT_EQ(numWrong, 0U) << name.str();
  }
}
