# At the ends of their ranges the distribution functions take their limits, and stay chances.
print(cdf(student_t(1e200), [-inf, -1e20, 0, 1e20, inf]), cdf(student_t(3), [-inf, inf]))
print(cdf(poisson(inf), [0, 1e9]))
for (a, b) in [(1e-20, 0.5), (0.5, 1e-20)] {
  let chances = cdf(beta(a, b), [1e-6, 0.3, 0.9])
  assert(all(0 <= chances <= 1))
}
