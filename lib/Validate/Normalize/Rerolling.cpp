// Unrolling leaves copies of a group of operations. They differ only in the
// constants that are added to indices, and in values that each hands to the
// next. If each constant grows by a steady amount, a loop computes the same
// indices and runs the same operations in the same order.
#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "Validate/Lift/TermReader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Fewer copies are proved as they stand.
static constexpr size_t kMinCopies = 4;
static constexpr size_t kMaxGroupSize = 512;
/// How often each operation of a block may be looked at.
static constexpr size_t kWorkPerOp = 32;
/// No sum of offsets overflows.
static constexpr unsigned kOffsetBits = 24;

/// `expr` without the constant that is added last, and that constant.
static std::pair<AffineExpr, int64_t> splitConstant(AffineExpr expr) {
  auto sum = expr.getKind() == AffineExprKind::Add
                 ? cast<AffineBinaryOpExpr>(expr)
                 : nullptr;
  auto constant = dyn_cast<AffineConstantExpr>(sum ? sum.getRHS() : expr);
  if (!constant || !llvm::isIntN(kOffsetBits, constant.getValue()))
    return {expr, 0};
  return {sum ? sum.getLHS() : getAffineConstantExpr(0, expr.getContext()),
          constant.getValue()};
}

namespace {

struct Offset {
  /// Null for a constant.
  Value base;
  int64_t constant;
};

/// A group of operations, taken apart.
struct Pattern {
  /// All that must be equal in each copy.
  std::vector<const void *> shape;
  /// The constant of each index operand, and of each result of a map.
  std::vector<int64_t> numbers;
  /// The operands that come from outside the group.
  std::vector<Value> inputs;
  /// The values that the group defines, in order.
  DenseMap<Value, size_t> positions;
  std::vector<Value> values;
};

/// Copies that follow each other.
struct Copies {
  size_t size = 0, count = 0;
  Pattern first;
  /// For each number, what a copy adds to it.
  std::vector<int64_t> steps;
  /// For each input, the position of the previous copy's value that it is.
  std::vector<std::optional<size_t>> handed;
};

class Reroller {
public:
  explicit Reroller(Side side) : side(side) {}
  bool reroll(Block &block);

private:
  std::optional<Offset> readStep(Operation *op) const;
  Offset readOffset(Value value) const;
  bool isAside(Operation *op) const;
  void visit(Operation *op, function_ref<void(Operation *)> callback) const;
  Pattern readPattern(ArrayRef<Operation *> group) const;
  Copies findCopies(ArrayRef<Operation *> ops, size_t size) const;
  void replace(ArrayRef<Operation *> ops, const Copies &copies) const;

  const Side side;
};

// A sum in an affine map wraps as `arith` does, but is undefined in the
// original.
std::optional<Offset> Reroller::readStep(Operation *op) const {
  auto getSmall = [](Value value) {
    std::optional<int64_t> constant = getConstantIntValue(value);
    return constant && llvm::isIntN(kOffsetBits, *constant) ? constant
                                                            : std::nullopt;
  };
  if (!op || op->getNumResults() != 1 || !op->getResult(0).getType().isIndex())
    return std::nullopt;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    auto [rest, constant] = splitConstant(apply.getMap().getResult(0));
    if (Value base =
            Operands{op->getOperands(), apply.getMap().getNumDims()}.find(rest))
      return Offset{base, constant};
  } else if (isa<arith::ConstantOp>(op)) {
    if (std::optional<int64_t> constant = getSmall(op->getResult(0)))
      return Offset{nullptr, *constant};
  } else if (isa<arith::AddIOp>(op) && side == Side::After && !hasNsw(op) &&
             !hasFlagsBesidesNsw(op)) {
    if (std::optional<int64_t> constant = getSmall(op->getOperand(1)))
      return Offset{op->getOperand(0), *constant};
  }
  return std::nullopt;
}

