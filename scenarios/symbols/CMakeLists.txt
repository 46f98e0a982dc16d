find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

add_library(stressprim_symbols STATIC debug_info.cpp field_names.cpp members.cpp symbols.cpp)
target_link_libraries(stressprim_symbols PUBLIC stressprim::plugin stressprim_results PRIVATE PkgConfig::libdw)
stressprim_cold(stressprim_symbols)
