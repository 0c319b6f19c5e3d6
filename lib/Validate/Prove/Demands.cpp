#include "Validate/Prove/Demands.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Failure = Demand::Failure;

static isl::val getPowerOfTwo(const Program &program, unsigned exponent) {
  return isl::val(program.context.get(), exponent).pow2();
}

/// The greatest size that dimension `dim` of the memref of `access` may have.
static isl::val getGreatestSize(const Program &program, const Terms &terms,
                                Operation *access, unsigned dim) {
  int64_t size =
      cast<MemRefType>(asElement(access)->memref.getType()).getDimSize(dim);
  return ShapedType::isDynamic(size)
             ? getPowerOfTwo(program, terms.indexWidth - 1).sub(1)
             : isl::val(program.context.get(), size);
}

namespace {

/// How close a reading must be to the machine's value.
enum class Need : uint8_t {
  /// Equal modulo the width, as sums and products are whatever happens.
  Modular,
  /// Equal, or else both are out of bounds.
  Subscript,
  Exact,
};

/// Follows the definitions of one use, as far as the reader did.
class DemandCollector {
public:
  DemandCollector(Program &program, const Terms &terms, const IndexUse &use,
                  Operation *place, const isl::set &instances, Demands &demands)
      : program(program), reader(program.reader), terms(terms), use(use),
        place(place), instances(instances), demands(demands),
        depth(use.site->getDepth()), isFatal(use.kind != IndexUse::Kind::Data) {
  }

  void run();
  void visit(Value value, Need need);

private:
  Demand &demand(Failure failure, Operation *op, const isl::pw_aff &value,
                 unsigned width, Need need = Need::Exact);
  void visit(AffineExpr expr, Operands operands, Operation *op, Need need);
  void visitSelect(arith::SelectOp select);
  void visitArithmetic(Operation *op, Need need);

