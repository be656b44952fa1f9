# The classic families of distributions; distributions.ml says what a law holds. Lists as parameters
# give independent coordinates.
#
# _sweep(count, shape, f, open) is a draw inside a sum or an integral. It hands f a variable that
# runs over 1..count, or with a count of 0 over (0, 1), and f gives the outcome there and its weight.
# An unbounded range is `open`: it is cut off far out in both tails.

fn _require_finite(name, parameter, value) {
  if not _is_between(value, -inf, inf) { _require(name, parameter, "finite", value, fn(v) = abs(v) < inf) }
}

fn _require_positive(name, parameter, value) {
  if not _is_between(value, 0, inf) { _require(name, parameter, "above 0", value, fn(v) = 0 < v < inf) }
}

fn _require_chance(name, value) {
  if not _is_between(value, 0, 1) { _require(name, "p", "from 0 to 1", value, fn(v) = 0 <= v <= 1) }
}

# x log(y), where 0 log(0) is 0.
fn _x_log(x, y) = where(x == 0, 0, x * log(y))

# 1 - exp(-x), without losing the digits of a small x.
fn _one_less_exp(x) = 2 * tanh(x / 2) / (1 + tanh(x / 2))

fn _is_count(x) = x >= 0 and x == floor(x) and x < inf

## The normal distribution with this mean and standard deviation.
##     cdf(normal(100, 15), 130)
fn normal(mean = 0, sd = 1) {
  _require_finite("normal", "mean", mean)
  _require_positive("normal", "sd", sd)
  _distribution("normal", _normal_law, {mean: mean, sd: sd})
}

# Box and Muller 1958, which the engine runs on whole vectors.
fn _normal_noise(lengths) = sqrt(-2 * log(_uniform_noise(lengths))) * cos(2 * pi * _uniform_noise(lengths))

let _normal_law = {
  shape: fn(D) = shape(D.mean + D.sd),
  noise: fn(D, lengths) = D.mean + D.sd * _normal_noise(lengths),
  sweep: fn(D) = _sweep(0, shape(D.mean + D.sd), fn(t) {
    let z = 64 * (t - 0.5)
    (D.mean + D.sd * z, 64 / sqrt(2 * pi) * exp(-z^2 / 2))
  }, open = true),
  continuous: fn(_) = true,
  log_density: fn(D, x) = -((x - D.mean) / D.sd)^2 / 2 - (log(D.sd) + log(2 * pi) / 2),
  cdf: fn(D, x) {
    let z = (x - D.mean) / D.sd
    # Quadrature knows the range of erf, and has no need of the far tail that it loses.
    if _is_traced(z) and _sweeping() { (1 + erf(z / sqrt(2))) / 2 } else { _special("normal_cdf", z) }
  },
  quantile: fn(D, p) = D.mean + D.sd * _special("normal_quantile", p),
  mean: fn(D) = D.mean + 0 * D.sd,
  variance: fn(D) = 0 * D.mean + D.sd^2,
  median: _mean_of,
  entropy: fn(D) = sum(0 * D.mean + log(D.sd) + (1 + log(2 * pi)) / 2),
  kl: fn(P, Q) = sum(log(Q.sd / P.sd) + ((P.sd / Q.sd)^2 + ((P.mean - Q.mean) / Q.sd)^2 - 1) / 2),
}

## The even distribution on the numbers from a to b; or as uniform(X), on a bounded set or the
## items of a list.
##     expectation(uniform(0, 1), fn(x) = x^2)
##     draw(uniform({"heads", "tails"}))
fn uniform(a, b = nil) {
  if b == nil { return _uniform_on(a) }
  _require_finite("uniform", "a", a)
  _require_finite("uniform", "b", b)
  _require_positive("uniform", "b - a", b - a)
  _distribution("uniform", _uniform_law, {a: a, b: b})
}

let _uniform_law = {
  shape: fn(D) = shape(D.a + D.b),
  noise: fn(D, lengths) = D.a + (D.b - D.a) * _uniform_noise(lengths),
  sweep: fn(D) = _sweep(0, shape(D.a + D.b), fn(t) = (D.a + (D.b - D.a) * t, 1)),
  continuous: fn(_) = true,
  log_density: fn(D, x) = where(D.a <= x <= D.b, -log(D.b - D.a), -inf),
  cdf: fn(D, x) = clamp((x - D.a) / (D.b - D.a), 0, 1),
  quantile: fn(D, p) = D.a + (D.b - D.a) * p,
  mean: fn(D) = (D.a + D.b) / 2,
  variance: fn(D) = (D.b - D.a)^2 / 12,
  median: _mean_of,
  entropy: fn(D) = sum(log(D.b - D.a)),
}

