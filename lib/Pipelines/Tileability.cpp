#include "Pipelines/Tileability.h"

#include "Emit/ScratchBuffer.h"
#include "Pipelines/Driver.h"
#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Stages/Scratch.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;
using poly::Expr;

/// For some cells, the number of loops in whose iterations each starts afresh.
using CellScopes = llvm::MapVector<Value, unsigned>;

static unsigned countEnclosing(const BandModel &band) {
  return band.getLoops().size() - band.getBand().size();
}

/// Whether a dependence from `source` to `sink` within one iteration of the
/// first `shared` loops may run backwards in some loop.
static bool mayRunBackwards(BandModel &band, const BandAccess &source,
                            const BandAccess &sink, unsigned shared) {
  auto second = poly::Dependences::second;
  unsigned depth = band.getLoops().size();
  for (unsigned carrier = shared; carrier < depth; ++carrier)
    for (unsigned inner = carrier + 1; inner < depth; ++inner)
      if (band.getDependences().mayConflict(
              *source.site, *sink.site, carrier, poly::Hazard::Any,
              poly::Condition(below(Expr::loop(carrier), second(carrier))) &
                  below(second(inner), Expr::loop(inner))))
        return true;
  return false;
}

/// Takes each cell in `expanded` to have a copy for each iteration of its
/// scope.
static bool isPermutable(BandModel &band, const CellScopes &expanded = {}) {
  if (!band.getModel())
    return false;
  AffineForOp root = band.getBand().front();
  SmallVector<const BandAccess *> shared;
  for (const BandAccess &access : band.getAccesses()) {
    std::optional<Buffer> buffer;
    if (access.memref)
      buffer = findBuffer(access.memref, /*distinctArgs=*/false);
    if (!buffer || buffer->origin != poly::Origin::Exclusive ||
        root.isDefinedOutsideOfLoop(buffer->root))
      shared.push_back(&access);
  }
  for (const BandAccess *source : shared)
    for (const BandAccess *sink : shared)
      if ((source->writes || sink->writes) && band.mayAlias(*source, *sink) &&
          mayRunBackwards(
              band, *source, *sink,
              std::max(expanded.lookup(source->memref), countEnclosing(band))))
        return false;
  return true;
}

/// Whether `access` is to scratch of one element that only `root` reads.
static bool isLocalCell(const BandAccess &access, AffineForOp root) {
  if (!access.isElement || !access.isPrivate ||
      !root.isDefinedOutsideOfLoop(access.memref))
    return false;
  auto type = cast<MemRefType>(access.memref.getType());
  return type.hasStaticShape() && type.getNumElements() == 1 &&
         llvm::all_of(access.memref.getUsers(), [&](Operation *user) {
           return user->getNumResults() == 0 || root->isAncestor(user);
         });
}

/// The local cells of `band` that some loop sets before it reads them.
static CellScopes findCellScopes(BandModel &band) {
  llvm::MapVector<Value, std::vector<poly::ScalarUse>> cells;
  for (const BandAccess &access : band.getAccesses())
    if (isLocalCell(access, band.getBand().front()) &&
        (access.isCertain || !access.writes))
      cells[access.memref].push_back(
          {access.modelled->condition, access.writes});
  CellScopes scopes;
  for (const auto &[cell, uses] : cells)
    for (unsigned depth = countEnclosing(band) + 1;
         depth < band.getLoops().size() &&
         isWrittenBeforeRead(uses, band.getLoops(), depth, band.getProver());
         ++depth)
      scopes[cell] = depth;
  return scopes;
}

