# Learning by small steps. All but the perceptron are `descend` with a rule for the step.

## Rosenblatt's perceptron. From zero, it goes through S in order and moves towards each example
## that it does not get right with a positive margin, until a whole pass makes no update. It yields
## after each update. h.fit has `updates` and `converged`.
##     perceptron(Linear, examples([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])).fit
algorithm perceptron(H, S, epochs = 1000) {
  let H = class_for(H, S)
  var w = zeros_like(initial(H))
  var updates = 0
  let rows = _repeated_by_weight(S)
  for epoch in 1..epochs {
    var i = _next_mistake(H[w], rows, 1)
    if i == nil { return with(H[w], fit = {updates: updates, converged: true}) }
    while i != nil {
      w += gradient(H[w], _margin, rows[i..i])
      updates += 1
      yield H[w]
      i = _next_mistake(H[w], rows, i + 1)
    }
  }
  with(H[w], fit = {updates: updates, converged: false})
}

loss _margin(h, x, y) = margin(h, x, y)

# The first row from `start` on without a positive margin, or nil. The rows are scored in stretches
# that double, so the work stays in proportion to the way gone.
fn _next_mistake(h, S, start) {
  var from = start
  while from <= len(S) {
    let to = min(len(S), from + (from - start) + 31)
    let wrong = losses(h, _margin, S[from..to]) <= 0
    if any(wrong) { return from + argmax(wrong) - 1 }
    from = to + 1
  }
  nil
}

fn _repeated_by_weight(S) {
  let times = S.weights
  if len(S) == 0 { error("the sample is empty") }
  if any(times != round(times)) { error("the perceptron takes only whole weights, which repeat an example") }
  if all(times == 1) { S } else { S[[i for i in 1..len(S) for turn in 1..times[i]]] }
}

## The loop of the descent methods, for one of your own. In each epoch it takes a step on every
## sample of the list `batches_of(epoch)`, and then yields. `rule(w, memory, g, rate, step, B)` gives
## the pair of the next w and what it wants as `memory` next time, at first nil; g is the gradient on
## the batch B, with that of l2 times the squared `param`s. `rate` is a number or a function of the
## step. With a `validation` sample it gives the iterate of least risk there, and stops once
## `patience` epochs have not lowered that.
##     let S = examples([1, 2], [2, 4])
##     fn by_sign(w, memory, g, rate, step, B) = (w - rate * sign(g), nil)
##     descend(Polynomial(1), squared, S, by_sign, fn(epoch) = [S], rate = fn(step) = 1 / step, epochs = 50)
algorithm descend(H, L, S, rule, batches_of, rate, epochs, l2 = 0, start = nil, validation = nil, patience = 5) {
  if len(S) == 0 { error("the sample is empty") }
  let H = class_for(H, S)
  var w = if start == nil { initial(H) } else { start }
  let rate_at = _schedule(rate, H[w], L, S)
  let decay = 2 * l2 * penalized(H)
  let usual_weight = if all(S.weights == 1) { nil } else { mean(S.weights) }
  var (memory, step, ceiling) = (nil, 0, inf)
  var best = {risk: inf, epoch: 0, w: w}
  for epoch in 1..epochs {
    let parts = batches_of(epoch)
    for B in parts {
      step += 1
      var (value, g) = risk_and_gradient(H[w], L, B, strict = false)
      if not (value < ceiling) {
        if not (value < inf) {
          _blame(H[w], L, S, if step == 1 { nil } else { _divergence_message(step - 1, rate_at) })
        }
        _fail_diverged(step - 1, rate_at)
      }
      if step == 1 { ceiling = _divergence_factor * (1 + abs(value)) }
      if usual_weight != nil { g *= mean(B.weights) / usual_weight }
      if l2 != 0 { g += decay * w }
      let (next, kept) = rule(w, memory, g, rate_at(step), step, B)
      w = project(H, next)
      memory = kept
      progress("descent", step, epochs * len(parts), value)
    }
    yield H[w]
    let held_out = if validation == nil { -epoch } else { risk(H[w], L, validation) }
    if held_out < best.risk { best = {risk: held_out, epoch: epoch, w: w} }
    if epoch - best.epoch >= patience { break }
  }
  if step > 0 and not (risk_and_gradient(H[best.w], L, S[1..min(len(S), 32)], strict = false)[1] < ceiling) {
    _fail_diverged(step, rate_at)
  }
  with(H[best.w], fit = {steps: step, epochs: best.epoch})
}

