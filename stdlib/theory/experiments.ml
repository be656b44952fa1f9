# Experiments on learners, under a distribution that is known.

## Splits the true risk of h by its causes: `approximation` is the least true risk in its class,
## `optimization` is how far h is from the least risk on S, and `statistical` is the widest gap
## between the two risks in the class. So risk <= approximation + optimization + 2 statistical.
## They are `exact` where the class or the outcomes of D let each be proved, and else those of the
## best members found. The gap is inf where neither the loss nor the parameters are bounded.
##     distribution Step { x ~ uniform(0, 1); (x, x > 0.5) }
##     let S = sample(Step, 20)
##     decompose(erm(Thresholds, zero_one, S), zero_one, S, Step)
fn decompose(h, L, S, D) {
  if kind(h) != "hypothesis" { error("decompose: h must be a hypothesis, not a " + kind(h)) }
  let H = h.class
  let listed = _can_list(H, L, D)
  let found = if listed { {members: vector(H), exact: true} } else { _telling_members(H, L, S, D) }
  let members = concat([h], found.members)
  let estimates = repeat(members, fn(g) = estimate(g, L, D))
  let truths = [e.value for e in estimates]
  let seen = repeat(members, fn(g) = risk(g, L, S))
  let range = _range_of(H, L)
  let unbounded = range.high - range.low == inf and not _has_bounded_parameters(H)
  {
    risk: truths[1],
    approximation: min(truths),
    optimization: seen[1] - min(seen),
    statistical: if unbounded { inf } else { max(abs(truths - seen)) },
    exact: found.exact and all([e.method != "monte-carlo" for e in estimates]),
  }
}

## Runs the learner A on `trials` samples of m from D, and gives {risks, failure_rate, best}: the
## true risks, and how often they exceed best + epsilon. Unless it is given, `best` is the least risk
## in A's class, found as decompose finds it.
##     distribution Step { x ~ uniform(0, 1); (x, x > 0.5) }
##     pac_experiment(erm(Thresholds, zero_one), zero_one, Step, m = 20, epsilon = 0.1, trials = 200).failure_rate
fn pac_experiment(A, L, D, m, epsilon, trials = 1000, best = nil) {
  _at_least_one("pac_experiment: m", m)
  _at_least_one("pac_experiment: trials", trials)
  if not (epsilon >= 0) { error(format("pac_experiment: epsilon must be 0 or more, not {}", epsilon)) }
  let H = if best == nil { _class_learnt(A(sample(D, m))) }
  let risks = repeat(trials, fn() {
    let h = A(sample(D, m))
    if H != nil and _class_learnt(h) != H and text(h.class) != text(H) {
      error("pac_experiment: give `best`, since the learner does not keep to one class")
    }
    risk(h, L, D)
  })
  let least = if best == nil { min(_least_risk(H, L, D), min(risks)) } else { best }
  {risks: risks, failure_rate: mean(risks > least + epsilon + 1e-12), best: least}
}

## For each of the sizes, {m, train, test}: the learner's mean risk on its own sample of m, and its
## mean true risk. If D is a sample, m of its rows are taken at random and the rest are the test.
##     learning_curve(erm(Stumps, zero_one), zero_one, dataset("iris"), sizes = [10, 100], trials = 20)
fn learning_curve(A, L, D, sizes, trials = 100) {
  _at_least_one("learning_curve: trials", trials)
  let is_sample = kind(D) == "sample"
  for m in sizes {
    _at_least_one("learning_curve: a size", m)
    if is_sample and m >= len(D) {
      error(format("learning_curve: a size of {} leaves none of the {} examples to test on", m, len(D)))
    }
  }
  fn trial(m) {
    let (S, test) = if is_sample { split(D, m / len(D)) } else { (sample(D, m), D) }
    let h = A(S)
    [risk(h, L, S), risk(h, L, test)]
  }
  fn point(m) {
    let means = mean(repeat(trials, fn() = trial(m)), axis = 1)
    {m: m, train: means[1], test: means[2]}
  }
  map(point, sizes)
}

