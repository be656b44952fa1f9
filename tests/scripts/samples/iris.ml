# The means of each species are those in Fisher's paper of 1936.
let iris = dataset("iris")
assert(len(iris) == 150 and same(iris.labels, {"setosa", "versicolor", "virginica"}))
assert_close(mean(iris[1..50].x, axis = 1), [5.006, 3.428, 1.462, 0.246])
assert_close(mean(iris[51..100].x, axis = 1), [5.936, 2.770, 4.260, 1.326])
assert_close(mean(iris[101..150].x, axis = 1), [6.588, 2.974, 5.552, 2.026])
print("ok")