  Program &program;
  IndexReader &reader;
  const Terms &terms;
  const IndexUse &use;
  Operation *place;
  isl::set instances;
  Demands &demands;
  const unsigned depth;
  bool isFatal;
  /// The machine computes with the limits.
  llvm::SaveAndRestore<bool> withLimits{reader.dropsLimits, false};
  /// Of the subscript that is being visited.
  unsigned dimension = 0;
  DenseSet<std::pair<Value, unsigned>> visited;
};

void DemandCollector::run() {
  bool isSubscript = use.kind == IndexUse::Kind::Subscript;
  for (AffineExpr expr : use.exprs) {
    visit(expr, use.operands, use.op,
          isSubscript ? Need::Subscript : Need::Exact);
    if (isSubscript)
      visited.clear();
    ++dimension;
  }
  if (use.exprs.empty())
    for (Value value : use.operands.values)
      visit(value, Need::Exact);
}

// A subscript that wraps once is negative, or is still past the end.
Demand &DemandCollector::demand(Failure failure, Operation *op,
                                const isl::pw_aff &value, unsigned width,
                                Need need) {
  isl::val limit = getPowerOfTwo(program, width - 1), least = limit.neg();
  if (need == Need::Subscript) {
    limit = limit.mul(2);
    least = getGreatestSize(program, terms, use.op, dimension).sub(limit);
  }
  return demands.ranges.emplace_back(
      Demand{failure, op, use.op, place, instances, value, least, limit});
}

// The original may overflow nowhere in a map. The transformed code need only
// run right once lowered: sums wrap, products are `nsw`, and `ceildiv` negates.
void DemandCollector::visit(AffineExpr expr, Operands operands, Operation *op,
                            Need need) {
  // `arith` that wraps is better left unread than summed up.
  if (Value operand = operands.find(expr))
    return visit(operand, need == Need::Modular &&
                                  !getAppliedMap(operand.getDefiningOp())
                              ? Need::Exact
                              : need);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return;
  AffineExprKind kind = expr.getKind();
  if (kind != AffineExprKind::Add || program.side == Side::Before)
    need = Need::Exact;
  bool wraps = kind == AffineExprKind::Add && program.side == Side::After;
  for (AffineExpr part : {binary.getLHS(), binary.getRHS()})
    visit(part, operands, op, wraps ? Need::Modular : Need::Exact);
  auto demandOf = [&](AffineExpr part) -> Demand & {
    auto value = reader.read(part, operands, depth);
    if (!value)
      giveUp(program.side, op, "a part of an index is not quasi-affine");
    return demand(Failure::Undefined, op, *value, terms.indexWidth, need);
  };
  if (kind == AffineExprKind::CeilDiv) {
    Demand &dividend = demandOf(binary.getLHS());
    dividend.least = dividend.least.add(1);
  } else if (kind <= AffineExprKind::Mul && need != Need::Modular) {
    demandOf(expr);
  }
  if (kind == AffineExprKind::Mul)
    if (std::optional<unsigned> term = reader.findLargeProduct(expr, operands))
      demands.poisonUses.push_back({*term, use.op, place, instances, true});
}

void DemandCollector::visit(Value value, Need need) {
  if (reader.isLeaf(value)) {
    if (unsigned term = *reader.findParameter(value);
        terms.mayBePoison.contains(term))
      demands.poisonUses.push_back({term, use.op, place, instances, isFatal});
    return;
  }
  Operation *op = value.getDefiningOp();
  if (!op || !visited.insert({value, llvm::to_underlying(need)}).second)
    return;
  if (AffineMap map = getAppliedMap(op))
    for (AffineExpr expr : map.getResults())
      visit(expr, {op->getOperands(), map.getNumDims()}, op,
            map.getNumResults() > 1 ? Need::Exact : need);
  else if (isInDialect(op, "arith"))
    visitArithmetic(op, need);
}

// A select stops the poison of the arm that it does not take.
void DemandCollector::visitSelect(arith::SelectOp select) {
  visit(select.getCondition(), Need::Exact);
  llvm::SaveAndRestore inArm(isFatal, false);
  for (unsigned arm : {1, 2}) {
    Value value = select->getOperand(arm);
    llvm::SaveAndRestore whole(instances);
    if (reader.isLeaf(value)) {
      isl::set holds =
          reader.readCondition(select.getCondition(), depth).value();
      instances =
          arm == 1 ? instances.intersect(holds) : instances.subtract(holds);
    }
    visit(value, Need::Modular);
  }
}

void DemandCollector::visitArithmetic(Operation *op, Need need) {
  auto select = dyn_cast<arith::SelectOp>(op);
  bool isModular = select || narrows(op, terms) ||
                   isNamed(op, "arith", "addi subi muli shli");
  if (select) {
    visitSelect(select);
  } else {
    for (Value operand : op->getOperands()) {
      visit(operand, isModular && !hasNsw(op) ? Need::Modular : Need::Exact);
      if (!isUnsigned(op) || isModular)
        continue;
      Demand &own =
          demand(Failure::Wraps, op, reader.read(operand, depth).value(),
                 terms.getWidth(operand.getType()));
      own.least = isl::val::zero(program.context.get());
      own.isUnsigned = true;
    }
  }
  Failure failure = Failure::Wraps;
  if (hasNsw(op)) {
    failure = isFatal ? Failure::Undefined : Failure::Poison;
    need = Need::Exact;
  }
  if (!isModular || need == Need::Modular)
    return;
  // A select of conditions has no range.
  Value result = op->getResult(0);
  if (std::optional<isl::pw_aff> value = reader.read(result, depth))
    demand(failure, op, *value, terms.getWidth(result.getType()), need);
}

} // namespace

static Block &getBody(Operation *loop) {
  return loop->getRegions().back().front();
}