Offset Reroller::readOffset(Value value) const {
  constexpr unsigned kMaxSteps = 16;
  Offset offset{value, 0};
  for (unsigned count = 0; offset.base && count < kMaxSteps; ++count) {
    std::optional<Offset> step = readStep(offset.base.getDefiningOp());
    if (!step)
      break;
    offset = {step->base, offset.constant + step->constant};
  }
  return offset;
}

/// Whether `op` belongs to no copy: it is a constant, or an offset from a value
/// that its whole block can see.
bool Reroller::isAside(Operation *op) const {
  if (isa<arith::ConstantOp>(op))
    return true;
  if (!readStep(op))
    return false;
  Value base = readOffset(op->getResult(0)).base;
  return !base || isa<BlockArgument>(base) ||
         base.getParentBlock() != op->getBlock();
}

void Reroller::visit(Operation *op,
                     function_ref<void(Operation *)> callback) const {
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (!isAside(inner))
      callback(inner);
  });
}

Pattern Reroller::readPattern(ArrayRef<Operation *> group) const {
  Pattern pattern;
  auto add = [&](auto part) {
    pattern.shape.push_back(part.getAsOpaquePointer());
  };
  auto addCount = [&](size_t count) {
    add(getAffineConstantExpr(static_cast<int64_t>(count),
                              group.front()->getContext()));
  };
  auto define = [&](ValueRange values) {
    addCount(values.size());
    for (Value value : values) {
      add(value.getType());
      pattern.positions[value] = pattern.values.size();
      pattern.values.push_back(value);
    }
  };
  auto addOperand = [&](Value operand) {
    auto [base, constant] = readOffset(operand);
    if (operand.getType().isIndex())
      pattern.numbers.push_back(constant);
    auto fixed = base ? base.getDefiningOp<arith::ConstantOp>() : nullptr;
    if (!base || fixed) {
      add(fixed ? fixed.getValue() : Attribute());
    } else if (auto found = pattern.positions.find(base);
               found != pattern.positions.end()) {
      addCount(found->second);
    } else {
      add(base.getType());
      pattern.inputs.push_back(base);
    }
  };
  for (Operation *top : group)
    visit(top, [&](Operation *op) {
      add(op->getName());
      add(op->getRawDictionaryAttrs());
      if (AffineMap map = getTrailingMap(op)) {
        addCount(map.getNumDims());
        for (AffineExpr expr : map.getResults()) {
          auto [rest, constant] = splitConstant(expr);
          add(rest);
          pattern.numbers.push_back(constant);
        }
      } else {
        add(op->getPropertiesAsAttribute());
      }
      addCount(op->getNumOperands());
      llvm::for_each(op->getOperands(), addOperand);
      define(op->getResults());
      for (Region &region : op->getRegions()) {
        addCount(region.getBlocks().size());
        define(region.getArguments());
      }
    });
  return pattern;
}

/// Whether `op` does the same in a loop of its own. A loop would end the life
/// of a buffer on the stack.
bool canRepeat(Operation *op) {
  return !op->walk([](Operation *inner) {
              return takesStack(inner) || isNamed(inner, "llvm", "alloca") ||
                             (inner->getNumRegions() != 0 &&
                              !isNamed(inner, "affine", "for if") &&
                              !isNamed(inner, "scf", "for if"))
                         ? WalkResult::interrupt()
                         : WalkResult::advance();
            }).wasInterrupted();
}

