# Fewer coordinates for the same points: linear ones, and those of a curved manifold.

## The class of what `ica` gives: k sources, and `decode` to mix them again.
##     member(IndependentComponents(real, 1), mean = [1], components = [[2]], mixing = [[0.5]])(4)
hypothesis IndependentComponents(X, k) : X -> real^k {
  bias mean in real^dim(X)
  param components in real^(k, dim(X))
  param mixing in real^(dim(X), k)
  fn predict(x) = components @ (features(X, x) - mean)
  fn decode(z) = mean + _as_array(z) @ transpose(mixing)
}

## The class of what `pca` gives: coordinates along k orthonormal rows, and `decode` to go back.
##     member(PrincipalComponents(real^2, 1), mean = [1, 1], components = [[0, 1]]).decode([2])
hypothesis PrincipalComponents(X, k) : X -> real^k {
  bias mean in real^dim(X)
  param components in real^(k, dim(X))
  bias variances in interval(0, inf)^k
  fn predict(x) = components @ (features(X, x) - mean)
  fn decode(z) = mean + _as_array(z) @ components
}

## The map onto the k directions in which S varies most. They are the rows of h.components, each
## with its largest entry positive; h.variances divide by m - 1, and h.decode(z) goes back.
##     pca(2, dataset("iris")).variances
algorithm pca(k, S) {
  let rows = _doubles(S)
  let axes = _principal_axes(_component_count("pca", k, rows), rows, S.weights)
  let m = sum(S.weights)
  let variances = axes.variances * if m >= 2 { m / (m - 1) } else { 1 }
  member(PrincipalComponents(S.domain, k), mean = axes.mean, components = axes.components, variances = variances)
}

fn _component_count(name, k, rows) {
  if _at_least_one(name + ": k", k) > len(rows[1]) {
    error(format("{}: k is {}, but the sample has only {} features", name, k, len(rows[1])))
  }
  k
}

# {mean, components, variances}, the last dividing by the sum of the weights.
fn _principal_axes(k, rows, weights) {
  let (m, d) = (len(rows), len(rows[1]))
  if k <= m < d { return _axes_of_few_rows(k, rows, weights) }
  let (centre, covariance) = _covariance(rows, weights)
  let top = _leading(covariance, k)
  let sure = sum(top.values >= 1e-7 * top.values[1])
  if sure == k or top.values[1] <= 0 {
    return {mean: centre, components: transpose(top.vectors), variances: max(top.values, 0)}
  }
  # Small variances drown in the rounding of large ones, so their directions are measured again.
  let basis = transpose(eigen(covariance).vectors)
  let (large, small) = (basis[1..sure], basis[sure + 1..d])
  let rest = _principal_axes(k - sure, (rows - centre) @ transpose(small), weights)
  let components = _oriented(concat(large, rest.components @ small))
  {mean: centre, components: components, variances: concat(top.values[1..sure], rest.variances)}
}

# With fewer rows than features, the products of rows make the smaller matrix.
fn _axes_of_few_rows(k, rows, weights) {
  let shares = weights / sum(weights)
  var scaled = rows - rows[1]
  let shift = shares @ scaled
  scaled = (scaled - shift) * _column(sqrt(shares))
  let (centre, d) = (rows[1] + shift, len(shift))
  let (level, spread) = _covariance(transpose(scaled), ones(d))
  let top = _leading(outer(level, level) + spread, k)
  if top.values[k] > 1e-7 * top.values[1] {
    let components = transpose(top.vectors / sqrt(d * top.values)) @ scaled
    return {mean: centre, components: _oriented(components), variances: d * top.values}
  }
  let parts = svd(scaled)
  {mean: centre, components: transpose(parts.v)[1..k], variances: parts.values[1..k]^2}
}

fn _column(v) = reshape(v, [len(v), 1])

# The rows, each with its largest entry positive.
fn _oriented(rows) = rows * _column([if row[argmax(abs(row))] < 0 { -1 } else { 1 } for row in rows])

# As eigen(A, k).
fn _leading(A, k) {
  let found = _lanczos(fn(V) = V @ A, len(A), k)
  if found == nil { eigen(A, k) } else { found }
}

# The k largest eigenvalues of an n x n symmetric matrix, and their vectors, from its products
# times(V) = V @ A alone. Blocks of k rows find repeated values too. It gives nil once a
# factorisation would cost less than going on.
fn _lanczos(times, n, k) {
  let room = floor(n / 3)
  if room < 25 * k or n < 200 { return nil }
  # The start is fixed, so that no random numbers are used up.
  var block = _orthonormal(sin(outer(vector(1..k), vector(1..n)^2) * sqrt(2)), nil)
  var (basis, images, check_at) = ([], [], 4 * k)
  while block != nil and len(basis) < room {
    let image = times(block)
    for i in 1..k {
      basis = push(basis, block[i])
      images = push(images, image[i])
    }
    if len(basis) >= min(check_at, room) {
      let found = _ritz_pairs(basis, images, k)
      if found != nil { return found }
      check_at = 1.4 * len(basis)
    }
    block = _orthonormal(image, basis)
  }
  nil
}

