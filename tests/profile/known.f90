! Both faces from Fortran, on 2 ranks.
program known
    use mpi_f08
    implicit none
    integer, save :: numbers(8) = 0, got(8)
    integer :: rank

    call MPI_Init()
    call shmem_init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (rank == 0) then
        call MPI_Send(numbers(1:8:2), 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
    else
        call MPI_Recv(got, 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call shmem_integer_put(got, numbers, 3, 0)
    end if
    call shmem_finalize()
    call MPI_Finalize()
end program
