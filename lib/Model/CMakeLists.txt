target_sources(PolyPerfect PRIVATE
  AffineReader.cpp
  Effects.cpp
)
