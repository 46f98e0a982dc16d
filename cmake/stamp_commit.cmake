# Run at every build: writes OUTPUT with the commit of SOURCE, and leaves it alone if that has not changed.
cmake_minimum_required(VERSION 3.25)
set(commit "unknown")
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(described)
    set(commit "${described}")
  endif()
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define STRESSPRIM_COMMIT \"@commit@\"\n" @ONLY)
