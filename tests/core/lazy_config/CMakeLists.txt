stressprim_unit_test(lazy_config_core_test SOURCES lazy_config_test.cpp concurrency_test.cpp
                     LIBRARIES nlohmann_json::nlohmann_json stressprim_test_support)

find_package(Protobuf QUIET)
if(Protobuf_FOUND AND Protobuf_PROTOC_EXECUTABLE)
  protobuf_generate_cpp(proto_sources proto_headers test_config.proto)
  stressprim_unit_test(lazy_config_protobuf_test SOURCES protobuf_test.cpp ${proto_sources}
                       LIBRARIES nlohmann_json::nlohmann_json protobuf::libprotobuf)
  target_include_directories(lazy_config_protobuf_test SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endif()
