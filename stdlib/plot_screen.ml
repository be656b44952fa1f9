# How marks look in a terminal, where all but trees are characters placed as points. gnuplot draws
# the frame; the title, the names of the axes and the legend stand around it. See gnuplot.ml.

fn _glyph(mark, ink) {
  if mark.style == "plane" { _cycled(_shapes.region_glyphs, ink) }
  else if mark.style == "bars" { _cycled(_shapes.bar_glyphs, mark.turn) }
  else if mark.style in {"line", "dots", "tree"} { _cycled(_shapes.line_glyphs, mark.turn) }
  else { _cycled(if _is_hollow(mark) { _shapes.hollow_glyphs } else { _shapes.full_glyphs }, ink) }
}

# From the lowest value to the highest.
fn _shades(mark) = if mark.style == "plane" { _shapes.shades } else { map(text, 1..9) }

fn _glyph_layer(x, y, glyph, ink) {
  _table_layer([x, y], format("with points pt '{}' {}", glyph, _rgb(_cycled(_inks, ink))))
}

fn _screen_layers(mark, frame, scale) {
  let ink = mark.inks[1]
  if mark.style == "tree" { return [_table_layer([mark.x, mark.y], "with lines lt -1")] }
  if mark.style in {"line", "joined"} {
    let (x, y) = _traced_line(_thinned(mark, frame), frame)
    if mark.style == "line" { return [_glyph_layer(x, y, _glyph(mark, ink), ink)] }
    return [_glyph_layer(x, y, "·", ink), _glyph_layer(mark.x, mark.y, _glyph(mark, ink), ink)]
  }
  let (across, up) = _mesh(frame.x.steps, frame.y.steps)
  let spread = if mark.style == "plane" { with(mark, x = across, y = up, z = flatten(mark.z)) }
    else if mark.style != "bars" { mark } else {
      let filled = _under_bars(mark, frame)
      with(mark, x = across[filled], y = up[filled])
    }
  let (x, y, z) = _one_for_each_cell(spread, frame)
  if _is_shaded(mark) {
    let glyphs = _shades(mark)
    let n = len(glyphs)
    let level = clamp(ceil(n * (z - scale.low) / (scale.high - scale.low)), 1, n)
    let shade = if mark.style == "plane" { 7 } else { 2 }
    return [_glyph_layer(x[level == i], y[level == i], glyphs[i], shade) for i in 1..n]
  }
  [
    _glyph_layer(x[z == i], y[z == i], _glyph(mark, mark.inks[i]), mark.inks[i])
    for i in 1..len(mark.inks)
  ]
}

# (x, y, z) of the last point in each cell of the frame.
fn _one_for_each_cell(mark, frame) {
  let (columns, rows) = (len(frame.x.steps), len(frame.y.steps))
  let points = _visible(mark, frame, columns, rows)
  let cell = points.cell
  var last = zeros(columns * rows)
  for i in 1..len(cell) { last[cell[i]] = i }
  let shown = last[last > 0]
  (points.x[shown], points.y[shown], points.z[shown])
}

# Whether each cell of the frame is.
fn _under_bars(bars, frame) {
  let (xs, ys) = (frame.x.steps, frame.y.steps)
  let places = where(missing(bars.x), inf, bars.x)
  let nearest = [argmin(abs(places - x)) for x in xs]
  let heights = where(abs(places[nearest] - xs) <= bars.width / 2, bars.y[nearest], 0)
  let y = reshape(ys, [len(ys), 1])
  flatten(min(heights, 0) < y and y < max(heights, 0))
}

# Points along a line, close enough to leave no gap on the screen.
fn _traced_line(line, frame) {
  let (x, y) = (line[1], line[2])
  let (u, v) = (_along(frame.x, x) * len(frame.x.steps), _along(frame.y, y) * len(frame.y.steps))
  fn between(axis, a, b, t) = if axis.log { a^(1 - t) * b^t } else { a + (b - a) * t }
  var (xs, ys) = ([x], [y])
  for i in 2..len(x) {
    let cells = max(abs(u[i] - u[i - 1]), abs(v[i] - v[i - 1]))
    if 1 < cells < inf {
      let t = linspace(0, 1, ceil(min(cells, 500)) + 1)
      xs = push(xs, between(frame.x, x[i - 1], x[i], t))
      ys = push(ys, between(frame.y, y[i - 1], y[i], t))
    }
  }
  (concat(xs), concat(ys))
}

fn _show(picture, page, marks, screen) {
  fn centred(v) {
    let line = _cut_to(v, screen.columns)
    join([" " for _ in 1..floor((screen.columns - len(line)) / 2)], "") + line
  }
  let title = if page.title == nil { [] } else { [centred(page.title)] }
  # In colour, gnuplot starts with a form feed, and ends with a line that only resets the colour.
  let reset = if screen.colour { screen.escape + "[0m" } else { "" }
  let lines = words(if screen.colour { picture[2..len(picture)] } else { picture }, "\n")
  let body = [_without_end_spaces(line) + reset for line in lines if _shows_anything(line, screen)]
  let scales = [
    format("  [{}] {} from {:.4g} to {:.4g}", join(_shades(mark), ""),
      _cut_to(if page.scale.name == "" { "values" } else { page.scale.name }, 36),
      page.scale.low, page.scale.high)
    for mark in filter(_is_shaded, marks)
  ]
  let legend = _legend_lines(page.legend, screen)
  let framed = concat([_cut_to(page.y, screen.columns)], body, [centred(page.x)])
  print(join(concat(title, framed, legend, scales), "\n"))
}

fn _legend_lines(legend, screen) {
  var (lines, width) = ([], inf)
  for entry in legend {
    if width + len(entry.text) + 4 > screen.columns {
      lines = push(lines, "")
      width = 0
    }
    let glyph = _painted(_glyph(entry.mark, entry.ink), entry.ink, screen)
    lines[len(lines)] += format("  {} {}", glyph, entry.text)
    width += len(entry.text) + 4
  }
  lines
}

fn _shows_anything(line, screen) {
  let parts = words(line, screen.escape)
  fn after_code(part) = part[len(words(part, "m")[1]) + 2..len(part)]
  len(words(parts[1] + join(map(after_code, parts[2..len(parts)]), ""))) > 0
}

fn _without_end_spaces(line) {
  var n = len(line)
  while n > 0 and line[n..n] == " " { n -= 1 }
  line[1..n]
}

# gnuplot takes each ink to one of the terminal's 6 x 6 x 6 colours, as here.
fn _painted(glyph, ink, screen) {
  if not screen.colour { return glyph }
  let colour = 16 + floor(_cycled(_inks, ink) * 6 / 256) @ [36, 6, 1]
  format("{}[38;5;{}m{}{}[0m", screen.escape, colour, glyph, screen.escape)
}
