#include "GatheredFile.h"

#include "OutputFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace polyperfect;

/// While a nested pass runs, only the inside of its operation's siblings can
/// change, and that is not read here.
std::optional<Gatherer::Address> Gatherer::findAddress(Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent) {
    if (top && top != op)
      return std::nullopt;
    top = op;
    return Address();
  }
  if (numberedParents.insert(parent).second)
    for (Region &region : parent->getRegions())
      for (Operation &sibling : region.getOps()) {
        positions.try_emplace(&sibling, positions.size());
        ++awaited[{parent, sibling.getName()}];
      }
  std::optional<Address> address = findAddress(parent);
  if (!address || !positions.contains(op))
    return std::nullopt;
  address->push_back(positions.at(op));
  return address;
}

bool Gatherer::arrive(Operation *op) {
  for (Operation *done = op; done->getParentOp(); done = done->getParentOp()) {
    unsigned &count = awaited[{done->getParentOp(), done->getName()}];
    if (count > 0)
      --count;
    if (count > 0)
      return false;
  }
  return true;
}

static LogicalResult diagnoseWrite(const SideFile &file, llvm::Error error,
                                   MLIRContext *context) {
  if (!error)
    return success();
  std::string message = "cannot write " + file.role + " '" + file.path +
                        "': " + toString(std::move(error));
  if (context)
    return emitError(UnknownLoc::get(context), message);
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
