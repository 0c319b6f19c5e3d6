#include "Validate/Lift/Program.h"

#include "Validate/Lift/FlatLoop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/RegionKindInterface.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;
using Indices = std::vector<isl::pw_aff>;

static constexpr unsigned kMaxDepth = 16;
static constexpr unsigned kMaxNesting = 128;
static constexpr size_t kMaxStatements = 5000;

isl::map validate::equateLeading(const poly::IslContext &context, unsigned from,
                                 unsigned to, unsigned count) {
  isl_map *map =
      isl_map_universe(isl_space_alloc(context.get().get(), 0, from, to));
  for (unsigned dim = 0; dim < count; ++dim)
    map = isl_map_equate(map, isl_dim_in, dim, isl_dim_out, dim);
  return context.manage(map);
}

isl::map validate::combine(const poly::IslContext &context,
                           ArrayRef<isl::pw_aff> results, unsigned depth) {
  isl_map *map = equateLeading(context, depth, 0, 0).release();
  for (const isl::pw_aff &result : results)
    map = isl_map_flat_range_product(map, isl_map_from_pw_aff(result.copy()));
  return context.manage(map);
}

bool Statement::writes() const {
  return llvm::any_of(accesses,
                      [](const Access &access) { return access.writes; });
}

static bool hasLargeFactors(Operation *function) {
  constexpr int64_t kLarge = 128;
  bool found = false;
  auto visit = [&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (binary && expr.getKind() != AffineExprKind::Add)
      if (auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS()))
        found |= factor.getValue() > kLarge || factor.getValue() < -kLarge;
  };
  function->walk([&](Operation *op) {
    found |= isNamed(op, "arith",
                     "muli shli divsi divui floordivsi ceildivsi remsi remui");
    if (!isInDialect(op, "affine"))
      return;
    for (NamedAttribute entry : op->getAttrDictionary()) {
      if (auto map = dyn_cast<AffineMapAttr>(entry.getValue()))
        for (AffineExpr expr : map.getValue().getResults())
          expr.walk(visit);
      else if (auto set = dyn_cast<IntegerSetAttr>(entry.getValue()))
        for (AffineExpr expr : set.getValue().getConstraints())
          expr.walk(visit);
    }
  });
  return found;
}

Program::Program(FunctionOpInterface function, Side side,
                 Environment environment, Budget &budget, Terms &terms)
    : side(side), isRunByGroup(environment.isRunByGroup),
      context(budget.context), reader(context, terms), budget(budget),
      terms(terms), liftsFlatLoops(environment.liftsFlatLoops) {
  if (!function.getFunctionBody().hasOneBlock() ||
      mayBeGraphRegion(function.getFunctionBody()))
    giveUp(side, function, "the function has unstructured control flow");
  reader.dropsLimits = side == Side::After && !terms.limited.empty();
  budget.hasLargeFactors |= hasLargeFactors(function);
  liftRegion(function.getFunctionBody(), {reader.getUniverse(0), {}, {}});
  for (Statement &statement : statements) {
    if (!isScratch(statement))
      continue;
    statement.kind = Kind::Scratch;
    for (Operation *user : statement.op->getUsers()) {
      statementOfOp[user]->kind = Kind::Scratch;
      statementOfOp[user]->isBarrier = false;
    }
  }
}

void Program::assume(const isl::set &parameters) {
  budget.scaleTo(parameters);
  for (Site &site : siteStorage) {
    site.domain = poly::coalesced(site.domain.intersect_params(parameters));
    budget.scaleTo(site.domain);
  }
  for (Statement &statement : statements)
    statement.domain = statement.site->domain;
}

void Program::liftRegion(Region &region, Site newSite) {
  if (region.empty())
    return;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting)
    giveUp(side, region.getParentOp(),
           "regions nest deeper than the limit of " +
               std::to_string(kMaxNesting));
  budget.scaleTo(newSite.domain);
  const Site &site = siteStorage.emplace_back(std::move(newSite));
  sites[&region.front()] = &site;
  for (Operation &op : region.front()) {
    positions.try_emplace(&op, positions.size());
    if (nesting == 1 || !op.hasTrait<OpTrait::IsTerminator>())
      liftOperation(&op, site);
    if (site.loops.empty())
      reader.getTermReader().declareOutsideLoops(&op);
  }
}