# A loss that has grown by this factor has diverged, though it is still finite.
let _divergence_factor = 1e12

fn _divergence_message(step, rate_at) = format("descent diverged at step {} with the rate {}", step, rate_at(step))

fn _fail_diverged(step, rate_at) { error(_divergence_message(step, rate_at) + "\nnote: try a smaller `rate`") }

fn _schedule(rate, h, L, S) {
  if kind(rate) == "function" { return rate }
  let constant = if rate == nil { _safe_rate(h, L, S) } else { rate }
  if not (constant in positive) { error(format("rate must be above 0, or a function of the step, not {}", rate)) }
  fn(step) = constant
}

# Steps are stable below 2 over the greatest curvature. A start that saturates the scores hides that,
# so it is measured at 0 too.
fn _safe_rate(h, L, S) {
  let (H, w, B) = (h.class, double(params(h)), shuffle(S)[1..min(len(S), 256)])
  let at_zero = attempt(fn() = _curvature(H, 0 * w, L, B))
  let at_start = attempt(fn() = _curvature(H, w, L, B))
  if not at_start.ok { _blame(h, L, S, nil) }    # which names a row of S, not of B
  let here = if at_start.ok { at_start.value } else { _curvature(H, w, L, B) }
  let there = if at_zero.ok and at_zero.value < inf { at_zero.value } else { 0 }
  min(0.1, 0.5 / max(here, there))
}

# The power method, on differences of gradients. Where dropout makes those random, it is the bend of
# the risk along one of them.
fn _curvature(H, w, L, B) {
  let g = gradient(H[w], L, B)
  if not same(g, gradient(H[w], L, B)) and norm(g) > 0 {
    let risks = [risk(H[project(H, w + t * g / norm(g))], L, B) for t in [-0.01, 0, 0.01]]
    return 2 * abs(dot([1, -2, 1], risks)) / 0.01^2
  }
  var turn = g
  for i in 1..10 {
    if norm(turn) == 0 { return 0 }
    turn = (gradient(H[project(H, w - 1e-4 * turn / norm(turn))], L, B) - g) / 1e-4
  }
  norm(turn)
}

# A small sample needs many passes to make enough steps.
fn _epochs(epochs, S, batch) = if epochs == nil { max(20, ceil(4000 / max(1, ceil(len(S) / batch)))) } else { epochs }

fn _batches_of(S, batch) = fn(epoch) = batches(S, batch)

fn _downhill(w, memory, g, rate, step, B) = (w - rate * g, nil)

## Steps against the gradient on all of S, and yields after each. Without a `rate` it takes one that
## is stable at the start. See `descend` for the other settings.
##     gradient_descent(Polynomial(1), squared, examples([1, 2], [2, 4]), rate = 0.1, steps = 500)
algorithm gradient_descent(H, L, S, rate = nil, steps = 1000, l2 = 0, start = nil, validation = nil, patience = 20) {
  descend(H, L, S, _downhill, fn(step) = [S], rate, steps, l2, start, validation, patience)
}

## Stochastic gradient descent on random batches, with Polyak's momentum. It yields after each
## epoch. Without a `rate` it takes one that is stable at the start, and without `epochs` 20, or as
## many as make 4000 steps. See `descend` for the rest.
##     sgd(Linear, cross_entropy, dataset("iris"), rate = 0.05, epochs = 100)
algorithm sgd(H, L, S, rate = nil, epochs = nil, batch = 32, momentum = 0, l2 = 0, start = nil,
  validation = nil, patience = 5) {
  fn heavy_ball(w, velocity, g, rate, step, B) {
    let velocity = if step == 1 { g } else { momentum * velocity + g }
    (w - rate * velocity, velocity)
  }
  let rule = if momentum == 0 { _downhill } else { heavy_ball }
  descend(H, L, S, rule, _batches_of(S, batch), rate, _epochs(epochs, S, batch), l2, start, validation, patience)
}

