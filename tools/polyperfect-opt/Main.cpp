// mlir-opt with the passes of PolyPerfect. Unlike mlir-opt, it refuses an empty
// input, and a run that fails leaves the output file as it was.

#include "Compatibility.h"
#include "Files/OutputFile.h"
#include "polyperfect/Passes.h"
#include "polyperfect/TransformOps.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

#include "Files/GatheredFile.h"
#include <isl/version.h>

using namespace llvm;

static void printVersion(raw_ostream &stream) {
  stream << "PolyPerfect " POLYPERFECT_VERSION "\nMLIR " LLVM_VERSION_STRING
            "\n"
         << StringRef(isl_version()).trim() << "\n";
}

static int fail(const Twine &message) {
  WithColor::error(errs(), "polyperfect-opt") << message << "\n";
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  polyperfect::registerPasses();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  polyperfect::registerTransformOps(registry);

  cl::SetVersionPrinter(printVersion);
  auto [inputPath, outputPath] = mlir::registerAndParseCLIOptions(
      argc, argv,
      "PolyPerfect: mlir-opt with passes that make affine loop nests perfect.\n"
      "Start with --affine-loop-perfection, whose options are listed below.\n",
      registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || polyperfect::shouldListPasses(config))
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(argc, argv, inputPath, outputPath, registry));

  InitLLVM session(argc, argv);
  std::string inputName =
      inputPath == "-" ? "standard input" : "'" + inputPath + "'";
  auto input = MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!input)
    return fail("cannot read " + inputName + ": " + input.getError().message());
  if ((*input)->getBuffer().trim().empty())
    return fail(inputName + " is empty");

  bool isDiagnosed = false;
  Error error =
      polyperfect::writeOutput(outputPath, [&](raw_ostream &stream) -> Error {
        isDiagnosed = failed(mlir::MlirOptMain(stream, std::move(*input),
                                               registry, config)) ||
                      polyperfect::hasLateWriteFailed();
        return isDiagnosed ? errorCodeToError(std::make_error_code(
                                 std::errc::invalid_argument))
                           : Error::success();
      });
  if (!error)
    return EXIT_SUCCESS;
  std::string cause = errorToErrorCode(std::move(error)).message();
  return isDiagnosed ? EXIT_FAILURE
                     : fail("cannot write '" + outputPath + "': " + cause);
}
