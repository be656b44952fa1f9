# Pictures: from the marks of plot.ml to gnuplot's commands.
#
# A layer is {numbers, layout, style}: one part of gnuplot's `plot`, with its binary data. Rasters
# lie on the second pair of axes, which run from 0 to 1 whatever the scale of the first. A text
# that a user gave enters a command only through _gnuplot_text.

let _file_terminals = {
  png: "pngcairo size 900, 600 font 'sans,11'",
  svg: "svg size 900, 600 dynamic background 'white' font 'sans-serif,15'",
  pdf: "pdfcairo size 7.5, 5 pointscale 0.6 font 'sans,13'",
}

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes differ too.
let _inks = [
  [0, 114, 178], [230, 159, 0], [0, 158, 115], [204, 121, 167],
  [213, 94, 0], [86, 180, 233], [100, 100, 120],
]
let _shapes = {
  full: [7, 9, 5, 13, 11, 15, 2, 1], hollow: [6, 8, 4, 12, 10, 14, 3, 1],
  full_glyphs: ["●", "▲", "■", "◆", "▼", "★", "×", "♥"],
  hollow_glyphs: ["○", "△", "□", "◇", "▽", "☆", "+", "♡"],
  region_glyphs: ["·", "░", "~", ":", "/", "-", "^", "_", ",", "="],
  bar_glyphs: ["▒", "█", "░", "▓"],
  line_glyphs: ["*", "+", "#", "o", "x", "=", "%"],
  shades: [" ", "░", "▒", "▓", "█"],
}

# More points than this are drawn as a raster that shows how densely they lie.
let _most_points = 10000

fn _cycled(list, i) = list[(i - 1) % len(list) + 1]

# Where a picture goes: {terminal, screen, columns, rows}, the last two being the size of a raster.
fn _canvas(path) {
  if path == nil {
    let given = _screen()
    let columns = clamp(given.columns - 1, 30, 140)
    let rows = clamp(min(given.rows - 5, round(columns / 3.2)), 10, 40)
    let colour = if given.colour { "ansi256" } else { "mono" }
    return {
      terminal: format("dumb size {}, {} nofeed {}", columns, rows, colour),
      screen: with(given, columns = columns), columns: 2 * columns, rows: 2 * rows,
    }
  }
  let parts = if kind(path) == "text" { words(lower(path), ".") } else { [] }
  if len(parts) < 2 or not (parts[len(parts)] in fields(_file_terminals)) {
    error(format("plot: `to` must name a .png, .svg or .pdf file, not {}", path))
  }
  {terminal: _file_terminals[parts[len(parts)]], screen: nil, columns: 600, rows: 420}
}

fn _render(given, frame, canvas, options) {
  let marks = _inked(_layered(given, frame, canvas))
  let is_partial = any([mark.held for mark in given])
  let note = if is_partial { "   (other inputs at typical values)" } else { "" }
  let page = {
    title: options.title, x: _cut_to(frame.x.name, 60) + note, y: _cut_to(frame.y.name, 60),
    legend: _legend(marks, len(options.names) > 0), scale: _shading(marks),
  }
  let in_file = canvas.screen == nil
  let draw = if in_file { _file_layers } else { _screen_layers }
  let all_layers = concat([draw(mark, frame, page.scale) for mark in marks])
  let layers = [layer for layer in all_layers if len(layer.numbers) > 0]
  let keys = if in_file { map(_key_entry, page.legend) } else { [] }
  let commands = flatten([
    format("set encoding utf8\nset terminal {} noenhanced", canvas.terminal),
    "set border 3 front\nset tics nomirror out scale 0.5\nset format '%.10g'\nset clip two",
    format("set x2range [0:1]\nset y2range [{}]", if frame.y.flipped { "1:0" } else { "0:1" }),
    _axis_settings("x", frame.x, canvas.screen),
    _axis_settings("y", frame.y, canvas.screen),
    if in_file { _file_settings(frame, page) } else { "unset key\nset tmargin 0" },
    "plot " + join(concat(["NaN notitle"], _data_clauses(layers), keys), ", "),
  ])
  let numbers = concat(push([flatten(layer.numbers) for layer in layers], []))
  let picture = _gnuplot(join(commands, "\n"), double(numbers), options.to)
  if not in_file { _show(picture, page, marks, canvas.screen) }
}

# The data file holds the numbers of each layer in turn.
fn _data_clauses(layers) {
  let sizes = [8 * prod(shape(layer.numbers)) for layer in layers]
  [
    format("'/dev/fd/3' binary {} skip={} {} notitle", layer.layout, start, layer.style)
    for (layer, start) in zip(layers, cumsum(sizes) - sizes)
  ]
}

