stressprim_add_module(interner module.cpp model.cpp generator.cpp)
stressprim_add_module(interner_faults faults/module.cpp)

if(STRESSPRIM_PEERS)
  add_subdirectory(peers)
endif()
