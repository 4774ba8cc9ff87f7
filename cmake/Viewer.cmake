# The trace page, bundled and embedded in the program.
file(GLOB viewer_files CONFIGURE_DEPENDS viewer/* viewer/panels/*)
set(viewer_source ${CMAKE_BINARY_DIR}/viewer.c)
add_custom_command(
  OUTPUT ${viewer_source}
  COMMAND ${NODE} ${CMAKE_SOURCE_DIR}/viewer/build.mjs ${viewer_source}
  DEPENDS ${viewer_files} package-lock.json
  COMMENT "Bundling the trace page"
  VERBATIM)
target_sources(rondo_core PRIVATE ${viewer_source})
