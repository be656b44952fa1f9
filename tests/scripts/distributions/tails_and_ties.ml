fn agree(found, expected) = assert_close(found / expected, 1, 1e-11)

# From SciPy's stdtr.
agree(cdf(student_t(31), -17), 1.4412322529682707e-17)
agree(cdf(student_t(100), -30), 4.190166279344164e-52)
agree(cdf(student_t(300), -35), 3.0684184637764844e-108)
# Cauchy's tail beyond x is atan(1 / x) / pi, also where the square of x overflows.
for x in [0.5, 2, 1e99, 1e101, 1e200] { agree(cdf(student_t(1), -x), atan(1 / x) / pi) }
assert_close(cdf(student_t(1), 2), 0.5 + atan(2) / pi)

# Draws of 32 bits would repeat about ten times here. By the inequality of Dvoretzky, Kiefer and
# Wolfowitz, a gap of 0.005 between the two cdfs has a chance below one in a million.
seed(1)
for a in [0.3, 1, 40] {
  let outcomes = draw(gamma(a), 300000)
  let chances = linspace(0.02, 0.98, 9)
  let shares = [mean(outcomes <= x) for x in quantile(gamma(a), chances)]
  print(len(unique(outcomes)), max(abs(shares - chances)) < 0.005)
}
