// Which storage a memref refers to, and which storages may overlap.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/IR/Value.h"

namespace polyperfect::validate {

struct Buffer {
  enum class Kind : uint8_t {
    /// May be any storage, as the result of a call may.
    Unknown,
    Argument,
    /// An argument that is marked `llvm.noalias`.
    NoAliasArgument,
    Global,
    Allocation,
  };
  Kind kind;
  /// The memref at the end of the chain of views.
  mlir::Value root;
  /// Equal for two roots that name one storage, as two `get_global`s may.
  const void *identity;
  /// The results of `memref.distinct_objects` in the chain.
  llvm::SmallVector<mlir::OpResult, 1> distinct = {};
  /// A memref of the chain is in a memory space that is not known. Its accesses
  /// must run once each, and in order.
  bool mayBeStream = false;
  /// It is accessed in a nest that takes back the promise of distinct
  /// arguments.
  bool isPromiseDenied = false;
};

/// The memref in whose storage `view` lies; null if it is no view.
mlir::Value getViewSource(mlir::Value view);

Buffer traceBuffer(mlir::Value memref);

enum class Overlap : uint8_t {
  None,
  /// Nothing shows that they overlap, or that they do not.
  Possible,
  /// They come from one buffer, which outranks any promise.
  Seen,
};

/// For two buffers of a function with these `callers`, which may be null.
Overlap findOverlap(const Buffer &a, const Buffer &b,
                    const CallerFacts *callers);

bool mayShareStorage(const Buffer &a, const Buffer &b,
                     const ValidationOptions &options);

/// Whether `op` has the attribute that takes back the promise of distinct
/// arguments, and whether it or an operation in it has.
bool deniesPromise(mlir::Operation *op);
bool holdsDenial(mlir::Operation *op);

/// The position of `value` among the arguments of its function, if it is one.
std::optional<unsigned> getArgumentPosition(mlir::Value value);

} // namespace polyperfect::validate

namespace polyperfect {

/// What all the calls of one function pass, those from outside its module
/// included.
struct CallerFacts {
  struct Argument {
    /// With each argument of the function.
    llvm::SmallVector<validate::Overlap> overlaps;
    /// The identities of the globals that it is seen to be.
    llvm::SmallVector<const void *, 1> globals = {};
    bool mayBeAnyGlobal = false;
    bool mayBePoison = false;
  };
  std::vector<Argument> arguments;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H
