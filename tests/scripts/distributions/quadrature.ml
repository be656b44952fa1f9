# Quadrature finds every jump, and its error covers the gap to the closed form.
fn check(D, f, truth) {
  let found = estimate(D, f)
  assert(found.method == "quadrature", format("{} for {}", found.method, truth))
  assert(max(abs(found.value - truth)) <= found.error < 1e-5 * max(1, max(abs(truth))), format("{} for {}", found, truth))
}
let (U, N) = (uniform(0, 1), normal(0, 1))
check(U, fn(x) = 0.3 < x < 0.3 + 1e-9, 1e-9)
check(U, fn(x) = (x - 0.3)^2 < 1e-12, 2e-6)
check(U, fn(x) = relu(1 - 1e6 * abs(x - 0.37)), 1e-6)
check(U, fn(x) = exp(-(x - 0.37)^2 * 1e10), sqrt(pi) * 1e-5)
check(U, fn(x) = x^1e6, 1 / (1e6 + 1))
check(U, fn(x) = sin(200 * pi * x) > 0, 0.5)
check(U, fn(x) = floor(1000 * x), 499.5)
check(U, fn(x) = (7 * x) % 1, 0.5)
check(U, fn(x) = x == 0.5, 0)
check(U, fn(x) = argmax([x, 1 - x, 0.6]), 0.4 + 2 * 0.4 + 3 * 0.2)
check(U, fn(x) = [log(x), x^-0.9, 1 / sqrt(1 - x)], [-1, 10, 2])
check(N, fn(z) = exp(5 * z), exp(12.5))
check(N, fn(z) = round(z) == 0, erf(0.5 / sqrt(2)))
check(student_t(1), fn(z) = z > 1, 0.25)
check(student_t(3), fn(z) = z^2, 3)
check(gamma(0.05, 2), identity, 0.025)
check(beta(1e5, 3e5), identity, 0.25)
check(mixture([1, 2, 1], [N, normal(5, 2), U]), identity, 2.625)
check(given(N, fn(z) = z > 0), identity, sqrt(2 / pi))

let (square, plane) = (uniform(interval(0, 1)^2), normal([0, 0], 1))
check(square, fn(z) = sum((z - 0.37)^2) < 1e-8, pi * 1e-8)
check(square, fn(z) = abs(z[1] - z[2]) < 1e-6, 2e-6 - 1e-12)
check(square, fn(z) = abs(z[1] + z[2] - 0.7) + abs(z[1] - z[2] - 0.1) < 1e-4, 1e-8)
check(square, fn(z) = z[2] > 0.5 + 0.3 * sin(6 * pi * z[1]), 0.5)
check(plane, fn(z) = norm(z) < 1, 1 - exp(-0.5))
check(plane, fn(z) = (z[1] - 0.1) * z[2] > 0, 0.5)
check(plane, fn(z) = (z[1] + z[2] > 0) != (z[1] + 1.001 * z[2] > 0), (atan(1.001) - atan(1)) / pi)
check(uniform(ball(2)), fn(z) = z[1] > 0.5, 1 / 3 - sqrt(3) / (4 * pi))

# Random triangles of every size, against the area from their corners.
fn cross(a, b) = a[1] * b[2] - a[2] * b[1]
for power in 1..12 {
  let corners = draw(uniform(0.35, 0.65), 2) + 2^-power * draw(uniform(-0.6, 0.6), [3, 2])
  let turn = cross(corners[2] - corners[1], corners[3] - corners[1])
  fn inside(z) = all([turn * cross(corners[i % 3 + 1] - corners[i], z - corners[i]) > 0 for i in 1..3])
  check(square, inside, abs(turn) / 2)
}

# Where the jumps are out of sight, or the draws are many, the method says so.
fn doublings(x) {
  var (y, count) = (x, 0)
  while y < 0.5 { y *= 2; count += 1 }
  count
}
for (D, f, truth) in [(U, doublings, 1), (normal(zeros(3), 1), fn(z) = sum(z^2), 3)] {
  let found = estimate(D, f)
  assert(abs(found.value - truth) <= found.error < 0.01)
  print(found.method)
}

for (D, f) in [(student_t(1), identity), (student_t(2), fn(z) = z^2), (U, fn(x) = 1 / x), (student_t(ones(3)), sum)] {
  print(contains(attempt(fn() = expectation(D, f)).error, "does not settle"))
}
