#include "Validate/Prove/Stack.h"

#include "Validate/Prove/ValueEquality.h"

#include "Validate/Lift/Marks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// What the transformed function may allocate outside its loops where the
/// original does not: in all, and more for each loop of the original.
static constexpr uint64_t kSpareBytes = 1024, kSpareBytesPerLoop = 128;
/// What `getStackBytes` gives for a size that is no constant.
static constexpr uint64_t kUnknownBytes = UINT64_MAX;

/// Two pointers and an offset, and a size and a stride for each dimension.
static uint64_t getDescriptorBytes(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() ? 8 * (3 + (2 * shaped.getRank()))
                                    : kUnknownBytes;
}

static uint64_t getBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getBytes(complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.isScalable() ? kUnknownBytes : getNaturalAlignment(type);
  return type.isIntOrIndexOrFloat() ? getNaturalAlignment(type)
                                    : getDescriptorBytes(type);
}

static uint64_t getStackBytes(Operation *op) {
  Type result = op->getResult(0).getType();
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  if (!alloca)
    return isa<VectorType>(result)
               ? getBytes(result)
               : getDescriptorBytes(op->getOperand(0).getType());
  MemRefType type = alloca.getType();
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  if (!type.hasStaticShape() || !type.getLayout().isIdentity())
    return kUnknownBytes;
  uint64_t bytes = getBytes(type.getElementType());
  for (int64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return std::max(bytes, alloca.getAlignment().value_or(0));
}

namespace {

struct StackUse {
  Operation *op;
  uint64_t bytes;
  /// Those that are not yet matched.
  isl::set instances;
};

std::vector<StackUse> findStackUses(Program &program) {
  std::vector<StackUse> uses;
  for (Operation *op : program.stackOps) {
    if (getMark(op, Mark::Register))
      continue;
    const Site &site = program.getSite(op);
    StackUse use{op, getStackBytes(op), site.domain};
    // A size of zero takes nothing.
    if (isa<memref::AllocaOp>(op) && op->getNumOperands() != 0)
      for (const auto &size :
           program.getSizes(op->getResult(0), site.getDepth()))
        if (size)
          use.instances = use.instances.intersect(
              size->ne_set(program.reader.getConstant(0, site.getDepth())));
    uses.push_back(use);
  }
  // The original's smallest go first. On the other side it is those in loops,
  // which have no spare room to fall back on, and then the largest.
  auto getRank = [&](const StackUse &use) {
    return program.side == Side::Before
               ? std::pair(false, use.bytes)
               : std::pair(program.getSite(use.op).loops.empty(), ~use.bytes);
  };
  llvm::sort(uses, [&](const StackUse &a, const StackUse &b) {
    return getRank(a) == getRank(b) ? program.standsBefore(a.op, b.op)
                                    : getRank(a) < getRank(b);
  });
  return uses;
}

class StackMatcher {
public:
  StackMatcher(Program &before, Program &after, const Reach &reach,
               ValueEquality &equality, InstanceGuesser &guesser)
      : before(before), after(after), reach(reach), equality(equality),
        guesser(guesser) {}

  /// Takes from `old` an instance for each of `now`, if it has them.
  bool match(StackUse &old, const StackUse &now);

private:
  bool isNoLarger(const StackUse &old, const StackUse &now,
                  const isl::map &instances);

  Program &before, &after;
  const Reach &reach;
  ValueEquality &equality;
  InstanceGuesser &guesser;
};

bool StackMatcher::isNoLarger(const StackUse &old, const StackUse &now,
                              const isl::map &instances) {
  return (old.bytes != kUnknownBytes && now.bytes <= old.bytes) ||
         equality.haveEqualInputs(old.op, now.op, instances);
}

bool StackMatcher::match(StackUse &old, const StackUse &now) {
  if (now.bytes > old.bytes || old.instances.is_empty() ||
      (getMark(old.op, Mark::Framed) && !getMark(now.op, Mark::Framed)))
    return false;
  const Site &site = after.getSite(now.op);
  for (Guess guess : kGuesses) {
    isl::map instances = reach.keepPassed(
        old.op, now.op,
        guesser.guess(guess, old.instances, site, now.instances).instances);
    if (instances.is_single_valued() &&
        now.instances.is_subset(instances.range()) && equality.attempt([&] {
          return isNoLarger(old, now, instances) &&
                 equality.impliesPredicates(before.getSite(old.op), site,
                                            instances);
        })) {
      old.instances = old.instances.subtract(instances.domain());
      return true;
    }
  }
  return false;
}

} // namespace

void validate::checkStack(Program &before, Program &after, const Reach &reach,
                          ValueEquality &equality, InstanceGuesser &guesser) {
  std::vector<StackUse> olds = findStackUses(before),
                        nows = findStackUses(after);
  StackMatcher matcher(before, after, reach, equality, guesser);
  uint64_t spare = kSpareBytes + (kSpareBytesPerLoop * before.loops.size());
  for (const StackUse &now : nows) {
    after.turnTo(now.op);
    if (now.bytes == 0 || now.instances.is_empty() ||
        llvm::any_of(olds,
                     [&](StackUse &old) { return matcher.match(old, now); }))
      continue;
    if (now.bytes > spare || (!after.getSite(now.op).loops.empty() &&
                              !getMark(now.op, Mark::Framed)))
      giveUp(Side::After, now.op,
             "the stack may overflow, as " + quoteName(now.op) +
                 " may allocate where the original does not");
    spare -= now.bytes;
  }
}

void validate::checkLeaks(const Program &before, const Program &after) {
  auto isLeak = [](const Statement &statement) {
    return statement.kind == Statement::Kind::Scratch &&
           isa<memref::AllocOp>(statement.op) &&
           llvm::none_of(statement.op->getUsers(),
                         llvm::IsaPred<memref::DeallocOp>);
  };
  auto spare = llvm::count_if(before.statements, [&](const Statement &old) {
    return isLeak(old) && isa<FunctionOpInterface>(old.op->getParentOp());
  });
  for (const Statement &now : after.statements)
    if (isLeak(now) && spare-- == 0)
      giveUp(Side::After, now.op, "a new buffer is never freed");
}
