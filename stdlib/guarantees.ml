# Certificates: bounds on the true risk of one hypothesis, from its own sample or a held-out one.

## A bound on the true risk of h, by the capacity of its class, that holds with probability
## 1 - delta although h learned from S. It prints as a sentence, and has the fields {empirical,
## bound, delta, method, vacuous, assumptions}. method = "bits" counts the values that 64-bit
## parameters can take, which serves for any class.
##     let S = examples(linspace(0, 1, 1000), linspace(0, 1, 1000) > 0.3)
##     certify(erm(Thresholds, zero_one, S), zero_one, S)
fn certify(h, L, S, delta = 0.05, method = nil) {
  if kind(h) != "hypothesis" or len(params(h)) == 0 {
    error("certify: h must be a member of a class with parameters, since nothing else shows what it was chosen from" +
      "\nnote: validate(h, L, T) bounds the risk of any predictor from held-out rows")
  }
  if not (method == nil or same(method, "bits")) {
    error(format("certify: method must be \"bits\" or left out, not {}", method))
  }
  let H = h.class
  _check_confidence("certify", L, delta)
  _check_rows("certify", L, S)
  _check_fixed("certify", H, S)
  let m = len(S)
  let choices = _rows_seen(h, S).choices
  let own_delta = delta / choices
  let gap = if method == nil { _deviation("certify", H, L, m, own_delta) }
  let range = if method == nil { gap.range } else { _bounded_range("certify", H, L) }
  let empirical = risk(h, L, S)
  let q = _scaled(empirical, range)
  let proof = if method != nil {
    _occam("bits", q, 64 * len(params(h)) * log(2), m, own_delta, format("the 2^{} settings of its 64-bit parameters", 64 * len(params(h))))
  } else if gap.growth == nil {
    _occam("size", q, log_size(H), m, own_delta, format("the {} members of its class", _count_text(H)))
  } else {
    _vapnik(q, H, L, gap.growth, m, own_delta)
  }
  let by_srm = format(" It takes 1/{} of delta, the share that srm gave this class.", choices)
  let fixed = if choices > 1 { "srm's list of classes and the loss were" } else { "the class and the loss were" }
  _issue(with(proof, theorem = proof.theorem + if choices > 1 { by_srm } else { "" }), h, L, range, {
    empirical: empirical, delta: delta, examples: format("{} training example{}", m, _plural(m)),
    assumptions: concat([fixed + " fixed before the examples were seen"], (if gap == nil { range } else { gap }).assumptions),
  })
}

## A bound on the true risk of h, from rows T that it did not learn from, that holds with
## probability 1 - delta. h may be any function of x. The result is a certificate, as from certify.
##     let (train, test) = split(dataset("iris"), 0.5)
##     validate(erm(Linear, cross_entropy, train, l2 = 0.01), zero_one, test)
fn validate(h, L, T, delta = 0.05) {
  _check_confidence("validate", L, delta)
  _check_rows("validate", L, T)
  let seen = _rows_seen(h, T)
  let n = len(T)
  if seen.shared > 0 {
    error(format("validate: h has learned from {} of these {} rows, so they are not held out", seen.shared, n) +
      "\nnote: split(S, fraction) holds rows out before learning, and certify(h, L, S) needs none")
  }
  let empirical = risk(h, L, T)
  let range = _bounded_range("validate", if kind(h) == "hypothesis" { h.class }, L)
  let proof = if L == zero_one {
    let mistakes = round(empirical * n)
    {
      method: "clopper-pearson", bound: _clopper_pearson(mistakes, n, delta),
      theorem: format("the exact binomial tail at {} mistake{} (Clopper and Pearson 1934).", mistakes, _plural(mistakes)),
    }
  } else {
    {
      method: "hoeffding", bound: _kl_inverse(_scaled(empirical, range), -log(delta) / n),
      theorem: "Hoeffding's inequality (1963), in its relative-entropy form.",
    }
  }
  let unseen = if seen.count == 0 {
    "the hypothesis did not learn from them (its history is unknown, so overlap was not checked)"
  } else {
    format("they are not copies of the {} other row{} that the hypothesis is known to have learned from", seen.count, _plural(seen.count))
  }
  _issue(proof, h, L, range, {
    empirical: empirical, delta: delta, examples: format("{} held-out example{}", n, _plural(n)),
    assumptions: concat([unseen, "neither it nor the loss was chosen or tuned by results on them"], range.assumptions),
  })
}

