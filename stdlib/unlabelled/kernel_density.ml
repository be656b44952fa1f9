# Estimating a density by a normal bump on each row.

## The density that puts a normal bump on each row of S. `bandwidth` is its standard deviation, one
## number or one for each feature. Without it the bumps have the covariance of S, narrowed by
## Scott's rule.
##     exp(log_density(kde(examples([1, 2, 4]), bandwidth = 1).distribution(), 2))
algorithm kde(S, bandwidth = nil) {
  let data = _moments_in(S.domain, S)
  let (d, m) = (dim(S.domain), sum(S.weights))
  let covariance = if bandwidth == nil {
    let count = if m >= 2 { m } else { max(2, 1 / sum(data.shares^2)) }
    _component(1, data.mean, data.covariance * count / (count - 1) * count^(-2 / (d + 4)), data.spreads).covariance
  } else {
    if not (_is_array(bandwidth) and len(_flatten(bandwidth)) in {1, d} and all(0 < bandwidth < inf)) {
      error(format("kde: bandwidth must be a number above 0, or {} of them, not {}", d, bandwidth))
    }
    diag(ones(d) * _flatten(bandwidth)^2)
  }
  member(KernelDensity(S.domain, len(S)), centres = data.rows, weights = data.shares, covariance = covariance)
}

## The class of what `kde` gives: mixtures of m normal densities that share one covariance.
##     member(KernelDensity(real, 2), centres = [[0], [3]], weights = [0.5, 0.5], covariance = [[1]])
hypothesis KernelDensity(X, m) : X {
  bias centres in real^(m, dim(X))
  bias weights in simplex(m)
  param covariance in positive_definite(dim(X))
  fn distribution() {
    let bump = _normal_on(X, zeros(dim(X)), covariance)
    let parts = {centres: centres, weights: weights, covariance: covariance, bump: bump}
    _distribution("kernel_density", _kernel_law, parts, (X, m))
  }
}

let _kernel_law = {
  draw: fn(D) = _like_bump(D, D.centres[_pick(D.weights)]) + _draw(D.bump),
  continuous: fn(D) = true,
  log_density: fn(D, x) {
    let (point, d) = (_numbers(x), len(D.covariance))
    if len(shape(point)) > len(shape(_mean_of(D.bump))) { return [log_density(D, each) for each in point] }
    if prod(shape(point)) != d {
      error(format("log_density: an outcome has {} numbers, and x has the shape {}", d, shape(point)))
    }
    # Whitening after the first centre is taken off loses nothing to a large offset.
    let root = cholesky(D.covariance)
    let centres = solve(root, transpose(D.centres - D.centres[1]))
    let z = solve(root, _flatten(point) - D.centres[1])
    logsumexp(log(D.weights) - sum((centres - _column(z))^2, axis = 1) / 2) - sum(log(diag(root) * sqrt(2 * pi)))
  },
  cdf: fn(D, x) {
    if _is_list(x) { return [cdf(D, each) for each in x] }
    min(1, D.weights @ cdf(D.bump, x - D.centres[:, 1]))
  },
  mean: fn(D) = _like_bump(D, D.weights @ D.centres),
}

fn _like_bump(D, v) = if _is_list(_mean_of(D.bump)) { v } else { v[1] }
