# What find_package(kc) gives: the programs kc::kc and kc::kc-krml, and
#
#   kc_add_library(<name> [STATIC | SHARED | OBJECT] <file>... [OPTIONS <kc option>...])
#
# which makes a library of .ir, .krml and C files, with the generated headers on its include path.

get_filename_component(_kc_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
foreach(_kc_program kc kc-krml)
  if(NOT TARGET kc::${_kc_program})
    add_executable(kc::${_kc_program} IMPORTED)
    set_target_properties(kc::${_kc_program} PROPERTIES
                          IMPORTED_LOCATION "${_kc_prefix}/bin/${_kc_program}")
  endif()
endforeach()
unset(_kc_program)
unset(_kc_prefix)

# The input decides which C files there are, and CMake must know them before the build. So kc runs
# while CMake configures, and CMake configures again when an input changes. Files that come out the
# same keep their timestamps, so only what changed is compiled.
function(kc_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS")
  set(inputs "")
  set(rest "")
  foreach(word IN LISTS arg_UNPARSED_ARGUMENTS)
    if(word MATCHES "\\.(ir|krml|json)$")
      get_filename_component(word "${word}" ABSOLUTE)
      list(APPEND inputs "${word}")
    else()
      list(APPEND rest "${word}")
    endif()
  endforeach()

  get_target_property(program kc::kc IMPORTED_LOCATION)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kc")
  execute_process(
    COMMAND "${program}" --emit-c ${inputs} ${arg_OPTIONS} -o "${folder}" --list-outputs
            --depfile "${folder}.d" --depfile-target all
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    OUTPUT_VARIABLE printed
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "kc could not compile the library ${name}")
  endif()
  _kc_watch_inputs("${folder}.d")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}")

  # The verdicts of --verify are among the lines.
  string(REPLACE "\n" ";" lines "${printed}")
  file(GLOB_RECURSE present "${folder}/*")
  set(outputs "")
  foreach(path IN LISTS present)
    if(path IN_LIST lines)
      list(APPEND outputs "${path}")
    else()
      file(REMOVE "${path}")
    endif()
  endforeach()

  if(NOT "${rest};${outputs}" MATCHES "\\.(c|cc|cpp|S)(;|$)")
    add_library(${name} INTERFACE)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  else()
    add_library(${name} ${rest} ${outputs})
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  endif()
endfunction()

# Each input has an empty rule of its own in the depfile, response files and banners included.
function(_kc_watch_inputs depfile)
  file(STRINGS "${depfile}" rules REGEX ":$" ENCODING UTF-8)
  foreach(rule IN LISTS rules)
    string(REGEX REPLACE ":$" "" path "${rule}")
    string(REGEX REPLACE "[\\$](.)" "\\1" path "${path}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
endfunction()