## 1 with probability p, and else 0.
##     draw(bernoulli(0.3), 10)
fn bernoulli(p) {
  _require_chance("bernoulli", p)
  _distribution("bernoulli", _bernoulli_law, {p: p})
}

let _bernoulli_law = {
  shape: fn(D) = shape(D.p),
  noise: fn(D, lengths) = (_uniform_noise(lengths) < D.p) + 0,
  sweep: fn(D) = _sweep(2, shape(D.p), fn(k) = (k - 1, where(k == 2, D.p, 1 - D.p))),
  log_density: fn(D, x) = where(x == 1, log(D.p), where(x == 0, log(1 - D.p), -inf)),
  cdf: fn(D, x) = where(x >= 1, 1, where(x >= 0, 1 - D.p, 0)),
  quantile: fn(D, p) = (p > 1 - D.p or D.p == 1) + 0,
  mean: fn(D) = D.p,
  variance: fn(D) = D.p * (1 - D.p),
  entropy: fn(D) = 0 - sum(_x_log(D.p, D.p) + _x_log(1 - D.p, 1 - D.p)),
  kl: fn(P, Q) = sum(_x_log(P.p, P.p / Q.p) + _x_log(1 - P.p, (1 - P.p) / (1 - Q.p))),
}

## The number of successes in n independent trials, each with probability p.
##     cdf(binomial(200, 0.05), 10)
fn binomial(n, p) {
  _require("binomial", "n", "a count of at most 2^31 - 1", n, fn(v) = _is_count(v) and v < 2^31)
  _require_chance("binomial", p)
  _distribution("binomial", _binomial_law, {n: n, p: p})
}

# A count with at most this variance lies so near its mean, but for a chance that rounds to 0.
fn _spread_of_count(variance) = ceil(40 * sqrt(variance) + 200)

# A sum over the counts near `centre`. Where that depends on another draw, they are a fixed number
# from 0, and outcomes that would need more are left to Monte Carlo.
fn _sweep_counts(D, centre, most) {
  var (first, count) = (0, if _is_traced(most) { 400 } else { min(max(most) + 1, 400) })
  if not _is_traced(centre) and not _is_traced(most) {
    let spread = _spread_of_count(max(centre))
    first = max(0, floor(centre) - spread)
    count = max(min(most, ceil(centre) + spread) - first) + 1
  } else if count == 400 {
    assert(all(centre <= 150))
  }
  _sweep(count, shape(centre), fn(k) = (first + k - 1, exp(_law(D).log_density(D, first + k - 1))))
}

let _binomial_law = {
  shape: fn(D) = shape(D.n + D.p),
  noise: fn(D, lengths) = _special("binomial_draw", _uniform_noise(lengths), D.n, D.p),
  sweep: fn(D) = _sweep_counts(D, D.n * D.p, D.n),
  log_density: fn(D, x) {
    let ways = lgamma(D.n + 1) - lgamma(x + 1) - lgamma(D.n - x + 1)
    where(_is_count(x) and x <= D.n, ways + _x_log(x, D.p) + _x_log(D.n - x, 1 - D.p), -inf)
  },
  cdf: fn(D, x) {
    let k = clamp(floor(x), 0, max(0, D.n - 1))
    where(x < 0, 0, where(x >= D.n, 1, _beta_cdf(1 - D.p, max(1, D.n - k), k + 1)))
  },
  quantile: fn(D, p) = where(p == 1 and D.p > 0, D.n, _inverse_cdf(D, p, 0)),
  mean: fn(D) = D.n * D.p,
  variance: fn(D) = D.n * D.p * (1 - D.p),
}

## The number of events that come at this mean rate.
##     exp(log_density(poisson(2), 0))
fn poisson(rate) {
  _require("poisson", "rate", "0 or more", rate, fn(v) = v >= 0)
  _distribution("poisson", _poisson_law, {rate: rate})
}

