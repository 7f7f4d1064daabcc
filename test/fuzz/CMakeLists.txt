# Without KC_FUZZ the target is only compiled, so that it keeps up with the pipeline.
add_library(kc_fuzz_target OBJECT fuzz_pipeline.cpp mutator.cpp phrases.cpp)
target_link_libraries(kc_fuzz_target PUBLIC kc_driver)

if(KC_FUZZ)
  add_executable(kc_fuzz $<TARGET_OBJECTS:kc_fuzz_target>)
  target_link_libraries(kc_fuzz PRIVATE kc_driver)
  target_link_options(kc_fuzz PRIVATE -fsanitize=fuzzer)
endif()
