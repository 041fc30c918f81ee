cmake_minimum_required(VERSION 3.19)
project(uses_icc C)

foreach(version 0.9 1.999 2 0.1...<1)
  find_package(icc ${version} QUIET)
  if(icc_FOUND)
    message(FATAL_ERROR "iCC ${icc_VERSION} answered a request for ${version}")
  endif()
endforeach()
find_package(icc 0.1...2 REQUIRED)
find_package(icc 1.0 REQUIRED)
find_package(MPI REQUIRED)
add_link_options(LINKER:--as-needed)

add_executable(row_sums row_sums.c)
target_link_libraries(row_sums icc::icc)

add_executable(tangent tangent.c)
target_link_libraries(tangent icc::ampi)

add_executable(counter counter.c)
target_link_libraries(counter icc::gmr)

add_executable(direct main.c sum.c)
target_link_libraries(direct icc::mpi)

# The worst case: the host is named first, and only a library calls it.
add_library(sum SHARED sum.c)
target_link_libraries(sum MPI::MPI_C)
add_executable(indirect main.c)
target_link_libraries(indirect MPI::MPI_C sum icc::mpi)
