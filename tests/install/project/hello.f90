program hello
    use mpi_f08
    implicit none
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: library
    integer :: length, size
    call MPI_Init()
    call MPI_Get_library_version(library, length)
    call MPI_Comm_size(MPI_COMM_WORLD, size)
    call MPI_Barrier(MPI_COMM_WORLD)
    print '(a, 1x, i0)', library(1:5), size
    call MPI_Finalize()
end program
