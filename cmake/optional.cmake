# Parts that rest on other projects' libraries, whose next release may break them. One that does not build is left out.
include_guard(GLOBAL)

# The program reads a line for each part: its name, its version and, if it was left out, the reason, between tabs.
set(STRESSPRIM_PARTS_FILE "${PROJECT_BINARY_DIR}/${STRESSPRIM_MODULE_DIR}/optional-parts.txt")
file(WRITE "${STRESSPRIM_PARTS_FILE}" "")
install(FILES "${STRESSPRIM_PARTS_FILE}" DESTINATION "${STRESSPRIM_MODULE_DIR}")

# stressprim_optional(NAME VERSION SOURCE EXECUTABLE|STATIC_LIBRARY LIBRARY...)
#
# Sets NAME_builds to whether SOURCE compiles and, as part of an EXECUTABLE, links. Only a success is remembered. The
# libraries are imported targets.
function(stressprim_optional name version source type)
  set(reason "")
  if(NOT STRESSPRIM_BUILT_${name} STREQUAL "version ${version}")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE ${type})
    # As a twin, which has no timed loops and so compiles in a fraction of the time.
    try_compile(builds SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/${source}" SOURCE_FROM_CONTENT main.cpp "int main() {}"
                CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${STRESSPRIM_INCLUDE_DIR}" COMPILE_DEFINITIONS -DSTRESSPRIM_EXPLORE
                LINK_LIBRARIES tl::expected ${ARGN} OUTPUT_VARIABLE log NO_CACHE)
    if(builds)
      set(STRESSPRIM_BUILT_${name} "version ${version}" CACHE INTERNAL "")
    else()
      string(REGEX MATCH "[^\n\t/]*(error|undefined reference|cannot find)[^\n\t]*" reason "${log}")
      string(PREPEND reason "it does not build: ")
      message(WARNING "${name} ${version} is left out, as ${reason}")
    endif()
  endif()
  file(APPEND "${STRESSPRIM_PARTS_FILE}" "${name}\t${version}\t${reason}\n")
  string(COMPARE EQUAL "${reason}" "" builds)
  set(${name}_builds ${builds} PARENT_SCOPE)
endfunction()

# stressprim_add_peer(NAME SOURCE VERSION version [INCLUDES folder...] [LIBRARIES library...] [DEFINITIONS name...])
#
# If it builds, the module NAME and the target NAME::library, which gives a test the same library. A peer with no
# LIBRARIES is all in headers, and gets a twin.
function(stressprim_add_peer name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "VERSION" "INCLUDES;LIBRARIES;DEFINITIONS")
  if(NOT arg_VERSION)
    set(arg_VERSION unknown)
  endif()
  add_library(${name}::library INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name}::library INTERFACE ${arg_INCLUDES})
  target_link_libraries(${name}::library INTERFACE ${arg_LIBRARIES})
  target_compile_definitions(${name}::library INTERFACE ${arg_DEFINITIONS})
  stressprim_optional(${name} "${arg_VERSION}" ${source} EXECUTABLE ${name}::library ${arg_LIBRARIES})
  if(${name}_builds)
    set(twin "")
    if(arg_LIBRARIES)
      set(twin NO_TWIN)
    endif()
    stressprim_add_module(${name} ${source} PEER ${twin})
    target_link_libraries(${name} PRIVATE ${name}::library)
    # TBB's containers are in its headers, so `contention` sees all but their allocator.
    if(arg_LIBRARIES AND NOT arg_LIBRARIES STREQUAL TBB::tbb)
      set_target_properties(${name} PROPERTIES _STRESSPRIM_OPAQUE ON)
    endif()
  else()
    file(REMOVE "${PROJECT_BINARY_DIR}/${STRESSPRIM_MODULE_DIR}/peers/${name}.so")  # of an earlier build
  endif()
endfunction()

# Sets `result` to the values of the macros in `header` that match `pattern`, joined by dots.
function(stressprim_header_version result header pattern)
  file(STRINGS "${header}" lines REGEX "^#define ${pattern} +[0-9]+")
  list(TRANSFORM lines REPLACE "^#define [A-Z_]+ +([0-9]+).*" "\\1")
  list(JOIN lines . version)
  set(${result} "${version}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
endfunction()

# Sets `result` to the version of a library whose headers name none: its CMake package's, or else Debian's.
function(stressprim_package_version result package debian_package include_dir)
  find_package(${package} QUIET)
  set(version "${${package}_VERSION}")
  if(NOT version AND include_dir MATCHES "^/usr/include")
    execute_process(COMMAND dpkg-query -W -f \${source:Upstream-Version} ${debian_package} OUTPUT_VARIABLE version ERROR_QUIET)
  endif()
  string(REGEX REPLACE "\\+ds$" "" version "${version}")
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# stressprim_add_folly_peer(NAME SOURCE), if folly is there. Its own CMake package asks for more libraries than this needs,
# and names no version.
function(stressprim_add_folly_peer name source)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FOLLY QUIET libfolly)
  find_library(FOLLY_LIBRARY folly)
  find_package(glog QUIET GLOBAL)
  if(FOLLY_FOUND AND FOLLY_LIBRARY AND glog_FOUND)
    stressprim_add_peer(${name} ${source} VERSION "${FOLLY_VERSION}" INCLUDES ${FOLLY_INCLUDE_DIRS}
                        LIBRARIES "${FOLLY_LIBRARY}" glog::glog fmt::fmt)
  endif()
endfunction()

# Sets `result` to Boost's version, such as 1.74, and `include_dir` to its headers' folder. Both are empty if it is absent.
function(stressprim_find_boost result include_dir)
  find_path(BOOST_HEADERS_DIR boost/version.hpp)
  set(${result} "" PARENT_SCOPE)
  if(BOOST_HEADERS_DIR)
    stressprim_header_version(number "${BOOST_HEADERS_DIR}/boost/version.hpp" BOOST_VERSION)
    math(EXPR major "${number} / 100000")
    math(EXPR minor "${number} / 100 % 1000")
    set(${result} ${major}.${minor} PARENT_SCOPE)
    set(${include_dir} "${BOOST_HEADERS_DIR}" PARENT_SCOPE)
  endif()
endfunction()
