# Records laid out in columns.

## A text that shows records as aligned rows under the names of their fields. Numbers that are not
## whole keep `digits` significant digits.
##     print(table([{degree: 1, risk: 0.25}, {degree: 10, risk: 1 / 300}]))
fn table(rows, digits = 6) {
  let names = unique(concat([fields(row) for row in rows]))
  if len(names) == 0 { return "" }
  let columns = [_table_column(rows, name, digits, name == names[len(names)]) for name in names]
  join([join([cells[line] for cells in columns], "  ") for line in 1..len(rows) + 1], "\n")
}

# The heading and the cells, equally wide. Numbers line up on the right, and all else on the left.
fn _table_column(rows, name, digits, is_last) {
  let rounded = format("{{:.{}g}}", digits)
  var cells = [name]
  var numeric = true
  for row in rows {
    let v = if name in fields(row) { row[name] } else { "" }
    let is_number = _is_array(v) and not _is_list(v) and not _is_boolean(v)
    numeric = numeric and (is_number or same(v, "") or same(v, nil))
    let has_fraction = _is_array(v) and any(v != floor(v))
    cells = push(cells, if has_fraction { format(rounded, v) } else { text(v) })
  }
  if is_last and not numeric { return cells }
  let padded = format("{{:{}{}}}", if numeric { ">" } else { "<" }, max(map(len, cells)))
  [format(padded, cell) for cell in cells]
}
