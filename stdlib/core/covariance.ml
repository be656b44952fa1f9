# How numbers vary together.

## The covariance matrix of the columns of a matrix, or of the outcomes of a distribution; or as
## covariance(a, b), the covariance of two lists. It divides by n, as `variance` does.
##     covariance([[0, 0], [1, 2], [2, 1]])
fn covariance(a, b = nil) {
  let wanted = "covariance takes two equally long lists, or a matrix"
  if b != nil {
    if len(shape(a)) != 1 or not same(shape(a), shape(b)) { error(wanted) }
    return covariance(transpose([a, b]))[1, 2]
  }
  if kind(a) == "distribution" {
    if _law(a) == _multinormal_law { return a.covariance }
    let centre = _first_moment(a)
    return expectation(a, fn(z) = outer(z - centre, z - centre))
  }
  if not _is_array(a) or len(shape(a)) != 2 { error(wanted) }
  let gaps = a - mean(a, axis = 1)
  transpose(gaps) @ gaps / len(a)
}

## Pearson's correlation of two lists of numbers, from -1 to 1.
##     correlation([1, 2, 3, 4], [1, 3, 2, 4])
fn correlation(a, b) {
  fn direction(v) {
    if not _is_array(v) or not same(shape(v), [len(a)]) or len(v) < 2 {
      error("correlation takes two equally long lists of at least two numbers")
    }
    if not all(abs(v) < inf) { error("correlation: a number is missing or infinite") }
    # Measured from the first number, a large offset costs no digits.
    let gaps = double(v + 0) - v[1]
    if all(gaps == 0) { error("correlation: a list whose numbers are all equal has none") }
    let scaled = gaps / max(abs(gaps))
    (scaled - mean(scaled)) / norm(scaled - mean(scaled))
  }
  clamp(direction(a) @ direction(b), -1, 1)
}
