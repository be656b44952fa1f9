# What a class guarantees before any sample is seen: deviations and sample sizes. docs/theory.md has
# the theorems. Every bound and size is rounded up, and a missing assumption is an error.

## Hoeffding's bound on the chance that the mean of m independent draws, all within an interval of
## length `range`, is epsilon or more from their expectation.
##     hoeffding(1000, 0.05)
fn hoeffding(m, epsilon, range = 1) {
  _at_least_one("hoeffding: m", m)
  _above_zero("hoeffding: epsilon", epsilon)
  _above_zero("hoeffding: range", range)
  _round_up(2 * exp(-2 * m * (epsilon / range)^2))
}

## With probability 1 - delta over m examples, the true and the empirical risk of every member of H
## are at most this far apart. What it has to assume of H or L is printed, unless `notes` is false.
##     deviation(Intervals, zero_one, 10000)
fn deviation(H, L, m, delta = 0.05, notes = true) {
  _at_least_one("deviation: m", m)
  _check_problem("deviation", H, L, delta)
  let gap = _deviation("deviation", H, L, m, delta)
  if notes { _print_assumptions("deviation", gap.assumptions) }
  gap.value
}

## A number of examples with which an exact erm comes within epsilon of the best in H, with
## probability 1 - delta: by size for a finite class, else by VC dimension. With `realizable`, some
## member is taken to have a zero_one risk of 0, and far fewer are enough. `notes` is as for deviation.
##     sample_complexity(Intervals, zero_one, epsilon = 0.1, delta = 0.05)
fn sample_complexity(H, L, epsilon, delta = 0.05, realizable = false, notes = true) {
  let who = "sample_complexity"
  _check_problem(who, H, L, delta)
  _above_zero(who + ": epsilon", epsilon)
  if realizable and L != zero_one { error(who + ": the bound for a realizable problem needs the loss zero_one") }
  let range = _bounded_range(who, H, L)
  let width = range.high - range.low
  let needed = if log_size(H) < inf {
    _examples_by_size(H, epsilon / width, delta, realizable)
  } else {
    _examples_by_growth(H, L, epsilon / width, delta, realizable)
  }
  if notes { _print_assumptions(who, concat(range.assumptions, needed.assumptions, _minimizer_assumptions(H))) }
  needed.m
}

# This and the next give {m, assumptions}, for a loss from 0 to 1. Unless the problem is realizable,
# erm is within epsilon of the best once the deviation is epsilon / 2.
fn _examples_by_size(H, epsilon, delta, realizable) {
  let m = if realizable { (log_size(H) - log(delta)) / epsilon } else { 2 * (log_size(H) + log(2 / delta)) / epsilon^2 }
  {m: max(1, ceil(_round_up(m))), assumptions: []}
}

fn _examples_by_growth(H, L, epsilon, delta, realizable) {
  fn growth_at(m) = _needed_growth("sample_complexity", H, L, if realizable { 2 * m } else { m })
  fn excess(m) {
    if realizable { _consistent_bound(growth_at(m).value, m, delta) }
    else { 2 * _by_growth(growth_at(m).value, m, delta) }
  }
  let m = _least_size(fn(m) = excess(m) <= epsilon)
  {m: m, assumptions: growth_at(m).assumptions}
}

## A number of examples with which exact least squares in H comes within epsilon of the best in H,
## with probability 1 - delta, where |h(x) - y| <= bound for every member (Cucker and Smale 2002).
## `variance` bounds that of (h(x) - y)^2, and `convex` says that H is a convex set of functions.
## Those of the three that the formula does not prove are printed, unless `notes` is false.
##     hypothesis Short : ball(3) -> interval(-1, 1) {
##       param w in ball(3)
##       fn predict(x) = w @ x
##     }
##     cucker_smale(Short, epsilon = 0.1, delta = 0.05, bound = 2)
fn cucker_smale(H, epsilon, delta, bound, variance = nil, convex = false, notes = true) {
  let who = "cucker_smale"
  _check_problem(who, H, squared, delta)
  _above_zero(who + ": epsilon", epsilon)
  _above_zero(who + ": bound", bound)
  if variance != nil and not (kind(variance) == "number" and variance >= 0) {
    error(format("cucker_smale: variance must be a number, 0 or more, not {}", variance))
  }
  if H.labels == nil or dim(H.labels) != 1 {
    error(format("cucker_smale: the theorem is for labels that are single numbers, not {}", H.labels))
  }
  let M = bound
  let cover = _covering(H, epsilon / (16 * M))
  if cover.log_number == inf {
    error("cucker_smale: H must be compact in the sup norm, but " + cover.reason)
  }
  if convex and 0 < log_size(H) < inf { error("cucker_smale: a finite class of several functions is not convex") }

  # The three theorems need no data, so the least of their sizes is enough.
  let spread = min(M^4, if variance == nil { inf } else { 4 * variance + M^2 * epsilon / 3 })
  var enough = 8 * spread / epsilon^2 * (cover.log_number + log(2 / delta))
  if convex {
    enough = min(enough, 288 * M^2 / epsilon * (_covering(H, epsilon / (24 * M)).log_number - log(delta)))
  }
  let residual = _loss_range(H, absolute)
  if notes {
    _print_assumptions(who, concat(
      _assumed_unless(residual != nil and residual[2] <= M * (1 + 1e-12),
        format("|h(x) - y| <= {} for every member and example", M)),
      _assumed_unless(variance == nil or variance >= M^4 / 4,
        format("(h(x) - y)^2 has a variance of at most {} for every member", variance)),
      _assumed_unless(not convex or cover.convex, "the class is a convex set of functions"),
      _minimizer_assumptions(H),
    ))
  }
  ceil(_round_up(enough))
}

