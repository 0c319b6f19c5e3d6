#include "Validate/Lift/IndexReader.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect::validate;
using std::nullopt;
using MaybeIndex = std::optional<isl::pw_aff>;
using MaybeSet = std::optional<isl::set>;

/// isl's integers do not wrap, so stay far from where an index would.
static constexpr int64_t kMaxConstant = int64_t(1) << 48;
/// The operations of arith wrap by definition, and hashes rely on it.
static constexpr int64_t kMaxArithFactor = int64_t(1) << 24;
/// Definitions are followed on the machine's stack.
static constexpr unsigned kMaxChain = 256;

static bool isModest(int64_t value) {
  return -kMaxConstant <= value && value <= kMaxConstant;
}

bool polyperfect::validate::isUnsigned(Operation *op) {
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return comparison.getPredicate() >= arith::CmpIPredicate::ult;
  return isNamed(
             op, "arith",
             "divui remui ceildivui shrui minui maxui extui index_castui") ||
         (isa<scf::ForOp>(op) && op->getAttr("unsignedCmp"));
}

static bool isCast(Operation *op) {
  return isNamed(op, "arith", "index_cast index_castui extsi extui trunci");
}

bool polyperfect::validate::narrows(Operation *op, const Terms &terms) {
  return isCast(op) && terms.getWidth(op->getResult(0).getType()) <
                           terms.getWidth(op->getOperand(0).getType());
}

isl::set IndexReader::getUniverse(unsigned depth) const {
  return context.manage(
      isl_set_universe(isl_space_set_alloc(context.get().get(), 0, depth)));
}

isl::pw_aff IndexReader::getVariable(unsigned position, unsigned depth) const {
  return context.manage(
      isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_set_alloc(
                                   context.get().get(), 0, depth)),
                               isl_dim_set, position));
}

isl::pw_aff IndexReader::getConstant(int64_t value, unsigned depth) const {
  isl::set universe = getUniverse(depth);
  isl::val constant(context.get(), value);
  return context.manage(
      isl_pw_aff_val_on_domain(universe.release(), constant.release()));
}

isl::pw_aff IndexReader::getParameter(unsigned term, unsigned depth) const {
  std::string name = Terms::getParameterName(term);
  isl::set universe = getUniverse(depth);
  return context.manage(isl_pw_aff_param_on_domain_id(
      universe.release(),
      isl_id_alloc(context.get().get(), name.c_str(), nullptr)));
}

void IndexReader::declareInductionVariable(Value value, unsigned position) {
  inductionVariables[value] = position;
}

void IndexReader::declareFlag(Value flag, const isl::set &holds) {
  flags.try_emplace(flag, holds);
}

static bool comesFromHugeConstant(Value value) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(value);
  for (size_t k = 0; k < sources.size(); ++k) {
    APInt constant;
    if (matchPattern(sources[k], m_ConstantInt(&constant)) &&
        constant.getBitWidth() >= 64 && constant.abs().getActiveBits() > 62)
      return true;
    if (Operation *source = sources[k].getDefiningOp())
      source->walk([&](Operation *op) {
        for (Value operand : op->getOperands())
          if (operand.getType().isIntOrIndex())
            sources.insert(operand);
      });
  }
  return false;
}

MaybeIndex IndexReader::readParameter(Value value, unsigned depth) {
  std::optional<unsigned> term = termReader.find(value);
  if (!term || terms.bannedTerms.contains(*term))
    return nullopt;
  bool isNew = parameters.try_emplace(value, *term).second;
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  unsigned width = terms.getWidth((cast ? cast.getIn() : value).getType());
  if (width > 1 && width < terms.indexWidth)
    terms.narrowWidths[Terms::getParameterName(*term)] = width;
  if (isNew && comesFromHugeConstant(value))
    terms.hugeSymbols.insert(Terms::getParameterName(*term));
  if (auto position = getArgumentPosition(cast ? cast.getIn() : value))
    terms.arguments[Terms::getParameterName(*term)] = *position;
  isl::pw_aff parameter = getParameter(*term, depth);
  if (value.getDefiningOp<ShapedDimOpInterface>())
    return parameter.max(getConstant(0, depth));
  return parameter;
}

std::optional<unsigned> IndexReader::findParameter(Value value) const {
  auto found = parameters.find(value);
  return found == parameters.end() ? nullopt : std::optional(found->second);
}

