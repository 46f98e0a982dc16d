cmake_minimum_required(VERSION 3.25)
project(stack LANGUAGES CXX)

find_package(stressprim REQUIRED)
stressprim_add_plugin(stack plugin.cpp)
