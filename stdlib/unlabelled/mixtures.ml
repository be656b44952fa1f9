# Estimating densities that are made of normal ones.

# A component that collapses keeps this share of the sample's variance in every direction.
let _variance_floor = 1e-10

# A spread below this share of the sample's is a collapse.
let _least_spread = 1e-12

## The member of H = GaussianMixture(X, k) that expectation-maximisation finds. It is run from
## `start`, a member or its flat parameters, or else from `restarts` clusterings by k-means, until a
## step gains no more than `tolerance` in mean log-likelihood. It yields after each step.
## h.fit.floored counts the components that collapsed, and are held by the floor on their variance.
##     em(GaussianMixture(real^2, 2), dataset("faithful")).means
algorithm em(H, S, start = nil, iterations = 500, restarts = 5, tolerance = 1e-8) {
  let G = class_for(H, S)
  if not _defines(G, "components") {
    error("em: H must be a GaussianMixture\nnote: erm(H, neg_log_likelihood, S) fits any class of densities")
  }
  let data = _moments_in(G.domain, S)
  var best = nil
  for run in 1..if start == nil { _at_least_one("em: restarts", restarts) } else { 1 } {
    var parts = if start == nil { _parts_by_kmeans(member(G).components, data) } else { _parts_of(G, start, data) }
    var shared = _share_out(data, parts)
    var (steps, gain) = (0, inf)
    while steps < _count_of("em: iterations", iterations) and gain > tolerance {
      parts = [_refitted(parts[j], shared, j, data) for j in 1..len(parts)]
      let before = shared.likelihood
      shared = _share_out(data, parts)
      gain = abs(shared.likelihood - before)
      steps += 1
      yield _mixture_of(G, parts)
    }
    # A collapsed component has a likelihood as high as the floor lets it, which is no merit.
    let floored = sum([part.floored for part in parts])
    if best == nil or floored < best.fit.floored or (floored == best.fit.floored and -shared.likelihood < best.fit.objective) {
      let fit = _local_fit("em", -shared.likelihood, gain <= tolerance, steps)
      best = with(_mixture_of(G, parts), fit = with(fit, floored = floored))
    }
  }
  best
}

# The features that S has as points of X, and their moments. A constant one gets the spread 1.
fn _moments_in(X, S) {
  let rows = _doubles(if same(X, S.domain) { S } else { transform(predictor(X, real^dim(X), fn(x) = features(X, x)), S) })
  let shares = S.weights / sum(S.weights)
  let (centre, covariance) = _covariance(rows, shares)
  let spreads = where(diag(covariance) > 0, sqrt(diag(covariance)), 1)
  {rows: rows, shares: shares, mean: centre, covariance: covariance, spreads: spreads}
}

# A component, with the lower triangular matrix that whitens it. One that is merely narrow is left
# as it is. One that is flat in some direction gets the likeliest covariance that keeps the floor.
fn _part(weight, centre, covariance, spreads) {
  let part = {weight: weight, mean: centre, covariance: covariance, floored: false}
  let own = sqrt(max(diag(covariance), 0))
  if all(own > _least_spread * spreads) {
    let whitener = attempt(fn() = _whitener(covariance / outer(own, own))).value
    # The sum of the squares is at least 1 over the least eigenvalue of the correlations.
    if whitener != nil and sum(whitener^2) * _variance_floor <= 1 { return with(part, whitener = whitener / own) }
  }
  let units = max(own, spreads)
  let axes = eigen(covariance / outer(units, units))
  let root = axes.vectors * sqrt(max(axes.values, _variance_floor))
  let held = root @ transpose(root)
  with(part, covariance = held * outer(units, units), whitener = _whitener(held) / units, floored = min(axes.values) < _variance_floor)
}

fn _whitener(covariance) {
  let order = vector(1..len(covariance))
  inverse(cholesky(covariance)) * (_column(order) >= order)
}

fn _mixture_of(G, parts) {
  let weights = [part.weight for part in parts]
  member(G, weights = weights / sum(weights), means = [part.mean for part in parts], covariances = [part.covariance for part in parts])
}

fn _parts_of(G, start, data) {
  let h = G[double(if kind(start) == "hypothesis" { params(start) } else { start })]
  [_part(max(h.weights[j], 0), h.means[j], h.covariances[j], data.spreads) for j in 1..h.components]
}

