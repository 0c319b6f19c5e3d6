#ifndef POLYPERFECT_LIB_FILES_GATHEREDFILE_H
#define POLYPERFECT_LIB_FILES_GATHEREDFILE_H

#include "Files/FileClaim.h"

#include "mlir/IR/Operation.h"

#include <map>
#include <mutex>

namespace polyperfect {

/// Orders the operations that a nested pass runs on, as the text does.
class TextOrder {
public:
  /// The position of each ancestor, and of the operation, among its siblings.
  using Address = std::vector<unsigned>;

  Address findAddress(mlir::Operation *op);

private:
  llvm::DenseMap<mlir::Operation *, unsigned> positions;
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

/// Whether a destructor could not write its file. No pass can fail by then, so
/// a program asks this before it ends.
bool hasLateWriteFailed();

/// Gathers items on the operations that a pass runs on, from any thread, and
/// writes them as one file, in the order of the text. A nested pass is not told
/// which operation is its last, so the destructor writes its file.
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

  /// Takes the items on `op`. If `isWhole`, they are all, and the file is
  /// written. Fails with an error if writing does.
  mlir::LogicalResult add(mlir::Operation *op, std::vector<Item> items,
                          bool isWhole) {
    std::scoped_lock lock(mutex);
    parts[isWhole ? TextOrder::Address() : order.findAddress(op)] =
        std::move(items);
    isPending = true;
    return isWhole ? flush(op->getContext()) : mlir::success();
  }

  /// Keeps the destructor from writing a file that would lack a part.
  void abandon() {
    std::scoped_lock lock(mutex);
    isAbandoned = true;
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
  TextOrder order;
  std::map<TextOrder::Address, std::vector<Item>> parts;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FILES_GATHEREDFILE_H
