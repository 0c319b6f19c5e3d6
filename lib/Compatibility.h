// The differences between the supported versions of MLIR. No other file may
// test the version.
#ifndef POLYPERFECT_LIB_COMPATIBILITY_H
#define POLYPERFECT_LIB_COMPATIBILITY_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/Builders.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "mlir/IR/Remarks.h"
#endif

#include <utility>

namespace polyperfect {

/// Builds an operation. MLIR 22 deprecates the only spelling that 19 has.
template <typename Op, typename... Args>
Op create(mlir::OpBuilder &builder, mlir::Location location, Args &&...args) {
#if LLVM_VERSION_MAJOR >= 22
  return Op::create(builder, location, std::forward<Args>(args)...);
#else
  return builder.create<Op>(location, std::forward<Args>(args)...);
#endif
}

/// A result of `affine.linearize_index` or `affine.delinearize_index` with a
/// static basis, with the operands as dimensions; null for any other result.
/// MLIR 19 allows neither in an affine map.
inline mlir::AffineExpr
expandIndexResult([[maybe_unused]] mlir::OpResult result) {
#if LLVM_VERSION_MAJOR >= 22
  auto dim = [&](unsigned position) {
    return mlir::getAffineDimExpr(position, result.getContext());
  };
  auto split = result.getDefiningOp<mlir::affine::AffineDelinearizeIndexOp>();
  if (split && split.getDynamicBasis().empty()) {
    auto basis = split.getStaticBasis().take_back(split.getNumResults() - 1);
    unsigned position = result.getResultNumber();
    mlir::AffineExpr digit = dim(0);
    for (int64_t size : basis.drop_front(position))
      digit = digit.floorDiv(size);
    return position == 0 ? digit : digit % basis[position - 1];
  }
  auto join = result.getDefiningOp<mlir::affine::AffineLinearizeIndexOp>();
  if (join && join.getDynamicBasis().empty()) {
    mlir::AffineExpr sum = dim(0);
    unsigned position = 0;
    for (int64_t size :
         join.getStaticBasis().take_back(join.getMultiIndex().size() - 1))
      sum = sum * size + dim(++position);
    return sum;
  }
#endif
  return nullptr;
}

/// `getStridesAndOffset` of a memref, which MLIR 19 has as a free function.
template <typename... Results>
auto getStrides(mlir::MemRefType type, Results &...results) {
#if LLVM_VERSION_MAJOR >= 22
  return type.getStridesAndOffset(results...);
#else
  return mlir::getStridesAndOffset(type, results...);
#endif
}

/// Whether `no_inline` keeps canonicalization from dissolving an
/// `scf.execute_region`.
constexpr bool kHasNoInline = LLVM_VERSION_MAJOR >= 22;

/// Whether an `MlirOptMainConfig` has `--list-passes`, which MLIR 19 lacks.
template <typename Config>
bool shouldListPasses([[maybe_unused]] const Config &config) {
#if LLVM_VERSION_MAJOR >= 22
  return config.shouldListPasses();
#else
  return false;
#endif
}

/// The engine keeps its filters private, so this starts a remark, and drops it
/// unsent.
inline bool takesAnalysisRemarks([[maybe_unused]] mlir::MLIRContext *context) {
#if LLVM_VERSION_MAJOR >= 22
  auto probe = mlir::remark::analysis(
      mlir::UnknownLoc::get(context),
      mlir::remark::RemarkOpts::name("Probe").category("polyperfect"));
  bool isTaken = bool(probe);
  probe = {};
  return isTaken;
#else
  return false;
#endif
}

enum class RemarkKind : uint8_t { Passed, Missed, Analysis };

/// Hands a remark of the category "polyperfect" to the remark engine, and
/// returns whether its filters took it. MLIR 19 has no such engine.
///
/// `--remark-policy=final` keeps one remark for each location, name and
/// category. There, `serial` gives each of a function's remarks its own
/// subcategory.
inline bool sendRemark([[maybe_unused]] RemarkKind kind,
                       [[maybe_unused]] mlir::Location location,
                       [[maybe_unused]] llvm::StringRef name,
                       [[maybe_unused]] llvm::StringRef function,
                       [[maybe_unused]] llvm::StringRef message,
                       [[maybe_unused]] unsigned serial = 0) {
#if LLVM_VERSION_MAJOR >= 22
  namespace remark = mlir::remark;
  auto send = kind == RemarkKind::Passed   ? remark::passed
              : kind == RemarkKind::Missed ? remark::missed
                                           : remark::analysis;
  mlir::MLIRContext *context = location.getContext();
  auto *engine = context->getRemarkEngine();
  // The engine keeps no copy of the text, so the context does.
  llvm::StringRef subcategory;
  if (engine && dynamic_cast<remark::RemarkEmittingPolicyFinal *>(
                    engine->getRemarkEmittingPolicy()))
    subcategory =
        mlir::StringAttr::get(context, function + "." + llvm::Twine(serial));
  auto sent = send(location, remark::RemarkOpts::name(name)
                                 .category("polyperfect")
                                 .subCategory(subcategory)
                                 .function(function));
  return bool(sent << message);
#else
  return false;
#endif
}

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COMPATIBILITY_H
