#include "Flatten/Segments.h"

#include "Analysis/Effects.h"
#include "Build/Scratch.h"
#include "Model/LocalBuffers.h"
#include "Model/SharedRegisters.h"
#include "polyperfect/Perfection.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;

SegmentWriter::SegmentWriter(RewriterBase &rewriter, const LoopTree &tree,
                             FlatBody &body, const NestRequest &request)
    : builder(rewriter), tree(tree), body(body),
      speculates(request.guardOp == GuardOp::Select), tensors(request.tensors) {
  Operation *root = tree.getLevels().front();
  numberSegments(root);
  // Inner blocks come first, since a view there may use one from further out.
  root->walk([&](Operation *member) {
    if (tree.isMember(member) && !tree.isLeaf(member))
      for (Region &region : member->getRegions())
        for (Block &block : region)
          sinkViews(rewriter, block);
  });
}

void SegmentWriter::numberSegments(Operation *member) {
  for (Region &region : member->getRegions()) {
    ++numSegments;
    for (Operation &op : region.getOps()) {
      segments[&op] = numSegments;
      if (tree.isMember(&op))
        numberSegments(&op);
    }
  }
  ++numSegments;
}

/// The ancestor of `op` that a member holds directly.
Operation *SegmentWriter::findStatement(Operation *op) const {
  while (!tree.isMember(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

/// A view of a memref, or a slice of a tensor that the nest does not change.
static bool isView(Operation *op, const LoopTree &tree) {
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      op->use_empty() || !isSafeToRepeat(op))
    return false;
  return isa<BaseMemRefType>(op->getResult(0).getType()) ||
         (op->getName().getStringRef() == "tensor.extract_slice" &&
          !tree.defines(op->getOperand(0)));
}

void SegmentWriter::sinkViews(RewriterBase &rewriter, Block &block) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block)))) {
    if (!isView(op, tree))
      continue;
    llvm::SmallDenseMap<unsigned, Operation *> copies;
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
      Operation *user = findStatement(use.getOwner());
      unsigned segment = segments.lookup(user);
      if (segment == segments.lookup(op))
        continue;
      Operation *&copy = copies[segment];
      if (!copy) {
        rewriter.setInsertionPoint(user);
        copy = rewriter.clone(*op);
        segments[copy] = segment;
      } else if (user->isBeforeInBlock(copy)) {
        rewriter.moveOpBefore(copy, user);
      }
      rewriter.modifyOpInPlace(use.getOwner(),
                               [&] { use.set(copy->getResult(0)); });
    }
    if (op->use_empty())
      rewriter.eraseOp(op);
  }
}

bool SegmentWriter::outlivesTrip(Value value) const {
  return llvm::any_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = findStatement(use.getOwner());
    // A loop needs its upper bound and its step in each of its trips.
    unsigned position = use.getOperandNumber();
    return segments.lookup(user) != segments.lookup(value.getDefiningOp()) ||
           (tree.isMember(user) && isa<scf::ForOp>(user) &&
            (position == 1 || position == 2));
  });
}

FlatRegister &SegmentWriter::addRegisterFor(Value input, Value initial) {
  rejectCarriedTensor(input, tensors);
  return body.addRegister(initial ? initial
                                  : body.getPlaceholder(input.getType()));
}

bool SegmentWriter::isHoisted(Value value) const {
  return !tree.defines(value) ||
         (body.values.contains(value) && body.isInvariant(body.get(value)));
}

/// Whether the input gets to `op` at all. All that decides must be hoisted.
Value SegmentWriter::buildReach(Operation *op) {
  Value all = body.getBool(true);
  for (; op != tree.getLevels().front(); op = op->getParentOp()) {
    Operation *member = op->getParentOp();
    ValueRange operands = member->getOperands().take_front(2);
    if (!llvm::all_of(operands, [&](Value value) { return isHoisted(value); }))
      return nullptr;
    Value test = body.get(operands.front());
    if (isLoop(member))
      test = body.build<arith::CmpIOp>({test, body.get(operands.back())},
                                       arith::CmpIPredicate::slt);
    else if (op->getParentRegion()->getRegionNumber() == 1)
      test = body.build<arith::XOrIOp>({test, body.getBool(true)});
    all = body.both(test, all);
  }
  return all;
}

/// Stack memory may end with the trip that allocates it, so it cannot be
/// carried. Returns whether `op` allocates some.
bool SegmentWriter::hoistStackMemory(Operation *op) {
  IndexReader reader(tree.getLevels().front());
  std::optional<LocalBuffer> buffer =
      findLocalBuffer(op, tree, {}, reader, stackBytes);
  if (!buffer)
    return false;
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  size_t numSizes = alloca ? alloca.getDynamicSizes().size() : 0;
  Value isReached = numSizes > 0 ? buildReach(op) : body.getBool(true);
  if (!isReached || !llvm::all_of(op->getOperands(), [&](Value value) {
        return isHoisted(value);
      }))
    throw Obstacle{op->getLoc(), "the size of this alloca is not known before "
                                 "the nest, so it cannot be hoisted"};
  SmallVector<Value> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value value) { return body.get(value); });
  for (Value &size : MutableArrayRef(operands).take_front(numSizes))
    size = body.select(isReached, size, body.getConstant(size.getType(), 0));
  if (buffer->movesToHeap) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(tree.getLevels().front());
    body.values.map(alloca, allocateLike(builder, alloca, operands));
    builder.setInsertionPointAfter(tree.getLevels().front());
    freeScratch(builder, body.get(alloca));
    return true;
  }
  body.hoist(op);
  body.get(op->getResult(0)).getDefiningOp()->setOperands(operands);
  return true;
}

