#include "Validate/Lift/TermReader.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Buffers.h"
#include "Validate/Lift/Poison.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect::validate;
using std::nullopt;

/// Definitions are followed on the machine's stack.
static constexpr unsigned kMaxTermDepth = 256;

void TermReader::declareOutsideLoops(Operation *op) {
  if (getPurity(op) != Purity::Impure)
    return;
  for (Value result : op->getResults()) {
    if (result.use_empty())
      continue;
    auto &sameKind = opaqueValues[{op->getName(), result.getType()}];
    opaqueOrdinals[result] = sameKind.size();
    sameKind.push_back(result);
  }
}

Value TermReader::findCounterpart(const OpaqueTerm &term) const {
  auto found = opaqueValues.find(
      {term.value.getDefiningOp()->getName(), term.value.getType()});
  if (found == opaqueValues.end() || term.ordinal >= found->second.size())
    return nullptr;
  return found->second[term.ordinal];
}

/// Where an affine expression does not overflow, it equals its expansion.
std::optional<unsigned> TermReader::spellAsAffine(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto constant = dyn_cast<arith::ConstantIndexOp>(op))
    return find(getAffineConstantExpr(constant.value(), context), {});
  if (!isa<arith::AddIOp, arith::MulIOp>(op))
    return nullopt;
  AffineExpr a = getAffineSymbolExpr(0, context),
             b = getAffineSymbolExpr(1, context);
  return find(isa<arith::AddIOp>(op) ? a + b : a * b, {op->getOperands(), 0});
}

std::optional<unsigned> TermReader::spell(Value value) {
  const void *type = value.getType().getAsOpaquePointer();
  auto markPoison = [&](unsigned term) {
    if (mayBePoison(value, terms.options))
      terms.mayBePoison.insert(term);
    return term;
  };
  if (std::optional<unsigned> position = getArgumentPosition(value))
    return markPoison(terms.intern({{type}, {*position}}));
  Operation *op = value.getDefiningOp();
  if (!op)
    return nullopt;
  const void *name = op->getName().getAsOpaquePointer();
  if (auto found = opaqueOrdinals.find(value); found != opaqueOrdinals.end()) {
    usedOpaque.push_back({value, found->second});
    return markPoison(terms.intern({{type, name}, {found->second}}));
  }
  // Poison is no number, and a guard on it is undefined.
  if (getPurity(op) == Purity::Impure ||
      op->getName().getStringRef().ends_with(".poison") ||
      op->getName().getStringRef().ends_with(".undef"))
    return nullopt;
  std::vector<unsigned> parts{cast<OpResult>(value).getResultNumber()};
  bool isSuspect = mayCreatePoison(op);
  for (Value operand : op->getOperands()) {
    std::optional<unsigned> part = find(operand);
    if (!part)
      return nullopt;
    parts.push_back(*part);
    isSuspect |= terms.mayBePoison.contains(*part);
  }
  if (commutes(op) && parts[1] > parts[2])
    std::swap(parts[1], parts[2]);
  if (!isSuspect && value.getType().isIndex())
    if (std::optional<unsigned> term = spellAsAffine(op))
      return term;
  unsigned term = terms.intern(
      {{type, name, op->getPropertiesAsAttribute().getAsOpaquePointer(),
        op->getRawDictionaryAttrs().getAsOpaquePointer()},
       parts});
  if (isSuspect)
    terms.mayBePoison.insert(term);
  return term;
}

std::optional<unsigned> TermReader::find(Value value) {
  if (auto found = valueTerms.find(value); found != valueTerms.end())
    return found->second;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  std::optional<unsigned> term =
      nesting < kMaxTermDepth ? spell(value) : nullopt;
  return valueTerms[value] = term;
}

Value Operands::find(AffineExpr expr) const {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return values[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return values[numDims + symbol.getPosition()];
  return nullptr;
}

std::optional<unsigned> TermReader::find(AffineExpr expr, Operands operands) {
  if (Value operand = operands.find(expr))
    return find(operand);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return terms.intern({{expr.getAsOpaquePointer()}, {}});
  std::optional<unsigned> left = find(binary.getLHS(), operands),
                          right = find(binary.getRHS(), operands);
  if (!left || !right)
    return nullopt;
  if (expr.getKind() == AffineExprKind::Mul && *left > *right)
    std::swap(left, right);
  return terms.intern(
      {{}, {static_cast<unsigned>(expr.getKind()), *left, *right}});
}
