# `cmake --install` and CPack. The layout is fixed, since the programs and the CMake package find
# the rest relative to themselves, which is what lets a prefix move.
include(CMakePackageConfigHelpers)

write_basic_package_version_file(kcConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)

install(TARGETS kc DESTINATION bin)
install(FILES $<TARGET_FILE_DIR:kc>/kc-krml DESTINATION bin)
install(DIRECTORY ${runtime_folder} DESTINATION lib)
install(FILES cmake/kcConfig.cmake ${PROJECT_BINARY_DIR}/kcConfigVersion.cmake
        DESTINATION lib/cmake/kc)
install(FILES docs/kc.1 DESTINATION share/man/man1)
file(WRITE ${PROJECT_BINARY_DIR}/kc-krml.1 ".so man1/kc.1\n")
install(FILES ${PROJECT_BINARY_DIR}/kc-krml.1 DESTINATION share/man/man1)
install(DIRECTORY docs samples DESTINATION share/doc/kc PATTERN kc.1 EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/kc)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kc maintainers")
set(CPACK_PACKAGE_DESCRIPTION "kc reads its own contract-carrying .ir language and F*'s .krml
files, and writes readable C. kc-krml takes KaRaMeL's command line.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libz3-4)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev | libc-dev, make")
include(CPack)
