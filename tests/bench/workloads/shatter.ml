import "timing.ml"

let labels = array("table")
hypothesis Random : 1..64 -> {0, 1} {
  param row in 1..len(labels)
  fn predict(x) = labels[row, x]
}
report(fn() = vc_bounds(Random), fn(bounds) = bounds.lower)
