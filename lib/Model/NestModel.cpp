#include "Model/NestModel.h"

#include "Analysis/Claims.h"
#include "Analysis/EnclosingContext.h"
#include "Analysis/Facts.h"
#include "Analysis/Symbols.h"
#include "Model/Cells.h"
#include "Model/LeafSplitting.h"
#include "Model/Reach.h"
#include "Model/SharedRegisters.h"
#include "Model/StatementBodies.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;
using Nodes = std::vector<poly::Node>;

/// For the cost model, which multiplies sizes of bodies by it.
static constexpr uint64_t kMaxUnrollFactor = 1024;

static void limit(size_t count, unsigned most, StringRef what, Location place) {
  if (count > most)
    throw Obstacle{
        place, ("the nest has more than " + Twine(most) + " " + what).str()};
}

/// The value of `kBoundGuard` on `branch`; nothing for a branch of the input.
static std::optional<bool> mayFailOften(Operation *branch) {
  auto mark = branch->getAttrOfType<BoolAttr>(kBoundGuard);
  return mark ? std::optional(mark.getValue()) : std::nullopt;
}

static bool areRelated(ArrayRef<Symbol> symbols) {
  // For each value that goes into a symbol, that symbol.
  DenseMap<Value, const Symbol *> users;
  for (const Symbol &symbol : symbols)
    for (SmallVector<Value> open = {symbol.value}; !open.empty();) {
      Value value = open.pop_back_val();
      if (!value || !value.getType().isIntOrIndex() ||
          matchPattern(value, m_Constant()))
        continue;
      auto [user, isNew] = users.try_emplace(value, &symbol);
      if (user->second != &symbol)
        return true;
      if (Operation *op = value.getDefiningOp(); op && isNew && isPure(op))
        llvm::append_range(open, op->getOperands());
    }
  return false;
}

namespace {

/// Walks the members of a nest. Throws an `Obstacle` where it cannot go on.
class Modeler {
public:
  Modeler(const LoopTree &tree, const NestRequest &request,
          Granularity granularity)
      : tree(tree), request(request), reader(tree.getRoot()),
        bounds(tree.getRoot(), reader),
        bodies(model, tree, reader, request, granularity.readsCallees),
        granularity(granularity), facts(request.facts),
        factsAtAnchor(reader.getAnchor(), facts) {
    factsAtAnchor.inform(reader);
  }

  NestModel run() {
    AffineForOp root = tree.getRoot();
    model.enclosingCounters = readEnclosingContext(root, reader, model.scop);
    model.scop.indexWidth = getIndexWidth(root);
    loops = model.scop.enclosing;
    depth = loops.size();
    addRecurrences(root);
    model.scop.root = readLoop(root);
    model.scop.context.add(reader.facts);
    model.scop.context.add(Facts(root, facts).describe(reader.getSymbols()));
    model.scop.numParameters = reader.getSymbols().size();
    model.symbols.assign(reader.getSymbols().begin(),
                         reader.getSymbols().end());
    for (const Symbol &symbol : model.symbols)
      model.scop.intervals.push_back(symbol.range);
    if (!model.scop.parallelism.empty())
      model.scop.parallelism.resize(model.loops.size());
    model.scop.areParametersRelated = areRelated(model.symbols);
    model.anchor = reader.getAnchor();
    llvm::append_range(model.flagged, bounds.getFlagged());
    bodies.finish();
    rejectCarriedSymbols();
    return std::move(model);
  }

private:
  void addRecurrences(AffineForOp loop) {
    for (auto [position, value] : llvm::enumerate(loop.getRegionIterArgs())) {
      if (!model.registers.count(value))
        bodies.addRegister(value, depth);
      unsigned storage = model.registers.lookup(value);
      model.registers[loop.getResult(position)] = storage;
      for (Value link : findValuesInRegister(loop, position, tree))
        model.registers[link] = storage;
    }
  }

