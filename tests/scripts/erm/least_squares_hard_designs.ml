# Linear least squares keeps its digits on designs that defeat the normal equations.

fn noise(n, phase) = sin(phase * vector(1..n)^2)

# Integers throughout, so the polynomial's coefficients are exactly 1.
let xs = vector(0..20)
let h = erm(Polynomial(8), squared, examples(xs, [sum([x^j for j in 0..8]) for x in xs]))
assert_close(h.w, ones(9), 1e-12)
print(h.fit.solver, h.fit.exact)

# Milliseconds since 1970, a few seconds apart.
let times = 1.7e12 + 1000 * vector(1..50)
assert_close(erm(Linear(real), squared, examples(times, (times - 1.7e12) / 8)).w, [0.125], 1e-12)

# Columns from 1e-12 to 1e12, beside a pair of one-hot columns that repeat the offset.
let scales = [1e-12, 1, 1e12]
let plain = transpose([noise(60, 1), noise(60, 2), noise(60, 3)])
let odd = vector(1..60) % 2
let X = [concat(plain[i] * scales, [odd[i], 1 - odd[i]]) for i in 1..60]
let mixed = erm(Linear(real^5), squared, examples(X, plain @ [1, 2, 3] + 4 * odd))
assert_close(mixed.w * concat(scales, [1, 1]), [1, 2, 3, 2, -2], 1e-9)
assert_close(mixed.b, 2)

# Of many solutions, the weights have the least norm, and the offset is free.
let t = noise(9, 1)
let twins = erm(Linear(real^4), squared, examples(transpose([t, 2 * t + 5, 0 * t, 0 * t + 14.62]), 5 * t))
assert_close(params(twins), [1, 2, 0, 0, -10])

# More features than rows, by the direct method and by conjugate gradients: w = X' (X X')^-1 y.
for d in [30, 600] {
  let wide = [noise(d, i) for i in 1..8]
  let y = noise(8, 0.3)
  let least = erm(Linear(real^d, offset = false), squared, examples(wide, y))
  assert_close(least.w, transpose(wide) @ solve(wide @ transpose(wide), y), 1e-9)

  # With an offset the same holds of the centred columns; l2 adds m l2 to the diagonal.
  let centred = wide - mean(wide, axis = 1)
  let ridge = erm(Linear(real^d), squared, examples(wide + 100, y), l2 = 0.5)
  assert_close(ridge.w, transpose(centred) @ solve(centred @ transpose(centred) + 4 * eye(8), y), 1e-8)
  print(least.fit.exact, ridge.fit.exact)
}

# Several outputs are fitted one by one.
hypothesis Map : real^3 -> real^2 {
  param W in real^(2, 3)
  bias b in real^2
  fn predict(x) = W @ x + b
}
let W = [[1, 2, 3], [-4, 0, 6]]
let mapped = erm(Map, squared, examples(plain, plain @ transpose(W) + [7, 8]))
assert_close(params(mapped), [1, 2, 3, -4, 0, 6, 7, 8], 1e-12)

# Other spellings of the loss. Relative errors weigh 1 and 2 as 4 to 1, which gives 6 / 5.
hypothesis Level : real -> real {
  bias c in real
  fn predict(x) = c
}
loss relative(h, x, y) = 0.5 * (h(x) - y) * (h(x) - y) / y^2 + 3
let level = erm(Level, relative, examples([0, 0], [1, 2]))
assert_close([level.c, level.fit.objective], [1.2, 3.05])
loss distance(h, x, y) = norm(y - h(x))^2
print(level.fit.solver, erm(Map, distance, examples(plain, plain @ transpose(W))).fit.solver)
