# The least objectives and the counts of zeros are from an active-set method in exact fractions.
fn check(first, degree, l1, least, zeros) {
  let xs = vector(first..first + 100)
  let h = erm(Polynomial(degree), squared, examples(xs, sin(xs / 12)), l1 = l1)
  assert_close(h.fit.objective / least, 1, 1e-6)
  print(sum(h.w == 0) == zeros, h.fit.converged)
}
check(1900, 5, 1e-06, 0.027510904389445954, 1)
check(1900, 6, 0.01, 0.04560171199252026, 2)
check(0, 12, 0.01, 0.0005585734751100563, 2)
check(300, 7, 1e-06, 0.0013489949895790449, 1)