std::optional<LiftedLoop> Program::readLoop(Operation *loop, unsigned depth) {
  std::optional<Indices> lower, upper;
  int64_t step = 0;
  if (auto affine = dyn_cast<affine::AffineForOp>(loop)) {
    lower = reader.read(affine.getLowerBoundMap(),
                        affine.getLowerBoundOperands(), depth);
    upper = reader.read(affine.getUpperBoundMap(),
                        affine.getUpperBoundOperands(), depth);
    step = affine.getStepAsInt();
  } else if (!terms.opaqueOps.contains(loop) &&
             terms.getWidth(loop->getOperand(0).getType()) <= 64) {
    auto plain = cast<scf::ForOp>(loop);
    auto identity = AffineMap::getMultiDimIdentityMap(1, loop->getContext());
    lower = reader.read(identity, plain->getOperands().slice(0, 1), depth);
    upper = reader.read(identity, plain->getOperands().slice(1, 1), depth);
    step = getConstantIntValue(plain.getStep()).value_or(0);
  }
  if (!lower || !upper || lower->empty() || upper->empty() || step <= 0 ||
      step > INT32_MAX)
    return std::nullopt;
  return LiftedLoop{loop, nullptr, *lower, *upper, step};
}

isl::pw_aff LiftedLoop::getFirst() const {
  isl::pw_aff first = lower.front();
  for (const isl::pw_aff &bound : llvm::drop_begin(lower))
    first = first.max(bound);
  return first;
}

isl::set Program::getIterations(const LiftedLoop &loop, isl::set within) const {
  unsigned depth = within.tuple_dim();
  isl::pw_aff iv = reader.getVariable(depth - 1, depth);
  for (const isl::pw_aff &bound : loop.lower)
    within = within.intersect(iv.ge_set(bound));
  for (const isl::pw_aff &bound : loop.upper)
    within = within.intersect(iv.lt_set(bound));
  if (loop.step > 1)
    within = within.intersect(iv.sub(loop.getFirst())
                                  .mod(loop.step)
                                  .eq_set(reader.getConstant(0, depth)));
  return poly::coalesced(within);
}

void Program::liftLoop(Operation *loop, const Site &outer) {
  unsigned depth = outer.getDepth() + 1;
  if (depth > kMaxDepth)
    giveUp(side, loop,
           "loops nest deeper than the limit of " + std::to_string(kMaxDepth));
  std::optional<LiftedLoop> bounds = readLoop(loop, depth);
  if (!bounds)
    return;
  Site site = outer;
  site.loops.push_back(loop);
  site.domain = getIterations(
      *bounds,
      context.manage(isl_set_add_dims(outer.domain.copy(), isl_dim_set, 1)));
  if (site.counters)
    site.counters = context.manage(isl_map_flat_product(
        site.counters->copy(), equateLeading(context, 1, 1, 1).release()));

  lifted.insert(loop);
  Region &body = loop->getRegion(0);
  reader.declareInductionVariable(body.getArgument(0), depth - 1);
  size_t position = loops.size();
  loops.push_back(*bounds);
  auto use = [&](ArrayRef<AffineExpr> exprs, Operands operands) {
    indexUses.push_back(
        {IndexUse::Kind::Control, loop, &outer, exprs, operands});
  };
  if (auto affine = dyn_cast<affine::AffineForOp>(loop)) {
    AffineMap from = affine.getLowerBoundMap(), to = affine.getUpperBoundMap();
    use(from.getResults(), {affine.getLowerBoundOperands(), from.getNumDims()});
    use(to.getResults(), {affine.getUpperBoundOperands(), to.getNumDims()});
  } else {
    use({}, {loop->getOperands().take_front(2), 0});
  }
  liftRegion(body, std::move(site));
  loops[position].body = &getSite(&body.front());
}

