import "timing.ml"

let S = examples(array("X"))
report(fn() = kmeans(64, S, start = S.x[1..64], iterations = count), fn(h) = h.fit.objective)
