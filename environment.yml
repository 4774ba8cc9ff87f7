# `make` creates this under build/env.
channels:
  - conda-forge
dependencies:
  - quickjs=2025.09.13=h280c20c_1
  - libuv=1.52.1=h280c20c_1
  - mimalloc=3.4.1=h54a6638_0
  # Loaded on first use.
  - brotli=1.2.1=h505cf86_0
  - icu=78.3=py310h44b86e0_2
  - libcurl=8.23.0=ha042cf0_0
  - openssl=3.6.5=h781a0a9_0
  - zlib=1.3.2=h25fd6f3_3
  - zstd=1.5.7=hb78ec9c_7
  # To build and test.
  - cmake=4.4.4=hff7ac6b_0
  - cmocka=2.0.1=h3e8f31f_0
  - ninja=1.13.2=h171cf75_1
  - nodejs=26.10.0=ha5cdc1e_0
  - python=3.13.16=hf47f18c_102_cp313
