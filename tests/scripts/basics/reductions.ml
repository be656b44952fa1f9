# Reductions run over all elements or along an axis, and take sets, tuples and booleans.
let A = [[1, 9, 4], [7, 2, 4]]
print(sum(A), sum(A, axis = 1), sum(A, axis = 2), sum([]), sum(1..100), sum((1, 2)), sum(5))
print(prod(A, axis = 1), prod([]), prod(1..5))
print(min(A), max(A, axis = 1), min(A, axis = 2), max([1, 5], 3), min(2, -2))
print(argmin(A), argmax(A), argmax(A, axis = 1), argmin([2, 1, 1]))
print(cumsum([1, 2, 3]), cumsum(A), cumsum(A, axis = 1)[2], cumsum([]))
print(mean(A), mean(A, axis = 1), mean([true, false, true, true]))
print(variance([1, 3]), variance(A, axis = 1), std([1, 5]), variance(7))
print(median([3, 1, 2]), median(A), median(A, axis = 1), median(A, axis = 2), median([1, nan, 2]))
print(any(A > 8), all(A > 1), any(A > 8, axis = 2), all(A > 1, axis = 1), any([]), all([]))
print(max([1, nan, 3]), min([nan, 1]))

let cube = reshape(1..24, [2, 3, 4])
assert(same(median(cube, axis = 2), mean(cube, axis = 2)))
assert(same(variance(cube, axis = 1), 36 * ones([3, 4])))
assert(variance(14.62 * ones(1000)) == 0)
assert_close(variance(1e15 + [1, 2, 3]), 2 / 3)
assert(median([1.5e308, 1.5e308]) == 1.5e308)
