add_library(PolyPerfectPolyhedral STATIC
  AbsorbIfs.cpp
  Carry.cpp
  Chain.cpp
  Concatenate.cpp
  Condition.cpp
  Cover.cpp
  Dependences.cpp
  Distribute.cpp
  Embed.cpp
  Estimate.cpp
  Expr.cpp
  Fingerprint.cpp
  Forks.cpp
  FromIsl.cpp
  Fuse.cpp
  GuardStrategy.cpp
  GuardTree.cpp
  Guards.cpp
  IslContext.cpp
  IslSets.cpp
  Nest.cpp
  Options.cpp
  Parameters.cpp
  Place.cpp
  Plan.cpp
  Prover.cpp
  Range.cpp
  Rectangularize.cpp
  Relax.cpp
  ScheduleTree.cpp
  Simplify.cpp
  Split.cpp
  Widen.cpp
)
target_include_directories(PolyPerfectPolyhedral PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(PolyPerfectPolyhedral PUBLIC ISL::ISL)
target_precompile_headers(PolyPerfectPolyhedral PRIVATE
  <isl/cpp.h> <algorithm> <map> <optional> <string> <vector>)
add_subdirectory(Schedule)
