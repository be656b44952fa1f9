# Counting.

## The number of ways to pick k of n things, which is 0 where k is not from 0 to n. Either may be a
## list or a range. It is exact up to 2^53.
##     sum(choose(10, 0..3))
fn choose(n, k) {
  if kind(n) == "set" { return choose(vector(n), k) }
  if kind(k) == "set" { return choose(n, vector(k)) }
  _require("choose", "n", "a count", n, _is_count)
  _require("choose", "k", "a whole number", k, fn(v) = _is_count(abs(v)))
  if _is_list(n + k) { return [choose(a, b) for (a, b) in zip(n + 0 * k, k + 0 * n)] }
  if k < 0 or k > n { return 0 }
  var ways = 1
  for i in 1..min(k, n - k) {
    # Dividing first, with the remainder apart, keeps each step below the result.
    let (rest, factor) = (ways % i, n - i + 1)
    ways = (ways - rest) / i * factor + rest * factor / i
    if ways == inf { break }
  }
  ways
}

## The product of the whole numbers from 1 to n, which may be a list. Beyond 170 it is inf, and
## lgamma(n + 1) is its logarithm.
##     factorial(5)
fn factorial(n) {
  _require("factorial", "n", "a count", n, _is_count)
  if _is_list(n) { map(factorial, n) } else { prod(vector(1..min(n, 171))) }
}
