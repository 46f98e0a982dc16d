# Each peer's library is also an interface target, interner_NAME_library, for the tests.
function(interner_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INCLUDES;LIBRARIES")
  add_library(interner_${name}_library INTERFACE)
  target_include_directories(interner_${name}_library SYSTEM INTERFACE ${arg_INCLUDES})
  target_link_libraries(interner_${name}_library INTERFACE ${arg_LIBRARIES})
  stressprim_add_module(interner_${name} ${name}.cpp PEER)
  target_link_libraries(interner_${name} PRIVATE interner_${name}_library)
endfunction()

find_package(TBB REQUIRED)
interner_peer(tbb LIBRARIES TBB::tbb)

find_path(LIBCUCKOO_INCLUDE_DIR libcuckoo/cuckoohash_map.hh)
if(LIBCUCKOO_INCLUDE_DIR)
  interner_peer(libcuckoo INCLUDES "${LIBCUCKOO_INCLUDE_DIR}")
endif()

# MLIR's own CMake package insists on tools that we do not need. The rest must come from the same release as its header.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
find_path(MLIR_PREFIX include/mlir/Support/StorageUniquer.h PATHS ${llvm_prefixes} /usr/local /usr)
find_library(TINFO_LIBRARY tinfo)
if(MLIR_PREFIX AND TINFO_LIBRARY AND EXISTS "${MLIR_PREFIX}/lib/libLLVMSupport.a")
  set(archives MLIRSupport LLVMSupport LLVMDemangle)
  list(TRANSFORM archives REPLACE "^.+$" "${MLIR_PREFIX}/lib/lib\\0.a")
  interner_peer(mlir INCLUDES "${MLIR_PREFIX}/include" LIBRARIES ${archives} "${TINFO_LIBRARY}")
endif()
