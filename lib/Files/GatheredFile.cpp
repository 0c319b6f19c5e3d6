#include "Files/GatheredFile.h"

#include "Files/OutputFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

#include <atomic>

using namespace mlir;
using namespace polyperfect;

/// While a nested pass runs, only the inside of its operation's siblings can
/// change, and that is not read here.
TextOrder::Address TextOrder::findAddress(Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent)
    return {};
  if (!positions.contains(op)) {
    unsigned position = 0;
    for (Region &region : parent->getRegions())
      for (Operation &sibling : region.getOps())
        positions[&sibling] = position++;
  }
  Address address = findAddress(parent);
  address.push_back(positions.at(op));
  return address;
}

static std::atomic<bool> isLateFailure = false;

bool polyperfect::hasLateWriteFailed() { return isLateFailure; }

static LogicalResult diagnoseWrite(const SideFile &file, llvm::Error error,
                                   MLIRContext *context) {
  if (!error)
    return success();
  std::string message = "cannot write " + file.role + " '" + file.path +
                        "': " + toString(std::move(error));
  if (context)
    return emitError(UnknownLoc::get(context), message);
  isLateFailure = true;
  llvm::WithColor::error() << message << "\n";
  return failure();
}

LogicalResult SideFile::open(MLIRContext *context) {
  claim = claimFile({path, role, /*isWritten=*/true}, context);
  if (!claim)
    return failure();
  // A write that is called off leaves no trace, except in a pipe.
  if (llvm::sys::fs::get_file_type(path) == llvm::sys::fs::file_type::fifo_file)
    return success();
  bool isWritable = false;
  llvm::Error error = writeOutput(path, [&](raw_ostream &) {
    isWritable = true;
    return llvm::errorCodeToError(
        std::make_error_code(std::errc::operation_canceled));
  });
  if (!isWritable)
    return diagnoseWrite(*this, std::move(error), context);
  consumeError(std::move(error));
  return success();
}

LogicalResult SideFile::write(MLIRContext *context,
                              function_ref<void(raw_ostream &)> print) {
  claim.reset();
  auto printAll = [&](raw_ostream &out) {
    print(out);
    return llvm::Error::success();
  };
  return diagnoseWrite(*this, writeOutput(path, printAll), context);
}
