# Draws, densities and quantiles of any distribution.
#
# _distribution(name, law, parameters) makes one. The parameters become its fields, and the law is
# a record of functions, of which it needs only one of the first two:
#   draw(D)             an outcome, made with _draw from other distributions
#   noise(D, shape)     independent coordinates at random; shape(D) is then that of one outcome
#   sweep(D)            stands in for either in a sum or an integral: see _sweep in families.ml
#   draws(D, m), sample(D, m)  a list or a sample, where it knows better than m single draws
#   continuous(D)       whether log_density is of a density, and not of a mass
#   log_density(D, x), cdf(D, x), quantile(D, p), mean(D), median(D), variance(D),
#   entropy(D), conditional(D, x), estimate(D, f), kl(P, Q) for two of the one law
# The rest is worked out from these.

fn _draw(D) {
  if _sweeping() and _law(D, "sweep") != nil { return _law(D).sweep(D) }
  let law = _law(D)
  if _law(D, "draw") != nil { law.draw(D) } else { law.noise(D, law.shape(D)) }
}

fn _draws(D, m) = if _law(D, "draws") == nil { _draw_many(D, m) } else { _law(D).draws(D, m) }

## A random outcome of D; or with a shape, a list or an array of independent ones. In a formula it
## is fresh for each example.
##     draw(normal(0, 1), [2, 3])
fn draw(D, shape = nil) {
  if shape == nil { return _draw(D) }
  let lengths = _flatten(shape)
  if not all(lengths >= 0 and lengths == floor(lengths)) {
    error(format("draw: the shape must be a count or a list of counts, not {}", shape))
  }
  let (law, count) = (_law(D), prod(lengths))
  if _law(D, "noise") != nil and not _sweeping() and (_tracing() or count < 10_000) {
    return law.noise(D, concat(lengths, law.shape(D)))
  }
  _nested(if _tracing() or _sweeping() { [_draw(D) for _ in 1..count] } else { _draws(D, count) }, lengths)
}

fn _nested(items, lengths) {
  if len(lengths) == 0 { return items[1] }
  if len(lengths) == 1 { return items }
  if _is_array(items) { return reshape(items, concat(lengths, shape(items)[2..len(shape(items))])) }
  let rest = lengths[2..len(lengths)]
  [_nested(items[(i - 1) * prod(rest) + 1..i * prod(rest)], rest) for i in 1..lengths[1]]
}

## A sample of m independent outcomes of D. Pairs become labelled examples.
##     sample(normal(0, 1), 5)
fn sample(D, m) {
  if kind(m) != "number" or not (m >= 0 and m == floor(m)) { error(format("sample: m must be a count, not {}", m)) }
  let own = _law(D, "sample")
  if own != nil { own(D, m) } else if _law(D, "draws") == nil { _sample(D, m) } else { _examples_of(_draws(D, m)) }
}

fn _is_pair(z) = kind(z) == "tuple" and len(z) == 2

fn _examples_of(outcomes) {
  if len(outcomes) > 0 and kind(outcomes[1]) == "nil" {
    error("sample: an outcome is nil\nnote: the last line of a distribution is its outcome")
  }
  if len(outcomes) == 0 or not _is_pair(outcomes[1]) { return examples(outcomes) }
  examples([x for (x, _) in outcomes], [y for (_, y) in outcomes])
}

## The list of (outcome, probability) for a distribution whose draws are all finite, each outcome
## once and none that is impossible.
##     outcomes(binomial(2, 0.5))
fn outcomes(D) {
  let rows = _replay(fn() = _draw(D))
  if rows == nil { error(format("{} has too many outcomes to list, or a continuous draw", D)) }
  _merged_outcomes(rows)
}

fn _merged_outcomes(rows) {
  let distinct = set([z for (z, _) in rows])
  var masses = zeros(size(distinct))
  for (z, mass) in rows { masses[index(distinct, z)] += mass }
  zip(vector(distinct), masses / sum(masses))
}

## The logarithm of the density of D at x, or of the probability of x where D is discrete. For a
## distribution of numbers, x may be a list of them. It can be differentiated.
##     log_density(normal(0, 1), [0, 1])
fn log_density(D, x) {
  let own = _law(D, "log_density")
  if own == nil { return _log_mass(D, x) }
  if _law(D, "shape") == nil { return own(D, x) }
  let (lengths, point) = (_law(D).shape(D), _numbers(x))
  if len(lengths) == 0 { return own(D, point) }
  if len(shape(point)) > len(lengths) { return [log_density(D, each) for each in point] }
  if prod(shape(point)) != prod(lengths) {
    error(format("log_density: an outcome has the shape {}, and x has {}", lengths, shape(point)))
  }
  sum(own(D, reshape(point, lengths)))
}

## The density of D at x, or the probability of x where D is discrete: exp of `log_density`.
##     density(binomial(4, 0.5), [0, 1, 2])
fn density(D, x) = exp(log_density(D, x))

