# Embeds lib/ as bytecode, with the table of the bindings: each src/**/NAME_binding.c. Sets `library_source`.
file(GLOB_RECURSE library_scripts CONFIGURE_DEPENDS lib/*.ts lib/*.mjs lib/*.cjs)
set(bindings ${core_sources})
list(FILTER bindings INCLUDE REGEX "_binding\\.c$")
list(TRANSFORM bindings REPLACE "^.*/([^/]+)_binding\\.c$" "\\1")

add_executable(embed-library tools/embed-library.c src/base/bytes.c)
target_include_directories(embed-library PRIVATE src)
target_include_directories(embed-library SYSTEM PRIVATE ${QUICKJS_INCLUDE})
target_compile_definitions(embed-library PRIVATE _GNU_SOURCE)
target_link_libraries(embed-library PRIVATE ${QUICKJS_LIBRARY} Threads::Threads m)

set(library_folder ${CMAKE_BINARY_DIR}/library)
set(library_source ${library_folder}/embedded.c)
file(MAKE_DIRECTORY ${library_folder})
# The list of inputs is an input too, so that removing a module rebuilds.
file(CONFIGURE OUTPUT ${library_folder}/inputs CONTENT "${library_scripts}")
add_custom_command(
  OUTPUT ${library_source}
  COMMAND ${NODE} ${CMAKE_SOURCE_DIR}/tools/build-library.mjs ${library_folder}
  COMMAND embed-library ${library_folder}/bytecode ${library_source} ${bindings}
  WORKING_DIRECTORY ${library_folder}
  DEPENDS embed-library tools/build-library.mjs tools/lighten-script.mjs src/engine/library.c package-lock.json
          ${library_folder}/inputs ${library_scripts}
  COMMENT "Compiling the library to bytecode"
  VERBATIM)
