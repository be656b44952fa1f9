# Preparing the columns of a table.

## The map into real^dim(X) that gives each feature of S mean 0 and variance 1. A constant feature
## becomes 0. It has h.centre and h.spread.
##     standardize(examples([[1, 5], [3, 5]]))([2.5, 5])
algorithm standardize(S) {
  let rows = _rows(S)
  let shares = S.weights / sum(S.weights)
  # Measured from the first row, a constant column is exactly 0 and a large offset costs no digits.
  let gaps = rows - rows[1]
  let shift = shares @ gaps
  let spread = sqrt(shares @ (gaps - shift)^2)
  member(_Standardized(S.domain), centre = rows[1] + shift, spread = spread)
}

hypothesis _Standardized(X) : X -> real^dim(X) {
  param centre in real^dim(X)
  param spread in interval(0, inf)^dim(X)
  fn predict(x) = (features(X, x) - centre) * where(spread > 0, 1 / spread, 0)
}

## The map that fills each missing cell of a point: with the median of its column in S, or where
## the column's set is finite with its commonest value. h.fill is the point of those values.
##     impute(examples([1, nan, 2, 9]))(nan)
algorithm impute(S) {
  if len(S) == 0 { error("the sample is empty") }
  let parts = _cell_sets(S.domain)
  let fill = [_usual_cell(column(S, i), S.weights, parts[i]) for i in 1..len(parts)]
  member(_Imputed(S.domain), fill = _point(S.domain, fill))
}

hypothesis _Imputed(X) : X -> X {
  let takes_missing = true
  param fill in X
  fn predict(x) {
    let cells = _cells(X, x)
    _point(X, where(cells == cells, cells, _cells(X, fill)))
  }
}

fn _usual_cell(values, weights, part) {
  let (name, X, coded) = part
  let present = not missing(values)
  if not any(present) { error(format("impute: every cell of {} is missing", name)) }
  let cells = if coded { [index(X, v) for v in values[present]] } else { values[present] + 0 }
  if size(X) == inf and min(weights) == max(weights) { return median(cells) }
  let order = argsort(cells)
  let sorted = cells[order]
  let below = cumsum(weights[present][order])
  let n = len(sorted)
  if size(X) == inf {
    return (sorted[argmax(below >= below[n] / 2)] + sorted[argmax(below > below[n] / 2)]) / 2
  }
  let ends = push(sorted[1..n - 1] != sorted[2..n], true)
  let totals = below[ends]
  sorted[ends][argmax(totals - concat([0], totals[1..len(totals) - 1]))]
}
