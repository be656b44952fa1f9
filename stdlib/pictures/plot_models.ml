# Sketches of hypotheses, functions and distributions, which are evaluated wherever the frame lies.
# See plot.ml. `view` says which columns of the first sample are shown, and is nil without one.

fn _sketch_hypothesis(h, view) {
  let name = _short_name(_brief_text(h.class))
  if h.labels == nil {
    fn densities(T) = exp(-losses(h, neg_log_likelihood, T))
    return _sketch_model(_plotted_model(h.domain, densities, name, "density"), view)
  }
  if _cell_count(h.labels) != 1 {
    error("plot: this hypothesis gives several numbers\nnote: draw the sample transform(h, S)")
  }
  let output = _cell_of(h.labels, 1).name
  let quantity = if output == "" { "y" } else { output }
  let labels = if size(h.labels) <= _most_labels { vector(h.labels) } else { nil }
  let model = _plotted_model(h.domain, fn(T) = predict(h, T), name, quantity)
  _sketch_model(with(model, labels = labels), view)
}

fn _short_name(call) = if len(call) <= 30 { call } else { words(call, "(")[1] }

# A function that takes a number is a curve, and any other is given points of the plane.
fn _sketch_function(f, view) {
  let name = push(words(words(text(f), "(")[1]), "")[2]
  let X = if view != nil and _cell_count(view.S.domain) > 1 { view.S.domain } else { real^2 }
  let is_planar = not attempt(fn() = f(1)).ok and
    attempt(fn() = predict(f, _members_among(X, [_resting_cells(X, view)])[1])).ok
  _sketch_model(_plotted_model(if is_planar { X } else { real }, fn(T) = predict(f, T), name, "y"), view)
}

# Its density or its masses where they are known, and else a sample of it.
fn _sketch_distribution(D, view, options) {
  let name = _short_name(text(D))
  let S = sample(D, 20_000)
  let count = _cell_count(S.domain)
  if S.labels != nil or count > 2 { return _sketch_sample(S[1..1000], options, name) }
  let columns = [_plot_column(S, i) for i in 1..count]
  if _is_continuous(D) and attempt(fn() = log_density(D, S[1])).ok {
    fn densities(T) = exp(predict(fn(x) = log_density(D, x), T))
    let X = if count == 1 { real } else { real^2 }
    let sketch = _sketch_model(_plotted_model(X, densities, name, "density"), view)
    fn fitted(axis, column) = with(axis, values = _bulk_range(column.values), claim = _axis_claims.model)
    let y = if count == 1 { sketch.y } else { fitted(sketch.y, columns[2]) }
    return with(sketch, x = fitted(sketch.x, columns[1]), y = y)
  }
  if count == 2 { return _sketch_sample(S[1..1000], options, name) }
  let seen = sort(unique(columns[1].values))
  let points = if columns[1].texts == nil { seen } else { columns[1].texts[seen] }
  let is_discrete = len(seen) <= 200 and not _is_continuous(D)
  let masses = if is_discrete { attempt(fn() = exp([log_density(D, x) for x in points])).value }
  if masses == nil { return _sketch_histogram(columns[1], S.weights, "model", name) }
  let gap = if len(seen) == 1 { 1 } else { min(seen[2..len(seen)] - seen[1..len(seen) - 1]) }
  let column = with(columns[1], values = seen)
  fn bars(frame) = _spaced_bars(name, _places_on_axis(column, frame.x), masses, gap)
  {
    x: _axis("x", [min(seen) - gap, max(seen) + gap], "model", column.texts),
    y: _axis("probability", [], "none"),
    marks: fn(frame) = [bars(frame)],
  }
}

# A range that shows nearly all of the values, but not the far ends of heavy tails.
fn _bulk_range(values) {
  let q = quantile(values, [0.001, 0.25, 0.75, 0.999])
  let (low, high) = (max(q[1], q[2] - 5 * (q[3] - q[2])), min(q[4], q[3] + 5 * (q[3] - q[2])))
  [low - (high - low) / 20, high + (high - low) / 20]
}

# `outputs` gives the value at each example of a sample on the domain.
fn _plotted_model(domain, outputs, name, quantity) = {
  domain: domain, outputs: outputs, name: name, quantity: quantity, labels: nil,
}

fn _sketch_model(model, view) {
  let X = model.domain
  let (i, j) = _model_inputs(X, view)
  let base = _resting_cells(X, view)
  if j != nil {
    fn marks(frame) = [_model_plane(model, base, i, j, frame)]
    return {x: _input_axis(X, i, true), y: _input_axis(X, j, true), marks: marks}
  }
  let texts = if _is_array(model.labels) { nil } else { model.labels }
  {
    x: _input_axis(X, i, false),
    y: _axis(model.quantity, if model.quantity == "density" { [0] } else { [] }, "none", texts),
    marks: fn(frame) = [_model_curve(model, base, i, frame)],
  }
}

fn _model_curve(model, base, i, frame) {
  let xs = frame.x.steps
  let cells = _with_cell_varied(base, i, _cells_along(model.domain, i, frame.x, xs))
  let (ys, labels) = _model_values(model, cells)
  let heights = if labels == nil { ys }
    else if _is_array(labels) { push(labels + 0, nan)[where(missing(ys), len(labels) + 1, ys)] }
    else { _places_on_axis({values: ys, texts: labels}, frame.y) }
  with(_mark("line", model.name, xs, heights), held = len(base) > 1)
}

