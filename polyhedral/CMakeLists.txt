file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(PolyPerfectPolyhedral STATIC ${sources})
target_include_directories(PolyPerfectPolyhedral PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(PolyPerfectPolyhedral PUBLIC ISL::ISL)
# A plugin calls these functions of the program that loads it.
target_link_options(PolyPerfectPolyhedral INTERFACE
  "LINKER:--export-dynamic-symbol=_ZN11polyperfect21registerGuardStrategy*"
  "LINKER:--export-dynamic-symbol=_ZN11polyperfect25registerNestGuardStrategy*")
target_precompile_headers(PolyPerfectPolyhedral PRIVATE
  <isl/cpp.h> <algorithm> <map> <optional> <string> <vector>)
