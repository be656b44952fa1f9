# Preparing the columns of a table, and chaining learners.

## The map into real^dim(X) that gives each feature of S mean 0 and variance 1. A constant feature
## becomes 0. It has h.centre and h.spread.
##     standardize(examples([[1, 5], [3, 5]]))([2.5, 5])
algorithm standardize(S) {
  let rows = _rows(S)
  let shares = S.weights / sum(S.weights)
  # Measured from the first row, a constant column is exactly 0 and a large offset costs no digits.
  let gaps = rows - rows[1]
  let shift = shares @ gaps
  let spread = sqrt(shares @ (gaps - shift)^2)
  member(_Standardized(S.domain), centre = rows[1] + shift, spread = spread)
}

hypothesis _Standardized(X) : X -> real^dim(X) {
  param centre in real^dim(X)
  param spread in interval(0, inf)^dim(X)
  fn predict(x) = (features(X, x) - centre) * where(spread > 0, 1 / spread, 0)
}

## The map that fills each missing cell of a point: with the median of its column in S, or where
## the column's set is finite with its commonest value. h.fill is the point of those values.
##     impute(examples([1, nan, 2, 9]))(nan)
algorithm impute(S) {
  if len(S) == 0 { error("the sample is empty") }
  let parts = _cell_sets(S.domain)
  let fill = [_usual_cell(column(S, i), S.weights, parts[i]) for i in 1..len(parts)]
  member(_Imputed(S.domain), fill = _point(S.domain, fill))
}

hypothesis _Imputed(X) : X -> X {
  let takes_missing = true
  param fill in X
  fn predict(x) {
    let cells = _cells(X, x)
    _point(X, where(cells == cells, cells, _cells(X, fill)))
  }
}

fn _usual_cell(values, weights, part) {
  let (name, X, coded) = part
  let present = not missing(values)
  if not any(present) { error(format("impute: every cell of {} is missing", name)) }
  let cells = if coded { [index(X, v) for v in values[present]] } else { values[present] + 0 }
  if size(X) == inf and min(weights) == max(weights) { return median(cells) }
  let order = argsort(cells)
  let sorted = cells[order]
  let below = cumsum(weights[present][order])
  let n = len(sorted)
  if size(X) == inf {
    return (sorted[argmax(below >= below[n] / 2)] + sorted[argmax(below > below[n] / 2)]) / 2
  }
  let ends = push(sorted[1..n - 1] != sorted[2..n], true)
  let totals = below[ends]
  sorted[ends][argmax(totals - concat([0], totals[1..len(totals) - 1]))]
}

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
      error(format("pipeline: stage {} must give a hypothesis, not a {}", len(stages) + 1,
        kind(stage)))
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
  let ahead = [if gaps { _guarded(fitted[i], fitted[i + 1]) } else { fitted[i] }
    for i in 1..len(fitted) - 1]
  if _defines(last, "distribution") and last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
      fn distribution(x) = last.distribution(_through(ahead, x))
    }
    Pipeline
  } else if _defines(last, "score") {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
      fn score(x) = last.score(_through(ahead, x))
    }
    Pipeline
  } else if last.labels != nil {
    hypothesis Pipeline : first.domain -> last.labels {
      let (stages, takes_missing) = (fitted, gaps)
      fn predict(x) = last(_through(ahead, x))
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
fn _guarded(stage, next) {
  if _only_fills(stage) or not _takes_missing(stage) or _takes_missing(next) { return stage }
  fn(x) {
    let point = stage(x)
    let cells = _cells(stage.labels, point)
    assert(all(cells == cells), "a cell is missing, and no stage of the pipeline fills it")
    point
  }
}

# The function f as a hypothesis that takes the points that h does.
fn _on_domain_of(h, f) = _reading(h.domain, f, _takes_missing(h))

fn _reading(X, f, gaps) {
  hypothesis Reading : X {
    let takes_missing = gaps
    fn predict(x) = f(x)
  }
  member(Reading)
}

fn _through(stages, x) {
  var point = x
  for stage in stages { point = stage(point) }
  point
}
