# How marks look in a terminal. See gnuplot.ml.
#
# The frame becomes a grid of character cells, numbered row by row from the lower left, and all that
# is drawn is characters in cells. gnuplot is given the columns and rows as its coordinates, with
# the axes at 0. The title, the names of the axes and the legend stand around its picture.

let _glyphs = {
  full: ["●", "▲", "■", "◆", "▼", "★", "×", "♥"],
  hollow: ["○", "△", "□", "◇", "▽", "☆", "+", "♡"],
  regions: ["·", "░", "~", ":", "/", "-", "^", "_", ",", "="],
  bars: ["▒", "█", "░", "▓"],
  curves: ["⠶", "*", "+", "#", "o", "x", "=", "%"],
}

# Braille has 2 x 4 dots in a cell. Character n shows the dots whose bits add up to n.
let _dot_bits = [64, 128, 4, 32, 2, 16, 1, 8]
let _braille =
  "⠁⠂⠃⠄⠅⠆⠇⠈⠉⠊⠋⠌⠍⠎⠏⠐⠑⠒⠓⠔⠕⠖⠗⠘⠙⠚⠛⠜⠝⠞⠟⠠⠡⠢⠣⠤⠥⠦⠧⠨⠩⠪⠫⠬⠭⠮⠯⠰⠱⠲⠳⠴⠵⠶⠷⠸⠹⠺⠻⠼⠽⠾⠿⡀⡁⡂⡃⡄⡅⡆⡇⡈⡉⡊⡋⡌⡍⡎⡏⡐⡑⡒⡓⡔⡕" +
  "⡖⡗⡘⡙⡚⡛⡜⡝⡞⡟⡠⡡⡢⡣⡤⡥⡦⡧⡨⡩⡪⡫⡬⡭⡮⡯⡰⡱⡲⡳⡴⡵⡶⡷⡸⡹⡺⡻⡼⡽⡾⡿⢀⢁⢂⢃⢄⢅⢆⢇⢈⢉⢊⢋⢌⢍⢎⢏⢐⢑⢒⢓⢔⢕⢖⢗⢘⢙⢚⢛⢜⢝⢞⢟⢠⢡⢢⢣⢤⢥⢦⢧⢨⢩⢪" +
  "⢫⢬⢭⢮⢯⢰⢱⢲⢳⢴⢵⢶⢷⢸⢹⢺⢻⢼⢽⢾⢿⣀⣁⣂⣃⣄⣅⣆⣇⣈⣉⣊⣋⣌⣍⣎⣏⣐⣑⣒⣓⣔⣕⣖⣗⣘⣙⣚⣛⣜⣝⣞⣟⣠⣡⣢⣣⣤⣥⣦⣧⣨⣩⣪⣫⣬⣭⣮⣯⣰⣱⣲⣳⣴⣵⣶⣷⣸⣹⣺⣻⣼⣽⣾⣿"

fn _draw_on_screen(marks, frame, page, screen) {
  let grid = _grid_for(frame, screen)
  let layers =
    concat(push([_screen_layers(mark, frame, grid, page) for mark in marks], _axis_layers(grid)))
  let settings = [
    format("set terminal dumb size {}, {} nofeed {} noenhanced", grid.width, grid.rows + 2,
      if screen.colour { "ansirgb" } else { "mono" }),
    format("set margins {}, {}, 1, 0", grid.margin, grid.width - grid.margin - grid.columns - 1),
    format("set xrange [0:{}]\nset yrange [0:{}]", grid.columns, grid.rows),
    "unset key\nunset border\nset tics nomirror out scale 0.01",
    _tic_setting("x", grid.x.tics), _tic_setting("y", grid.y.tics),
  ]
  _print_picture(_run_gnuplot(settings, layers, [], nil), page, marks, grid, screen)
}

# {x, y, columns, rows, margin, width, colour}. Its axes run rightwards and upwards, with a step for
# each cell and `tics` whose places are cells.
fn _grid_for(frame, screen) {
  let y_tics = _tics(frame.y, 5, 24)
  let margin = 2 + max(push([len(tic.text) for tic in y_tics], 0))
  let (columns, rows) = _grid_size(frame, max(8, screen.columns - margin - 4), screen.rows)
  let room = if frame.x.texts != nil { floor(columns / len(frame.x.texts)) - 1 } else { inf }
  let x_tics = _tics(frame.x, max(2, columns / 10), room)
  fn in_cells(axis, tics, count) {
    let turned = if axis.flipped { with(axis, low = axis.high, high = axis.low) } else { axis }
    fn cell(place) = clamp(floor(_along(turned, place) * count) + 1, 1, count)
    with(turned, steps = _axis_steps(turned, count),
      tics = [with(tic, place = cell(tic.place)) for tic in tics])
  }
  {
    x: in_cells(frame.x, x_tics, columns), y: in_cells(frame.y, y_tics, rows),
    columns: columns, rows: rows, margin: margin, width: margin + columns + 4,
      colour: screen.colour,
  }
}

