# The capacity of a class: labellings, VC dimension, Rademacher complexity and covering numbers.

## Whether the members of H give the points every labelling. It is an error if that cannot be
## decided; a larger effort searches longer.
##     shatters(Intervals, [1, 2, 3])
fn shatters(H, points, effort = 1) {
  let listed = _points_of(points)
  let distinct = unique(listed)
  let found = _labellings(H, effort, distinct, "all")
  if len(distinct) < len(listed) { return false }
  if found.all == nil { _fail_undecided("shatters", found) }
  found.all
}

## The number of different labellings that the members of H give the points. It is an error if that
## cannot be decided; a larger effort searches longer.
##     growth(Linear(real^2, {0, 1}), [[0, 0], [0, 1], [1, 0], [1, 1]])
fn growth(H, points, effort = 1) {
  let found = _labellings(H, effort, unique(_points_of(points)), "count")
  if found.least < found.most { _fail_undecided("growth", found) }
  found.least
}

fn _points_of(points) {
  if kind(points) == "number" {
    error("expected a list of points, not a number\nnote: growth_bound(H, m) is for any m points")
  }
  if kind(points) != "sample" { return [x for x in points] }
  if points.labels == nil { [x for x in points] } else { [x for (x, _) in points] }
}

fn _fail_undecided(name, found) = error(format(
  "{}: this could not be decided: {} labellings were found, and there are at most {}\nnote: {}",
  name, found.least, found.most, "a larger `effort` searches longer"))

## {value, reason, assumed, mistakes_only}: the natural logarithm of a proved bound on the labellings
## of any m points, or inf. With more than two labels it may bound only the patterns of mistakes.
##     exp(growth_bound(Intervals, 10).value)
fn growth_bound(H, m) {
  if kind(m) != "number" or not (m >= 0 and m % 1 == 0) {
    error(format("growth_bound: m must be a whole number, 0 or more, not {}", m))
  }
  _log_growth(H, m)
}

fn _log_growth(H, m) {
  let proved = _proved(H, m)
  var best = {
    value: proved.log_growth, reason: proved.reason, assumed: false,
    mistakes_only: proved.counts == "mistakes" and proved.log_growth < log_size(H)
  }
  if proved.counts == "signs" and proved.vc < inf {
    best.value = log_size(H)
    best.reason = if log_size(H) < inf { "the class is finite" } else { "its predictions are real numbers, not labels" }
  }
  let stated = _stated_capacity(H)
  var claim = if stated.log_growth == nil { inf } else { stated.log_growth(m) }
  if kind(claim) != "number" or not (claim >= 0) {
    error(format("`log_growth` must give a number, 0 or more, not {}", claim))
  }
  if stated.vc != nil and proved.counts == "labels" { claim = min(claim, _log_sauer(m, stated.vc)) }
  if claim < best.value * (1 - 1e-9) {
    best = {value: claim, reason: _stated_reason(stated), assumed: stated.assumed, mistakes_only: false}
  }
  best
}

fn _stated_capacity(H) {
  let stated = _stated(H)
  if stated.vc != nil and (kind(stated.vc) != "number" or not (stated.vc >= 0 and stated.vc % 1 == 0)) {
    error(format("`vc_dimension` must be a whole number, 0 or more, not {}", stated.vc))
  }
  stated
}

fn _stated_reason(stated) =
  if stated.assumed { "assumed, as the class states it" } else { "a theorem about this class" }

## {lower, upper, witness, reason, assumed}: a set of `lower` points that H shatters, and a proved
## upper bound on its VC dimension, or inf, with the reason. Real predictions count by their sign.
## `assumed` is true where the bound is only the class's own `vc_dimension`.
##     vc_bounds(Boxes(2)).witness
fn vc_bounds(H, effort = 1) {
  let stated = _stated_capacity(H)
  let claim = if stated.vc == nil { inf } else { stated.vc }
  let (witness, upper) = _witness(H, effort, claim + stated.assumed)
  if len(witness) > claim {
    error(format("the class states a VC dimension of {}, but it shatters the {} points {}",
      claim, len(witness), witness))
  }
  let proved = _proved(H, 1)
  let reason = if claim < upper { _stated_reason(stated) }
    else if upper < proved.vc { "all labellings of the domain were listed" }
    else { proved.vc_reason }
  let assumed = claim < upper and stated.assumed
  {lower: len(witness), upper: min(upper, claim), witness: witness, reason: reason, assumed: assumed}
}