/// The copies of the first `size` of `ops` that `ops` start with.
Copies Reroller::findCopies(ArrayRef<Operation *> ops, size_t size) const {
  Copies copies{size, 1, readPattern(ops.take_front(size)), {}, {}};
  const Pattern &first = copies.first;
  Pattern previous = first;
  for (; (copies.count + 1) * size <= ops.size(); ++copies.count) {
    Pattern next = readPattern(ops.slice(copies.count * size, size));
    if (next.shape != first.shape)
      break;
    std::vector<int64_t> steps;
    for (auto [old, now] : llvm::zip(previous.numbers, next.numbers))
      steps.push_back(now - old);
    std::vector<std::optional<size_t>> handed;
    for (auto [old, now] : llvm::zip(first.inputs, next.inputs)) {
      if (auto found = previous.positions.find(now);
          found != previous.positions.end())
        handed.emplace_back(found->second);
      else if (old == now)
        handed.emplace_back();
    }
    if (handed.size() != first.inputs.size() ||
        (copies.count > 1 &&
         (steps != copies.steps || handed != copies.handed)))
      break;
    copies.steps = std::move(steps);
    copies.handed = std::move(handed);
    previous = std::move(next);
  }

  // Only the values of the last copy outlast the loop.
  Operation *last = ops[(copies.count * size) - 1];
  for (auto [position, op] :
       llvm::enumerate(ops.take_front(copies.count * size)))
    for (Operation *user : op->getUsers())
      if (last->isBeforeInBlock(last->getBlock()->findAncestorOpInBlock(*user)))
        copies.count = std::min(copies.count, (position / size) + 1);
  return copies;
}

