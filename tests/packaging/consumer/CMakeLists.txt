cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(sotto 0.1 REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE sotto::sotto)

find_package(glog 0.6 REQUIRED)
add_executable(glog_app glog_app.cpp)
target_link_libraries(glog_app PRIVATE glog::glog)
