add_executable(polyperfect-translate Main.cpp)
target_link_libraries(polyperfect-translate PRIVATE PolyPerfect)
target_compile_definitions(polyperfect-translate PRIVATE
  POLYPERFECT_VERSION="${PROJECT_VERSION}")
