find_package(doctest REQUIRED)
find_package(Python3 3.10 REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(kc_unit_tests ${unit_sources})
target_link_libraries(kc_unit_tests PRIVATE kc_driver doctest::doctest)
kc_group_by_folder(kc_unit_tests)
# It holds the body of doctest, which a second inclusion would not give.
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(kc_unit_tests PRIVATE KC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME unit COMMAND kc_unit_tests)

file(GLOB case_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true cases/*)
foreach(folder IN LISTS case_folders)
  if(IS_DIRECTORY ${folder})
    cmake_path(GET folder FILENAME name)
    add_test(NAME cases/${name}
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.py
                     $<TARGET_FILE:kc> ${folder})
  endif()
endforeach()

# Each script takes the path of kc, and drives it as a user would.
file(GLOB scripts CONFIGURE_DEPENDS scripts/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${script} $<TARGET_FILE:kc>)
endforeach()

add_subdirectory(differential)
add_subdirectory(witness)
add_subdirectory(fuzz)
