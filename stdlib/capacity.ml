# The capacity of a class: labellings, VC dimension, Rademacher complexity and covering numbers.

# {value, reason, assumed}: the logarithm of a bound on the labellings of m points.
fn _log_growth(H, m) = {value: log_size(H), reason: "the size of the class", assumed: false}

# {log_number, convex, prediction_range, reason}. The range is [low, high], or nil.
fn _covering(H, radius) = {
  log_number: log_size(H), convex: false, prediction_range: nil, reason: "the size of the class"
}
