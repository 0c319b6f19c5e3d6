#include "Validate/Interpret/Interpreter.h"

#include "Validate/Interpret/Execution.h"
#include "Validate/Lift/Behaviour.h"

#include "Validate/Lift/Reductions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace polyperfect::validate;

namespace {

/// Regions and calls nest on the machine's stack.
constexpr unsigned kMaxCallNesting = 200;
/// This many operands and terms of affine expressions take as long as a step.
constexpr uint64_t kTermsPerStep = 8;

/// A negative divisor is undefined. This is what `--lower-affine` makes of it.
int64_t divideAsLowered(AffineExprKind kind, int64_t a, int64_t b) {
  if (!llvm::isInt<32>(a) || !llvm::isInt<32>(b))
    abandon("an affine map divides by a negative number");
  if (kind == AffineExprKind::Mod)
    return a % b < 0 ? (a % b) + b : a % b;
  if (kind == AffineExprKind::FloorDiv)
    return a < 0 ? -1 - ((-1 - a) / b) : a / b;
  return a <= 0 ? -(-a / b) : ((a - 1) / b) + 1;
}

int64_t evaluateExpr(AffineExpr expr, ArrayRef<int64_t> operands,
                     unsigned numDims, unsigned width, uint64_t &terms,
                     bool &isUndefined) {
  ++terms;
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    if (!llvm::isIntN(width, constant.getValue()))
      abandon("index arithmetic overflows");
    return constant.getValue();
  }
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t a = evaluateExpr(binary.getLHS(), operands, numDims, width, terms,
                           isUndefined);
  int64_t b = evaluateExpr(binary.getRHS(), operands, numDims, width, terms,
                           isUndefined);
  AffineExprKind kind = expr.getKind();
  if (kind == AffineExprKind::Add || kind == AffineExprKind::Mul) {
    int64_t result = 0;
    if ((kind == AffineExprKind::Add ? llvm::AddOverflow(a, b, result)
                                     : llvm::MulOverflow(a, b, result)) ||
        !llvm::isIntN(width, result))
      abandon("index arithmetic overflows");
    return result;
  }
  if (b == 0)
    trap("divides by zero");
  if (b < 0) {
    isUndefined = true;
    return divideAsLowered(kind, a, b);
  }
  if (kind == AffineExprKind::Mod)
    return llvm::mod(a, b);
  // MLIR lowers it by negating a negative dividend.
  if (kind == AffineExprKind::CeilDiv && a == llvm::minIntN(width))
    abandon("index arithmetic overflows");
  return kind == AffineExprKind::FloorDiv ? llvm::divideFloorSigned(a, b)
                                          : llvm::divideCeilSigned(a, b);
}

} // namespace

void Interpreter::charge(uint64_t work) {
  steps -= std::min(steps, work);
  if (steps == 0)
    abandon("the budget of steps is spent");
}

Scalars Interpreter::get(ValueRange range) const {
  Scalars result;
  for (Value value : range)
    result.push_back(values.lookup(value));
  return result;
}

int64_t Interpreter::getInteger(Value value) const {
  Scalar scalar = values.lookup(value);
  if (scalar.kind == Scalar::Kind::Poison)
    trap("takes a condition or an index from an undefined value");
  if (!scalar.isKnown())
    abandon("a condition or an index cannot be computed");
  doubtIf(scalar.isGarbage);
  return scalar.bits;
}

Integers Interpreter::getIntegers(ValueRange range) const {
  Integers result;
  for (Value value : range)
    result.push_back(getInteger(value));
  return result;
}

Integers Interpreter::getIntegers(ArrayRef<OpFoldResult> range) const {
  Integers result;
  for (OpFoldResult entry : range)
    result.push_back(isa<Value>(entry)
                         ? getInteger(cast<Value>(entry))
                         : cast<IntegerAttr>(cast<Attribute>(entry)).getInt());
  return result;
}

Integers Interpreter::apply(ArrayRef<AffineExpr> exprs, ValueRange operands,
                            unsigned numDims) {
  Integers known = getIntegers(operands), results;
  uint64_t terms = known.size();
  bool isUndefined = false;
  for (AffineExpr expr : exprs)
    results.push_back(
        evaluateExpr(expr, known, numDims, indexWidth, terms, isUndefined));
  doubtIf(isUndefined);
  charge(terms / kTermsPerStep);
  return results;
}