fn _table_layer(columns, style) = {
  numbers: if len(columns[1]) == 0 { [] } else { transpose(columns) },
  layout: format("record={} format='%{}double'", len(columns[1]), len(columns)),
  style: format("using {} {}", join([text(i) for i in 1..len(columns)], ":"), style),
}

# `channels` are matrices: one of values, or red, green, blue and opacity.
fn _raster_layer(channels) {
  let (rows, columns) = (shape(channels)[2], shape(channels)[3])
  {
    numbers: transpose(channels, [2, 3, 1]),
    layout: format("array=({},{}) format='%{}double' dx={} dy={} origin=({},{})", columns, rows,
      len(channels), 1 / columns, 1 / rows, 0.5 / columns, 0.5 / rows),
    style: if len(channels) == 1 { "axes x2y2 with image" } else { "axes x2y2 with rgbalpha" },
  }
}

# A value as one line of at most so many characters, none of them a control character.
fn _cut_to(v, most) {
  let whole = text(v)
  let characters = [whole[i..i] for i in 1..min(len(whole), most)]
  let line = join([if c < " " or ("~" < c < "¡") { " " } else { c } for c in characters], "")
  if len(whole) > most { line[1..most - 1] + "…" } else { line }
}

fn _axis_settings(which, axis, screen) {
  let (from, to) = if axis.flipped { (axis.high, axis.low) } else { (axis.low, axis.high) }
  let few = if screen == nil { 9 } else if which == "y" { 5 } else { screen.columns / 11 }
  let tics = if axis.texts != nil { _text_tics(which, axis.texts, screen) }
    else { format("({})", join([format("{:.16e}", t) for t in _tics(axis, few)], ", ")) }
  [
    format("set {}range [{:.16e}:{:.16e}]", which, from, to),
    if axis.log { format("set logscale {}\nset format {} '%g'", which, which) } else { "" },
    if tics == nil { format("unset {}tics", which) } else { format("set {}tics {}", which, tics) },
  ]
}

# About `few` round numbers on the axis.
fn _tics(axis, few) {
  fn within(numbers) = numbers[axis.low <= numbers <= axis.high]
  if axis.log and axis.high / axis.low > 8 {
    let powers = vector(floor(log(axis.low) / log(10))..ceil(log(axis.high) / log(10)))
    let fine = within(flatten(outer(10^powers, [1, 2, 5])))
    if len(fine) <= few + 1 { return fine }
    return within(10^powers[powers % ceil((len(powers) - 2) / few) == 0])
  }
  let span = axis.high - axis.low
  let steps = 10^floor(log(span / few) / log(10)) * [1, 2, 5, 10]
  let step = max(steps[argmax(span / steps <= few * 1.25)], axis.whole + 0)
  step * vector(floor(axis.low / step)..ceil(axis.high / step)) + 0
}

# nil where there is no room for them.
fn _text_tics(which, texts, screen) {
  let n = len(texts)
  let longest = max([len(text(t)) for t in texts])
  let room = if which == "y" { 24 } else if screen == nil { floor(75 / n) }
    else { floor((screen.columns - 10) / n) - 1 }
  let is_turned = screen == nil and which == "x" and longest > room
  if n > 60 or (not is_turned and room < min(longest, 3)) { return nil }
  # The text of a tic is a format, in which "%%" stands for "%".
  fn tic(i) = join(words(_cut_to(texts[i], if is_turned { 24 } else { room }), "%"), "%%")
  let turn = if is_turned { format("rotate by {} right ", if n > 20 { 90 } else { 40 }) }
    else { "" }
  format("{}({})", turn, join([format("{} {}", _gnuplot_text(tic(i)), i) for i in 1..n], ", "))
}

# The marks from back to front. One plane fills the frame, and several become their outlines. On a
# screen points lie over lines, which would hide them.
fn _layered(marks, frame, canvas) {
  let several = len([mark for mark in marks if mark.style == "plane"]) > 1
  fn depth(mark) = if mark.style in {"plane", "bars"} { 0 }
    else if mark.style != "points" { 2 } else if canvas.screen == nil { 1 } else { 3 }
  fn shown(mark) = if several and mark.style == "plane" { _outline(mark, frame) } else { mark }
  sort([with(shown(marks[i]), place = i) for i in 1..len(marks)], by = depth)
}

# Where the label changes, or else contours.
fn _outline(plane, frame) {
  var z = plane.z
  if plane.labels == nil {
    let (low, high) = _finite_ends(z)
    z = min(floor(6 * (z - low) / (high - low)), 5)
  }
  let (rows, columns) = (shape(z)[1], shape(z)[2])
  let above = z[min(vector(1..rows) + 1, rows)]
  let beside = _picked(z, vector(1..rows), min(vector(1..columns) + 1, columns))
  let at = vector(0..rows * columns - 1)[flatten(abs(z - above) > 0 or abs(z - beside) > 0)]
  _mark("dots", plane.name, frame.x.steps[at % columns + 1], frame.y.steps[floor(at / columns) + 1])
}

