// Proves or refutes that two MLIR files compute the same.
#include "OutputFile.h"
#include "Validate/Modules.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;
namespace cl = llvm::cl;

namespace {

constexpr int kJsonFormatVersion = 1;
constexpr int kBadInput = 2;

struct Flags {
  cl::OptionCategory category{"Validator options"};
  cl::opt<std::string> before{cl::Positional, cl::Required, cl::desc("BEFORE"),
                              cl::cat(category)};
  cl::opt<std::string> after{cl::Positional, cl::Required, cl::desc("AFTER"),
                             cl::cat(category)};
  cl::opt<std::string> output{"o", cl::init("-"), cl::value_desc("file"),
                              cl::desc("Write the answers to this file"),
                              cl::cat(category)};
  cl::opt<bool> json{"json", cl::desc("Write the answers as JSON"),
                     cl::cat(category)};
  cl::opt<bool> distinctArgs{
      "distinct-args", cl::desc("Assume that memref arguments never overlap"),
      cl::cat(category)};
  cl::opt<uint64_t> maxOperations{
      "max-operations", cl::init(kDefaultValidationOperations),
      cl::desc("The isl budget for the proof of one function"),
      cl::cat(category)};
  cl::opt<uint64_t> maxSteps{
      "max-steps", cl::init(kDefaultValidationSteps),
      cl::desc("How many operations the search for a counterexample may "
               "execute for one function"),
      cl::cat(category)};
  cl::opt<bool> split{"split-input-file",
                      cl::desc("Split both files at '// -----', and compare "
                               "the pieces in order"),
                      cl::cat(category)};
  cl::opt<bool> allowUnregistered{
      "allow-unregistered-dialect", cl::init(true),
      cl::desc("Accept operations of unknown dialects (on by default)"),
      cl::cat(category)};
};

LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "polyperfect-validate")
      << message << "\n";
  return failure();
}

using Pieces = std::vector<OwningOpRef<ModuleOp>>;

LogicalResult parseFile(StringRef path, bool split, MLIRContext &context,
                        Pieces &pieces) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &error);
  if (!file)
    return fail(error);
  if (file->getBuffer().trim().empty())
    return fail("'" + path + "' is empty");
  SmallVector<StringRef> texts;
  file->getBuffer().split(texts, kDefaultSplitMarker, split ? -1 : 0);
  size_t linesAbove = 0;
  for (StringRef text : texts) {
    // Blank lines keep the line numbers those of the file.
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy(
            std::string(linesAbove, '\n') + text.str(), path),
        SMLoc());
    linesAbove += text.count('\n');
    SourceMgrDiagnosticHandler handler(sources, &context);
    pieces.push_back(parseSourceFile<ModuleOp>(sources, &context));
    if (!pieces.back())
      return fail("cannot read '" + path + "'");
  }
  return success();
}

FailureOr<std::vector<SymbolVerdict>> validateFiles(const Flags &flags,
                                                    MLIRContext &context) {
  if (flags.maxOperations == 0)
    return fail("--max-operations must be positive");
  Pieces before, after;
  if (failed(parseFile(flags.before, flags.split, context, before)) ||
      failed(parseFile(flags.after, flags.split, context, after)))
    return failure();
  if (before.size() != after.size())
    return fail("the files have " + Twine(before.size()) + " and " +
                Twine(after.size()) + " pieces");

  ValidationOptions options;
  options.distinctArgs = flags.distinctArgs;
  options.maxOperations = flags.maxOperations;
  options.maxSteps = flags.maxSteps;
  options.followCalls = true;
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  std::vector<SymbolVerdict> all;
  for (auto [first, second] : llvm::zip(before, after)) {
    auto verdicts = validateModule(*first, *second, options);
    if (failed(verdicts))
      return failure();
    llvm::append_range(all, *verdicts);
  }
  if (all.empty())
    return fail("'" + flags.before + "' defines no function");
  return all;
}

Answer summarize(ArrayRef<SymbolVerdict> verdicts) {
  for (Answer answer : {Answer::Refuted, Answer::Unknown})
    for (const SymbolVerdict &symbol : verdicts)
      if (symbol.verdict.answer == answer)
        return answer;
  return Answer::Proved;
}

/// The places of a verdict that lie in a file, by side.
SmallVector<std::pair<StringRef, FileLineColLoc>>
getPlaces(const Verdict &verdict) {
  SmallVector<std::pair<StringRef, FileLineColLoc>> places;
  for (auto [side, location] : {std::pair("before", verdict.beforeLocation),
                                std::pair("after", verdict.afterLocation)})
    if (location)
      if (auto place = (*location)->findInstanceOf<FileLineColLoc>())
        places.emplace_back(side, place);
  return places;
}

void printText(ArrayRef<SymbolVerdict> verdicts, raw_ostream &out) {
  for (const auto &[name, verdict] : verdicts) {
    out << name << ": " << getName(verdict.answer);
    if (verdict.answer != Answer::Proved)
      out << ": " << explain(verdict);
    out << "\n";
    for (auto [side, place] : getPlaces(verdict))
      out << "  " << side << ": " << place.getFilename().getValue() << ":"
          << place.getLine() << ":" << place.getColumn() << "\n";
  }
}

llvm::json::Object toJson(const SymbolVerdict &symbol) {
  namespace json = llvm::json;
  const Verdict &verdict = symbol.verdict;
  json::Object object{{"name", symbol.name},
                      {"verdict", getName(verdict.answer)}};
  if (verdict.answer != Answer::Proved)
    object["reason"] = verdict.reason;
  for (auto [side, place] : getPlaces(verdict))
    object[side] = json::Object{{"file", place.getFilename().str()},
                                {"line", place.getLine()},
                                {"column", place.getColumn()}};
  if (const auto &example = verdict.counterexample) {
    json::Array arguments;
    for (auto [position, value] : example->arguments)
      arguments.push_back(
          json::Object{{"position", position}, {"value", value}});
    object["counterexample"] =
        json::Object{{"arguments", std::move(arguments)},
                     {"dynamic_extent", example->dynamicExtent},
                     {"overlapping", example->overlapping},
                     {"calls_touch_memory", example->meddling}};
  }
  return object;
}

void printJson(ArrayRef<SymbolVerdict> verdicts, raw_ostream &out) {
  llvm::json::OStream stream(out, 2);
  stream.object([&] {
    stream.attribute("format_version", kJsonFormatVersion);
    stream.attribute("verdict", getName(summarize(verdicts)));
    stream.attributeArray("functions", [&] {
      for (const SymbolVerdict &symbol : verdicts)
        stream.value(toJson(symbol));
    });
  });
  out << "\n";
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Proves or refutes that AFTER computes what BEFORE does.\n"
          "Exit status: 0 proved, 1 refuted, 2 bad input, 3 unknown.\n",
          &llvm::errs()))
    return kBadInput;

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  MLIRContext context(registry);
  context.allowUnregisteredDialects(flags.allowUnregistered);
  FailureOr<std::vector<SymbolVerdict>> verdicts =
      validateFiles(flags, context);
  if (failed(verdicts))
    return kBadInput;

  llvm::Error error = writeOutput(flags.output, [&](raw_ostream &out) {
    (flags.json ? printJson : printText)(*verdicts, out);
    return llvm::Error::success();
  });
  if (error) {
    (void)fail("cannot write '" + flags.output +
               "': " + errorToErrorCode(std::move(error)).message());
    return kBadInput;
  }
  Answer answer = summarize(*verdicts);
  if (answer == Answer::Unknown)
    return 3;
  return answer == Answer::Refuted ? 1 : 0;
}