## The VC dimension of H, where a shattered set meets a proved bound; else an error that gives both.
##     vc_dim(Linear(real^3, {0, 1}))
fn vc_dim(H, effort = 1) {
  let bounds = vc_bounds(H, effort)
  if bounds.assumed {
    error(format("vc_dim: it is at least {}, and at most {} only by the class's own statement\nnote: {}",
      bounds.lower, bounds.upper, "vc_bounds gives both, marked as assumed"))
  }
  if bounds.lower < bounds.upper {
    let ceiling = if bounds.upper < inf { format("at most {}", bounds.upper) } else { "no upper bound is proved" }
    error(format("vc_dim: it is at least {}, and {} ({})", bounds.lower, ceiling, bounds.reason) +
      "\nnote: vc_bounds gives both, and a larger `effort` searches longer")
  }
  bounds.lower
}

## {value, error, exact, maximal}: the mean over random signs s of the greatest mean of s h(x) on the
## points of S, with two labels read as -1 and 1. All signs are listed if there are at most `draws`.
## Unless `maximal`, some maximum was not proved, and the value is only a lower estimate.
##     rademacher(Thresholds, [1, 2, 3, 4]).value
fn rademacher(H, S, draws = 1000) {
  if kind(H) != "class" { error("rademacher: H must be a class, not a " + kind(H)) }
  if kind(draws) != "number" or not (draws >= 2 and draws % 1 == 0) {
    error(format("rademacher: draws must be a whole number, 2 or more, not {}", draws))
  }
  let xs = _points_of(S)
  let m = len(xs)
  if m == 0 { error("rademacher: there are no points") }
  if kind(S) == "sample" and any(S.weights != 1) { error("rademacher: the sample is weighted") }
  let listed = 2^m <= draws
  fn signs(i) = 2 * if listed { floor((i - 1) / 2^vector(0..m - 1)) % 2 } else { draw(bernoulli(0.5), m) } - 1
  let best = _best_correlation(H, xs)
  let found = repeat(vector(1..min(2^m, draws)), fn(i) = best(signs(i)))
  let values = [value for (value, _) in found]
  let maximal = all([proved for (_, proved) in found])
  {
    value: mean(values), error: if listed { 0 } else { std(values) / sqrt(draws - 1) },
    exact: listed and maximal, maximal: maximal
  }
}

# The function from signs to the greatest correlation with them, and whether that was proved.
fn _best_correlation(H, xs) {
  let Y = H.labels
  if Y == nil or (size(Y) != 2 and (size(Y) < inf or dim(Y) != 1)) {
    error(format("rademacher: the class must have two labels or real ones, not {}", Y))
  }
  if size(Y) == inf { return _best_real_correlation(H, xs) }
  let table = if _log_growth(H, len(xs)).value < log(2^20 / len(xs)) or len(xs) <= 12 {
    _labellings(H, 1, xs, "list").signs
  }
  if table != nil { return fn(signs) = (max(table @ signs) / len(xs), true) }
  fn(signs) {
    let fit = erm(H, zero_one, examples(xs, [Y[1 + (s > 0)] for s in signs], H.domain, Y)).fit
    (1 - 2 * fit.objective, fit.exact and not _has_users_minimizer(H))
  }
}

fn _best_real_correlation(H, xs) {
  if not _has_bounded_parameters(H) {
    error("rademacher: real predictions need bounded parameters, as in `param w in ball(d, 1)`")
  }
  if not (-1 in H.labels and 1 in H.labels) {
    error(format("rademacher: the labels must hold -1 and 1, and {} does not", H.labels))
  }
  fn(signs) {
    let fit = erm(H, _negative_correlation, examples(xs, signs, H.domain, H.labels)).fit
    (-fit.objective, fit.exact and not _has_users_minimizer(H))
  }
}

loss _negative_correlation(h, x, y) = -y * h(x)

## A bound on how many members of H it takes to come within `radius` of every member, at all points.
## It needs a finite class, or bounded parameters in which the prediction has a bounded slope.
##     hypothesis Waves : interval(0, 1) -> real { param w in interval(0, 5); fn predict(x) = sin(w * x) }
##     covering_number(Waves, 0.1)
fn covering_number(H, radius) {
  let cover = _covering(H, radius)
  if cover.log_number == inf { error("covering_number: no bound is proved, since " + cover.reason) }
  if cover.log_number > 709 {
    error(format("covering_number: the bound is exp({}), which is too large for a number", cover.log_number))
  }
  floor(exp(cover.log_number) * (1 + 1e-12))
}
