// Each side gets its own copy of all symbols, with a suffix. Arguments live in
// globals, and external functions become stubs that print their arguments and
// return what they did in the interpreter.
#include "Validate/Interpret/Reproducer.h"

#include "Compatibility.h"
#include "Validate/Interpret/Comparison.h"
#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using llvm::formatv;

static constexpr int64_t kMaxReproducedCells = int64_t(1) << 20;
static constexpr StringLiteral kReproducerCommand =
    "mlir-opt FILE --lower-affine "
    "--generate-runtime-verification=verbose-level=0 --expand-strided-metadata "
    "--lower-affine --arith-expand --convert-scf-to-cf --convert-to-llvm "
    "--reconcile-unrealized-casts | mlir-runner --entry-point-result=void";

namespace {

struct CannotReproduce {
  std::string reason;
};

bool isPrintable(Type type) {
  return type.isF32() || type.isF64() || type.isIndex() ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

Attribute toAttribute(Scalar scalar, Type type) {
  if (!isPrintable(type))
    throw CannotReproduce{
        formatv("values of type {0} cannot be written", type)};
  if (isa<FloatType>(type))
    return FloatAttr::get(type, llvm::bit_cast<double>(scalar.bits));
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, APInt(64, scalar.bits).trunc(width));
}

DenseElementsAttr tabulate(ArrayRef<int64_t> shape, Type type,
                           function_ref<Scalar(int64_t)> getCell) {
  int64_t size = ShapedType::getNumElements(shape);
  if (size > kMaxReproducedCells)
    throw CannotReproduce{formatv(
        "a buffer has more cells than the limit of {0}", kMaxReproducedCells)};
  SmallVector<Attribute> cells;
  for (int64_t position = 0; position < size; ++position)
    cells.push_back(toAttribute(getCell(position), type));
  return DenseElementsAttr::get(RankedTensorType::get(shape, type), cells);
}

class ReproducerWriter {
public:
  ReproducerWriter(const Inputs &inputs, const RunComparison &difference,
                   size_t numEvents)
      : inputs(inputs), difference(difference), numEvents(numEvents) {}

  /// Writes the symbols of one side, and `@run.SIDE`.
  void writeSide(FunctionOpInterface function, const Run &run, StringRef name);

  std::string top, body;

private:
  std::string define(const std::string &operation);
  std::string getIndex(int64_t value) {
    return define(formatv("arith.constant {0} : index", value));
  }
  std::string getSymbol(StringRef name) const;
  std::string addTable(DenseElementsAttr content);
  void printText(StringRef format, StringRef value = {}, StringRef type = {});
  void printValue(std::string value, Type type);
  void printMemRef(const std::string &memref, MemRefType type);
  void endFunction(const std::string &head, const std::string &returned = {});
  void writeStub(FunctionOpInterface callee);
  void writeSymbols(FunctionOpInterface function, const Run &run);
  std::string makeMemRef(BlockArgument argument, const Run &run);
  void printCell(const Run &run);

  const Inputs &inputs;
  const RunComparison &difference;
  const size_t numEvents;
  std::string side;
  unsigned numNames = 0;
  /// The flat memref of each buffer of the arguments, and its type.
  std::map<std::string, std::pair<std::string, Type>> flatBuffers;
};

std::string ReproducerWriter::define(const std::string &operation) {
  std::string name = "%v" + std::to_string(numNames++);
  body += "  " + name + " = " + operation + "\n";
  return name;
}

std::string escape(StringRef text) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::printEscapedString(text, stream);
  return result;
}

std::string ReproducerWriter::getSymbol(StringRef name) const {
  return "@\"" + escape(name) + "." + side + "\"";
}

/// Returns a memref of a new global with this content.
std::string ReproducerWriter::addTable(DenseElementsAttr content) {
  std::string symbol = "@reproducer.data" + std::to_string(numNames++), text;
  auto type =
      MemRefType::get(content.getType().getShape(), content.getElementType());
  llvm::raw_string_ostream stream(text);
  content.print(stream, /*elideType=*/true);
  top += formatv("memref.global \"private\" {0} : {1} = {2}\n", symbol, type,
                 text);
  return define(formatv("memref.get_global {0} : {1}", symbol, type));
}

