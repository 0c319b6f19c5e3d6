add_executable(polyperfect-guard-benchmark EXCLUDE_FROM_ALL
  Main.cpp OptimalGuard.cpp)
target_link_libraries(polyperfect-guard-benchmark PRIVATE PolyPerfect)
set_source_files_properties(Main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(OptimalGuard.cpp PROPERTIES COMPILE_OPTIONS -O2)
