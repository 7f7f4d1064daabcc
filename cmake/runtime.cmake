# The runtime, in its two forms: embedded in the program, and as the folder lib/kc that KaRaMeL's
# users reach through -locate-include and -locate-krmllib.
set(runtime_source ${PROJECT_SOURCE_DIR}/runtime)
set(runtime_folder ${PROJECT_BINARY_DIR}/lib/kc)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${runtime_source}
     runtime/prelude/* runtime/include/* runtime/lib/* runtime/make/*)
list(TRANSFORM embedded_files PREPEND ${runtime_source}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${runtime_source} "-DFILES=${embedded_files}"
          -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${embedded_paths}
  VERBATIM)
add_library(kc_runtime STATIC ${PROJECT_BINARY_DIR}/embedded.cpp)
target_include_directories(kc_runtime PUBLIC ${PROJECT_SOURCE_DIR})

set(runtime_copies "")
function(kc_copy_runtime pattern from to)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${runtime_source}/${from}
       runtime/${from}/${pattern})
  file(MAKE_DIRECTORY ${runtime_folder}/${to})
  foreach(file IN LISTS files)
    add_custom_command(
      OUTPUT ${runtime_folder}/${to}/${file}
      COMMAND ${CMAKE_COMMAND} -E copy ${runtime_source}/${from}/${file} ${runtime_folder}/${to}/${file}
      DEPENDS runtime/${from}/${file}
      VERBATIM)
    list(APPEND runtime_copies ${runtime_folder}/${to}/${file})
  endforeach()
  set(runtime_copies ${runtime_copies} PARENT_SCOPE)
endfunction()
kc_copy_runtime(*.h include include)
kc_copy_runtime(*.h lib krmllib/dist/minimal)
kc_copy_runtime(*.[ch] lib krmllib/dist/generic)
add_custom_target(kc_runtime_folder DEPENDS ${runtime_copies})

file(GLOB library_sources CONFIGURE_DEPENDS runtime/lib/*.c)
add_library(krmllib STATIC ${library_sources})
target_include_directories(krmllib PRIVATE runtime/include)
set_target_properties(krmllib PROPERTIES
  C_STANDARD 11
  UNITY_BUILD OFF
  POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY $<1:${runtime_folder}/krmllib/dist/generic>)
add_dependencies(kc_runtime_folder krmllib)
