! Adds the numbers from 1 to 100.
program count
  integer :: i, total
  total = 0
  !$omp parallel do reduction(+:total)
  do i = 1, 100
    total = total + i
  end do
  print '(a, i0)', 'total ', total
end program
