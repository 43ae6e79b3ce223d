# Included into dmlc-core's project: C++20 where it asks for C++11, and sotto as its logger.

set(CMAKE_CXX11_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CXX11_EXTENSION_COMPILE_OPTION -std=gnu++20)

find_package(sotto REQUIRED)
link_libraries(sotto::sotto)
add_compile_definitions("DMLC_USE_LOGGING_LIBRARY=<sotto/compat/tvm.hpp>")
