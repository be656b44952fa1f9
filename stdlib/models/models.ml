# What a loaded class is made of: it takes its methods from the classes here. See loading.c.

fn _always(value) = fn() = value

fn _loaded_method(formulas) {
  hypothesis Loaded : real {
    fn method(x) = _run_recording(formulas, _this_member(), x)
  }
  Loaded
}

fn _own_distribution(h, x) = if h.labels == nil { h.distribution() } else { h.distribution(x) }

# What is saved of a class's distribution. With labels, log_density takes the pair (x, y).
# C finds these by position.
let _of_distribution = {
  log_density: fn(h, z) {
    let (x, y) = if h.labels == nil { (nil, z) } else { z }
    sum(log_density(_own_distribution(h, x), y))
  },
  continuous: fn(h, x) = _is_continuous(_own_distribution(h, x)),
  draw: fn(h, x) = _draw(_own_distribution(h, x)),
  mean: fn(h, x) = _mean_of(_own_distribution(h, x)),
}

fn _loaded_distribution(formulas) {
  fn aspect(D, name, formula, point) {
    if formula == nil { error(format("the {} of this distribution was not saved, since it cannot be compiled", name)) }
    _run_recording(formula, D.member, point)
  }
  let law = {
    continuous: fn(D) = aspect(D, "kind", formulas.continuous, D.input),
    mean: fn(D) = aspect(D, "mean", formulas.mean, D.input),
    log_density: fn(D, z) {
      if _is_list(z) and (formulas.rank == 0 or len(shape(_numbers(z))) > formulas.rank) {
        return [log_density(D, each) for each in z]
      }
      aspect(D, "density", formulas.log_density, if D.member.labels == nil { z } else { (D.input, z) })
    },
    draw: fn(D) = aspect(D, "draw", formulas.draw, D.input),
    sweep: fn(D) {
      let outcomes = if D.member.labels == nil { D.member.domain } else { D.member.labels }
      if size(outcomes) <= 1000 and not _is_continuous(D) {
        let masses = exp(_log_masses(D, outcomes))
        if abs(sum(masses) - 1) < 1e-12 { return outcomes[_pick(masses)] }
      }
      aspect(D, "draw", formulas.draw, D.input)
    },
  }
  hypothesis Loaded : real {
    fn density() {
      _distribution("saved distribution", law, {member: _this_member(), input: 0}, zip([_this_member()])[1])
    }
    fn conditional(x) = _distribution("saved distribution", law, {member: _this_member(), input: x})
  }
  Loaded
}

# probabilities(h). A table of its outputs, or an export, names each column for its label.
fn _probability_map(h) {
  if kind(h) != "hypothesis" { error("probabilities: h must be a hypothesis, not a " + kind(h)) }
  if same(h.labels, nil) or size(h.labels) == inf {
    error("probabilities need a hypothesis with a finite set of labels")
  }
  if not (_defines(h, "score") or _defines(h, "distribution")) {
    error("probabilities need a hypothesis with a score or a distribution, and this one only predicts")
  }
  hypothesis Probabilities : h.domain -> real^size(h.labels) {
    let takes_missing = _takes_missing(h)
    let output_names = ["probability_" + text(y) for y in h.labels]
    fn predict(x) = probabilities(h, x)
  }
  member(Probabilities)
}
