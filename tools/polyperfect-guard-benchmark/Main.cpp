// How far the guards of each strategy are from the least.
#include "Tables.h"

#include "Exchange/AnswerFile.h"
#include "Files/OutputFile.h"
#include "polyhedral/FileName.h"
#include "polyhedral/Guards/ShortestTest.h"
#include "polyhedral/Guards/Strategies.h"

#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;
namespace cl = llvm::cl;

static constexpr unsigned kLargestCoefficient = 64;

static cl::OptionCategory category("Benchmark options");
static cl::list<std::string> inputs(cl::Positional, cl::OneOrMore,
                                    cl::desc("FILE or FOLDER..."),
                                    cl::cat(category));
static cl::opt<std::string> output("o", cl::init("-"), cl::value_desc("file"),
                                   cl::desc("Where the table goes"),
                                   cl::cat(category));
static cl::list<std::string>
    names("strategies", cl::CommaSeparated, cl::value_desc("list"),
          cl::desc("Names of strategies and .json files of answers; by default "
                   "all that are built in or loaded"),
          cl::cat(category));
static cl::list<std::string>
    plugins("load-pass-plugin", cl::value_desc("file"),
            cl::desc("A plugin that registers strategies"), cl::cat(category));
static cl::opt<std::string> settings("options", cl::desc("Options of the pass"),
                                     cl::cat(category));
static cl::opt<unsigned>
    maxCoefficient("max-coefficient", cl::init(poly::kDefaultMaxCoefficient),
                   cl::desc("The largest coefficient that the search tries"),
                   cl::cat(category));
static cl::opt<bool>
    wantsSummary("summary",
                 cl::desc("Write each strategy's totals in place of the CSV"),
                 cl::cat(category));

static LogicalResult complain(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "polyperfect-guard-benchmark")
      << message << "\n";
  return failure();
}

static FailureOr<std::vector<std::string>> findFiles() {
  std::vector<std::string> files;
  for (const std::string &input : inputs) {
    if (!llvm::sys::fs::is_directory(input)) {
      files.push_back(input);
      continue;
    }
    size_t first = files.size();
    std::error_code error;
    for (llvm::sys::fs::recursive_directory_iterator
             entry(input, error, /*follow_symlinks=*/false),
         end;
         !error && entry != end; entry.increment(error))
      if (poly::hasEnding(entry->path(), ".mlir"))
        files.push_back(entry->path());
    if (error)
      return complain("cannot list '" + input + "': " + error.message());
    if (files.size() == first)
      return complain("'" + input + "' has no .mlir file");
    llvm::sort(llvm::drop_begin(files, first));
  }
  return files;
}

static FailureOr<std::vector<benchmark::Strategy>>
readStrategies(MLIRContext &context) {
  for (const std::string &path : plugins) {
    llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
    if (!plugin)
      return complain(toString(plugin.takeError()));
    plugin->registerPassRegistryCallbacks();
  }
  PerfectionOptions options;
  if (std::optional<std::string> error = applySettings(settings, options))
    return complain(*error);
  if (options.guards != PerfectionOptions().guards || !options.report.empty() ||
      !options.exportGuards.empty() || poly::givesSchedules(options.schedule))
    return complain("--options can name neither a file nor the guard "
                    "strategy; use --strategies for that");
  std::vector<std::string> wanted =
      names.empty() ? poly::getGuardStrategyNames() : names;
  std::vector<benchmark::Strategy> strategies;
  for (StringRef name :
       llvm::SetVector<StringRef>(wanted.begin(), wanted.end())) {
    options.guards = name;
    if (std::optional<std::string> conflict = findConflict(options))
      return complain(*conflict);
    strategies.push_back({options, nullptr});
    if (!poly::isAnswerFile(name))
      continue;
    strategies.back().answers =
        readGuardAnswers(options.guards, options.maxOperations, &context);
    if (!strategies.back().answers)
      return failure();
  }
  return strategies;
}

static LogicalResult checkOutput(std::vector<std::string> files) {
  llvm::append_range(files, plugins);
  llvm::append_range(files, llvm::make_filter_range(names, poly::isAnswerFile));
  for (const std::string &file : files)
    if (isSameFile(file == "-" ? kStandardInput : file, output))
      return complain("the output '" + output + "' is an input");
  return success();
}

static LogicalResult run() {
  if (maxCoefficient < 1 || maxCoefficient > kLargestCoefficient)
    return complain("--max-coefficient must be from 1 to " +
                    Twine(kLargestCoefficient));
  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry);
  context.allowUnregisteredDialects();
  context.loadAllAvailableDialects();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  FailureOr<std::vector<benchmark::Strategy>> strategies =
      readStrategies(context);
  FailureOr<std::vector<std::string>> files = findFiles();
  if (failed(strategies) || failed(files) || failed(checkOutput(*files)))
    return failure();

  benchmark::Benchmark benchmark(std::move(*strategies), maxCoefficient);
  for (const std::string &file : *files) {
    auto module = parseSourceFile<ModuleOp>(file, &context);
    if (!module || failed(benchmark.measure(*module, file)))
      return failure();
  }
  if (llvm::Error error = writeOutput(output, [&](raw_ostream &out) {
        (wantsSummary ? benchmark::writeSummary
                      : benchmark::writeCsv)(benchmark.getResults(), out);
        return llvm::Error::success();
      }))
    return complain("cannot write '" + output +
                    "': " + errorToErrorCode(std::move(error)).message());
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compares guard strategies with each other and with an exhaustive "
      "search.\n");
  return failed(run()) ? EXIT_FAILURE : EXIT_SUCCESS;
}
