# How marks look in a file. See gnuplot.ml.
#
# Rasters lie on the second pair of axes, which run from 0 to 1 whatever the scale of the first.

let _file_terminals = {
  png: "pngcairo size 900, 600 font 'sans,11'",
  svg: "svg size 900, 600 dynamic background 'white' font 'sans-serif,15'",
  pdf: "pdfcairo size 7.5, 5 pointscale 0.6 font 'sans,13'",
}

let _point_types = {full: [7, 9, 5, 13, 11, 15, 2, 1], hollow: [6, 8, 4, 12, 10, 14, 3, 1]}

fn _file_ending(path) {
  let parts = if kind(path) == "text" { words(lower(path), ".") } else { [] }
  if len(parts) < 2 { "" } else { parts[len(parts)] }
}

fn _picture_path(path) {
  if not (_file_ending(path) in fields(_file_terminals)) {
    error(format("plot: `to` must name a .png, .svg or .pdf file, not {}", path))
  }
  path
}

fn _draw_in_file(marks, frame, page, path) {
  let height = if frame.aspect == nil { 1 } else { clamp(1.5 * frame.aspect, 0.3, 3) }
  let settings = [
    format("set terminal {} noenhanced", _file_terminals[_file_ending(path)]),
    "set border 3 front\nset tics nomirror out scale 0.5\nset format cb '%.10g'\nset clip two",
    "set key outside right top Left reverse samplen 2.5 spacing 1.2",
    "set grid back lt 1 lc rgb '#ececec'",
    format("set x2range [0:1]\nset y2range [{}]", if frame.y.flipped { "1:0" } else { "0:1" }),
    _axis_settings("x", frame.x, 9 * min(1, 1 / height)),
    _axis_settings("y", frame.y, 9 * min(1, height)),
    format("set xlabel {}\nset ylabel {}", _gnuplot_text(page.x), _gnuplot_text(page.y)),
    format("set title {} font ',15'", _gnuplot_text(_cut_to(page.title, 80))),
    if frame.aspect == nil { "" } else { format("set size ratio {}", frame.aspect) },
    _colour_settings(page.scale, frame),
  ]
  let layers = concat([_file_layers(mark, frame) for mark in marks])
  _run_gnuplot(settings, layers, map(_key_entry, page.legend), path)
}

fn _axis_settings(which, axis, few) {
  let (from, to) = if axis.flipped { (axis.high, axis.low) } else { (axis.low, axis.high) }
  let n = if which == "x" and axis.texts != nil { len(axis.texts) } else { 0 }
  let is_crowded = n > 0 and _longest_length(axis.texts) * n > 75
  let manner = if is_crowded { format("rotate by {} right", if n > 20 { 90 } else { 40 }) }
    else { "" }
  join([
    format("set {}range [{:.16e}:{:.16e}]", which, from, to),
    if axis.log { "set logscale " + which } else { "" },
    _tic_setting(which, _tics(axis, few, if is_crowded or n == 0 { 24 } else { 75 }), manner),
  ], "\n")
}

fn _colour_settings(scale, frame) {
  if scale == nil { return "unset colorbox" }
  let is_signed = frame.y.flipped and scale.low < 0 < scale.high
  let reach = max(-scale.low, scale.high)
  let (low, high) = if is_signed { (-reach, reach) } else { (scale.low, scale.high) }
  let palette = if is_signed { "0 '#0072b2', 1 'white', 2 '#d55e00'" }
    else if scale.name == "density" { "0 'white', 1 '#f3cf80', 2 '#e69f00', 3 '#d55e00'" }
    else { "0 '#fffbe0', 1 '#9fd8c0', 2 '#2f93c0', 3 '#14286e'" }
  join([
    format("set palette defined ({})\nset cbrange [{:.16e}:{:.16e}]", palette, low, high),
    "set key below horizontal height 1\nset cblabel " + _gnuplot_text(_cut_to(scale.name, 60)),
  ], "\n")
}

