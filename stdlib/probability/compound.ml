# Distributions over sets and lists, and those that are made of others.

# Multiplies the weight of the outcome at hand, in a sum or an integral.
fn _weigh(factor) = _sweep(1, [], fn(_) = (nil, factor))

# A position from 1 to n, all equally likely.
fn _any_position(n) {
  if _sweeping() { _sweep(n, [], fn(k) = (k, 1 / n)) } else { min(n, floor(n * _uniform_noise([])) + 1) }
}

fn _uniform_on(X) {
  if _is_list(X) { return categorical(ones(len(X)), X) }
  if not kind(X) in {"set", "record"} { error("uniform takes two numbers, a set or a list, not one " + kind(X)) }
  let about = _set_form(X)
  if about.form == "interval" and about.high - about.low < inf { return uniform(about.low, about.high) }
  let listed = about.form in {"range", "grid", "listed"}
  if size(X) == 0 or (listed and size(X) > 2^48) or about.form in {"interval", "positive", "definite"} {
    error(format("uniform: {} is {}", X, if size(X) == 0 { "empty" } else { "too large to be drawn from evenly" }))
  }
  let parts = if listed { [] } else { map(_uniform_on, about.parts) }
  let parameters = {set: about.set, form: about.form, count: about.count, radius: about.high, parts: parts}
  _distribution("uniform", _on_set_law, parameters, (X,))
}

fn _draw_from_set(D) {
  if D.form == "power" { return draw(D.parts[1], D.count) }
  if D.form == "product" { return _point_of_parts(D.set, map(_draw, D.parts)) }
  if D.form == "simplex" {
    let waits = draw(exponential(1), D.count)
    return waits / sum(waits)
  }
  if D.form != "ball" { return D.set[_any_position(size(D.set))] }
  let length = D.radius * _draw(uniform(0, 1))^(1 / D.count)
  if D.count == 2 {
    let angle = _draw(uniform(0, 2 * pi))
    return length * [cos(angle), sin(angle)]
  }
  let direction = draw(normal(0, 1), D.count)
  length * direction / norm(direction)
}

# The logarithm of the number of members, or of the volume.
fn _log_extent(D) {
  if D.form == "ball" { return D.count * log(sqrt(pi) * D.radius) - lgamma(D.count / 2 + 1) }
  if D.form == "simplex" { return -lgamma(D.count) }
  if size(D.set) < inf { return log_size(D.set) }
  sum(map(entropy, D.parts)) * (if D.form == "power" { D.count } else { 1 })
}

let _on_set_law = {
  draw: _draw_from_set,
  continuous: fn(D) = log_size(D.set) == inf,
  log_density: fn(D, x) {
    if _is_list(x) and D.form in {"range", "grid", "listed"} and not _is_list(D.set[1]) {
      return [log_density(D, each) for each in x]
    }
    if x in D.set { -_log_extent(D) } else { -inf }
  },
  entropy: _log_extent,
}

fn _checked_shares(name, weights, items) {
  _require(name, "weights", "finite and 0 or more", weights, fn(v) = 0 <= v < inf)
  if len(shape(weights)) != 1 { error(name + ": the weights must be a list of numbers") }
  _require_positive(name, "the sum of the weights", sum(weights))
  if items != nil and len(items) != len(weights) {
    error(format("{}: there are {} weights for {} items", name, len(weights), len(items)))
  }
  weights / sum(weights)
}

## One of the values, each with a probability in proportion to its weight. Without values, they are
## 1..len(weights).
##     draw(categorical([3, 1], ["common", "rare"]), 5)
fn categorical(weights, values = nil) {
  let listed = if values == nil { nil } else { vector(values) }
  let shares = _checked_shares("categorical", weights, listed)
  _distribution("categorical", _categorical_law,
    {weights: shares, values: if values == nil { vector(1..len(shares)) } else { listed }})
}

# A position with these probabilities, by halving where they are many.
fn _pick(shares) {
  let n = len(shares)
  if _sweeping() { return _sweep(n, [], fn(k) = (k, shares[k])) }
  let reached = cumsum(shares)
  let u = _uniform_noise([]) * reached[n]
  if n <= 32 { return min(n, sum(reached < u) + 1) }
  var passed = 0
  for power in reverse(0..ceil(log2(n)) - 1) {
    passed += 2^power * (reached[min(n, passed + 2^power)] < u)
  }
  min(n, passed + 1)
}

let _categorical_law = {
  draw: fn(D) = D.values[_pick(D.weights)],
  log_density: fn(D, x) {
    if _is_list(x) and not _is_list(D.values[1]) { return [log_density(D, each) for each in x] }
    let numbers = _is_array(x) and _is_array(D.values) and len(shape(D.values)) == 1
    log(sum(D.weights * (if numbers { D.values == x } else { [same(value, x) for value in D.values] })))
  },
}

## An outcome of one of the parts, which is chosen with a probability in proportion to its weight.
##     cdf(mixture([1, 3], [normal(-2, 1), normal(2, 1)]), 0)
fn mixture(weights, parts) {
  if not _is_list(parts) { error("mixture: parts must be a list of distributions, not a " + kind(parts)) }
  for part in parts { _law(part) }
  _distribution("mixture", _mixture_law, {weights: _checked_shares("mixture", weights, parts), parts: parts})
}

