add_executable(kc_witness main.cpp ../differential/world.cpp)
target_link_libraries(kc_witness PRIVATE kc_driver)
