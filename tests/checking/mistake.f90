! Integers that are received as reals, from a section with gaps.
program mistake
    use mpi_f08
    implicit none
    integer :: rank, numbers(4) = 0
    real :: reals(2)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (rank == 0) call MPI_Send(numbers(1:4:2), 2, MPI_INTEGER, 1, 1, MPI_COMM_WORLD)
    if (rank == 1) call MPI_Recv(reals, 2, MPI_REAL, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Finalize()
end program