Operation *Interpreter::lookUp(Operation *user, SymbolRefAttr symbol) const {
  Operation *found = SymbolTable::lookupNearestSymbolFrom(user, symbol);
  if (!found && options.symbolScope)
    found = SymbolTable::lookupNearestSymbolFrom(options.symbolScope, symbol);
  if (!found)
    abandon("a symbol cannot be found");
  return found;
}

bool Interpreter::isReversed(Decision::Kind kind, Operation *op, bool holds) {
  if (!options.isTraced)
    return false;
  run.decisions.push_back({kind, holds, op, run.iteration, run.actions.size()});
  return options.reversed == run.decisions.size() - 1;
}

Scalars Interpreter::runRegion(Region &region, ArrayRef<Scalar> arguments) {
  if (region.empty())
    return {};
  if (!region.hasOneBlock() || !region.front().mightHaveTerminator())
    abandon("a region has unstructured control flow");
  if (++nesting > kMaxCallNesting)
    abandon("regions and calls nest too deeply");
  Block &block = region.front();
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments))
    values[argument] = value;
  size_t outerBuffers = stackBuffers.size();
  for (Operation &op : block.without_terminator()) {
    run.stoppedAt = &op;
    charge(1);
    Scalars results = runOp(&op);
    results.resize(op.getNumResults());
    for (auto [result, value] : llvm::zip(op.getResults(), results))
      values[result] = value;
  }
  if (region.getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>())
    while (stackBuffers.size() > outerBuffers)
      memory.release(stackBuffers.pop_back_val(), /*isOnStack=*/true);
  --nesting;
  return get(block.back().getOperands());
}

Scalars Interpreter::runLoop(Operation *loop, int64_t lower, int64_t upper,
                             int64_t step, ValueRange inits) {
  // It is undefined, but once lowered an empty range just ends.
  doubtIf(step <= 0);
  if (step <= 0 && lower < upper)
    abandon("a step is not positive");
  Scalars carried = get(inits);
  Region &body = loop->getRegion(0);
  Type type = body.getArgument(0).getType();
  unsigned width = type.isIndex() ? indexWidth : type.getIntOrFloatBitWidth();
  run.iteration.emplace_back();
  auto visit = [&](Decision::Kind kind, int64_t iv) {
    run.iteration.back() = iv;
    if (isReversed(kind, loop) == (kind == Decision::Kind::Iteration))
      return;
    charge(1);
    carried.insert(carried.begin(), Scalar::known(iv));
    carried = runRegion(body, carried);
  };
  int64_t iv = lower;
  if (int64_t early = 0;
      lower < upper && !llvm::SubOverflow(lower, step, early))
    visit(Decision::Kind::Start, early);
  while (iv < upper) {
    visit(Decision::Kind::Iteration, iv);
    if (llvm::AddOverflow(iv, step, iv) ||
        !(loop->getAttr("unsignedCmp") || llvm::isIntN(width, iv)))
      abandon("index arithmetic overflows");
  }
  visit(Decision::Kind::End, iv);
  run.iteration.pop_back();
  return carried;
}

Scalars Interpreter::runWhile(scf::WhileOp loop) {
  Scalars carried = get(loop.getInits());
  for (run.iteration.push_back(0);; ++run.iteration.back()) {
    charge(1);
    carried = runRegion(loop.getBefore(), carried);
    carried.erase(carried.begin());
    if (!decide(loop, getInteger(loop.getConditionOp().getCondition()) != 0))
      break;
    carried = runRegion(loop.getAfter(), carried);
  }
  run.iteration.pop_back();
  return carried;
}

Scalars Interpreter::runAccess(Operation *op, const Element &element) {
  bool isNatural = element.alignment <=
                   getNaturalAlignment(getElementTypeOrSelf(element.memref));
  return {access(op, values.lookup(element.memref),
                 apply(element.map, element.operands),
                 element.stored ? std::optional(values.lookup(element.stored))
                                : std::nullopt,
                 isNatural ? 1 : element.alignment)};
}

