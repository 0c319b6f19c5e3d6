#include "Analysis/SizeNames.h"

#include "Analysis/Effects.h"
#include "polyhedral/Assumption.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace polyperfect;

static bool keepsValue(Operation *cast) {
  StringRef name = getArithName(cast);
  if (name != "index_cast" && name != "extsi")
    return false;
  unsigned indexWidth = getIndexWidth(cast);
  return getWidth(cast->getOperand(0).getType(), indexWidth) <=
         getWidth(cast->getResult(0).getType(), indexWidth);
}

std::optional<unsigned> polyperfect::findArgument(const Symbol &symbol) {
  Value value = symbol.value;
  if (!value || symbol.isUnsigned)
    return std::nullopt;
  while (value.getDefiningOp() && keepsValue(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock() ||
      !isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return std::nullopt;
  return argument.getArgNumber();
}

std::vector<std::string> polyperfect::nameSizes(ArrayRef<Symbol> symbols,
                                                size_t count) {
  std::vector<std::string> names;
  llvm::SmallDenseSet<unsigned> named;
  for (size_t k = 0; k < std::max(symbols.size(), count); ++k) {
    std::optional<unsigned> argument =
        k < symbols.size() ? findArgument(symbols[k]) : std::nullopt;
    names.push_back(argument && named.insert(*argument).second
                        ? poly::nameArgument(*argument)
                        : "s" + std::to_string(k - named.size()));
  }
  return names;
}

poly::Renaming polyperfect::toRenaming(ArrayRef<std::string> names) {
  poly::Renaming renaming;
  for (auto [position, name] : llvm::enumerate(names))
    renaming.emplace(poly::Expr::parameter(position).str(), name);
  return renaming;
}
