# It has no C, and names no standard.
cmake_minimum_required(VERSION 3.13)
project(uses_icc CXX)

find_package(icc 1.0 REQUIRED)
add_executable(first_program first_program.cc)
target_link_libraries(first_program icc::icc)

# The optional libraries leave an older standard as it is.
file(WRITE ${CMAKE_BINARY_DIR}/older.cc "#include <gmr.h>\nint main() { static_assert(__cplusplus < 201400, \"\"); }\n")
add_executable(older ${CMAKE_BINARY_DIR}/older.cc)
set_target_properties(older PROPERTIES CXX_STANDARD 11)
target_link_libraries(older icc::ampi icc::gmr)