/// Returns whether `op` went before the loop.
bool SegmentWriter::hoist(Operation *op) {
  bool hasInvariantOperands = llvm::all_of(
      op->getOperands(), [&](Value value) { return isHoisted(value); });
  bool isInLeaf = tree.isLeaf(op->getParentOp());
  if (!isInLeaf && !isa<memref::AllocOp>(op) && hoistStackMemory(op))
    return true;
  // A tensor that is made once could not be updated in place in each trip.
  bool makesTensor =
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
      !op->hasTrait<OpTrait::ConstantLike>() && isInLeaf;
  if (!hasInvariantOperands || makesTensor ||
      !isSafeToHoist(op, tree.getLevels().front()))
    return false;
  body.hoist(op);
  return true;
}

void SegmentWriter::write(ArrayRef<Operation *> ops, Value go,
                          ArrayRef<Assignment> assignments) {
  llvm::SmallSetVector<Operation *, 16> guarded;
  bool holdsReference = false;
  for (Operation *op : ops) {
    if (hoist(op))
      continue;
    bool isTotal = isSafeToSpeculate(op) &&
                   llvm::all_of(op->getOperandTypes(), isPlainData) &&
                   llvm::all_of(op->getResultTypes(), isPlainData);
    auto isFree = [&](Value operand) {
      return free.contains(operand) || isHoisted(operand);
    };
    if (isTotal && (speculates || !tree.isLeaf(op->getParentOp())) &&
        llvm::all_of(op->getOperands(), isFree)) {
      body.append(op);
      free.insert(op->result_begin(), op->result_end());
      continue;
    }
    // A guard does not end while a memref or a tensor would have to leave it.
    if (!isTotal || !speculates || holdsReference) {
      holdsReference |= !llvm::all_of(op->getResultTypes(), isPlainData);
      guarded.insert(op);
      continue;
    }
    if (llvm::any_of(op->getOperands(), [&](Value operand) {
          return guarded.contains(operand.getDefiningOp());
        }))
      writeGuarded(guarded.takeVector(), go, {});
    body.append(op);
    for (Value result : op->getResults())
      if (outlivesTrip(result)) {
        FlatRegister &held = addRegisterFor(result);
        held.current = body.select(go, body.get(result), held.incoming);
        body.values.map(result, held.current);
      }
  }
  writeGuarded(guarded.getArrayRef(), go, assignments);
}

void SegmentWriter::writeGuarded(ArrayRef<Operation *> ops, Value go,
                                 ArrayRef<Assignment> assignments) {
  llvm::SmallPtrSet<Operation *, 16> inside(ops.begin(), ops.end());
  if (go == body.getBool(true)) {
    for (Operation *op : ops)
      body.append(op);
    inside.clear();
  }
  // What leaves the guard, with what stands for it where the guard fails.
  struct Output {
    Value source, otherwise;
    FlatRegister *target;
    bool definesSource;
  };
  SmallVector<Output> outputs;
  for (auto [target, source] : assignments)
    if (inside.contains(source.getDefiningOp()) ||
        (!inside.empty() && !isPlainData(source.getType())))
      outputs.push_back({source, target->current, target, false});
    else
      target->current = body.select(go, body.get(source), target->current);
  if (inside.empty())
    return;

  for (Operation *op : ops)
    for (Value result : op->getResults()) {
      // Other uses are by operations, or by the assignments of a later call.
      size_t numLeaving = llvm::count_if(result.getUses(), [&](OpOperand &use) {
        return !inside.contains(findStatement(use.getOwner()));
      });
      size_t numAssigned =
          llvm::count(llvm::make_second_range(assignments), result);
      if (outlivesTrip(result)) {
        FlatRegister &held = addRegisterFor(result);
        outputs.push_back({result, held.incoming, &held, true});
      } else if (numLeaving > numAssigned) {
        outputs.push_back(
            {result, body.getPlaceholder(result.getType()), nullptr, true});
      }
    }
  auto otherwise =
      llvm::map_to_vector(outputs, std::mem_fn(&Output::otherwise));
  OpBuilder &builder = body.atEnd();
  Location location = ops.front()->getLoc();
  auto guard =
      create<scf::IfOp>(builder, location, ValueRange(otherwise).getTypes(), go,
                        /*addThenBlock=*/true, !outputs.empty());
  builder.setInsertionPointToEnd(guard.thenBlock());
  for (Operation *op : ops)
    builder.clone(*op, body.values);
  create<scf::YieldOp>(builder, location,
                       llvm::map_to_vector(outputs, [&](const Output &output) {
                         return body.get(output.source);
                       }));
  if (outputs.empty())
    return;
  builder.setInsertionPointToEnd(guard.elseBlock());
  create<scf::YieldOp>(builder, location, otherwise);
  for (auto [output, result] : llvm::zip(outputs, guard.getResults())) {
    if (output.target)
      output.target->current = result;
    if (output.definesSource)
      body.values.map(output.source, result);
  }
}
