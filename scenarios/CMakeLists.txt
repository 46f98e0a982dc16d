add_subdirectory(engine)
add_subdirectory(check)
add_subdirectory(explore)

foreach(primitive spsc_queue cache state_vector lazy_config interner)
  add_subdirectory(${primitive})
endforeach()
