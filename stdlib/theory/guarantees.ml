# Bounds on the true risk of one hypothesis, from its own sample or a held-out one.

## A bound on the true risk of h, by the capacity of its class, that holds with probability
## 1 - delta although h learned from S. It prints as a sentence, and has the fields {empirical,
## bound, delta, method, vacuous, assumptions}. method = "bits" counts the values that 64-bit
## parameters can take, which serves for any class; "rademacher" measures the class on S.
##     let S = examples(linspace(0, 1, 1000), linspace(0, 1, 1000) > 0.3)
##     certify(erm(Thresholds, zero_one, S), zero_one, S)
fn certify(h, L, S, delta = 0.05, method = nil) {
  if kind(h) != "hypothesis" or len(params(h)) == 0 {
    error("certify: h must be a member of a class with parameters, since nothing else shows what it was chosen from" +
      "\nnote: validate(h, L, T) bounds the risk of any predictor from held-out rows")
  }
  _check_method("certify", method, ["bits", "rademacher"])
  let H = h.class
  _check_confidence("certify", L, delta)
  _check_rows("certify", L, S)
  _check_fixed("certify", H, S)
  let m = len(S)
  let choices = _rows_seen(h, S).choices
  let own_delta = delta / choices
  let gap = if method == nil { _deviation("certify", H, L, m, own_delta) }
  let range = _bounded_range("certify", H, L)
  let empirical = risk(h, L, S)
  let (q, bits) = (_in_unit_range(empirical, range), 64 * len(params(h)))
  let proof = if method == "rademacher" {
    _rademacher_proof(q, H, L, S, own_delta)
  } else if method == "bits" {
    _counting_proof("bits", q, bits * log(2), m, own_delta, format("the 2^{} settings of its 64-bit parameters", bits))
  } else if gap.growth == nil {
    _counting_proof("size", q, log_size(H), m, own_delta, format("the {} members of its class", _count_text(H)))
  } else {
    _vc_proof(q, H, L, gap.growth, m, own_delta)
  }
  let by_srm = format(" It takes 1/{} of delta, the share that srm gave this class.", choices)
  let fixed = if choices > 1 { "srm's list of classes and the loss were" } else { "the class and the loss were" }
  _issue_certificate(with(proof, theorem = proof.theorem + if choices > 1 { by_srm } else { "" }), h, L, range, {
    empirical: empirical, delta: delta, examples: _counted(m, "training example"),
    assumptions: concat([fixed + " fixed before the examples were seen"],
      (if gap == nil { range } else { gap }).assumptions),
  })
}

## A bound on the true risk of h, from rows T that it did not learn from, that holds with
## probability 1 - delta. h may be any function of x. The result is a certificate, as from certify.
## method = "bernstein" uses the variance of the losses, and is sharper where they vary little.
##     let (train, test) = split(dataset("iris"), 0.5)
##     validate(erm(Linear, cross_entropy, train, l2 = 0.01), zero_one, test)
fn validate(h, L, T, delta = 0.05, method = nil) {
  _check_method("validate", method, ["bernstein"])
  _check_confidence("validate", L, delta)
  _check_rows("validate", L, T)
  let seen = _rows_seen(h, T)
  let n = len(T)
  if seen.shared > 0 {
    error(format("validate: h has learned from {} of these {} rows, so they are not held out", seen.shared, n) +
      "\nnote: split(S, fraction) holds rows out before learning, and certify(h, L, S) needs none")
  }
  if _holds_copies(T, h) {
    error("validate: some of these rows are copies of those that h learned from, so they are not held out" +
      "\nnote: far more of them are equal than independent draws would be")
  }
  let empirical = risk(h, L, T)
  let range = _bounded_range("validate", if kind(h) == "hypothesis" { h.class }, L)
  let proof = if method == "bernstein" {
    _bernstein_proof(_in_unit_range(double(losses(h, L, T)), range), delta)
  } else if L == zero_one {
    _binomial_proof(round(empirical * n), n, delta)
  } else {
    _hoeffding_proof(_in_unit_range(empirical, range), n, delta)
  }
  let unseen = if seen.count == 0 {
    "the hypothesis did not learn from them (its history is unknown, so overlap was not checked)"
  } else {
    format("they are not copies of the {} that the hypothesis is known to have learned from",
      _counted(seen.count, "other row"))
  }
  _issue_certificate(proof, h, L, range, {
    empirical: empirical, delta: delta, examples: _counted(n, "held-out example"),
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

fn _check_method(who, method, methods) {
  if method != nil and not method in set(methods) {
    error(format("{}: method must be \"{}\" or left out, not {}", who, join(methods, "\", \""), method))
  }
}

# What can be checked of "independent draws".
fn _check_rows(who, L, S) {
  if kind(S) != "sample" { error(format("{}: a bound needs a sample, not a {}", who, kind(S))) }
  if len(S) == 0 { error(who + ": the sample is empty") }
  let needed = who + ": a bound needs independent draws, but "
  if _is_weighted(S) { error(needed + "the sample is weighted") }
  let distinct = _distinct_rows(S)
  if distinct < len(S) {
    error(needed + format("the sample holds a row more than once: its {} examples are {}",
      len(S), _counted(distinct, "row")))
  }
  if _rows_seen(S, S).shared > 0 {
    error(needed + "the sample was transformed by a map that learned from its rows")
  }
  if _rows_seen(L, S).shared > 0 { error(who + ": the loss must be fixed in advance, but it was made from these rows") }
}

# Whether S repeats rows that went into v, though under another source. Independent draws may be
# equal too, but then as readily within each side as across the two. So of the rows that occur just
# twice, those with one on each side are counted.
fn _holds_copies(S, v) {
  let known = _prints_seen(v)
  let (k, m) = (sum(known > 0), len(S))
  if k == 0 { return false }
  let marked = sort(concat([-4, inf], 2 * known[known > 0] + 1, 2 * _prints(S)))
  let alike = floor(marked[2..k + m + 2] / 2) == floor(marked[1..k + m + 1] / 2)
  let twins = alike[2..k + m] and not alike[1..k + m - 1] and not alike[3..k + m + 1]
  let across = sum(twins and marked[2..k + m] != marked[3..k + m + 1])
  let chance_within = 1 - 2 * k * m / ((k + m) * (k + m - 1))
  across > 0 and cdf(binomial(sum(twins), chance_within), sum(twins) - across) < 1e-7
}

fn _check_fixed(who, H, S) {
  if _rows_seen(H, S).shared > 0 or _holds_copies(S, H) {
    error(who + ": the class must be fixed in advance, but it was made from these rows, " +
      "or inside an algorithm that had them" +
      "\nnote: make the class first and pass it in, or use validate(h, L, T) on held-out rows")
  }
}
