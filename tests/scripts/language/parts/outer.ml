import "inner.ml"
fn twice(x) = 2 * x
bump()
