# Sorting is stable, puts what is missing last, and orders lists and tuples item by item.
print(sort([3, nan, -inf, 1]), sort([3, nan, 1, 4], descending = true), sort([]), sort({2, 1}))
print(argsort([2, 1, 2, 1]), argsort([2, 1, 2, 1], descending = true), argsort([]))
print(sort([true, false]), sort(single([2, 1])), sort(["b", nil, "B", "ab", "a"]))
print(sort([(2, "a"), (1, "z"), (1, "b")]), text(sort([[2, 1], [1, 5], [1]])))
print(sort(["pear", "fig", "kiwi", "banana"], by = len, descending = true))
print(reverse([1, 2, 3]), reverse([]), reverse(1..2), reverse(["a", 1]))
print(unique([3, 1, 3, nan, 0, -0, nan]), unique(["b", "a", "b"]), unique([]), unique([true, true]))
print(unique([(1, 2), (1, 2), {a: 1}, {a: 1}]), text(unique([[1, 2], [3, 4], [1, 2]])))

# Multiplying by 7919 permutes the remainders of the prime 100003.
let shuffled = 7919 * vector(1..100002) % 100003
assert(same(sort(shuffled), vector(1..100002)))
assert(same(shuffled[argsort(shuffled)], vector(1..100002)))
assert(same(unique(concat(shuffled, reverse(shuffled))), shuffled))
let halves = reshape(shuffled, [2, 50001])
assert(same(median(halves, axis = 1), mean(halves, axis = 1)))

# Texts that start alike, and more distinct ones than a first table holds.
let names = [format("sample {:04d}", i) for i in 1..2000]
assert(same(sort(reverse(names)), names) and same(sort(names, descending = true), reverse(names)))
assert(same(unique(concat(names, names)), names))
assert(same(reverse([[1, 2], [3, 4]]), [[3, 4], [1, 2]]) and same(unique([1, "a", true]), [1, "a"]))
