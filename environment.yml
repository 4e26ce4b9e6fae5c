name: millrace
channels:
  - conda-forge
dependencies:
  # Toolchain
  - clangxx 22.*
  - clang-tools 22.*
  - libclang13 22.*  # Without this, clang-tools brings a second LLVM.
  - lld 22.*
  - llvmdev 22.*
  - llvm-tools 22.*
  - sysroot_linux-64 2.28.*
  - cmake 4.*
  - ninja
  - ccache
  - patchelf
  # LLVM's own dependencies
  - libxml2-devel
  - zlib
  - zstd
  - zstd-static
  # The parser's generator and its runtime must match.
  - antlr 4.13.1.*
  - antlr-cpp-runtime 4.13.1.*
  # The prompt
  - libedit
  # Runtime
  - tbb-devel 2023.*
  - cli11
  - fast_float >=8.1
  - fmt 12.*  # Its Dragonbox, which writes floats, is outside its stable interface.
  - isa-l
  - libarrow 25.*
  - libparquet 25.*
  - libmd
  - libmongoc
  - libutf8proc
  - pcre2-static 10.47.*  # Faults of its optimiser are steered round in runtime/text.
  - simdutf
  - tzdata  # Built into the runtime.
  - xxhash
  # Tests and linters
  - duckdb-cli 1.5.*  # The reference for the table steps.
  - gtest 1.17.*
  - gmock 1.17.*
  - python 3.12.*
  - ruff 0.16.*
  - mypy 1.20.*
