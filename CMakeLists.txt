# For cmake-js, which supplies the CMAKE_JS_ variables: npx cmake-js rebuild
cmake_minimum_required(VERSION 3.19)
project(frame_pacer LANGUAGES CXX)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(default_back_end linux)
elseif(WIN32)
  set(default_back_end win32)
elseif(APPLE)
  set(default_back_end darwin)
else()
  set(default_back_end posix)
endif()
set(FRAME_PACER_OS ${default_back_end} CACHE STRING "linux, win32, darwin or posix")

# Reads one of the lists that this file shares with binding.gyp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/build.json)
function(read_list output name)
  file(READ native/build.json json)
  string(JSON array GET "${json}" variables ${name})
  string(REGEX MATCHALL "[A-Za-z0-9_./=]+" items "${array}")
  set(${output} ${items} PARENT_SCOPE)
endfunction()
read_list(defines addon_defines)
read_list(common_sources common_sources)
read_list(os_sources ${FRAME_PACER_OS}_sources)

# On Windows, CMAKE_JS_SRC is the delay-load hook, for a host that is not named node.exe.
add_library(frame_pacer SHARED ${common_sources} ${os_sources} ${CMAKE_JS_SRC})
set_target_properties(frame_pacer PROPERTIES PREFIX "" SUFFIX ".node" CXX_VISIBILITY_PRESET hidden)
target_compile_features(frame_pacer PRIVATE cxx_std_17)
target_compile_definitions(frame_pacer PRIVATE ${defines})
target_include_directories(frame_pacer PRIVATE ${CMAKE_JS_INC})
find_package(Threads REQUIRED)
target_link_libraries(frame_pacer PRIVATE Threads::Threads ${CMAKE_JS_LIB})

if(MSVC)
  # cmake-js passes /DELAYLOAD:NODE.EXE, and leaves the import library to be made here.
  target_link_libraries(frame_pacer PRIVATE delayimp)
  if(CMAKE_JS_NODELIB_DEF)
    execute_process(
      COMMAND ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET}
              ${CMAKE_STATIC_LINKER_FLAGS}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
elseif(APPLE)
  target_link_options(frame_pacer PRIVATE "SHELL:-undefined dynamic_lookup")
endif()
