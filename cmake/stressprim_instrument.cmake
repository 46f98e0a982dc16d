include_guard(GLOBAL)

# stressprim_instrument(TARGET...)
#
# Builds programs and libraries, of C or C++, for `stressprim explore -- PROGRAM` and `contention`. They still run by
# themselves, under ThreadSanitizer.
function(stressprim_instrument)
  get_target_property(headers stressprim::plugin INTERFACE_INCLUDE_DIRECTORIES)
  foreach(target IN LISTS ARGV)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "stressprim_instrument takes targets, and there is none named ${target}")
    endif()
    target_include_directories(${target} SYSTEM PRIVATE ${headers})
    # The symbol tells the explorer that the code could not see the sanitizer.
    target_link_options(${target} PUBLIC -fsanitize=thread LINKER:--defsym=stressprim_hides_the_sanitizer=0)
    foreach(language C CXX)
      _stressprim_instrument_flags("${CMAKE_${language}_COMPILER_ID}" flags)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:-DSTRESSPRIM_EXPLORE;${flags};-g;-fno-builtin>")
      if(CMAKE_${language}_COMPILER_ID STREQUAL Clang)
        execute_process(COMMAND "${CMAKE_${language}_COMPILER}" -print-runtime-dir
                        OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
        target_link_options(${target} PUBLIC "$<$<LINK_LANGUAGE:${language}>:-shared-libsan;LINKER:-rpath,${folder}>")
      endif()
    endforeach()
  endforeach()
endfunction()

function(_stressprim_instrument_flags compiler_id compile_flags)
  # The explorer sees a copy only if it stays a call, and tells instrumented code by the flags in its debug information.
  set(flags -fsanitize=thread -O1 -g1 -grecord-gcc-switches -U_FORTIFY_SOURCE -fno-lto
            -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -fno-builtin-memcmp
            --include=stressprim/scenarios/explore/detail/twin_prelude.hpp)
  if(compiler_id STREQUAL GNU)
    list(APPEND flags -Wno-tsan -fno-gnu-unique)
  else()
    list(APPEND flags -gdwarf-aranges)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      list(APPEND flags -mcx16)  # or Clang leaves 16-byte atomics to libatomic, where they cannot be seen
    endif()
  endif()
  set(${compile_flags} ${flags} PARENT_SCOPE)
endfunction()
