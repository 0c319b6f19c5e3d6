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

BandAccesses::BandAccesses(ArrayRef<AffineForOp> band,
                           const PerfectionOptions &options)
    : domains(band, options.maxOperations),
      hull(domains.getDomain(AffineForOp(band.back()).getBody())),
      accesses(readAccesses(domains, band.back(), options.distinctArgs)) {
  for (const Access &access : accesses)
    byOperation[access.op].push_back(&access);
}

/// Whether two element accesses spell their subscripts the same.
static bool haveSameSubscripts(Operation *a, Operation *b) {
  std::optional<ElementAccess> first = asElementAccess(a),
                               second = asElementAccess(b);
  return first && second && first->map == second->map &&
         llvm::equal(first->operands, second->operands);
}

Overlap BandAccesses::compare(const Access &a, const Access &b) const {
  if (!a.mayAlias(b))
    return Overlap::Never;
  bool shareMemRef = a.memref == b.memref && a.isElement && b.isElement;
  bool areAffine = shareMemRef && a.subscripts && b.subscripts;
  if (areAffine ? a.subscripts == b.subscripts
                : shareMemRef && haveSameSubscripts(a.op, b.op))
    return Overlap::Always;
  bool areApart = BandDomains::prove([&] {
    poly::Condition meet = a.domain.condition & b.domain.condition;
    if (areAffine && a.isInjective)
      for (auto [left, right] : llvm::zip(*a.subscripts, *b.subscripts))
        meet.add(poly::equal(left, right));
    return meet.isNever() || domains.toSet(meet).is_empty();
  });
  if (areApart)
    return Overlap::Never;
  return shareMemRef && a.isInjective ? Overlap::IfEqual : Overlap::Unknown;
}

SmallVector<std::pair<Operation *, Operation *>>
BandAccesses::findReloads() const {
  SmallVector<std::pair<Operation *, Operation *>> reloads;
  for (const Access &load : accesses) {
    if (load.writes || !load.isElement)
      continue;
    const Access *store =
        std::find_if(accesses.begin(), &load, [&](const Access &earlier) {
          return earlier.writes && earlier.isElement &&
                 compare(earlier, load) != Overlap::Never;
        });
    if (store != &load)
      reloads.emplace_back(store->op, load.op);
  }
  return reloads;
}

/// `{ [subscripts...] }`
isl::set BandAccesses::getCells(const Access &access,
                                const Domain &domain) const {
  return domains.toSet(domain.condition)
      .apply(
          domains.toMap(access.subscripts.value_or(std::vector<poly::Expr>())));
}

/// `{ [subscripts...] }` that lie within the whole buffer `memref`. A dynamic
/// size exceeds each subscript in `touched`.
isl::set BandAccesses::getCellsInBounds(Value memref,
                                        const isl::set &touched) const {
  const poly::IslContext &isl = domains.getIsl();
  isl::set cells = isl::set::universe(touched.space());
  int dimension = 0;
  for (int64_t size : cast<MemRefType>(memref.getType()).getShape()) {
    cells = isl.manage(
        isl_set_lower_bound_si(cells.release(), isl_dim_set, dimension, 0));
    if (ShapedType::isDynamic(size))
      cells = cells.intersect(touched.apply(isl.manage(isl_map_order_ge(
          isl::map::universe(touched.space().map_from_set()).release(),
          isl_dim_in, dimension, isl_dim_out, dimension))));
    else
      cells = isl.manage(isl_set_upper_bound_val(
          cells.release(), isl_dim_set, dimension,
          isl_val_int_from_si(isl.get().get(), size - 1)));
    ++dimension;
  }
  return cells;
}

/// Whether `access` is to a whole buffer that is live while `loop` runs.
static bool isWholeAndLive(const Access &access, Operation *loop) {
  if (!access.buffer || access.buffer->root != access.memref ||
      access.buffer->origin == poly::Origin::Unknown)
    return false;
  return llvm::all_of(access.memref.getUsers(), [&](Operation *user) {
    if (!hasEffect<MemoryEffects::Free>(user, access.memref))
      return true;
    Operation *peer = user->getBlock()->findAncestorOpInBlock(*loop);
    return peer && peer->isBeforeInBlock(user);
  });
}

bool BandAccesses::isSafeEverywhere(const Access &access) const {
  if (!hasFixedMemRef(domains, access))
    return false;
  return BandDomains::prove([&] {
    isl::set wanted = getCells(access, hull);
    isl::set touched = isl::set::empty(wanted.space());
    for (const Access &other : accesses) {
      // Anything but a store might free the buffer, or end the program early.
      if (other.writes && !other.isElement && other.mayAlias(access))
        return false;
      if (other.memref == access.memref && other.subscripts &&
          other.domain.isExact && (other.writes || !access.writes))
        touched = touched.unite(getCells(other, other.domain));
    }
    if (!access.writes && isWholeAndLive(access, domains.getBand().front()))
      touched = touched.unite(getCellsInBounds(access.memref, touched));
    return wanted.is_subset(touched);
  });
}

bool BandAccesses::isPrivate(Value cell, unsigned depth) const {
  return BandDomains::prove([&] {
    isl::set written = domains.toSet(poly::Condition::never());
    isl::set exposed = written;
    for (const Access &access : accesses) {
      if (access.memref != cell)
        continue;
      isl::set where = domains.toSet(access.domain.condition);
      if (!access.writes)
        exposed = exposed.unite(where.subtract(written));
      else if (access.domain.isExact)
        written = written.unite(where);
    }
    return exposed.is_subset(written.apply(domains.getOrder(depth)));
  });
}

bool BandAccesses::isPermutable(const Depths &expanded) const {
  AffineForOp root = domains.getBand().front();
  auto isShared = [&](const Access &access) {
    return !access.buffer || access.buffer->origin != poly::Origin::Exclusive ||
           root.isDefinedOutsideOfLoop(access.buffer->root);
  };
  return BandDomains::prove([&] {
    isl::map forwards = isl::map::universe(domains.getOrder(0).space());
    for (int level = 0; level < static_cast<int>(domains.getBand().size());
         ++level)
      forwards = domains.getIsl().manage(isl_map_order_le(
          forwards.release(), isl_dim_in, level, isl_dim_out, level));
    for (const Access &source : llvm::make_filter_range(accesses, isShared)) {
      for (const Access &sink : llvm::make_filter_range(accesses, isShared)) {
        if ((!source.writes && !sink.writes) || !source.mayAlias(sink))
          continue;
        // Nothing else can reach a cell that is expanded.
        unsigned shared = expanded.lookup(source.memref);
        if (!findConflicts(domains, source, sink)
                 .intersect_domain(domains.toSet(source.domain.condition))
                 .intersect_range(domains.toSet(sink.domain.condition))
                 .intersect(domains.getOrder(shared))
                 .is_subset(forwards))
          return false;
      }
    }
    return true;
  });
}