void Program::liftFlat(Operation *loop, const Site &outer) {
  FlatLoop flat;
  try {
    flat = liftFlatLoop(loop, outer.domain, reader, terms, context);
  } catch (const Obstacle &obstacle) {
    if (!flatObstacle)
      flatObstacle = obstacle;
    return;
  }
  Site site{flat.iterations, outer.loops, outer.predicates, flat.counters};
  site.loops.resize(flat.iterations.tuple_dim(), loop);
  lifted.insert(loop);
  Region &body = loop->getRegions().back();
  liftRegion(body, std::move(site));
  flatBodies.push_back(&getSite(&body.front()));
  auto use = [&](const Site *where, ValueRange value) {
    unsigned depth = where->getDepth();
    if (!reader.readCondition(value[0], depth) && !reader.read(value[0], depth))
      giveUp(side, loop, quoteName(loop) + " carries too long a chain");
    indexUses.push_back({IndexUse::Kind::Control, loop, where, {}, {value, 0}});
  };
  for (ValueRange value : flat.outerUses)
    use(&outer, value);
  for (ValueRange value : flat.innerUses)
    use(flatBodies.back(), value);
}

void Program::liftBranch(Operation *branch, const Site &outer) {
  auto affine = dyn_cast<affine::AffineIfOp>(branch);
  std::optional<isl::set> holds =
      affine ? reader.read(affine.getIntegerSet(), affine.getOperands(),
                           outer.getDepth())
             : reader.readCondition(branch->getOperand(0), outer.getDepth());
  if (holds) {
    lifted.insert(branch);
    IndexUse use{IndexUse::Kind::Control,
                 branch,
                 &outer,
                 {},
                 {branch->getOperands(), 0}};
    if (affine) {
      use.exprs = affine.getIntegerSet().getConstraints();
      use.operands.numDims = affine.getIntegerSet().getNumDims();
    }
    indexUses.push_back(use);
  } else if (affine) {
    return;
  } else {
    addStatement(Kind::Partial, branch, outer);
  }
  for (bool isThen : {true, false}) {
    Region &region = branch->getRegion(isThen ? 0 : 1);
    if (region.empty())
      continue;
    Site site = outer;
    if (holds)
      site.domain = poly::coalesced(isThen ? outer.domain.intersect(*holds)
                                           : outer.domain.subtract(*holds));
    else
      site.predicates.push_back({branch->getOperand(0), isThen});
    liftRegion(region, std::move(site));
  }
}

Statement &Program::addStatement(Kind kind, Operation *op, const Site &site) {
  if (statements.size() == kMaxStatements)
    giveUp(side, op,
           "the function has more statements than the limit of " +
               std::to_string(kMaxStatements));
  statements.push_back({kind, op, &site, site.domain});
  return *(statementOfOp[op] = &statements.back());
}

void Program::recordPureUses(Operation *op, const Site &site) {
  unsigned depth = site.getDepth();
  if (isa<arith::SelectOp>(op) &&
      reader.readCondition(op->getOperand(0), depth))
    indexUses.push_back({IndexUse::Kind::Data,
                         op,
                         &site,
                         {},
                         {op->getOperands().take_front(), 0}});
  // The original is defined only where its maps do not overflow.
  AffineMap map = getAppliedMap(op);
  if (map && side == Side::Before && reader.read(map, op->getOperands(), depth))
    indexUses.push_back({IndexUse::Kind::Data,
                         op,
                         &site,
                         map.getResults(),
                         {op->getOperands(), map.getNumDims()}});
}

/// `op` itself if there is none around it.
static Operation *getOutermostLoop(Operation *op) {
  while (auto loop = op->getParentOfType<LoopLikeOpInterface>())
    op = loop;
  return op;
}

