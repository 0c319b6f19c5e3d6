#include "Targets/Hls/C/FunctionWriter.h"

#include "Targets/Hls/C/Integers.h"
#include "Targets/Hls/C/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;

namespace polyperfect::hls {

/// A longer expression gets a variable, unless it is stored or yielded next.
static constexpr size_t kMaxInlineLength = 100;

static MemRefType getRankedType(Type type) {
  if (isa<UnrankedMemRefType>(type))
    throw Untranslatable{"C has no type for " + llvm::to_string(type)};
  return dyn_cast<MemRefType>(type);
}

Expression FunctionWriter::read(Value value) {
  waitingLoads.remove(value);
  auto known = scalars.find(value);
  if (known == scalars.end())
    throw Untranslatable{"C has no type for " +
                         llvm::to_string(value.getType())};
  return known->second;
}

FunctionWriter::Parts FunctionWriter::read(ValueRange values) {
  Parts parts;
  for (Value value : values)
    if (MemRefType type = getRankedType(value.getType()))
      llvm::append_range(parts, getArray(value).getParts(type));
    else
      parts.push_back(read(value));
  return parts;
}

std::string FunctionWriter::takeName(StringRef wish, StringRef stem) {
  return wish.empty() ? names.takeNumbered(stem) : names.take(wish);
}

Expression FunctionWriter::makeVariable(Expression like, std::string name) {
  Expression variable{std::move(name),
                      like.type,
                      Precedence::Atom,
                      like.range,
                      {numVariables++}};
  variable.pointee = like.pointee;
  if (like.type == CType::Int || like.type == CType::Long)
    variable.type = fitsInt(like.range) ? CType::Int : CType::Long;
  return variable;
}

FunctionWriter::Parts FunctionWriter::makeVariables(Type type,
                                                    const std::string &name) {
  MemRefType memref = getRankedType(type);
  if (!memref)
    return {makeVariable(anyOf(type, indexWidth), name)};
  Parts parts;
  for (const std::string &suffix : Array::getSuffixes(memref)) {
    Expression number = anyOf(IndexType::get(type.getContext()), indexWidth);
    if (StringRef(suffix).starts_with("_size"))
      number.range.least = 0;
    parts.push_back(suffix.empty()
                        ? makeVariable(anyPointer(memref, indexWidth), name)
                        : makeVariable(number, names.take(name + suffix)));
  }
  return parts;
}

void FunctionWriter::declare(const Expression &variable,
                             const Expression *value) {
  std::string text = variable.type == CType::Pointer
                         ? variable.pointee.str() + " *"
                         : getTypeName(variable.type).str() + " ";
  text += variable.text + (value ? " = " + value->text + ";" : ";");
  current->push_back({std::move(text), {}, variable.reads.front()});
  if (value)
    current->back().reads = value->reads;
}

Expression FunctionWriter::hold(Expression value, StringRef wish) {
  if (value.precedence == Precedence::Atom && !value.readsMemory)
    return value;
  Expression variable = makeVariable(value, takeName(wish));
  declare(variable, &value);
  return variable;
}

Expression FunctionWriter::hold(OpFoldResult value) {
  if (auto dynamic = dyn_cast<Value>(value))
    return hold(read(dynamic), getOwnName(dynamic));
  return literal(cast<IntegerAttr>(cast<Attribute>(value)).getInt());
}

void FunctionWriter::define(Value value, Expression expression) {
  if (value.use_empty())
    return;
  Operation *user = *value.user_begin();
  bool isInline = value.hasOneUse() &&
                  user->getBlock() == value.getParentBlock() &&
                  (expression.text.size() <= kMaxInlineLength ||
                   user->getNumResults() == 0);
  if (!isInline)
    expression = hold(std::move(expression), getOwnName(value));
  else if (expression.readsMemory)
    waitingLoads.insert(value);
  scalars[value] = std::move(expression);
}

void FunctionWriter::settleLoads() {
  for (Value value : waitingLoads.takeVector())
    scalars[value] = hold(scalars[value], getOwnName(value));
}

void FunctionWriter::bindParts(ValueRange values, ArrayRef<Expression> parts) {
  for (Value value : values) {
    size_t count = 1;
    if (MemRefType type = getRankedType(value.getType())) {
      count = Array::getSuffixes(type).size();
      arrays[value] = Array::ofParts(type, parts.take_front(count));
    } else {
      scalars[value] = parts.front();
    }
    parts = parts.drop_front(count);
  }
}

Statement FunctionWriter::assignment(const Expression &place,
                                     const Expression &value) {
  StringRef text = value.text;
  size_t size = value.leftSize;
  Statement statement{
      value.precedence <= Precedence::Sum && size == place.text.size() &&
              text.starts_with(place.text)
          ? (text.take_front(size + 2) + "=" + text.drop_front(size + 2) + ";")
                .str()
          : place.text + " = " + value.text + ";",
      value.reads};
  llvm::append_range(statement.reads, place.reads);
  return statement;
}

void FunctionWriter::assign(ArrayRef<Expression> variables, Parts values) {
  llvm::SmallDenseSet<Variable> changed;
  SmallVector<size_t> changes;
  for (auto [k, variable, value] : llvm::enumerate(variables, values)) {
    if (variable.text == value.text)
      continue;
    if (llvm::any_of(value.reads,
                     [&](Variable own) { return changed.contains(own); })) {
      Expression copy = makeVariable(value, names.takeNumbered("t"));
      declare(copy, &value);
      value = copy;
    }
    changed.insert(variable.reads.front());
    changes.push_back(k);
  }
  for (size_t k : changes) {
    current->push_back(assignment(variables[k], values[k]));
    current->back().target = variables[k].reads.front();
  }
}

static std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (unsigned char letter : text)
    if (llvm::isPrint(letter) && !StringRef("\"\\?").contains(letter))
      quoted += letter;
    else
      quoted += {'\\', char('0' + letter / 64), char('0' + letter / 8 % 8),
                 char('0' + letter % 8)};
  return quoted + "\"";
}

