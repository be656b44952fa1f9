# Fewer coordinates for the same points, by a linear map. manifolds.ml has the curved ones.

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
  let rows = _double_rows(S)
  let axes = _principal_axes(_component_count("pca", k, rows), rows, S.weights)
  let m = sum(S.weights)
  let variances = axes.variances * if m >= 2 { m / (m - 1) } else { 1 }
  member(PrincipalComponents(S.domain, k), mean = axes.mean, components = axes.components,
    variances = variances)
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
  let quick = if min(m, d) >= max(800, 60 * k) { _axes_by_products(k, rows, weights) }
  if quick != nil { return quick }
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

# Where a few directions stand out, some passes over the rows cost less than the covariance. It is
# nil where they do not, or where rounding keeps them from settling.
fn _axes_by_products(k, rows, weights) {
  let shares = weights / sum(weights)
  let centre = shares @ rows
  fn times_covariance(V) {
    let along = (transpose(rows @ transpose(V)) - _column(V @ centre)) * shares
    along @ rows - outer(sum(along, axis = 2), centre)
  }
  let top = _lanczos(times_covariance, len(centre), k, 20 * k, pace = 0.3)
  if top != nil and top.values[k] > 1e-7 * max(top.values[1], 1e-3 * centre @ centre) {
    {mean: centre, components: transpose(top.vectors), variances: top.values}
  }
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

## The map to k sources of variance 1 that are as independent as FastICA can make them, with
## h.components, h.mixing and h.decode(z). The sources that add most variance come first.
##     ica(2, examples([[sin(t), t % 1] for t in linspace(0, 50, 999)] @ [[1, 2], [1, -1]])).mixing
algorithm ica(k, S, iterations = 200, tolerance = 1e-8) {
  let (rows, shares) = (_double_rows(S), S.weights / sum(S.weights))
  let axes = _principal_axes(_component_count("ica", k, rows), rows, shares)
  let spreads = sqrt(axes.variances)
  let directions = sum(spreads > 1e-13 * (abs(axes.components) @ abs(axes.mean) + spreads[1]))
  if directions < k {
    error(format("ica: k is {}, but the sample varies in only {} directions", k, directions))
  }
  let whitening = axes.components / _column(spreads)
  let white = whitening @ transpose(rows - axes.mean)
  let weighted = transpose(white * shares)
  var W = _nearest_rotation(draw(normal(0, 1), [k, k]))
  var (steps, turn) = (0, inf)
  while steps < _at_least_zero("ica: iterations", iterations) and turn > tolerance {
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
  let h = member(IndependentComponents(S.domain, k), mean = axes.mean, components = components,
    mixing = mixing)
  with(h, fit = {solver: "fastica", exact: false, converged: turn <= tolerance, iterations: steps})
}

fn _nearest_rotation(A) {
  let parts = svd(A)
  parts.u @ transpose(parts.v)
}
