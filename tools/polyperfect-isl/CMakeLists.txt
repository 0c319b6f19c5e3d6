add_executable(polyperfect-isl Main.cpp)
target_link_libraries(polyperfect-isl PRIVATE PolyPerfectPolyhedral)
target_compile_definitions(polyperfect-isl PRIVATE
  POLYPERFECT_VERSION="${PROJECT_VERSION}")
