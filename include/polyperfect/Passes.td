#ifndef POLYPERFECT_PASSES_TD
#define POLYPERFECT_PASSES_TD

include "mlir/Pass/PassBase.td"

// The options of a perfection, by the release that added them. Programs may fill
// a generated struct by position, so a pass lists newer options last.
class OptionGroup<list<Option> members> {
  list<Option> options = members;
}

def Release1 : OptionGroup<[
    Option<"emptyLoops", "empty-loops", "::polyperfect::EmptyLoops",
           "::polyperfect::EmptyLoops::Widen",
           "What to do where an inner loop can be empty",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::EmptyLoops::Widen, "widen",
               "Pad the loop so that it always runs, and guard its body"),
             clEnumValN(::polyperfect::EmptyLoops::Split, "split",
               "Give orphans nests of their own where legal, else widen"),
             clEnumValN(::polyperfect::EmptyLoops::AssumeNone, "assume-none",
               "Take the promise that no loop is ever empty"),
             clEnumValN(::polyperfect::EmptyLoops::Keep, "keep",
               "Decline a nest that would need widening"))}]>,
    Option<"carry", "carry", "::polyperfect::Carry",
           "::polyperfect::Carry::IterArgs",
           "How values get from one iteration to a later one",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::Carry::IterArgs, "iter-args",
               "In iter_args"),
             clEnumValN(::polyperfect::Carry::Innermost, "innermost",
               "In iter_args of the innermost loop, and cells for the rest"),
             clEnumValN(::polyperfect::Carry::Cell, "cell",
               "In one-element memrefs"),
             clEnumValN(::polyperfect::Carry::Array, "array",
               "In scratch arrays indexed by the outer loops"))}]>,
    Option<"siblings", "siblings", "::polyperfect::Siblings",
           "::polyperfect::Siblings::Auto",
           "What to do with sibling loops and loops under conditions",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::Siblings::Auto, "auto",
               "Take the cheapest legal choice"),
             clEnumValN(::polyperfect::Siblings::Concatenate, "concatenate",
               "Give siblings consecutive ranges of one loop"),
             clEnumValN(::polyperfect::Siblings::Distribute, "distribute",
               "Give siblings nests of their own where legal, else concatenate"),
             clEnumValN(::polyperfect::Siblings::Fuse, "fuse",
               "Let siblings share iterations where legal, else concatenate"),
             clEnumValN(::polyperfect::Siblings::Keep, "keep",
               "Leave forks alone and perfect the bands between them"))}]>,
    Option<"statements", "statements", "::polyperfect::Statements",
           "::polyperfect::Statements::Sink",
           "What to do with prologues and epilogues",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::Statements::Sink, "sink",
               "Move them into the innermost loop, under guards"),
             clEnumValN(::polyperfect::Statements::Distribute, "distribute",
               "Give them nests of their own where legal, else sink"))}]>,
    Option<"bounds", "bounds", "::polyperfect::Bounds",
           "::polyperfect::Bounds::Keep",
           "The form of the loop bounds",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::Bounds::Keep, "keep",
               "Change bounds only where perfection needs it"),
             clEnumValN(::polyperfect::Bounds::Rectangular, "rectangular",
               "Make each bound one constant or one symbol"),
             clEnumValN(::polyperfect::Bounds::Normalized, "normalized",
               "As rectangular, and each loop counts from 0 by 1"))}]>,
    Option<"guards", "guards", "std::string", [{"irredundant"}],
           "The guard strategy: irredundant (no implied constraint), plain (one "
           "test per inner loop), relaxed (also allow extra runs that change "
           "nothing), minimal (search for the fewest constraints), one that a "
           "plugin registers, or a .json file of answers">,
    Option<"guardOp", "guard-op", "::polyperfect::GuardOp",
           "::polyperfect::GuardOp::Affine",
           "The operation that guards are written with",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::GuardOp::Affine, "affine",
               "affine.if"),
             clEnumValN(::polyperfect::GuardOp::Scf, "scf",
               "scf.if on arith.cmpi"),
             clEnumValN(::polyperfect::GuardOp::Select, "select",
               "arith.select where that is safe, else scf.if"))}]>,
    Option<"distinctArgs", "distinct-args", "bool", "false",
           "Take the promise that memref arguments never overlap">,
    Option<"validate", "validate", "bool", "false",
           "Try to prove each output: refuted is an error, unknown a remark">,
    Option<"strict", "strict", "bool", "false",
           "Make a nest that is left imperfect an error, not a remark">,
    Option<"maxOperations", "max-operations", "uint64_t",
           "::polyperfect::kDefaultMaxOperations",
           "The budget of isl operations for one nest">,
    Option<"dumpSchedule", "dump-schedule", "bool", "false",
           "Print each nest's schedule trees, before and after, to standard error">,
    Option<"report", "report", "std::string", "",
           "Write a report to this file, whose name ends in .json or .html">
]>;

