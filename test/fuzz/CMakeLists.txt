add_library(kc_fuzzing OBJECT phrases.cpp pipeline.cpp)
target_link_libraries(kc_fuzzing PUBLIC kc_driver)

add_executable(kc_wander wander.cpp)
target_link_libraries(kc_wander PRIVATE kc_fuzzing)

if(KC_FUZZ)
  add_executable(kc_fuzz libfuzzer_target.cpp)
  target_link_libraries(kc_fuzz PRIVATE kc_fuzzing)
  target_link_options(kc_fuzz PRIVATE -fsanitize=fuzzer)
endif()
