include(CMakeFindDependencyMacro)
find_dependency(sotto)
include("${CMAKE_CURRENT_LIST_DIR}/part-targets.cmake")
