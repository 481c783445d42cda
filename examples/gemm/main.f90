! The dense products from Fortran, on any number of ranks. The columns of A are waves, which are
! orthogonal. So G = A^H A is diagonal, and A G is a multiple of A.
program gemm_fortran
  use, intrinsic :: iso_fortran_env, only: error_unit
  use cementite_gemm
  use mpi
  implicit none

  integer, parameter :: ik = c_int64_t, wp = c_double
  integer(ik), parameter :: rows = 500, n = 40  ! of each rank's stripe
  complex(wp), parameter :: zero = 0, one = 1
  complex(wp), allocatable, target :: A(:, :), AG(:, :), G(:, :)
  type(c_ptr) :: context, layout
  integer(ik) :: i, j, local_rows, local_columns
  integer :: rank, n_ranks, ierror
  real(wp) :: total, sums(2)

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, n_ranks, ierror)

  total = real(rows*n_ranks, wp)
  allocate (A(rows, n), AG(rows, n))
  do concurrent(i=1:rows, j=1:n)
    A(i, j) = exp(cmplx(0, 2*acos(-1.0_wp)*j*(rank*rows + i)/total, wp))
  end do

  call check(cementite_context_create(context, CEMENTITE_HOST))
  call check(cementite_context_set(context, CEMENTITE_PATH, int(CEMENTITE_PATH_RING, ik)))
  call check(cementite_distribution_create_block_cyclic( &
             layout, MPI_COMM_WORLD, 'C', 1, n_ranks, 8_ik, 8_ik))
  call check(cementite_distribution_local_size(layout, n, n, local_rows, local_columns))
  allocate (G(local_rows, max(local_columns, 1_ik)))

  call check(cementite_pzgemm_ssb(n, n, rows, CEMENTITE_OP_CONJUGATE_TRANSPOSE, one, &
                                  c_loc(A), rows, c_loc(A), rows, zero, c_loc(G), local_rows, &
                                  0_ik, 0_ik, layout, context))
  call check(cementite_pzgemm_sbs(rows, n, n, one/total, c_loc(A), rows, c_loc(G), local_rows, &
                                  0_ik, 0_ik, layout, zero, c_loc(AG), rows, context))

  sums = [sum(abs(AG)**2), sum(abs(AG - A))]/(total*n)
  call MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (rank == 0) print '(a, f14.12, /, a, es7.1)', 'mean_square = ', sums(1), 'error = ', sums(2)

  call check(cementite_distribution_destroy(layout))
  call check(cementite_context_destroy(context))
  call MPI_Finalize(ierror)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status

    if (status == CEMENTITE_SUCCESS) return
    write (error_unit, '(2a)') 'error: ', cementite_last_error()
    call MPI_Abort(MPI_COMM_WORLD, 1, ierror)
  end subroutine
end program
