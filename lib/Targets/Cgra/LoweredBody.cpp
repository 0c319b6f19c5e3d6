#include "Targets/Cgra/LoweredBody.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Cost/Datapaths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The longest path through a division that rounds up or down, or through its
/// remainder, as `--lower-affine` expands them.
static constexpr unsigned kAffineDivisionDelay = 5;

SmallVector<Operation *> polyperfect::listAccesses(Operation *op) {
  SmallVector<Operation *> accesses;
  op->walk([&](Operation *inner) {
    if (asElementAccess(inner))
      accesses.push_back(inner);
  });
  return accesses;
}

/// The operations that `op` becomes, one after the other.
static unsigned getLoweredLength(Operation *op) {
  if (isa<arith::RemSIOp>(op))
    return 3;
  bool comparesAndSelects = isa<arith::MinimumFOp, arith::MaximumFOp>(op) ||
                            op->getName().getStringRef() == "llvm.intr.smax";
  return comparesAndSelects ? 2 : 1;
}

/// Whether one invariant operand of `op` becomes a part of the instruction.
static bool takesImmediate(Operation *op) {
  using namespace arith;
  return isa<AddIOp, SubIOp, MulIOp, DivSIOp, RemSIOp, AndIOp, OrIOp, CmpIOp,
             AddFOp, SubFOp, MulFOp, DivFOp>(op);
}

namespace {

class BodyLowering {
public:
  BodyLowering(AffineForOp loop, const poly::Machine &machine)
      : loop(loop), machine(machine) {}

  LoweredBody run() {
    Block *body = loop.getBody();
    // One operation passes the initial value once, and one merges it in.
    for (Value held : loop.getRegionIterArgs())
      define(held, {body}, graph.addRegister(2));
    Stretch last = addBlock(*body);
    for (auto [held, next] : llvm::zip(loop.getRegionIterArgs(),
                                       body->getTerminator()->getOperands())) {
      Vertex from = fetch(toOperand(held), {body});
      Vertex to = fetch(toOperand(next), last);
      if (std::optional<unsigned> length = graph.findLongestPath(from, to))
        lowered.recurrence = std::max(lowered.recurrence, *length + 1);
    }
    for (Vertex later : accesses) {
      std::vector<unsigned> distances = graph.findSafeDistances(later);
      std::vector<unsigned> &row = lowered.safeDistances.emplace_back();
      for (Vertex earlier : accesses)
        row.push_back(distances[earlier]);
    }
    return std::move(lowered);
  }

private:
  using Vertex = poly::OperationGraph::Vertex;

  /// The operations of `block` from the branch `after`, or from its start, up
  /// to the next branch.
  struct Stretch {
    Block *block;
    Operation *after = nullptr;

    const void *getKey() const {
      return after ? static_cast<const void *>(after) : block;
    }
  };
  /// A value or a constant of a map, by its address, or else a vertex of the
  /// current stretch.
  struct Operand {
    const void *key = nullptr;
    bool isInvariant = false;
    Vertex vertex = 0;
  };
  struct Branch {
    Stretch before;
    /// For each side, the test that opens its gates, and its last stretch. A
    /// missing `else` is an empty one.
    Vertex tests[2];
    std::optional<Stretch> ends[2];
  };

  Vertex add(unsigned delay, std::vector<Vertex> inputs,
             const std::vector<Vertex> &possibleInputs = {}) {
    lowered.routes += inputs.size() + possibleInputs.size() + delay - 1;
    return graph.add(delay, std::move(inputs), possibleInputs);
  }

  void define(Value value, Stretch stretch, Vertex vertex) {
    homes[value.getAsOpaquePointer()] = stretch.getKey();
    vertices[{value.getAsOpaquePointer(), stretch.getKey()}] = vertex;
  }

  Operand toOperand(Value value) {
    const void *key = value.getAsOpaquePointer();
    return {key, !homes.contains(key) && !isAffineForInductionVar(value)};
  }

  Vertex addGate(Operand operand, const Branch &branch, unsigned side) {
    return add(1, {fetch(operand, branch.before), branch.tests[side]});
  }

  /// A value that is computed between two branches may skip the second.
  Vertex addBypass(Operand operand, Operation *op) {
    const Branch &branch = branches.find(op)->second;
    std::vector<Vertex> sides;
    for (unsigned side : {0, 1})
      sides.push_back(branch.ends[side] ? fetch(operand, *branch.ends[side])
                                        : addGate(operand, branch, side));
    const void *home = homes.lookup(operand.key);
    if (op->getNumResults() == 0 && home == branch.before.getKey() &&
        home != loop.getBody())
      return add(1, {fetch(operand, branch.before)}, sides);
    return add(1, std::move(sides));
  }

  /// The vertex that gives `operand` to the operations of `stretch`. Counters
  /// and invariants start at the top of the body.
  Vertex fetch(Operand operand, Stretch stretch) {
    if (!operand.key)
      return operand.vertex;
    std::pair key(operand.key, stretch.getKey());
    if (auto known = vertices.find(key); known != vertices.end())
      return known->second;
    Region *side = stretch.block->getParent();
    Vertex vertex =
        stretch.after ? addBypass(operand, stretch.after)
        : stretch.block == loop.getBody()
            ? add(1, {})
            : addGate(operand, branches.find(side->getParentOp())->second,
                      side->getRegionNumber());
    return vertices[key] = vertex;
  }

