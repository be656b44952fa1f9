# The few largest eigenvalues of a large symmetric matrix, by block Lanczos.

# The rows, each with its largest entry positive.
fn _oriented(rows) = rows * _column([if row[argmax(abs(row))] < 0 { -1 } else { 1 }
  for row in rows])

# As eigen(A, k). Past a third of the rows, a factorisation costs less than going on.
fn _leading(A, k) {
  let found = if _suits_lanczos(len(A), k) { _lanczos(fn(V) = V @ A, len(A), k, len(A) / 3) }
  if found == nil { eigen(A, k) } else { found }
}

fn _suits_lanczos(n, k) = n >= max(200, 40 * k)

# The k largest eigenvalues of an n x n symmetric matrix, and their vectors, from its products
# times(V) = V @ A alone. Blocks of k rows find repeated values too. It gives nil if that takes more
# than `room` rows, or with a `pace` as soon as a block does not shrink the miss by that factor.
fn _lanczos(times, n, k, room, pace = inf) {
  # The start is fixed, so that no random numbers are used up.
  var block = _orthonormal(sin(outer(vector(1..k), vector(1..n)^2) * sqrt(2)), nil)
  var (basis, images, check_at, miss) = ([], [], 3 * k, inf)
  while block != nil and len(basis) < room {
    let image = times(block)
    for i in 1..k {
      basis = push(basis, block[i])
      images = push(images, image[i])
    }
    if len(basis) >= min(check_at, room) {
      let ritz = _ritz_pairs(basis, images, k)
      if ritz.miss <= 1e-10 {
        return {values: ritz.values, vectors: transpose(_oriented(ritz.rows))}
      }
      if ritz.miss > pace * miss { return nil }
      miss = ritz.miss
      check_at = if pace < 1 { 0 } else { 1.4 * len(basis) }
    }
    block = _orthonormal(image, basis)
  }
  nil
}

# The best k eigenvectors within the span of the basis, and the greatest of their relative misses.
fn _ritz_pairs(basis, images, k) {
  let small = images @ transpose(basis)
  let ritz = eigen((small + transpose(small)) / 2, k)
  let rows = transpose(ritz.vectors) @ basis
  let misses = norm(transpose(ritz.vectors) @ images - _column(ritz.values) * rows, axis = 2)
  let sizes = max(abs(ritz.values), 1e-4 * max(abs(small)))
  {values: ritz.values, rows: rows, miss: max(where(misses == 0, 0, misses / sizes))}
}

# Orthonormal rows that add the given ones to the span of `basis`; nil if none are found. Where
# nothing new is left, the first rounds blow rounding up and the later ones straighten it.
fn _orthonormal(rows, basis) {
  var block = rows / max(abs(rows))
  for round in 1..6 {
    if basis != nil { block = block - transpose(basis @ transpose(block)) @ basis }
    if not max(abs(block)) > 0 { return nil }
    let axes = eigen(block @ transpose(block))
    block = transpose(axes.vectors / sqrt(max(axes.values, 1e-16 * axes.values[1]))) @ block
    if round > 1 and min(axes.values) > 0.25 { return block }
  }
  nil
}
