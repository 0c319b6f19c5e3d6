// Loops and branches. A carried value is a variable, which inner loops and
// branches update in place where they can. So a perfect nest is one in C too.

#include "Analysis/Ranges.h"
#include "Model/LoopTree.h"
#include "Targets/Hls/C/FunctionWriter.h"
#include "Targets/Hls/C/Integers.h"
#include "Targets/Hls/C/Steps.h"
#include "polyhedral/Analysis/Ranges.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace polyperfect::hls {

static bool isIf(Operation *op) {
  return isa_and_present<affine::AffineIfOp, scf::IfOp>(op);
}

/// The location of a loop with results names those.
static StringRef getLoopName(Operation *loop, const NestRequest &request) {
  if (auto name = loop->getAttrOfType<StringAttr>(request.nameAttribute))
    return name;
  auto named = dyn_cast<NameLoc>(loop->getLoc());
  return named && loop->getNumResults() == 0 ? named.getName().strref() : "";
}

/// The variable of `value`, if `op` may overwrite it: nothing needs it once
/// `op` has started, or for a branch, once `op` has ended.
const Expression *FunctionWriter::findReusable(Value value, Operation *op) {
  if (!owners.contains(value) ||
      op->isAncestor(value.getParentBlock()->getParentOp()))
    return nullptr;
  for (Operation *around = op; around->getBlock() != value.getParentBlock();)
    if (around = around->getParentOp(); !isIf(around))
      return nullptr;
  auto needsIt = [&](Operation *user) {
    return !(isIf(op) && op->isAncestor(user)) &&
           !insideMutuallyExclusiveRegions(user, op);
  };
  return llvm::count_if(value.getUsers(), needsIt) == (isIf(op) ? 0 : 1)
             ? &scalars[value]
             : nullptr;
}

/// The values that `result` may have, through all branches.
static void listSources(Value result, SmallVectorImpl<Value> &sources) {
  auto own = dyn_cast<OpResult>(result);
  sources.push_back(result);
  // A long chain of branches would take quadratic time.
  if (own && isIf(own.getOwner()) && sources.size() < 16)
    for (Region &region : own.getOwner()->getRegions())
      listSources(
          region.front().getTerminator()->getOperand(own.getResultNumber()),
          sources);
}

void FunctionWriter::writeIf(Operation *op, const Expression &test) {
  settleLoads();
  SmallVector<Parts> variables;
  SmallVector<bool> isNew;
  llvm::SmallDenseSet<Value> reused;
  for (Value result : op->getResults()) {
    SmallVector<Value> sources;
    listSources(result, sources);
    auto *old = llvm::find_if(sources, [&](Value source) {
      return findReusable(source, op) && reused.insert(source).second;
    });
    isNew.push_back(old == sources.end());
    variables.push_back(
        isNew.back()
            ? makeVariables(result.getType(), takeName(getOwnName(result)))
            : Parts{scalars[*old]});
  }

  Statement branch{test.text, test.reads, std::nullopt, negate(test).text,
                   Statement::Kind::If};
  Statements *sides[] = {&branch.body, &branch.otherwise};
  Parts all, yielded[2];
  for (const Parts &parts : variables)
    llvm::append_range(all, parts);
  bool isChoice =
      op->getNumResults() == 1 && !isa<MemRefType>(op->getResultTypes()[0]);
  for (auto [region, side, values] :
       llvm::zip(op->getRegions(), sides, yielded)) {
    if (region.empty())
      continue;
    llvm::SaveAndRestore inside(current, side);
    Names::Scope scope(names);
    writeBlock(region.front());
    values = read(region.front().getTerminator()->getOperands());
    isChoice &= side->empty();
    assign(all, values);
  }
  if (isChoice)
    return define(op->getResult(0), choose(test, yielded[0][0], yielded[1][0]));

  size_t position = 0;
  for (auto [result, parts, needsDeclaration] :
       llvm::zip(op->getResults(), variables, isNew)) {
    for (Expression &part : parts) {
      if (needsDeclaration)
        declare(part);
      part.range = yielded[0][position].range | yielded[1][position].range;
      ++position;
    }
    bindParts(result, parts);
    if (!isa<MemRefType>(result.getType()))
      owners.insert(result);
  }
  current->push_back(std::move(branch));
}

