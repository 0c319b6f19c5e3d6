#include "Validate/Lift/Reductions.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

bool validate::isParallelLoop(Operation *op) {
  return isa<affine::AffineParallelOp, scf::ParallelOp, scf::ForallOp>(op);
}

// With a flag, a partial result may be poison in one order only.
bool validate::isAssociative(Operation *op) {
  return commutes(op) && !isa<arith::CmpIOp>(op) && !hasNsw(op) &&
         !hasFlagsBesidesNsw(op);
}

bool validate::isExactReduction(Region &combiner) {
  Block &block = combiner.front();
  Operation *op = &block.front();
  return isAssociative(op) && op->getNextNode() == &block.back() &&
         block.back().getOperand(0) == op->getResult(0) &&
         llvm::is_contained(op->getOperands(), block.getArgument(0)) &&
         llvm::is_contained(op->getOperands(), block.getArgument(1));
}

std::optional<std::vector<Reduction>>
validate::getReductions(Operation *parallel) {
  using Kind = arith::AtomicRMWKind;
  std::vector<Reduction> reductions;
  Location location = parallel->getLoc();
  for (auto [attribute, type] :
       llvm::zip(cast<affine::AffineParallelOp>(parallel).getReductions(),
                 parallel->getResultTypes())) {
    Kind kind = cast<arith::AtomicRMWKindAttr>(attribute).getValue();
    bool isKnown =
        isa<FloatType>(type)
            ? llvm::is_contained(
                  {Kind::addf, Kind::mulf, Kind::maximumf, Kind::minimumf},
                  kind)
            : type.isSignlessInteger() &&
                  llvm::is_contained({Kind::addi, Kind::muli, Kind::andi,
                                      Kind::ori, Kind::maxs, Kind::maxu,
                                      Kind::mins, Kind::minu},
                                     kind);
    if (!isKnown)
      return std::nullopt;
    Block &block =
        *reductions.emplace_back(Reduction{std::make_unique<Block>()}).block;
    block.addArguments({type, type}, {location, location});
    OpBuilder builder(parallel->getContext());
    builder.setInsertionPointToEnd(&block);
    arith::getIdentityValue(kind, type, builder, location);
    arith::getReductionOp(kind, builder, location, block.getArgument(0),
                          block.getArgument(1));
  }
  return reductions;
}