  /// An invariant that is not known to be an immediate may be one all the same.
  Operand addArithmetic(unsigned delay, ArrayRef<Operand> operands,
                        bool hasImmediate, Stretch stretch) {
    std::vector<Vertex> inputs, possibleInputs;
    for (Operand operand : llvm::reverse(operands))
      if (!operand.isInvariant)
        inputs.push_back(fetch(operand, stretch));
      else if (!std::exchange(hasImmediate, false))
        possibleInputs.push_back(fetch(operand, stretch));
    return {nullptr, false, add(delay, std::move(inputs), possibleInputs)};
  }

  Operand addExpr(AffineExpr expr, unsigned numDims, ValueRange operands,
                  Stretch stretch) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return toOperand(operands[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return toOperand(operands[numDims + symbol.getPosition()]);
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary)
      return {expr.getAsOpaquePointer(), /*isInvariant=*/true};
    bool divides = expr.getKind() != AffineExprKind::Add &&
                   expr.getKind() != AffineExprKind::Mul;
    return addArithmetic(divides ? kAffineDivisionDelay : 1,
                         {addExpr(binary.getLHS(), numDims, operands, stretch),
                          addExpr(binary.getRHS(), numDims, operands, stretch)},
                         /*hasImmediate=*/true, stretch);
  }

  Vertex addAccess(const ElementAccess &access, Stretch stretch) {
    std::vector<Vertex> inputs, possibleInputs;
    for (AffineExpr subscript : access.map.getResults())
      inputs.push_back(fetch(
          addExpr(subscript, access.map.getNumDims(), access.operands, stretch),
          stretch));
    if (access.stored) {
      Operand stored = toOperand(access.stored);
      (stored.isInvariant ? possibleInputs : inputs)
          .push_back(fetch(stored, stretch));
    }
    return accesses.emplace_back(add(1, std::move(inputs), possibleInputs));
  }

  Vertex addOperation(Operation *op, Stretch stretch) {
    if (std::optional<ElementAccess> access = asElementAccess(op))
      return addAccess(*access, stretch);
    if (auto apply = dyn_cast<AffineApplyOp>(op))
      return fetch(addExpr(apply.getMap().getResult(0),
                           apply.getMap().getNumDims(), op->getOperands(),
                           stretch),
                   stretch);
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return toOperand(value); });
    Vertex start = addArithmetic(getLoweredLength(op), operands,
                                 takesImmediate(op), stretch)
                       .vertex;
    unsigned latency = machine.latencyOf(findUnit(op));
    return latency > 1 ? graph.add(latency - 1, {start}) : start;
  }

  Vertex addCondition(Operation *branch, Stretch stretch) {
    auto guard = dyn_cast<AffineIfOp>(branch);
    if (!guard)
      return fetch(toOperand(branch->getOperand(0)), stretch);
    IntegerSet set = guard.getIntegerSet();
    std::optional<Vertex> all;
    for (AffineExpr constraint : set.getConstraints()) {
      Operand sum =
          addExpr(constraint, set.getNumDims(), guard->getOperands(), stretch);
      Vertex holds = add(1, {fetch(sum, stretch)});
      all = all ? add(1, {*all, holds}) : holds;
    }
    return all ? *all : add(1, {});
  }

  /// Returns the stretch after `op`.
  Stretch addBranch(Operation *op, Stretch stretch) {
    ++lowered.branches;
    Vertex test = addCondition(op, stretch);
    branches[op] = {stretch, {test, add(1, {test})}, {}};
    std::optional<Stretch> ends[2];
    for (unsigned side : {0, 1})
      for (Block &block : op->getRegion(side))
        ends[side] = addBlock(block);
    llvm::copy(ends, branches[op].ends);
    stretch.after = op;
    for (OpResult result : op->getResults()) {
      std::vector<Vertex> sides;
      for (const std::optional<Stretch> &end : ends)
        if (end)
          sides.push_back(fetch(toOperand(end->block->back().getOperand(
                                    result.getResultNumber())),
                                *end));
      define(result, stretch, add(1, std::move(sides)));
    }
    return stretch;
  }

  /// Returns the last stretch of `block`.
  Stretch addBlock(Block &block) {
    Stretch stretch{&block};
    for (Operation &op : block.without_terminator()) {
      if (isBranch(&op)) {
        stretch = addBranch(&op, stretch);
      } else if (!op.hasTrait<OpTrait::ConstantLike>()) {
        Vertex vertex = addOperation(&op, stretch);
        for (Value result : op.getResults())
          define(result, stretch, vertex);
      }
    }
    return stretch;
  }

  AffineForOp loop;
  const poly::Machine &machine;
  poly::OperationGraph graph;
  LoweredBody lowered;
  std::vector<Vertex> accesses;
  DenseMap<Operation *, Branch> branches;
  /// The stretch that computes a value, and its vertex in each that it reaches.
  DenseMap<const void *, const void *> homes;
  DenseMap<std::pair<const void *, const void *>, Vertex> vertices;
};

} // namespace

LoweredBody polyperfect::lowerBody(AffineForOp loop,
                                   const poly::Machine &machine) {
  return BodyLowering(loop, machine).run();
}