// A loop or a branch that cannot be lifted is one effect, like any region.
void Program::liftOperation(Operation *op, const Site &site) {
  turnTo(op);
  if (liftsFlatLoops && mayBeFlat(op))
    liftFlat(op, site);
  if (isLifted(op))
    return;
  if (isa<affine::AffineForOp, scf::ForOp>(op)) {
    liftLoop(op, site);
  } else if (isa<affine::AffineIfOp, scf::IfOp>(op)) {
    liftBranch(op, site);
  } else if (isa<scf::ExecuteRegionOp>(op) && op->getRegion(0).hasOneBlock() &&
             isa<scf::YieldOp>(op->getRegion(0).front().back())) {
    lifted.insert(op);
    liftRegion(op->getRegion(0), site);
  }
  if (isLifted(op) || isa<scf::IfOp>(op))
    return;
  if (takesStack(op))
    stackOps.push_back(op);
  if (Purity purity = getPurity(op); purity != Purity::Impure) {
    if (purity == Purity::Partial)
      addStatement(Kind::Partial, op, site);
    recordPureUses(op, site);
    return;
  }
  if (isa<memref::AllocOp, memref::AllocaOp>(op))
    for (unsigned k = 0; k < op->getNumOperands(); ++k)
      if (reader.read(op->getOperand(k), site.getDepth()))
        indexUses.push_back({IndexUse::Kind::Control,
                             op,
                             &site,
                             {},
                             {op->getOperands().slice(k, 1), 0}});
  Footprint footprint = getFootprint(op);
  Statement &statement =
      addStatement(footprint.isRead ? Kind::Read : Kind::Effect, op, site);
  for (auto [memref, writes] : footprint.uses) {
    statement.accesses.push_back({std::nullopt, writes, std::nullopt});
    if (!memref)
      continue;
    Buffer &buffer =
        statement.accesses.back().buffer.emplace(traceBuffer(memref));
    // The transformed code need not have kept the attribute.
    buffer.isPromiseDenied =
        terms.hasDenial &&
        (side == Side::After || holdsDenial(getOutermostLoop(op)));
  }
  statement.isBarrier = footprint.isBarrier;
  statement.mayExit = footprint.mayExit;
  statement.element = asElement(op);
  if (statement.element)
    liftElement(statement);
}

/// Turns the subscripts of a view into those of the view's source.
static std::optional<Indices> undoView(Operation *op, Indices subscripts,
                                       IndexReader &reader, unsigned depth) {
  if (auto cast = dyn_cast<memref::CastOp>(op))
    if (isa<MemRefType>(cast.getSource().getType()))
      return subscripts;
  if (isNamed(op, "memref", "distinct_objects"))
    return subscripts;
  auto view = dyn_cast<memref::SubViewOp>(op);
  if (!view)
    return std::nullopt;
  llvm::SmallBitVector dropped = view.getDroppedDims();
  Indices result;
  auto next = subscripts.begin();
  for (auto [dim, offset] : llvm::enumerate(view.getMixedOffsets())) {
    std::optional<isl::pw_aff> start = reader.read(offset, depth);
    int64_t stride = view.getStaticStrides()[dim];
    if (!start || stride <= 0)
      return std::nullopt;
    result.push_back(dropped.test(dim) ? *start
                                       : start->add((next++)->scale(stride)));
  }
  return result;
}

void Program::liftElement(Statement &statement) {
  unsigned depth = statement.site->getDepth();
  const Element &element = *statement.element;
  std::optional<Indices> indices =
      reader.read(element.map, element.operands, depth);
  if (!indices)
    return;
  statement.subscripts = combine(context, *indices, depth);
  budget.scaleTo(statement.subscripts->wrap());
  auto use = [&](ArrayRef<AffineExpr> exprs, Operands operands) {
    indexUses.push_back({IndexUse::Kind::Subscript, statement.op,
                         statement.site, exprs, operands});
  };
  use(element.map.getResults(), {element.operands, element.map.getNumDims()});

  Access &access = statement.accesses.front();
  Value memref = element.memref;
  while (indices && memref != access.buffer->root) {
    Operation *view = memref.getDefiningOp();
    indices = undoView(view, *indices, reader, depth);
    if (auto slice = dyn_cast<memref::SubViewOp>(view); slice && indices)
      use({}, {slice.getOffsets(), 0});
    memref = getViewSource(memref);
  }
  // Other layouts may give two subscripts one cell, and so may a memref of
  // unknown origin that changes from one iteration to the next.
  if (indices && !statement.isStreamAccess() &&
      cast<MemRefType>(memref.getType()).getLayout().isIdentity() &&
      (access.buffer->kind != Buffer::Kind::Unknown ||
       getSite(memref).loops.empty()))
    access.cells = memref == element.memref ? *statement.subscripts
                                            : combine(context, *indices, depth);
}

