#ifndef POLYPERFECT_LIB_GATHEREDFILE_H
#define POLYPERFECT_LIB_GATHEREDFILE_H

#include "FileClaim.h"

#include "mlir/IR/Operation.h"

#include <map>
#include <mutex>

namespace polyperfect {

/// Follows the operations that a pass runs on.
///
/// A nested pass is not told when the pass manager is done. But that runs it on
/// all siblings of one name, so it is done when the last of those is in, and
/// likewise for their parents.
class Gatherer {
public:
  /// The position of each ancestor, and of the operation, among its siblings.
  using Address = std::vector<unsigned>;

  /// Nothing if `op` was not there when its siblings were numbered.
  std::optional<Address> findAddress(mlir::Operation *op);
  /// Returns whether `op`, which has an address, is the last to come.
  bool arrive(mlir::Operation *op);

private:
  mlir::Operation *top = nullptr;
  llvm::DenseMap<mlir::Operation *, unsigned> positions;
  llvm::DenseSet<mlir::Operation *> numberedParents;
  /// For a parent and a name, the children that are still to come.
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::OperationName>, unsigned>
      awaited;
};

/// A file that a pass writes beside the IR.
struct SideFile {
  std::string path;
  /// For messages, such as "the report".
  std::string role;
  /// Held until the file is written, when a later pass manager may read it.
  FileClaim claim = nullptr;

  /// Leaves no trace. Emits an error if the file cannot be written, or is
  /// needed for something else.
  mlir::LogicalResult open(mlir::MLIRContext *context);
  /// Without `context`, an error goes to standard error.
  mlir::LogicalResult
  write(mlir::MLIRContext *context,
        llvm::function_ref<void(llvm::raw_ostream &)> print);
};

/// Gathers items on the operations that a pass runs on, from any thread, and
/// writes them as one file, in the order of the text. If some operations never
/// come, as when a nested module has no function, the destructor writes it.
template <typename Item>
class GatheredFile {
public:
  using Printer = void (*)(llvm::ArrayRef<const Item *>, llvm::raw_ostream &);

  /// Null, with an error, if `file` cannot be written.
  static std::unique_ptr<GatheredFile> open(SideFile file, Printer print,
                                            mlir::MLIRContext *context) {
    if (mlir::failed(file.open(context)))
      return nullptr;
    return std::make_unique<GatheredFile>(std::move(file), print);
  }

  GatheredFile(SideFile file, Printer print)
      : file(std::move(file)), print(print) {}
  ~GatheredFile() {
    if (isPending && !isAbandoned)
      (void)flush(nullptr);
  }

  /// Takes the items on `op`. Fails with an error if writing does.
  mlir::LogicalResult add(mlir::Operation *op, std::vector<Item> items) {
    std::scoped_lock lock(mutex);
    std::optional<Gatherer::Address> address = gatherer.findAddress(op);
    // Then the pass manager is being run again.
    if (!address || parts.count(*address) != 0) {
      gatherer = Gatherer();
      parts.clear();
      address = gatherer.findAddress(op);
    }
    parts[*address] = std::move(items);
    isPending = true;
    return gatherer.arrive(op) ? flush(op->getContext()) : mlir::success();
  }

  /// Keeps the destructor from writing a file that would lack a part.
  void abandon() {
    std::scoped_lock lock(mutex);
    isAbandoned = true;
  }

  /// Writes the file at once, with `items` alone.
  mlir::LogicalResult write(mlir::MLIRContext *context,
                            std::vector<Item> items) {
    std::scoped_lock lock(mutex);
    gatherer = Gatherer();
    parts.clear();
    parts[{}] = std::move(items);
    return flush(context);
  }

private:
  mlir::LogicalResult flush(mlir::MLIRContext *context) {
    isPending = false;
    std::vector<const Item *> all;
    for (const auto &[address, part] : parts)
      for (const Item &item : part)
        all.push_back(&item);
    return file.write(context,
                      [&](llvm::raw_ostream &out) { print(all, out); });
  }

  SideFile file;
  Printer print;
  std::mutex mutex;
  bool isPending = false, isAbandoned = false;
  Gatherer gatherer;
  std::map<Gatherer::Address, std::vector<Item>> parts;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_GATHEREDFILE_H