Scalar Interpreter::access(Operation *op, Scalar memref,
                           ArrayRef<int64_t> subscripts,
                           std::optional<Scalar> stored, uint64_t alignment) {
  auto [number, position] = memory.locate(memref, subscripts, alignment);
  checkForRace(op, number, position, stored.has_value());
  Storage &buffer = run.buffers[number];
  if (!stored)
    return buffer.read(position).value;
  if (buffer.isConstant)
    trap("stores to a constant global");
  Scalar value = *stored;
  if (options.isTraced && !buffer.name.empty()) {
    Scalar old = buffer.read(position).value;
    if (old.kind != value.kind || old.bits != value.bits)
      run.actions.push_back({op, run.iteration, number, position, value});
  }
  buffer.written[position] = {value, op};
  return {};
}

// An external callee is played by one that returns arbitrary values.
Scalars Interpreter::runEvent(Operation *op) {
  Event event{op, get(op->getOperands()), {}};
  uint64_t work = op->getNumOperands();
  for (auto [type, scalar] : llvm::zip(op->getOperandTypes(), event.operands))
    if (isa<BaseMemRefType>(type))
      scalar = memory.digest(scalar, work);
    else if (isa<VectorType>(type))
      scalar = digestVector(scalar);
  // The events of a parallel loop come in any order.
  doubtIf(!parallels.empty());
  if (inputs.meddling && op != &op->getBlock()->back())
    event.sharedMemory = memory.meddle(work);
  charge(work);
  if (options.isTraced)
    run.actions.push_back({op,
                           run.iteration,
                           std::nullopt,
                           static_cast<int64_t>(run.events.size()),
                           {}});
  run.events.push_back(std::move(event));
  Scalars results;
  for (Type type : op->getResultTypes())
    results.push_back(makeCallResult(inputs, numCalls, results.size(), type));
  numCalls += isa<CallOpInterface>(op) || !op->isRegistered();
  return results;
}

/// Whether an attribute of the LLVM dialect may promise something that the
/// inputs or the played callees do not keep, as a range or `readnone` does.
static bool makesPromise(NamedAttribute entry) {
  StringRef name = entry.getName();
  if (!name.consume_front("llvm."))
    return name == "memory_effects" || name == "passthrough";
  return !llvm::is_contained({"noalias", "linkage", "emit_c_interface",
                              "signext", "zeroext", "noundef"},
                             name);
}

static bool makesPromise(FunctionOpInterface function) {
  auto inList = [](ArrayAttr list) {
    return list &&
           llvm::any_of(list.getAsRange<DictionaryAttr>(), [](auto entries) {
             return llvm::any_of(entries, [](NamedAttribute entry) {
               return makesPromise(entry);
             });
           });
  };
  return inList(function.getAllArgAttrs()) ||
         inList(function.getAllResultAttrs()) ||
         llvm::any_of(function->getAttrDictionary(),
                      [](NamedAttribute entry) { return makesPromise(entry); });
}

bool Interpreter::mayOverlap(Scalar memref, Scalar other) const {
  return !memref.isKnown() || !other.isKnown() ||
         memory.getPlace(memref).first == memory.getPlace(other).first;
}

/// Looks for a breach of `llvm.noundef` or `llvm.noalias`.
void Interpreter::checkArguments(FunctionOpInterface callee,
                                 ArrayRef<Scalar> arguments) {
  ArrayRef<Type> types = callee.getArgumentTypes();
  for (auto [position, type] : llvm::enumerate(types)) {
    Scalar own = arguments[position];
    doubtIf(callee.getArgAttr(position, "llvm.noundef") && !own.isCertain());
    if (!isa<BaseMemRefType>(type) ||
        !callee.getArgAttr(position, "llvm.noalias"))
      continue;
    // The callee may also reach a global by its name.
    doubtIf(!own.isKnown() ||
            StringRef(run.buffers[memory.getPlace(own).first].name)
                .starts_with("@"));
    for (size_t other = 0; other < types.size(); ++other)
      doubtIf(other != position && isa<BaseMemRefType>(types[other]) &&
              mayOverlap(own, arguments[other]));
  }
}

