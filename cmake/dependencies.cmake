# The libraries that kc is built on.
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(Z3_HEADERS z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

# Of several versions of LLVM, the system's default is taken, unless LLVM_DIR names another.
execute_process(COMMAND llvm-config --cmakedir OUTPUT_VARIABLE default_llvm
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(LLVM REQUIRED CONFIG HINTS ${default_llvm})
if(LLVM_VERSION_MAJOR LESS 14)
  message(FATAL_ERROR "kc needs LLVM 14 or later, and found ${LLVM_PACKAGE_VERSION}; set LLVM_DIR")
endif()
