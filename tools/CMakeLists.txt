add_subdirectory(plugin)
add_subdirectory(polyperfect-isl)
add_subdirectory(polyperfect-opt)
add_subdirectory(polyperfect-validate)