void IndexReader::markOpaque(Operation *op) {
  terms.opaqueOps.insert(op);
  if (op->getNumRegions() == 0)
    if (std::optional<unsigned> term = termReader.find(op->getResult(0)))
      terms.opaqueTerms.insert(*term);
}

/// Whether the result of `op` is better not read as arithmetic.
bool IndexReader::isOpaque(Operation *op) {
  if (!isInDialect(op, "arith") || hasFlagsBesidesNsw(op) ||
      terms.opaqueOps.contains(op))
    return true;
  // An invariant that may well wrap, or be negative, serves as a parameter.
  bool isDoubtful = isUnsigned(op) || isa<arith::ShLIOp, arith::ShRSIOp>(op) ||
                    (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
                     !op->getResult(0).getType().isIndex() && !hasNsw(op)) ||
                    narrows(op, terms);
  if (!isDoubtful && terms.opaqueTerms.empty())
    return false;
  std::optional<unsigned> term = termReader.find(op->getResult(0));
  return term && (isDoubtful || terms.opaqueTerms.contains(*term));
}

/// The value of `index`, if it is the same everywhere.
static std::optional<isl::val> asConstant(const isl::pw_aff &index) {
  if (!index.isa_aff() || !index.as_aff().is_cst())
    return nullopt;
  return index.as_aff().constant_val();
}

static MaybeIndex multiply(const isl::pw_aff &a, const isl::pw_aff &b) {
  if (std::optional<isl::val> factor = asConstant(b))
    return a.scale(*factor);
  if (std::optional<isl::val> factor = asConstant(a))
    return b.scale(*factor);
  return nullopt;
}

static MaybeIndex divide(AffineExprKind kind, const isl::pw_aff &a,
                         const isl::pw_aff &b) {
  std::optional<isl::val> divisor = asConstant(b);
  if (!divisor || !divisor->is_pos())
    return nullopt;
  if (kind == AffineExprKind::Mod)
    return a.mod(*divisor);
  isl::pw_aff quotient = a.scale_down(*divisor);
  return kind == AffineExprKind::FloorDiv ? quotient.floor() : quotient.ceil();
}

MaybeIndex IndexReader::read(AffineExpr expr, Operands operands,
                             unsigned depth) {
  if (Value operand = operands.find(expr))
    return read(operand, depth);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    if (!isModest(constant.getValue()) ||
        !llvm::isIntN(terms.indexWidth, constant.getValue()))
      return nullopt;
    return getConstant(constant.getValue(), depth);
  }
  auto binary = cast<AffineBinaryOpExpr>(expr);
  MaybeIndex a = read(binary.getLHS(), operands, depth),
             b = read(binary.getRHS(), operands, depth);
  if (!a || !b)
    return nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return a->add(*b);
  if (expr.getKind() != AffineExprKind::Mul)
    return divide(expr.getKind(), *a, *b);
  if (MaybeIndex product = multiply(*a, *b))
    return product;
  if (std::optional<unsigned> term = termReader.find(expr, operands))
    return getParameter(*term, depth);
  return nullopt;
}

std::optional<std::vector<isl::pw_aff>>
IndexReader::read(AffineMap map, ValueRange operands, unsigned depth) {
  std::vector<isl::pw_aff> results;
  for (AffineExpr expr : map.getResults()) {
    MaybeIndex result = read(expr, {operands, map.getNumDims()}, depth);
    if (!result)
      return nullopt;
    results.push_back(*result);
  }
  return results;
}

MaybeSet IndexReader::read(IntegerSet set, ValueRange operands,
                           unsigned depth) {
  isl::set result = getUniverse(depth);
  for (auto [expr, isEq] : llvm::zip(set.getConstraints(), set.getEqFlags())) {
    MaybeIndex value = read(expr, {operands, set.getNumDims()}, depth);
    if (!value)
      return nullopt;
    result = result.intersect(
        context.manage(isEq ? isl_pw_aff_zero_set(value->release())
                            : isl_pw_aff_nonneg_set(value->release())));
  }
  return result;
}

