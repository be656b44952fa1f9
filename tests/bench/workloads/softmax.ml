import "timing.ml"

let S = examples(array("X"), array("y"), labels = 0..9)
let test = examples(array("X_test"), array("y_test"), labels = 0..9)
let H = class_for(Linear, S)
let start = single(zeros_like(initial(H)))
report(
  fn() = erm(H, cross_entropy, S, l2 = 1e-4, start = start, iterations = 100),
  fn(h) = 1 - risk(h, zero_one, test),
)