def Release2 : OptionGroup<[
    Option<"schedule", "schedule", "std::string", [{"original"}],
           "The order of the statements: original, isl (isl's scheduler), "
           "pipeline (the cheapest by the cost model) or a .json file of scops">,
    ListOption<"tileSizes", "tile-sizes", "int64_t",
               "Tile each permutable band: one size, or one for each loop">,
    Option<"profitable", "profitable", "bool", "false",
           "Leave a nest, or its outer loops, where perfection would be slower">,
    Option<"loops", "loops", "::polyperfect::LoopKinds",
           "::polyperfect::LoopKinds::Affine",
           "The loops that are levels of a nest",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::LoopKinds::Affine, "affine",
               "affine.for"),
             clEnumValN(::polyperfect::LoopKinds::All, "all",
               "Also scf.for, affine.parallel, scf.parallel and scf.forall"))}]>,
    Option<"flatten", "flatten", "bool", "false",
           "Turn each tree into one loop that steps its counters">,
    Option<"launchCycles", "launch-cycles", "uint64_t",
           "::polyperfect::kDefaultLaunchCycles",
           "For the cost model: the cycles that each entry into a nest takes">,
    Option<"operationsPerCycle", "operations-per-cycle", "uint64_t",
           "::polyperfect::kDefaultOperationsPerCycle",
           "For the cost model: the operations that can start in one cycle">,
    Option<"maxScratchBytes", "max-scratch-bytes", "uint64_t",
           "::polyperfect::kDefaultMaxScratchBytes",
           "The most scratch memory that one nest may allocate">,
    Option<"nameAttribute", "name-attribute", "std::string", [{"loop_name"}],
           "The attribute by which an HLS tool addresses a loop">,
    Option<"unrollAttribute", "unroll-attribute", "std::string", [{"unroll"}],
           "The attribute of a loop that will be unrolled, and so is a statement">,
    Option<"pipelineAttribute", "pipeline-attribute", "std::string",
           [{"pipeline_ii"}],
           "The attribute of a loop that is pipelined, and so stays innermost">,
    Option<"exportGuards", "export-guards", "std::string", "",
           "Write each guard problem, with its answer, to this .json file">
]>;

// Those that matter to a pass that changes nothing.
def AnalysisOptions : OptionGroup<
    !filter(option, Release1.options,
            !or(!eq(option.argument, "distinct-args"),
                !eq(option.argument, "max-operations")))>;

