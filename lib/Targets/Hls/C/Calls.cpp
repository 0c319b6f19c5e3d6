// The calling convention. A memref is an array of C where its type allows, and
// else its parts. One result is returned, and several go through pointers.

#include "Targets/Hls/C/FunctionWriter.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace polyperfect::hls {

/// The C types of the parts of `type`, each ready for a name.
static SmallVector<std::string> spellParts(Type type, unsigned indexWidth) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return {getTypeName(type, indexWidth).str() + " "};
  SmallVector<std::string> types(
      Array::getSuffixes(memref).size(),
      spellParts(IndexType::get(type.getContext()), indexWidth).front());
  types[0] = anyPointer(memref, indexWidth).pointee.str() + " *";
  return types;
}

static SmallVector<std::string> spellParts(TypeRange types,
                                           unsigned indexWidth) {
  SmallVector<std::string> all;
  for (Type type : types)
    llvm::append_range(all, spellParts(type, indexWidth));
  return all;
}

static MemRefType asShapedType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && isShaped(memref) ? memref : nullptr;
}

void FunctionWriter::write(FileSymbol &symbol) {
  auto function = cast<func::FuncOp>(symbol.op);
  Block *entry = function.isExternal() ? nullptr : &function.front();
  SmallVector<Parts> inputs;
  for (auto [k, type] : llvm::enumerate(function.getArgumentTypes())) {
    StringRef own = entry ? getOwnName(entry->getArgument(k)) : "";
    const Parts &parts = inputs.emplace_back(makeVariables(
        type, names.take(own.empty() ? "arg" + std::to_string(k) : own.str())));
    if (MemRefType shaped = asShapedType(type); shaped && entry)
      arrays[entry->getArgument(k)] =
          Array::ofVariable(parts[0], shaped, ArrayRef(parts).drop_front());
    else if (entry)
      bindParts(entry->getArgument(k), parts);
  }
  SmallVector<std::string> results =
      spellParts(function.getResultTypes(), indexWidth);
  Parts outputs;
  for (size_t k = 0; results.size() > 1 && k < results.size(); ++k)
    outputs.push_back({"*" + names.takeNumbered("result")});

  Statements statements;
  current = &statements;
  if (entry) {
    writeBlock(*entry);
    writeReturn(entry->getTerminator(), outputs);
  }
  llvm::BitVector isRead = prune(statements, numVariables);
  print(statements, 1, symbol.body);

  if (symbol.takesSize.empty())
    for (const Parts &parts : inputs)
      symbol.takesSize.push_back(isRead[parts.back().reads.front()]);
  SmallVector<std::string> parameters;
  for (auto [type, parts, takesSize] :
       llvm::zip(function.getArgumentTypes(), inputs, symbol.takesSize)) {
    MemRefType shaped = asShapedType(type);
    for (auto [k, spelling, part] :
         llvm::enumerate(spellParts(type, indexWidth), parts))
      if (shaped && k == 0)
        parameters.push_back(part.pointee.str() + " " + part.text +
                             writeExtents(shaped.getShape()));
      else if (!shaped || takesSize)
        parameters.push_back(spelling + part.text);
  }
  for (auto [spelling, output] : llvm::zip(results, outputs))
    parameters.push_back(spelling + output.text);
  symbol.head =
      (results.size() == 1 ? results[0] : "void ") + symbol.name + "(" +
      (parameters.empty() ? "void" : llvm::join(parameters, ", ")) + ")";
}

void FunctionWriter::writeReturn(Operation *op, ArrayRef<Expression> outputs) {
  if (!isa<func::ReturnOp>(op))
    throw Untranslatable{"a function must end in 'func.return'", op->getLoc()};
  Parts values = read(op->getOperands());
  if (values.size() == 1)
    current->push_back({"return " + values[0].text + ";", values[0].reads});
  // An output may be a cell that another result is loaded from.
  for (Expression &value : values)
    if (value.readsMemory && !outputs.empty())
      value = hold(value);
  for (auto [output, value] : llvm::zip(outputs, values))
    current->push_back(assignment(output, value));
}

void FunctionWriter::writeCall(func::CallOp op) {
  FileSymbol &callee = file.symbols.find(op.getCalleeAttr().getAttr())->second;
  // In a recursion, it is not yet known which sizes the callee reads.
  if (callee.takesSize.empty())
    callee.takesSize.assign(op.getNumOperands(), true);
  Parts arguments;
  for (auto [operand, takesSize] :
       llvm::zip(op.getOperands(), callee.takesSize)) {
    Parts parts = read(ValueRange(operand));
    if (MemRefType shaped = asShapedType(operand.getType())) {
      parts[0] = getArray(operand).asShaped(shaped);
      parts.truncate(takesSize ? parts.size() : 1);
    }
    llvm::append_range(arguments, parts);
  }
  settleLoads();

  Parts results;
  for (Value result : op.getResults())
    llvm::append_range(
        results, makeVariables(result.getType(), takeName(getOwnName(result))));
  bindParts(op.getResults(), results);
  SmallVector<std::string> types = spellParts(op.getResultTypes(), indexWidth);
  if (results.size() > 1)
    for (auto [type, result] : llvm::zip(types, results)) {
      current->push_back({type + result.text + ";"});
      arguments.push_back(prefix("&", result));
    }
  Expression whole = call(callee.name, arguments, CType::Int);
  Statement statement{whole.text + ";", whole.reads};
  if (results.size() == 1) {
    statement.alternative = statement.text;
    statement.text = types[0] + results[0].text + " = " + statement.text;
    statement.target = results[0].reads.front();
  }
  current->push_back(std::move(statement));
}

} // namespace polyperfect::hls