## Adam (Kingma and Ba 2015): each parameter steps by the running mean of its gradient over the root
## of the running mean of its square. It yields after each epoch, and has as many as `sgd`. See
## `descend` for the rest.
##     adam(Linear, cross_entropy, dataset("iris"), rate = 0.05, epochs = 100)
algorithm adam(H, L, S, rate = 0.001, epochs = nil, batch = 32, l2 = 0, start = nil, validation = nil,
  patience = 5, beta1 = 0.9, beta2 = 0.999) {
  # It keeps decayed sums, which are cheaper than means, and divides the step by their weights.
  fn rule(w, sums, g, rate, step, B) {
    let (m, v) = if step == 1 { (0, 0) } else { sums }
    let m = beta1 * m + g
    let v = beta2 * v + g^2
    let scale = sqrt((1 - beta2^step) / (1 - beta2))
    (w + rate * scale * (beta1 - 1) / (1 - beta1^step) * (m / (sqrt(v) + 1e-8 * scale)), (m, v))
  }
  descend(H, L, S, rule, _batches_of(S, batch), rate, _epochs(epochs, S, batch), l2, start, validation, patience)
}

## Amari's natural gradient: the step is measured by the Fisher information, so it does not depend
## on how the parameters are scaled. A class without `distribution` is read as the softmax of its
## scores, or as a normal around its prediction. It yields after each epoch. Without a `rate` it
## takes 0.1, and damps each step until it lowers the batch's risk. See `descend` for the rest.
##     hypothesis Bell : real { param mu in real; param sd in positive; fn distribution() = normal(mu, sd) }
##     natural_gradient(Bell, neg_log_likelihood, examples([1, 2, 6]), rate = 0.5, epochs = 50)
algorithm natural_gradient(H, L, S, rate = nil, epochs = 20, batch = 128, l2 = 0, start = nil,
  validation = nil, patience = 5, damping = 1e-8) {
  let H = class_for(H, S)
  let Model = if _defines(H, "distribution") { H } else { _AsModel(H, len(initial(H))) }
  fn objective(w, B) = risk(H[project(H, w)], L, B) + l2 * dot(penalized(H), w^2)
  let guarded = rate == nil
  fn rule(w, memory, g, rate, step, B) {
    let F = fisher(Model[w], if H.labels == nil { nil } else { B })
    fn moved(extra) = w - rate * solve(F + diag(damping * diag(F) + (diag(F) == 0) + extra * (diag(F) + g^2)), g)
    if not guarded { return (moved(0), nil) }
    let now = objective(w, B)
    for extra in 10^vector(-4..4) {
      let tried = attempt(fn() = objective(moved(extra), B))
      if tried.ok and tried.value <= now { return (moved(extra), nil) }
    }
    (w, nil)
  }
  let rate = if guarded { 0.1 } else { rate }
  descend(H, L, S, rule, _batches_of(S, batch), rate, epochs, l2, start, validation, patience)
}

# The variance 1/2 makes the log loss the squared loss, up to a constant. A probability that has
# underflowed to 0 would have no logarithm.
hypothesis _AsModel(H, count) : H.domain -> H.labels {
  param w in real^count
  fn distribution(x) {
    if size(H.labels) < inf { categorical(probabilities(H[w], x) + 1e-100, H.labels) }
    else { normal(H[w](x), sqrt(0.5)) }
  }
}

## Robbins and Monro's stochastic approximation: each step uses one fresh draw from D, so it
## minimises the true risk. It converges where the rates add up to infinity and their squares do
## not. It yields after each step.
##     distribution Around { y ~ normal(3, 1); (0, y) }
##     robbins_monro(Polynomial(0), squared, Around, steps = 1000, rate = fn(k) = 0.5 / k)
algorithm robbins_monro(H, L, D, steps = 10000, rate = fn(k) = 0.1 / k^0.6, start = nil) {
  descend(H, L, sample(D, 1), _downhill, fn(step) = [sample(D, 1)], rate, steps, start = start)
}
