#include "Forms/BandAccesses.h"

#include "Forms/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static bool isInjective(Value memref) {
  if (cast<MemRefType>(memref.getType()).getLayout().isIdentity())
    return true;
  auto view = memref.getDefiningOp<memref::SubViewOp>();
  return view && view.getStrides().empty() &&
         !llvm::is_contained(view.getStaticStrides(), 0) &&
         isInjective(view.getSource());
}

SmallVector<Access, 0> polyperfect::readAccesses(BandDomains &domains,
                                                 Operation *op,
                                                 bool distinctArgs) {
  SmallVector<Access, 0> accesses;
  DenseMap<Value, bool> hidden;
  for (const Effect &effect : collectEffects(op)) {
    Access &access = accesses.emplace_back();
    static_cast<Effect &>(access) = effect;
    access.domain = domains.getDomain(effect.op->getBlock());
    if (effect.memref) {
      access.buffer = findBuffer(effect.memref, distinctArgs);
      if (!hidden.contains(effect.memref))
        hidden[effect.memref] = isPlainScratch(effect.memref);
      access.isHidden = hidden[effect.memref];
    }
    if (std::optional<ElementAccess> element = asElementAccess(effect.op)) {
      access.isElement = true;
      access.isInjective = isInjective(element->memref);
      access.subscripts =
          domains.getReader().read(element->map, element->operands);
    }
  }
  return accesses;
}

/// Whether the subscripts of `access` name the same cell in every iteration.
static bool hasFixedMemRef(const BandDomains &domains, const Access &access) {
  AffineForOp root = domains.getBand().front();
  return access.subscripts && root.isDefinedOutsideOfLoop(access.memref);
}

bool polyperfect::areConflictsExact(const BandDomains &domains, const Access &a,
                                    const Access &b) {
  return a.memref == b.memref && a.isInjective && hasFixedMemRef(domains, a) &&
         b.subscripts;
}

isl::map polyperfect::findConflicts(const BandDomains &domains, const Access &a,
                                    const Access &b) {
  if (areConflictsExact(domains, a, b))
    return domains.toMap(*a.subscripts)
        .apply_range(domains.toMap(*b.subscripts).reverse());
  isl::map anywhere = domains.toMap({});
  anywhere = anywhere.apply_range(anywhere.reverse());
  return a.mayAlias(b) ? anywhere : isl::map::empty(anywhere.space());
}
