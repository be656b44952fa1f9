# Losses, and what they are made of.

## 1 for a wrong prediction and 0 for a right one.
##     zero_one(fn(x) = "spam", 3, "ham")
loss zero_one(h, x, y) in interval(0, 1) {
  let guess = h(x)
  if _is_fixed_regression(h) {
    assert(guess % 1 == 0 or y % 1 != 0, "zero_one compares a whole label with a fraction, since " +
      "the labels are real\nnote: if they stand for classes, declare them, as in read(path, labels = 0..2)")
  }
  any(guess != y)
}

# Such as a tree or a pipeline. A search over parameters must be free to try any member.
fn _is_fixed_regression(h) =
  kind(h) == "hypothesis" and same(h.labels, real) and len(penalized(h.class)) == 0

## The squared length of h(x) - y.
##     squared(fn(x) = 2 * x, 3, 4)
loss squared(h, x, y) = sum((h(x) - y)^2)

## The size of h(x) - y, summed over its entries.
##     absolute(fn(x) = 2 * x, 3, 4)
loss absolute(h, x, y) = sum(abs(h(x) - y))

## r^2 / 2 for a residual r up to delta, and growing in a straight line beyond.
##     huber(fn(x) = 0, 0, 3, delta = 2)
loss huber(h, x, y, delta = 1) {
  assert(delta > 0, "huber needs a delta above 0")
  let r = h(x) - y
  sum(where(abs(r) <= delta, r^2 / 2, delta * (abs(r) - delta / 2)))
}

## The loss whose minimiser is the q-quantile of y.
##     pinball(q = 0.9)(fn(x) = 0, 0, 10)
loss pinball(h, x, y, q = 0.5) {
  assert(0 <= q <= 1, "pinball needs a q from 0 to 1")
  let r = y - h(x)
  sum(max(q * r, (q - 1) * r))
}

## How far the margin falls short of 1.
##     hinge(member(Linear(real, {0, 1}), w = [1], b = 0), 0.25, 1)
loss hinge(h, x, y) = max(0, 1 - margin(h, x, y))

## exp(-margin), the loss that boosting minimises.
##     exponential_loss(member(Linear(real, {0, 1}), w = [1], b = 0), 2, 1)
loss exponential_loss(h, x, y) = exp(-margin(h, x, y))

## -log p(y | x), where p is h.distribution(x), or else the sigmoid or the softmax of the score.
##     cross_entropy(member(Linear(real, {0, 1}), w = [1], b = 0), 0, 1)
loss cross_entropy(h, x, y) {
  if _defines(h, "distribution") and h.labels != nil { return -log_density(h.distribution(x), y) }
  let s = _label_score(h, x)
  if kind(s) == "number" { softplus(-_signed(s, h.labels, y)) } else { logsumexp(s - s[index(h.labels, y)]) }
}

## -log p(x), for a class that defines `fn distribution()`, or else `fn log_density(x)`, whose
## exponential must integrate to 1.
##     neg_log_likelihood(member(Gaussian(real), mean = [0], covariance = [[1]]), 0)
loss neg_log_likelihood(h, x) {
  if not _defines(h, "distribution") and _defines(h, "log_density") and h.labels == nil { return -h.log_density(x) }
  if not _defines(h, "distribution") or h.labels != nil {
    error("neg_log_likelihood needs a class that defines `fn distribution()` or `fn log_density(x)`" +
      "\nnote: the likelihood of labels is cross_entropy")
  }
  -log_density(h.distribution(), x)
}

## The squared distance from x to h(x), for a map that should give its input back.
##     reconstruction(fn(x) = [x[1], 0], [3, 4])
loss reconstruction(h, x) = sum((h(x) - x)^2)

## The score, signed so that it is positive when it favours y. With a score for each label, the
## lead of y over the best other label.
##     margin(member(Linear(real, {"no", "yes"}), w = [1], b = 0), 2, "no")
fn margin(h, x, y) {
  let s = _label_score(h, x)
  if kind(s) == "number" { return _signed(s, h.labels, y) }
  let own = index(h.labels, y)
  s[own] - max(where([i for i in 1..len(s)] == own, -inf, s))
}

## The probability of each label at x, in the order of h.labels; for a sample, a row for each example.
## Without x it is the hypothesis that gives them, which `save` and `export_c` take.
##     probabilities(member(Linear(real, {0, 1}), w = [1], b = 0), 2)
fn probabilities(h, x = _no_point) {
  if same(kind(x), "function") and same(x, _no_point) { return _probability_map(h) }
  if kind(x) == "sample" { return predict(_on_domain_of(h, fn(point) = probabilities(h, point)), x) }
  if _defines(h, "distribution") and h.labels != nil and size(h.labels) < inf {
    return exp(_log_masses(h.distribution(x), h.labels))
  }
  let s = _label_score(h, x)
  if kind(s) == "number" { sigmoid([-s, s]) } else { softmax(s) }
}

# nil would not do, since it is a missing text.
fn _no_point() = nil

fn _signed(s, Y, y) {
  assert(y in Y, "the label is not one of the hypothesis's labels")
  (if same(y, Y[2]) { 1 } else { -1 }) * s    # a product has cheaper derivatives than a choice
}

fn _label_score(h, x) {
  if kind(h) != "hypothesis" {
    error("scores need a hypothesis, not a " + kind(h) + "\nnote: predictor(X, Y, score = f) makes one of a function")
  }
  if h.labels == nil or size(h.labels) == inf {
    error("scores need a finite set of labels, not " + text(h.labels) +
      "\nnote: declare them, as in Linear(X, {0, 1}) or read(path, labels = 0..9)")
  }
  h.score(x)
}
