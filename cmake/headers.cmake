# Links under <build>/include/stressprim/ make includes read the same inside and outside the repository.
set(STRESSPRIM_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${STRESSPRIM_INCLUDE_DIR}/stressprim")
foreach(layer core results scenarios cli)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${layer}" "${STRESSPRIM_INCLUDE_DIR}/stressprim/${layer}" SYMBOLIC)
endforeach()

# Gives an interface target the headers that are installed with it. Paths are relative to the repository.
function(stressprim_install_headers target)
  list(TRANSFORM ARGN PREPEND "${STRESSPRIM_INCLUDE_DIR}/stressprim/" OUTPUT_VARIABLE headers)
  target_sources(${target} INTERFACE FILE_SET HEADERS BASE_DIRS "${STRESSPRIM_INCLUDE_DIR}" FILES ${headers})
endfunction()