## Structural risk minimisation: of the minimisers in the listed classes, the one whose empirical
## risk plus deviation is least, where class k has 1 / (k (k + 1)) of delta. certify keeps to that
## share. h.fit also has {choice, share, deviation}, the first being k.
##     let xs = linspace(0, 1, 2000)
##     srm([IntervalUnions(k) for k in 1..4], zero_one, examples(xs, sin(12 * xs) > 0)).class
algorithm srm(classes, L, S, delta = 0.05) {
  if kind(classes) != "list" or len(classes) == 0 { error("srm: classes must be a list of one class or more") }
  _check_confidence("srm", L, delta)
  _check_rows("srm", L, S)
  var best = nil
  var least = inf
  var exact = true
  for k in 1..len(classes) {
    let H = class_for(classes[k], S)
    _check_fixed("srm", H, S)
    let share = 1 / (k * (k + 1))
    let gap = _deviation("srm", H, L, len(S), share * delta)
    if gap.range.low + gap.value >= least { continue }
    let h = erm(H, L, S)
    yield _chosen_among(h, k * (k + 1))
    exact = exact and h.fit.exact
    if h.fit.objective + gap.value < least {
      least = h.fit.objective + gap.value
      best = with(h, fit = with(h.fit, choice = k, share = share, deviation = gap.value))
    }
  }
  _chosen_among(with(best, fit = with(best.fit, exact = exact)), best.fit.choice * (best.fit.choice + 1))
}

# What can be checked of "independent draws".
fn _check_rows(who, L, S) {
  if kind(S) != "sample" { error(format("{}: a bound needs a sample, not a {}", who, kind(S))) }
  if len(S) == 0 { error(who + ": the sample is empty") }
  let needed = who + ": a bound needs independent draws, but "
  if _is_weighted(S) { error(needed + "the sample is weighted") }
  let distinct = _distinct_rows(S)
  if distinct < len(S) {
    error(needed + format("the sample holds a row more than once: its {} examples are {} row{}", len(S), distinct, _plural(distinct)))
  }
  if _rows_seen(S, S).shared > 0 {
    error(needed + "the sample was transformed by a map that learned from its rows")
  }
  if _rows_seen(L, S).shared > 0 { error(who + ": the loss must be fixed in advance, but it was made from these rows") }
}

fn _check_fixed(who, H, S) {
  if _rows_seen(H, S).shared > 0 {
    error(who + ": the class must be fixed in advance, but it was made from these rows, or inside an algorithm that had them" +
      "\nnote: make the class first and pass it in, or use validate(h, L, T) on held-out rows")
  }
}

# A proof is {method, bound, theorem}, with the bound for the loss scaled to run from 0 to 1.

fn _occam(method, empirical, log_members, m, delta, members) = {
  method: method,
  bound: _kl_inverse(empirical, (log_members - log(delta)) / m),
  theorem: format("Hoeffding's inequality (1963), in its relative-entropy form, with a union bound over {}.", members),
}

