#ifndef POLYPERFECT_LIB_DRIVER_RECORDER_H
#define POLYPERFECT_LIB_DRIVER_RECORDER_H

#include "Driver/PerfectNest.h"
#include "Report/Report.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect::report {

/// Watches the work on one function, and describes its nests. It must be the
/// listener of the rewriter.
///
/// Naming the values of a function takes time in its size. So that is done just
/// twice, before the first item and after the last.
class Recorder : public mlir::RewriterBase::Listener {
public:
  Recorder(mlir::FunctionOpInterface function,
           llvm::ArrayRef<WorkItem> worklist, llvm::StringRef path);

  /// `perfectNest`, for one of the worklist.
  Outcome perfect(mlir::RewriterBase &rewriter, const WorkItem &item,
                  poly::PlanCache &plans, Divider divide);

  /// Call it once, after the last item.
  std::vector<Nest> takeNests();

private:
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationErased(mlir::Operation *op) override;

  void addNests(mlir::Operation *op, std::optional<unsigned> inside);
  void addCodeAfter(mlir::Operation *op, std::optional<unsigned> inside,
                    mlir::AsmState &names);
  std::string nameValue(mlir::Value value);

  mlir::FunctionOpInterface function;
  /// Of the report; empty if only the guards are wanted.
  llvm::StringRef path;
  mlir::AsmState inputNames;
  std::vector<Nest> nests;
  /// For each nest, the number of nests around it.
  std::vector<unsigned> nestings;
  /// The input's outermost loops that are still there, and the operations that
  /// the work has made, each with its nest.
  llvm::DenseMap<mlir::Operation *, unsigned> roots, made;
  unsigned current = 0;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_DRIVER_RECORDER_H
