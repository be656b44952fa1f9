import "timing.ml"

let H = Linear(real^5, {0, 1})
let samples = [examples(X, y, labels = {0, 1}) for (X, y) in zip(array("X"), array("y"))]
report(fn() = repeat(samples, fn(S) = erm(H, cross_entropy, S, l2 = 0.005).fit.objective), mean)
