cmake_minimum_required(VERSION 3.16)
project(my_stack C)

find_package(Threads REQUIRED)
add_executable(my_rank rank.c)
target_include_directories(my_rank PRIVATE include)
target_link_libraries(my_rank Threads::Threads)

enable_testing()
add_test(NAME comms
  COMMAND mvn -B io.github.commskit:comms-maven-plugin:0.1.0-SNAPSHOT:verify
          "-Dcomms.command='$<TARGET_FILE:my_rank>'"
          -Dcomms.reportsDirectory=${CMAKE_BINARY_DIR}/comms-reports
          ${COMMS_OPTIONS}
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(comms PROPERTIES TIMEOUT 3600 RUN_SERIAL TRUE)
