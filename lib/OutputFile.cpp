#include "OutputFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

std::string polyperfect::resolvePath(StringRef path) {
  SmallString<128> resolved;
  if (!sys::fs::real_path(path, resolved))
    return resolved.str().str();
  StringRef folder = sys::path::parent_path(path);
  if (sys::fs::real_path(folder.empty() ? "." : folder, resolved))
    return path.str();
  sys::path::append(resolved, sys::path::filename(path));
  return resolved.str().str();
}

Error polyperfect::writeOutput(StringRef path,
                               llvm::function_ref<Error(raw_ostream &)> write) {
  auto writeChecked = [&](raw_fd_ostream &stream) {
    Error error = write(stream);
    stream.flush();
    std::error_code code = stream.error();
    stream.clear_error();
    return joinErrors(std::move(error), errorCodeToError(code));
  };
  if (path == "-")
    return writeChecked(outs());
  sys::fs::file_status status;
  if (!sys::fs::status(path, status) && !sys::fs::is_regular_file(status)) {
    std::error_code code;
    raw_fd_ostream stream(path, code);
    return code ? errorCodeToError(code) : writeChecked(stream);
  }
  std::string target = resolvePath(path);
  if (exists(status))
    if (std::error_code code =
            sys::fs::access(target, sys::fs::AccessMode::Write))
      return errorCodeToError(code);
  Expected<sys::fs::TempFile> draft =
      sys::fs::TempFile::create(target + ".temp-%%%%%%");
  if (!draft)
    return draft.takeError();
  raw_fd_ostream stream(draft->FD, /*shouldClose=*/false);
  Error error = errorCodeToError(
      exists(status) ? sys::fs::setPermissions(draft->FD, status.permissions())
                     : std::error_code());
  if (!error)
    error = writeChecked(stream);
  return error ? joinErrors(std::move(error), draft->discard())
               : draft->keep(target);
}

static std::string &getMainOutput() {
  static std::string path;
  return path;
}

void polyperfect::setMainOutput(StringRef path) {
  getMainOutput() = path == "-" ? "" : resolvePath(path);
}

bool polyperfect::isMainOutput(StringRef path) {
  return resolvePath(path) == getMainOutput() &&
         (sys::fs::is_regular_file(path) || !sys::fs::exists(path));
}