/// An array for each of `scopes`, or nothing if one is refused.
static std::optional<std::vector<poly::Scratch>>
planArrays(BandModel &band, const CellScopes &scopes,
           const PerfectionOptions &options) {
  const NestModel &model = *band.getModel();
  std::vector<poly::Scratch> arrays;
  uint64_t bytesLeft = options.maxScratchBytes;
  bool isPlanned = poly::tryToProve(band.getProver(), [&] {
    for (auto [cell, depth] : scopes) {
      unsigned storage =
          llvm::find(model.storageValues, cell) - model.storageValues.begin();
      poly::Loops outer(band.getLoops().begin(),
                        band.getLoops().begin() + depth);
      const poly::Scratch &array = arrays.emplace_back(poly::planScratch(
          storage, outer, model.scop, bytesLeft, band.getProver()));
      if (std::optional<std::string> warning =
              findScratchWarning(array, model, options))
        emitWarning(cell.getLoc(), *warning);
      if (array.bytesRefused || array.dimensions.empty())
        return false;
    }
    return true;
  });
  return isPlanned ? std::optional(std::move(arrays)) : std::nullopt;
}

static void expandCells(RewriterBase &rewriter, BandModel &band,
                        ArrayRef<poly::Scratch> arrays) {
  const NestModel &model = *band.getModel();
  AffineForOp root = band.getBand().front();
  SmallVector<Value> counters(model.enclosingCounters);
  for (AffineForOp loop : band.getBand())
    counters.push_back(loop.getInductionVar());
  Invariants invariants(rewriter, model, band.getProver().getParameters());
  for (const poly::Scratch &array : arrays) {
    Value cell = model.storageValues[array.storage];
    rewriter.setInsertionPoint(root);
    ScratchBuffer buffer(rewriter, root, array,
                         model.getScalarType(array.storage), invariants);
    ScratchCell element = buffer.getCell(counters);
    rewriter.setInsertionPointAfter(root);
    buffer.free(rewriter);
    for (Operation *user : llvm::to_vector(cell.getUsers()))
      if (root->isAncestor(user) && asElementAccess(user))
        element.replace(rewriter, user);
      else
        rewriter.eraseOp(user);
    rewriter.eraseOp(cell.getDefiningOp());
  }
}

bool polyperfect::makePermutable(RewriterBase &rewriter, BandModel &band,
                                 const PerfectionOptions &options) {
  if (isPermutable(band))
    return true;
  if (!band.getModel() || holdsSkippedLoop(band.getBand().front()))
    return false;
  CellScopes scopes = findCellScopes(band);
  if (scopes.empty() || !isPermutable(band, scopes))
    return false;
  std::optional<std::vector<poly::Scratch>> arrays =
      planArrays(band, scopes, options);
  if (arrays)
    expandCells(rewriter, band, *arrays);
  return arrays.has_value();
}

/// Whether `clause` is an inequality between counters of `band`, with no
/// division.
static bool isDiagonal(const poly::Clause &clause, const BandModel &band) {
  const poly::Constraint &constraint = clause.constraints.front();
  return !clause.isNegated && !constraint.isEquality &&
         !constraint.expr.hasDivision() &&
         llvm::count_if(constraint.expr.terms(), [&](const Expr::Term &term) {
           return term.kind == Expr::Kind::Loop &&
                  term.number >= countEnclosing(band);
         }) > 1;
}

bool polyperfect::isTriangular(BandModel &band) {
  SmallVector<const poly::Condition *> guards;
  for (const BandAccess &access : band.getAccesses())
    if (access.writes && access.modelled && !access.isPrivate)
      guards.push_back(&access.modelled->condition);
  return !guards.empty() && poly::tryToProve(band.getProver(), [&] {
    poly::Condition hull = poly::iterationsOf(band.getLoops());
    auto cutsAll = [&](const poly::Clause &clause) {
      // "First" and "last" are diagonal too, but leave no volume.
      Expr slack = clause.constraints.front().expr;
      return isDiagonal(clause, band) &&
             !band.getProver().isEmpty(hull & poly::atLeast(slack, 1)) &&
             !band.getProver().implies(hull, clause) &&
             llvm::all_of(guards, [&](const poly::Condition *guard) {
               return band.getProver().implies(hull & *guard, clause);
             });
    };
    return llvm::any_of(guards, [&](const poly::Condition *guard) {
      return llvm::any_of(guard->clauses(), cutsAll);
    });
  });
}