void Reroller::replace(ArrayRef<Operation *> ops, const Copies &copies) const {
  Location location = ops.front()->getLoc();
  OpBuilder builder(ops.back());
  const Pattern &first = copies.first;
  Pattern last = readPattern(ops.take_back(copies.size));
  SmallVector<Value> inits;
  SmallVector<size_t> yielded;
  for (auto [input, position] : llvm::zip(first.inputs, copies.handed)) {
    if (!position)
      continue;
    inits.push_back(input);
    yielded.push_back(*position);
  }
  for (auto [position, value] : llvm::enumerate(last.values)) {
    auto isLater = [&](Operation *user) {
      return ops.back()->isBeforeInBlock(
          ops.back()->getBlock()->findAncestorOpInBlock(*user));
    };
    if (llvm::is_contained(yielded, position) ||
        llvm::none_of(value.getUsers(), isLater))
      continue;
    inits.push_back(buildPoison(builder, location, value.getType()));
    yielded.push_back(position);
  }

  Operation *loop = enterLoop(
      builder, location,
      builder.getIndexAttr(static_cast<int64_t>(copies.count)), inits);
  IRMapping mapping;
  SmallVector<Operation *> group;
  for (Operation *op : ops.take_front(copies.size)) {
    builder.clone(*op, mapping);
    visit(op, [&](Operation *inner) { group.push_back(inner); });
  }

  // This takes the numbers and the inputs in the order of `readPattern`.
  size_t nextNumber = 0, nextInput = 0, nextCarried = 0;
  auto takeNumber = [&]() -> std::pair<int64_t, Value> {
    int64_t start = first.numbers[nextNumber], step = copies.steps[nextNumber];
    ++nextNumber;
    if (step == 0)
      return {start, nullptr};
    return {start, create<affine::AffineApplyOp>(
                       builder, location,
                       AffineMap::get(
                           1, 0, builder.getAffineDimExpr(0) * step + start),
                       getCounter(loop))};
  };
  auto add = [&](Value a, Value b) -> Value {
    return create<affine::AffineApplyOp>(
        builder, location,
        AffineMap::get(
            2, 0, builder.getAffineDimExpr(0) + builder.getAffineDimExpr(1)),
        ValueRange{a, b});
  };
  for (Operation *model : group) {
    Operation *op = mapping.lookup(model);
    builder.setInsertionPoint(op);
    SmallVector<Value> shifts;
    if (AffineMap map = getTrailingMap(op)) {
      SmallVector<AffineExpr> results(map.getResults());
      for (AffineExpr &expr : results)
        if (Value shift = takeNumber().second) {
          expr =
              splitConstant(expr).first +
              builder.getAffineSymbolExpr(map.getNumSymbols() + shifts.size());
          shifts.push_back(shift);
        }
      op->setAttr("map",
                  AffineMapAttr::get(AffineMap::get(
                      map.getNumDims(), map.getNumSymbols() + shifts.size(),
                      results, op->getContext())));
    }
    for (OpOperand &operand : op->getOpOperands()) {
      Value base =
          readOffset(model->getOperand(operand.getOperandNumber())).base;
      auto [start, shift] = operand.get().getType().isIndex()
                                ? takeNumber()
                                : std::pair<int64_t, Value>();
      bool isInput =
          nextInput < first.inputs.size() && base == first.inputs[nextInput];
      nextInput += isInput;
      if (isInput && copies.handed[nextInput - 1])
        base = getCarried(loop)[nextCarried++];
      else if (base)
        base = mapping.lookupOrDefault(base);
      if (!shift && (start != 0 || !base))
        shift = buildIndex(builder, location, start);
      if (base && shift)
        operand.set(add(base, shift));
      else
        operand.set(base ? base : shift);
    }
    if (!shifts.empty())
      op->insertOperands(op->getNumOperands(), shifts);
  }

  SmallVector<Value> results;
  for (size_t position : yielded)
    results.push_back(mapping.lookup(first.values[position]));
  setYield(loop, results);
  for (auto [position, result] : llvm::zip(yielded, loop->getResults()))
    last.values[position].replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

bool Reroller::reroll(Block &block) {
  SmallVector<Operation *> all;
  for (Operation &op : block.without_terminator())
    if (!isAside(&op))
      all.push_back(&op);
  if (all.size() < kMinCopies)
    return false;
  // Most sizes fail on the first operations that are compared one by one.
  std::vector<Pattern> singles;
  for (Operation *op : all)
    singles.push_back(readPattern(op));
  size_t work = kWorkPerOp * all.size();
  auto mayRepeat = [&](size_t start, size_t size) {
    for (size_t at = start; at < start + size; ++at) {
      const Pattern &a = singles[at], &b = singles[at + size],
                    &c = singles[at + (2 * size)];
      if (a.shape != b.shape || a.shape != c.shape ||
          !llvm::all_of_zip(
              a.numbers, b.numbers, c.numbers,
              [](int64_t x, int64_t y, int64_t z) { return y - x == z - y; }))
        return false;
      work -= work != 0;
    }
    return work != 0;
  };
  auto isEffect = [](Operation *op) {
    return getPurity(op) == Purity::Impure && !getFootprint(op).isRead;
  };
  bool hasChanged = false;
  for (ArrayRef<Operation *> rest = all; !rest.empty() && work != 0;) {
    Copies best;
    for (size_t size = 1;
         size <= std::min(kMaxGroupSize, rest.size() / kMinCopies); ++size) {
      ArrayRef<Operation *> group = rest.take_front(size);
      if ((best.size != 0 && size % best.size == 0) ||
          !mayRepeat(all.size() - rest.size(), size) ||
          !llvm::all_of(group, canRepeat))
        continue;
      // The terms of a stencil repeat too, and are no unrolled loop.
      bool standsAlone = llvm::any_of(group, isEffect);
      if (!standsAlone && rest.size() != all.size())
        continue;
      Copies own = findCopies(rest, size);
      work -= std::min(work, own.count * size);
      if (own.count >= kMinCopies &&
          own.count * size > best.count * best.size &&
          (standsAlone || own.count * size == all.size()))
        best = std::move(own);
    }
    size_t taken = best.count * best.size;
    if (taken != 0)
      replace(rest.take_front(taken), best);
    hasChanged |= taken != 0;
    rest = rest.drop_front(std::max<size_t>(taken, 1));
  }
  if (hasChanged)
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (op.use_empty() && isAside(&op))
        op.erase();
  return hasChanged;
}

} // namespace

// Copies that were unrolled along two loops take two rounds.
bool validate::rerollCopies(Operation *function, Side side) {
  bool hasChanged = false;
  function->walk([&](Block *block) {
    Operation *parent = block->getParentOp();
    if (block->getParent()->hasOneBlock() &&
        (parent == function || isNamed(parent, "affine", "for if") ||
         isNamed(parent, "scf", "for if")))
      while (Reroller(side).reroll(*block))
        hasChanged = true;
  });
  return hasChanged;
}