/// Without a value, `format` is plain text.
void ReproducerWriter::printText(StringRef format, StringRef value,
                                 StringRef type) {
  std::string symbol = "@reproducer.text" + std::to_string(numNames++), text;
  for (char letter : format)
    text.append(letter == '%' && value.empty() ? 2 : 1, letter);
  top += formatv("llvm.mlir.global internal constant {0}(\"{1}\\00\")\n",
                 symbol, escape(text));
  std::string operands =
                  define("llvm.mlir.addressof " + symbol + " : !llvm.ptr"),
              types = "!llvm.ptr";
  if (!value.empty()) {
    operands += ", " + value.str();
    types += ", " + type.str();
  }
  define("llvm.call @printf(" + operands +
         ") vararg(!llvm.func<i32 (ptr, ...)>) : (" + types + ") -> i32");
  // A trap must not take the lines before it along.
  if (format.ends_with("\n"))
    define("llvm.call @fflush(" + define("llvm.mlir.zero : !llvm.ptr") +
           ") : (!llvm.ptr) -> i32");
}

void ReproducerWriter::printValue(std::string value, Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return printMemRef(value, memref);
  if (!isPrintable(type))
    return printText(" ?");
  StringRef wide = isa<FloatType>(type) ? "f64" : "i64", cast = "extsi";
  if (type.isF32())
    cast = "extf";
  else if (type.isIndex())
    cast = "index_cast";
  if (!type.isF64() && !type.isInteger(64))
    value =
        define(formatv("arith.{0} {1} : {2} to {3}", cast, value, type, wide));
  StringRef real = type.isF32() ? " %.9g" : " %.17g";
  printText(isa<FloatType>(type) ? real : " %lld", value, wide);
}

void ReproducerWriter::printMemRef(const std::string &memref, MemRefType type) {
  SmallVector<std::string> subscripts;
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    std::string zero = getIndex(0), one = getIndex(1),
                size = define(formatv("memref.dim {0}, {1} : {2}", memref,
                                      getIndex(dim), type));
    subscripts.push_back("%v" + std::to_string(numNames++));
    body += "  scf.for " + subscripts.back() + " = " + zero + " to " + size +
            " step " + one + " {\n";
  }
  printValue(define(formatv("memref.load {0}[{1}] : {2}", memref,
                            llvm::join(subscripts, ", "), type)),
             type.getElementType());
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    body += "  }\n";
}

void ReproducerWriter::endFunction(const std::string &head,
                                   const std::string &returned) {
  top += "func.func " + head + " {\n" + std::exchange(body, {}) + "  return" +
         returned + "\n}\n";
}

std::string spellTypes(TypeRange types) {
  return llvm::join(
      llvm::map_range(types,
                      [](Type type) { return formatv("{0}", type).str(); }),
      ", ");
}

void ReproducerWriter::writeStub(FunctionOpInterface callee) {
  SmallVector<std::string> arguments, results;
  printText("  call of @" + callee.getName().str() + ":");
  for (auto [position, type] : llvm::enumerate(callee.getArgumentTypes())) {
    arguments.push_back(formatv("%arg{0}: {1}", position, type));
    printValue(formatv("%arg{0}", position), type);
  }
  printText("\n");
  if (endsProgram(callee))
    body += "  llvm.call @exit(" + define("arith.constant 0 : i32") +
            ") : (i32) -> ()\n";
  std::string counter =
                  define("memref.get_global " + getSymbol("reproducer.calls") +
                         " : memref<index>"),
              number = define("memref.load " + counter + "[] : memref<index>"),
              next = define("arith.addi " + number + ", " + getIndex(1) +
                            " : index");
  body += "  memref.store " + next + ", " + counter + "[] : memref<index>\n";
  for (Type type : callee.getResultTypes()) {
    std::string table = addTable(
        tabulate(static_cast<int64_t>(numEvents), type, [&](int64_t call) {
          return makeCallResult(inputs, call, results.size(), type);
        }));
    results.push_back(define(formatv("memref.load {0}[{1}] : memref<{2}x{3}>",
                                     table, number, numEvents, type)));
  }
  std::string types = spellTypes(callee.getResultTypes());
  endFunction(
      "private " + getSymbol(callee.getName()) + "(" +
          llvm::join(arguments, ", ") + ") -> (" + types + ")",
      results.empty() ? "" : " " + llvm::join(results, ", ") + " : " + types);
}

const Storage *findBuffer(const Run &run, StringRef name) {
  auto found = llvm::find_if(
      run.buffers, [&](const Storage &buffer) { return buffer.name == name; });
  return found == run.buffers.end() ? nullptr : &*found;
}

