# QuickJS with the hooks of src/engine/hooks.txt, and the header of its insides. Sets `engine_sources`.
set(engine_folder ${CMAKE_BINARY_DIR}/engine)
set(engine_sources ${engine_folder}/quickjs.o ${engine_folder}/quickjs-insides.h)
file(MAKE_DIRECTORY ${engine_folder})
# Beside Clang, CMake would take llvm-readelf, which cannot dump debugging information.
find_program(GNU_READELF readelf REQUIRED)
add_custom_command(
  OUTPUT ${engine_sources}
  COMMAND ${NODE} ${CMAKE_SOURCE_DIR}/tools/hook-engine.mjs ${CMAKE_SOURCE_DIR}/src/engine/hooks.txt ${QUICKJS_LIBRARY}
          ${QUICKJS_INCLUDE}/quickjs.h ${CMAKE_AR} ${CMAKE_OBJCOPY} ${GNU_READELF}
  WORKING_DIRECTORY ${engine_folder}
  DEPENDS tools/hook-engine.mjs tools/describe-engine.mjs src/engine/hooks.txt ${QUICKJS_LIBRARY}
  COMMENT "Hooking the engine"
  VERBATIM)
add_custom_target(hooked_engine DEPENDS ${engine_sources})
target_include_directories(rondo_settings SYSTEM INTERFACE ${engine_folder})
