# Means under a distribution: true risk, probability, entropy and divergence. expectation.c chooses
# between a sum, quadrature and Monte Carlo.

## {value, error, method} for the true risk of h under D; or as estimate(D, f), for the expectation
## of f. The method is "exact", "quadrature" or "monte-carlo", whose error is three standard errors.
##     estimate(normal(0, 1), fn(z) = z > 1)
fn estimate(h, L, D = nil) {
  if D == nil and kind(h) == "distribution" { return _mean_under(h, _function_for("estimate", L)) }
  if kind(L) != "loss" { error("estimate: L must be a loss, not a " + kind(L)) }
  _law(D)
  _estimate(D, _function_for("estimate", h), L)
}

fn _mean_under(D, f) = if _law(D, "estimate") == nil { _estimate(D, f) } else { _law(D).estimate(D, f) }

fn _function_for(name, f) {
  if not kind(f) in {"function", "hypothesis"} { error(name + ": expected a function, not a " + kind(f)) }
  f
}

## The mean of f(z) over the outcomes z of D. f gives a number or an array.
##     expectation(normal(1, 2), fn(z) = z^2)
fn expectation(D, f = identity) {
  _law(D)
  if _tracing() { _summed(D, _summand(f, nil, false)) } else { _mean_under(D, _function_for("expectation", f)).value }
}

## The probability that f(z) is true of an outcome z of D.
##     probability(uniform(1..6), fn(z) = z >= 5)
fn probability(D, f) {
  _function_for("probability", f)
  clamp(expectation(D, fn(z) = _truth_for("probability", f(z))), 0, 1)
}

fn _truth_for(name, answer) {
  if kind(answer) != "boolean" { error(name + ": f must give true or false, not a " + kind(answer)) }
  answer
}

# What expectation.c takes the mean of: f of an outcome, or the loss of f on it.
fn _summand(f, L, labelled) {
  if L == nil { return fn(z) = _numbers(f(z)) + 0 }
  let (X, Y) = if kind(f) == "hypothesis" { (f.domain, f.labels) } else { (nil, nil) }
  if not labelled { return fn(z) = L(f, _member_of(X, if _is_pair(z) { z[1] } else { z })) }
  fn(z) {
    if not _is_pair(z) { error(format("{} needs labels, but an outcome is no pair (x, y)", L)) }
    L(f, _member_of(X, z[1]), _member_of(Y, z[2]))
  }
}

fn _member_of(X, x) {
  if X == nil or same(X, real) { return x }
  if kind(x) == "number" and dim(X) == 1 and _set_form(X).form in {"power", "ball"} { return _member_of(X, [x]) }
  if _is_traced(x) { assert(x in X) } else if not x in X { error(format("the outcome {} is not in {}", x, X)) }
  x
}

fn _at_a_draw(D, f) = f(_draw(D))

fn _at_many_draws(D, f, count) = _numbers([f(z) for z in _draws(D, count)])

# The exact mean, or nil if the outcomes cannot be listed.
fn _summed(D, f) {
  let rows = _replay(fn() = f(_draw(D)))
  if rows != nil { _weighted_mean(rows) }
}

fn _weighted_mean(rows) {
  let total = sum([mass for (_, mass) in rows])
  sum([where(mass == 0, 0, mass * term) for (term, mass) in rows], axis = 1) / total
}

## The expectation of -log_density, in nats.
##     entropy(bernoulli(0.5)) / log(2)
fn entropy(D) {
  if _law(D, "entropy") != nil { return _law(D).entropy(D) }
  let rows = _listed_for_density(D)
  if rows == nil { expectation(D, fn(z) = -log_density(D, z)) } else { sum([-mass * log(mass) for (_, mass) in rows]) }
}

# The outcomes of D, where they are few and listing them once beats asking for each one's mass.
fn _listed_for_density(D) {
  let rows = if _law(D, "log_density") == nil { _replay(fn() = _draw(D)) }
  if rows != nil { _merged_outcomes(rows) }
}

## The Kullback-Leibler divergence of Q from P: the expectation under P of log(p / q). It is inf
## where Q gives no weight to something that P does.
##     kl(normal(0, 1), normal(1, 2))
fn kl(P, Q) {
  if _law(P, "shape") != nil and _law(Q, "shape") != nil and not same(_law(P).shape(P), _law(Q).shape(Q)) {
    error(format("kl: the outcomes have the shapes {} and {}", _law(P).shape(P), _law(Q).shape(Q)))
  }
  if _law(P, "kl") != nil and _law(P, "kl") == _law(Q, "kl") { return _law(P).kl(P, Q) }
  fn log_masses(D) {
    let rows = _listed_for_density(D)
    if rows == nil { return fn(z) = log_density(D, z) }
    let listed = set([z for (z, _) in rows])
    fn(z) = if z in listed { log(rows[index(listed, z)][2]) } else { -inf }
  }
  let (p, q) = (log_masses(P), log_masses(Q))
  if _is_continuous(P) != _is_continuous(Q) { inf } else { max(0, expectation(P, fn(z) = p(z) - q(z))) }
}