bool Program::isScratch(const Statement &allocation) {
  Operation *op = allocation.op;
  bool onHeap = isa<memref::AllocOp>(op);
  if (onHeap ? !allocation.site->loops.empty() && !terms.tracesHeapInLoops
             : !isa<memref::AllocaOp>(op))
    return false;
  auto type = cast<MemRefType>(op->getResult(0).getType());
  // Other threads may reach the memory spaces of a GPU.
  if (!type.getLayout().isIdentity() ||
      traceBuffer(op->getResult(0)).mayBeStream ||
      (type.getMemorySpace() && isRunByGroup) ||
      isa<BaseMemRefType>(type.getElementType()) ||
      !llvm::all_of(getSizes(op->getResult(0), allocation.site->getDepth()),
                    [](const auto &size) { return size.has_value(); }))
    return false;

  SmallVector<Operation *> deallocations;
  unsigned lastUse = 0;
  for (Operation *user : op->getUsers()) {
    const Statement *use = findStatement(user);
    if (!use)
      return false;
    if (isa<memref::DeallocOp>(user) && use->site == allocation.site)
      deallocations.push_back(user);
    else if (!use->subscripts || use->element->stored == op->getResult(0) ||
             use->element->alignment >
                 getNaturalAlignment(type.getElementType()) ||
             (use->isStore() && use->site->predicates.size() !=
                                    allocation.site->predicates.size()))
      return false;
    lastUse = std::max(lastUse, positions.at(user));
  }
  if (!onHeap)
    return deallocations.empty();
  if (deallocations.empty())
    return terms.tracesLeaks && allocation.site->loops.empty();
  return deallocations.size() == 1 && positions.at(deallocations[0]) == lastUse;
}

std::vector<std::optional<isl::pw_aff>> Program::getSizes(Value memref,
                                                          unsigned depth) {
  Operation *op = memref.getDefiningOp();
  std::vector<std::optional<isl::pw_aff>> sizes;
  unsigned nextOperand = 0;
  for (int64_t size : cast<MemRefType>(memref.getType()).getShape()) {
    if (!ShapedType::isDynamic(size))
      sizes.emplace_back(reader.getConstant(size, depth));
    else if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
      sizes.push_back(reader.read(op->getOperand(nextOperand++), depth));
    else
      sizes.emplace_back();
  }
  return sizes;
}

unsigned Program::getOrderLevel(Operation *first, Operation *second) const {
  ArrayRef<Operation *> a = getSite(first).loops, b = getSite(second).loops;
  unsigned shared =
      std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  return (2 * shared) + (standsBefore(first, second) ? 1 : 0);
}

isl::map Program::getPrecedence(Operation *first, Operation *second,
                                unsigned within) const {
  unsigned level = getOrderLevel(first, second), shared = level / 2;
  unsigned from = getSite(first).getDepth(), to = getSite(second).getDepth();
  isl::map order =
      level % 2 ? equateLeading(context, from, to, shared)
                : isl::map::empty(equateLeading(context, from, to, 0).space());
  for (unsigned dim = within; dim < shared; ++dim)
    order = context.manage(isl_map_union_disjoint(
        order.copy(),
        isl_map_order_lt(equateLeading(context, from, to, dim).release(),
                         isl_dim_in, dim, isl_dim_out, dim)));
  return order;
}

std::optional<isl::map> Program::findOverlap(const Statement &first,
                                             const Statement &second,
                                             bool writesOnly) const {
  for (const Access &a : first.accesses) {
    for (const Access &b : second.accesses) {
      if ((writesOnly && !a.writes && !b.writes) || !mayOverlap(a, b))
        continue;
      // Only a statement with a single access has cells.
      if (a.cells && b.cells && a.buffer->identity == b.buffer->identity)
        return a.cells->apply_range(b.cells->reverse());
      // Nothing else can name scratch.
      if (first.kind == Kind::Scratch || second.kind == Kind::Scratch)
        return std::nullopt;
      return equateLeading(context, first.site->getDepth(),
                           second.site->getDepth(), 0);
    }
  }
  return std::nullopt;
}

isl::set Program::findBehindBarriers(const Statement &statement) const {
  isl::set behind = isl::set::empty(statement.domain.space());
  for (const Statement &barrier : statements)
    if (barrier.isBarrier)
      behind = behind.unite(
          barrier.domain.apply(getPrecedence(barrier.op, statement.op)));
  return poly::coalesced(behind);
}

isl::map Program::getAddress(const Statement &statement) const {
  unsigned outer = getSite(statement.getBase()).getDepth();
  isl::map instance =
      equateLeading(context, statement.site->getDepth(), outer, outer);
  return context
      .manage(isl_map_flat_range_product(
          instance.release(), statement.accesses.front()
                                  .cells.value_or(*statement.subscripts)
                                  .release()))
      .intersect_domain(statement.domain);
}