MaybeIndex IndexReader::readArithmetic(Operation *op, unsigned depth) {
  if (isOpaque(op))
    return nullopt;
  if (isCast(op))
    return read(op->getOperand(0), depth);
  if (!isNamed(op, "arith",
               "addi subi muli minsi maxsi minui maxui floordivsi ceildivsi "
               "ceildivui divsi divui remsi remui shli shrsi shrui select"))
    return nullopt;
  OperandRange operands = op->getOperands().take_back(2);
  MaybeIndex a = read(operands[0], depth), b = read(operands[1], depth);
  if (!a || !b)
    return nullopt;
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    MaybeSet holds = readCondition(select.getCondition(), depth);
    if (!holds)
      return nullopt;
    return a->intersect_domain(*holds).union_add(b->subtract_domain(*holds));
  }
  if (isa<arith::AddIOp>(op))
    return a->add(*b);
  if (isa<arith::SubIOp>(op))
    return a->sub(*b);
  if (isa<arith::MulIOp>(op))
    return multiply(*a, *b);
  if (isa<arith::MinSIOp, arith::MinUIOp>(op))
    return a->min(*b);
  if (isa<arith::MaxSIOp, arith::MaxUIOp>(op))
    return a->max(*b);
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) {
    int64_t amount = getConstantIntValue(operands[1]).value_or(-1);
    if (amount < 0 || amount >= terms.getWidth(operands[1].getType()))
      return nullopt;
    isl::val power = isl::val(context.get(), amount).pow2();
    return isa<arith::ShLIOp>(op) ? a->scale(power)
                                  : a->scale_down(power).floor();
  }
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return divide(AffineExprKind::CeilDiv, *a, *b);
  if (isa<arith::RemUIOp>(op))
    return divide(AffineExprKind::Mod, *a, *b);
  MaybeIndex floor = divide(AffineExprKind::FloorDiv, *a, *b);
  if (!floor || isa<arith::FloorDivSIOp, arith::DivUIOp>(op))
    return floor;
  return isa<arith::DivSIOp>(op) ? a->tdiv_q(*b) : a->tdiv_r(*b);
}

static bool hasSmallFactors(const isl::pw_aff &index) {
  bool areSmall = true;
  index.foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
    isl::aff term = piece.at(0);
    for (isl_dim_type type : {isl_dim_param, isl_dim_in, isl_dim_div})
      for (int dim = 0; dim < isl_aff_dim(term.get(), type); ++dim)
        areSmall &=
            isl::manage(isl_aff_get_coefficient_val(term.get(), type, dim))
                .abs()
                .le(kMaxArithFactor);
    areSmall &= term.constant_val().abs().le(kMaxConstant);
  });
  return areSmall;
}

MaybeIndex IndexReader::readDefinition(Operation *op, unsigned depth) {
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    int64_t position = dim.getConstantIndex().value_or(-1);
    if (!type || position < 0 || position >= type.getRank() ||
        type.isDynamicDim(position))
      return nullopt;
    return getConstant(type.getDimSize(position), depth);
  }
  AffineMap map = getAppliedMap(op);
  if (!map) {
    MaybeIndex result = readArithmetic(op, depth);
    if (!result || !hasSmallFactors(*result))
      return nullopt;
    // `--lower-affine` spells a floor as a choice between two equal pieces.
    return result->n_piece() > 1 ? poly::coalesced(*result) : *result;
  }
  auto results = read(map, op->getOperands(), depth);
  if (!results || results->empty())
    return nullopt;
  bool isMin = isa<affine::AffineMinOp>(op);
  if (terms.looseExtremes && results->size() > 1) {
    if (MaybeIndex bound = readParameter(op->getResult(0), depth)) {
      auto &candidates = terms.candidates[Terms::getParameterName(
          parameters[op->getResult(0)])];
      candidates.clear();
      for (const isl::pw_aff &result : *results) {
        terms.looseExtremes = terms.looseExtremes->intersect(
            (isMin ? bound->le_set(result) : bound->ge_set(result)).params());
        candidates.push_back(context.manage(
            isl_pw_aff_drop_dims(result.copy(), isl_dim_in, 0, depth)));
      }
      return bound;
    }
  }
  isl::pw_aff extreme = results->front();
  for (const isl::pw_aff &result : llvm::drop_begin(*results))
    extreme = isMin ? extreme.min(result) : extreme.max(result);
  return poly::coalesced(extreme);
}