void ReproducerWriter::writeSymbols(FunctionOpInterface function,
                                    const Run &run) {
  llvm::SetVector<Operation *> symbols;
  symbols.insert(function);
  if (difference.cell && difference.cell->first.front() == '@')
    if (Operation *global = SymbolTable::lookupSymbolIn(
            function->getParentOp(), difference.cell->first.substr(1)))
      symbols.insert(global);
  auto rename = [&](StringRef name) {
    return StringAttr::get(function.getContext(), name + "." + side);
  };
  AttrTypeReplacer renamer;
  renamer.addReplacement([&](FlatSymbolRefAttr symbol) -> Attribute {
    Operation *target =
        SymbolTable::lookupNearestSymbolFrom(function, symbol.getAttr());
    if (!target)
      return symbol;
    symbols.insert(target);
    return FlatSymbolRefAttr::get(rename(symbol.getValue()));
  });
  for (size_t next = 0; next < symbols.size(); ++next) {
    Operation *symbol = symbols[next];
    auto callee = dyn_cast<FunctionOpInterface>(symbol);
    if (callee && symbol->getName().getStringRef() != "func.func")
      throw CannotReproduce{"@" + callee.getName().str() + " is no func.func"};
    if (callee && callee.isExternal()) {
      writeStub(callee);
      continue;
    }
    auto findUnregistered = [](Operation *op) {
      return op->isRegistered() ? WalkResult::advance()
                                : WalkResult::interrupt();
    };
    if (symbol->walk(findUnregistered).wasInterrupted())
      throw CannotReproduce{"an unregistered operation cannot be lowered"};
    OwningOpRef<Operation *> copy = symbol->clone();
    renamer.recursivelyReplaceElementsIn(*copy);
    StringRef name = SymbolTable::getSymbolName(symbol);
    SymbolTable::setSymbolName(*copy, rename(name));
    auto global = dyn_cast<memref::GlobalOp>(*copy);
    const Storage *buffer = findBuffer(run, "@" + name.str());
    if (global && buffer && !buffer->isConstant)
      global.setInitialValueAttr(
          tabulate(global.getType().getShape(), buffer->elementType,
                   [&](int64_t cell) { return buffer->readInitial(cell); }));
    llvm::raw_string_ostream stream(top);
    copy->print(stream, OpPrintingFlags().useLocalScope().assumeVerified());
    top += "\n";
  }
}

std::string ReproducerWriter::makeMemRef(BlockArgument argument,
                                         const Run &run) {
  auto [number, layout] = run.arguments.at(argument.getArgNumber());
  auto type = cast<MemRefType>(argument.getType());
  if (type.getMemorySpace())
    throw CannotReproduce{
        formatv("values of type {0} cannot be written", type)};
  const Storage &buffer = run.buffers[number];
  auto [entry, isNew] = flatBuffers.try_emplace(buffer.name);
  auto &[flat, flatType] = entry->second;
  if (isNew) {
    int64_t size = 1;
    for (const auto &[position, other] : run.arguments)
      if (other.first == number)
        size = std::max(size, other.second.getSpan());
    flat = addTable(tabulate(size, buffer.elementType, [&](int64_t cell) {
      return buffer.readInitial(cell);
    }));
    flatType = MemRefType::get(size, buffer.elementType);
  }
  auto spell = [&](ArrayRef<int64_t> stated, ArrayRef<int64_t> actual) {
    SmallVector<std::string> entries;
    for (auto [claim, value] : llvm::zip(stated, actual))
      entries.push_back(ShapedType::isDynamic(claim) ? getIndex(value)
                                                     : std::to_string(value));
    return llvm::join(entries, ", ");
  };
  auto [strides, offset] = getStrides(type);
  std::string offsets = spell(offset, layout.offset),
              sizes = spell(type.getShape(), layout.shape),
              steps = spell(strides, layout.strides);
  return define(formatv("memref.reinterpret_cast {0} to offset: [{1}], sizes: "
                        "[{2}], strides: [{3}] : {4} to {5}",
                        flat, offsets, sizes, steps, flatType, type));
}