Scalars Interpreter::runCall(CallOpInterface call) {
  auto symbol = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  if (!symbol)
    abandon("a call is indirect");
  auto callee = dyn_cast<FunctionOpInterface>(lookUp(call, symbol));
  if (callee && makesPromise(callee))
    abandon("an attribute of a callee is not understood");
  Scalars arguments = get(call.getArgOperands());
  if (callee && callee.getNumArguments() <= arguments.size())
    checkArguments(callee, arguments);
  if (callee && callee.isExternal()) {
    Scalars results = runEvent(call);
    if (endsProgram(callee))
      throw StopRun(Run::End::Exited, "ends the program");
    return results;
  }
  if (!callee || !options.followCalls)
    abandon("the body of a callee cannot be read");
  DenseMap<Value, Scalar> callerValues =
      std::exchange(values, DenseMap<Value, Scalar>());
  Scalars results = runRegion(callee.getFunctionBody(), arguments);
  values = std::move(callerValues);
  return results;
}

Scalars Interpreter::runMemRefOp(Operation *op) {
  if (isNamed(op, "memref", "distinct_objects")) {
    Scalars memrefs = get(op->getOperands());
    for (size_t one = 0; one < memrefs.size(); ++one)
      for (size_t other = 0; other < one; ++other)
        doubtIf(mayOverlap(memrefs[one], memrefs[other]));
    return memrefs;
  }
  // These do not trap on poison, but pass it on.
  if (isa<memref::SubViewOp, memref::CastOp, memref::DimOp>(op))
    for (Scalar operand : get(op->getOperands()))
      if (!operand.isKnown())
        return {operand};
  return TypeSwitch<Operation *, Scalars>(op)
      .Case([&](memref::AllocaOp alloca) -> Scalars {
        return {stackBuffers.emplace_back(memory.allocate(
            alloca.getType(), getIntegers(alloca.getDynamicSizes()), nullptr))};
      })
      .Case([&](memref::AllocOp alloc) -> Scalars {
        return {memory.allocate(alloc.getType(),
                                getIntegers(alloc.getDynamicSizes()), op)};
      })
      .Case([&](memref::DeallocOp dealloc) -> Scalars {
        memory.release(values.lookup(dealloc.getMemref()), /*isOnStack=*/false);
        return {};
      })
      .Case([&](memref::GetGlobalOp get) -> Scalars {
        auto global = dyn_cast<memref::GlobalOp>(lookUp(op, get.getNameAttr()));
        return {memory.getGlobal(get.getType(), get.getName(),
                                 !global || global.getConstant())};
      })
      .Case([&](memref::CastOp cast) -> Scalars {
        auto type = dyn_cast<MemRefType>(cast.getType());
        return {type ? memory.cast(values.lookup(cast.getSource()), type)
                     : Scalar()};
      })
      .Case([&](memref::SubViewOp view) -> Scalars {
        return {memory.makeSubview(values.lookup(view.getSource()),
                                   getIntegers(view.getMixedOffsets()),
                                   getIntegers(view.getMixedSizes()),
                                   getIntegers(view.getMixedStrides()),
                                   view.getDroppedDims())};
      })
      .Case([&](memref::DimOp dim) -> Scalars {
        ArrayRef<int64_t> shape =
            memory.getShape(values.lookup(dim.getSource()));
        auto position = static_cast<uint64_t>(getInteger(dim.getIndex()));
        if (position >= shape.size())
          trap("asks for a dimension that does not exist");
        return {Scalar::known(shape[position])};
      })
      .Default([&](Operation *) { return runPlainOp(op); });
}

