# `cmake --install` and find_package(stressprim). Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/stressprim")
install(TARGETS stressprim_core EXPORT stressprim FILE_SET HEADERS)
if(STRESSPRIM_HARNESS)
  install(TARGETS stressprim_plugin EXPORT stressprim FILE_SET HEADERS)
  install(TARGETS stressprim EXPORT stressprim RUNTIME DESTINATION bin)
  install(FILES cmake/stressprim_contention.cmake cmake/stressprim_instrument.cmake cmake/stressprim_plugin.cmake
                cmake/stressprim_test.cmake cmake/stressprim_twin.cmake DESTINATION "${package_dir}")
  install(PROGRAMS scripts/plot.py DESTINATION bin RENAME stressprim-plot)
  install(DIRECTORY scripts/stressprim_plot DESTINATION share/stressprim FILES_MATCHING PATTERN *.py)
  install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME stressprim)
endif()
install(EXPORT stressprim NAMESPACE stressprim:: FILE stressprim-targets.cmake DESTINATION "${package_dir}")

write_basic_package_version_file(stressprim-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/stressprim-config.cmake "${PROJECT_BINARY_DIR}/stressprim-config-version.cmake"
        DESTINATION "${package_dir}")
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# `cpack` in the build folder makes a Debian package, which depends on the libraries of the peers that were built.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The stressprim maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libexpected-dev, nlohmann-json3-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-matplotlib, cmake, g++")
include(CPack)
