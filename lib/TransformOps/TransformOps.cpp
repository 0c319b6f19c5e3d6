#include "polyperfect/TransformOps.h"

#include "Model/LoopTree.h"
#include "polyhedral/FileName.h"
#include "polyperfect/Perfection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#define GET_OP_CLASSES
#include "TransformOps.h.inc"
#define GET_OP_CLASSES
#include "TransformOps.cpp.inc"

using namespace mlir;
using namespace polyperfect;

static std::optional<std::string> parseOptions(StringRef settings,
                                               PerfectionOptions &options) {
  if (std::optional<std::string> error = applySettings(settings, options))
    return error;
  if (options.validate || !options.report.empty())
    return "options 'validate' and 'report' need a whole function; run the "
           "pass with transform.apply_registered_pass";
  if (poly::givesSchedules(options.schedule))
    return "a file for option 'schedule' needs a whole function; run the pass "
           "with transform.apply_registered_pass";
  return findConflict(options);
}

LogicalResult PerfectOp::verify() {
  // It would be an option that is silently ignored.
  for (NamedAttribute attribute : (*this)->getDiscardableAttrs())
    if (!attribute.getName().strref().contains('.'))
      return emitOpError() << "has the unknown attribute "
                           << attribute.getName()
                           << R"(; write {options = "name=value ..."})";
  PerfectionOptions options;
  if (std::optional<std::string> error = parseOptions(getOptions(), options))
    return emitOpError() << "has bad options: " << *error;
  return success();
}

/// A loop inside another of `loops` is perfected with that one.
static SmallVector<Operation *>
keepOutermost(const SetVector<Operation *> &loops) {
  SmallVector<Operation *> outermost;
  for (Operation *loop : loops) {
    Operation *outer = loop->getParentOp();
    while (outer && !loops.contains(outer))
      outer = outer->getParentOp();
    if (!outer)
      outermost.push_back(loop);
  }
  return outermost;
}

DiagnosedSilenceableFailure
PerfectOp::apply(transform::TransformRewriter &rewriter,
                 transform::TransformResults &results,
                 transform::TransformState &state) {
  PerfectionOptions options;
  if (std::optional<std::string> error = parseOptions(getOptions(), options))
    return emitDefiniteFailure(*error);
  SetVector<Operation *> targets;
  for (Operation *target : state.getPayloadOps(getTarget())) {
    if (!isOfKind(target, options.loops)) {
      DiagnosedSilenceableFailure failure =
          emitSilenceableError()
          << "expected "
          << (options.loops == LoopKinds::All ? "a counted loop"
                                              : "'affine.for'")
          << ", not '" << target->getName() << "'";
      failure.attachNote(target->getLoc()) << "the target is here";
      return failure;
    }
    targets.insert(target);
  }

  SmallVector<Operation *> nests;
  SmallVector<Obstacle, 0> obstacles;
  for (Operation *root : keepOutermost(targets)) {
    bool wasSkipped = isSkipped(root);
    FailureOr<PerfectionResult> result =
        perfectLoopNest(rewriter, root, options);
    if (failed(result))
      return DiagnosedSilenceableFailure::definiteFailure();
    if (!wasSkipped && result->obstacles.empty())
      nests.append(result->loops);
    obstacles.append(result->obstacles);
  }
  results.set(cast<OpResult>(getNests()), nests);
  if (obstacles.empty())
    return DiagnosedSilenceableFailure::success();

  DiagnosedSilenceableFailure failure = emitSilenceableError()
                                        << "nest left imperfect: "
                                        << obstacles.front().reason;
  for (const Obstacle &obstacle : obstacles)
    failure.attachNote(obstacle.location) << obstacle.reason;
  if (!options.strict)
    return failure;
  (void)failure.checkAndReport();
  return DiagnosedSilenceableFailure::definiteFailure();
}

namespace {

class PerfectionExtension
    : public transform::TransformDialectExtension<PerfectionExtension> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PerfectionExtension)
  using Base::Base;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
    registerTransformOps<PerfectOp>();
  }
};

} // namespace

void polyperfect::registerTransformOps(DialectRegistry &registry) {
  registry.addExtensions<PerfectionExtension>();
}