static void collectLoopDemands(Program &program, const Terms &terms,
                               const LiftedLoop &loop, Demands &demands) {
  unsigned depth = loop.body->getDepth();
  Block &body = getBody(loop.op);
  isl::val limit =
      getPowerOfTwo(program, terms.getWidth(body.getArgument(0).getType()) - 1);
  // The counter takes one more step before it is compared. Unsigned, it has a
  // bit to spare for that.
  if (isUnsigned(loop.op)) {
    llvm::SaveAndRestore withLimits(program.reader.dropsLimits, false);
    for (Value bound : loop.op->getOperands().take_front(2))
      demands.ranges.push_back({Failure::Wraps, loop.op, loop.op, loop.op,
                                program.getSite(loop.op).domain,
                                program.reader.read(bound, depth - 1).value(),
                                isl::val::zero(limit.ctx()), limit, true});
  } else if (loop.step > 1) {
    demands.ranges.push_back(
        {Failure::Undefined, loop.op, loop.op, &body.back(), loop.body->domain,
         program.reader.getVariable(depth - 1, depth).add_constant(loop.step),
         limit.neg(), limit});
  }
}

/// The number of steps after which `loop` has outlasted every run.
static isl::val getLongestWay(const Program &program, const LiftedLoop &loop) {
  return getPowerOfTwo(program, kRunBits).sub(1).mul(loop.step);
}

/// { Iteration -> Its distance from the first }
static isl::pw_aff getWay(const Program &program, const LiftedLoop &loop) {
  isl::pw_aff first = loop.getFirst();
  unsigned depth = first.domain().tuple_dim();
  return program.reader.getVariable(depth - 1, depth).sub(first);
}

static isl::set getEarly(const Program &program, const LiftedLoop &loop) {
  isl::pw_aff way = getWay(program, loop);
  return way.lt_set(
      way.domain().pw_aff_on_domain(getLongestWay(program, loop)));
}

/// `outer` constrains the leading dimensions of `instances`.
static isl::set intersectOuter(const Program &program,
                               const isl::set &instances, isl::set outer) {
  unsigned missing = instances.tuple_dim() - outer.tuple_dim();
  return instances.intersect(program.context.manage(
      isl_set_add_dims(outer.release(), isl_dim_set, missing)));
}

isl::set validate::keepEarly(const Program &program, const Site &site,
                             isl::set instances) {
  for (const LiftedLoop &loop : program.loops)
    if (llvm::is_contained(site.loops, loop.op))
      instances = intersectOuter(program, instances, getEarly(program, loop));
  return instances;
}

/// The iterations of a loop that a run may get to, or where a condition holds,
/// or else the graph of the values.
static std::optional<isl::set> readOutcome(Program &program,
                                           const IndexUse &use) {
  IndexReader &reader = program.reader;
  unsigned depth = use.site->getDepth();
  ValueRange operands = use.operands.values;
  bool steers = use.kind == IndexUse::Kind::Control;
  if (steers && llvm::any_of(program.loops, [&](const LiftedLoop &loop) {
        return loop.op == use.op;
      })) {
    std::optional<LiftedLoop> loop = program.readLoop(use.op, depth + 1);
    if (!loop)
      return std::nullopt;
    return program.getIterations(*loop, getEarly(program, *loop));
  }
  if (auto guard = dyn_cast<affine::AffineIfOp>(use.op); guard && steers)
    return reader.read(guard.getIntegerSet(), operands, depth);
  if (operands.front().getType().isInteger(1))
    return reader.readCondition(operands.front(), depth);
  MLIRContext *context = use.op->getContext();
  unsigned numDims = use.operands.numDims;
  auto values = reader.read(
      use.exprs.empty()
          ? AffineMap::getMultiDimIdentityMap(operands.size(), context)
          : AffineMap::get(numDims, operands.size() - numDims, use.exprs,
                           context),
      operands, depth);
  if (!values)
    return std::nullopt;
  // Scratch is taken to be had, so no run asks for this much of it.
  if (steers && isa<memref::AllocOp>(use.op) &&
      program.findStatement(use.op)->kind == Statement::Kind::Scratch)
    values->front() = values->front().min(reader.getConstant(INT64_MAX, depth));
  return combine(program.context, *values, depth).wrap().flatten();
}

