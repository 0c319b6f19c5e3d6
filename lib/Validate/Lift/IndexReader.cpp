#include "Validate/Lift/IndexReader.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Limits.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect::validate;
using std::nullopt;
using MaybeIndex = std::optional<isl::pw_aff>;
using MaybeSet = std::optional<isl::set>;

/// The operations of arith wrap by definition, and hashes rely on it.
static constexpr int64_t kMaxArithFactor = int64_t(1) << 24;
/// Definitions are followed on the machine's stack.
static constexpr unsigned kMaxChain = 256;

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

static isl::val toValue(const APInt &number, isl::ctx context) {
  return number.isSignedIntN(64)
             ? isl::val(context, number.getSExtValue())
             : isl::val(context, llvm::toString(number, 10, /*Signed=*/true));
}

isl::set
polyperfect::validate::limitToIntervals(isl::set set, const Terms &terms,
                                        const poly::IslContext &context) {
  for (int dim = 0; dim < isl_set_dim(set.get(), isl_dim_param); ++dim) {
    std::string name = isl_set_get_dim_name(set.get(), isl_dim_param, dim);
    isl::val least, most;
    if (auto extreme = terms.extremes.find(name);
        extreme != terms.extremes.end()) {
      least = extreme->second.least;
      most = extreme->second.most;
    } else if (auto interval = terms.intervals.find(name);
               interval != terms.intervals.end()) {
      least = toValue(interval->second.getSignedMin(), context.get());
      most = toValue(interval->second.getSignedMax(), context.get());
    }
    if (!least.is_null() && least.is_int() && most.is_int())
      set = context.manage(isl_set_upper_bound_val(
          isl_set_lower_bound_val(set.release(), isl_dim_param, dim,
                                  least.release()),
          isl_dim_param, dim, most.release()));
  }
  return set;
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

void IndexReader::describeParameter(Value value, const std::string &name) {
  // An opaque term is computed in a way of its own on each side.
  if (!value.getType().isInteger(1)) {
    llvm::ConstantRange own = intervals.find(value),
                        &all = terms.intervals.try_emplace(name, own)
                                   .first->second;
    all = all.unionWith(own, llvm::ConstantRange::Signed);
  }
  bool isWide = terms.getWidth(value.getType()) == 64;
  std::optional<unsigned> dimension;
  if (auto cast = value.getDefiningOp<arith::IndexCastOp>()) {
    value = cast.getIn();
    isWide &= terms.getWidth(value.getType()) == 64;
  }
  if (auto dim = value.getDefiningOp<ShapedDimOpInterface>()) {
    dimension = getConstantIntValue(dim.getDimension());
    if (!dimension)
      return;
    value = dim.getShapedValue();
  }
  if (std::optional<unsigned> position = getArgumentPosition(value))
    terms.arguments[name] = {*position, dimension, isWide};
}

MaybeIndex IndexReader::readParameter(Value value, unsigned depth) {
  if (terms.readsSizesOnly && !value.getType().isIndex() &&
      !value.getType().isInteger(1) && !getArgumentPosition(value) &&
      llvm::none_of(value.getUsers(), isCast))
    return nullopt;
  std::optional<unsigned> term = termReader.find(value);
  if (!term || terms.bannedTerms.contains(*term))
    return nullopt;
  if (readings[dropsLimits].parameters.try_emplace(value, *term).second)
    describeParameter(value, Terms::getParameterName(*term));
  isl::pw_aff parameter = getParameter(*term, depth);
  if (value.getDefiningOp<ShapedDimOpInterface>())
    return parameter.max(getConstant(0, depth));
  return parameter;
}

std::optional<unsigned> IndexReader::findParameter(Value value) const {
  const auto &parameters = readings[dropsLimits].parameters;
  auto found = parameters.find(value);
  return found == parameters.end() ? nullopt : std::optional(found->second);
}

bool IndexReader::isLeaf(Value value) const {
  std::optional<unsigned> term = findParameter(value);
  return term && !terms.extremes.count(Terms::getParameterName(*term));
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
  bool mayWrap = narrows(op, terms) ||
                 (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
                  !op->getResult(0).getType().isIndex() && !hasNsw(op));
  bool isDoubtful =
      !terms.knowsSizes &&
      (isUnsigned(op) || isa<arith::ShLIOp, arith::ShRSIOp>(op) || mayWrap);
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
    if (!llvm::isIntN(terms.indexWidth, constant.getValue()))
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
  std::optional<unsigned> term = termReader.find(expr, operands);
  if (!term || terms.bannedTerms.contains(*term))
    return nullopt;
  terms.intervals.try_emplace(Terms::getParameterName(*term),
                              intervals.find(expr, operands));
  return getParameter(*term, depth);
}

std::optional<unsigned> IndexReader::findLargeProduct(AffineExpr product,
                                                      Operands operands) {
  auto factors = cast<AffineBinaryOpExpr>(product);
  if (isa<AffineConstantExpr>(factors.getRHS()))
    return nullopt;
  auto widen = [&](AffineExpr factor) {
    return intervals.find(factor, operands).signExtend(2 * terms.indexWidth);
  };
  std::optional<unsigned> term = termReader.find(product, operands);
  return term && terms.intervals.count(Terms::getParameterName(*term)) &&
                 widen(factors.getLHS())
                         .multiply(widen(factors.getRHS()))
                         .getMinSignedBits() > terms.indexWidth
             ? term
             : nullopt;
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

MaybeIndex IndexReader::readExtreme(Operation *op,
                                    std::vector<isl::pw_aff> results,
                                    bool isMin, unsigned depth) {
  Value result = op->getResult(0);
  bool isLimited = terms.limited.contains(result);
  auto isLimit = [&](const isl::pw_aff &end) {
    if (asConstant(end) && terms.limited.lookup(result))
      return true;
    // A limit on a length is a large distance from the start.
    if (!end.isa_aff())
      return false;
    isl::val constant = end.as_aff().constant_val();
    return (isMin ? constant : constant.neg()).ge(llvm::maxIntN(kLimitBits));
  };
  auto choose = [&] {
    isl::pw_aff best = results.front();
    for (const isl::pw_aff &other : llvm::drop_begin(results))
      best = isMin ? best.min(other) : best.max(other);
    return poly::coalesced(best);
  };
  isl::pw_aff value = choose();
  if (isLimited && dropsLimits && llvm::any_of(results, isLimit) &&
      !llvm::all_of(results, isLimit)) {
    llvm::erase_if(results, isLimit);
    isl::pw_aff limited = std::exchange(value, choose());
    terms.cuts.push_back(value.ne_set(limited).params());
  }

  // Only the range check reads a limit, and is quick if it has an interval.
  bool keepsLimit = isLimited && !dropsLimits;
  std::optional<unsigned> term;
  if (results.size() > 1 &&
      (keepsLimit || (terms.readsLoosely && getAppliedMap(op))))
    term = termReader.find(result);
  if (!term || terms.bannedTerms.contains(*term))
    return value;
  // Without the limits it is another number.
  if (isLimited && dropsLimits)
    term = terms.intern({{}, {*term}});
  readings[dropsLimits].parameters[result] = *term;
  std::string name = Terms::getParameterName(*term);
  if (!terms.extremes.count(name)) {
    value = context.manage(
        isl_pw_aff_drop_dims(value.release(), isl_dim_in, 0, depth));
    isl::set all = limitToIntervals(value.as_map().range(), terms, context);
    // Rational limits will do, and exact ones take long with large divisors.
    unsigned numParameters = isl_set_dim(all.get(), isl_dim_param);
    all = context.manage(isl_set_remove_dims(isl_set_remove_divs(all.release()),
                                             isl_dim_param, 0, numParameters));
    terms.extremes[name] = {value, all.dim_min_val(0), all.dim_max_val(0)};
  }
  isl::pw_aff parameter = getParameter(*term, depth);
  if (!keepsLimit)
    for (const isl::pw_aff &end : results)
      terms.extremeFacts = terms.extremeFacts.intersect(
          (isMin ? parameter.le_set(end) : parameter.ge_set(end)).params());
  return parameter;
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
    if (std::optional<bool> isMin = takesLeast(op);
        isMin && terms.limited.contains(select))
      return readExtreme(op, {*a, *b}, *isMin, depth);
    return a->intersect_domain(*holds).union_add(b->subtract_domain(*holds));
  }
  if (isa<arith::AddIOp>(op))
    return a->add(*b);
  if (isa<arith::SubIOp>(op))
    return a->sub(*b);
  if (isa<arith::MulIOp>(op))
    return multiply(*a, *b);
  if (isNamed(op, "arith", "minsi minui maxsi maxui"))
    return readExtreme(op, {*a, *b}, isa<arith::MinSIOp, arith::MinUIOp>(op),
                       depth);
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) {
    std::optional<isl::val> amount = asConstant(*b);
    if (!amount || amount->is_neg() ||
        amount->ge(terms.getWidth(operands[1].getType())) ||
        !matchPattern(operands[1], m_Constant()))
      return nullopt;
    isl::val power = amount->pow2();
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
  return readExtreme(op, *results, isa<affine::AffineMinOp>(op), depth);
}

MaybeIndex IndexReader::read(Value index, unsigned depth) {
  Type type = index.getType();
  bool isCounter = terms.readsIntegers && type.isSignlessInteger() &&
                   !type.isInteger(1) && terms.getWidth(type) <= 64;
  if (!(type.isIndex() || isCounter) || nesting >= kMaxChain)
    return nullopt;
  auto &indices = readings[dropsLimits].indices;
  if (auto found = indices.find({index, depth}); found != indices.end())
    return found->second;
  // What is no arithmetic with its limits is none without them.
  if (dropsLimits && terms.limited.contains(index)) {
    llvm::SaveAndRestore withLimits(dropsLimits, false);
    if (MaybeIndex actual = read(index, depth); !actual || isLeaf(index))
      return actual;
  }
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  MaybeIndex result;
  if (auto found = inductionVariables.find(index);
      found != inductionVariables.end()) {
    result = getVariable(found->second, depth);
  } else if (APInt constant; matchPattern(index, m_ConstantInt(&constant))) {
    if (constant.isSignedIntN(terms.getWidth(type)))
      result =
          getUniverse(depth).pw_aff_on_domain(toValue(constant, context.get()));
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
  auto &conditions = readings[dropsLimits].conditions;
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
