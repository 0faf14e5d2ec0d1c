# The target rbbench::rbbench, for add_subdirectory, or for find_package once installed.
cmake_minimum_required(VERSION 3.14)
project(rbbench VERSION 0.1.0 DESCRIPTION "Measures a rollback game's worst case" LANGUAGES NONE)

include(CMakePackageConfigHelpers)

get_filename_component(header_folder "${CMAKE_CURRENT_SOURCE_DIR}/../../include" ABSOLUTE)
add_library(rbbench INTERFACE)
add_library(rbbench::rbbench ALIAS rbbench)
target_include_directories(rbbench INTERFACE "$<BUILD_INTERFACE:${header_folder}>" "$<INSTALL_INTERFACE:include>")

# A game that adds this folder does not install the headers with itself.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  write_basic_package_version_file(rbbench-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  configure_file(rbbench.pc.in rbbench.pc @ONLY)
  install(TARGETS rbbench EXPORT rbbench)
  install(EXPORT rbbench NAMESPACE rbbench:: FILE rbbench-config.cmake DESTINATION share/cmake/rbbench)
  install(FILES "${PROJECT_BINARY_DIR}/rbbench-config-version.cmake" DESTINATION share/cmake/rbbench)
  install(FILES "${PROJECT_BINARY_DIR}/rbbench.pc" DESTINATION share/pkgconfig)
  install(FILES "${header_folder}/rbbench.h" "${header_folder}/rbbench_recorder.h" DESTINATION include)
  install(FILES LICENSE DESTINATION share/doc/rbbench)
endif()
