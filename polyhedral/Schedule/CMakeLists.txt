# isl schedule trees as the input and the output of a plan.
add_library(PolyPerfectSchedule STATIC
  OrderCheck.cpp
  ParseTree.cpp
  PerfectTree.cpp
  PrintC.cpp
  Timetable.cpp
  TreeModel.cpp
)
target_link_libraries(PolyPerfectSchedule PUBLIC PolyPerfectPolyhedral)
target_precompile_headers(PolyPerfectSchedule REUSE_FROM PolyPerfectPolyhedral)
