// Writes an MLIR file as C for an HLS tool.

#include "Files/OutputFile.h"
#include "Targets/Hls/C/Translate.h"
#include "polyperfect/Options.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;
namespace cl = llvm::cl;

static int fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "polyperfect-translate")
      << message << "\n";
  return EXIT_FAILURE;
}

/// Whether MLIR's printer makes up such a name.
static bool isMadeUp(StringRef name) {
  return llvm::is_contained({"", "arg", "alloc", "alloca"},
                            name.rtrim("0123456789_"));
}

/// Gives each value a location with its name in the text, unless it has one.
static void keepNames(const AsmParserState &state) {
  auto keep = [](Value value, llvm::SMRange range) {
    StringRef name(range.Start.getPointer(),
                   range.End.getPointer() - range.Start.getPointer());
    if (name.consume_front("%") && !isMadeUp(name) &&
        !isa<NameLoc>(value.getLoc()))
      value.setLoc(NameLoc::get(StringAttr::get(value.getContext(), name),
                                value.getLoc()));
  };
  for (const AsmParserState::BlockDefinition &block : state.getBlockDefs())
    for (auto [argument, definition] :
         llvm::zip(block.block->getArguments(), block.arguments))
      keep(argument, definition.loc);
  for (const AsmParserState::OperationDefinition &own : state.getOpDefs())
    if (own.resultGroups.size() == 1)
      keep(own.op->getResult(0), own.resultGroups.front().definition.loc);
}

static OwningOpRef<ModuleOp> parse(const llvm::SourceMgr &sources,
                                   MLIRContext &context) {
  if (isBytecode(*sources.getMemoryBuffer(sources.getMainFileID())))
    return parseSourceFile<ModuleOp>(sources, &context);
  Block block;
  AsmParserState state;
  if (failed(parseAsmSourceFile(sources, &block, &context, &state)))
    return nullptr;
  keepNames(state);
  return detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, &context, UnknownLoc::get(&context));
}

int main(int argc, char **argv) {
  llvm::InitLLVM session(argc, argv);
  cl::OptionCategory category("Translator options");
  cl::opt<std::string> inputPath(cl::Positional, cl::init("-"),
                                 cl::desc("INPUT"), cl::cat(category));
  cl::opt<std::string> outputPath("o", cl::init("-"), cl::value_desc("file"),
                                  cl::desc("Write to this file"),
                                  cl::cat(category));
  cl::opt<bool> toHls("mlir-to-hls",
                      cl::desc("Write C99 with the pragmas of Vitis HLS"),
                      cl::cat(category));
  PerfectionOptions options;
  cl::opt<std::string> name(
      "name-attribute", cl::init(options.nameAttribute),
      cl::desc("The attribute that gives a loop its label"), cl::cat(category));
  cl::opt<std::string> unroll(
      "unroll-attribute", cl::init(options.unrollAttribute),
      cl::desc("The attribute of a loop to unroll"), cl::cat(category));
  cl::opt<std::string> pipeline(
      "pipeline-attribute", cl::init(options.pipelineAttribute),
      cl::desc("The attribute of a loop to pipeline"), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](raw_ostream &stream) {
    stream << "PolyPerfect " POLYPERFECT_VERSION "\n";
  });
  cl::ParseCommandLineOptions(argc, argv,
                              "Writes an MLIR file as C for an HLS tool.\n");
  if (!toHls)
    return fail("name the translation: --mlir-to-hls");
  if (outputPath != "-" &&
      isSameFile(inputPath == "-" ? kStandardInput : inputPath.c_str(),
                 outputPath))
    return fail("'" + outputPath + "' is the input, and would be overwritten");

  std::string inputName =
      inputPath == "-" ? "standard input" : "'" + inputPath + "'";
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!input)
    return fail("cannot read " + inputName + ": " + input.getError().message());
  StringRef text = (*input)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (text.trim().empty())
    return fail(inputName + " is empty");
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(text, (*input)->getBufferIdentifier()),
      llvm::SMLoc());

  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect, scf::SCFDialect>();
  // Front ends leave attributes of their own. An unknown operation is still an
  // error.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parse(sources, context);
  if (!module)
    return EXIT_FAILURE;
  options.nameAttribute = name;
  options.unrollAttribute = unroll;
  options.pipelineAttribute = pipeline;
  std::optional<std::string> code =
      hls::translateToC(std::move(module), options);
  if (!code)
    return EXIT_FAILURE;
  llvm::Error error = writeOutput(outputPath, [&](raw_ostream &stream) {
    stream << *code;
    return llvm::Error::success();
  });
  return error ? fail("cannot write '" + outputPath +
                      "': " + errorToErrorCode(std::move(error)).message())
               : EXIT_SUCCESS;
}
