add_library(PolyPerfectPolyhedral STATIC
  Condition.cpp
  Expr.cpp
  IslContext.cpp
  IslSets.cpp
  Options.cpp
)
target_include_directories(PolyPerfectPolyhedral PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(PolyPerfectPolyhedral PUBLIC ISL::ISL)
target_precompile_headers(PolyPerfectPolyhedral PRIVATE
  <isl/cpp.h> <algorithm> <map> <optional> <string> <vector>)