# The best k eigenvectors within the span of the basis, or nil if they are not yet exact.
fn _ritz_pairs(basis, images, k) {
  let small = images @ transpose(basis)
  let ritz = eigen((small + transpose(small)) / 2, k)
  let vectors = transpose(ritz.vectors) @ basis
  let misses = norm(transpose(ritz.vectors) @ images - _column(ritz.values) * vectors, axis = 2)
  if all(misses <= max(1e-10 * abs(ritz.values), 1e-14 * max(abs(small)))) {
    {values: ritz.values, vectors: transpose(_oriented(vectors))}
  }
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

## The map to k sources of variance 1 that are as independent as FastICA can make them, with
## h.components, h.mixing and h.decode(z). The sources that add most variance come first.
##     ica(2, examples([[sin(t), t % 1] for t in linspace(0, 50, 999)] @ [[1, 2], [1, -1]])).mixing
algorithm ica(k, S, iterations = 200, tolerance = 1e-8) {
  let (rows, shares) = (_doubles(S), S.weights / sum(S.weights))
  let axes = _principal_axes(_component_count("ica", k, rows), rows, shares)
  let spreads = sqrt(axes.variances)
  let directions = sum(spreads > 1e-13 * (abs(axes.components) @ abs(axes.mean) + spreads[1]))
  if directions < k { error(format("ica: k is {}, but the sample varies in only {} directions", k, directions)) }
  let whitening = axes.components / _column(spreads)
  let white = whitening @ transpose(rows - axes.mean)
  let weighted = transpose(white * shares)
  var W = _nearest_rotation(draw(normal(0, 1), [k, k]))
  var (steps, turn) = (0, inf)
  while steps < _count_of("ica: iterations", iterations) and turn > tolerance {
    let g = tanh(W @ white)
    let next = _nearest_rotation(g @ weighted - _column((1 - g^2) @ shares) * W)
    turn = max(1 - abs(sum(next * W, axis = 2)))
    W = next
    steps += 1
  }
  W = W[argsort(W^2 @ axes.variances, descending = true)]
  let components = _oriented(W @ whitening)
  let signs = _column(sign(sum(components * (W @ whitening), axis = 2)))
  let mixing = transpose((signs * W * spreads) @ axes.components)
  let h = member(IndependentComponents(S.domain, k), mean = axes.mean, components = components, mixing = mixing)
  with(h, fit = {solver: "fastica", exact: false, converged: turn <= tolerance, iterations: steps})
}

fn _nearest_rotation(A) {
  let parts = svd(A)
  parts.u @ transpose(parts.v)
}

## Classical scaling: an m x k matrix of points whose distances come near the given ones, exactly if
## those are of points in real^k. It takes a matrix of dissimilarities or a sample.
##     mds(1, [[0, 1, 3], [1, 0, 2], [3, 2, 0]])
algorithm mds(k, distances) {
  let items = _items("mds", distances)
  let (m, width) = (len(items.rows), len(items.rows[1]))
  let found = min([_at_least_one("mds: k", k), m, width])
  let places = if items.square { _scaling(found, items.rows^2, items.weights) } else {
    let axes = _principal_axes(found, items.rows, items.weights)
    axes.components @ transpose(items.rows - axes.mean)
  }
  _embedding(k, places)
}

# A row of places for each coordinate becomes k columns, of which the spare ones are 0.
fn _embedding(k, places) = transpose(concat(_oriented(places), zeros([k - len(places), len(places[1])])))

# The leading eigenvectors of the inner products about the mean, which the squared distances give.
fn _scaling(k, squares, weights) {
  let roots = sqrt(weights / sum(weights))
  fn centred(V) = V - outer(V @ roots, roots)
  var top = _lanczos(fn(V) = centred(centred(V) * roots @ squares * roots) / -2, len(roots), k)
  if top == nil {
    let inner = centred(transpose(centred(squares * roots * _column(roots)))) / -2
    top = eigen((inner + transpose(inner)) / 2, k)
  }
  let values = where(top.values > 1e-14 * top.values[1], top.values, 0)
  transpose(top.vectors * sqrt(max(values, 0))) / roots
}

## An m x k matrix of points whose distances come near those along the manifold of S: the shortest
## paths when each row is joined to its nearest `neighbours`.
##     isomap(1, examples([[cos(t), sin(t)] for t in linspace(0, 5, 6)]), neighbours = 2)
algorithm isomap(k, S, neighbours = 10) {
  let (rows, weights, m) = (_doubles(S), S.weights, len(S))
  let reach = min(_at_least_one("isomap: neighbours", neighbours) + 1, m)
  let (near, lengths) = _neighbours(rows, rows, reach)
  # A row of weight 2 fills two places in a list of neighbours, its own list too.
  let places = reshape(max(weights, 1)[_flatten(near)], [m, reach])
  let paths = _shortest_paths(near, where(cumsum(places, axis = 2) - places <= neighbours, lengths, inf))
  if max(paths[1]) == inf {
    error(format("isomap: with {} neighbours no path leads from row 1 to row {}", neighbours, argmax(paths[1])) +
      "\nnote: raise `neighbours`, or take the separate parts one at a time")
  }
  _embedding(k, _scaling(min(_at_least_one("isomap: k", k), m), paths^2, weights))
}

## The dimension of the manifold on which the distinct rows of S lie, by the likelihood of the
## distances to their nearest `neighbours` (Levina and Bickel 2004). It need not be whole.
##     intrinsic_dim(examples([[cos(t^2), sin(t^2)] for t in 1..500]))
algorithm intrinsic_dim(S, neighbours = 20) {
  if _at_least_one("intrinsic_dim: neighbours", neighbours) < 2 { error("intrinsic_dim needs at least 2 neighbours") }
  let rows = unique(_doubles(S))
  if len(rows) == 1 { return 0 }
  if len(rows) == 2 { return 1 }
  let k = min(neighbours, len(rows) - 1)
  let lengths = _neighbours(rows, rows, k + 1)[2]
  min(dim(S.domain), 1 / mean(log(lengths[:, [k + 1]] / lengths[:, 2..k])))
}
