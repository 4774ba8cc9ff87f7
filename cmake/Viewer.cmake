# The trace page and the pages of `rondo play`, bundled and embedded in the program.
file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS viewer/* examples/lessons/*)
set(viewer_source ${CMAKE_BINARY_DIR}/viewer.c)
set(play_source ${CMAKE_BINARY_DIR}/play.c)
add_custom_command(
  OUTPUT ${viewer_source} ${play_source}
  COMMAND ${NODE} ${CMAKE_SOURCE_DIR}/viewer/build.mjs ${viewer_source} ${play_source}
  DEPENDS ${viewer_files} package-lock.json
  COMMENT "Bundling the pages"
  VERBATIM)
target_sources(rondo_core PRIVATE ${viewer_source})
target_sources(rondo PRIVATE ${play_source})
