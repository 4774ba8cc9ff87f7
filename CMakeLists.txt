cmake_minimum_required(VERSION 3.25)
project(rondo VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(RONDO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(RONDO_WERROR "Treat warnings as errors" OFF)

include(cmake/Dependencies.cmake)

add_library(rondo_settings INTERFACE)
target_include_directories(rondo_settings INTERFACE src include)
target_compile_definitions(rondo_settings INTERFACE _GNU_SOURCE RONDO_VERSION="${PROJECT_VERSION}")
# Copying a JSValue as one vector, just after writing its halves, stalls the processor.
target_compile_options(rondo_settings INTERFACE -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                       -Wno-cast-function-type -fno-plt -fno-tree-vectorize $<$<BOOL:${RONDO_WERROR}>:-Werror>)
target_link_libraries(rondo_settings INTERFACE rondo_dependencies)
if(RONDO_SANITIZE)
  # Sanitizers watch the C library's allocator, not mimalloc.
  target_compile_definitions(rondo_settings INTERFACE RONDO_SYSTEM_MALLOC)
  target_compile_options(rondo_settings INTERFACE -fsanitize=${RONDO_SANITIZE} -fno-sanitize-recover=all
                         -fno-omit-frame-pointer)
  # A sanitizer makes each dlopen itself. Only the old kind of search path then leads to the pinned libraries.
  target_link_options(rondo_settings INTERFACE -fsanitize=${RONDO_SANITIZE} LINKER:--disable-new-dtags)
else()
  target_link_libraries(rondo_settings INTERFACE ${MIMALLOC_LIBRARY})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]+$")
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)

include(cmake/Engine.cmake)
include(cmake/Library.cmake)

add_library(rondo_core STATIC ${core_sources} ${library_source} ${engine_sources})
add_dependencies(rondo_core hooked_engine)
target_link_libraries(rondo_core PUBLIC rondo_settings)

add_executable(rondo ${cli_sources})
target_link_libraries(rondo PRIVATE rondo_core)

include(cmake/Viewer.cmake)
include(cmake/Install.cmake)
include(cmake/Tests.cmake)
