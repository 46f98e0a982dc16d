cmake_minimum_required(VERSION 3.25)
project(mailbox LANGUAGES CXX)

find_package(stressprim REQUIRED)
stressprim_add_plugin(mailbox plugin.cpp)
