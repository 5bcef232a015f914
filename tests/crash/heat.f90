! A Fortran program that fails as it is told: heat null|bad_rank.
module steps
    use mpi
    implicit none
contains
    subroutine exchange()
        integer :: error
        call MPI_Send(1, 1, MPI_INTEGER, 99, 0, MPI_COMM_WORLD, error) ! at:exchange
    end subroutine
end module

program heat
    use steps
    implicit none
    integer :: error
    integer, pointer :: nowhere => null()
    character(16) :: deed
    call get_command_argument(1, deed)
    call MPI_Init(error)
    if (deed == 'null') nowhere = 1 ! at:null
    call exchange()
    call MPI_Finalize(error)
end program
