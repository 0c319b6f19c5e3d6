#include "Flatten/FlatBody.h"

#include "Build/Placeholders.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;

FlatBody::FlatBody(RewriterBase &rewriter, Operation *root)
    : location(root->getLoc()), rewriter(rewriter), root(root) {
  // Lowering has put the constants of the root's bounds before it.
  for (Operation *op = root; (op = op->getPrevNode());)
    if (auto constant = dyn_cast<arith::ConstantOp>(op))
      constants[constant.getValue()] = constant;
  rewriter.setInsertionPoint(root);
  holder = create<scf::ExecuteRegionOp>(rewriter, location, TypeRange());
  block = rewriter.createBlock(&holder->getRegion(0));
  yes = getConstant(rewriter.getBoolAttr(true));
  no = getConstant(rewriter.getBoolAttr(false));
}

FlatBody::~FlatBody() { rewriter.eraseOp(holder); }

FlatRegister &FlatBody::addRegister(Value initial) {
  Value incoming = block->addArgument(initial.getType(), location);
  return registers.emplace_back(FlatRegister{initial, incoming, incoming});
}

Value FlatBody::getConstant(TypedAttr value) {
  Value &constant = constants[value];
  if (!constant) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(holder);
    constant = create<arith::ConstantOp>(rewriter, root->getLoc(), value);
  }
  return constant;
}

Value FlatBody::getConstant(Type type, int64_t value) {
  return getConstant(rewriter.getIntegerAttr(type, value));
}

Value FlatBody::getPlaceholder(Type type) {
  if (type.isSignlessIntOrIndex())
    return getConstant(type, 0);
  Value &placeholder = placeholders[type];
  if (!placeholder) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(holder);
    placeholder = buildPlaceholder(rewriter, root->getLoc(), type);
  }
  return placeholder;
}

OpBuilder &FlatBody::atEnd() {
  rewriter.setInsertionPointToEnd(block);
  return rewriter;
}

void FlatBody::placeAfter(ArrayRef<Value> operands) {
  if (llvm::all_of(operands, [&](Value value) { return isInvariant(value); }))
    rewriter.setInsertionPoint(holder);
  else
    atEnd();
}

Value FlatBody::adopt(Operation *op) {
  control.insert(op);
  return op->getResult(0);
}

Value FlatBody::select(Value condition, Value a, Value b) {
  if (condition == yes || condition == no || a == b)
    return condition == no ? b : a;
  if (a == yes && b == no)
    return condition;
  placeAfter({condition, a, b});
  return adopt(create<arith::SelectOp>(rewriter, location, condition, a, b));
}

Value FlatBody::either(Value a, Value b) {
  if (a == no || b == yes)
    return b;
  return b == no || a == yes ? a : build<arith::OrIOp>({a, b});
}

void FlatBody::append(Operation *op) { atEnd().clone(*op, values); }

void FlatBody::hoist(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return values.map(constant.getResult(), getConstant(constant.getValue()));
  rewriter.setInsertionPoint(holder);
  rewriter.clone(*op, values);
}

/// Returns the registers that something needs, `kept` first.
SmallVector<FlatRegister *>
FlatBody::dropDeadState(ArrayRef<FlatRegister *> kept) {
  llvm::SetVector<Value> live;
  for (FlatRegister *needed : kept)
    live.insert(needed->incoming);
  for (Operation &top : *block)
    if (!control.contains(&top))
      top.walk([&](Operation *op) {
        for (Value operand : op->getOperands())
          if (!isInvariant(operand))
            live.insert(operand);
      });
  for (size_t k = 0; k < live.size(); ++k) {
    auto argument = dyn_cast<BlockArgument>(live[k]);
    if (argument && argument.getOwner() == block)
      live.insert(registers[argument.getArgNumber()].current);
    else if (Operation *op = live[k].getDefiningOp(); control.contains(op))
      live.insert(op->operand_begin(), op->operand_end());
  }
  SmallVector<FlatRegister *> state(kept);
  for (FlatRegister &one : registers)
    if (live.contains(one.incoming) && !llvm::is_contained(kept, &one))
      state.push_back(&one);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
    if (control.contains(&op) && !live.contains(op.getResult(0)))
      rewriter.eraseOp(&op);
  return state;
}

/// The last arguments of `body` are those for `state`.
template <typename Yield>
void FlatBody::moveInto(Block *body, ArrayRef<FlatRegister *> state) {
  create<Yield>(
      atEnd(), root->getLoc(),
      llvm::map_to_vector(state, std::mem_fn(&FlatRegister::current)));
  SmallVector<Value> arguments(block->getNumArguments(), no);
  for (auto [one, argument] :
       llvm::zip(state, body->getArguments().take_back(state.size())))
    arguments[cast<BlockArgument>(one->incoming).getArgNumber()] = argument;
  rewriter.mergeBlocks(block, body, arguments);
}

static SmallVector<Value> getInitials(ArrayRef<FlatRegister *> state) {
  return llvm::map_to_vector(state, std::mem_fn(&FlatRegister::initial));
}

static void leaveEmpty(OpBuilder &, Location, Value, ValueRange) {}

Operation *FlatBody::finishAffineFor(int64_t total,
                                     ArrayRef<FlatRegister *> kept) {
  SmallVector<FlatRegister *> state = dropDeadState(kept);
  rewriter.setInsertionPoint(root);
  auto loop = create<affine::AffineForOp>(rewriter, root->getLoc(), 0, total, 1,
                                          getInitials(state), leaveEmpty);
  moveInto<affine::AffineYieldOp>(loop.getBody(), state);
  return loop;
}

Operation *FlatBody::finishFor(Value total, ArrayRef<FlatRegister *> kept) {
  Value zero = getConstant(total.getType(), 0);
  Value one = getConstant(total.getType(), 1);
  SmallVector<FlatRegister *> state = dropDeadState(kept);
  rewriter.setInsertionPoint(root);
  auto loop = create<scf::ForOp>(rewriter, root->getLoc(), zero, total, one,
                                 getInitials(state), leaveEmpty);
  moveInto<scf::YieldOp>(loop.getBody(), state);
  return loop;
}

Operation *FlatBody::finishWhile(FlatRegister &counter,
                                 arith::CmpIPredicate predicate, Value bound,
                                 ArrayRef<FlatRegister *> kept) {
  SmallVector<FlatRegister *> needed(kept);
  needed.push_back(&counter);
  SmallVector<FlatRegister *> state = dropDeadState(needed);
  SmallVector<Value> initials = getInitials(state);
  rewriter.setInsertionPoint(root);
  auto loop = create<scf::WhileOp>(
      rewriter, root->getLoc(), ValueRange(initials).getTypes(), initials,
      [&](OpBuilder &builder, Location place, ValueRange arguments) {
        Value goesOn = create<arith::CmpIOp>(builder, place, predicate,
                                             arguments[kept.size()], bound);
        create<scf::ConditionOp>(builder, place, goesOn, arguments);
      },
      [](OpBuilder &, Location, ValueRange) {});
  moveInto<scf::YieldOp>(loop.getAfterBody(), state);
  return loop;
}