  /// Leaves out those that would copy a register to itself.
  SmallVector<Transfer, 1> transfers(ValueRange targets, ValueRange sources) {
    SmallVector<Transfer, 1> needed;
    for (auto [target, source] : llvm::zip(targets, sources))
      if (auto held = model.registers.find(source);
          held == model.registers.end() ||
          held->second != model.registers.lookup(target))
        needed.push_back({target, source});
    return needed;
  }

  void addStatement(StatementOps piece, Nodes &nodes, bool isStart = false) {
    limit(model.code.size() + 1, poly::kMaxStatements, "statements",
          piece.location);
    limit(reader.getSymbols().size(), poly::kMaxParameters, "symbols",
          piece.location);
    StatementCode code(std::move(piece));
    code.predicates = predicates;
    nodes.emplace_back(
        poly::Statement{bodies.add(std::move(code), depth, isStart),
                        poly::loopCounters(depth)});
  }

  void addLeafBody(StatementOps body, Nodes &nodes) {
    if (!granularity.splitsLeaves)
      return addStatement(std::move(body), nodes);
    for (StatementOps &piece : splitLeaf(body))
      addStatement(std::move(piece), nodes);
  }

  void endRun(StatementOps &run, Operation *consumer, Nodes &nodes) {
    for (StatementOps &piece : splitIntoStatements(run, consumer))
      addStatement(std::move(piece), nodes);
    run = {run.location};
  }

  void addToRun(Operation *op, StatementOps &run) {
    if (hoistedFrees.contains(op))
      return;
    std::optional<Rematerialization> rematerialization =
        chooseRematerialization(op, model.rematerialized, tree, reader);
    if (auto buffer = findLocalBuffer(op, tree, loops, reader, stackBytes)) {
      rematerialization = Rematerialization::Buffer;
      if (buffer->free)
        hoistedFrees.insert(buffer->free);
      model.localBuffers.insert({op, std::move(*buffer)});
    }
    if (!rematerialization) {
      run.ops.push_back(op);
      return;
    }
    for (Value result : op->getResults())
      model.rematerialized[result] = *rematerialization;
  }

  void addChildLoop(AffineForOp loop, StatementOps &run, Nodes &nodes) {
    for (auto [argument, first] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInits()))
      if (!model.registers.count(argument) &&
          findRematerialization(first, model.rematerialized, tree) !=
              Rematerialization::Invariant)
        rejectCarriedTensor(first, request.tensors);
    addRecurrences(loop);
    SmallVector<Transfer> starts;
    for (Transfer first :
         transfers(loop.getRegionIterArgs(), loop.getInits())) {
      bool isAtHand =
          findRematerialization(first.source, model.rematerialized, tree) ==
              Rematerialization::Invariant ||
          (isa<BlockArgument>(first.source) &&
           model.registers.count(first.source));
      if (isAtHand)
        starts.push_back(first);
      else
        run.transfers.push_back(first);
    }
    run.location = loop.getLoc();
    endRun(run, loop, nodes);
    for (const Transfer &start : starts)
      addStatement({loop.getLoc(), {}, {start}}, nodes, /*isStart=*/true);
    nodes.push_back(readLoop(loop));
  }

  std::string explainUnreadable(Operation *op, ValueRange operands) {
    if (!llvm::all_of(operands, [&](Value v) { return reader.readAffine(v); }))
      return "uses a value that is not quasi-affine and cannot be hoisted";
    bool isSemiAffine = false;
    auto check = [&](AffineExpr expr) { isSemiAffine |= !expr.isPureAffine(); };
    if (auto loop = dyn_cast<AffineForOp>(op)) {
      loop.getLowerBoundMap().walkExprs(check);
      loop.getUpperBoundMap().walkExprs(check);
    } else {
      cast<affine::AffineIfOp>(op).getIntegerSet().walkExprs(check);
    }
    return isSemiAffine ? "is not quasi-affine" : "does not fit in 64 bits";
  }

