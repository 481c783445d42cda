! The dense products for Fortran: the functions of cementite/gemm.h. Compile this file with your
! program. Arrays and handles are c_ptr, offsets count from 0, and a communicator is MPI's integer.
module cementite_gemm
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: CEMENTITE_SUCCESS = 0, CEMENTITE_INVALID_PARAMETER, CEMENTITE_INVALID_POINTER, &
      CEMENTITE_INVALID_HANDLE, CEMENTITE_MPI_ERROR, CEMENTITE_ALLOCATION_ERROR, &
      CEMENTITE_GPU_ERROR, CEMENTITE_NO_GPU_SUPPORT, CEMENTITE_UNKNOWN_ERROR
    enumerator :: CEMENTITE_HOST = 0, CEMENTITE_GPU
    enumerator :: CEMENTITE_OP_NONE = 0, CEMENTITE_OP_TRANSPOSE, CEMENTITE_OP_CONJUGATE_TRANSPOSE
    enumerator :: CEMENTITE_FILL_FULL = 0, CEMENTITE_FILL_UPPER, CEMENTITE_FILL_LOWER
    enumerator :: CEMENTITE_PATH_AUTO = 0, CEMENTITE_PATH_RING, CEMENTITE_PATH_REDUCE, &
      CEMENTITE_PATH_LOCAL
    enumerator :: CEMENTITE_PATH = 0, CEMENTITE_TILE, CEMENTITE_LEAST_TILE, &
      CEMENTITE_STAGING_BYTES, CEMENTITE_LEAST_GPU_FLOPS, CEMENTITE_PROCESSOR, &
      CEMENTITE_LAST_PATH, CEMENTITE_HOST_BYTES, CEMENTITE_DEVICE_BYTES
    enumerator :: CEMENTITE_ROW_BLOCK = 100, CEMENTITE_COLUMN_BLOCK, CEMENTITE_GRID_ROWS, &
      CEMENTITE_GRID_COLUMNS, CEMENTITE_IS_MIRROR
  end enum

  interface
    integer(c_int) function cementite_context_create(context, processor) bind(c)
      import
      type(c_ptr), intent(out) :: context
      integer(c_int), value :: processor
    end function

    integer(c_int) function cementite_context_destroy(context) bind(c)
      import
      type(c_ptr), intent(inout) :: context
    end function

    integer(c_int) function cementite_context_get(context, key, value) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int), value :: key
      integer(c_int64_t), intent(out) :: value
    end function

    integer(c_int) function cementite_context_set(context, key, value) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int), value :: key
      integer(c_int64_t), value :: value
    end function

    integer(c_int) function cementite_distribution_create_mirror(distribution, comm) &
        bind(c, name="cementite_fortran_create_mirror")
      import
      type(c_ptr), intent(out) :: distribution
      integer(c_int), value :: comm
    end function

    integer(c_int) function cementite_distribution_create_block_cyclic( &
        distribution, comm, order, grid_rows, grid_columns, row_block, column_block) &
        bind(c, name="cementite_fortran_create_block_cyclic")
      import
      type(c_ptr), intent(out) :: distribution
      integer(c_int), value :: comm, grid_rows, grid_columns
      character(kind=c_char), value :: order
      integer(c_int64_t), value :: row_block, column_block
    end function

    integer(c_int) function cementite_distribution_create_mapped( &
        distribution, comm, mapping, grid_rows, grid_columns, row_block, column_block) &
        bind(c, name="cementite_fortran_create_mapped")
      import
      type(c_ptr), intent(out) :: distribution
      integer(c_int), value :: comm, grid_rows, grid_columns
      integer(c_int), intent(in) :: mapping(*)
      integer(c_int64_t), value :: row_block, column_block
    end function

    integer(c_int) function cementite_distribution_destroy(distribution) bind(c)
      import
      type(c_ptr), intent(inout) :: distribution
    end function

    integer(c_int) function cementite_distribution_get(distribution, key, value) bind(c)
      import
      type(c_ptr), value :: distribution
      integer(c_int), value :: key
      integer(c_int64_t), intent(out) :: value
    end function

    integer(c_int) function cementite_distribution_set(distribution, key, value) bind(c)
      import
      type(c_ptr), value :: distribution
      integer(c_int), value :: key
      integer(c_int64_t), value :: value
    end function

    integer(c_int) function cementite_distribution_local_size( &
        distribution, rows, columns, local_rows, local_columns) bind(c)
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: rows, columns
      integer(c_int64_t), intent(out) :: local_rows, local_columns
    end function

    integer(c_int) function cementite_sgemm( &
        op_a, op_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, context) bind(c)
      import
      integer(c_int), value :: op_a, op_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      real(c_float), value :: alpha, beta
      type(c_ptr), value :: A, B, C, context
    end function

    integer(c_int) function cementite_dgemm( &
        op_a, op_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, context) bind(c)
      import
      integer(c_int), value :: op_a, op_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      real(c_double), value :: alpha, beta
      type(c_ptr), value :: A, B, C, context
    end function

    integer(c_int) function cementite_cgemm( &
        op_a, op_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, context) bind(c)
      import
      integer(c_int), value :: op_a, op_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      complex(c_float_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, context
    end function

    integer(c_int) function cementite_zgemm( &
        op_a, op_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, context) bind(c)
      import
      integer(c_int), value :: op_a, op_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      complex(c_double_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, context
    end function

    integer(c_int) function cementite_psgemm_ssb( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        distribution, context) bind(c)
      import
      integer(c_int), value :: op_a
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      real(c_float), value :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pdgemm_ssb( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        distribution, context) bind(c)
      import
      integer(c_int), value :: op_a
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      real(c_double), value :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pcgemm_ssb( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        distribution, context) bind(c)
      import
      integer(c_int), value :: op_a
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      complex(c_float_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pzgemm_ssb( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        distribution, context) bind(c)
      import
      integer(c_int), value :: op_a
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      complex(c_double_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_psgemm_ssbtr( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        fill, distribution, context) bind(c)
      import
      integer(c_int), value :: op_a, fill
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      real(c_float), value :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pdgemm_ssbtr( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        fill, distribution, context) bind(c)
      import
      integer(c_int), value :: op_a, fill
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      real(c_double), value :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pcgemm_ssbtr( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        fill, distribution, context) bind(c)
      import
      integer(c_int), value :: op_a, fill
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      complex(c_float_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_pzgemm_ssbtr( &
        m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset, &
        fill, distribution, context) bind(c)
      import
      integer(c_int), value :: op_a, fill
      integer(c_int64_t), value :: m, n, k_local, lda, ldb, ldc, row_offset, column_offset
      complex(c_double_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C, distribution, context
    end function

    integer(c_int) function cementite_psgemm_sbs( &
        m_local, n, k, alpha, A, lda, B, ldb, row_offset, column_offset, distribution, beta, C, &
        ldc, context) bind(c)
      import
      integer(c_int64_t), value :: m_local, n, k, lda, ldb, row_offset, column_offset, ldc
      real(c_float), value :: alpha, beta
      type(c_ptr), value :: A, B, distribution, C, context
    end function

    integer(c_int) function cementite_pdgemm_sbs( &
        m_local, n, k, alpha, A, lda, B, ldb, row_offset, column_offset, distribution, beta, C, &
        ldc, context) bind(c)
      import
      integer(c_int64_t), value :: m_local, n, k, lda, ldb, row_offset, column_offset, ldc
      real(c_double), value :: alpha, beta
      type(c_ptr), value :: A, B, distribution, C, context
    end function

    integer(c_int) function cementite_pcgemm_sbs( &
        m_local, n, k, alpha, A, lda, B, ldb, row_offset, column_offset, distribution, beta, C, &
        ldc, context) bind(c)
      import
      integer(c_int64_t), value :: m_local, n, k, lda, ldb, row_offset, column_offset, ldc
      complex(c_float_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, distribution, C, context
    end function

    integer(c_int) function cementite_pzgemm_sbs( &
        m_local, n, k, alpha, A, lda, B, ldb, row_offset, column_offset, distribution, beta, C, &
        ldc, context) bind(c)
      import
      integer(c_int64_t), value :: m_local, n, k, lda, ldb, row_offset, column_offset, ldc
      complex(c_double_complex), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, distribution, C, context
    end function
  end interface

contains

  ! Returns the message of this thread's last failed call.
  function cementite_last_error() result(message)
    interface
      type(c_ptr) function last_error() bind(c, name="cementite_last_error")
        import
      end function
      integer(c_size_t) function length_of(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
      end function
    end interface
    character(len=:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(last_error(), letters, [length_of(last_error())])
    allocate (character(len=size(letters)) :: message)
    message = transfer(letters, message)
  end function
end module
