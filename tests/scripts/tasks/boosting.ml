# No stump parts the middle from both ends. The first gets 1/3 wrong; reweighted, the next 1/4 and
# the third 1/6, and the three together make no mistake.
let S = examples([1, 2, 3], [0, 1, 0])
let h = adaboost(Stumps, S, rounds = 3)
assert_close(h.says, log([2, 3, 5]) / 2)
print(predict(h, S), len(iterates(adaboost(Stumps, rounds = 3), S)))
print(adaboost(Stumps, examples([1, 2], [0, 1]), rounds = 9).fit)
let three = examples(vector(1..6), ["a", "a", "b", "b", "c", "c"])
print(risk(adaboost(Stumps, three, rounds = 10), zero_one, three))
