add_library(PolyPerfect STATIC
  Analysis/Effects.cpp
  Analysis/Lifetimes.cpp
  Analysis/Ranges.cpp
  Analysis/Speculation.cpp
  Analysis/Symbols.cpp
  Analysis/Threads.cpp
  Backstop.cpp
  Cost/Datapaths.cpp
  Cost/NestCost.cpp
  Cost/Profitable.cpp
  Emit/BodyWriter.cpp
  Emit/Emit.cpp
  Emit/Invariants.cpp
  Emit/LoopAttributes.cpp
  Emit/OwnCells.cpp
  Emit/Registers.cpp
  Emit/ScratchBuffer.cpp
  Emit/StatementWriter.cpp
  Flatten/FlatBody.cpp
  Flatten/Flatten.cpp
  Flatten/Segments.cpp
  Flatten/TripCount.cpp
  Forms/BandModel.cpp
  Forms/Branches.cpp
  Forms/Comparisons.cpp
  Forms/Forms.cpp
  Forms/Forwarding.cpp
  Forms/GuardedSteps.cpp
  Forms/JoinedGuards.cpp
  Forms/SafeAccesses.cpp
  Forms/Scratch.cpp
  Forms/Select.cpp
  Forms/Sharing.cpp
  GatheredFile.cpp
  Guards/Accumulators.cpp
  Guards/AnswerFile.cpp
  Guards/ExplainGuards.cpp
  Guards/ImpliedTests.cpp
  JsonFile.cpp
  Legality/Hazards.cpp
  Legality/LegalityPass.cpp
  Legality/Recurrences.cpp
  Legality/SimpleSinking.cpp
  Legality/SinkingModel.cpp
  Legality/Sizes.cpp
  Legality/Traps.cpp
  Loops/Directives.cpp
  Loops/Draft.cpp
  Loops/IdleLoops.cpp
  Loops/Imperfections.cpp
  Loops/IntegerReader.cpp
  Loops/LowerAffine.cpp
  Loops/ParallelLevels.cpp
  Loops/Raise.cpp
  Loops/SymbolWriter.cpp
  Model/Actions.cpp
  Model/AffineReader.cpp
  Model/BranchTests.cpp
  Model/Cells.cpp
  Model/EnclosingContext.cpp
  Model/LeafSplitting.cpp
  Model/LocalBuffers.cpp
  Model/LoopTree.cpp
  Model/NestModel.cpp
  Model/Reach.cpp
  Model/Rematerialization.cpp
  Model/Scalars.cpp
  Model/SharedRegisters.cpp
  Model/StatementSplitting.cpp
  Model/Subscripts.cpp
  OutputFile.cpp
  Pipelines/AccessOrder.cpp
  Pipelines/Cgra.cpp
  Pipelines/CgraContract.cpp
  Pipelines/Driver.cpp
  Pipelines/EmitC.cpp
  Pipelines/HazardRemoval.cpp
  Pipelines/MemRefs.cpp
  Pipelines/MemoryHazards.cpp
  Pipelines/Padding.cpp
  Pipelines/PipelinePasses.cpp
  Pipelines/Predication.cpp
  Pipelines/Routing.cpp
  Pipelines/Substitutes.cpp
  Pipelines/Tileability.cpp
  Pipelines/Tiling.cpp
  Report/Counts.cpp
  Report/Describe.cpp
  Report/DescribeGuard.cpp
  Report/GuardExport.cpp
  Report/Html.cpp
  Report/InputTree.cpp
  Report/Json.cpp
  Report/Projection.cpp
  Report/ReportFile.cpp
  Report/Sizes.cpp
  Report/Svg.cpp
  Scops/NestScop.cpp
  Scops/ScopFile.cpp
  TransformOps/TransformOps.cpp
  Transforms/Diagnostics.cpp
  Transforms/DraftItem.cpp
  Transforms/ExportPass.cpp
  Transforms/FlattenItem.cpp
  Transforms/ImportSchedules.cpp
  Transforms/OptionsAttribute.cpp
  Transforms/PassBase.cpp
  Transforms/PassState.cpp
  Transforms/PerfectFunction.cpp
  Transforms/PerfectItem.cpp
  Transforms/PerfectModule.cpp
  Transforms/PerfectNest.cpp
  Transforms/PerfectRaised.cpp
  Transforms/Perfection.cpp
  Transforms/PerfectionPass.cpp
  Transforms/Recorder.cpp
  Transforms/Registration.cpp
  Transforms/ScopNames.cpp
  Transforms/Worklist.cpp
  Validate/Interpret/Comparison.cpp
  Validate/Interpret/Diagnosis.cpp
  Validate/Interpret/Interpreter.cpp
  Validate/Interpret/Memory.cpp
  Validate/Interpret/Refutation.cpp
  Validate/Interpret/Reproducer.cpp
  Validate/Interpret/Scalar.cpp
  Validate/Lift/Behaviour.cpp
  Validate/Lift/Budget.cpp
  Validate/Lift/Buffers.cpp
  Validate/Lift/Collectives.cpp
  Validate/Lift/Dataflow.cpp
  Validate/Lift/FlatLoop.cpp
  Validate/Lift/IndexReader.cpp
  Validate/Lift/Orbit.cpp
  Validate/Lift/Program.cpp
  Validate/Lift/TermReader.cpp
  Validate/Lift/TripTotal.cpp
  Validate/Modules.cpp
  Validate/Prove/Demands.cpp
  Validate/Prove/Identities.cpp
  Validate/Prove/InstanceGuess.cpp
  Validate/Prove/Pairing.cpp
  Validate/Prove/Proof.cpp
  Validate/Prove/Ranges.cpp
  Validate/Prove/RedundantStores.cpp
  Validate/Prove/Safety.cpp
  Validate/Prove/ValueEquality.cpp
  Validate/Resources.cpp
  Validate/Validator.cpp
  Validate/Verdict/Verdict.cpp)
add_library(PolyPerfect::PolyPerfect ALIAS PolyPerfect)
add_subdirectory(TransformOps)

add_dependencies(PolyPerfect PolyPerfectPassesIncGen)
target_compile_features(PolyPerfect PUBLIC cxx_std_17)
target_include_directories(PolyPerfect PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
target_include_directories(PolyPerfect SYSTEM PUBLIC
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
# MLIR's headers must be read as they were when libMLIR was built.
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(PolyPerfect PUBLIC NDEBUG)
endif()
# libLLVM holds a copy of isl, which a plugin always gets. Linking it first gives
# programs the same copy, and so the same output.
target_link_libraries(PolyPerfect PUBLIC MLIR LLVM PolyPerfectPolyhedral)
target_precompile_headers(PolyPerfect PRIVATE
  Compatibility.h
  <isl/cpp.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/IR/IntegerSet.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Pass/Pass.h>)

# The headers alone, for a plugin that registers a guard strategy.
add_library(PolyPerfectStrategyPlugin INTERFACE)
set_target_properties(PolyPerfectStrategyPlugin PROPERTIES EXPORT_NAME StrategyPlugin)
target_compile_features(PolyPerfectStrategyPlugin INTERFACE cxx_std_17)
target_include_directories(PolyPerfectStrategyPlugin INTERFACE
  $<TARGET_PROPERTY:PolyPerfect::PolyPerfect,INTERFACE_INCLUDE_DIRECTORIES>)
