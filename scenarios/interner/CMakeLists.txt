stressprim_add_module(interner module.cpp)

if(STRESSPRIM_PEERS)
  stressprim_add_peer(interner_tbb peers/tbb.cpp VERSION ${TBB_VERSION} LIBRARIES TBB::tbb)

  find_package(libcuckoo QUIET)
  find_path(LIBCUCKOO_INCLUDE_DIR libcuckoo/cuckoohash_map.hh)
  if(LIBCUCKOO_INCLUDE_DIR)
    stressprim_add_peer(interner_libcuckoo peers/libcuckoo.cpp VERSION "${libcuckoo_VERSION}"
                        INCLUDES "${LIBCUCKOO_INCLUDE_DIR}")
  endif()

  stressprim_find_boost(version boost_dir)
  if(version VERSION_GREATER_EQUAL 1.87)
    stressprim_add_peer(interner_boost peers/boost.cpp VERSION ${version} INCLUDES "${boost_dir}")
  endif()

  # MLIR's own CMake package insists on tools that we do not need. The rest must come from its header's release.
  file(GLOB llvm_prefixes /usr/lib/llvm-*)
  find_path(MLIR_PREFIX include/mlir/Support/StorageUniquer.h PATHS ${llvm_prefixes} /usr/local /usr)
  find_library(TINFO_LIBRARY tinfo)
  set(llvm_config "${MLIR_PREFIX}/include/llvm/Config/llvm-config.h")
  if(MLIR_PREFIX AND TINFO_LIBRARY AND EXISTS "${llvm_config}")
    set(archives MLIRSupport LLVMSupport LLVMDemangle)
    list(TRANSFORM archives REPLACE "^.+$" "${MLIR_PREFIX}/lib/lib\\0.a")
    stressprim_header_version(version "${llvm_config}" "LLVM_VERSION_(MAJOR|MINOR|PATCH)")
    stressprim_add_peer(interner_mlir peers/mlir.cpp VERSION "${version}"
                        INCLUDES "${MLIR_PREFIX}/include" LIBRARIES ${archives} "${TINFO_LIBRARY}")
  endif()
endif()
