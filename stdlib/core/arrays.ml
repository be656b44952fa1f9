# Statistics of arrays, and functions of them that the engine's primitives add up to.

## n evenly spaced numbers from a to b, both ends included.
##     linspace(0, 1, 5)
fn linspace(a, b, n) {
  if n < 0 or n != floor(n) { error(format("linspace: n must be a count, not {}", n)) }
  var points = a + (b - a) * vector(0..n - 1) / max(n - 1, 1)
  if n > 1 { points[n] = b }
  points
}

# How many elements a statistic is taken over, which may not be none.
fn _count_for(statistic, numbers, axis) {
  let count = _extent(numbers, axis)
  if count == 0 { error("an empty list has no " + statistic) }
  count
}

# Gives a reduction its axis back, with length 1, so that it lines up with `numbers`.
fn _aligned(reduced, numbers, axis) {
  if axis == nil { return reduced }
  var lengths = shape(numbers)
  lengths[axis] = 1
  reshape(reduced, lengths)
}

# A statistic that grows in proportion to the numbers, for when their sums or squares have left the
# range of numbers and it has not. They are brought near 1 by a power of two, which rounds nothing.
fn _rescaled(statistic, numbers, axis) {
  let largest = max(abs(numbers), axis = axis)
  let scale = 2^floor(0.99 * log2(_select(0 < largest < inf, largest, 1)))
  scale * statistic(numbers / _aligned(scale, numbers, axis))
}

## The mean: of all elements, or along `axis`, where 1 gives one value per column.
## The mean of booleans is the share that is true. Like `variance`, `std` and `median`, it also
## takes a distribution.
##     mean([[1, 2], [3, 4]], axis = 1)
fn mean(a, axis = nil) {
  if not _is_array(a) and kind(a) == "distribution" { return _first_moment(a) }
  let numbers = _numbers(a)
  let count = _count_for("mean", numbers, axis)
  let average = sum(numbers, axis) / count
  if _is_traced(numbers) or all(abs(average) < inf) { return average }
  _rescaled(fn(scaled) = sum(scaled, axis) / count, numbers, axis)
}

## The mean squared distance from the mean, so dividing by n; `axis` is as in `mean`.
##     variance([1, 2, 3])
fn variance(a, axis = nil) {
  if not _is_array(a) and kind(a) == "distribution" { return _variance_of(a) }
  let plain = _plain_variance(_numbers(a), axis)
  if _is_traced(plain) or all(plain < inf) { plain } else { std(a, axis)^2 }
}

fn _plain_variance(numbers, axis) {
  let count = _count_for("variance", numbers, axis)
  let gaps = numbers - _aligned(sum(numbers, axis) / count, numbers, axis)
  # Centring again takes out the rounding of the mean, so that equal numbers give exactly 0.
  sum((gaps - _aligned(sum(gaps, axis) / count, numbers, axis))^2, axis) / count
}

## The standard deviation: the root of `variance`.
##     std([1, 5])
fn std(a, axis = nil) {
  if not _is_array(a) and kind(a) == "distribution" { return _root(_variance_of(a)) }
  let numbers = _numbers(a)
  let plain = _root(_plain_variance(numbers, axis))
  if _is_traced(plain) or all(1e-15 < plain < inf) { return plain }
  _rescaled(fn(scaled) = sqrt(_plain_variance(scaled, axis)), numbers, axis)
}

# The square root, with a slope of 0 at 0.
fn _root(x) = _select(x > 0, sqrt(_select(x > 0, x, 1)), x)

## The middle number, or the mean of the two middle ones; `axis` is as in `mean`.
## It is nan where one of the numbers is.
##     median([5, 1, 100, 2])
fn median(a, axis = nil) {
  if not _is_array(a) and kind(a) == "distribution" { return _median_of(a) }
  let numbers = _numbers(a)
  let count = _count_for("median", numbers, axis)
  if axis == nil { return _row_medians(reshape(numbers, [1, count]), count)[1] }
  let lengths = shape(numbers)
  let others = [i for i in 1..len(lengths) if i != axis]
  let rows = reshape(transpose(numbers, push(others, axis)), [prod(lengths[others]), count])
  reshape(_row_medians(rows, count), lengths[others])
}

fn _row_medians(rows, n) {
  let middle = _ranked(rows, [ceil(n / 2), floor(n / 2) + 1])
  if n % 2 == 1 { middle[:, 1] } else { middle[:, 1] / 2 + middle[:, 2] / 2 }
}

# sort(row)[places] for a vector, or each row of a matrix; all nan where one of the numbers is.
fn _ranked(numbers, places) {
  if not _is_traced((numbers, places)) { return _sort_partly(double(numbers), places) }
  if len(shape(numbers)) > 1 { return [_ranked(row, places) for row in numbers] }
  let sorted = sort(numbers)
  _select(missing(sorted[len(sorted)]), nan, sorted[places])
}

## `a` where the condition is true and `b` where it is false, element by element.
##     where([1, -2, 3] > 0, "gain", "loss")
fn where(condition, a, b) {
  let truths = _booleans_for("where", condition)
  if _is_array(a) and _is_array(b) { return _select(truths, a, b) }
  if not _is_list(truths) { return if truths { a } else { b } }
  fn spread(v) = if _is_list(v) { v } else { [v for _ in truths] }
  [where(truth, x, y) for (truth, x, y) in zip(truths, spread(a), spread(b))]
}

## x, but no less than `low` and no more than `high`.
##     clamp([-5, 0.5, 5], 0, 1)
fn clamp(x, low, high) {
  if not _is_traced((low, high)) and any(low > high) { error("clamp: low is above high") }
  min(max(x, low), high)
}

## Its argument.
##     identity(3)
fn identity(x) = x

## 1 above 0, and 0 elsewhere.
##     threshold([-1, 0, 2])
fn threshold(x) = (x > 0) + 0

## exp(a) scaled to a sum of 1, without overflow: over all elements, or along `axis`.
##     softmax([1000, 1000])
fn softmax(a, axis = nil) {
  let scores = _numbers(a)
  let weights = exp(scores - _aligned(max(scores, axis = axis), scores, axis))
  weights / _aligned(sum(weights, axis), scores, axis)
}

## Whether a value is missing, that is nil or nan; for a list, whether each item is.
##     missing([1, nan, 3])
fn missing(v) = if _is_array(v) { v != v } else if _is_list(v) { map(missing, v) } else { v == nil }

## Stops with an error unless a and b have one shape, and every |a - b| is at most
## tolerance * max(1, |b|). nan is close to nothing, and an infinity only to itself.
##     assert_close(0.1 + 0.2, 0.3)
fn assert_close(a, b, tolerance = 1e-9) {
  if not same(shape(_numbers(a)), shape(_numbers(b))) {
    error(format("assert_close failed: the shapes are {} and {}", shape(a), shape(b)))
  }
  let (x, y) = (_flatten(a), _flatten(b))
  let close = x == y or (abs(x - y) <= tolerance * max(1, abs(y)) and abs(y) < inf)
  if not all(close) {
    let i = argmin(close)
    let place = if len(x) > 1 { format(" at element {}", i) } else { "" }
    error(format("assert_close failed{}: {} is not within {} of {}", place, x[i], tolerance, y[i]))
  }
}