# Which of three theorems is best depends on the sample, so they share delta. Half of it on one side
# is the same as all of it on both.
fn _vapnik(empirical, H, L, growth, m, delta) {
  var bounds = [empirical + _by_growth(growth.value, m, delta)]
  let doubled = _growth_for(H, L, 2 * m)
  if L == zero_one and doubled.value < inf and (growth.assumed or not doubled.assumed) {
    bounds = push(bounds, _relative_bound(empirical, doubled.value, m, delta / 4))
    if empirical == 0 { bounds = push(bounds, _consistent_bound(doubled.value, m, delta / 4)) }
  }
  let theorem = [
    "the VC bound by Massart's lemma and McDiarmid's inequality, at delta / 2",
    "the VC bound on relative deviations (Anthony and Shawe-Taylor 1993), at delta / 4",
    "the VC bound for a hypothesis with no mistake (Blumer, Ehrenfeucht, Haussler and Warmuth 1989), at delta / 4",
  ][argmin(bounds)]
  let (points, used) = if argmin(bounds) == 1 { (m, growth) } else { (2 * m, doubled) }
  let capacity = format("The class has at most e^{} {} of {} point{}: {}.", _four_digits_up(used.value),
    if used.mistakes_only { "patterns of mistakes" } else { "labellings" }, points, _plural(points), used.reason)
  {method: "vc", bound: min(bounds), theorem: theorem + ". " + capacity}
}

# The upper end of a bracket on the last p up to 1 that `allows`, which holds at `low`.
fn _upper_limit(low, allows) {
  var (below, above) = (low, 1)
  for _ in 1..60 {
    let middle = (below + above) / 2
    if allows(middle) { below = middle } else { above = middle }
  }
  above
}

# The largest p with kl(q, p) <= c.
fn _kl_inverse(q, c) {
  if q == 1 { return 1 }
  _upper_limit(q, fn(p) = (if q > 0 { q * log(q / p) } else { 0 }) + (1 - q) * (log1p(-q) - log1p(-p)) <= c * (1 + 1e-12) + 1e-15)
}

# The p at which k or fewer of n have the chance delta. The slack is for the rounding of lgamma.
fn _clopper_pearson(k, n, delta) {
  if k == n { return 1 }
  let counts = vector(0..k)
  let ways = _log_choose(n, counts)
  let least = log(delta) - 1e-14 * (1 + lgamma(n + 1))
  _upper_limit(0, fn(p) = p < 1 and logsumexp(ways + counts * log(p) + (n - counts) * log1p(-p)) >= least)
}

fn _scaled(empirical, range) {
  if range.high == range.low { 1 } else { clamp((empirical - range.low) / (range.high - range.low), 0, 1) }
}

fn _issue(proof, h, L, range, facts) {
  let bound = min(range.high, _round_up(range.low + (range.high - range.low) * proof.bound))
  let shown = min(range.high, _four_digits_up(bound))
  let labels = if L == zero_one and kind(h) == "hypothesis" and h.labels != nil { size(h.labels) } else { inf }
  let verdict = if shown == range.high {
    format(" This bound is vacuous: the loss is never above {}.", range.high)
  } else if 1 < labels < inf and bound >= 1 - 1 / labels {
    " Guessing at random does as well as this bound."
  } else {
    ""
  }
  let assumptions = concat(["the examples are independent draws from the distribution that it will be used on"], facts.assumptions)
  _certificate({
    empirical: facts.empirical, bound: bound, delta: facts.delta, method: proof.method,
    vacuous: shown == range.high, assumptions: assumptions,
  }, format(
    "With probability at least {}, the true risk of this hypothesis under {} is at most {}; on its {} the risk is {:.4g}.{}\nTheorem: {}\nAssumed: {}.",
    _confidence_text(facts.delta), _name_of_loss(L), shown, facts.examples, facts.empirical, verdict, proof.theorem, join(assumptions, "; "),
  ))
}

fn _four_digits_up(x) {
  let nearest = number(format("{:.3e}", x))
  if nearest >= x { nearest } else { number(format("{:.3e}", x + 10^(floor(log(abs(x)) / log(10)) - 3) / 2 * (1 + 1e-9))) }
}

# 1 - delta as a number only where that does not round it.
fn _confidence_text(delta) {
  if number(format("{:.6f}", delta)) == delta { format("{:.6g}", 1 - delta) } else { format("1 - {}", delta) }
}

fn _count_text(H) = if size(H) < 1e15 { text(size(H)) } else { format("e^{:.6g}", log_size(H)) }

fn _plural(n) = if n == 1 { "" } else { "s" }