## A noiseless problem on 2 m points of X, with labels {0, 1}, that defeats the learner A: from m
## examples its risk is 1/8 or more with probability 1/7 or more. It gives {distribution,
## failure_rate, expected_risk, exact}. For m up to 3 all labellings and samples are tried; beyond,
## the rate comes from fresh trials, and is above 1/7 with confidence 0.95.
##     no_free_lunch(erm(Intervals, zero_one), 1..10, 5).failure_rate
fn no_free_lunch(A, X, m) {
  _at_least_one("no_free_lunch: m", m)
  if size(X) < 2 * m {
    error(format("no_free_lunch: the theorem needs 2 m = {} points, and the domain has {}", 2 * m, size(X)))
  }
  let n = 2 * m
  let points = _some_points(X, n)
  fn learn(rows, labels) = A(examples(points[rows], labels, X, _bits))
  fn risks_for(ys, choices) {
    let whole = examples(points, ys, X, _bits)
    repeat(choices, fn(rows) = risk(learn(rows, ys[rows]), zero_one, whole))
  }
  # Labellings that agree on a sample look the same to A, so it runs once for them all.
  fn worst(labellings, choices) {
    let mistakes = repeat(choices, fn(rows) {
      let shown = set([ys[rows] for ys in labellings])
      let guesses = [predict(learn(rows, labels), points) for labels in shown]
      [sum(guesses[index(shown, ys[rows])] != ys) for ys in labellings]
    })
    labellings[argmax(sum(mistakes, axis = 1))]
  }
  fn report(ys, risks, exact) = {
    distribution: _Labelled(X, points, ys), failure_rate: mean(risks >= 1 / 8),
    expected_risk: mean(risks), exact: exact,
  }
  if m <= 3 {
    let choices = vector((1..n)^m)
    let ys = worst(vector(_bits^n), choices)
    let risks = risks_for(ys, choices)
    # A learner that draws at random gives other risks the second time.
    if same(risks, risks_for(ys, choices)) and mean(risks >= 1 / 8) >= 1 / 7 { return report(ys, risks, true) }
  }
  let (rounds, trials) = (5, 1000)
  for _ in 1..rounds {
    let labellings = concat([zeros(n), ones(n)], draw(bernoulli(0.5), [30, n]))
    let ys = worst(labellings, draw(uniform(1..n), [32, m]))
    let risks = risks_for(ys, draw(uniform(1..n), [trials, m]))
    if 1 - _clopper_pearson(sum(risks < 1 / 8), trials, 0.05 / rounds) >= 1 / 7 { return report(ys, risks, false) }
  }
  error("no_free_lunch: such a problem exists, but none of the labellings that were tried could be shown to be one")
}

distribution _Labelled(X, points, ys) {
  i ~ uniform(1..len(points))
  (points[i], ys[i])
}

# n different members of X.
fn _some_points(X, n) {
  if size(X) < inf { return [X[i] for i in 1..n] }
  if all([i in X for i in 1..n]) { return vector(1..n) }
  hypothesis Point : X -> X {
    param p in X
    fn predict(x) = p
  }
  let points = unique([member(Point).p for _ in 1..2 * n])
  if len(points) < n { error(format("no_free_lunch: cannot find {} different points of {}", n, X)) }
  points[1..n]
}

fn _class_learnt(h) {
  if kind(h) != "hypothesis" or len(params(h)) == 0 {
    error("pac_experiment: give `best`, since the learner's result is not a member of a class with parameters")
  }
  h.class
}

# Whether the true risk of every member can be worked out in some seconds.
fn _can_list(H, L, D) = size(H) <= 100_000 and (size(H) <= 32 or estimate(member(H), L, D).method != "monte-carlo")

fn _least_risk(H, L, D) {
  if _can_list(H, L, D) { return min(repeat(H, fn(h) = risk(h, L, D))) }
  risk(erm(H, L, _stand_in_sample(D).sample), L, D)
}

# {sample, exact}: a sample whose risks are the true ones, or else close to them.
fn _stand_in_sample(D) {
  let rows = attempt(fn() = outcomes(D)).value
  if rows == nil { return {sample: sample(D, 200_000), exact: false} }
  {sample: weighted(_examples_of([z for (z, _) in rows]), [mass for (_, mass) in rows]), exact: true}
}

# {members, exact}: those that come nearest to the least of each risk, and to the widest gap between them.
fn _telling_members(H, L, S, D) {
  let stand_in = _stand_in_sample(D)
  let T = stand_in.sample
  let best = [erm(H, L, S), erm(H, L, T)]
  if L == zero_one and size(H.labels) == 2 {
    let members = concat(best, [_widest_gap(H, S, T), _widest_gap(H, T, S)])
    let proved = all([g.fit.exact for g in members]) and not _has_users_minimizer(H)
    return {members: members, exact: stand_in.exact and proved}
  }
  let w = params(best[2])
  let scattered = [H[project(H, w + (1 + abs(w)) * 2^(i % 12 - 5) * draw(normal(0, 1), len(w)))] for i in 1..240]
  let gaps = repeat(scattered, fn(g) = attempt(fn() = abs(risk(g, L, T) - risk(g, L, S))).value)
  {members: push(best, scattered[argmax([if gap == nil { 0 } else { gap } for gap in gaps])]), exact: false}
}

# Flipping the labels of U turns a risk r into 1 - r, so erm finds the least of risk on S less that on U.
fn _widest_gap(H, S, U) {
  let Y = H.labels
  let xs = concat([x for (x, _) in S], [x for (x, _) in U])
  let ys = concat(S.y, [Y[3 - index(Y, y)] for y in U.y])
  let shares = concat(S.weights / sum(S.weights), U.weights / sum(U.weights))
  erm(H, zero_one, weighted(examples(xs, ys, H.domain, Y), shares))
}

fn _has_bounded_parameters(H) {
  let far = 1e300 + 0 * double(initial(H))
  all(abs(concat(project(H, far), project(H, -far))) < 1e299)
}
