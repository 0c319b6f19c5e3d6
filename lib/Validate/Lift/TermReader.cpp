#include "Validate/Lift/TermReader.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Buffers.h"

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

std::optional<unsigned> TermReader::spell(Value value) {
  const void *type = value.getType().getAsOpaquePointer();
  if (std::optional<unsigned> position = getArgumentPosition(value))
    return terms.intern({{type}, {*position}});
  Operation *op = value.getDefiningOp();
  if (!op)
    return nullopt;
  const void *name = op->getName().getAsOpaquePointer();
  if (auto found = opaqueOrdinals.find(value); found != opaqueOrdinals.end()) {
    usedOpaque.push_back({value, found->second});
    unsigned term = terms.intern({{type, name}, {found->second}});
    // What comes from the caller or a callee is assumed not to be poison.
    std::optional<Element> load = asElement(op);
    if (op->getNumRegions() != 0 ||
        (load &&
         traceBuffer(load->memref, false).kind == Buffer::Kind::Allocation))
      terms.mayBePoison.insert(term);
    return term;
  }
  // Poison is no number, and a guard on it is undefined.
  if (getPurity(op) == Purity::Impure ||
      op->getName().getStringRef().ends_with(".poison") ||
      op->getName().getStringRef().ends_with(".undef"))
    return nullopt;
  std::vector<unsigned> parts{cast<OpResult>(value).getResultNumber()};
  bool mayBePoison = mayCreatePoison(op);
  for (Value operand : op->getOperands()) {
    std::optional<unsigned> part = find(operand);
    if (!part)
      return nullopt;
    parts.push_back(*part);
    mayBePoison |= terms.mayBePoison.contains(*part);
  }
  unsigned term = terms.intern(
      {{type, name, op->getPropertiesAsAttribute().getAsOpaquePointer(),
        op->getRawDictionaryAttrs().getAsOpaquePointer()},
       parts});
  if (mayBePoison)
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
