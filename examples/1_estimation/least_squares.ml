# Learning is estimating a function from noisy values of it.
#
# We see pairs (x, y) in which y is an unknown function of x plus noise. We choose a class of
# candidates, here the cubics, and take the one whose squared errors on the sample are least. A
# polynomial is linear in its coefficients, so these solve the normal equations A'A w = A'y, where
# each row of A holds the powers of one x.

hypothesis Cubics : real -> real {
  param w in real^4
  fn predict(x) = w[1] + w[2] * x + w[3] * x^2 + w[4] * x^3
}

let truth = member(Cubics, w = [0.5, -1.5, 0, 2])
let noise = 0.2

distribution Measurements {
  x ~ uniform(-1, 1)
  y ~ normal(truth(x), noise)
  (x, y)
}

let S = sample(Measurements, 30)
let h = erm(Cubics, squared, S)
let later = erm(Cubics, squared, sample(Measurements, 30_000))

print("The more examples, the nearer least squares comes to the true coefficients.")
print(table([
  {"power of x": j, "true": truth.w[j + 1], "from 30": h.w[j + 1], "from 30,000": later.w[j + 1]}
  for j in 0..3
], digits = 3))
plot(S, truth, h, names = ["examples", "truth", "least squares"], title = "A cubic from 30 noisy values")

let A = [[x^j for j in 0..3] for x in S.x]
assert_close(h.w, solve(transpose(A) @ A, transpose(A) @ S.y))
assert(risk(h, squared, S) <= risk(truth, squared, S), "no cubic fits the sample better, not even the truth")
assert_close(later.w, truth.w, tolerance = 0.05)
