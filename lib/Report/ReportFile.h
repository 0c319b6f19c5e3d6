#ifndef POLYPERFECT_LIB_REPORT_REPORTFILE_H
#define POLYPERFECT_LIB_REPORT_REPORTFILE_H

#include "Report/Report.h"

#include "mlir/IR/Operation.h"

#include <map>
#include <mutex>

namespace polyperfect::report {

inline bool isHtml(llvm::StringRef path) { return path.ends_with(".html"); }

/// Gathers the reports on the operations that a pass runs on, from any thread,
/// and writes them as one file, in the order of the text.
///
/// A nested pass is not told when the pass manager is done. But that runs it on
/// all siblings of one name, so the file is written when the last of those is
/// in, and likewise for their parents. If some never come, as when a nested
/// module has no function, the destructor writes it.
class ReportFile {
public:
  /// Null, with an error, if `path` cannot be written.
  static std::shared_ptr<ReportFile> open(const std::string &path,
                                          mlir::MLIRContext *context);

  explicit ReportFile(std::string path) : path(std::move(path)) {}
  ~ReportFile();

  /// Takes the report on `op`. Fails with an error if writing does.
  mlir::LogicalResult add(mlir::Operation *op, std::vector<Function> functions);

  /// Writes the file at once, on `functions` alone.
  mlir::LogicalResult write(mlir::MLIRContext *context,
                            std::vector<Function> functions);

private:
  /// The position of each ancestor of `op`, and of `op`, among its siblings.
  /// Nothing if `op` was not there when its siblings were numbered.
  std::optional<std::vector<unsigned>> findAddress(mlir::Operation *op);
  /// Returns why it failed, if it did.
  std::optional<std::string> flush();

  std::string path;
  std::mutex mutex;
  bool isPending = false;

  /// What is known of one run of the pass manager.
  struct Run {
    mlir::Operation *top = nullptr;
    llvm::DenseMap<mlir::Operation *, unsigned> positions;
    llvm::DenseSet<mlir::Operation *> numberedParents;
    /// For a parent and a name, the children that are still to come.
    llvm::DenseMap<std::pair<mlir::Operation *, mlir::OperationName>, unsigned>
        awaited;
    std::map<std::vector<unsigned>, std::vector<Function>> parts;
  } run;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_REPORTFILE_H
