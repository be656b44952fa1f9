# Classes whose members are distributions, or maps into them.

## The normal densities on the features of X.
##     erm(Gaussian, neg_log_likelihood, dataset("faithful")).mean
hypothesis Gaussian(X) : X {
  bias mean in real^dim(X)
  param covariance in positive_definite(dim(X))
  fn distribution() = _normal_on(X, mean, covariance)
  fn minimize(L, S) = if L == neg_log_likelihood { _likeliest_normal(X, S) }
}

## The mixtures of k normal densities on the features of X.
##     member(GaussianMixture(real^2, 3)).weights
hypothesis GaussianMixture(X, k) : X {
  let components = k
  bias weights in simplex(k)
  param means in real^(k, dim(X))
  param covariances in positive_definite(dim(X))^k
  fn distribution() = mixture(weights, [_normal_on(X, means[i], covariances[i]) for i in 1..k])
  fn minimize(L, S) = if L == neg_log_likelihood { _likeliest_mixture(X, k, S) }
}

fn _normal_on(X, centre, covariance) {
  let numbers = kind(X) == "set" and _set_form(X).form in {"interval", "positive", "range", "grid"}
  if numbers { normal(centre[1], sqrt(covariance[1, 1])) } else { multinormal(centre, covariance) }
}

fn _log_masses(D, Y) = [log_density(D, y) for y in Y]

# h(x) for a class that defines only distribution(x).
fn _prediction(h, x) {
  let D = h.distribution(x)
  # One comparison, in which the capacity of a class can be read.
  if _law(D) == _bernoulli_law and same(h.labels, {0, 1}) and h.labels[1] == 0 { return h.labels[1 + (sum(D.p) > 0.5)] }
  if size(h.labels) < inf { h.labels[argmax(_log_masses(D, h.labels))] } else { _mean_of(D) }
}

# Traced as a class is made, so that a distribution of the wrong shape is an error there.
fn _check_density(h, x, y) {
  let (D, point, X) = if h.labels == nil { (h.distribution(), x, h.domain) }
    else { (h.distribution(x), y, h.labels) }
  if prod(shape(log_density(D, point))) != 1 {
    error(format("`distribution` gives one of single numbers, but a point of {} has {}" +
      "\nnote: lists as parameters give independent coordinates, as in normal(zeros(2), 1)",
      X, dim(X)))
  }
}

## The Fisher information of h: the expectation of g g', where g is the gradient of log p by the
## flat parameters and the outcome is drawn from h itself. For a class with distribution(x), x is
## drawn from X, a distribution of inputs or a sample.
##     hypothesis Coin : {0, 1} { param p in interval(0, 1); fn distribution() = bernoulli(p) }
##     fisher(member(Coin, p = 0.2))
fn fisher(h, X = nil) {
  if not _defines(h, "distribution") {
    error("fisher needs a member of a class that defines `distribution`")
  }
  if (h.labels == nil) != (X == nil) {
    error(if X == nil { "fisher: give the inputs too, as a sample or a distribution" }
      else { "fisher: a density has no inputs" })
  }
  fn model(g, x) = if X == nil { g.distribution() } else { g.distribution(x) }
  fn information(x) {
    let z = _draw(model(h, x))
    let g = grad(fn(w) = sum(log_density(model(h.class[w], x), z)))(double(params(h)))
    outer(g, g)
  }
  let inputs = if X == nil { uniform({0}) } else if kind(X) == "sample" { empirical(X) } else { X }
  expectation(inputs, fn(z) = information(if _is_pair(z) { z[1] } else { z }))
}