let _poisson_law = {
  shape: fn(D) = shape(D.rate),
  noise: fn(D, lengths) {
    _require("poisson", "rate", "below 2^31 for a draw", D.rate, fn(v) = v < 2^31)
    _special("poisson_draw", _uniform_noise(lengths), D.rate)
  },
  sweep: fn(D) = _sweep_counts(D, D.rate, inf),
  log_density: fn(D, x) = where(_is_count(x), _x_log(x, D.rate) - D.rate - lgamma(x + 1), -inf),
  cdf: fn(D, x) = where(x < 0, 0, _special("gamma_tail", D.rate, max(0, floor(x)) + 1)),
  quantile: fn(D, p) = where(p == 1 and D.rate > 0, inf, _inverse_cdf(D, p, 0)),
  mean: fn(D) = D.rate,
  variance: fn(D) = D.rate,
  kl: fn(P, Q) = sum(_x_log(P.rate, P.rate / Q.rate) + Q.rate - P.rate),
}

## The wait for the first of events that come at this rate; its mean is 1 / rate.
##     quantile(exponential(2), 0.5)
fn exponential(rate = 1) {
  _require_positive("exponential", "rate", rate)
  _distribution("exponential", _exponential_law, {rate: rate})
}

let _exponential_law = {
  shape: fn(D) = shape(D.rate),
  noise: fn(D, lengths) = -log(_uniform_noise(lengths)) / D.rate,
  sweep: fn(D) = _sweep_gamma(1, D.rate),
  continuous: fn(_) = true,
  log_density: fn(D, x) = where(x >= 0, log(D.rate) - D.rate * x, -inf),
  cdf: fn(D, x) = _one_less_exp(D.rate * max(x, 0)),
  quantile: fn(D, p) = 0 - log1p(-p) / D.rate,
  mean: fn(D) = 1 / D.rate,
  variance: fn(D) = 1 / D.rate^2,
  median: fn(D) = log(2) / D.rate,
  entropy: fn(D) = sum(1 - log(D.rate)),
  kl: fn(P, Q) = sum(log(P.rate / Q.rate) + Q.rate / P.rate - 1),
}

## The gamma distribution, whose mean is shape / rate.
##     expectation(gamma(3, 2))
fn gamma(shape, rate = 1) {
  _require_positive("gamma", "shape", shape)
  _require_positive("gamma", "rate", rate)
  _distribution("gamma", _gamma_law, {shape: shape, rate: rate})
}

# a log(a) - a - lgamma(a), by Stirling's series where those terms would cancel.
fn _stirling_gap(a) = where(a > 1000, log(a / (2 * pi)) / 2 - 1 / (12 * a), a * log(a) - a - lgamma(a))

# Over d = log(x / mean), in which the density is smooth whatever the shape.
fn _sweep_gamma(a, rate) = _sweep(0, shape(a + rate), fn(t) {
  let reach = 150 / a + 18 / sqrt(a)
  let width = reach + log1p(4 * reach)
  let d = width * t - reach
  (a / rate * exp(d), width * exp(_stirling_gap(a) + a * (d + 1 - exp(d))))
}, open = true)

fn _digamma(a) = grad(fn(v) = sum(lgamma(v)))(a)

let _gamma_law = {
  shape: fn(D) = shape(D.shape + D.rate),
  noise: fn(D, lengths) = _special("gamma_draw", _uniform_noise(lengths), D.shape) / D.rate,
  sweep: fn(D) = _sweep_gamma(D.shape, D.rate),
  continuous: fn(_) = true,
  log_density: fn(D, x) {
    let power = where(x == 0, _x_log(D.shape - 1, 0), (D.shape - 1) * log(x))
    where(0 <= x < inf, power - D.rate * x + (D.shape * log(D.rate) - lgamma(D.shape)), -inf)
  },
  cdf: fn(D, x) = _special("gamma_cdf", D.rate * x, D.shape),
  quantile: fn(D, p) = where(p == 1, inf, _inverse_cdf(D, p, 0)),
  mean: fn(D) = D.shape / D.rate,
  variance: fn(D) = D.shape / D.rate^2,
  entropy: fn(D) = sum(D.shape - log(D.rate) + lgamma(D.shape) + (1 - D.shape) * _digamma(D.shape)),
  kl: fn(P, Q) = sum((P.shape - Q.shape) * _digamma(P.shape) - lgamma(P.shape) + lgamma(Q.shape) +
    Q.shape * log(P.rate / Q.rate) + P.shape * (Q.rate / P.rate - 1)),
}