MaybeIndex IndexReader::read(Value index, unsigned depth) {
  Type type = index.getType();
  bool isCounter = terms.readsIntegers && type.isSignlessInteger() &&
                   !type.isInteger(1) && terms.getWidth(type) <= 64;
  if (!(type.isIndex() || isCounter) || nesting >= kMaxChain)
    return nullopt;
  if (auto found = indices.find({index, depth}); found != indices.end())
    return found->second;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  MaybeIndex result;
  if (auto found = inductionVariables.find(index);
      found != inductionVariables.end()) {
    result = getVariable(found->second, depth);
  } else if (std::optional<int64_t> constant = getConstantIntValue(index)) {
    if (isModest(*constant) && llvm::isIntN(terms.getWidth(type), *constant))
      result = getConstant(*constant, depth);
  } else {
    if (Operation *op = index.getDefiningOp())
      result = readDefinition(op, depth);
    if (!result)
      result = readParameter(index, depth);
  }
  return indices[{index, depth}] = result;
}

MaybeIndex IndexReader::read(OpFoldResult index, unsigned depth) {
  if (auto value = dyn_cast<Value>(index))
    return read(value, depth);
  return getConstant(*getConstantIntValue(index), depth);
}

static MaybeSet compare(arith::CmpIPredicate predicate, const isl::pw_aff &a,
                        const isl::pw_aff &b) {
  switch (predicate) {
  case arith::CmpIPredicate::eq:
    return a.eq_set(b);
  case arith::CmpIPredicate::ne:
    return a.ne_set(b);
  case arith::CmpIPredicate::slt:
  case arith::CmpIPredicate::ult:
    return a.lt_set(b);
  case arith::CmpIPredicate::sle:
  case arith::CmpIPredicate::ule:
    return a.le_set(b);
  case arith::CmpIPredicate::sgt:
  case arith::CmpIPredicate::ugt:
    return a.gt_set(b);
  case arith::CmpIPredicate::sge:
  case arith::CmpIPredicate::uge:
    return a.ge_set(b);
  }
  return nullopt;
}

MaybeSet IndexReader::readConditionDefinition(Operation *op, unsigned depth) {
  if (isOpaque(op))
    return nullopt;
  auto comparison = dyn_cast<arith::CmpIOp>(op);
  bool isSame =
      comparison && comparison.getPredicate() == arith::CmpIPredicate::eq;
  if (comparison && !comparison.getLhs().getType().isInteger(1)) {
    MaybeIndex a = read(comparison.getLhs(), depth),
               b = read(comparison.getRhs(), depth);
    return a && b ? compare(comparison.getPredicate(), *a, *b) : nullopt;
  }
  bool isDifferent =
      comparison && comparison.getPredicate() == arith::CmpIPredicate::ne;
  if (!isSame && !isDifferent &&
      !isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op))
    return nullopt;
  std::vector<isl::set> sets;
  for (Value operand : op->getOperands()) {
    MaybeSet set = readCondition(operand, depth);
    if (!set)
      return nullopt;
    sets.push_back(*set);
  }
  isl::set both = sets[0].intersect(sets[1]);
  if (isa<arith::AndIOp>(op))
    return both;
  if (isa<arith::SelectOp>(op))
    return poly::coalesced(both.unite(sets[2].subtract(sets[0])));
  isl::set either = sets[0].unite(sets[1]);
  if (isSame)
    return poly::coalesced(both.unite(either.complement()));
  return poly::coalesced(isa<arith::OrIOp>(op) ? either
                                               : either.subtract(both));
}

MaybeSet IndexReader::readCondition(Value condition, unsigned depth) {
  if (!condition.getType().isInteger(1) || nesting >= kMaxChain)
    return nullopt;
  if (auto found = conditions.find({condition, depth});
      found != conditions.end())
    return found->second;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  MaybeSet result;
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    result = *constant ? getUniverse(depth) : getUniverse(depth).complement();
  else if (auto flag = flags.find(condition); flag != flags.end())
    result = context.manage(isl_set_add_dims(flag->second.copy(), isl_dim_set,
                                             depth - flag->second.tuple_dim()));
  else if (Operation *op = condition.getDefiningOp())
    result = readConditionDefinition(op, depth);
  if (!result)
    if (MaybeIndex flag = readParameter(condition, depth))
      result = flag->gt_set(getConstant(0, depth));
  return conditions[{condition, depth}] = result;
}