fn _model_plane(model, base, i, j, frame) {
  # With many inputs the grid is coarser, so that it stays within 20 million numbers.
  let stride = ceil(sqrt(len(base) * len(frame.x.steps) * len(frame.y.steps) / 2e7))
  fn nearest(axis) = ceil(vector(1..len(axis.steps)) / stride)
  fn cells(k, axis) {
    let middles = min(stride * unique(nearest(axis)) - floor(stride / 2), len(axis.steps))
    _cells_along(model.domain, k, axis, axis.steps[middles])
  }
  let (xs, ys) = (cells(i, frame.x), cells(j, frame.y))
  let (across, up) = _mesh(xs, ys)
  let (values, labels) = _model_values(model, _with_cell_varied(_with_cell_varied(base, i, across), j, up))
  let z = _submatrix(reshape(values, [len(ys), len(xs)]), nearest(frame.y), nearest(frame.x))
  let mark = _mark("plane", model.name, z = z, labels = labels)
  with(mark, quantity = model.quantity, held = len(base) > 2)
}

fn _cell_names(X) = [_cell_of(X, i).name for i in 1.._cell_count(X)]

# For each input of X, its column in the sample: by name where all are there, and else by position.
fn _columns_for(X, view) {
  let count = _cell_count(X)
  let by_name = _positions_in(set(_cell_names(view.S.domain)), _cell_names(X))
  if any(missing(by_name)) { vector(1..count) } else { by_name }
}

# The inputs of X that go across and up; the second is nil for a curve.
fn _model_inputs(X, view) {
  let count = _cell_count(X)
  if count == 1 { return (1, nil) }
  if view == nil { return (1, 2) }
  let columns = _columns_for(X, view)
  let inputs = _cell_count(view.S.domain)
  let is_plane = view.y != nil and view.y <= inputs
  if max(columns) > inputs or not (view.x in columns) or (is_plane and not (view.y in columns)) {
    error(format("plot: the sample's columns are not those of the domain {}", X))
  }
  (argmax(columns == view.x), if is_plane { argmax(columns == view.y) } else { nil })
}

# Where the inputs that are not shown are held: at the sample's median or commonest value, or else
# as near to 0 as the domain allows.
fn _resting_cells(X, view) {
  let cells = [_cell_of(X, i) for i in 1.._cell_count(X)]
  fn modest(cell) = if cell.coded { 1 } else if 0 in cell.set { 0 }
    else if cell.low in cell.set { cell.low } else { 1 }
  if view == nil or len(cells) == 1 { return map(modest, cells) }
  let m = len(view.S)
  let some = view.S[round(linspace(1, m, min(m, 1001)))]
  fn typical(cell, column) {
    let values = column.values[not missing(column.values)]
    if len(values) == 0 { return modest(cell) }
    if column.texts == nil { return sort(values)[ceil(len(values) / 2)] }
    index(cell.set, column.texts[argmax(_tally(values, len(column.texts)))])
  }
  [typical(cell, _plot_column(some, i)) for (cell, i) in zip(cells, _columns_for(X, view))]
}

fn _input_axis(X, i, plane) {
  let cell = _cell_of(X, i)
  let name = if cell.name == "" { "x" } else { cell.name }
  if cell.coded { return _axis(name, [], "model", vector(cell.set), plane = plane) }
  let low = if cell.low > -inf { cell.low } else { min(-5, cell.high - 10) }
  let high = if cell.high < inf { cell.high } else { low + 10 }
  let claim = if cell.high - cell.low < inf { "model" } else { "default" }
  _axis(name, [low, high], claim, tight = size(cell.set) == inf, plane = plane)
}

# The cells of input i at some places of an axis. A finite set gives its nearest member.
fn _cells_along(X, i, axis, places) {
  let cell = _cell_of(X, i)
  if cell.coded {
    let texts = if axis.texts == nil { vector(cell.set) } else { axis.texts }
    return _positions_in(cell.set, texts)[clamp(round(places), 1, len(texts))]
  }
  if size(cell.set) == inf { return places }
  if size(cell.set) > 10000 and cell.set[2] - cell.set[1] == 1 { return round(places) }
  let members = vector(cell.set) + 0
  [members[argmin(abs(members - place))] for place in places]
}

# A row of cells for each value, which takes the place of cell i.
fn _with_cell_varied(cells, i, values) {
  let width = shape(cells)[len(shape(cells))]
  where(vector(1..width) == i, reshape(values, [len(values), 1]), cells)
}

# (values, labels): nan for a row of cells outside X, and positions where the outputs are labels.
fn _model_values(model, cells) {
  let (X, labels) = (model.domain, model.labels)
  let (T, inside) = _members_among(X, double(cells))
  if len(T) == 0 { error(format("plot: no part of the picture lies in the domain {}", X)) }
  var found = model.outputs(T)
  if _is_array(found) and len(flatten(found)) == len(T) { found = flatten(found) }
  if not (kind(found[1]) in {"number", "boolean", "text"}) and labels == nil {
    error(format("plot: a function must give one number or label, not a {}", kind(found[1])))
  }
  let names = if labels != nil or kind(found[1]) == "number" { labels }
    else if _is_boolean(found) { [false, true] } else { sort(unique(found)) }
  let numbers = if names == nil { _column_of("", found).values }
    else { _positions_in(set(names), found) }
  (where(inside, double(numbers)[max(1, cumsum(inside + 0))], nan), names)
}
