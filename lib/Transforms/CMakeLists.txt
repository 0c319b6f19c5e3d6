target_sources(PolyPerfect PRIVATE
  Diagnostics.cpp
  Jobs.cpp
  PerfectFunction.cpp
  PerfectModule.cpp
  PerfectNest.cpp
  Perfection.cpp
  PerfectionPass.cpp
  Registration.cpp
)
