#include "Targets/Tiling/Tileability.h"

#include "Compatibility.h"
#include "Emit/ScratchBuffer.h"
#include "Model/Scalars.h"
#include "Targets/Finishing.h"
#include "polyhedral/Analysis/Footprint.h"
#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Ranges/Fit.h"
#include "polyhedral/Stages/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;
using poly::Expr;

/// For some buffers, a number of loops in whose iterations each starts afresh.
using BufferScopes = llvm::MapVector<Value, unsigned>;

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
              *source.instances, *sink.instances, carrier,
              poly::ConflictKind::Any,
              poly::Condition(below(Expr::loop(carrier), second(carrier))) &
                  below(second(inner), Expr::loop(inner))))
        return true;
  return false;
}

static bool hasBackwardDependence(BandModel &band,
                                  ArrayRef<const BandAccess *> accesses,
                                  unsigned shared) {
  for (const BandAccess *source : accesses)
    for (const BandAccess *sink : accesses)
      if ((source->writes || sink->writes) && band.mayAlias(*source, *sink) &&
          mayRunBackwards(band, *source, *sink, shared))
        return true;
  return false;
}

/// Whether `access` is to a buffer that each iteration allocates for itself.
static bool isToOwnBuffer(const BandAccess &access, AffineForOp root) {
  if (!access.memref)
    return false;
  Buffer buffer = findBuffer(access.memref, /*distinctArgs=*/false);
  return buffer.origin == poly::Origin::Exclusive &&
         !root.isDefinedOutsideOfLoop(buffer.root);
}

/// The subscripts of an access to a private buffer of a static shape. There are
/// none for a single cell.
static std::optional<std::vector<Expr>>
getLocalSubscripts(const BandAccess &access) {
  if (cast<MemRefType>(access.memref.getType()).getNumElements() == 1)
    return std::vector<Expr>();
  return access.isElement ? access.getSubscripts() : std::nullopt;
}

/// The fewest loops over which the private buffer of `accesses` must be
/// expanded to let them be permuted; nothing if its values outlive those loops.
static std::optional<unsigned>
findScope(BandModel &band, ArrayRef<const BandAccess *> accesses) {
  Value buffer = accesses.front()->memref;
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      llvm::any_of(buffer.getUsers(), [&](Operation *user) {
        return user->getNumResults() > 0 &&
               !band.getBand().front()->isAncestor(user);
      }))
    return std::nullopt;
  std::vector<poly::BufferUse> uses;
  for (const BandAccess *access : accesses) {
    std::optional<std::vector<Expr>> subscripts = getLocalSubscripts(*access);
    if (!access->isElement || !subscripts)
      return std::nullopt;
    if (access->isCertain || !access->writes)
      uses.push_back(
          {access->modelled->condition, *subscripts, access->writes});
  }
  unsigned depth = countEnclosing(band) + 1;
  while (hasBackwardDependence(band, accesses, depth))
    ++depth;
  if (uses.empty() ||
      isWrittenBeforeRead(uses, band.getLoops(), depth, band.getProver()))
    return depth;
  return std::nullopt;
}

/// The buffers to expand so that no dependence of `band` runs backwards;
/// nothing if that is not enough.
static std::optional<BufferScopes> findExpansions(BandModel &band) {
  SmallVector<const BandAccess *> shared;
  llvm::MapVector<Value, SmallVector<const BandAccess *>> privates;
  for (const BandAccess &access : band.getAccesses())
    if (!isToOwnBuffer(access, band.getBand().front()))
      (access.isPrivate ? privates[access.memref] : shared).push_back(&access);
  if (hasBackwardDependence(band, shared, countEnclosing(band)))
    return std::nullopt;
  BufferScopes scopes;
  for (const auto &[buffer, accesses] : privates) {
    if (!hasBackwardDependence(band, accesses, countEnclosing(band)))
      continue;
    std::optional<unsigned> depth = findScope(band, accesses);
    if (!depth)
      return std::nullopt;
    scopes[buffer] = *depth;
  }
  return scopes;
}

