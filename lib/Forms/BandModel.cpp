#include "Forms/BandModel.h"

#include "Analysis/Threads.h"
#include "Build/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

/// Whether different subscripts of `memref`, in bounds or not, give different
/// subscripts of its buffer.
static bool isOneToOneView(Value memref) {
  while (true) {
    if (Value same = getSameElements(memref)) {
      memref = same;
      continue;
    }
    auto slice = memref.getDefiningOp<memref::SubViewOp>();
    if (!slice)
      return !memref.getDefiningOp<ViewLikeOpInterface>();
    if (!slice.getStrides().empty() ||
        llvm::is_contained(slice.getStaticStrides(), 0))
      return false;
    memref = slice.getSource();
  }
}

/// Of the buffer behind `memref`, a one-to-one view.
static size_t getRankOfBuffer(Value memref) {
  while (Operation *view = memref.getDefiningOp()) {
    Value source = isa<memref::SubViewOp>(view) ? view->getOperand(0)
                                                : getSameElements(memref);
    if (!source)
      break;
    memref = source;
  }
  return cast<MemRefType>(memref.getType()).getRank();
}

std::optional<std::vector<poly::Expr>> BandAccess::getSubscripts() const {
  if (!isElement || !modelled || modelled->mayWrap || !isOneToOneView(memref))
    return std::nullopt;
  std::vector<poly::Expr> known;
  for (const std::optional<poly::Expr> &subscript : modelled->subscripts) {
    if (!subscript)
      return std::nullopt;
    known.push_back(*subscript);
  }
  // The parts of a flat subscript are no subscripts of the memref.
  if (!known.empty())
    return known.size() == getRankOfBuffer(memref) ? std::optional(known)
                                                   : std::nullopt;
  // The model has none for a scalar.
  std::optional<ElementAccess> element = asElementAccess(op);
  if (!element || !element->map.isConstant() ||
      memref.getDefiningOp<ViewLikeOpInterface>())
    return std::nullopt;
  llvm::append_range(known, element->map.getConstantResults());
  return known;
}

BandModel::BandModel(ArrayRef<AffineForOp> band, const NestRequest &request)
    : band(band), distinctArgs(request.distinctArgs),
      quota(request.maxOperations / 4 + 1) {
  DenseMap<Value, bool> isPrivate;
  for (const Effect &effect : collectEffects(band.back())) {
    if (effect.memref && !isPrivate.contains(effect.memref))
      isPrivate[effect.memref] =
          isPlainScratch(effect.memref) && !mayBeSharedByThreads(effect.memref);
    accesses.push_back({effect, asElementAccess(effect.op).has_value(),
                        isPrivate.lookup(effect.memref)});
  }
  for (const BandAccess &access : accesses)
    byOperation[access.op].push_back(&access);
  Granularity oneAccessForEach;
  oneAccessForEach.readsCallees = false;
  auto read = buildModel(LoopTree(band), request, oneAccessForEach);
  if (auto *found = std::get_if<NestModel>(&read)) {
    model = std::move(*found);
    splitBody();
  } else {
    obstacle = std::get<Obstacle>(read).reason;
  }
}

void BandModel::splitBody() {
  scop = model->scop;
  scop.bodies.clear();
  loops = scop.enclosing;
  const poly::Node *node = &model->scop.root;
  while (node->isLoop()) {
    loops.push_back(node->loop);
    auto inner =
        llvm::find_if(node->children, std::mem_fn(&poly::Node::isLoop));
    node = inner == node->children.end() ? &node->children.front() : &*inner;
  }
  const poly::Statement &whole = node->statement;
  const StatementCode &code = model->code[whole.id];

  DenseSet<Operation *> uncertain(code.uncertainAccessors.begin(),
                                  code.uncertainAccessors.end());
  // The bodies must not move, since the accesses point into them.
  scop.bodies.reserve(accesses.size());
  for (auto [access, accessor] : llvm::zip_equal(accesses, code.accessors)) {
    poly::Statement &statement = statements.emplace_back(whole);
    statement.id = scop.bodies.size();
    access.modelled = &scop.bodies.emplace_back().accesses.emplace_back(
        model->scop.bodies[whole.id].accesses[accessor.second]);
    access.instances =
        &instanceSets.emplace_back(statement, loops, loops.size());
    access.isCertain = !uncertain.contains(access.op);
  }
  parameters = poly::Parameters(scop.numParameters);
}

