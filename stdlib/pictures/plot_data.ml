# Sketches of data: samples, lists, matrices and cluster trees. See plot.ml.

# More labels than this cannot be told apart, and are shaded as numbers are.
let _most_labels = 24

# Column i of S, counting the inputs and then the label: {name, values, texts}.
fn _plot_column(S, i) {
  let inputs = _cell_count(S.domain)
  let outputs = if S.labels == nil { 0 } else { _cell_count(S.labels) }
  let about = _describe_column(S, _column_count(S) - inputs - outputs + i)
  let cell = if i <= inputs { _cell_of(S.domain, i) } else { _cell_of(S.labels, i - inputs) }
  let is_unnamed = about.name in {"x", "y"} and cell.name != "" and not contains(cell.name, "[")
  {
    name: if is_unnamed { cell.name } else { about.name },
    values: about.cells,
    texts: if cell.coded { vector(cell.set) } else { nil },
  }
}

# Which columns of S go across and up: {S, x, y}. y is nil for a histogram.
fn _sample_view(S, options) {
  if len(S) == 0 { error("plot: the sample is empty") }
  let inputs = _cell_count(S.domain)
  let count = inputs + if S.labels == nil { 0 } else { _cell_count(S.labels) }
  fn chosen(which) {
    let wanted = options[which]
    if wanted == nil or (inputs == 1 and kind(wanted) == "text") { return nil }
    let first = S[1..1]
    for i in 1..count {
      if same(wanted, i) or same(wanted, _plot_column(first, i).name) { return i }
    }
    let names = [_plot_column(first, i).name for i in 1..min(count, 12)]
    error(format("plot: the sample has no column {}\nnote: its columns are {}{}", wanted,
      join(names, ", "), if count > 12 { ", ..." } else { "" }))
  }
  let (x, y) = (chosen("x"), chosen("y"))
  let across = if x != nil { x } else if y == 1 and count > 1 { 2 } else { 1 }
  let next = if count == 1 { nil } else if across == 1 { 2 } else { 1 }
  {S: S, x: across, y: if y != nil { y } else { next }}
}

fn _sketch_sample(S, options, name = "sample") {
  let view = _sample_view(S, options)
  let x = _plot_column(S, view.x)
  if view.y == nil { return _sketch_histogram(x, S.weights, "sample", name) }
  let y = _plot_column(S, view.y)
  let (z, labels, quantity) = _sample_colours(S, view)
  fn marks(frame) {
    let (across, up) = (_places_on_axis(x, frame.x), _places_on_axis(y, frame.y))
    let mark = _mark("points", if labels == nil { name } else { "" }, across, up, z, labels)
    [with(mark, quantity = quantity)]
  }
  {
    x: _axis(x.name, x.values, "sample", x.texts),
    y: _axis(y.name, y.values, "sample", y.texts),
    marks: marks,
  }
}

# A column's places on an axis, whose texts may be another sample's, and in another order.
fn _places_on_axis(column, axis) {
  if column.texts == nil or axis.texts == nil { return column.values }
  let places = push(_positions_in(set(axis.texts), column.texts), nan)
  places[where(missing(column.values), len(places), column.values)]
}

fn _positions_in(X, values) = [if v in X { index(X, v) } else { nan } for v in values]

# (z, labels, quantity) for the mark of a sample.
fn _sample_colours(S, view) {
  let place = _cell_count(S.domain) + 1
  if S.labels == nil or _cell_count(S.labels) > 1 { return (nil, nil, "") }
  let label = _plot_column(S, place)
  if size(S.labels) > _most_labels {
    return if place in [view.x, view.y] { (nil, nil, "") } else { (label.values, nil, label.name) }
  }
  let labels = vector(S.labels)
  if label.texts != nil { return (label.values, labels, "") }
  var z = nan * label.values
  for i in 1..len(labels) { z = where(label.values == labels[i], i, z) }
  (z, labels, "")
}

# Bars of area 1 in all, so that a density fits over them. Whole numbers get one each, if few.
fn _sketch_histogram(column, weights, claim, name) {
  let known = abs(column.values) < inf
  let values = column.values[known]
  if len(values) == 0 { error("plot: the column has no values to draw") }
  let (low, high) = (min(values), max(values))
  let is_whole = all(values == floor(values))
  let each = column.texts != nil or (is_whole and high - low <= 50) or low == high
  var width = if each { 1 } else { (high - low) / min(60, ceil(2 * len(values)^(1 / 3))) }
  if is_whole { width = ceil(width) }
  let start = if is_whole or each { low - 0.5 } else { low }
  let count = max(1, ceil((high - start) / width - 1e-9))
  let totals = _add_up(weights[known], min(floor((values - start) / width) + 1, count), count)
  let heights = totals / sum(totals) / width
  let middles = with(column, values = start + width * (vector(1..count) - 0.5))
  fn bars(x) = if each { _spaced_bars(name, x, heights, 1) }
    else { _mark("bars", name, x, heights, width = width) }
  let ends = if each { [low - 1, high + 1] } else { [start, start + width * count] }
  {
    x: _axis(column.name, ends, claim, column.texts),
    y: _axis(if each { "share" } else { "density" }, [], "none"),
    marks: fn(frame) = [bars(_places_on_axis(middles, frame.x))],
  }
}

# Values as a column: numbers as they are, with nan for nil, and anything else as texts.
fn _column_of(name, values) {
  let is_numeric = if _is_array(values) { len(shape(values)) == 1 } else {
    all([kind(v) in {"number", "boolean", "nil"} for v in values])
  }
  if not is_numeric {
    let texts = map(text, values)
    return {name: name, values: _number_values(texts), texts: unique(texts)}
  }
  fn numbers() = [if v == nil { nan } else { v + 0 } for v in values]
  {name: name, values: if _is_array(values) { values } else { numbers() }, texts: nil}
}

