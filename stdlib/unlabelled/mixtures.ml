# Fitting a mixture of normal densities, by expectation-maximisation.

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
    var parts = if start == nil { _components_by_kmeans(member(G).components, data) }
      else { _components_of(G, start, data) }
    var shared = _expectation_step(data, parts)
    var (steps, gain) = (0, inf)
    while steps < _at_least_zero("em: iterations", iterations) and gain > tolerance {
      parts = [_maximization_step(parts[j], shared, j, data) for j in 1..len(parts)]
      let before = shared.likelihood
      shared = _expectation_step(data, parts)
      gain = abs(shared.likelihood - before)
      steps += 1
      yield _mixture_of(G, parts)
    }
    # A collapsed component has a likelihood as high as the floor lets it, which is no merit.
    let floored = sum([part.floored for part in parts])
    let is_best = best == nil or floored < best.fit.floored or
      (floored == best.fit.floored and -shared.likelihood < best.fit.objective)
    if is_best {
      let fit = _local_fit("em", -shared.likelihood, gain <= tolerance, steps)
      best = with(_mixture_of(G, parts), fit = with(fit, floored = floored))
    }
  }
  best
}

# The features that S has as points of X, and their moments. A constant one gets the spread 1.
fn _moments_in(X, S) {
  let T = if same(X, S.domain) { S } else { transform(predictor(X, real^dim(X), fn(x) = features(X, x)), S) }
  let rows = _double_rows(T)
  let shares = S.weights / sum(S.weights)
  let (centre, covariance) = _covariance(rows, shares)
  let spreads = where(diag(covariance) > 0, sqrt(diag(covariance)), 1)
  {rows: rows, shares: shares, mean: centre, covariance: covariance, spreads: spreads}
}

# A component, with the lower triangular matrix that whitens it. One that is merely narrow is left
# as it is. One that is flat in some direction gets the likeliest covariance that keeps the floor.
fn _component(weight, centre, covariance, spreads) {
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
  with(part, covariance = held * outer(units, units), whitener = _whitener(held) / units,
    floored = min(axes.values) < _variance_floor)
}

fn _whitener(covariance) {
  let order = vector(1..len(covariance))
  inverse(cholesky(covariance)) * (_column(order) >= order)
}

fn _mixture_of(G, parts) {
  let weights = [part.weight for part in parts]
  member(G, weights = weights / sum(weights), means = [part.mean for part in parts],
    covariances = [part.covariance for part in parts])
}

fn _components_of(G, start, data) {
  let h = G[double(if kind(start) == "hypothesis" { params(start) } else { start })]
  [_component(max(h.weights[j], 0), h.means[j], h.covariances[j], data.spreads) for j in 1..h.components]
}

# The clusters are found in units of each feature's spread, so no unit changes the result.
fn _components_by_kmeans(k, data) {
  let rows = (data.rows - data.mean) / data.spreads
  let screen = _screen_of(rows)
  var centres = _seed_centres(k, rows, data.shares)
  for step in 1..10 {
    centres = _moved_centres(rows, data.shares, centres, _nearest_centres(rows, screen, centres), nil)
  }
  let clusters = _nearest_centres(rows, screen, centres)
  let positions = vector(1..len(clusters))
  fn part_of(members) {
    if len(members) == 0 { return _component(0, data.mean, data.covariance, data.spreads) }
    let (centre, covariance) = _covariance(data.rows[members], data.shares[members])
    _component(sum(data.shares[members]), centre, covariance, data.spreads)
  }
  [part_of(positions[clusters == j]) for j in 1..k]
}

# The log-likelihood, and the moments of each component's share of the rows.
fn _expectation_step(data, parts) {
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

# A component that is given no share stays where it is.
fn _maximization_step(part, shared, j, data) {
  if shared.masses[j] == 0 { return with(part, weight = 0) }
  _component(shared.masses[j], shared.means[j], shared.covariances[j], data.spreads)
}

# What the two classes answer to erm. Where the floor holds, the likelihood has no maximum.
fn _likeliest_normal(X, S) {
  let data = _moments_in(X, S)
  let part = _component(1, data.mean, data.covariance, data.spreads)
  let found = {mean: part.mean, covariance: part.covariance}
  if part.floored { (found, false) } else { found }
}

fn _likeliest_mixture(X, k, S) = (em(GaussianMixture(X, k), S), false)
