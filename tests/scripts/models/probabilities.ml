# What is saved beside predictions: probabilities, many memorised points, and hashes of rows.

fn again(h) {
  save(h, args[1] + "/h.model")
  load(args[1] + "/h.model")
}

let odds = member(Linear(real, {"no", "yes"}), w = [log(3)], b = 0)
let S = examples([0, 1, 2, nan], ["no", "yes", "yes", "no"])
let chances = again(probabilities(pipeline(impute, fn(T) = odds)(S)))
assert_close(predict(chances, S), [[0.5, 0.5], [0.25, 0.75], [0.1, 0.9], [0.25, 0.75]])
print(chances.output_names)
print(attempt(fn() = probabilities(member(Polynomial(1)))).error)
print(attempt(fn() = probabilities(predictor(real, {0, 1}, fn(x) = 1))).error)

let points = shuffle([{n: n, side: side} for n in 1..1100 for side in ["left", "right"]])
fn name_of(x) = if (x.n % 3 == 0) == (x.side == "left") { "a" } else { "b" }
let memory = memorize(examples(points, map(name_of, points), labels = {"a", "b", "new"}), "new")
let strangers = [{n: n, side: "left"} for n in [0, 1.5, 1101]]
for h in [memory, again(memory)] {
  assert(same(predict(h, examples(points)), map(name_of, points)))
  print(predict(h, strangers), h({n: 1, side: "left"}), h({n: 1100, side: "right"}))
}

let iris = dataset("iris")
let copies = examples([x for (x, _) in iris], iris.y)
print(attempt(fn() = validate(again(lda(iris)), zero_one, copies)).ok)
