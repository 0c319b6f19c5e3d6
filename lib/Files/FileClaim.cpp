#include "Files/FileClaim.h"

#include "Files/OutputFile.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace polyperfect;
namespace cl = llvm::cl;

/// A plugin is not told the files of its program, but LLVM keeps the options.
static std::vector<NamedFile> findFilesOfProgram() {
  cl::SubCommand &command = cl::SubCommand::getTopLevel();
  auto *output =
      dynamic_cast<cl::opt<std::string> *>(command.OptionsMap.lookup("o"));
  auto *input =
      command.PositionalOpts.size() == 1
          ? dynamic_cast<cl::opt<std::string> *>(command.PositionalOpts.front())
          : nullptr;
  if (!input || !output)
    return {};
  return {{*input == "-" ? kStandardInput : input->getValue(), "the input",
           /*isWritten=*/false},
          {*output, "the output", /*isWritten=*/true}};
}

static bool collide(const NamedFile &a, const NamedFile &b) {
  // Standard output is never replaced, so several outputs can follow each
  // other.
  return (a.isWritten || b.isWritten) && !(a.path == "-" && b.path == "-") &&
         isSameFile(a.path, b.path);
}

FileClaim polyperfect::claimFile(NamedFile file, mlir::MLIRContext *context) {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<const NamedFile>> claims;
  // A transform script ends one pass before it makes the next. So where the
  // process is a single run, what was read once stays claimed.
  static std::vector<FileClaim> inputs;

  if (!file.isWritten && file.path == "-")
    file.path = kStandardInput;
  std::vector<NamedFile> others = findFilesOfProgram();
  bool isSingleRun = !others.empty();
  std::unique_lock lock(mutex);
  llvm::erase_if(claims, [](const auto &claim) { return claim.expired(); });
  for (const auto &claim : claims)
    if (FileClaim other = claim.lock()) {
      if (!file.isWritten && !other->isWritten && file.path == other->path &&
          file.role == other->role)
        return other;
      others.push_back(*other);
    }
  for (const NamedFile &other : others)
    if (file.path == kStandardInput && other.path == kStandardInput) {
      lock.unlock();
      mlir::emitError(mlir::UnknownLoc::get(context))
          << "standard input cannot hold both " << other.role << " and "
          << file.role;
      return nullptr;
    }
  for (const NamedFile &other : others)
    if (collide(file, other)) {
      lock.unlock();
      const NamedFile &written = file.isWritten ? file : other;
      const NamedFile &lost = file.isWritten ? other : file;
      mlir::emitError(mlir::UnknownLoc::get(context))
          << "cannot write " << written.role << " '" << written.path
          << "': the same file holds " << lost.role;
      return nullptr;
    }
  auto claim = std::make_shared<const NamedFile>(std::move(file));
  claims.push_back(claim);
  if (isSingleRun && !claim->isWritten)
    inputs.push_back(claim);
  return claim;
}