/// Declares the variables of the `arguments` of `loop`.
FunctionWriter::Parts FunctionWriter::carry(Operation *loop, ValueRange inits,
                                            ValueRange arguments) {
  Parts all;
  auto rangeOf = [&](Value value) {
    auto known = scalars.find(value);
    return known == scalars.end() ? Interval() : known->second.range;
  };
  DenseMap<Value, Interval> stepped =
      findSteppedValues(loop, inits, arguments, rangeOf);
  for (auto [init, argument] : llvm::zip(inits, arguments)) {
    Parts values = read(ValueRange(init)), parts;
    Interval any = isa<MemRefType>(init.getType())
                       ? Interval()
                       : anyOf(init.getType(), indexWidth).range;
    const Expression *old = findReusable(init, loop);
    if (old) {
      parts = {*old};
      parts[0].range = any;
    } else {
      parts = makeVariables(argument.getType(),
                            takeName(getOwnName(argument), "carried"));
      for (auto [part, value] : llvm::zip(parts, values))
        declare(part, &value);
    }
    if (auto known = stepped.find(argument);
        known != stepped.end() && any.contains(known->second))
      parts[0].range = known->second;
    llvm::append_range(all, parts);
  }
  bindParts(arguments, all);
  settleLoads();
  return all;
}

/// They are numbers: those of an unsigned loop are not negative.
struct FunctionWriter::Bounds {
  Expression lower, upper, step;
  /// Set if `upper` is just this.
  std::optional<Sum> onlyUpper = std::nullopt;
};

FunctionWriter::Bounds FunctionWriter::readBounds(affine::AffineForOp loop) {
  Bounds bounds{{}, {}, literal(loop.getStepAsInt())};
  for (bool isLower : {true, false}) {
    affine::AffineBound bound =
        isLower ? loop.getLowerBound() : loop.getUpperBound();
    Parts operands;
    for (Value operand : bound.getOperands()) {
      Expression value = read(operand);
      operands.push_back(value.readsMemory ? hold(value, getOwnName(operand))
                                           : value);
    }
    AffineMap map = bound.getMap();
    Expression &side = isLower ? bounds.lower : bounds.upper;
    for (auto [k, expr] : llvm::enumerate(map.getResults())) {
      Sum sum(expr, map.getNumDims(), operands);
      Expression next = sum.write(Interval::ofWidth(indexWidth));
      side = k == 0 ? next : extremum(side, next, isLower);
      if (!isLower && map.getNumResults() == 1)
        bounds.onlyUpper = sum;
    }
  }
  return bounds;
}

FunctionWriter::Bounds FunctionWriter::readBounds(scf::ForOp loop) {
  auto number = [&](Value value, bool isRepeated) {
    Expression own = read(value);
    own = comparesUnsigned(loop)
              ? withoutSign(own, getWidth(value.getType(), indexWidth))
              : withSign(own);
    return isRepeated && own.readsMemory ? hold(own, getOwnName(value)) : own;
  };
  return {number(loop.getLowerBound(), false),
          number(loop.getUpperBound(), true), number(loop.getStep(), true)};
}

void FunctionWriter::writeFor(Operation *loop, const Bounds &bounds,
                              ValueRange inits) {
  Block &body = getLoopBody(loop);
  ValueRange arguments = body.getArguments().drop_front();
  Parts carried = carry(loop, inits, arguments);

  const auto &[lower, upper, step, onlyUpper] = bounds;
  Interval steps = step.range.max({1, 1});
  Interval reached = lower.range + steps * Interval{0, poly::kMaxIterations};
  Interval range{lower.range.least,
                 std::max(lower.range.least, std::min(upper.range.greatest - 1,
                                                      reached.greatest))};
  // The last step must fit too. For 64 bits, the input's does.
  Interval held = lower.range | (range + steps);
  Statement statement;
  std::string label;
  {
    llvm::SaveAndRestore inside(current, &statement.body);
    Names::Scope scope(names);
    Value own = body.getArgument(0);
    StringRef wish = getOwnName(own);
    if (wish.empty())
      wish = getLoopName(loop, file.options);
    Expression counter =
        makeVariable({"", CType::Long, Precedence::Atom, held},
                     wish.empty() ? names.takeCounter() : names.take(wish));
    Expression end = upper;
    if (std::max({lower.type, upper.type, step.type}) == CType::UnsignedLong) {
      counter.type = CType::UnsignedLong;
      end = castTo(counter.type, upper);
    } else if (upper.type == CType::Unsigned) {
      counter.type = CType::Long;
    }
    counter.range = range;
    Expression test = onlyUpper ? onlyUpper->writeAsBoundOf(counter)
                                : infix(counter, "<", end);
    statement.text = "for (" + getTypeName(counter.type).str() + " " +
                     counter.text + " = " + lower.text + "; " + test.text +
                     "; " + counter.text +
                     (step.is(1) ? "++" : " += " + step.text) + ")";
    test.include(lower);
    test.include(step);
    statement.reads = test.reads;
    label = takeLabel(loop, counter.text);

    scalars[own] = wrap(counter, getWidth(own.getType(), indexWidth));
    for (auto [argument, result] : llvm::zip(arguments, loop->getResults()))
      if (!isa<MemRefType>(result.getType())) {
        owners.insert(argument);
        owners.insert(result);
      }
    writeBlock(body);
    assign(carried, read(body.getTerminator()->getOperands()));
  }
  appendLoop(loop, std::move(label), std::move(statement));
  bindParts(loop->getResults(), carried);
}

