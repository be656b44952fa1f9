# A worker keeps references that it has done with. They must not make it copy a list that has one
# owner, which here would take 10^11 steps, nor let it change one that has two.
let shared = [1, 2, 3]
fn last(xs) = xs[len(xs)]
fn grown(n) {
  var xs = shared
  xs[1] = 0
  for i in 4..n { xs = push(xs, last(xs) + 1) }
  sum(xs) == n * (n + 1) / 2 - 1
}
print(repeat([400_000, 400_001, 5], grown), shared)
