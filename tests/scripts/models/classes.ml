# A hypothesis of every kind of class, each with a sample to try it on. tests/unit/models.c puts
# these through export_c and hypo_predict as well.

let iris = dataset("iris")
let line = examples(linspace(0.1, 3, 30), sin(linspace(0.1, 3, 30)))
let cut_line = examples(linspace(0, 1, 30), sin(9 * linspace(0, 1, 30)) > 0)
let plane = examples([[sin(i), cos(3 * i)] for i in 1..40], [sin(i) + cos(3 * i) > 0.2 for i in 1..40])

domain Customer = {age: 18..90, city: {"Kiel", "Hà Nội", "a \"b\" */ ??/"}, member: {false, true}}
let customers = examples(
  [{age: 18 + 2 * i, city: Customer.city[1 + i % 3], member: i % 2 == 0} for i in 1..30],
  [if i % 3 == 0 or i > 24 { "leaves" } else { "stays" } for i in 1..30], domain = Customer)
let with_gaps = examples([[1, nan], [2, 5], [nan, 7], [4, 1], [6, 2], [3, nan]], [0, 0, 0, 1, 1, 0])
let animals = examples(["cat", "dog", "eel", "dog"], ["fur", "fur", "skin", "fur"])
let bits = examples([[1, 0, 1], [1, 0, 0], [0, 0, 1], [1, 1, 1]], [1, 1, 0, 0])
let pictures = examples([reshape(sin(i * vector(1..36)), [6, 6]) for i in 1..12], [i % 3 for i in 1..12], labels = 0..2)

network Small : iris.domain -> iris.labels { input |> dense(8, relu) |> dense(3) }

network Eye : pictures.domain -> 0..2 { input |> conv(2, 3, relu) |> max_pool(2) |> dropout(0.5) |> dense(3) }
network Reader : pictures.domain -> real { input |> recurrent(4) |> layer_norm() |> dense(1) }

hypothesis Coder : real^2 -> real^2 {
  fn encode(x) = dense(x, 5, tanh)
  fn decode(z) = dense(z, 2)
  fn predict(x) = decode(encode(x))
}

hypothesis Cuts : real -> {false, true} {
  param t in grid(0, 1, 11)
  param side in {"left", "right"}
  fn predict(x) = if side == "left" { x < t } else { x > t }
}

hypothesis Noisy : real -> real {
  param w in real^2
  param sd in positive
  fn distribution(x) = normal(w[1] + w[2] * x, sd)
}

hypothesis Probit : real^2 -> {false, true} {
  param w in real^2
  fn distribution(x) {
    let p = cdf(normal(0, 1), w @ x)
    categorical([1 - p, p], [false, true])
  }
}

let flowers = erm(Linear, cross_entropy, iris, l2 = 0.01)
let table_of_sines = sin(vector(1..1000))
let kinds = [
  ("softmax", flowers, iris),
  ("halfspace", erm(Linear, hinge, plane, l2 = 0.1), plane),
  ("no offset", erm(Linear(real, real, offset = false), squared, line), line),
  ("polynomial", erm(Polynomial(3), squared, line), line),
  ("records", erm(Linear, cross_entropy, customers, l2 = 0.01), customers),
  ("finite class", erm(Cuts, zero_one, cut_line), cut_line),
  ("thresholds", erm(Thresholds, zero_one, cut_line), cut_line),
  ("intervals", erm(Intervals, zero_one, cut_line), cut_line),
  ("unions", erm(IntervalUnions(2), zero_one, cut_line), cut_line),
  ("boxes", erm(Boxes(2), zero_one, plane), plane),
  ("stumps", erm(Stumps, zero_one, customers), customers),
  ("conjunctions", erm(Conjunctions(3), zero_one, bits), bits),
  ("all functions", erm(AllFunctions(animals.domain, animals.labels), zero_one, animals), animals),
  ("listed functions", erm(Finite(real, {0, 1}, [fn(x) = x > 0.9, fn(x) = x < 0.3]), zero_one, cut_line), cut_line),
  ("captured array", predictor(real, real, fn(x) = table_of_sines[ceil(300 * x)]), line),
  ("captured hypothesis", predictor(iris.domain, real^3, fn(x) = probabilities(flowers, x)), iris),
  ("constant", predictor(real, {"a", "b"}, fn(x) = "b"), line),
  ("network", adam(Small, cross_entropy, iris, epochs = 3), iris),
  ("convolution", member(Eye), pictures),
  ("recurrence", member(Reader), pictures),
  ("graph", member(Graph(2, [(0, 3), (1, 3), (2, 3), (3, 4), (1, 4), (4, 3)], [4], tanh, steps = 3)), plane),
  ("autoencoder", member(Coder), plane),
  ("regression with noise", member(Noisy, w = [1, 2], sd = 0.5), line),
  ("probit", member(Probit, w = [1, -2]), plane),
  ("imputed", pipeline(impute, standardize, erm(Linear, cross_entropy, l2 = 0.1))(with_gaps), with_gaps),
  ("imputer", impute(customers), customers),
  ("memorize", memorize(animals, "fur"), animals),
  ("naive Bayes", naive_bayes(customers), customers),
  ("lda", lda(iris), iris),
  ("adaboost", adaboost(Stumps, plane, rounds = 5), plane),
  ("rank", rank(Linear(real), line, l2 = 0.1), line),
  ("knn", knn(3, iris), iris),
  ("knn by a k-d tree", knn(5, examples(sin(vector(1..3000)), cos(vector(1..3000)))), line),
  ("knn by a screen", knn(5, examples(reshape(sin(vector(1..108000)^2), [3000, 6, 6]), vector(1..3000) % 3)), pictures),
  ("knn regression", knn(2, line), line),
  ("tree", tree(customers, depth = 3), customers),
  ("regression tree", tree(line, depth = 4), line),
  ("kernel ridge", kernel_ridge(rbf(0.5), line, l2 = 0.1), line),
  ("kernel svm", kernel_svm(rbf(0.5), plane, l2 = 0.01), plane),
  ("pca", pca(2, iris), iris),
  ("kmeans", kmeans(3, iris), iris),
]
