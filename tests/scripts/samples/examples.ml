# Sets that are not given are inferred from the values.
let S = examples([[1, 2], [3, 4], [5, 6]], [7, -1, 7])
assert(same(S.domain, real^2) and same(S.labels, {-1, 7}))
assert(same(S[2], ([3, 4], -1)))
assert(same(examples([1, 2, 3], [1, 2, 3]).labels, real))
assert(same(examples([1, 2], ["b", "a"]).labels, {"a", "b"}))
assert(same(examples([1, 2], [true, true]).labels, {false, true}))

let people = examples([{age: 30, town: "Kiel"}, {town: "Hanoi", age: 40}, {age: nil, town: nil}])
assert(same(column(people, "town"), ["Kiel", "Hanoi", nil]))
assert(same(complete(people).x, [[30, 0, 1], [40, 1, 0]]))
assert(same(examples([(1, "a"), (2, "b")]).x, [[1, 1, 0], [2, 0, 1]]))
assert(len(examples([])) == 0)
print("ok")
