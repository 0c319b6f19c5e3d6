// Proves or refutes that two MLIR files compute the same.
#include "Files/OutputFile.h"
#include "Validate/Interpret/Reproducer.h"
#include "Validate/Modules.h"
#include "Validate/Resources.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;
namespace cl = llvm::cl;

namespace {

constexpr int kJsonFormatVersion = 1;
constexpr int kBadInput = 2, kInternalError = 4;

struct Flags {
  cl::OptionCategory category{"Validator options"};
  cl::opt<std::string> before{cl::Positional, cl::Required, cl::desc("BEFORE"),
                              cl::cat(category)};
  cl::opt<std::string> after{cl::Positional, cl::Required, cl::desc("AFTER"),
                             cl::cat(category)};
  cl::opt<std::string> output{"o", cl::init("-"), cl::value_desc("file"),
                              cl::desc("Write the answers to this file"),
                              cl::cat(category)};
  cl::opt<std::string> reproducer{
      "reproducer", cl::value_desc("file"),
      cl::desc(
          "Write a program for mlir-runner that shows the first refutation"),
      cl::cat(category)};
  cl::opt<bool> json{"json", cl::desc("Write the answers as JSON"),
                     cl::cat(category)};
  cl::opt<bool> distinctArgs{
      "distinct-args",
      cl::desc("Assume that memref arguments do not overlap, unless a call in "
               "the module shows that they do"),
      cl::cat(category)};
  cl::opt<std::string> assume{
      "assume", cl::value_desc("text"),
      cl::desc("What holds of the sizes that callers outside the module pass, "
               "in isl's syntax over arg0, arg1... and 'all'"),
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
  StringRef content = file->getBuffer();
  content.consume_front("\xEF\xBB\xBF");
  content.split(texts, kDefaultSplitMarker, split ? -1 : 0);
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

LogicalResult checkFlags(const Flags &flags) {
  if (flags.maxOperations == 0)
    return fail("--max-operations must be positive");
  if (flags.before == "-" && flags.after == "-")
    return fail("only one file can be standard input");
  for (StringRef output :
       {StringRef(flags.output), StringRef(flags.reproducer)})
    for (StringRef input : {StringRef(flags.before), StringRef(flags.after)})
      if (output != "-" && !output.empty() &&
          isSameFile(input == "-" ? kStandardInput : input, output))
        return fail("'" + output + "' is an input, and would be overwritten");
  if (!flags.reproducer.empty() &&
      (flags.reproducer == flags.output.getValue() ||
       isSameFile(flags.reproducer, flags.output)))
    return fail("the answers and the reproducer need a file each");
  return success();
}

FailureOr<std::vector<SymbolVerdict>> validateFiles(const Flags &flags,
                                                    MLIRContext &context,
                                                    Pieces &before,
                                                    Pieces &after) {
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
  options.seeksCondition = true;
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  std::vector<SymbolVerdict> all;
  for (auto [first, second] : llvm::zip(before, after)) {
    mergeEqualResources(*first, *second);
    auto verdicts = validateModule(*first, *second, flags.assume, options);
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

void printPlace(StringRef label, FileLineColLoc place, raw_ostream &out) {
  out << "  " << label << ": " << place.getFilename().getValue() << ":"
      << place.getLine() << ":" << place.getColumn();
}

void printDiagnosis(const Counterexample &example, raw_ostream &out) {
  if (example.parting)
    out << "  first difference: " << example.parting->description << "\n";
  if (!example.culprit)
    return;
  if (auto place = example.culprit->location->findInstanceOf<FileLineColLoc>())
    printPlace("at fault", place, out);
  else
    out << "  at fault";
  out << ": " << example.culprit->description << "\n";
}

void printText(ArrayRef<SymbolVerdict> verdicts, raw_ostream &out) {
  for (const SymbolVerdict &symbol : verdicts) {
    const Verdict &verdict = symbol.verdict;
    out << symbol.name << ": " << getName(verdict.answer);
    if (verdict.answer != Answer::Proved)
      out << ": " << explain(verdict);
    else if (!explain(verdict).empty())
      out << " " << explain(verdict);
    out << "\n";
    for (auto [side, place] : getPlaces(verdict)) {
      printPlace(side, place, out);
      out << "\n";
    }
    if (verdict.counterexample)
      printDiagnosis(*verdict.counterexample, out);
  }
}

/// JSON holds only UTF-8, and a name in MLIR may hold any bytes.
std::string toText(StringRef text) { return llvm::json::fixUTF8(text); }

llvm::json::Object toJson(FileLineColLoc place) {
  return llvm::json::Object{{"file", toText(place.getFilename())},
                            {"line", place.getLine()},
                            {"column", place.getColumn()}};
}

void addDiagnosis(const Counterexample &example, llvm::json::Object &object) {
  if (const auto &parting = example.parting)
    object["first_difference"] =
        llvm::json::Object{{"description", toText(parting->description)},
                           {"before_iteration", parting->beforeIteration},
                           {"after_iteration", parting->afterIteration}};
  if (const auto &culprit = example.culprit) {
    auto place = culprit->location->findInstanceOf<FileLineColLoc>();
    llvm::json::Object fault = place ? toJson(place) : llvm::json::Object();
    fault["description"] = culprit->description;
    fault["iteration"] = culprit->iteration;
    object["at_fault"] = std::move(fault);
  }
}

llvm::json::Object toJson(const ArgumentBound &bound) {
  llvm::json::Object object{{"position", bound.position}};
  if (bound.dimension)
    object["dimension"] = *bound.dimension;
  if (bound.least != INT64_MIN)
    object["least"] = bound.least;
  if (bound.most != INT64_MAX)
    object["most"] = bound.most;
  return object;
}

void addBounds(ArrayRef<ArgumentBound> bounds, llvm::json::Object &object) {
  llvm::json::Array entries;
  for (const ArgumentBound &bound : bounds)
    entries.push_back(toJson(bound));
  if (!entries.empty())
    object["bounds"] = std::move(entries);
}

llvm::json::Object toJson(const SymbolVerdict &symbol) {
  namespace json = llvm::json;
  const Verdict &verdict = symbol.verdict;
  json::Object object{{"name", toText(symbol.name)},
                      {"verdict", getName(verdict.answer)}};
  if (verdict.answer != Answer::Proved)
    object["reason"] = toText(verdict.reason);
  for (auto [side, place] : getPlaces(verdict))
    object[side] = toJson(place);
  addBounds(verdict.bounds, object);
  if (!verdict.assumption.empty())
    object["assumption"] = toText(verdict.assumption);
  if (const auto &proved = verdict.provedSizes) {
    json::Object sizes{{"condition", proved->condition}};
    addBounds(proved->bounds, sizes);
    object["proved_if"] = std::move(sizes);
  }
  if (const auto &example = verdict.counterexample) {
    json::Array arguments;
    for (auto [position, value] : example->arguments)
      arguments.push_back(
          json::Object{{"position", position}, {"value", value}});
    object["counterexample"] =
        json::Object{{"arguments", std::move(arguments)},
                     {"dynamic_extent", example->dynamicExtent},
                     {"overlapping", example->overlapping},
                     {"calls_touch_memory", example->meddling},
                     {"backwards", example->backwards}};
    if (const auto &race = example->race)
      object["race"] = json::Object{{"first_iteration", race->first},
                                    {"second_iteration", race->second}};
    if (example->overlapping)
      (*object.getObject("counterexample"))["separate"] = example->separate;
    addDiagnosis(*example, object);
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

LogicalResult writeFile(StringRef path,
                        function_ref<void(raw_ostream &)> write) {
  llvm::Error error = writeOutput(path, [&](raw_ostream &out) {
    write(out);
    return llvm::Error::success();
  });
  return error ? fail("cannot write '" + path +
                      "': " + errorToErrorCode(std::move(error)).message())
               : success();
}

/// A counterexample that cannot be reproduced leaves the answers as they are.
LogicalResult writeReproducer(const Flags &flags,
                              ArrayRef<SymbolVerdict> verdicts) {
  for (const SymbolVerdict &symbol : verdicts) {
    if (symbol.verdict.answer != Answer::Refuted)
      continue;
    llvm::Expected<std::string> text = makeReproducer(
        symbol.before, symbol.after, symbol.verdict, flags.maxSteps);
    if (text)
      return writeFile(flags.reproducer,
                       [&](raw_ostream &out) { out << *text; });
    llvm::WithColor::warning(llvm::errs(), "polyperfect-validate")
        << "no reproducer for " << symbol.name << ": "
        << toString(text.takeError()) << "\n";
  }
  return success();
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Proves or refutes that AFTER computes what BEFORE does.\n"
          "Exit status: 0 proved, 1 refuted, 2 bad input, 3 unknown, 4 "
          "internal error.\n",
          &llvm::errs()) ||
      failed(checkFlags(flags)))
    return kBadInput;

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  MLIRContext context(registry);
  context.allowUnregisteredDialects(flags.allowUnregistered);
  Pieces before, after;
  FailureOr<std::vector<SymbolVerdict>> verdicts =
      validateFiles(flags, context, before, after);
  if (failed(verdicts) ||
      (!flags.reproducer.empty() &&
       failed(writeReproducer(flags, *verdicts))) ||
      failed(writeFile(flags.output, [&](raw_ostream &out) {
        (flags.json ? printJson : printText)(*verdicts, out);
      })))
    return kBadInput;
  if (llvm::any_of(*verdicts, [](const SymbolVerdict &symbol) {
        return symbol.verdict.isInternalError;
      }))
    return kInternalError;
  Answer answer = summarize(*verdicts);
  if (answer == Answer::Unknown)
    return 3;
  return answer == Answer::Refuted ? 1 : 0;
}