# Columns of numbers against one more. Texts get bars, and a line joins x only if it runs one way.
fn _sketch_series(x, ys, y_name) {
  let n = len(x.values)
  let gaps = x.values[2..n] - x.values[1..n - 1]
  let style = if any(gaps <= 0) and any(gaps >= 0) { "points" }
    else if n <= 25 { "joined" } else { "line" }
  fn mark(i, places) = if x.texts != nil and len(x.texts) == n {
    _spaced_bars(ys[i].name, places, ys[i].values, 1)
  } else {
    _mark(style, ys[i].name, places, ys[i].values)
  }
  {
    x: _axis(x.name, x.values, "data", x.texts),
    y: _axis(y_name, concat([y.values for y in ys]), "data"),
    marks: fn(frame) = [mark(i, _places_on_axis(x, frame.x)) for i in 1..len(ys)],
  }
}

fn _number_column(name, values, what) {
  let column = _column_of(name, values)
  if column.texts != nil { error(format("plot: {} must hold numbers only", what)) }
  column
}

# The option x where it is a list of n places, or else 1..n.
fn _places_for(n, options, name) {
  if kind(options.x) != "list" { return _column_of(name, vector(1..n)) }
  if len(options.x) != n {
    error(format("plot: x has {} items, but there are {} to place", len(options.x), n))
  }
  _column_of("x", options.x)
}

fn _sketch_numbers(numbers, options) {
  let y = _number_column("", numbers, "a plain list")
  _sketch_series(_places_for(len(numbers), options, "position"), [y], "value")
}

fn _sketch_pairs(pairs) {
  let parts = attempt(fn() = ([x for (x, _) in pairs], [y for (_, y) in pairs]))
  if not parts.ok { error("plot: a list of tuples must hold pairs (x, y) only") }
  let y = _number_column("", parts.value[2], "the second parts of the pairs")
  _sketch_series(_column_of("x", parts.value[1]), [y], "y")
}

fn _sketch_records(rows, options) {
  let names = fields(rows[1])
  if not all([kind(row) == "record" for row in rows]) {
    error("plot: a list that starts with a record must hold records only")
  }
  fn values(name) {
    if not (name in names) {
      error(format("plot: the records have no field {}, only {}", name, join(names, ", ")))
    }
    [row[name] for row in rows]
  }
  let numeric = [name for name in names if kind(rows[1][name]) in {"number", "nil"}]
  let has_no_field = (options.x == nil and len(names) < 2) or kind(options.x) == "list"
  let x = if has_no_field { _places_for(len(rows), options, "position") } else {
    let name = if options.x == nil { names[1] } else { options.x }
    _column_of(name, values(name))
  }
  let shown = if options.y == nil { [name for name in numeric if name != x.name] }
    else { flatten([options.y]) }
  if len(shown) == 0 { error("plot: the records have no field of numbers to draw") }
  let ys = [_number_column(name, values(name), "the field " + text(name)) for name in shown]
  _sketch_series(x, ys, if len(shown) == 1 { shown[1] } else { "" })
}

fn _sketch_matrix(A) {
  let (rows, columns) = (shape(A)[1], shape(A)[2])
  fn marks(frame) {
    let (i, j) = (round(frame.y.steps), round(frame.x.steps))
    let inside = outer((1 <= i <= rows) + 0, (1 <= j <= columns) + 0) > 0
    let z = double(_submatrix(A, clamp(i, 1, rows), clamp(j, 1, columns))) + 0
    [_mark("plane", "", z = where(inside, z, nan))]
  }
  {
    x: _axis("column", [0.5, columns + 0.5], "data", tight = true, plane = true),
    y: _axis("row", [0.5, rows + 0.5], "data", tight = true, flipped = true, plane = true),
    marks: marks,
  }
}

# Merge i joins the pair merges[i] at heights[i], and is cluster m + i.
fn _sketch_tree(tree, options) {
  let m = len(tree.merges) + 1
  let merges = [[pair[1], pair[2]] for pair in tree.merges]
  let is_tree = len(tree.heights) == m - 1 and same(sort(flatten(merges)), vector(1..2 * m - 2)) and
    all([max(merges[i]) < m + i for i in 1..m - 1])
  if not is_tree {
    error("plot: a tree needs a height for each merge, and must merge each cluster once")
  }
  var sizes = ones(2 * m - 1)
  for i in 1..m - 1 { sizes[m + i] = sum(sizes[merges[i]]) }
  # From the root down, each cluster learns where its first point stands.
  var places = ones(2 * m - 1)
  for i in reverse(1..m - 1) {
    places[merges[i][1]] = places[m + i]
    places[merges[i][2]] = places[m + i] + sizes[merges[i][1]]
  }
  for i in 1..m - 1 { places[m + i] = sum(places[merges[i]]) / 2 }
  let heights = concat(zeros(m), tree.heights)
  let shown = max(1, m - 5000)..m - 1 # the merges below these are thinner than a pixel
  let x = [push(places[merges[i][[1, 1, 2, 2]]], nan) for i in shown]
  let y = [push(heights[[merges[i][1], m + i, m + i, merges[i][2]]], nan) for i in shown]
  let points = _places_for(m, options, "")
  let names = if points.texts == nil { points.values } else { points.texts[points.values] }
  {
    x: _axis("point", [1, m], "data", names[argsort(places[1..m])]),
    y: _axis("height", heights, "data"),
    marks: fn(frame) = [_mark("tree", "", flatten(x), flatten(y))],
  }
}
