add_library(PolyPerfectPlugin MODULE Plugin.cpp)
set_target_properties(PolyPerfectPlugin PROPERTIES PREFIX "")
target_link_libraries(PolyPerfectPlugin PRIVATE PolyPerfect)
target_compile_definitions(PolyPerfectPlugin PRIVATE
  POLYPERFECT_VERSION="${PROJECT_VERSION}")
