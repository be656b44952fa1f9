# Chaining learners.

## The stage of a pipeline that applies f to each point. It learns nothing from S. f sees a missing
## cell as nan or nil, and may leave it for `impute` to fill.
##     pipeline(mapping(fn(x) = [x, x^2]), erm(Linear, squared))(examples([1, 2, 3], [2, 5, 10]))(4)
algorithm mapping(f, S) {
  hypothesis Mapping : S.domain -> transform(f, S).domain {
    let (takes_missing, passes_missing) = (true, true)
    fn predict(x) = f(x)
  }
  member(Mapping)
}

algorithm _pipeline(learners, S) {
  var stages = []
  var T = S
  for A in learners {
    if len(stages) > 0 { T = transform(stages[len(stages)], T) }
    let stage = A(T)
    if kind(stage) != "hypothesis" {
      error(format("pipeline: stage {} must give a hypothesis, not a {}", len(stages) + 1, kind(stage)))
    }
    stages = push(stages, stage)
  }
  # A function that has never met a missing cell gets one only where a later stage expects it.
  let learned = [stage for stage in stages if not _defines(stage, "passes_missing")]
  let gaps = _takes_missing(stages[1]) and
    ((len(learned) > 0 and _takes_missing(learned[1])) or len(complete(S)) < len(S))
  with(member(_chain_of(stages, gaps)), fit = stages[len(stages)].fit)
}

# The class offers what its last stage does.
fn _chain_of(fitted, gaps) {
  let (first, last) = (fitted[1], fitted[len(fitted)])
  let ahead = [if gaps { _checked_stage(fitted[i], fitted[i + 1]) } else { fitted[i] }
    for i in 1..len(fitted) - 1]
  if _defines(last, "distribution") and last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through_stages(ahead, x))
      fn distribution(x) = last.distribution(_through_stages(ahead, x))
    }
    Pipeline
  } else if _defines(last, "score") {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through_stages(ahead, x))
      fn score(x) = last.score(_through_stages(ahead, x))
    }
    Pipeline
  } else if last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through_stages(ahead, x))
    }
    Pipeline
  } else {
    error("pipeline: the last stage must predict something\nnote: fit a density on transform(g, S)")
  }
}

fn _takes_missing(h) = _defines(h, "takes_missing") and h.takes_missing

# Whether g fills missing cells and changes no other.
fn _only_fills(g) = _takes_missing(g) and not (_defines(g, "passes_missing") or _defines(g, "stages"))

# Within a formula a hypothesis does not check its point, so the stage before it must.
fn _checked_stage(stage, next) {
  if _only_fills(stage) or not _takes_missing(stage) or _takes_missing(next) { return stage }
  fn(x) {
    let point = stage(x)
    let cells = _cells(stage.labels, point)
    assert(all(cells == cells), "a cell is missing, and no stage of the pipeline fills it")
    point
  }
}

# The function f as a hypothesis that takes the points that h does.
fn _on_domain_of(h, f) = _as_hypothesis(h.domain, f, _takes_missing(h))

fn _as_hypothesis(X, f, gaps) {
  hypothesis Reading : X {
    let takes_missing = gaps
    fn predict(x) = f(x)
  }
  member(Reading)
}

fn _through_stages(stages, x) {
  var point = x
  for stage in stages { point = stage(point) }
  point
}
