# Changing the columns of a sample, and counting and grouping by them.

fn refusal(f) = print(attempt(f).error)

write(args[1] + "/t.csv", [
  {id: "a", size: 1, city: "Kiel", rooms: 2, price: 10},
  {id: "b", size: nan, city: "Bonn", rooms: 3, price: 100},
  {id: "c", size: 4, city: nil, rooms: 8, price: 1000},
  {id: "d", size: 9, city: "Kiel", rooms: 3, price: 10},
])
let S = read(args[1] + "/t.csv", label = "price", keep = "id")

# New columns go last and changed ones stay in place; ids, labels and weights follow their rows.
let part = weighted(S, [1, 2, 3, 4])[[4, 2, 3]]
let T = with(part, each = fn(x) = x.size / x.rooms, city = nil, size = ["l", nil, "m"])
print(T)
print(T.weights)
print(with(S, price = column(S, "price") > 50, rooms = nil)[2])
print(with(S, price = fn(x) = 2 * x.rooms).y, column(with(S, n = 1..4), "n"))
print(with(S, size = fn(x) = [x.rooms, -x.rooms])[3])

refusal(fn() = with(S, area = [1, 2]))
refusal(fn() = with(S, area = 1))
refusal(fn() = with(S, area = [1, 2, inf, 4]))
refusal(fn() = with(S, area = nil))
refusal(fn() = with(S, price = nil))
refusal(fn() = with(examples([1, 2]), area = [1, 2]))

# The rows are still known, and so are those that a column was learned from.
let iris = dataset("iris")
let (train, test) = split(iris, 0.5)
fn widened(S) = with(S, area = fn(x) = x.petal_length * x.petal_width)
let h = tree(widened(train), depth = 2)
let stacked = split(with(iris, guess = tree(iris)), 0.5)
print([attempt(fn() = validate(g, zero_one, U)).ok for (g, U) in [
  (h, widened(test)), (h, widened(train)), (tree(stacked[1]), stacked[2]),
]])

# A function may pass missing cells on to impute. The median of the roots 1, 2 and 3 is 2.
fn root(x) = {root: sqrt(x.size), city: x.city}
print(column(transform(root, S), "root"), column(transform(root, S), "city"))
let filled = pipeline(mapping(root), impute, mapping(fn(x) = x.root))
print(predict(filled(S), S), predict(filled(complete(S)), S))

# They never reach a stage that cannot take them, though a function may leave them out.
let by_rooms = pipeline(mapping(fn(x) = x.rooms), tree)(S)
let by_size = pipeline(mapping(fn(x) = x.size), tree)(S[[1, 3, 4]])
let by_test = pipeline(mapping(fn(x) = x.size > 2), tree)(complete(S))
print(predict(by_rooms, S), [attempt(fn() = predict(g, S)).ok for g in [by_size, by_test]])
save(by_size, args[1] + "/h.model")
print(attempt(fn() = predict(load(args[1] + "/h.model"), S)).ok)

# Weights are in the original units through a mapping and through a pipeline within a pipeline.
let line = examples([{a: 1}, {a: 2}, {a: 6}], [3, 6, 18])
for first in [mapping(fn(x) = {a: 10 * x.a}), pipeline(impute, standardize)] {
  assert_close(coefficients(pipeline(first, erm(Linear, squared))(line))[1].weight, 3)
}

print(column(filter(fn(z) = z[2] > 50, S), "id"), len(filter(fn(z) = false, S)))
print(counts(column(S, "city")))
print(counts([nan, 2, nan]), counts([]))
print([(rooms, column(part, "id")) for (rooms, part) in groups(S, "rooms")])
print([(city, len(part)) for (city, part) in groups(S, "city")])

# The classic tree for iris has leaves of 50, of 49 in 54, and of 45 in 46.
print(rules(pipeline(impute, tree(depth = 2))(iris)))
print(rules(tree(line, depth = 0)))

# Classes that are written 0, 1, 2 are real labels until they are declared.
let coded = examples([1, 2, 3, 4], [0, 1, 2, 2])
refusal(fn() = risk(knn(2, coded), zero_one, coded))
assert(risk(tree(coded), zero_one, coded) == 0)

# A compiled function treats a missing text as the interpreter does.
let trips = examples([{from: a, to: b} for a in ["Bonn", "Kiel", nil] for b in ["Kiel", "Ulm", nil]])
for f in [
  fn(x) = {a: missing(x.from), b: nil != x.to, c: x.from == x.to, d: x.from != "Kiel"},
  fn(x) = {a: x.from in {"Bonn", "Kiel"}, b: x.from in {"Bonn", "Ulm"}, c: x.to in ["Ulm"]},
  fn(x) = {a: if missing(x.from) { "none" } else { x.from }, b: if x.to == "Ulm" { x.from } else { x.to }},
] {
  save(mapping(f, trips), args[1] + "/h.model")
  for g in [f, load(args[1] + "/h.model")] {
    assert(text([x for x in transform(g, trips)]) == text([f(x) for x in trips]))
  }
}
