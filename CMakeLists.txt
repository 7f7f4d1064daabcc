cmake_minimum_required(VERSION 3.20)
project(kc VERSION 0.1.0 DESCRIPTION "Compiles verified programs to C with const and restrict"
        LANGUAGES C CXX)

option(KC_WERROR "Treat warnings as errors" OFF)
option(KC_TESTS "Build the tests" ON)
option(KC_FUZZ "Build the libFuzzer target, with assertions throughout; needs clang" OFF)
option(KC_FUZZ_SANITIZERS "With KC_FUZZ, add the sanitizers, which slow it several times" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KC_WERROR}>:-Werror>)

if(KC_FUZZ)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>
                      -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  if(KC_FUZZ_SANITIZERS)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined>
                        -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
  endif()
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()

include(cmake/dependencies.cmake)

# Parsing headers is most of what a compiler does with a small file, so each folder is one unit.
# A compiler cache does better with a unit for each file.
if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_UNITY_BUILD ON)
endif()
# g++ takes the files of such a unit for headers, and the unions in LLVM's maps for uninitialised.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage;-Wno-maybe-uninitialized>")

function(kc_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
# Boost.Spirit makes the grammar the slowest file by far.
set_source_files_properties(ast/ir/grammar.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A folder is a library that may use only the ones listed with it.
function(kc_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(kc_${folder} STATIC ${sources})
  target_link_libraries(kc_${folder} PUBLIC ${ARGN})
  kc_group_by_folder(kc_${folder})
endfunction()

include(cmake/runtime.cmake)

# LLVM Support is linked statically: loading the shared library takes longer than a small run.
kc_layer(ast LLVMSupport fmt::fmt Boost::headers simdjson::simdjson Threads::Threads)
target_include_directories(kc_ast PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(kc_ast SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
kc_layer(passes kc_ast)
kc_layer(codegen kc_passes kc_runtime)
# Z3 is loaded at the first question, so that other runs do not pay for it.
kc_layer(verify kc_passes ${CMAKE_DL_LIBS})
file(REAL_PATH ${Z3_LIBRARY} z3_file)
set_source_files_properties(verify/solver/z3_library.cpp PROPERTIES
                            COMPILE_DEFINITIONS KC_Z3_LIBRARY="${z3_file}")
target_include_directories(kc_verify SYSTEM PRIVATE ${Z3_HEADERS})
kc_layer(driver kc_codegen kc_verify nlohmann_json::nlohmann_json)
target_compile_definitions(kc_driver PRIVATE KC_VERSION="${PROJECT_VERSION}")

if(KC_FUZZ)
  # Tracing comparisons helps only in the readers, and takes a quarter of the time.
  foreach(layer passes codegen verify driver)
    target_compile_options(kc_${layer} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()
endif()

add_executable(kc driver/main.cpp)
target_link_libraries(kc PRIVATE kc_driver)
add_dependencies(kc kc_runtime_folder)
add_custom_command(TARGET kc POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink kc $<TARGET_FILE_DIR:kc>/kc-krml)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Each shared library and each relocation is paid for at every start.
  target_link_options(kc PRIVATE LINKER:--as-needed LINKER:--gc-sections -no-pie)
endif()

include(cmake/install.cmake)

if(KC_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