fn _log_mass(D, x) {
  let joint = if _is_pair(x) and _draws_input(D) { _log_joint(D, x[1], x[2]) }
  if joint != nil { return joint }
  let rows = _replay(fn() = same(_draw(D), x))
  if rows == nil {
    error(format("log_density: {} has no density that is known", D) +
      "\nnote: a declared distribution has one where its draws are finite, but for those of x and y in a pair (x, y)")
  }
  log(sum([hit * mass for (hit, mass) in rows]))
}

fn _is_continuous(D) = _law(D, "continuous") != nil and _law(D).continuous(D)

fn _mean_of(D) {
  let own = _law(D, "mean")
  if own != nil { own(D) } else if _tracing() { _summed(D, identity) } else { expectation(D, identity) }
}

fn _median_of(D) = if _law(D, "median") != nil { _law(D).median(D) } else { quantile(D, 0.5) }

# What mean(D) and variance(D) give. A law without a variance may state a centre that is no mean.
fn _first_moment(D) = if _law(D, "variance") != nil { _mean_of(D) } else { expectation(D) }

fn _variance_of(D) {
  if _law(D, "variance") != nil { return _law(D).variance(D) }
  let centre = expectation(D)
  expectation(D, fn(z) = (z - centre)^2)
}

## The probability that an outcome of D is at most x; for a list, that for each item.
##     cdf(normal(0, 1), 1.96)
fn cdf(D, x) {
  let own = _law(D, "cdf")
  if own != nil { return own(D, _numbers(x)) }
  if _is_list(x) { [cdf(D, each) for each in x] } else { probability(D, fn(z) = _one_number(z) <= x) }
}

fn _one_number(z) {
  if kind(z) != "number" and kind(z) != "boolean" { error("the outcomes must be numbers, not a " + kind(z)) }
  z
}

## The least x with cdf(D, x) >= p. For a list of numbers in place of D it goes evenly from the
## least at p = 0 to the largest at p = 1, in a straight line between neighbours. p may be a list.
##     quantile(normal(0, 1), 0.975)
##     quantile([1, 2, 3, 4], [0.25, 0.5])
fn quantile(D, p) {
  _require("quantile", "p", "from 0 to 1", p, fn(v) = 0 <= v <= 1)
  if _is_list(D) { return _quantile_of_list(_flatten(D), p) }
  if _law(D, "quantile") != nil { return _law(D).quantile(D, p) }
  if _law(D, "cdf") != nil { return _inverse_cdf(D, p) }
  let rows = _replay(fn() = _one_number(_draw(D)))
  if rows != nil { return _quantile_of_rows(sort(rows), p) }
  let exact = _estimate(D, fn(z) = _one_number(z) <= 0).method != "monte-carlo"
  if exact { _inverse_cdf(D, p) } else { _quantile_of_list(_draws(D, 2^20), p) }
}

fn _quantile_of_list(numbers, p) {
  let place = 1 + _flatten(p) * (_count_for("quantile", numbers, nil) - 1)
  let ends = reshape(_ranked(numbers, concat(floor(place), ceil(place))), [2, len(place)])
  let (below, above) = (ends[1], ends[2])
  _nested(where(below == above, below, below + (place - floor(place)) * (above - below)), shape(p))
}

fn _quantile_of_rows(rows, p) {
  if _is_list(p) { return [_quantile_of_rows(rows, each) for each in p] }
  let reached = cumsum([mass for (_, mass) in rows])
  rows[argmax(reached / reached[len(rows)] >= p * (1 - 1e-14))][1]
}

# Bisection down to neighbouring numbers, which also lands on the steps of a discrete distribution.
# `low` and `high` are the ends of the range of D.
fn _inverse_cdf(D, p, low = -inf, high = inf) {
  let largest = 1.7e308
  fn reaches(x) { let mass = cdf(D, x); mass >= p and mass > 0 }
  var (below, above) = (0 * cdf(D, 0) + 0 * p - 1, 0 * cdf(D, 0) + 0 * p + 1)
  while any(reaches(below) and below > -largest) { below = where(reaches(below), max(-largest, -2 * below^2), below) }
  while any(not reaches(above) and above < largest) { above = where(reaches(above), above, min(largest, 2 * above^2)) }
  while true {
    let middle = where(below < 0 and above > 0, 0, below / 2 + above / 2)
    if not any(below < middle and middle < above) { break }
    let reached = reaches(middle)
    below = where(reached, below, middle)
    above = where(reached, middle, above)
  }
  where(p == 0 and low > -inf, low, where(p == 1 and high < inf, high, above))
}

# Stops unless `holds` is true of every number in a parameter. In a formula, the VM runs an example
# that fails again, and then the value can be shown.
fn _require(name, parameter, wanted, value, holds) {
  if not _is_array(value) { error(format("{}: {} must be numbers, not a {}", name, parameter, kind(value))) }
  if _is_traced(value) { return assert(all(holds(value))) }
  if not all(holds(value)) { error(format("{}: {} must be {}, not {}", name, parameter, wanted, value)) }
}
