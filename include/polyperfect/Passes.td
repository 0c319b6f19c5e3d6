#ifndef POLYPERFECT_PASSES_TD
#define POLYPERFECT_PASSES_TD

include "mlir/Pass/PassBase.td"

// The options of a perfection are in Options.def.

def AffineLoopPerfection : Pass<"affine-loop-perfection"> {
  let summary = "Turn trees of loops into perfect nests";
  let description = [{
    Rewrites each tree of loops into perfect nests that compute the same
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
}

// Those of Options.def that matter to a pass that changes nothing.
defvar AnalysisOptions = [
  Option<"distinctArgs", "distinct-args", "bool", "false",
         "Take the promise that memref arguments never overlap">,
  Option<"assume", "assume", "std::string", "",
         "Take this promise on the integer arguments, in isl's syntax over arg0, arg1... and all">,
  Option<"maxOperations", "max-operations", "uint64_t",
         "::polyperfect::kDefaultMaxOperations",
         "The budget of isl operations for one nest">
];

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
  let options = AnalysisOptions # [
    Option<"scheduleFile", "schedule", "std::string", "",
           "A file of scops, or the tree or union map of the only nest: say for which sizes it is legal">,
    Option<"reportFile", "report", "std::string", "",
           "Write the verdicts to this .json file">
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
  ] # AnalysisOptions;
}

def PerfectForCgra : Pass<"perfect-for-cgra"> {
  let summary = "Make perfect nests in the form that a CGRA compiler maps";
  let description = [{
    Perfects every nest, then rewrites it to meet the contract of the
    Neura/Taskflow compiler. Where that is faster, outer loops stay on the host
    and call outlined kernels. Each breach that remains is a warning, or with
    `strict` an error. Takes the options of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
  }

def CheckCgraContract : Pass<"check-cgra-contract"> {
  let summary = "Say where nests break the contract of a CGRA compiler";
  let description = [{
    Changes nothing. Makes the check with which `--perfect-for-cgra` ends, for
    nests from any source. Each breach is a warning, or with `strict` an error.
  }];
  let options = AnalysisOptions # [
    Option<"strict", "strict", "bool", "false", "Make a breach an error">,
    Option<"operationsPerCycle", "operations-per-cycle", "uint64_t",
           "::polyperfect::kAsTarget",
           "The operations that can start in one cycle, in place of the target's">
  ];
}

def PerfectForHls : Pass<"perfect-for-hls"> {
  let summary = "Give each nest the form that an HLS tool runs fastest";
  let description = [{
    Searches for the order of the fewest cycles under `target=hls`. It perfects
    what gains from being one pipeline, keeps other loops outside, and leaves a
    nest alone if it cannot improve it. Takes the options of
    `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
}

def PerfectForCpu : Pass<"perfect-for-cpu"> {
  let summary = "Give each nest the form that a processor runs fastest";
  let description = [{
    The same search under `target=cpu`, where it also tiles. Takes the options
    of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
}

def PerfectForTiling : Pass<"perfect-for-tiling"> {
  let summary = "Make perfect nests that upstream passes can tile and coalesce";
  let description = [{
    Perfects every nest into rectangular, normalized loops without `iter_args`,
    and keeps `--affine-loop-tile` and `--affine-loop-coalescing` from
    miscompiling them. Takes the options of `--affine-loop-perfection`.
  }];
  let dependentDialects = AffineLoopPerfection.dependentDialects;
}

#endif // POLYPERFECT_PASSES_TD
