#ifndef POLYPERFECT_PASSES_TD
#define POLYPERFECT_PASSES_TD

include "mlir/Pass/PassBase.td"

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
  let options = [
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
           "test per inner loop) or relaxed (also allow extra runs that change nothing)">,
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
  ];
}

def AffinePerfectionLegality : Pass<"affine-perfection-legality"> {
  let summary = "Say for each band whether simple sinking is legal";
  let description = [{
    Changes nothing. Simple sinking keeps the bounds, puts a prologue's stores
    under `iv == lb` and an epilogue's under `iv == ub - step`, and repeats
    everything else. Where that is not legal, a remark gives the sizes for which
    it fails and one witness, and its notes give the causes.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  let options = !filter(option, AffineLoopPerfection.options,
                        !or(!eq(option.argument, "distinct-args"),
                            !eq(option.argument, "max-operations")));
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
    !eq(option.argument, "guard-op") :
        WithDefault<option, "::polyperfect::GuardOp::Select">,
    !eq(option.argument, "distinct-args") : WithDefault<option, "true">,
    true : option));
}

def PerfectForTiling : Pass<"perfect-for-tiling"> {
  let summary = "Make perfect nests that upstream passes can tile and coalesce";
  let description = [{
    Perfects every nest into rectangular, normalized loops without `iter_args`,
    and keeps `--affine-loop-tile` and `--affine-loop-coalescing` from
    miscompiling them. Takes the options of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  let options = !foreach(option, AffineLoopPerfection.options, !cond(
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
  ];
}

#endif // POLYPERFECT_PASSES_TD
