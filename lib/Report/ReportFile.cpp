#include "Report/ReportFile.h"

#include "OutputFile.h"
#include "Report/Html.h"
#include "Report/Json.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::report;

static std::string explain(const std::string &path, llvm::Error error) {
  return "cannot write the report '" + path +
         "': " + errorToErrorCode(std::move(error)).message();
}

static LogicalResult diagnose(MLIRContext *context,
                              const std::optional<std::string> &error) {
  return error ? emitError(UnknownLoc::get(context), *error) : success();
}

std::shared_ptr<ReportFile> ReportFile::open(const std::string &path,
                                             MLIRContext *context) {
  // A write that is called off leaves no trace, except in a pipe.
  bool isWritable =
      llvm::sys::fs::get_file_type(path) == llvm::sys::fs::file_type::fifo_file;
  if (!isWritable) {
    llvm::Error error = writeOutput(path, [&](raw_ostream &) {
      isWritable = true;
      return llvm::errorCodeToError(
          std::make_error_code(std::errc::operation_canceled));
    });
    std::string message = explain(path, std::move(error));
    if (!isWritable) {
      (void)diagnose(context, message);
      return nullptr;
    }
  }
  return std::make_shared<ReportFile>(path);
}

ReportFile::~ReportFile() {
  if (!isPending)
    return;
  if (std::optional<std::string> error = flush())
    llvm::WithColor::error() << *error << "\n";
}

/// While a nested pass runs, only the inside of its operation's siblings can
/// change, and that is not read here.
std::optional<std::vector<unsigned>> ReportFile::findAddress(Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent) {
    if (run.top && run.top != op)
      return std::nullopt;
    run.top = op;
    return std::vector<unsigned>();
  }
  if (run.numberedParents.insert(parent).second)
    for (Region &region : parent->getRegions())
      for (Operation &sibling : region.getOps()) {
        run.positions.try_emplace(&sibling, run.positions.size());
        ++run.awaited[{parent, sibling.getName()}];
      }
  std::optional<std::vector<unsigned>> address = findAddress(parent);
  if (!address || !run.positions.contains(op))
    return std::nullopt;
  address->push_back(run.positions.at(op));
  return address;
}

LogicalResult ReportFile::add(Operation *op, std::vector<Function> functions) {
  std::scoped_lock lock(mutex);
  std::optional<std::vector<unsigned>> address = findAddress(op);
  // Then the pass manager is being run again.
  if (!address || run.parts.count(*address) != 0) {
    run = Run();
    address = findAddress(op);
  }
  run.parts[*address] = std::move(functions);
  isPending = true;
  for (Operation *done = op; done->getParentOp(); done = done->getParentOp()) {
    unsigned &awaited = run.awaited[{done->getParentOp(), done->getName()}];
    if (awaited > 0)
      --awaited;
    if (awaited > 0)
      return success();
  }
  return diagnose(op->getContext(), flush());
}

LogicalResult ReportFile::write(MLIRContext *context,
                                std::vector<Function> functions) {
  std::scoped_lock lock(mutex);
  run = Run();
  run.parts[{}] = std::move(functions);
  return diagnose(context, flush());
}

std::optional<std::string> ReportFile::flush() {
  isPending = false;
  std::vector<const Function *> functions;
  for (const auto &[address, part] : run.parts)
    for (const Function &function : part)
      functions.push_back(&function);
  llvm::Error error = writeOutput(path, [&](raw_ostream &out) {
    (isHtml(path) ? writeHtml : writeJson)(functions, out);
    return llvm::Error::success();
  });
  if (!error)
    return std::nullopt;
  return explain(path, std::move(error));
}
