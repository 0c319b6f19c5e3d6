cmake_minimum_required(VERSION 3.22)
# MLIR's CMake package needs C as well.
project(Gist LANGUAGES C CXX)
find_package(PolyPerfect REQUIRED)

add_library(Gist MODULE Gist.cpp)
target_link_libraries(Gist PRIVATE PolyPerfect::StrategyPlugin)
