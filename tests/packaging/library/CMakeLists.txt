# A library that uses sotto, and is itself installed and exported, both static and shared. It takes
# sotto from SOTTO_URL, or else finds it installed.
cmake_minimum_required(VERSION 3.16)
project(part CXX)

if(SOTTO_URL)
  include(FetchContent)
  FetchContent_Declare(sotto GIT_REPOSITORY "${SOTTO_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sotto)
else()
  find_package(sotto REQUIRED)
endif()

add_library(static_part STATIC ../consumer/part.cpp)
target_link_libraries(static_part PRIVATE sotto::sotto)
add_library(shared_part SHARED ../consumer/part.cpp)
target_link_libraries(shared_part PUBLIC sotto::sotto)

install(TARGETS static_part shared_part EXPORT part-targets)
install(EXPORT part-targets NAMESPACE part:: DESTINATION lib/cmake/part)
install(FILES part-config.cmake DESTINATION lib/cmake/part)
