# Another project's view of clpool. ./dev install-check builds it beside a copy of the examples.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(clpool 99 QUIET)
if(clpool_FOUND)
  message(FATAL_ERROR "clpool ${clpool_VERSION} passed for version 99")
endif()
find_package(clpool 1.0 REQUIRED COMPONENTS static)

add_executable(shared own_queue.c)
target_link_libraries(shared PRIVATE clpool::clpool)
add_executable(static own_queue.c)
target_link_libraries(static PRIVATE clpool::static)
