// What other threads can see of an operation, and need from it.
#ifndef POLYPERFECT_LIB_ANALYSIS_THREADS_H
#define POLYPERFECT_LIB_ANALYSIS_THREADS_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

class Calls;

/// Whether `op` is code for a GPU, or stands in such code.
bool isGpuCode(mlir::Operation *op);

/// Whether several threads must reach `op` together: a barrier, a shuffle, a
/// shared loop. So may any call in code for a GPU. Such an operation is never
/// sunk, repeated or newly guarded. Its regions are not looked at.
bool isConvergent(mlir::Operation *op);

/// The first convergent operation in `op`, or `op` itself, that the threads
/// which run `op` must reach together; null if there is none. A barrier in a
/// `gpu.launch` or an `omp.parallel` concerns only the threads started there.
/// `calls` tell which callees are convergent.
mlir::Operation *findConvergent(mlir::Operation *op,
                                const Calls *calls = nullptr);

/// Whether `op` may make the accesses of another thread or of a DMA engine
/// visible, or publish its own. No access may move across it.
bool synchronizes(mlir::Operation *op);

/// Whether `op` stands in a region that several threads may run at once, such
/// as a parallel loop or a GPU kernel.
bool mayRunConcurrently(mlir::Operation *op);

/// False only if the buffer behind `memref` is a local allocation whose address
/// stays with the thread that made it, in a memory space that threads do not
/// share. Only such a buffer is out of the reach of opaque effects.
bool mayBeSharedByThreads(mlir::Value memref);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_THREADS_H
