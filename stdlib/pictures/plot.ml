# Pictures: from the arguments of `plot` to marks in a frame, which gnuplot.ml then draws.
#
# Each argument becomes a sketch {x, y, marks}: the two axes that it asks for, and a function from
# the frame to its marks. A mark has a style, a name, and what that style needs:
#   "line", "joined", "tree"   x and y; nan breaks the line
#   "bars"                     x, y and width; `spaced` ones stand side by side
#   "points"                   x and y; z, if any, holds positions in `labels`, or else values
#   "plane"                    z, with a row for each of frame.y.steps; `labels` likewise
# A mark is `held` if it shows a model with some of its inputs fixed.

let _plot_defaults = {
  to: nil, title: nil, names: [], x: nil, y: nil, log: "", x_range: nil, y_range: nil,
  to_scale: nil,
}

# Of the axes that sketches ask for, those with the strongest claim set the range.
let _axis_claims = {none: 0, default: 1, model: 2, data: 3, sample: 4}

fn _plot(arguments, given) {
  let options = _plot_options(given)
  let things = concat([_plot_things(what) for what in arguments])
  if len(things) == 0 { error("plot: there is nothing to draw") }
  let samples = filter(_is_sample, things)
  let view = if len(samples) > 0 { _sample_view(samples[1], options) } else { nil }
  let sketches = [_sketch(thing, view, options) for thing in things]
  let canvas = _canvas(options.to)
  let across = _frame_axis([s.x for s in sketches], "x", options, canvas.columns)
  var up = _frame_axis([s.y for s in sketches], "y", options, canvas.rows)
  let marks = concat([s.marks({x: across, y: up}) for s in sketches])
    |> _named_marks(options.names) |> _side_by_side()
  if not any([s.y.claim == _axis_claims.sample or s.y.plane for s in sketches]) {
    let ground = [0 for mark in marks if mark.style == "bars"]
    let shown = [mark.y[0 <= _along(across, mark.x) <= 1] for mark in marks]
    let wanted = [s.y.values for s in sketches if s.y.claim == _axis_claims.none]
    let heights = _axis("", concat(concat(shown), concat(wanted), ground), "sample")
    up = _frame_axis(push([s.y for s in sketches], heights), "y", options, canvas.rows)
  }
  _render(marks, {x: across, y: up, aspect: _aspect(across, up, options.to_scale)}, canvas, options)
}

# The frame's height over its width where a unit is to be as long on both axes, and else nil. A
# matrix is drawn so unless it is very narrow.
fn _aspect(x, y, to_scale) {
  let aspect = (y.high - y.low) / (x.high - x.low)
  if to_scale == nil { return if y.flipped and 0.25 <= aspect <= 4 { aspect } }
  if to_scale and (x.log or y.log) { error("plot: a logarithmic axis cannot be drawn to scale") }
  if to_scale and not 0.01 <= aspect <= 100 {
    error("plot: one axis is over 100 times as long as the other, too much to draw to scale")
  }
  if to_scale { aspect }
}

fn _plot_options(given) {
  var options = _plot_defaults
  for name in fields(given) {
    if not (name in fields(options)) {
      error(format("plot has no option `{}`\nnote: it has {}", name, join(fields(options), ", ")))
    }
    if given[name] != nil { options[name] = given[name] }
  }
  if not (options.log in {"", "x", "y", "xy"}) {
    error(format("plot: log must be \"x\", \"y\" or \"xy\", not {}", options.log))
  }
  if not kind(options.to_scale) in {"nil", "boolean"} {
    error("plot: to_scale must be true or false")
  }
  if kind(options.names) == "list" { options } else { with(options, names = [options.names]) }
}

# A list of hypotheses, say, is drawn one by one.
fn _plot_things(what) {
  let is_several = kind(what) == "list" and len(what) > 0 and (
    kind(what[1]) in {"sample", "hypothesis", "function", "distribution"} or
    (kind(what[1]) == "list" and not _is_array(what)))
  if is_several { what } else { [what] }
}

fn _sketch(thing, view, options) {
  let what = kind(thing)
  if what == "sample" { return _sketch_sample(thing, options) }
  if what == "hypothesis" { return _sketch_hypothesis(thing, view) }
  if what == "function" { return _sketch_function(thing, view) }
  if what == "distribution" { return _sketch_distribution(thing, view, options) }
  if what == "record" and all([name in fields(thing) for name in ["heights", "merges"]]) {
    return _sketch_tree(thing, options)
  }
  if what == "list" {
    if len(flatten(thing)) == 0 { error("plot: the list is empty") }
    if kind(thing[1]) == "record" { return _sketch_records(thing, options) }
    if kind(thing[1]) == "tuple" { return _sketch_pairs(thing) }
    if not _is_array(thing) or len(shape(thing)) == 1 { return _sketch_numbers(thing, options) }
    if len(shape(thing)) == 2 { return _sketch_matrix(thing) }
    error(format("plot: cannot draw an array of shape {}; take a matrix from it", shape(thing)))
  }
  let hint = if what in {"class", "family"} { "draw one of its members, as from erm" } else {
    "it draws samples, hypotheses, functions, distributions, lists and cluster trees"
  }
  error(format("plot: cannot draw this {}\nnote: {}", what, hint))
}