fn _finite_ends(numbers) {
  let flat = flatten(numbers)
  let finite = flat[abs(flat) < inf]
  if len(finite) == 0 { (0, 1) } else { (min(finite), max(finite)) }
}

# Gives each mark `inks`: one for each of its labels, which keep theirs throughout, or else one of
# its own. `turn` counts the marks of its kind so far, and varies dashes and fills.
fn _inked(marks) {
  let labelled = [mark for mark in marks if mark.labels != nil]
  let samples_first = sort(labelled, by = fn(mark) = mark.style != "points")
  let labels = set(concat(push([mark.labels for mark in samples_first], [])))
  fn inked(mark) {
    let so_far = [m for m in marks if m.place <= mark.place]
    let inks = if mark.labels != nil { _positions_in(labels, mark.labels) }
      else { [size(labels) + len([m for m in so_far if m.z == nil])] }
    let alike = [m for m in so_far if m.style == mark.style and (m.z == nil) == (mark.z == nil)]
    with(mark, inks = inks, turn = len(alike))
  }
  map(inked, marks)
}

# A second sample with labels has the first one's colours and shapes, but hollow.
fn _is_hollow(mark) = mark.labels != nil and mark.turn % 2 == 0

fn _is_shaded(mark) = mark.z != nil and mark.labels == nil

# The scale of the marks that are shaded by value: {low, high, name}, or nil if none is.
fn _shading(marks) {
  let shaded = filter(_is_shaded, marks)
  if len(shaded) == 0 { return nil }
  let last = shaded[len(shaded)] # a sample, if there is one
  let (low, high) = _finite_ends(last.z)
  let margin = if low < high { 0 } else { 1 + abs(low) }
  {low: low - margin, high: high + margin, name: last.quantity}
}

# Entries {text, mark, ink}. A lone series needs none unless the user named it.
fn _legend(marks, is_named) {
  let shown = sort([mark for mark in marks if not _is_shaded(mark)], by = fn(mark) = mark.place)
  let samples = len([mark for mark in shown if mark.style == "points" and mark.labels != nil])
  fn texts(mark) {
    let noun = if mark.labels == nil { "series" } else { "sample" }
    let name = if mark.name != "" { mark.name } else { format("{} {}", noun, mark.place) }
    let prefix = if mark.style == "plane" { "predicted " }
      else if samples > 1 or mark.name != "" { name + ": " } else { "" }
    if mark.labels == nil { [name] } else { [prefix + text(label) for label in mark.labels] }
  }
  fn entries(mark) = [
    {text: _cut_to(name, 36), mark: mark, ink: mark.inks[i]}
    for (name, i) in zip(texts(mark), 1..len(mark.inks)) if mark.z == nil or any(mark.z == i)
  ]
  let legend = concat(push(map(entries, shown), []))
  let is_lone = len(legend) == 1 and legend[1].mark.labels == nil and not is_named
  if is_lone { [] } else { legend[1..min(len(legend), _most_labels + 4)] }
}

fn _rgb(colour) = format("lc rgb {}", round(colour) @ [65536, 256, 1])

fn _tint(colour) = 255 - 0.22 * (255 - colour)

# The points of a mark that lie in the frame, with `cell`, the place of each in a raster.
fn _visible(mark, frame, columns, rows) {
  let (u, v) = (_along(frame.x, mark.x), _along(frame.y, mark.y))
  var inside = 0 <= u <= 1 and 0 <= v <= 1
  if mark.z != nil { inside = inside and not missing(mark.z) }
  let cell = min(floor(v * rows), rows - 1) * columns + min(floor(u * columns), columns - 1) + 1
  with(mark, x = mark.x[inside], y = mark.y[inside], cell = cell[inside],
    z = if mark.z == nil { ones(sum(inside)) } else { mark.z[inside] })
}

# Of each run of a line within one column of pixels, only its ends and extremes can be seen.
fn _thinned(mark, frame) {
  let n = len(mark.x)
  if n <= _most_points or mark.style == "tree" { return [mark.x, mark.y] }
  let place = _along(frame.x, mark.x)
  let column = floor(1000 * clamp(where(missing(place), -1, place), -0.001, 1.001))
  let ends = push(vector(1..n - 1)[column[2..n] != column[1..n - 1]], n)
  let (lows, highs) = (where(missing(mark.y), inf, mark.y), where(missing(mark.y), -inf, mark.y))
  let starts = concat([0], ends[1..len(ends) - 1])
  fn seen(a, b) = sort([a + 1, a + argmin(lows[a + 1..b]), a + argmax(highs[a + 1..b]), b])
  let kept = unique(flatten([seen(a, b) for (a, b) in zip(starts, ends)]))
  [mark.x[kept], mark.y[kept]]
}
