#include "Model/Scalars.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace polyperfect;

bool polyperfect::fitsInMemory(Type type) {
  return MemRefType::isValidElementType(type) && !isa<BaseMemRefType>(type);
}

void polyperfect::describeScalar(poly::Storage &storage, Type type,
                                 Operation *nest) {
  storage.fitsInMemory = fitsInMemory(type);
  auto shaped = dyn_cast<VectorType>(type);
  Type element = shaped ? shaped.getElementType() : type;
  // The data layout has no size for a vector of rank 0.
  if (shaped && shaped.getRank() == 0)
    type = element;
  if (element.isIntOrIndexOrFloat() || isa<ComplexType>(element))
    storage.bytes = std::max<uint64_t>(
        DataLayout::closest(nest).getTypeSize(type).getKnownMinValue(), 1);
  storage.isTensor = isa<TensorType>(type);
}
