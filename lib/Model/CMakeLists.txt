target_sources(PolyPerfect PRIVATE
  Actions.cpp
  AffineReader.cpp
  Cells.cpp
  Effects.cpp
  LoopTree.cpp
  NestModel.cpp
  Runs.cpp
  Subscripts.cpp
  Supplies.cpp
  Surroundings.cpp
)
