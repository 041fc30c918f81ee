# It has no C, and names no standard.
cmake_minimum_required(VERSION 3.13)
project(uses_icc CXX)

find_package(icc 1.0 REQUIRED)
add_executable(first_program first_program.cc)
target_link_libraries(first_program icc::icc)
