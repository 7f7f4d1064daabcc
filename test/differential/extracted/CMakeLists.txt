add_test(NAME differential/extracted
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py $<TARGET_FILE:kc> --count 16)

add_executable(kc_monitor main.cpp hosted_monitor.cpp ../monitor.cpp ../world.cpp)
target_link_libraries(kc_monitor PRIVATE kc_driver)
add_test(NAME differential/monitored
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_monitor.py $<TARGET_FILE:kc_monitor>)