/// An array of copies for each of `scopes`, or nothing if one is refused.
static std::optional<std::vector<poly::Scratch>>
planArrays(BandModel &band, const BufferScopes &scopes,
           const NestRequest &request) {
  const NestModel &model = *band.getModel();
  poly::Scop scop = model.scop;
  std::vector<poly::Scratch> arrays;
  uint64_t bytesLeft = request.maxScratchBytes;
  bool isPlanned = poly::tryToProve(band.getProver(), [&] {
    for (auto [buffer, depth] : scopes) {
      unsigned storage =
          llvm::find(model.storageValues, buffer) - model.storageValues.begin();
      auto type = cast<MemRefType>(buffer.getType());
      poly::Storage &copy = scop.storages[storage];
      describeScalar(copy, type.getElementType(), band.getBand().front());
      if (type.getNumElements() > UINT_MAX / std::max(copy.bytes, 1U))
        return false;
      copy.bytes *= type.getNumElements();
      poly::Loops outer(band.getLoops().begin(),
                        band.getLoops().begin() + depth);
      const poly::Scratch &array = arrays.emplace_back(
          poly::planScratch(storage, outer, scop, /*staysWithinData=*/true,
                            bytesLeft, band.getProver()));
      if (std::optional<std::string> warning = poly::explainScratch(
              array, scop, band.getProver().getParameters(), request))
        emitWarning(buffer.getLoc(), *warning);
      if (array.bytesRefused || array.wouldOutgrowData ||
          array.dimensions.empty())
        return false;
    }
    poly::fitParameters(band.getProver().getParameters(), scop);
    return true;
  });
  return isPlanned ? std::optional(std::move(arrays)) : std::nullopt;
}

static void expandBuffers(RewriterBase &rewriter, BandModel &band,
                          ArrayRef<poly::Scratch> arrays) {
  const NestModel &model = *band.getModel();
  AffineForOp root = band.getBand().front();
  SmallVector<Value> counters(model.enclosingCounters);
  for (AffineForOp loop : band.getBand())
    counters.push_back(loop.getInductionVar());
  Invariants invariants(rewriter, model, band.getProver().getParameters());
  // Nothing is erased until all is built, as the model points into the IR.
  SmallVector<std::pair<Operation *, ScratchCell>> replacements;
  for (const poly::Scratch &array : arrays) {
    Value buffer = model.storageValues[array.storage];
    auto type = cast<MemRefType>(buffer.getType());
    poly::Expansion whole = array;
    if (type.getNumElements() != 1)
      for (int64_t size : type.getShape())
        whole.dimensions.push_back({0, 1, size});
    rewriter.setInsertionPoint(root);
    Value copies = allocateArray(rewriter, buffer.getLoc(), whole,
                                 type.getElementType(), invariants);
    rewriter.setInsertionPointAfter(root);
    freeScratch(rewriter, copies);
    for (const BandAccess &access : band.getAccesses()) {
      if (access.memref != buffer)
        continue;
      SmallVector<Expr> subscripts = getSubscripts(array);
      llvm::append_range(
          subscripts, getLocalSubscripts(access).value_or(std::vector<Expr>()));
      auto [map, operands] = invariants.bind(subscripts, counters);
      replacements.push_back({access.op, {copies, map, operands}});
    }
  }
  for (const auto &[access, cell] : replacements)
    cell.replace(rewriter, access);
  for (const poly::Scratch &array : arrays) {
    Value buffer = model.storageValues[array.storage];
    for (Operation *user : llvm::to_vector(buffer.getUsers()))
      rewriter.eraseOp(user);
    rewriter.eraseOp(buffer.getDefiningOp());
  }
}

bool polyperfect::isPermutable(BandModel &band) {
  return band.getModel() && findExpansions(band);
}

bool polyperfect::makePermutable(RewriterBase &rewriter, BandModel &band,
                                 const NestRequest &request) {
  std::optional<BufferScopes> scopes =
      band.getModel() ? findExpansions(band) : std::nullopt;
  if (!scopes || scopes->empty())
    return scopes.has_value();
  if (holdsSkippedLoop(band.getBand().front()))
    return false;
  std::optional<std::vector<poly::Scratch>> arrays =
      planArrays(band, *scopes, request);
  if (arrays)
    expandBuffers(rewriter, band, *arrays);
  return arrays.has_value();
}
