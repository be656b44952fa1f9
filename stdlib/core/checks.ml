# Checks of arguments that many files share. `name` is the argument as the message shows it.

fn _at_least_one(name, n) {
  if kind(n) != "number" or not (n >= 1 and n % 1 == 0) {
    error(format("{} must be a whole number from 1, not {}", name, n))
  }
  n
}

fn _at_least_zero(name, n) = if same(n, 0) { 0 } else { _at_least_one(name, n) }

fn _above_zero(name, x) {
  if kind(x) != "number" or not (0 < x < inf) { error(format("{} must be a number above 0, not {}", name, x)) }
}
