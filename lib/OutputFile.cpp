#include "OutputFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

Error polyperfect::writeOutput(StringRef path,
                               function_ref<Error(raw_ostream &)> write) {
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
  SmallString<128> target;
  if (sys::fs::real_path(path, target))
    target = path;
  else if (std::error_code code =
               sys::fs::access(target, sys::fs::AccessMode::Write))
    return errorCodeToError(code);
  return writeToOutput(target, [&](raw_ostream &stream) {
    return writeChecked(static_cast<raw_fd_ostream &>(stream));
  });
}