# A cell is twice as high as it is wide. The columns of a matrix get equally many, if they fit.
fn _grid_size(frame, columns, rows) {
  if frame.aspect == nil { return (columns, rows) }
  let fitting = min(columns, floor(2 * rows / frame.aspect))
  let pixels = if frame.y.flipped { frame.x.high - frame.x.low } else { inf }
  let across = max(8, if pixels <= fitting { round(pixels * floor(fitting / pixels)) }
    else { fitting })
  (across, clamp(round(across * frame.aspect / 2), 3, rows))
}

fn _axis_layers(grid) {
  fn layer(x, y, glyph) = _table_layer([x + 0 * y, y + 0 * x],
    format("with points pt '{}' lt -1", glyph))
  [
    layer(vector(1..grid.columns), 0, "─"), layer([tic.place for tic in grid.x.tics], 0, "┬"),
    layer(0, vector(1..grid.rows), "│"), layer(0, [tic.place for tic in grid.y.tics], "┤"),
    layer([0], [0], "└"),
  ]
}

fn _cell_layer(cells, glyph, ink, grid) {
  let places = [(cells - 1) % grid.columns + 1, ceil(cells / grid.columns)]
  _table_layer(places, format("with points pt '{}' {}", glyph, _rgb(_cycled(_inks, ink))))
}

# Curves are drawn in Braille, unless it takes other glyphs to tell them apart.
fn _glyph(mark, ink, colour) {
  if mark.style == "plane" { _cycled(_glyphs.regions, ink) }
  else if mark.style == "bars" { _cycled(_glyphs.bars, mark.turn) }
  else if _is_curve(mark) { _cycled(_glyphs.curves, if colour { 1 } else { mark.turn }) }
  else { _cycled(if _is_hollow(mark) { _glyphs.hollow } else { _glyphs.full }, ink) }
}

# From the lowest value to the highest. A blank is kept for what is missing, if anything is.
fn _shades(mark) {
  if mark.style != "plane" { return map(text, 1..9) }
  [if any(missing(mark.z)) { "·" } else { " " }, "░", "▒", "▓", "█"]
}

fn _shade_of(z, mark, scale) {
  let n = len(_shades(mark))
  where(missing(z), nan, clamp(ceil(n * (z - scale.low) / (scale.high - scale.low)), 1, n))
}

fn _screen_layers(mark, frame, grid, page) {
  let ink = mark.inks[1]
  let glyph = _glyph(mark, ink, grid.colour)
  if mark.style == "plane" { return _plane_layers(mark, frame, grid, page.scale) }
  if mark.style == "bars" { return [_cell_layer(_under_bars(mark, grid), glyph, ink, grid)] }
  if glyph == _glyphs.curves[1] { return _braille_layers(mark, grid) }
  if _is_curve(mark) {
    return [_cell_layer(_on_curve(mark, grid, grid.columns, grid.rows), glyph, ink, grid)]
  }
  let points = _visible_points(mark, grid, grid.columns, grid.rows)
  var z = nan * zeros(grid.columns * grid.rows)
  z[points.cell] = points.z
  let layers =
    if _is_shaded(mark) { _shaded_layers(_shade_of(z, mark, page.scale), _shades(mark), 2, grid) }
    else { _labelled_layers(z, mark, grid) }
  if mark.style == "joined" { concat(_braille_layers(mark, grid), layers) } else { layers }
}

fn _cells_where(holds) = vector(1..len(holds))[holds]

# z has a position in the mark's inks for each cell.
fn _labelled_layers(z, mark, grid) = [
  _cell_layer(_cells_where(z == i), _glyph(mark, ink, grid.colour), ink, grid)
  for (i, ink) in zip(1..len(mark.inks), mark.inks)
]

fn _shaded_layers(shade, glyphs, ink, grid) {
  [_cell_layer(_cells_where(shade == i), glyphs[i], ink, grid) for i in 1..len(glyphs)]
}

# A cell whose halves have the lowest and the highest shade is half a block.
fn _plane_layers(mark, frame, grid, scale) {
  fn nearest(axis, places) = clamp(ceil(_along(axis, places) * len(axis.steps)), 1, len(axis.steps))
  fn at(heights) =
    flatten(_submatrix(mark.z, nearest(frame.y, heights), nearest(frame.x, grid.x.steps)))
  if not _is_shaded(mark) { return _labelled_layers(at(grid.y.steps), mark, grid) }
  let halves = reshape(_axis_steps(grid.y, 2 * grid.rows), [grid.rows, 2])
  let (lower, upper) = (_shade_of(at(halves[:, 1]), mark, scale),
    _shade_of(at(halves[:, 2]), mark, scale))
  let n = len(_shades(mark))
  let whole = _shade_of(at(grid.y.steps), mark, scale)
  let shade = where(abs(upper - lower) == n - 1, n + 1 + (upper > lower), whole)
  _shaded_layers(shade, concat(_shades(mark), ["▄", "▀"]), 7, grid)
}