fn _file_style(mark, ink, size = 1) {
  let (style, colour) = (mark.style, _rgb(_cycled(_inks, ink)))
  let shapes = if _is_hollow(mark) { _point_types.hollow } else { _point_types.full }
  let point = format("pt {} ps {}", _cycled(shapes, ink), size)
  let dashes = _cycled(["solid", "(16, 7)", "(34, 7, 8, 7)", "(9, 5)"], mark.turn)
  let line = format("lw 2.6 dt {} {}", dashes, colour)
  if style == "points" { format("with points {} lw 1.3 {}", point, colour) }
  else if style == "joined" { format("with linespoints {} {}", point, line) }
  else if style == "line" { "with lines " + line }
  else if style == "tree" { "with lines lw 1.3 " + colour }
  else if style == "dots" { "with points pt 7 ps 0.25 " + colour }
  else if style == "bars" { format("with boxes {} fill transparent solid 0.45 border", colour) }
  else { format("with boxes {} fill solid noborder", _rgb(_tint(_cycled(_inks, ink)))) }
}

fn _key_entry(entry) {
  let mark = if entry.mark.style == "dots" { with(entry.mark, style = "tree") } else { entry.mark }
  format("keyentry {} title {}", _file_style(mark, entry.ink), _gnuplot_text(entry.text))
}

fn _regions_layer(mark) {
  let tints = [push(_tint(_cycled(_inks, ink)), 255) for ink in mark.inks]
  let colours = push(tints, [255, 255, 255, 0])
  let pixels = colours[flatten(where(missing(mark.z), len(colours), mark.z))]
  _raster_layer(reshape(transpose(pixels), concat([4], shape(mark.z))))
}

fn _file_layers(mark, frame) {
  if mark.style == "plane" {
    return [if mark.labels == nil { _raster_layer([mark.z]) } else { _regions_layer(mark) }]
  }
  if mark.style in {"points", "dots"} { return _point_layers(mark, frame) }
  let columns = if mark.style == "bars" { [mark.x, mark.y, mark.width + 0 * mark.x] }
    else { _thinned(mark, frame) }
  [_table_layer(columns, _file_style(mark, mark.inks[1]))]
}

fn _point_layers(mark, frame) {
  let (columns, rows) = (300, 210)
  let points = _visible_points(mark, frame, columns, rows)
  let (x, y, z) = (points.x, points.y, points.z)
  if len(x) > _most_points { return [_cloud_layer(points, _is_shaded(mark), columns, rows)] }
  let size = clamp(3.2 / max(len(x), 1)^0.22, 0.4, 1.2)
  if _is_shaded(mark) {
    # A rim keeps the palest points in sight.
    return [
      _table_layer([x, y], format("with points pt 7 ps {} lc rgb '#555555'", 1.3 * size + 0.15)),
      _table_layer([x, y, z], format("with points pt 7 ps {} lc palette", 1.3 * size)),
    ]
  }
  [
    _table_layer([x[z == i], y[z == i]], _file_style(mark, mark.inks[i], size))
    for i in 1..len(mark.inks)
  ]
}

# Each cell has the mean colour of its points, and is the more opaque the more of them it holds.
fn _cloud_layer(points, is_shaded, columns, rows) {
  let cells = columns * rows
  if is_shaded {
    let means = _add_up(points.z, points.cell, cells) / _tally(points.cell, cells)
    return _raster_layer(reshape(means, [1, rows, columns]))
  }
  let k = len(points.inks)
  let counts = reshape(_tally(points.cell + cells * (points.z - 1), k * cells), [k, cells])
  let total = sum(counts, axis = 1)
  let colours = transpose([_cycled(_inks, ink) for ink in points.inks]) @ counts / max(total, 1)
  let opacity = where(total > 0, 110 + 145 * log(max(total, 1)) / log(max(max(total), 2)), 0)
  _raster_layer(reshape(push(colours, opacity), [4, rows, columns]))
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
