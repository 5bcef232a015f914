project('hello', 'c', 'cpp', 'fortran')

foreach language, source : {'c': 'hello.c', 'cpp': 'hello.cpp', 'fortran': 'hello.f90'}
    mpi = dependency('mpi', language: language)
    executable('hello_' + language, source, dependencies: mpi, install: true)

    # Meson's versions differ in which of these they ask first.
    foreach method : ['pkg-config', 'config-tool']
        assert(dependency('mpi', language: language, method: method).version() == mpi.version())
    endforeach
endforeach