  void addBranches(Operation *branch, Nodes &nodes) {
    llvm::SaveAndRestore deeper(numBranches, numBranches + 1);
    limit(numBranches, poly::kMaxDepth, "levels of conditions",
          branch->getLoc());
    for (Value result : branch->getResults()) {
      rejectCarriedTensor(result, request.tensors);
      bodies.addRegister(result, depth);
    }
    auto dynamic = dyn_cast<scf::IfOp>(branch);
    for (Region &region : branch->getRegions()) {
      if (region.empty())
        continue;
      std::optional<poly::Clause> test = reader.readBranch(region);
      if (!test && !dynamic)
        throw Obstacle{branch->getLoc(),
                       "this condition " +
                           explainUnreadable(branch, branch->getOperands())};
      poly::Condition condition;
      SpeculatedBounds::Replacements own = replacements;
      if (dynamic)
        predicates.push_back(
            {dynamic.getCondition(), region.getRegionNumber() == 1});
      else
        condition = poly::Condition(*test).rewrite([&](const poly::Expr &expr) {
          return bounds.confine(expr, branch, loops, own);
        });
      nodes.emplace_back(std::move(condition),
                         readBlock(region.front(), branch->getResults()));
      if (!dynamic)
        continue;
      predicates.pop_back();
      if (mayFailOften(branch).value_or(true))
        nodes.back().dataTest = region.getRegionNumber() == 0;
    }
  }

  bool isPromotedStart(Operation *op) const {
    return granularity.promotesCells && startsCell(op, tree) &&
           llvm::all_of(op->getOperands(), [&](Value operand) {
             return findRematerialization(operand, model.rematerialized, tree)
                        .value_or(Rematerialization::AtUse) <=
                    Rematerialization::Buffer;
           });
  }

  /// `targets` take the values that `block` yields.
  Nodes readBlock(Block &block, ValueRange targets) {
    Nodes nodes;
    Operation *yield = block.getTerminator();
    StatementOps run{yield->getLoc()};
    for (Operation &op : block.without_terminator()) {
      if (isPromotedStart(&op)) {
        addStatement({op.getLoc(), {&op}}, nodes, /*isStart=*/true);
      } else if (!tree.isMember(&op)) {
        addToRun(&op, run);
      } else if (auto loop = dyn_cast<AffineForOp>(op)) {
        addChildLoop(loop, run, nodes);
      } else {
        endRun(run, nullptr, nodes);
        addBranches(&op, nodes);
      }
    }
    run.location = yield->getLoc();
    run.transfers = transfers(targets, yield->getOperands());
    endRun(run, yield, nodes);
    return nodes;
  }

  poly::Node readLoop(AffineForOp loop) {
    limit(depth + 1, poly::kMaxDepth, "levels of loops", loop.getLoc());
    limit(model.loops.size() + 1, poly::kMaxLoops, "loops", loop.getLoc());
    for (AffineMap map : {loop.getLowerBoundMap(), loop.getUpperBoundMap()})
      limit(map.getNumResults(), poly::kMaxBounds,
            "bounds on one side of a loop", loop.getLoc());
    poly::Loop range = readRange(loop, reader);
    if (range.lower.empty() || range.upper.empty())
      throw Obstacle{loop.getLoc(),
                     "a bound of this loop " +
                         explainUnreadable(loop, loop.getControlOperands())};
    llvm::SaveAndRestore outer(replacements);
    for (poly::Expr &bound : llvm::concat<poly::Expr>(range.lower, range.upper))
      bound = bounds.confine(bound, loop, loops, replacements);
    // A narrow index has no room to spare for the sums of guards.
    bool isNarrow = model.scop.indexWidth < 64 && loop != tree.getRoot();
    if (range.lower.size() == 1 && range.lower.front().isConstant())
      for (poly::Expr &upper : range.upper)
        upper = bounds.clampUpperBound(upper, range.lower.front().constant(),
                                       isNarrow);
    range.sources = {unsigned(model.loops.size())};
    if (uint64_t factor = getUnrollFactor(loop, request);
        factor > 1 || isPipelined(loop, request))
      model.scop.unrollFactors[model.loops.size()] =
          std::min(factor, kMaxUnrollFactor);
    model.loops.push_back(loop);
    if (claimsIndependence(loop)) {
      model.scop.parallelism.resize(model.loops.size());
      model.scop.parallelism.back().kind = poly::Parallelism::Kind::Claimed;
    }
    Value counter = loop.getInductionVar();
    reader.enter(counter, range);
    model.levels[counter] = depth++;
    model.rematerialized[counter] = Rematerialization::Unguarded;

    loops.push_back(range);
    Nodes children;
    if (tree.isLeaf(loop))
      addLeafBody(
          {loop.getLoc(),
           llvm::to_vector(
               llvm::make_pointer_range(loop.getBody()->without_terminator())),
           transfers(loop.getRegionIterArgs(), loop.getYieldedValues())},
          children);
    else
      children = readBlock(*loop.getBody(), loop.getRegionIterArgs());
    loops.pop_back();
    reader.leave();
    --depth;
    poly::Node node(std::move(range), std::move(children));
    if (tree.isLeaf(loop))
      for (auto branch : loop.getOps<scf::IfOp>())
        if (mayFailOften(branch).value_or(false))
          node.dataTest = true;
    return node;
  }

