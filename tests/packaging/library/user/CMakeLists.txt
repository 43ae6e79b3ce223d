# A program that uses the installed library, whose package brings sotto's with it.
cmake_minimum_required(VERSION 3.16)
project(user CXX)

find_package(part REQUIRED)
add_library(host OBJECT ../../consumer/host.cpp)
target_link_libraries(host PRIVATE sotto::sotto)

# The library's package alone must give all that the link needs.
foreach(kind static shared)
  add_executable(${kind}_host $<TARGET_OBJECTS:host>)
  target_link_libraries(${kind}_host PRIVATE part::${kind}_part)
endforeach()
