add_executable(polyperfect-opt Main.cpp)
target_link_libraries(polyperfect-opt PRIVATE PolyPerfect)