poly::Dependences &BandModel::getDependences() {
  return dependences ? *dependences
                     : dependences.emplace(scop, parameters, quota);
}

poly::Prover &BandModel::getProver() {
  return prover ? *prover : prover.emplace(scop.context, parameters, quota);
}

bool polyperfect::haveSameAddress(Operation *a, Operation *b) {
  std::optional<ElementAccess> first = asElementAccess(a),
                               second = asElementAccess(b);
  return first && second && first->memref == second->memref &&
         first->map == second->map &&
         llvm::equal(first->operands, second->operands);
}

bool BandModel::mayAlias(const BandAccess &a, const BandAccess &b) const {
  if (a.isPrivate || b.isPrivate)
    return a.memref == b.memref;
  return !a.memref || !b.memref ||
         polyperfect::mayAlias(findBuffer(a.memref, distinctArgs),
                               findBuffer(b.memref, distinctArgs));
}

/// Whether different subscripts of the memref of `access` mean different cells.
static bool hasDistinctCells(const BandAccess &access) {
  return cast<MemRefType>(access.memref.getType()).getLayout().isIdentity() ||
         (access.modelled && !access.modelled->subscripts.empty() &&
          isOneToOneView(access.memref));
}

Overlap BandModel::findOverlap(const BandAccess &a, const BandAccess &b) {
  bool shareMemRef = a.memref == b.memref && a.isElement && b.isElement;
  if (shareMemRef &&
      (haveSameAddress(a.op, b.op) ||
       (a.getSubscripts() && a.getSubscripts() == b.getSubscripts())))
    return Overlap::Always;
  if (model &&
      !getDependences().mayConflict(*a.instances, *b.instances, loops.size(),
                                    poly::ConflictKind::Any))
    return Overlap::Never;
  return shareMemRef && hasDistinctCells(a) ? Overlap::IfEqual
                                            : Overlap::Unknown;
}

Overlap BandModel::compare(const BandAccess &a, const BandAccess &b) {
  if (!mayAlias(a, b))
    return Overlap::Never;
  auto [known, isNew] =
      overlaps.try_emplace(std::minmax({&a, &b}), Overlap::Unknown);
  try {
    if (isNew)
      known->second = findOverlap(a, b);
  } catch (const poly::InternalError &) {
    error = std::current_exception();
  }
  return known->second;
}

bool BandModel::areExclusive(const BandAccess &a, const BandAccess &b) try {
  return model &&
         !getDependences().mayConflict(*a.instances, *b.instances, loops.size(),
                                       poly::ConflictKind::Any);
} catch (const poly::InternalError &) {
  error = std::current_exception();
  return false;
}

void BandModel::rethrowError() const {
  if (error)
    std::rethrow_exception(error);
}

bool BandModel::mayFollow(const BandAccess &first, const BandAccess &second,
                          unsigned reach) {
  unsigned level = loops.size() - 1;
  poly::Expr gap = poly::Dependences::second(level) - poly::Expr::loop(level);
  int64_t step = loops.back().step;
  return reach > 0 && mayAlias(first, second) &&
         getDependences().mayTouchSameCell(
             *first.instances, *first.modelled, *second.instances,
             *second.modelled, level,
             poly::Condition(poly::atMost(step, gap)) &
                 poly::atMost(gap, poly::Expr(step) * reach));
}

bool BandModel::mayMeet(const BandAccess &a, const BandAccess &b) {
  Overlap overlap = compare(a, b);
  return overlap != Overlap::Never &&
         !insideMutuallyExclusiveRegions(a.op, b.op) &&
         (overlap != Overlap::Always || !areExclusive(a, b));
}

SmallVector<std::pair<Operation *, Operation *>> BandModel::findReloads() {
  SmallVector<std::pair<Operation *, Operation *>> reloads;
  for (BandAccess &load : accesses)
    for (BandAccess *store = accesses.begin(); store != &load; ++store)
      if (load.isElement && !load.writes && store->isElement && store->writes &&
          mayMeet(*store, load))
        reloads.emplace_back(store->op, load.op);
  return reloads;
}