## The beta distribution on the numbers from 0 to 1, whose mean is a / (a + b).
##     quantile(beta(11, 190), 0.95)
fn beta(a, b) {
  _require_positive("beta", "a", a)
  _require_positive("beta", "b", b)
  _distribution("beta", _beta_law, {a: a, b: b})
}

fn _log_beta(a, b) = lgamma(a) + lgamma(b) - lgamma(a + b)

# GSL's continued fraction gives nan near the mean when a and b are both huge, which is just where
# the normal approximation of Peizer and Pratt 1968 is at its best.
fn _beta_cdf(x, a, b) {
  let found = _special("beta_cdf", x, a, b)
  if not _is_traced(found) and not any(missing(found)) { return found }
  let (n, p) = (a + b - 1, 1 - x)
  fn bend(ratio) = (1 - ratio) / 3 + (1 - ratio)^2 / 6
  let gap = b - 1 / 3 - (n + 1 / 3) * p + 0.02 * (x / b - p / a + (x - 0.5) / (n + 1))
  let stretch = 1 + x * bend((b - 0.5) / (n * p)) + p * bend((a - 0.5) / (n * x))
  where(missing(found), _special("normal_cdf", gap * sqrt(stretch / ((n + 1 / 6) * p * x))), found)
}

# The logarithm of a gamma draw, which for a small shape would itself round to 0.
fn _log_gamma_noise(a, lengths) {
  log(_special("gamma_draw", _uniform_noise(lengths), a + 1)) + log(_uniform_noise(lengths)) / a
}

# The expectation under P of log_density(Q).
fn _beta_cross(P, Q) {
  let both = _digamma(P.a + P.b)
  sum((Q.a - 1) * (_digamma(P.a) - both) + (Q.b - 1) * (_digamma(P.b) - both) - _log_beta(Q.a, Q.b))
}

let _beta_law = {
  shape: fn(D) = shape(D.a + D.b),
  noise: fn(D, lengths) = sigmoid(_log_gamma_noise(D.a, lengths) - _log_gamma_noise(D.b, lengths)),
  sweep: fn(D) = _sweep(0, shape(D.a + D.b), fn(t) {
    let (a, b) = (D.a, D.b)
    let (spread, centre) = (18 * sqrt(1 / a + 1 / b), log(a / b))
    let width = 150 / a + 150 / b + 2 * spread
    let odds = centre - 150 / a - spread + width * t
    let peak = _stirling_gap(a) + _stirling_gap(b) - _stirling_gap(a + b)
    let fall = a * (softplus(-odds) - softplus(-centre)) + b * (softplus(odds) - softplus(centre))
    let below_one = where(b > 0.7, 1 - 2^-53, 1)  # only outcomes of no weight would round to 1
    (below_one * sigmoid(odds), width * exp(peak - fall))
  }, open = true),
  continuous: fn(_) = true,
  log_density: fn(D, x) {
    let left = where(x == 0, _x_log(D.a - 1, 0), (D.a - 1) * log(x))
    let right = where(x == 1, _x_log(D.b - 1, 0), (D.b - 1) * log1p(-x))
    where(0 <= x <= 1, left + right - _log_beta(D.a, D.b), -inf)
  },
  cdf: fn(D, x) = _beta_cdf(x, D.a, D.b),
  quantile: fn(D, p) = _inverse_cdf(D, p, 0, 1),
  mean: fn(D) = D.a / (D.a + D.b),
  variance: fn(D) = D.a * D.b / ((D.a + D.b)^2 * (D.a + D.b + 1)),
  entropy: fn(D) = -_beta_cross(D, D),
  kl: fn(P, Q) = _beta_cross(P, P) - _beta_cross(P, Q),
}

## Student's t distribution with df degrees of freedom, stretched by `scale` about `location`.
##     quantile(student_t(10), 0.975)
fn student_t(df, location = 0, scale = 1) {
  _require_positive("student_t", "df", df)
  _require_finite("student_t", "location", location)
  _require_positive("student_t", "scale", scale)
  _distribution("student_t", _student_t_law, {df: df, location: location, scale: scale})
}

fn _log_student_t(df, z) {
  let half = df / 2
  let peak = where(df > 2000, -log(2 * pi) / 2 - 1 / (4 * df), lgamma(half + 0.5) - lgamma(half) - log(df * pi) / 2)
  peak - (half + 0.5) * log1p(z^2 / df)
}

