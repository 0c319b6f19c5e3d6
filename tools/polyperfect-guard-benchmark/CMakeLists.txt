add_executable(polyperfect-guard-benchmark Main.cpp Measure.cpp Tables.cpp)
target_link_libraries(polyperfect-guard-benchmark PRIVATE PolyPerfect)
