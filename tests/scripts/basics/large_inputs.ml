# Inputs that are large enough for the paths that only they take.

# The first extreme wins, also over one in another piece, and nan wins over all.
var v = zeros(200_000)
v[[150_000, 70_000, 199_999]] = 1
v[[99_000, 180_000]] = -1
print(argmax(v), argmin(v), argmax(single(v)))
v[123_456] = nan
print(argmax(v), argmin(v))

# Repeats are found among numbers that seldom repeat.
let distinct = sqrt(vector(1..140_000))
assert(same(unique(concat(distinct, distinct[[3, 39_000]], 0, -0, nan, nan)), concat(distinct, 0, nan)))

# A bad position is found wherever it stands.
for bad in [0, 2.5, 11, nan] { print(attempt(fn() = vector(1..10)[concat(ones(9000), bad, 5)]).error) }

# A matrix of rank 1 still has orthonormal factors.
for (m, n) in [(40, 30), (16, 16), (12, 9), (300, 7)] {
  let A = 0.3 * outer(1..m, ones(n))
  let f = svd(A)
  assert_close(transpose(f.u) @ f.u, eye(n))
  assert_close(f.u @ diag(f.values) @ transpose(f.v), A)
}
assert(norm(svd(zeros([3, 1])).u) == 1 and norm(svd(zeros([1, 3])).v) == 1)

# A path's Laplacian has the eigenvalues 2 - 2 cos(k pi / (n + 1)); a multiple of the identity has one.
let L = [[2 * (i == j) - (abs(i - j) == 1) for j in 1..80] for i in 1..80]
let top = eigen(L, 5)
assert_close(top.values, 2 - 2 * cos([80, 79, 78, 77, 76] * pi / 81))
assert_close(L @ top.vectors, top.vectors * top.values)
let flat = eigen(3 * eye(80), 5)
assert_close(flat.values, 3 * ones(5))
assert_close(transpose(flat.vectors) @ flat.vectors, eye(5))
