# Gives the target eventloop::eventloop, to add_subdirectory() or to FetchContent with
# SOURCE_SUBDIR eventloop. The examples and the tests are built by the Makefile.
cmake_minimum_required(VERSION 3.18)
project(eventloop LANGUAGES CXX)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(eventloop STATIC ${sources})
add_library(eventloop::eventloop ALIAS eventloop)
target_compile_features(eventloop PUBLIC cxx_std_20)
target_include_directories(eventloop PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
set_target_properties(eventloop PROPERTIES POSITION_INDEPENDENT_CODE ON)
