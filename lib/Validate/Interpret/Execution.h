// The state of one run. Only the files that implement `interpret` need this.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_EXECUTION_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_EXECUTION_H

#include "Validate/Interpret/Memory.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Transfers.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace polyperfect::validate {

using Scalars = llvm::SmallVector<Scalar, 4>;
using Integers = llvm::SmallVector<int64_t, 6>;

class Interpreter {
public:
  Interpreter(const Inputs &inputs, const RunOptions &options, uint64_t &steps,
              Run &run)
      : inputs(inputs), options(options), steps(steps), run(run),
        memory(run.buffers, inputs) {}

  void runEntry(mlir::FunctionOpInterface function);

private:
  void charge(uint64_t work);
  void doubtIf(bool mayBeUndefined) const {
    if (mayBeUndefined && !run.doubt)
      run.doubt = run.stoppedAt;
  }
  bool mayOverlap(Scalar memref, Scalar other) const;
  void checkArguments(mlir::FunctionOpInterface callee,
                      llvm::ArrayRef<Scalar> arguments);
  Scalars get(mlir::ValueRange range) const;
  int64_t getInteger(mlir::Value value) const;
  Integers getIntegers(mlir::ValueRange range) const;
  Integers getIntegers(llvm::ArrayRef<mlir::OpFoldResult> range) const;
  Integers apply(llvm::ArrayRef<mlir::AffineExpr> exprs,
                 mlir::ValueRange operands, unsigned numDims);
  Integers apply(mlir::AffineMap map, mlir::ValueRange operands) {
    return apply(map.getResults(), operands, map.getNumDims());
  }
  mlir::Operation *lookUp(mlir::Operation *user,
                          mlir::SymbolRefAttr symbol) const;

  bool isReversed(Decision::Kind kind, mlir::Operation *op, bool holds = true);
  bool decide(mlir::Operation *op, bool holds) {
    return isReversed(Decision::Kind::Branch, op, holds) != holds;
  }

  Scalars runRegion(mlir::Region &region, llvm::ArrayRef<Scalar> arguments);
  Scalars runLoop(mlir::Operation *loop, int64_t lower, int64_t upper,
                  int64_t step, mlir::ValueRange inits);
  Scalars runWhile(mlir::scf::WhileOp loop);
  Scalars runAccess(mlir::Operation *op, const Element &element);
  Scalars runCall(mlir::CallOpInterface call);
  Scalars runEvent(mlir::Operation *op);
  Scalars runMemRefOp(mlir::Operation *op);
  Scalars runIndexOp(mlir::Operation *op);
  Scalars runPlainOp(mlir::Operation *op);
  Scalars runOp(mlir::Operation *op);
  /// Returns what a load reads.
  Scalar access(mlir::Operation *op, Scalar memref,
                llvm::ArrayRef<int64_t> subscripts,
                std::optional<Scalar> stored, uint64_t alignment = 1);
  /// For an operation without effects.
  Scalar compute(mlir::Operation *op, llvm::ArrayRef<Scalar> operands);

  // In Parallel.cpp.
  struct Range {
    int64_t lower, upper, step;
  };
  llvm::SmallVector<Range> getRanges(mlir::Operation *loop);
  Scalars runParallel(mlir::Operation *loop);
  void checkForRace(mlir::Operation *op, size_t buffer, int64_t position,
                    bool writes);

  // In Vectors.cpp. The lanes are in row-major order.
  Scalar makeVector(std::vector<Scalar> lanes);
  Scalar getLane(Scalar vector, int64_t lane) const;
  Scalar digestVector(Scalar vector) const;
  Scalars runTransfer(mlir::Operation *op, const Transfer &transfer);
  Scalars runReduction(mlir::Operation *op);
  Scalars runVectorOp(mlir::Operation *op);

  /// A parallel loop that is running.
  struct Parallel {
    mlir::Operation *loop = nullptr;
    /// Those so far; the last one is running.
    std::vector<Iteration> iterations;
    /// For each cell, the first iteration that read it and that wrote it.
    llvm::DenseMap<std::pair<size_t, int64_t>, size_t> readers, writers;
  };

  const Inputs &inputs;
  const RunOptions &options;
  uint64_t &steps;
  Run &run;
  Memory memory;
  llvm::DenseMap<mlir::Value, Scalar> values;
  llvm::SmallVector<Scalar> stackBuffers;
  unsigned nesting = 0, indexWidth = 64;
  size_t numCalls = 0;
  std::vector<Parallel> parallels;
  std::vector<std::vector<Scalar>> vectors;
  llvm::DenseMap<mlir::Operation *, std::optional<Transfer>> transfers;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_EXECUTION_H