fn _under_bars(bars, grid) {
  let (xs, ys) = (grid.x.steps, _column(grid.y.steps))
  let places = where(missing(bars.x), inf, bars.x)
  let nearest = [argmin(abs(places - x)) for x in xs]
  let reach = max(bars.width, (grid.x.high - grid.x.low) / grid.columns) / 2
  let heights = where(abs(places[nearest] - xs) <= reach, bars.y[nearest], 0)
  _cells_where(flatten(min(heights, 0) < ys and ys < max(heights, 0)))
}

fn _braille_layers(mark, grid) {
  let dots = _on_curve(mark, grid, 2 * grid.columns, 4 * grid.rows) - 1
  if len(dots) == 0 { return [] }
  let (across, up) = (dots % (2 * grid.columns), floor(dots / (2 * grid.columns)))
  let cells = floor(up / 4) * grid.columns + floor(across / 2) + 1
  let codes = _add_up(_dot_bits[2 * (up % 4) + across % 2 + 1], cells, grid.columns * grid.rows)
  [
    _cell_layer(_cells_where(codes == n), _braille[n], mark.inks[1], grid)
    for n in unique(codes[cells])
  ]
}

# The cells that a curve passes through, in a raster of this size.
fn _on_curve(mark, grid, columns, rows) {
  let line = _thinned(mark, grid)
  let (u, v) = (_along(grid.x, line[1]), _along(grid.y, line[2]))
  var (us, vs) = ([u], [v])
  for i in if mark.style == "dots" { [] } else { 2..len(u) } {
    let cells = max(abs(u[i] - u[i - 1]) * columns, abs(v[i] - v[i - 1]) * rows)
    if 1 < cells < inf {
      let t = linspace(0, 1, ceil(min(cells, 1000)) + 1)
      us = push(us, u[i - 1] + t * (u[i] - u[i - 1]))
      vs = push(vs, v[i - 1] + t * (v[i] - v[i - 1]))
    }
  }
  let cells = _raster_cells(concat(us), concat(vs), columns, rows)
  unique(cells[not missing(cells)])
}

fn _print_picture(picture, page, marks, grid, screen) {
  fn centred(v) {
    let line = _cut_to(v, screen.columns)
    let middle = min(grid.margin + 1 + grid.columns / 2, screen.columns - len(line) / 2)
    join([" " for _ in 1..floor(middle - len(line) / 2)], "") + line
  }
  # In colour, gnuplot starts with a form feed, and ends with a line that only resets the colour.
  let reset = if screen.colour { screen.escape + "[0m" } else { "" }
  let drawn = if screen.colour { _in_256_colours(picture[2..len(picture)]) } else { picture }
  let lines = words(drawn, "\n")
  let body = [_without_end_spaces(line) + reset for line in lines if _shows_anything(line, screen)]
  let scales = [
    format("  [{}] {} from {:.4g} to {:.4g}", join(_shades(mark), ""),
      _cut_to(if page.scale.name == "" { "values" } else { page.scale.name }, 36),
      page.scale.low, page.scale.high)
    for mark in filter(_is_shaded, marks)
  ]
  let above = [centred(page.title), _cut_to(page.y, screen.columns)]
  let all_lines = concat(above, body, [centred(page.x)], _legend_lines(page.legend, screen), scales)
  print(join([line for line in all_lines if len(words(line)) > 0], "\n"))
}

fn _legend_lines(legend, screen) {
  var (lines, width) = ([], inf)
  for entry in legend {
    if width + len(entry.text) + 4 > screen.columns {
      lines = push(lines, "")
      width = 0
    }
    let glyph = _painted(_glyph(entry.mark, entry.ink, screen.colour), entry.ink, screen)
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

# The ink as one of the 6 x 6 x 6 colours, which more terminals can show than exact ones.
fn _colour_code(rgb) = format("[38;5;{}m", 16 + floor(rgb * 6 / 256) @ [36, 6, 1])

# gnuplot's own choice among them depends on its version, and the legend has to match.
fn _in_256_colours(picture) {
  var changed = picture
  for rgb in _inks {
    let exact = format("[38;2;{};{};{}m", rgb[1], rgb[2], rgb[3])
    changed = join(words(changed, exact), _colour_code(rgb))
  }
  changed
}

fn _painted(glyph, ink, screen) {
  if not screen.colour { return glyph }
  screen.escape + _colour_code(_cycled(_inks, ink)) + glyph + screen.escape + "[0m"
}