# The clusters are found in units of each feature's spread, so no unit changes the result.
fn _parts_by_kmeans(k, data) {
  let rows = (data.rows - data.mean) / data.spreads
  let screen = _screen_of(rows)
  var centres = _seed_centres(k, rows, data.shares)
  for step in 1..10 {
    centres = _moved_centres(rows, data.shares, centres, _nearest_centres(rows, screen, centres), nil)
  }
  let clusters = _nearest_centres(rows, screen, centres)
  let positions = vector(1..len(clusters))
  fn part_of(members) {
    if len(members) == 0 { return _part(0, data.mean, data.covariance, data.spreads) }
    let (centre, covariance) = _covariance(data.rows[members], data.shares[members])
    _part(sum(data.shares[members]), centre, covariance, data.spreads)
  }
  [part_of(positions[clusters == j]) for j in 1..k]
}

# The E step: the log-likelihood, and the moments of each component's share of the rows.
fn _share_out(data, parts) {
  let levels = [log(part.weight) + sum(log(diag(part.whitener) / sqrt(2 * pi))) for part in parts]
  let (means, whiteners) = ([part.mean for part in parts], [part.whitener for part in parts])
  var origins = means
  for tries in 1..3 {
    let (masses, firsts, seconds, total) = _mixture_moments(data.rows, data.shares, levels, means, whiteners, origins)
    if not abs(total[1]) < inf { error("em: a row is so far from every component that its likelihood is 0") }
    let divisors = _column(max(masses, 1e-300))
    let shifts = firsts / divisors
    let covariances = [seconds[j] / divisors[j] - outer(shifts[j], shifts[j]) for j in 1..len(parts)]
    origins += shifts
    # A mean that moves by many times its spread takes the covariance's digits: sum again from there.
    if tries == 3 or all(shifts^2 <= 1e4 * max(map(diag, covariances), (_least_spread * data.spreads)^2)) {
      return {likelihood: total[1], masses: masses, means: origins, covariances: covariances}
    }
  }
}

# The M step. A component that is given no share stays where it is.
fn _refitted(part, shared, j, data) {
  if shared.masses[j] == 0 { return with(part, weight = 0) }
  _part(shared.masses[j], shared.means[j], shared.covariances[j], data.spreads)
}

# What the two classes answer to erm. Where the floor holds, the likelihood has no maximum.
fn _likeliest_normal(X, S) {
  let data = _moments_in(X, S)
  let part = _part(1, data.mean, data.covariance, data.spreads)
  let found = {mean: part.mean, covariance: part.covariance}
  if part.floored { (found, false) } else { found }
}

fn _likeliest_mixture(X, k, S) = (em(GaussianMixture(X, k), S), false)

## The density that puts a normal bump on each row of S. `bandwidth` is its standard deviation, one
## number or one for each feature. Without it the bumps have the covariance of S, narrowed by
## Scott's rule.
##     exp(log_density(kde(examples([1, 2, 4]), bandwidth = 1).distribution(), 2))
algorithm kde(S, bandwidth = nil) {
  let data = _moments_in(S.domain, S)
  let (d, m) = (dim(S.domain), sum(S.weights))
  let covariance = if bandwidth == nil {
    let count = if m >= 2 { m } else { max(2, 1 / sum(data.shares^2)) }
    _part(1, data.mean, data.covariance * count / (count - 1) * count^(-2 / (d + 4)), data.spreads).covariance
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
    let parts = {centres: centres, weights: weights, covariance: covariance, bump: _normal_on(X, zeros(dim(X)), covariance)}
    _distribution("kernel_density", _kernel_law, parts, (X, m))
  }
}

let _kernel_law = {
  draw: fn(D) = _like_bump(D, D.centres[_pick(D.weights)]) + _draw(D.bump),
  continuous: fn(D) = true,
  log_density: fn(D, x) {
    let (point, d) = (_numbers(x), len(D.covariance))
    if len(shape(point)) > len(shape(_mean_of(D.bump))) { return [log_density(D, each) for each in point] }
    if prod(shape(point)) != d { error(format("log_density: an outcome has {} numbers, and x has the shape {}", d, shape(point))) }
    # Whitening after the first centre is taken off loses nothing to a large offset.
    let root = cholesky(D.covariance)
    let centres = solve(root, transpose(D.centres - D.centres[1]))
    let z = solve(root, _flatten(point) - D.centres[1])
    logsumexp(log(D.weights) - sum((centres - _column(z))^2, axis = 1) / 2) - sum(log(diag(root) * sqrt(2 * pi)))
  },
  cdf: fn(D, x) = if _is_list(x) { [cdf(D, each) for each in x] } else { min(1, D.weights @ cdf(D.bump, x - D.centres[:, 1])) },
  mean: fn(D) = _like_bump(D, D.weights @ D.centres),
}

fn _like_bump(D, v) = if _is_list(_mean_of(D.bump)) { v } else { v[1] }
