# librondo, and what `make install` puts in place. Every path in the result is relative, so it can be moved.
include(CMakePackageConfigHelpers)

# The linker takes from rondo_core whatever these need.
add_library(rondo_shared SHARED EXCLUDE_FROM_ALL src/runtime/embedding.c src/runtime/calls.c)
target_link_libraries(rondo_shared PRIVATE rondo_core)
set(generated ${CMAKE_BINARY_DIR}/install)
file(CONFIGURE OUTPUT ${generated}/exports.map CONTENT "{ global: rondo_*; local: *; };\n")
target_link_options(rondo_shared PRIVATE LINKER:--version-script=${generated}/exports.map)
set_target_properties(rondo_shared PROPERTIES OUTPUT_NAME rondo EXPORT_NAME rondo VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})

# An installed file finds its libraries in lib/rondo. Left to itself, CMake would make room for that path by padding the
# built file's with empty entries, which mean the current folder. So build with both paths, and drop the first later.
get_filename_component(dependency_folder ${UV_LIBRARY} DIRECTORY)
set(installed_rpath "$ORIGIN/../lib/rondo")
set_target_properties(rondo rondo_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "${dependency_folder};${installed_rpath}")
function(install_rpath file component)
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\" NEW_RPATH [[${installed_rpath}]])"
          COMPONENT ${component})
endfunction()

add_custom_command(
  OUTPUT ${generated}/rondo.1 ${generated}/rondo.bash ${generated}/_rondo
  COMMAND ${NODE} ${CMAKE_SOURCE_DIR}/tools/describe-command.mjs $<TARGET_FILE:rondo> ${generated}
  DEPENDS rondo tools/describe-command.mjs
  COMMENT "Writing the manual page and the completions"
  VERBATIM)
add_custom_target(installable DEPENDS rondo rondo_shared ${generated}/rondo.1)

# The component `program` is all that the command needs. `development` is for embedders.
install(TARGETS rondo DESTINATION bin COMPONENT program)
install_rpath(bin/rondo program)
install(FILES ${generated}/rondo.1 DESTINATION share/man/man1 COMPONENT program)
install(FILES ${generated}/rondo.bash DESTINATION share/bash-completion/completions RENAME rondo COMPONENT program)
install(FILES ${generated}/_rondo DESTINATION share/zsh/site-functions COMPONENT program)
install(FILES LICENSE DESTINATION share/doc/rondo COMPONENT program)

# src/base/dynamic.h loads these by name, so no linker knows of them.
foreach(name curl ssl crypto z brotlienc brotlidec zstd icui18n)
  find_library(LOADED_${name} ${name} REQUIRED)
  list(APPEND loaded_libraries ${LOADED_${name}})
endforeach()
install(CODE "set(libraries [[${UV_LIBRARY};${MIMALLOC_LIBRARY};${loaded_libraries}]])
              set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])" COMPONENT program)
install(SCRIPT cmake/InstallLibraries.cmake COMPONENT program)

install(TARGETS rondo_shared EXPORT rondo DESTINATION lib COMPONENT development INCLUDES DESTINATION include)
install_rpath(lib/librondo.so.${PROJECT_VERSION} development)
install(FILES include/rondo.h DESTINATION include COMPONENT development)
install(EXPORT rondo NAMESPACE rondo:: FILE rondoConfig.cmake DESTINATION lib/cmake/rondo COMPONENT development)
write_basic_package_version_file(${generated}/rondoConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/rondoConfigVersion.cmake DESTINATION lib/cmake/rondo COMPONENT development)
configure_file(cmake/rondo.pc.in ${generated}/rondo.pc @ONLY)
install(FILES ${generated}/rondo.pc DESTINATION lib/pkgconfig COMPONENT development)

foreach(folder bench examples)
  add_executable(${folder}-embed EXCLUDE_FROM_ALL ${folder}/embed.c)
  target_include_directories(${folder}-embed PRIVATE include)
  target_link_libraries(${folder}-embed PRIVATE rondo_shared Threads::Threads)
endforeach()
