#include "Targets/Hls/C/Translate.h"

#include "Analysis/Effects.h"
#include "Targets/Hls/C/FunctionWriter.h"
#include "Targets/Hls/C/Library.h"
#include "Targets/Hls/C/Sequential.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

namespace polyperfect::hls {

static constexpr int64_t kElementsPerLine = 8, kMaxElementsWritten = 1 << 24;

/// The elements from `next` on that fill `shape`.
template <typename Iterator>
static void writeElements(ArrayRef<int64_t> shape, Iterator &next,
                          unsigned indexWidth, std::string &text) {
  if (shape.empty()) {
    Attribute element = *next++;
    Expression value = literal(cast<TypedAttr>(element), indexWidth);
    // No call may stand here.
    auto number = dyn_cast<FloatAttr>(element);
    text += number && number.getValue().isNaN()
                ? (number.getValue().isNegative() ? "-NAN" : "NAN")
                : value.text;
    return;
  }
  text += "{";
  for (int64_t k = 0; k < shape.front(); ++k) {
    text += k == 0                                          ? ""
            : shape.size() > 1 || k % kElementsPerLine == 0 ? ",\n  "
                                                            : ", ";
    writeElements(shape.drop_front(), next, indexWidth, text);
  }
  text += "}";
}

static void writeGlobal(FileSymbol &symbol, unsigned indexWidth) {
  auto global = cast<memref::GlobalOp>(symbol.op);
  MemRefType type = global.getType();
  if (!type.getLayout().isIdentity() || type.getNumElements() == 0)
    throw Untranslatable{"a global must have elements, and the default layout"};
  symbol.head = (global.getConstant() ? "const " : "") +
                getTypeName(type.getElementType(), indexWidth).str() + " " +
                symbol.name + writeExtents(type.getShape());
  if (global.isExternal())
    return;
  auto values = dyn_cast<DenseElementsAttr>(*global.getInitialValue());
  if (auto resource =
          dyn_cast<DenseResourceElementsAttr>(*global.getInitialValue()))
    if (AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      if (bool isSplat = false; DenseElementsAttr::isValidRawBuffer(
              resource.getType(), blob->getData(), isSplat))
        values = DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                                     blob->getData());
  if (!values && !global.isUninitialized())
    throw Untranslatable{
        "the value of a global must be dense, and in this file"};
  bool isZero = !values || (values.isSplat() &&
                            llvm::all_of(values.getRawData(),
                                         [](char byte) { return byte == 0; }));
  if (isZero) {
    symbol.body = " = " + std::string(type.getRank(), '{') + "0" +
                  std::string(type.getRank(), '}');
    return;
  }
  if (type.getNumElements() > kMaxElementsWritten)
    throw Untranslatable{
        "a global that is not zero may have at most 2^24 elements"};
  auto next = values.value_begin<Attribute>();
  symbol.body = " = ";
  writeElements(type.getShape(), next, indexWidth, symbol.body);
}

/// What other files see comes first, so that it keeps its name where it can.
static void nameSymbols(ArrayRef<Operation *> ops, FileScope &file) {
  auto isLinked = [](Operation *op) {
    auto symbol = cast<SymbolOpInterface>(op);
    auto global = dyn_cast<memref::GlobalOp>(op);
    return symbol.isPublic() ||
           (global ? global.isExternal() : symbol.isDeclaration());
  };

  SmallVector<Operation *> ranks[4];
  for (Operation *op : ops)
    ranks[2 * !isLinked(op) + !isLinkable(SymbolTable::getSymbolName(op))]
        .push_back(op);
  for (Operation *op :
       llvm::concat<Operation *>(ranks[0], ranks[1], ranks[2], ranks[3])) {
    StringAttr own = SymbolTable::getSymbolName(op);
    auto function = dyn_cast<func::FuncOp>(op);
    bool isMain = function && function.getNumArguments() == 0 &&
                  function.getNumResults() == 1 &&
                  function.getResultTypes()[0].isInteger(32) &&
                  function.isPublic();
    std::string name =
        file.names.take(own == "main" && !isMain ? "main_" : own.strref(),
                        function && function.isExternal());
    if (name != own && isLinked(op))
      emitWarning(op->getLoc())
          << "C does not allow this name, so it becomes '" << name << "'";
    file.symbols.try_emplace(own, FileSymbol{op, std::move(name)});
  }
}

/// Callees come before their callers, except in a recursion.
static SmallVector<FileSymbol *> orderByCalls(ArrayRef<Operation *> ops,
                                              FileScope &file) {
  SmallVector<FileSymbol *> order;
  llvm::DenseSet<StringAttr> seen;
  SmallVector<std::pair<StringAttr, bool>> stack;
  for (Operation *op : llvm::reverse(ops))
    stack.emplace_back(SymbolTable::getSymbolName(op), false);
  while (!stack.empty()) {
    auto [name, isReady] = stack.pop_back_val();
    FileSymbol &symbol = file.symbols.find(name)->second;
    if (isReady)
      order.push_back(&symbol);
    if (isReady || !seen.insert(name).second)
      continue;
    stack.emplace_back(name, true);
    symbol.op->walk([&](func::CallOp call) {
      if (StringAttr callee = call.getCalleeAttr().getAttr();
          file.symbols.contains(callee))
        stack.emplace_back(callee, false);
    });
  }
  return order;
}

static std::string writeFile(ArrayRef<FileSymbol *> symbols) {
  // From the last function up. Only a recursion calls one that stands later.
  Mentions mentions;
  llvm::DenseMap<const FileSymbol *, unsigned> before, after;
  for (const FileSymbol *symbol : llvm::reverse(symbols)) {
    before[symbol] = mentions.lookup(symbol->name);
    countMentions(symbol->head, mentions);
    countMentions(symbol->body, mentions);
    after[symbol] = mentions.lookup(symbol->name);
  }
  std::string declarations, definitions;
  for (const FileSymbol *symbol : symbols) {
    auto function = dyn_cast<func::FuncOp>(symbol->op);
    unsigned count = mentions.lookup(symbol->name);
    // Compilers warn of what is static and unused.
    bool isStatic = !cast<SymbolOpInterface>(symbol->op).isPublic() &&
                    (function ? before[symbol] > 0 : count > 1);
    std::string head = (isStatic ? "static " : "") + symbol->head;
    if (!function) {
      // In C++, a constant is static unless it is declared otherwise.
      if (symbol->body.empty() ||
          (!isStatic && cast<memref::GlobalOp>(symbol->op).getConstant()))
        declarations += "extern " + symbol->head + ";\n";
      if (!symbol->body.empty())
        declarations += head + symbol->body + ";\n";
    } else if (function.isExternal()) {
      declarations += symbol->head + ";\n";
    } else {
      if (count > after[symbol])
        declarations += head + ";\n";
      definitions += "\n" + head + " {\n";
      // Inlined, its loops might be flattened with the caller's.
      if (count > 1 &&
          StringRef(symbol->body).contains("#pragma HLS dependence"))
        definitions += "  #pragma HLS inline off\n";
      definitions += symbol->body + "}\n";
    }
  }
  return writePrelude(std::move(mentions)) +
         (declarations.empty() ? "" : "\n") + declarations + definitions;
}

std::optional<std::string> translateToC(OwningOpRef<ModuleOp> owner,
                                        const PerfectionOptions &options) {
  ModuleOp module = *owner;
  while (llvm::hasSingleElement(*module.getBody()) &&
         isa<ModuleOp>(module.getBody()->front()))
    module = cast<ModuleOp>(module.getBody()->front());
  makeSequential(module, options.nameAttribute);
  bool hasFailed = false;
  SmallVector<Operation *> ops;
  for (Operation &op : *module.getBody()) {
    if (isa<func::FuncOp, memref::GlobalOp>(op)) {
      ops.push_back(&op);
      continue;
    }
    emitError(op.getLoc()) << "'" << op.getName() << "' has no form in C";
    hasFailed = true;
  }
  FileScope file{NestRequest(options), getIndexWidth(module)};
  nameSymbols(ops, file);
  SmallVector<FileSymbol *> order = orderByCalls(ops, file);
  for (FileSymbol *symbol : order) {
    try {
      if (isa<func::FuncOp>(symbol->op))
        FunctionWriter(file).write(*symbol);
      else
        writeGlobal(*symbol, file.indexWidth);
    } catch (const Untranslatable &error) {
      emitError(error.location ? Location(error.location)
                               : symbol->op->getLoc(),
                error.reason);
      hasFailed = true;
    }
  }
  return hasFailed ? std::nullopt : std::optional(writeFile(order));
}

} // namespace polyperfect::hls
