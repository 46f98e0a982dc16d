find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

add_library(stressprim_engine STATIC
  catalog.cpp clock.cpp inputs.cpp machine.cpp memory_file.cpp modules.cpp pass.cpp plan.cpp quantities.cpp
  round_trip.cpp selection.cpp suggest.cpp tbb_threads.cpp window.cpp worker_meter.cpp workers.cpp
  clean_part.cpp disturbances.cpp latency_sieve.cpp loss_gauge.cpp pass_audit.cpp piece_log.cpp retake.cpp
  scheduling.cpp spans.cpp)
target_link_libraries(stressprim_engine
  PUBLIC stressprim::plugin stressprim_results
  PRIVATE TBB::tbb PkgConfig::hwloc fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(stressprim_engine PRIVATE STRESSPRIM_MODULE_DIR="${STRESSPRIM_MODULE_DIR}")
# A source with flags of its own is also left out of unity builds.
set_source_files_properties(tbb_threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

find_package(BZip2 REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET zlib liblzma libzstd)
target_sources(stressprim_engine PRIVATE decompress.cpp input_source.cpp)
target_link_libraries(stressprim_engine PRIVATE BZip2::BZip2 PkgConfig::compression)
