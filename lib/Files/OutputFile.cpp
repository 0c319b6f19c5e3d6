#include "Files/OutputFile.h"

#include "llvm/Support/FileSystem.h"

#include <filesystem>

using namespace llvm;

/// As in Linux.
static constexpr int kMaxLinks = 40;

/// Absolute, and without symbolic links. The file need not exist, even if a
/// link points to it.
static std::string resolvePath(StringRef name) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path path = fs::absolute(name.str(), error);
  for (int k = 0; k < kMaxLinks && fs::is_symlink(path, error); ++k)
    path = path.parent_path() / fs::read_symlink(path, error);
  path = fs::weakly_canonical(path, error);
  return error ? name.str() : path.string();
}

bool polyperfect::isSameFile(StringRef a, StringRef b) {
  for (StringRef *path : {&a, &b})
    if (*path == "-")
      *path = "/dev/stdout";
  return sys::fs::exists(a)
             ? sys::fs::is_regular_file(a) && sys::fs::equivalent(a, b)
             : resolvePath(a) == resolvePath(b);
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