void FunctionWriter::writeWhile(scf::WhileOp loop) {
  Parts carried = carry(loop, loop.getInits(), loop.getBeforeArguments());
  // What the test passes on needs a variable, unless it is carried.
  scf::ConditionOp condition = loop.getConditionOp();
  Parts passed, computed;
  SmallVector<Value> sources;
  for (Value value : condition.getArgs()) {
    if (llvm::is_contained(loop.getBeforeArguments(), value)) {
      llvm::append_range(passed, read(ValueRange(value)));
      continue;
    }
    sources.push_back(value);
    for (const Expression &part :
         makeVariables(value.getType(), takeName(getOwnName(value)))) {
      declare(part);
      passed.push_back(part);
      computed.push_back(part);
    }
  }
  Statement statement{"while (true)"};
  std::string label = takeLabel(loop, "while");
  {
    llvm::SaveAndRestore inside(current, &statement.body);
    Names::Scope scope(names);
    writeBlock(*loop.getBeforeBody());
    assign(computed, read(sources));
    Expression test = read(condition.getCondition());
    if (current->empty()) {
      statement.text = "while (" + test.text + ")";
      statement.reads = test.reads;
    } else {
      current->push_back({negate(test).text,
                          test.reads,
                          std::nullopt,
                          "",
                          Statement::Kind::If,
                          {{"break;"}}});
    }
    bindParts(loop.getAfterArguments(), passed);
    writeBlock(*loop.getAfterBody());
    assign(carried, read(loop.getYieldOp().getOperands()));
  }
  appendLoop(loop, std::move(label), std::move(statement));
  bindParts(loop.getResults(), passed);
}

std::string FunctionWriter::takeLabel(Operation *loop, StringRef counter) {
  StringRef name = getLoopName(loop, file.options);
  return labels.take(name.empty() ? "loop_" + counter.str() : name.str());
}

void FunctionWriter::appendLoop(Operation *loop, std::string label,
                                Statement statement) {
  Statements pragmas = writePragmas(loop);
  statement.body.insert(statement.body.begin(), pragmas.begin(), pragmas.end());
  statement.text = std::move(label) + ": " + statement.text;
  statement.kind = Statement::Kind::Loop;
  current->push_back(std::move(statement));
}

bool FunctionWriter::writeControl(Operation *op) {
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    writeFor(op, readBounds(loop), loop.getInits());
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    writeFor(op, readBounds(loop), loop.getInitArgs());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    writeWhile(loop);
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    writeIf(op, read(branch.getCondition()));
  } else if (auto branch = dyn_cast<affine::AffineIfOp>(op)) {
    IntegerSet set = branch.getIntegerSet();
    Parts operands = read(branch.getOperands());
    Expression test = truth(true);
    for (auto [expr, isEquality] :
         llvm::zip(set.getConstraints(), set.getEqFlags()))
      test = both(
          test,
          Sum(expr, set.getNumDims(), operands).writeConstraint(isEquality));
    writeIf(op, test);
  } else if (isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op)) {
    Block &block = op->getRegion(0).front();
    writeBlock(block);
    Parts values = read(block.getTerminator()->getOperands());
    for (Expression &value : values)
      value = hold(value);
    bindParts(op->getResults(), values);
  } else {
    return false;
  }
  return true;
}

} // namespace polyperfect::hls
