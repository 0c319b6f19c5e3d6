target_sources(PolyPerfect PRIVATE
  Registration.cpp
)