  /// Whether an affine map uses a size of `memref` that cannot be hoisted.
  bool hasSymbolicSize(Value memref) const {
    if (!isa<BaseMemRefType>(memref.getType()))
      return false;
    return llvm::any_of(memref.getUsers(), [&](Operation *user) {
      if (isa<memref::CastOp>(user))
        return hasSymbolicSize(user->getResult(0));
      return isa<memref::DimOp>(user) && mustStaySymbol(user->getResult(0)) &&
             !model.rematerialized.count(user->getResult(0)) &&
             llvm::none_of(model.code, [&](const StatementCode &code) {
               return llvm::is_contained(code.invariantSizes,
                                         user->getResult(0));
             });
    });
  }

  void rejectCarriedSymbols() const {
    for (const StatementCode &code : model.code)
      for (Value input : code.inputs)
        if (model.registers.count(input) &&
            (mustStaySymbol(input) || hasSymbolicSize(input)))
          throw Obstacle{input.getLoc(),
                         "an affine map uses this value, which can be neither "
                         "carried nor computed again"};
    // Scratch and new `iter_args` make a result of a pure loop no symbol.
    for (Operation *op = tree.getRoot(); op != model.anchor;
         op = op->getParentOp())
      if (llvm::any_of(op->getResults(), mustStaySymbol))
        throw Obstacle{op->getLoc(),
                       "an affine map uses a result of this operation, which "
                       "would no longer be a valid symbol"};
  }

  const LoopTree &tree;
  const NestRequest &request;
  NestModel model;
  IndexReader reader;
  SpeculatedBounds bounds;
  BodyBuilder bodies;
  Granularity granularity;
  const FunctionFacts *facts;
  Facts factsAtAnchor;
  unsigned depth = 0, numBranches = 0;
  double stackBytes = 0;
  /// These three describe the members around the current operation.
  poly::Loops loops;
  SmallVector<Predicate, 0> predicates;
  SpeculatedBounds::Replacements replacements;
  llvm::SmallPtrSet<Operation *, 2> hoistedFrees;
};

} // namespace

Type NestModel::getScalarType(unsigned storage) const {
  Value value = storageValues[storage];
  return registers.count(value)
             ? value.getType()
             : cast<MemRefType>(value.getType()).getElementType();
}

std::variant<NestModel, Obstacle>
polyperfect::buildModel(const LoopTree &tree, const NestRequest &request,
                        Granularity granularity) {
  try {
    return Modeler(tree, request, granularity).run();
  } catch (Obstacle &obstacle) {
    return std::move(obstacle);
  } catch (const poly::Overflow &overflow) {
    return Obstacle{tree.getRoot().getLoc(), overflow.what()};
  }
}