def AffineLoopPerfection : Pass<"affine-loop-perfection"> {
  let summary = "Turn trees of affine.for into perfect nests";
  let description = [{
    Rewrites each tree of `affine.for` into perfect nests that compute the same
    thing: every loop but the innermost holds one loop and nothing else. A nest
    that cannot be perfected stays as it was, with a remark that names the cause.

    The pass runs on a function-like operation, or on all of those inside the
    operation that it is given.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
  let options = Release1.options # Release2.options;
}

def AffinePerfectionLegality : Pass<"affine-perfection-legality"> {
  let summary = "Say for each band whether simple sinking is legal";
  let description = [{
    Changes nothing. Simple sinking keeps the bounds, puts a prologue's stores
    under `iv == lb` and an epilogue's under `iv == ub - step`, and repeats
    everything else. Where that is not legal, a remark gives the sizes for which
    it fails and one witness, and its notes give the causes.

    With `schedule`, it judges the schedules of that file instead. A legal one
    gets a remark. An illegal one is an error, which names a dependence that it
    breaks and the exact set of sizes for which it is legal.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  let options = AnalysisOptions.options # [
    Option<"scheduleFile", "schedule", "std::string", "",
           "A .json file of scops: say for which sizes its schedules are legal">
  ];
}

def AffineExportScops : Pass<"affine-export-scops"> {
  let summary = "Write the polyhedral model of each nest to a JSON file";
  let description = [{
    Changes nothing. Writes each nest's context, domain, schedule, accesses and
    dependences in isl's syntax. Edit the schedules, and pass the file to the
    option `schedule` of the other passes. A nest that has no model gets a remark.
  }];
  let options = [
    Option<"file", "file", "std::string", "", "The file to write">
  ] # AnalysisOptions.options;
}

// An option of AffineLoopPerfection, with another default.
class WithDefault<Option base, string value>
    : Option<base.cppName, base.argument, base.type, value, base.description,
             base.additionalOptFlags>;

def PerfectForCgra : Pass<"perfect-for-cgra"> {
  let summary = "Make perfect nests in the form that a CGRA compiler maps";
  let description = [{
    Perfects every nest, then rewrites it to meet the contract of the
    Neura/Taskflow compiler. Each breach that remains is a warning, or with
    `strict` an error. Takes the options of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  let options = !foreach(option, AffineLoopPerfection.options, !cond(
    !eq(option.argument, "carry") :
        WithDefault<option, "::polyperfect::Carry::Innermost">,
    !eq(option.argument, "bounds") :
        WithDefault<option, "::polyperfect::Bounds::Rectangular">,
    !eq(option.argument, "schedule") : WithDefault<option, [{"pipeline"}]>,
    !eq(option.argument, "guard-op") :
        WithDefault<option, "::polyperfect::GuardOp::Select">,
    !eq(option.argument, "distinct-args") : WithDefault<option, "true">,
    true : option)) # [
    Option<"memoryHazards", "memory-hazards", "::polyperfect::MemoryHazards",
           "::polyperfect::MemoryHazards::Remove",
           "What to do with a dependence through memory that is shorter than "
           "the pipeline",
           [{::llvm::cl::values(
             clEnumValN(::polyperfect::MemoryHazards::Remove, "remove",
               "Choose a form that has none"),
             clEnumValN(::polyperfect::MemoryHazards::Warn, "warn",
               "Keep the form, and name each one"))}]>
  ];
}

def PerfectForTiling : Pass<"perfect-for-tiling"> {
  let summary = "Make perfect nests that upstream passes can tile and coalesce";
  let description = [{
    Perfects every nest into rectangular, normalized loops without `iter_args`,
    and keeps `--affine-loop-tile` and `--affine-loop-coalescing` from
    miscompiling them. Takes the options of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  let options = !foreach(option, Release1.options, !cond(
    !eq(option.argument, "carry") :
        WithDefault<option, "::polyperfect::Carry::Array">,
    !eq(option.argument, "statements") :
        WithDefault<option, "::polyperfect::Statements::Distribute">,
    !eq(option.argument, "bounds") :
        WithDefault<option, "::polyperfect::Bounds::Normalized">,
    !eq(option.argument, "distinct-args") : WithDefault<option, "true">,
    true : option)) # [
    Option<"fence", "fence", "bool", "true",
           "Hide a nest that may not be tiled in an scf.execute_region; if "
           "false, only warn of it">
  ] # Release2.options;
}

def PrepareForEmitC : Pass<"prepare-for-emitc"> {
  let summary = "Rewrite what upstream's EmitC would reject or miscompile";
  let description = [{
    Runs after `--lower-affine --arith-expand`. EmitC writes `index` as
    `size_t`, so counters that may be negative, signed divisions and the values
    that regions yield become `i64`. Poison becomes zero, and heap scratch of a
    fixed size becomes a local array.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let options = [
    Option<"maxArrayBytes", "max-array-bytes", "uint64_t", "1048576",
           "The largest heap buffer that may become a local array">
  ];
}

#endif // POLYPERFECT_PASSES_TD
