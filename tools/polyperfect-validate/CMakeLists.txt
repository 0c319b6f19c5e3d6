add_executable(polyperfect-validate Main.cpp)
target_link_libraries(polyperfect-validate PRIVATE PolyPerfect)