# {value, range, growth, assumptions}, where growth is nil if the size of H does better. The choice
# looks at no data, so it costs no share of delta.
fn _deviation(who, H, L, m, delta) {
  let range = _bounded_range(who, H, L)
  let by_size = _by_size(log_size(H), m, delta)
  let growth = if by_size == inf { _needed_growth(who, H, L, m) } else { _growth_for(H, L, m) }
  let by_growth = _by_growth(growth.value, m, delta)
  {
    value: (range.high - range.low) * min(by_size, by_growth),
    range: range,
    growth: if by_growth < by_size { growth },
    assumptions: concat(range.assumptions, if by_growth < by_size { growth.assumptions } else { [] }),
  }
}

# The bound on the growth function, with its assumptions; or inf, with the reason why none serves L.
fn _growth_for(H, L, m) {
  fn none(reason) = {value: inf, reason: reason}
  if H.labels == nil or size(H.labels) == inf { return none("it has no finite set of labels") }
  if L != zero_one and not _sees_only_prediction(H, L) { return none("the loss looks at more of h than h(x)") }
  let growth = _log_growth(H, m)
  if L != zero_one and growth.mistakes_only {
    return none("only its mistakes could be counted, which serves only zero_one")
  }
  let claim = "the capacity that the class states for itself is right"
  with(growth, assumptions = _assumed_unless(not growth.assumed, claim))
}

fn _needed_growth(who, H, L, m) {
  let growth = _growth_for(H, L, m)
  if growth.value == inf {
    error(format("{}: the class is infinite, and no VC bound applies to it: {}", who, growth.reason) +
      "\nnote: validate(h, L, T) needs only held-out rows, " +
      "and certify(h, L, S, method = \"bits\") counts the 64-bit parameters")
  }
  growth
}

# {low, high, assumptions}: what the formula proves, narrowed by what the loss declares. H is nil for
# a predictor that is a plain function.
fn _range_of(H, L) {
  if L == zero_one { return {low: 0, high: 1, assumptions: []} }
  let found = if H != nil { _loss_range(H, L) }
  let proved = if found == nil { [-inf, inf] } else { found }
  let declared = _declared_range(L)
  let (low, high) = (max(proved[1], declared[1]), min(proved[2], declared[2]))
  let claim = format("the loss stays in its declared range, from {} to {}", declared[1], declared[2])
  {low: low, high: high, assumptions: _assumed_unless(same(proved, [low, high]), claim)}
}

fn _bounded_range(who, H, L) {
  let range = _range_of(H, L)
  if range.high < range.low { error(format("{}: {} never lies in its declared range", who, _name_of_loss(L))) }
  if not (range.high - range.low < inf) {
    error(format("{}: a bound needs a bounded loss, and no range is known for {}", who, _name_of_loss(L)) +
      "\nnote: bound the domain, labels and parameters, or clip it: " +
      "loss clipped(h, x, y) in interval(0, 1) = min(squared(h, x, y), 1)")
  }
  range
}

fn _minimizer_assumptions(H) = _assumed_unless(not _has_users_minimizer(H), "the class's own minimize is exact")

# The least m that passes, for a test that goes on passing once it has.
fn _least_size(is_enough) {
  var (few, enough) = (0, 1)
  while not is_enough(enough) {
    if enough > 2^52 { error("sample_complexity: no sample of up to 2^53 examples is known to be enough") }
    few = enough
    enough *= 2
  }
  while enough - few > 1 {
    let middle = floor((few + enough) / 2)
    if is_enough(middle) { enough = middle } else { few = middle }
  }
  enough
}

fn _assumed_unless(proved, assumption) = if proved { [] } else { [assumption] }

fn _print_assumptions(who, assumptions) {
  for assumption in assumptions { print(format("note: {} assumes that {}", who, assumption)) }
}

fn _name_of_loss(L) = text(L)[len("loss ") + 1..len(text(L))]

fn _check_problem(who, H, L, delta) {
  if kind(H) != "class" {
    let note = if kind(H) == "family" { "\nnote: call the family to get a class" } else { "" }
    error(format("{}: H must be a class, not a {}", who, kind(H)) + note)
  }
  _check_confidence(who, L, delta)
}

fn _check_confidence(who, L, delta) {
  if kind(L) != "loss" { error(format("{}: L must be a loss, not a {}", who, kind(L))) }
  if kind(delta) != "number" or not (0 < delta < 1) {
    error(format("{}: delta must be above 0 and below 1, not {}", who, delta))
  }
}
