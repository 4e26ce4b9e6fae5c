# rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
# It builds this checkout, or MILLRACE_GIT_URL at MILLRACE_GIT_REV if that is set.
context:
  git_url: ${{ env.get("MILLRACE_GIT_URL", default="") }}

package:
  name: millrace
  version: 0.1.0

source:
  - if: git_url == ""
    then:
      path: ..
    else:
      git: ${{ git_url }}
      rev: ${{ env.get("MILLRACE_GIT_REV", default="HEAD") }}

build:
  number: 0
  script:
    - >-
      cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_LINKER_TYPE=LLD
      -DCMAKE_C_COMPILER=x86_64-conda-linux-gnu-clang -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-clang++
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DBUILD_TESTING=OFF -DMILLRACE_INSTALL_DEPENDENCIES=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build
  # Its files are relative to each other already, and what built jobs carry must not be touched.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  # One environment, as in environment.yml: the compiler must be the one whose bitcode this LLVM reads.
  host:
    - clangxx 22.*
    - lld 22.*
    - llvmdev 22.*
    - llvm-tools 22.*
    - sysroot_linux-64 2.28.*
    - cmake 4.*
    - ninja
    - patchelf
    - python 3.12.*
    - libxml2-devel
    - zlib
    - zstd
    - zstd-static
    - antlr 4.13.1.*
    - antlr-cpp-runtime 4.13.1.*
    - libedit
    - tbb-devel 2023.*
    - cli11
    - fast_float >=8.1
    - fmt 12.*
    - isa-l
    - libarrow 25.*
    - libparquet 25.*
    - libmd
    - libmongoc
    - libutf8proc
    - pcre2-static 10.47.*
    - simdutf
    - tzdata
    - xxhash
  run:
    - __glibc >=2.28
    - lld 22.*
    - ${{ pin_compatible("libstdcxx", upper_bound=None) }}
    - ${{ pin_compatible("libgcc", upper_bound=None) }}
    - ${{ pin_compatible("isa-l") }}
    - ${{ pin_compatible("libmongoc", upper_bound="x.x") }}
    - ${{ pin_compatible("simdutf", upper_bound="x.x") }}
  ignore_run_exports:
    from_package: [antlr-cpp-runtime, clangxx, fmt, libmd, llvmdev, pcre2-static, python, xxhash]

tests:
  - script:
      - mrc --version
      - mrc run -e 'table([(n=1), (n=2)]) |> write("t.parquet")'
      - mrc build -e 'assert read("t.parquet") |> sum(n) == 3' -o job
      - ./job

about:
  summary: A compiler for a small typed MapReduce language
  license: MIT
  license_file: LICENSE