# An axis that has room for the values. With `texts`, they are positions in that list. A `tight`
# one has no margin, a `flipped` one runs downwards, and a `plane` is filled by its marks.
fn _axis(name, values, claim, texts = nil, tight = false, flipped = false, plane = false) = {
  name: name, values: values, claim: _axis_claims[claim], texts: texts,
  tight: tight, flipped: flipped, plane: plane,
}

# The axis of the frame: {name, texts, low, high, log, whole, flipped}, and `steps`, the middles of
# `count` equal parts of it.
fn _frame_axis(axes, which, options, count) {
  let claim = max([axis.claim for axis in axes])
  let leading = [axis for axis in axes if axis.claim == claim]
  let in_turn = concat(leading, axes)
  let texts = push([axis.texts for axis in in_turn if axis.texts != nil], nil)[1]
  let is_log = contains(options.log, which) and texts == nil
  var values = concat([double(axis.values) + 0 for axis in leading])
  values = values[abs(values) < inf]
  let given = options[which + "_range"]
  if is_log and len(values) > 0 and max(values) <= 0 and given == nil {
    error(format("plot: the {} axis is logarithmic, but no value on it is above 0", which))
  }
  let (low, high) = if given != nil {
    _given_range(given, which, is_log)
  } else if texts != nil {
    (0.5, len(texts) + 0.5)
  } else if is_log {
    let logs = if claim <= _axis_claims.default { log([0.01, 100]) } else { log(values[values > 0]) }
    let (a, b) = _range_around(logs, leading[1])
    (exp(max(a, -708)), exp(min(b, 709)))
  } else {
    _range_around(values, leading[1])
  }
  if not (high - low < inf) { error(format("plot: the range of {} is too wide to draw", which)) }
  let names = [axis.name for axis in in_turn if axis.name != ""]
  let axis = {
    name: if kind(options[which]) == "text" { options[which] } else { push(names, "")[1] },
    texts: texts, low: low, high: high, log: is_log, flipped: leading[1].flipped,
    whole: claim >= _axis_claims.data and (leading[1].plane or all(values == floor(values))),
  }
  with(axis, steps = _axis_steps(axis, count))
}

fn _axis_steps(axis, count) {
  let t = (vector(1..count) - 0.5) / count
  if axis.log { axis.low^(1 - t) * axis.high^t } else { axis.low + (axis.high - axis.low) * t }
}

fn _given_range(given, which, is_log) {
  let ends = if kind(given) == "set" { [_cell_of(given, 1).low, _cell_of(given, 1).high] }
    else if kind(given) in {"list", "tuple"} { [end for end in given] } else { [] }
  if not (_is_array(ends) and same(shape(ends), [2]) and -inf < ends[1] < ends[2] < inf) {
    error(format("plot: {}_range must be [low, high], finite and in order, not {}", which, given))
  }
  if is_log and ends[1] <= 0 {
    error(format("plot: {}_range must lie above 0 on a logarithmic axis", which))
  }
  (ends[1], ends[2])
}

fn _range_around(values, axis) {
  if len(values) == 0 { return (0, 1) }
  let (low, high) = (min(values), max(values))
  let margin = if high - low <= 1e-9 * abs(high) { if high == 0 { 1 } else { abs(high) / 10 } }
    else if axis.tight { 0 } else { (high - low) / 25 }
  (low - margin, high + margin)
}

# How far along the axis each value lies, from 0 to 1.
fn _along(axis, values) {
  if axis.log { return (log(values) - log(axis.low)) / (log(axis.high) - log(axis.low)) }
  (values - axis.low) / (axis.high - axis.low)
}

# The two coordinates of each point of a grid, row by row.
fn _mesh(xs, ys) = (flatten(outer(ones(len(ys)), xs)), flatten(outer(ys, ones(len(xs)))))

fn _submatrix(matrix, rows, columns) = matrix[rows][:, columns]

fn _mark(style, name, x = [], y = [], z = nil, labels = nil, width = nil) = {
  style: style, name: name, x: double(x) + 0, y: double(y) + 0, z: z, labels: labels, width: width,
  quantity: "", held: false, spaced: false,
}

fn _spaced_bars(name, x, y, gap) = with(_mark("bars", name, x, y, width = 0.8 * gap), spaced = true)

fn _side_by_side(marks) {
  let spaced = [mark.spaced for mark in marks] + 0
  let (turns, count) = (cumsum(spaced), sum(spaced))
  fn moved(bars, turn) {
    with(bars, x = bars.x + bars.width * ((turn - 0.5) / count - 0.5), width = bars.width / count)
  }
  [if mark.spaced { moved(mark, turn) } else { mark } for (mark, turn) in zip(marks, turns)]
}

# Marks that would share a name are numbered.
fn _named_marks(marks, names) {
  if len(names) > len(marks) {
    error(format("plot: there are {} names, but the picture needs only {}", len(names), len(marks)))
  }
  let own = [mark.name for mark in marks]
  fn name(i) = if i <= len(names) { text(names[i]) }
    else if own[i] == "" or sum(own == own[i]) == 1 { own[i] }
    else { format("{} {}", own[i], sum(own[1..i] == own[i])) }
  [with(marks[i], name = name(i)) for i in 1..len(marks)]
}
