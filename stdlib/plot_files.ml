# How marks look in a file. See gnuplot.ml.

fn _file_settings(frame, page) {
  let aspect = (frame.y.high - frame.y.low) / (frame.x.high - frame.x.low)
  let title = _gnuplot_text(if page.title == nil { "" } else { _cut_to(page.title, 80) })
  let settings = [
    "set key outside right top Left reverse samplen 2.5 spacing 1.2",
    "set grid back lt 1 lc rgb '#ececec'",
    format("set xlabel {}\nset ylabel {}", _gnuplot_text(page.x), _gnuplot_text(page.y)),
    format("set title {} font ',15'", title),
    if frame.y.flipped and 0.25 <= aspect <= 4 { format("set size ratio {}", aspect) } else { "" },
  ]
  let scale = page.scale
  if scale == nil { return push(settings, "unset colorbox") }
  let is_signed = frame.y.flipped and scale.low < 0 < scale.high
  let reach = max(-scale.low, scale.high)
  let (low, high) = if is_signed { (-reach, reach) } else { (scale.low, scale.high) }
  let palette = if is_signed { "0 '#0072b2', 1 'white', 2 '#d55e00'" }
    else if scale.name == "density" { "0 'white', 1 '#f3cf80', 2 '#e69f00', 3 '#d55e00'" }
    else { "0 '#fffbe0', 1 '#9fd8c0', 2 '#2f93c0', 3 '#14286e'" }
  concat(settings, [
    format("set palette defined ({})\nset cbrange [{:.16e}:{:.16e}]", palette, low, high),
    "set key below horizontal height 1\nset cblabel " + _gnuplot_text(_cut_to(scale.name, 60)),
  ])
}

fn _file_style(mark, ink, size = 1) {
  let (style, colour) = (mark.style, _rgb(_cycled(_inks, ink)))
  let shapes = if _is_hollow(mark) { _shapes.hollow } else { _shapes.full }
  let point = format("pt {} ps {}", _cycled(shapes, ink), size)
  let dashes = _cycled(["solid", "(12, 6)", "(3, 5)", "(14, 5, 3, 5)"], mark.turn)
  let line = format("lw 2.2 dt {} {}", dashes, colour)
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

fn _file_layers(mark, frame, scale) {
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
  let points = _visible(mark, frame, columns, rows)
  let (x, y, z) = (points.x, points.y, points.z)
  if len(x) > _most_points { return [_cloud_layer(points, _is_shaded(mark), columns, rows)] }
  let size = clamp(3.2 / max(len(x), 1)^0.22, 0.4, 1.2)
  if _is_shaded(mark) {
    return [
      _table_layer([x, y, z], format("with points pt 7 ps {} lc palette", size)),
      _table_layer([x, y], format("with points pt 6 ps {} lw 0.8 lc rgb '#333333'", size)),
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
    let means = _totals(points.cell, points.z, cells) / _tally(points.cell, cells)
    return _raster_layer(reshape(means, [1, rows, columns]))
  }
  let k = len(points.inks)
  let counts = reshape(_tally(points.cell + cells * (points.z - 1), k * cells), [k, cells])
  let total = sum(counts, axis = 1)
  let colours = transpose([_cycled(_inks, ink) for ink in points.inks]) @ counts / max(total, 1)
  let opacity = where(total > 0, 110 + 145 * log(max(total, 1)) / log(max(max(total), 2)), 0)
  _raster_layer(reshape(push(colours, opacity), [4, rows, columns]))
}
