find_package(CLI11 REQUIRED)
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp text/*.cpp)
add_executable(stressprim main.cpp ${sources})
target_link_libraries(stressprim PRIVATE stressprim_runner benchmark::benchmark CLI11::CLI11)
stressprim_cold(stressprim)
