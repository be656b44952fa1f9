import "timing.ml"

let S = examples(array("X"))
report(fn() = pca(count, S), fn(h) = sum(h.variances))
