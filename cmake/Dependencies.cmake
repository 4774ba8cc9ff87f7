# `make` points CMAKE_PREFIX_PATH at the pinned environment. The same libraries from the system do as well, apart
# from QuickJS, whose insides Engine.cmake needs.
find_path(QUICKJS_INCLUDE quickjs.h PATH_SUFFIXES quickjs REQUIRED)
find_library(QUICKJS_LIBRARY quickjs PATH_SUFFIXES quickjs REQUIRED)
find_path(UV_INCLUDE uv.h REQUIRED)
find_library(UV_LIBRARY uv REQUIRED)
find_path(MIMALLOC_INCLUDE mimalloc.h REQUIRED)
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
find_program(NODE node REQUIRED)
find_package(Threads REQUIRED)

# Only their headers are used: the libraries are loaded on first use, since linking them costs more than starting.
find_path(CURL_INCLUDE curl/curl.h REQUIRED)
find_path(OPENSSL_INCLUDE openssl/evp.h REQUIRED)
find_path(ZLIB_INCLUDE zlib.h REQUIRED)
find_path(BROTLI_INCLUDE brotli/encode.h REQUIRED)
find_path(ZSTD_INCLUDE zstd.h REQUIRED)
find_path(ICU_INCLUDE unicode/udat.h REQUIRED)

add_library(rondo_dependencies INTERFACE)
target_include_directories(rondo_dependencies SYSTEM INTERFACE ${QUICKJS_INCLUDE} ${UV_INCLUDE} ${MIMALLOC_INCLUDE}
                           ${CURL_INCLUDE} ${OPENSSL_INCLUDE} ${ZLIB_INCLUDE} ${BROTLI_INCLUDE} ${ZSTD_INCLUDE} ${ICU_INCLUDE})
target_link_libraries(rondo_dependencies INTERFACE ${QUICKJS_LIBRARY} ${UV_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
