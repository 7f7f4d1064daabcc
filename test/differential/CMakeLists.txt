file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/differential/extracted/")
add_executable(kc_differential ${sources})
target_link_libraries(kc_differential PRIVATE kc_driver)
kc_group_by_folder(kc_differential)
target_compile_definitions(kc_differential PRIVATE KC_DIFFERENTIAL_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_test(NAME differential/evaluated COMMAND kc_differential --first 1000 --count 500)
add_test(NAME differential/compiled COMMAND kc_differential --count 56 --batch 4)
add_test(NAME differential/rounded_extent
         COMMAND kc_differential --file ${CMAKE_CURRENT_SOURCE_DIR}/rounded_extent.ir)
foreach(claim const restrict extent effects finding lifetime)
  add_test(NAME differential/notices_wrong_${claim}
           COMMAND kc_differential --count 300 --sabotage ${claim})
endforeach()
add_test(NAME differential/seeded_faults_match
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/seeded_faults.py --check)

add_subdirectory(extracted)