Scalars Interpreter::runPlainOp(Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op))
    return runCall(call);
  if ((!op->isRegistered() && op->getNumRegions() == 0) ||
      isNamed(op, "vector", "print"))
    return runEvent(op);
  if (isNamed(op, "cf", "assert")) {
    if (getInteger(op->getOperand(0)) != 0)
      return {};
    runEvent(op);
    throw StopRun(Run::End::Exited, "fails an assertion");
  }
  if (isNamed(op, "llvm", "intr.assume") && op->getNumOperands() == 1) {
    if (getInteger(op->getOperand(0)) == 0)
      trap("assumes what is false");
    return {};
  }
  if (hasVectors(op))
    return runVectorOp(op);
  if (isNamed(op, "affine", "linearize_index delinearize_index"))
    return runIndexOp(op);
  Scalars operands = get(op->getOperands());
  if (isa<arith::SelectOp>(op) && operands.front().isKnown())
    operands.front().bits = decide(op, operands.front().bits != 0);
  return {compute(op, operands)};
}

// Both are undefined for a digit that is not below its size.
Scalars Interpreter::runIndexOp(Operation *op) {
  bool splits = isNamed(op, "affine", "delinearize_index");
  Integers operands = getIntegers(op->getOperands()), basis;
  auto sizes = op->getAttrOfType<DenseI64ArrayAttr>("static_basis");
  if (!sizes)
    abandon("an operation is not understood");
  for (int64_t size : llvm::reverse(sizes.asArrayRef()))
    basis.push_back(ShapedType::isDynamic(size) ? operands.pop_back_val()
                                                : size);
  if (llvm::any_of(basis, [](int64_t size) { return size <= 0; }))
    abandon("a basis is not positive");
  // `basis` runs from the inside out, and may lack the outermost size.
  size_t count = splits ? op->getNumResults() : operands.size();
  Scalars digits(count);
  int64_t index = splits ? operands.front() : 0;
  for (size_t place = 0; place < count; ++place) {
    size_t dim = splits ? place : count - 1 - place;
    int64_t digit = splits ? index : operands[place];
    if (splits && place + 1 < count) {
      digit = llvm::mod(index, basis[dim]);
      index = llvm::divideFloorSigned(index, basis[dim]);
    } else if (!splits &&
               ((place > 0 && llvm::MulOverflow(index, basis[dim], index)) ||
                llvm::AddOverflow(index, digit, index) ||
                !llvm::isIntN(indexWidth, index))) {
      abandon("index arithmetic overflows");
    }
    doubtIf(digit < 0 || (dim < basis.size() && digit >= basis[dim]));
    digits[count - 1 - place] = Scalar::known(digit);
  }
  return splits ? digits : Scalars{Scalar::known(index)};
}

Scalar Interpreter::compute(Operation *op, ArrayRef<Scalar> operands) {
  std::optional<Scalar> result = evaluate(op, operands, indexWidth);
  // Where the result is not known, neither is whether the operation traps.
  if (result && !result->isCertain() && getPurity(op) != Purity::Total) {
    if (!result->isKnown())
      abandon("an operation is not understood");
    doubtIf(true);
  }
  if (!result)
    trap("divides by zero, or overflows in a division");
  return *result;
}

