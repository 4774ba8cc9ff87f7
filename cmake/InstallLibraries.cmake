# Runs at install time. Copies `libraries`, and those that they need, to lib/rondo, unless they are the system's own.
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
set(system_folders "^/(usr/)?lib")
# That includes the C++ library, since ICU needs a newer one than many systems have.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${libraries} RESOLVED_DEPENDENCIES_VAR needed
     POST_EXCLUDE_REGEXES ${system_folders})
list(APPEND libraries ${needed})
list(FILTER libraries EXCLUDE REGEX ${system_folders})

foreach(library ${libraries})
  # npm drops links, so each is one plain file under the name that the loader asks for.
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" _ "${headers}")
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/rondo RENAME ${CMAKE_MATCH_1})
endforeach()
