target_sources(PolyPerfect PRIVATE
  Cgra.cpp
  CgraContract.cpp
  Driver.cpp
  MemRefs.cpp
  PipelinePasses.cpp
  Tiling.cpp
)