let _student_t_law = {
  shape: fn(D) = shape(D.df + D.location + D.scale),
  noise: fn(D, lengths) {
    let spread = sqrt(D.df / 2) * exp(-_log_gamma_noise(D.df / 2, lengths) / 2)
    D.location + D.scale * spread * _normal_noise(lengths)
  },
  sweep: fn(D) = _sweep(0, shape(D.df + D.location + D.scale), fn(t) {
    let width = 2 * min(330, 4.3 + 330 / D.df)
    let (up, down) = (exp(width * (t - 0.5)) / 2, exp(width * (0.5 - t)) / 2)
    (D.location + D.scale * (up - down), width * exp(log(up + down) + _log_student_t(D.df, up - down)))
  }, open = true),
  continuous: fn(_) = true,
  log_density: fn(D, x) = _log_student_t(D.df, (x - D.location) / D.scale) - log(D.scale),
  cdf: fn(D, x) = _special("student_t_cdf", (x - D.location) / D.scale, D.df),
  quantile: fn(D, p) = where(p == 0, -inf, where(p == 1, inf, where(p == 0.5, D.location, _inverse_cdf(D, p)))),
  mean: fn(D) = D.location + 0 * (D.df + D.scale),
  median: _mean_of,
}

## The Laplace distribution, whose density falls as exp(-|x - mean| / scale).
##     entropy(laplace(0, 1))
fn laplace(mean = 0, scale = 1) {
  _require_finite("laplace", "mean", mean)
  _require_positive("laplace", "scale", scale)
  _distribution("laplace", _laplace_law, {mean: mean, scale: scale})
}

fn _laplace_quantile(D, p) = D.mean + D.scale * where(p < 0.5, log(2 * p), -log(2 - 2 * p))

let _laplace_law = {
  shape: fn(D) = shape(D.mean + D.scale),
  noise: fn(D, lengths) = _laplace_quantile(D, _uniform_noise(lengths)),
  sweep: fn(D) = _sweep(0, shape(D.mean + D.scale), fn(t) {
    let z = 512 * (t - 0.5)
    (D.mean + D.scale * z, 256 * exp(-abs(z)))
  }, open = true),
  continuous: fn(_) = true,
  log_density: fn(D, x) = -abs(x - D.mean) / D.scale - log(2 * D.scale),
  cdf: fn(D, x) {
    let tail = exp(-abs(x - D.mean) / D.scale) / 2
    where(x < D.mean, tail, 1 - tail)
  },
  quantile: _laplace_quantile,
  mean: fn(D) = D.mean + 0 * D.scale,
  variance: fn(D) = 0 * D.mean + 2 * D.scale^2,
  median: _mean_of,
  entropy: fn(D) = sum(0 * D.mean + 1 + log(2 * D.scale)),
}

## The normal distribution of vectors with this mean and covariance matrix.
##     draw(multinormal([0, 0], [[2, 1], [1, 2]]))
fn multinormal(mean, covariance) {
  let centre = _flatten(_numbers(mean))
  _require_finite("multinormal", "mean", centre)
  if not _is_array(covariance) or not same(shape(covariance), [len(centre), len(centre)]) {
    error(format("multinormal: the covariance must be a {} x {} matrix", len(centre), len(centre)))
  }
  if not _is_traced(covariance) and not covariance in positive_definite(len(centre)) {
    error(format("multinormal: the covariance must be symmetric and positive definite, not {}", covariance))
  }
  let parameters = {mean: centre, covariance: covariance, root: cholesky(covariance)}
  _distribution("multinormal", _multinormal_law, parameters, (centre, covariance))
}

# The logarithm of the root of the covariance's determinant.
fn _log_volume(D) = sum(log(diag(D.root)))

let _multinormal_law = {
  shape: fn(D) = shape(D.mean),
  draw: fn(D) = D.mean + D.root @ _draw(normal(zeros(len(D.mean)), 1)),
  continuous: fn(_) = true,
  log_density: fn(D, x) = -sum((inverse(D.root) @ (x - D.mean))^2) / 2 - (_log_volume(D) + len(x) * log(2 * pi) / 2),
  mean: fn(D) = D.mean,
  variance: fn(D) = diag(D.covariance),
  entropy: fn(D) = _log_volume(D) + len(D.mean) * (1 + log(2 * pi)) / 2,
  kl: fn(P, Q) {
    let apart = sum(solve(Q.root, P.root)^2) + sum(solve(Q.root, P.mean - Q.mean)^2)
    (apart - len(P.mean)) / 2 + _log_volume(Q) - _log_volume(P)
  },
}
