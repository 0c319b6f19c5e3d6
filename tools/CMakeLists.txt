add_subdirectory(plugin)
add_subdirectory(polyperfect-opt)
