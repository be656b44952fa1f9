# The proofs that certify and validate rest on, and the sentences in which they are issued.
#
# A proof is {method, bound, theorem}. Its bound, like the `empirical` risk that it starts from, is
# for the loss scaled to run from 0 to 1.

fn _binomial_proof(mistakes, m, delta) = {
  method: "clopper-pearson",
  bound: _clopper_pearson(mistakes, m, delta),
  theorem: format("the exact binomial tail at {} (Clopper and Pearson 1934).", _counted(mistakes, "mistake")),
}

fn _hoeffding_proof(empirical, m, delta) = {
  method: "hoeffding",
  bound: _kl_inverse(empirical, -log(delta) / m),
  theorem: "Hoeffding's inequality (1963), in its relative-entropy form.",
}

fn _bernstein_proof(losses, delta) {
  let m = len(losses)
  if m < 2 { error("validate: method \"bernstein\" needs two examples or more, to have a variance") }
  {
    method: "bernstein",
    bound: _bernstein_bound(mean(losses), variance(losses) * m / (m - 1), m, delta),
    theorem: "Bernstein's inequality with the variance of the sample (Maurer and Pontil 2009).",
  }
}

fn _rademacher_proof(empirical, H, L, S, delta) {
  if L != zero_one or H.labels == nil or size(H.labels) != 2 {
    error("certify: method \"rademacher\" needs two labels and the loss zero_one")
  }
  let (m, draws) = (len(S), 200)
  let found = rademacher(H, S, draws)
  if not found.maximal {
    error("certify: the best fit of the class to random labels could not be proved, " +
      "so its Rademacher complexity has no upper bound" +
      "\nnote: leave `method` out for a bound by size or VC dimension")
  }
  let complexity = found.value + _by_signs(draws, m, delta / 5)
  {
    method: "rademacher",
    bound: _rademacher_bound(empirical, complexity, m, 4 * delta / 5),
    theorem: format("the bound by Rademacher complexity (Bartlett and Mendelson 2002), at 4 delta / 5. " +
      "Random signs show, at delta / 5, that the complexity on this sample is at most {}.",
      _four_digits_up(complexity)),
  }
}

fn _counting_proof(method, empirical, log_members, m, delta, members) = {
  method: method,
  bound: _kl_inverse(empirical, (log_members - log(delta)) / m),
  theorem: format("Hoeffding's inequality (1963), in its relative-entropy form, with a union bound over {}.", members),
}

# Which of three theorems is best depends on the sample, so they share delta. Half of it on one side
# is the same as all of it on both.
fn _vc_proof(empirical, H, L, growth, m, delta) {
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
  let capacity = format("The class has at most e^{} {} of {}: {}.", _four_digits_up(used.value),
    if used.mistakes_only { "patterns of mistakes" } else { "labellings" }, _counted(points, "point"), used.reason)
  {method: "vc", bound: min(bounds), theorem: theorem + ". " + capacity}
}

fn _in_unit_range(losses, range) {
  if range.high == range.low { 0 * losses + 1 } else { clamp((losses - range.low) / (range.high - range.low), 0, 1) }
}

fn _issue_certificate(proof, h, L, range, facts) {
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
  let independence = "the examples are independent draws from the distribution that it will be used on"
  let assumptions = concat([independence], facts.assumptions)
  let clauses = [
    format("With probability at least {}, the true risk of this hypothesis under {} is at most {};",
      _confidence_text(facts.delta), _name_of_loss(L), shown),
    format(" on its {} the risk is {:.4g}.{}", facts.examples, facts.empirical, verdict),
    format("\nTheorem: {}\nAssumed: {}.", proof.theorem, join(assumptions, "; ")),
  ]
  _certificate({
    empirical: facts.empirical, bound: bound, delta: facts.delta, method: proof.method,
    vacuous: shown == range.high, assumptions: assumptions,
  }, join(clauses, ""))
}

fn _four_digits_up(x) {
  let nearest = number(format("{:.3e}", x))
  if nearest >= x { return nearest }
  let last_digit = 10^(floor(log(abs(x)) / log(10)) - 3)
  number(format("{:.3e}", x + last_digit / 2 * (1 + 1e-9)))
}

# 1 - delta as a number only where that does not round it.
fn _confidence_text(delta) {
  if number(format("{:.6f}", delta)) == delta { format("{:.6g}", 1 - delta) } else { format("1 - {}", delta) }
}

fn _count_text(H) = if size(H) < 1e15 { text(size(H)) } else { format("e^{:.6g}", log_size(H)) }

fn _counted(n, noun) = format("{} {}{}", n, noun, if n == 1 { "" } else { "s" })