void ReproducerWriter::writeSide(FunctionOpInterface function, const Run &run,
                                 StringRef name) {
  side = name;
  flatBuffers.clear();
  top += "\nmemref.global \"private\" " + getSymbol("reproducer.calls") +
         " : memref<index> = dense<0>\n";
  writeSymbols(function, run);
  printText(side + "\n");
  SmallVector<std::string> arguments;
  for (BlockArgument argument : function.getArguments())
    arguments.push_back(
        isa<MemRefType>(argument.getType())
            ? makeMemRef(argument, run)
            : define(formatv("arith.constant {0}",
                             toAttribute(makeArgumentValue(inputs, argument),
                                         argument.getType()))));
  unsigned numResults = function.getNumResults();
  body +=
      formatv("  {0}call {1}({2}) : {3}\n",
              numResults ? formatv("%results:{0} = ", numResults).str() : "",
              getSymbol(function.getName()), llvm::join(arguments, ", "),
              function.getFunctionType());
  printText("  returns:");
  for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
    printValue(formatv("%results#{0}", position), type);
  printText("\n");
  printCell(run);
  endFunction("@run." + side + "()");
}

void ReproducerWriter::printCell(const Run &run) {
  if (!difference.cell)
    return;
  auto [name, position] = *difference.cell;
  const Storage &buffer = *findBuffer(run, name);
  auto [flat, type] = flatBuffers[name];
  if (flat.empty()) {
    auto whole = MemRefType::get(buffer.layout.shape, buffer.elementType);
    type = MemRefType::get(buffer.layout.getSpan(), buffer.elementType);
    flat = define(formatv(
        "memref.reinterpret_cast {0} to offset: [0], sizes: [{1}], strides: "
        "[1] : {2} to {3}",
        define(formatv("memref.get_global {0} : {1}", getSymbol(name.substr(1)),
                       whole)),
        buffer.layout.getSpan(), whole, type));
  }
  printText("  " + buffer.nameCell(position) + ":");
  printValue(define(formatv("memref.load {0}[{1}] : {2}", flat,
                            getIndex(position), type)),
             buffer.elementType);
  printText("\n");
}

} // namespace

llvm::Expected<std::string>
polyperfect::makeReproducer(FunctionOpInterface before,
                            FunctionOpInterface after, const Verdict &verdict,
                            uint64_t maxSteps) try {
  const Counterexample &example = verdict.counterexample.value();
  if (example.meddling)
    throw CannotReproduce{"the difference needs calls that touch memory"};
  if (example.race || example.backwards)
    throw CannotReproduce{"the difference needs iterations out of order"};
  if (getWidthOfIndex(after) != 64)
    throw CannotReproduce{"an index is not 64 bits wide"};
  Inputs inputs{{example.arguments.begin(), example.arguments.end()},
                example.dynamicExtent.value_or(0),
                example.seed,
                example.overlapping,
                example.separate};
  RunOptions options = getRunOptions(before, after, /*followCalls=*/true);
  Run old = interpret(before, inputs, options, maxSteps),
      now = interpret(after, inputs, options.forTransformed(), maxSteps);
  RunComparison difference = compareRuns(old, now);
  if (difference.isAboutFreeing)
    throw CannotReproduce{"a run does not show when memory is freed"};
  // A global has the same content on a side that never names it.
  for (auto [one, other] : {std::pair(&old, &now), {&now, &old}})
    for (const Storage &buffer : one->buffers)
      if (!buffer.name.empty() && !findBuffer(*other, buffer.name))
        other->buffers.push_back(buffer);

  ReproducerWriter writer(inputs, difference,
                          std::max(old.events.size(), now.events.size()) + 1);
  writer.writeSide(before, old, "before");
  writer.writeSide(after, now, "after");
  // The side that ends the program runs last.
  bool isSwapped = old.end == Run::End::Exited && now.end == Run::End::Returned;
  std::string calls = "  call @run.before() : () -> ()\n";
  calls.insert(isSwapped ? 0 : calls.size(),
               "  call @run.after() : () -> ()\n");
  std::string command = kReproducerCommand.str();
  if (StringRef(writer.top).contains("vector<")) {
    command.insert(command.find("--lower-affine"), "--convert-vector-to-scf ");
    command.insert(command.find("--convert-to-llvm"),
                   "--convert-vector-to-llvm ");
  }
  return "// " + escape(explain(verdict)) + "\n// " + command +
         "\n// With -e run.before or -e run.after, mlir-runner runs one side.\n"
         "llvm.func @printf(!llvm.ptr, ...) -> i32\n"
         "llvm.func @fflush(!llvm.ptr) -> i32\n"
         "llvm.func @exit(i32)\n" +
         writer.top + "\nfunc.func @main() {\n" + calls + "  return\n}\n";
} catch (const CannotReproduce &error) {
  return llvm::createStringError(error.reason);
}