Scalars Interpreter::runOp(Operation *op) {
  using namespace affine;
  StringRef dialect = op->getName().getDialectNamespace();
  if (std::optional<Element> element = asElement(op))
    return runAccess(op, *element);
  if (auto aligned = dyn_cast<memref::AssumeAlignmentOp>(op))
    return {memory.assumeAlignment(values.lookup(aligned.getMemref()),
                                   aligned.getAlignment())};
  if (dialect == "memref") {
    // A view or a cast is unknown if its source may lack what it states.
    Scalars results = runMemRefOp(op);
    doubtIf(!results.empty() && !results.front().isKnown() &&
            getPurity(op) != Purity::Total);
    return results;
  }
  if (dialect != "affine" && dialect != "scf")
    return runPlainOp(op);
  if (isParallelLoop(op))
    return runParallel(op);
  return TypeSwitch<Operation *, Scalars>(op)
      .Case([&](AffineIfOp branch) {
        IntegerSet set = branch.getIntegerSet();
        Integers sums =
            apply(set.getConstraints(), branch.getOperands(), set.getNumDims());
        bool holds = true;
        for (auto [sum, isEq] : llvm::zip(sums, set.getEqFlags()))
          holds &= isEq ? sum == 0 : sum >= 0;
        return runRegion(op->getRegion(decide(op, holds) ? 0 : 1), {});
      })
      .Case([&](AffineForOp loop) {
        Integers lower =
            apply(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
        Integers upper =
            apply(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
        if (lower.empty() || upper.empty())
          abandon("a loop lacks a bound");
        return runLoop(op, *llvm::max_element(lower), *llvm::min_element(upper),
                       loop.getStepAsInt(), loop.getInits());
      })
      .Case<AffineApplyOp, AffineMinOp, AffineMaxOp>([&](auto user) -> Scalars {
        for (Scalar operand : get(op->getOperands()))
          if (!operand.isKnown())
            return {operand};
        Integers results = apply(user.getMap(), op->getOperands());
        if (results.empty())
          return {};
        return {Scalar::known(isa<AffineMinOp>(op)
                                  ? *llvm::min_element(results)
                                  : *llvm::max_element(results))};
      })
      .Case([&](scf::IfOp branch) {
        bool holds = decide(op, getInteger(branch.getCondition()) != 0);
        return runRegion(op->getRegion(holds ? 0 : 1), {});
      })
      .Case([&](scf::WhileOp loop) { return runWhile(loop); })
      .Case([&](scf::ExecuteRegionOp fence) {
        if (!isa<scf::YieldOp>(fence.getRegion().front().back()))
          abandon("a region has unstructured control flow");
        return runRegion(fence.getRegion(), {});
      })
      .Case([&](scf::ForOp loop) {
        int64_t lower = getInteger(loop.getLowerBound()),
                upper = getInteger(loop.getUpperBound());
        if (op->getAttr("unsignedCmp") && std::min(lower, upper) < 0)
          abandon("an unsigned bound is too large");
        return runLoop(op, lower, upper, getInteger(loop.getStep()),
                       loop.getInitArgs());
      })
      .Default([&](Operation *) { return runPlainOp(op); });
}

void Interpreter::runEntry(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  indexWidth =
      getWidthOfIndex(options.symbolScope ? options.symbolScope : function);
  if (indexWidth > 64 || makesPromise(function))
    abandon("an attribute of the function is not understood");
  Scalars arguments;
  for (BlockArgument argument : body.getArguments()) {
    unsigned position = argument.getArgNumber();
    Type type = argument.getType();
    if (auto memref = dyn_cast<MemRefType>(type))
      arguments.push_back(memory.makeArgument(
          memref, position,
          position < function.getNumArguments() &&
              function.getArgAttr(position, "llvm.noalias")));
    else
      arguments.push_back(makeArgumentValue(inputs, argument));
    if (isa<MemRefType>(type))
      run.arguments[position] = memory.getPlace(arguments.back());
    if (type.isIndex() && !llvm::isIntN(indexWidth, arguments.back().bits))
      abandon("an argument does not fit an index");
  }
  runRegion(body, arguments);
  run.stoppedAt = &body.front().back();
  runEvent(run.stoppedAt);
}

bool polyperfect::validate::endsProgram(FunctionOpInterface callee) {
  return llvm::is_contained(
      {"exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_fail"},
      callee.getName());
}

Scalar polyperfect::validate::makeArgumentValue(const Inputs &inputs,
                                                BlockArgument argument) {
  auto given = inputs.integers.find(argument.getArgNumber());
  if (given != inputs.integers.end())
    return makeScalar(argument.getType(), given->second);
  return makeArbitraryScalar(argument.getType(),
                             mix(inputs.seed, argument.getArgNumber()),
                             inputs.seed % 2 == 0);
}

Scalar polyperfect::validate::makeCallResult(const Inputs &inputs,
                                             size_t number, size_t position,
                                             Type type) {
  return makeArbitraryScalar(type, mix(mix(~inputs.seed, number + 1), position),
                             inputs.seed % 2 == 0);
}

Run polyperfect::validate::interpret(FunctionOpInterface function,
                                     const Inputs &inputs,
                                     const RunOptions &options,
                                     uint64_t &steps) {
  Run run;
  run.stoppedAt = function;
  try {
    Interpreter(inputs, options, steps, run).runEntry(function);
  } catch (const StopRun &stop) {
    run.end = stop.end;
    if (!run.race)
      run.cause = stop.cause;
  }
  return run;
}
