# What stress and explore share.
add_library(stressprim_check STATIC linearizability.cpp programs.cpp search.cpp text.cpp)
target_link_libraries(stressprim_check PUBLIC stressprim::plugin PRIVATE fmt::fmt)