/// Demands that `use` comes out the same with its limits as it was read.
static void collectDeviations(Program &program, const Terms &terms,
                              const IndexUse &use, Operation *place,
                              isl::set instances, Demands &demands) {
  if (llvm::none_of(use.operands.values, [&](Value operand) {
        return terms.limited.contains(operand);
      }))
    return;
  std::optional<isl::set> read = readOutcome(program, use);
  llvm::SaveAndRestore withLimits(program.reader.dropsLimits, false);
  std::optional<isl::set> actual = readOutcome(program, use);
  if (!read || !actual)
    giveUp(program.side, use.op, "an index with a limit is not affine");
  unsigned depth = use.site->getDepth();
  isl::set differences = program.context.manage(isl_set_project_out(
      read->subtract(*actual).unite(actual->subtract(*read)).release(),
      isl_dim_set, depth, read->tuple_dim() - depth));
  // Until the first deviation, the loops keep their bounds of both kinds.
  for (const LiftedLoop &loop : program.loops)
    if (llvm::is_contained(use.site->loops, loop.op))
      if (auto own = program.readLoop(loop.op, loop.body->getDepth());
          own && own->step == 1)
        instances = intersectOuter(
            program, instances,
            program.getIterations(
                *own, program.reader.getUniverse(loop.body->getDepth())));
  isl::val one = isl::val::one(program.context.get());
  demands.ranges.push_back({Failure::Deviates, use.op, use.op, place, instances,
                            differences.pw_aff_on_domain(one), one.sub(1),
                            one});
}

Demands validate::collectDemands(Program &program, const Terms &terms) {
  Demands demands;
  for (const IndexUse &use : program.indexUses) {
    // A flat loop also uses what its body yields.
    Operation *place =
        use.site == &program.getSite(use.op) ? use.op : &getBody(use.op).back();
    collectDeviations(program, terms, use, place, use.site->domain, demands);
    DemandCollector(program, terms, use, place, use.site->domain, demands)
        .run();
  }
  for (const LiftedLoop &loop : program.loops)
    collectLoopDemands(program, terms, loop, demands);
  return demands;
}

Demands validate::collectDemands(Program &program, const Terms &terms,
                                 Value value, Operation *place,
                                 const isl::set &instances) {
  Demands demands;
  IndexUse use{
      IndexUse::Kind::Data, place, &program.getSite(place), {}, {value, 0}};
  collectDeviations(program, terms, use, place, instances, demands);
  DemandCollector(program, terms, use, place, instances, demands)
      .visit(value, Need::Modular);
  return demands;
}

std::vector<Demand> validate::collectPremises(Program &original,
                                              const Terms &terms) {
  std::vector<Demand> premises;
  for (const LiftedLoop &loop : original.loops) {
    isl::val limit = getLongestWay(original, loop);
    premises.push_back({Failure::Undefined, loop.op, loop.op,
                        &getBody(loop.op).front(), loop.body->domain,
                        getWay(original, loop), limit.neg(), limit});
  }
  for (const Statement &statement : original.statements) {
    Operation *op = statement.op;
    unsigned depth = statement.site->getDepth();
    auto trapOutside = [&](const isl::pw_aff &value, const isl::val &limit) {
      premises.push_back({Failure::Traps, op, op, op, statement.site->domain,
                          value, isl::val::zero(limit.ctx()), limit});
    };
    isl::val none = isl::val::infty(original.context.get());
    if (statement.kind == Statement::Kind::Scratch &&
        isa<memref::AllocOp, memref::AllocaOp>(op))
      for (const auto &size : original.getSizes(op->getResult(0), depth))
        trapOutside(*size, none);
    if (!statement.subscripts || statement.isStreamAccess())
      continue;
    const Element &element = *statement.element;
    std::vector<isl::pw_aff> subscripts =
        original.reader.read(element.map, element.operands, depth).value();
    for (auto [dim, size] :
         llvm::enumerate(original.getSizes(element.memref, depth))) {
      trapOutside(subscripts[dim], getGreatestSize(original, terms, op, dim));
      if (size && cast<MemRefType>(element.memref.getType()).isDynamicDim(dim))
        trapOutside(size->sub(subscripts[dim]).add_constant(-1), none);
    }
  }
  return premises;
}