fn _draw_part(parts, k, first, last) {
  if first == last { return _draw(parts[first]) }
  let middle = floor((first + last) / 2)
  if k <= middle { _draw_part(parts, k, first, middle) } else { _draw_part(parts, k, middle + 1, last) }
}

fn _mean_over_parts(D, f) = sum([D.weights[i] * f(D.parts[i]) for i in 1..len(D.parts)], axis = 1)

let _mixture_law = {
  draw: fn(D) = _draw_part(D.parts, _pick(D.weights), 1, len(D.parts)),
  continuous: fn(D) = _is_continuous(D.parts[1]),
  log_density: fn(D, x) {
    if len(unique(map(_is_continuous, D.parts))) > 1 {
      error("log_density: a mixture of discrete and continuous parts has no density")
    }
    logsumexp([log(D.weights[i]) + log_density(D.parts[i], x) for i in 1..len(D.parts)], axis = 1)
  },
  cdf: fn(D, x) = min(1, _mean_over_parts(D, fn(part) = cdf(part, x))),
  quantile: fn(D, p) {
    let ends = [quantile(D.parts[i], [0, 1]) for i in 1..len(D.parts) if D.weights[i] > 0]
    where(p == 0, min(ends), where(p == 1, max(ends), _inverse_cdf(D, where(p == 1, 0.5, p))))
  },
  mean: fn(D) = _mean_over_parts(D, _mean_of),
}

# In a formula, the value of an `if` between two distributions that cannot be merged.
fn _either(condition, a, b) = _distribution("either", _either_law, {condition: condition, a: a, b: b})

fn _of_either(D, f) = if D.condition { f(D.a) } else { f(D.b) }

let _either_law = {
  draw: fn(D) = _of_either(D, _draw),
  continuous: fn(D) = _of_either(D, _is_continuous),
  log_density: fn(D, x) = _of_either(D, fn(part) = log_density(part, x)),
  cdf: fn(D, x) = _of_either(D, fn(part) = cdf(part, x)),
  mean: fn(D) = _of_either(D, _mean_of),
  median: fn(D) = _of_either(D, _median_of),
}

## The distribution that picks an example of S, by its weight if it has one. A sample from it is a
## bootstrap sample, and its rows are still those of S.
##     sample(empirical(examples([1, 2, 3])), 5).x
fn empirical(S) {
  if _is_list(S) { return empirical(examples(S)) }
  if kind(S) != "sample" { error("empirical: S must be a sample, not a " + kind(S)) }
  if len(S) == 0 { error("empirical: the sample is empty") }
  let positions = if all(S.weights == 1) { uniform(1..len(S)) } else { categorical(S.weights) }
  _distribution("empirical", _empirical_law, {sample: S, positions: positions}, (S,))
}

let _empirical_law = {
  draw: fn(D) = _example_at(D.sample, _draw(D.positions)),
  sample: fn(D, m) = _unweighted(D.sample)[_draws(D.positions, m)],
}

## The distribution of f(z), where z is an outcome of D.
##     outcomes(pushforward(uniform(1..6), fn(z) = z % 2))
fn pushforward(D, f) {
  let law = if _law(D, "estimate") == nil { _pushforward_law } else { _through_base_law }
  _distribution("pushforward", law, {base: D, f: _function_for("pushforward", f)})
}

let _pushforward_law = {draw: fn(D) = D.f(_draw(D.base))}
# For a base whose draws are costly, and which has its own way to a mean.
let _through_base_law = with(_pushforward_law,
  draws = fn(D, m) = map(D.f, _draws(D.base, m)), estimate = fn(D, g) = _mean_under(D.base, fn(z) = g(D.f(z))))

## D on the condition that f(z) is true of its outcome z.
##     expectation(given(normal(0, 1), fn(z) = z > 0))
fn given(D, f) {
  _law(D)
  _function_for("given", f)
  let chance = _mean_under(D, fn(z) = _truth_for("given", f(z)))
  if chance.value == 0 or (chance.method == "monte-carlo" and chance.value < chance.error) {
    error(format("given: the condition has no probability under {} that can be told from 0", D) +
      "\nnote: conditional(D, x) is the distribution of y at one x")
  }
  let known = chance.method != "monte-carlo" and chance.error <= 1e-9 * chance.value + 2e-15
  _distribution("given", _given_law, {base: D, f: f, chance: chance.value, known: known}, (D, f))
}

# Rejection: m outcomes of the base that meet the condition.
fn _rejection_draws(D, m) {
  if m / D.chance > 1e10 {
    error(format("the condition has the probability {:.3g}, too small to draw from by rejection", D.chance))
  }
  var kept = []
  while len(kept) < m {
    let tries = _draws(D.base, ceil(min(2^18, 1.1 * (m - len(kept)) / D.chance)))
    kept = concat(kept, filter(D.f, tries))
  }
  kept[1..m]
}

let _given_law = {
  draw: fn(D) {
    if not (_sweeping() and D.known) { return _rejection_draws(D, 1)[1] }
    let z = _draw(D.base)
    _weigh(D.f(z) / D.chance)
    z
  },
  draws: _rejection_draws,
  continuous: fn(D) = _is_continuous(D.base),
  log_density: fn(D, x) = if D.f(x) { log_density(D.base, x) - log(D.chance) } else { -inf },
}