void FunctionWriter::writeOperation(Operation *op) {
  if (writeMemory(op) || writeControl(op))
    return;
  if (auto call = dyn_cast<func::CallOp>(op))
    return writeCall(call);
  if (auto check = dyn_cast<cf::AssertOp>(op)) {
    Expression test =
        infix(read(check.getArg()), "&&", {quote(check.getMsg())});
    settleLoads();
    current->push_back({"assert(" + test.text + ");", test.reads});
    return;
  }
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Expression test = read(select.getCondition());
    Parts ifTrue = read(ValueRange(select.getTrueValue())),
          ifFalse = read(ValueRange(select.getFalseValue()));
    if (!isa<MemRefType>(select.getType()))
      return define(select, choose(test, ifTrue[0], ifFalse[0]));
    test = hold(test);
    for (auto [first, second] : llvm::zip(ifTrue, ifFalse))
      first = hold(choose(test, first, second), getOwnName(select));
    return bindParts(op->getResults(), ifTrue);
  }
  SmallVector<Expression, 1> results;
  if (op->getNumRegions() == 0 &&
      !llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>))
    results = translateScalar(op, read(op->getOperands()), indexWidth);
  if (results.empty()) {
    std::string reason =
        "'" + op->getName().getStringRef().str() + "' has no form in C";
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      reason += "; bufferize first";
    else if (op->getName().getDialectNamespace() == "linalg")
      reason += "; run --convert-linalg-to-affine-loops first";
    throw Untranslatable{reason};
  }
  for (auto [result, expression] : llvm::zip_equal(op->getResults(), results))
    define(result, std::move(expression));
}

void FunctionWriter::writeBlock(Block &block) {
  if (!block.getParent()->hasOneBlock())
    throw Untranslatable{"a branch between blocks has no form in this C; run "
                         "--lift-cf-to-scf first",
                         block.getTerminator()->getLoc()};
  size_t numToFree = toFree.size();
  for (Operation &op : block.without_terminator()) {
    try {
      writeOperation(&op);
    } catch (Untranslatable &error) {
      error.location =
          error.location ? error.location : LocationAttr(op.getLoc());
      throw;
    }
  }
  while (toFree.size() > numToFree)
    writeFree(getArray(toFree.pop_back_val()));
}

} // namespace polyperfect::hls
