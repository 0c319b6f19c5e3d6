add_executable(polyperfect-opt Main.cpp)
target_link_libraries(polyperfect-opt PRIVATE PolyPerfect)
target_compile_definitions(polyperfect-opt PRIVATE
  POLYPERFECT_VERSION="${PROJECT_VERSION}")
