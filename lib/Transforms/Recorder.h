#ifndef POLYPERFECT_LIB_TRANSFORMS_RECORDER_H
#define POLYPERFECT_LIB_TRANSFORMS_RECORDER_H

#include "Report/Report.h"
#include "Transforms/PerfectItem.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect::report {

/// Watches the worklist of one function, and describes their nests. It must be
/// the listener of the rewriter that they use.
///
/// Naming the values of a function takes time in its size. So that is done just
/// twice, before the first item and after the last.
class Recorder : public mlir::RewriterBase::Listener {
public:
  Recorder(mlir::FunctionOpInterface function,
           llvm::ArrayRef<WorkItem> worklist);

  /// `perfectItem`, for one of the worklist.
  ItemOutcome perfect(mlir::RewriterBase &rewriter, const WorkItem &item,
                      poly::PlanCache &plans);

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
  mlir::AsmState inputNames;
  std::vector<Nest> nests;
  /// For each nest, the number of nests around it.
  std::vector<unsigned> nestings;
  /// The input's outermost loops that are still there, and the operations that
  /// worklist have made, each with its nest.
  llvm::DenseMap<mlir::Operation *, unsigned> roots, made;
  unsigned current = 0;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_TRANSFORMS_RECORDER_H
