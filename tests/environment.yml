# Apart from the toolchain, since the server needs other versions of some libraries.
name: servers
channels:
  - conda-forge
dependencies:
  - mongodb 7.0.*  # The builds of 8 are debug builds.
  - python 3.12.*
  - pymongo 4.*
  # A terminal, for the prompt and the progress bar.
  - pexpect
  - pyte
