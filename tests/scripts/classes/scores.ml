# The second label wins above 0; of several scores, the first largest.
let two = member(Linear(real, {"no", "yes"}), w = [1], b = 0)
print(predict(two, [-1, 0, 1]), two(0), two.score(3), margin(two, 3, "no"), probabilities(two, 0))
let three = member(Linear(real, {5, 9, 7}), w = [[0], [1], [1]], b = [0, 0, 0])
print(predict(three, [-1, 0, 1]), three(1), margin(three, -2, 5), margin(three, 2, 7))
let pair = predictor(real, {"a", "b"}, score = fn(x) = [x, 1])
print(predict(pair, [0, 1, 2]), hinge(pair, 0.5, "b"))
print(member(Linear(real^2, real^2, offset = false), w = [[1, 2], [3, 4]])([1, 1]))
