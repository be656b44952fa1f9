# Pictures: from the marks of plot.ml to gnuplot's commands, as far as files and terminals agree.
# plot_files.ml and plot_screen.ml have the rest.
#
# A layer is {numbers, layout, style}: one part of gnuplot's `plot`, with its binary data. A text
# that a user gave enters a command only through _gnuplot_text.

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes differ too.
let _inks = [
  [0, 114, 178], [230, 159, 0], [0, 158, 115], [204, 121, 167],
  [213, 94, 0], [86, 180, 233], [100, 100, 120],
]

# More points than this are drawn as a raster that shows how densely they lie.
let _most_points = 10000

fn _cycled(list, i) = list[(i - 1) % len(list) + 1]

# Where a picture goes: {path, screen, columns, rows}, the last two being the size of a raster.
fn _canvas(path) {
  if path != nil { return {path: _picture_path(path), screen: nil, columns: 600, rows: 420} }
  let given = _screen()
  let columns = clamp(given.columns - 1, 30, 140)
  let rows = clamp(min(given.rows - 7, round(columns / 3.5)), 8, 38)
  {
    path: nil, screen: with(given, columns = columns, rows = rows), columns: 2 * columns,
    rows: 4 * rows,
  }
}

fn _render(given, frame, canvas, options) {
  let marks = _inked(_layered(given, frame, canvas))
  let is_partial = any([mark.held for mark in given])
  let note = if is_partial { "   (other inputs at typical values)" } else { "" }
  let page = {
    title: if options.title == nil { "" } else { options.title },
    x: _cut_to(frame.x.name, 60) + note, y: _cut_to(frame.y.name, 60),
    legend: _legend(marks, len(options.names) > 0), scale: _shading(marks),
  }
  if canvas.screen == nil { _draw_in_file(marks, frame, page, canvas.path) }
  else { _draw_on_screen(marks, frame, page, canvas.screen) }
}

# Writes the picture to the path, or without one gives it as a text.
fn _run_gnuplot(settings, all_layers, keys, path) {
  let layers = [layer for layer in all_layers if len(layer.numbers) > 0]
  let drawing = "plot " + join(concat(["NaN notitle"], _data_clauses(layers), keys), ", ")
  let numbers = concat(push([flatten(layer.numbers) for layer in layers], []))
  _gnuplot(join(concat(["set encoding utf8"], settings, [drawing]), "\n"), double(numbers), path)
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

# A value as one line of at most so many characters, none of them a control character.
fn _cut_to(v, most) {
  let whole = text(v)
  let characters = [whole[i..i] for i in 1..min(len(whole), most)]
  let line = join([if c < " " or ("~" < c < "¡") { " " } else { c } for c in characters], "")
  if len(whole) > most { line[1..most - 1] + "…" } else { line }
}

# A {place, text} for about `few` round numbers on the axis, or for each of its texts if there is
# room for them, at so many characters each.
fn _tics(axis, few, room) {
  if axis.texts == nil {
    let style = if axis.log { "{:g}" } else { "{:.10g}" }
    return [
      {place: x, text: format(style, x)}
      for x in _round_numbers(axis, few) if axis.low <= x <= axis.high
    ]
  }
  if len(axis.texts) > 60 or room < min(_longest_length(axis.texts), 3) { return [] }
  [
    {place: i, text: _cut_to(axis.texts[i], room)}
    for i in 1..len(axis.texts) if axis.low <= i <= axis.high
  ]
}

fn _longest_length(texts) = max([len(text(t)) for t in texts])

fn _tic_setting(which, tics, manner = "") {
  if len(tics) == 0 { return format("unset {}tics", which) }
  # The text of a tic is a format, in which "%%" stands for "%".
  fn entry(tic) = format("{} {:.16e}", _gnuplot_text(join(words(tic.text, "%"), "%%")), tic.place)
  format("set {}tics {} ({})", which, manner, join(map(entry, tics), ", "))
}

fn _round_numbers(axis, few) {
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
  let beside = _submatrix(z, vector(1..rows), min(vector(1..columns) + 1, columns))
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
    let alike = [m for m in so_far if _is_alike(m, mark)]
    with(mark, inks = inks, turn = len(alike))
  }
  map(inked, marks)
}

fn _is_curve(mark) = mark.style in {"line", "dots", "tree"}

fn _is_alike(a, b) = if _is_curve(a) { _is_curve(b) }
  else { a.style == b.style and (a.z == nil) == (b.z == nil) }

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

# The cell of a raster, row by row, in which each point (u, v) of the unit square lies; nan outside.
fn _raster_cells(u, v, columns, rows) {
  let cell = min(floor(v * rows), rows - 1) * columns + min(floor(u * columns), columns - 1) + 1
  where(0 <= u <= 1 and 0 <= v <= 1, cell, nan)
}

# The points of a mark that lie in the frame, with `cell`, the place of each in a raster.
fn _visible_points(mark, frame, columns, rows) {
  let cell = _raster_cells(_along(frame.x, mark.x), _along(frame.y, mark.y), columns, rows)
  let z = if mark.z == nil { ones(len(cell)) } else { mark.z }
  let inside = not (missing(cell) or missing(z))
  with(mark, x = mark.x[inside], y = mark.y[inside], z = z[inside], cell = cell[inside])
}

# Of each run of a line within one column of pixels, only its ends and extremes can be seen.
fn _thinned(mark, frame) {
  let n = len(mark.x)
  if n <= _most_points or mark.style in {"tree", "dots"} { return [mark.x, mark.y] }
  let place = _along(frame.x, mark.x)
  let column = floor(1000 * clamp(where(missing(place), -1, place), -0.001, 1.001))
  let ends = push(vector(1..n - 1)[column[2..n] != column[1..n - 1]], n)
  let (lows, highs) = (where(missing(mark.y), inf, mark.y), where(missing(mark.y), -inf, mark.y))
  let starts = concat([0], ends[1..len(ends) - 1])
  fn seen(a, b) = sort([a + 1, a + argmin(lows[a + 1..b]), a + argmax(highs[a + 1..b]), b])
  let kept = unique(flatten([seen(a, b) for (a, b) in zip(starts, ends)]))
  [mark.x[kept], mark.y[kept]]
}
