#include "Cost/Datapaths.h"

#include "Analysis/Effects.h"
#include "polyhedral/Cost/Machine.h"

#include "Compatibility.h"
#include "mlir/IR/IntegerSet.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using poly::Machine;

static unsigned countSteps(AffineExpr expr, bool hoists) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary || (hoists && expr.isSymbolicOrConstant()))
    return 0;
  unsigned own = Machine::kDivisionOperations;
  if (expr.getKind() == AffineExprKind::Add)
    own = 1;
  else if (expr.getKind() == AffineExprKind::Mul)
    own = binary.getRHS() != -1;
  return own + countSteps(binary.getLHS(), hoists) +
         countSteps(binary.getRHS(), hoists);
}

static unsigned countSteps(ArrayRef<AffineExpr> exprs, bool hoists) {
  unsigned operations = 0;
  for (AffineExpr expr : exprs)
    operations += countSteps(expr, hoists);
  return operations;
}

unsigned polyperfect::countOperations(Operation *op, bool hoists) {
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>())
    return 0;
  if (AffineMap map = getComputedMap(op))
    return countSteps(map.getResults(), hoists) + 2 * (map.getNumResults() - 1);
  auto branch = dyn_cast<affine::AffineIfOp>(op);
  if (!branch)
    return 1;
  // Each constraint is compared, and then joined to the others or branched on.
  unsigned operations = 0;
  for (AffineExpr constraint : branch.getIntegerSet().getConstraints())
    operations += 1 + std::max(countSteps(constraint, hoists), 1U);
  return operations;
}

/// By its name, since each dialect of numbers has the same ones.
poly::Unit polyperfect::findUnit(Operation *op) {
  using poly::Unit;
  StringRef name = op->getName().stripDialect();
  if (name == "muli")
    return llvm::any_of(
               op->getOperands(),
               [](Value one) { return matchPattern(one, m_Constant()); })
               ? Unit::Integer
               : Unit::IntegerMultiply;
  if (op->getName().getDialectNamespace() == "math" &&
      !name.starts_with("abs") && !name.ends_with("sqrt") && name != "fma")
    return Unit::Function;
  if (name.ends_with("sqrt"))
    return Unit::SquareRoot;
  if (name.contains("div") || name.starts_with("rem"))
    return name.ends_with("f") ? Unit::FloatDivide : Unit::IntegerDivide;
  if (name == "addf" || name == "subf" || name == "fma")
    return Unit::FloatAdd;
  if (name == "mulf")
    return Unit::FloatMultiply;
  if (name == "cmpf" || ((name.starts_with("max") || name.starts_with("min")) &&
                         name.ends_with("f")))
    return Unit::FloatCompare;
  return isa<CallOpInterface>(op) ? Unit::Function : Unit::Integer;
}

/// Tells the cost model how the cells of `buffer` lie in memory.
static void readLayout(Value buffer, poly::Storage &storage) {
  auto type = buffer ? dyn_cast<MemRefType>(buffer.getType()) : nullptr;
  if (!type || storage.isRegister || storage.scope)
    return;
  if (type.getElementType().isIntOrFloat())
    storage.bytes =
        llvm::divideCeil(std::max(type.getElementTypeBitWidth(), 1U), 8);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type.getLayout().isIdentity() &&
      succeeded(getStrides(type, strides, offset)) &&
      llvm::is_contained(strides, 1) && strides.back() != 1)
    storage.rowSubscript = llvm::find(strides, 1) - strides.begin();
}

namespace {

class DatapathReader {
public:
  DatapathReader(const NestModel &model, const StatementCode &code,
                 const poly::StatementBody &body)
      : model(model), code(code), body(body) {
    for (auto [op, position] : code.accessors)
      positions[op].push_back(position);
  }

  poly::Datapath run() {
    for (Value input : code.inputs)
      if (std::optional<unsigned> read = findRegister(input, /*writes=*/false))
        producers[input] = add({0, read});
    for (Operation *op : code.ops)
      read(op);
    auto assign = [&](Value target, Value source) {
      if (std::optional<unsigned> write = findRegister(target, /*writes=*/true))
        add({0, write, stepsOf(source)});
    };
    for (Value output : code.outputs)
      assign(output, output);
    for (const Transfer &transfer : code.transfers)
      assign(transfer.target, transfer.source);
    return std::move(datapath);
  }

private:
  using Step = poly::Datapath::Step;

  unsigned add(Step step) {
    datapath.steps.push_back(std::move(step));
    return datapath.steps.size() - 1;
  }

  std::optional<unsigned> findRegister(Value value, bool writes) const {
    auto held = model.registers.find(value);
    if (held != model.registers.end())
      for (auto [position, access] : llvm::enumerate(body.accesses))
        if (access.storage == held->second && access.writes == writes)
          return position;
    return std::nullopt;
  }

  std::vector<unsigned> stepsOf(ValueRange values) const {
    std::vector<unsigned> steps;
    for (Value value : values)
      if (auto known = producers.find(value); known != producers.end())
        steps.push_back(known->second);
    return steps;
  }

  void read(Operation *op) {
    Step step{countOperations(op, /*hoists=*/true), std::nullopt,
              stepsOf(op->getOperands()), 0, findUnit(op)};
    if (auto own = positions.find(op); own != positions.end()) {
      for (unsigned position : llvm::drop_end(own->second))
        step.inputs.push_back(add({1, position, stepsOf(op->getOperands())}));
      step.access = own->second.back();
    }
    unsigned result = add(std::move(step));
    if (op->getNumRegions() > 0)
      return readRegions(op, result);
    for (Value value : op->getResults())
      producers[value] = result;
  }

  /// Each result is picked by `control` from what the regions yield for it.
  void readRegions(Operation *op, unsigned control) {
    SmallVector<Operation *, 2> yields;
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        for (Value argument : block.getArguments())
          producers[argument] = control;
        for (Operation &inner : block.without_terminator())
          read(&inner);
        if (!block.empty() &&
            block.back().getNumOperands() == op->getNumResults())
          yields.push_back(&block.back());
      }
    for (OpResult result : op->getResults()) {
      Step merge{1, std::nullopt, {control}, Machine::kBranchDelay - 1};
      for (Operation *yield : yields)
        llvm::append_range(
            merge.inputs, stepsOf(yield->getOperand(result.getResultNumber())));
      producers[result] = add(std::move(merge));
    }
  }

  const NestModel &model;
  const StatementCode &code;
  const poly::StatementBody &body;
  poly::Datapath datapath;
  /// For each operation with effects, its positions in
  /// `StatementBody::accesses`.
  llvm::SmallDenseMap<Operation *, SmallVector<unsigned, 1>, 8> positions;
  llvm::SmallDenseMap<Value, unsigned, 16> producers;
};

} // namespace

void polyperfect::readDatapaths(NestModel &model) {
  for (auto [code, body] : llvm::zip_equal(model.code, model.scop.bodies))
    body.datapath = DatapathReader(model, code, body).run();
  for (auto [buffer, storage] :
       llvm::zip_equal(model.storageValues, model.scop.storages))
    readLayout(buffer, storage);
}
