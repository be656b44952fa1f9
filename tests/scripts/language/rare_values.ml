# Ragged lists work item by item.
assert(same([1, [2, 3]] * 2, [2, [4, 6]]))
assert(same(-[1, [2, 3]] + [10, 20], [9, [18, 17]]))
assert(same(relu([-1, [2, -3]]), [0, [2, 0]]))

# Lists and sets as members of a set.
let odd = {[1, nil], [2, nil], {1, 2}}
assert([2, nil] in odd and {1, 2} in odd and not ([3, nil] in odd))
assert(index(grid(0, 1, 5), 0.75) == 4)
assert(index({[1, 2], [3, 4]} * {"a", "b"}, ([3, 4], "a")) == 3)

fn local_set() { domain Small = 1..3; size(Small) }
assert(local_set() == 3)

# Factorisations far from 1 in scale.
for scale in [1e-200, 1e200] {
  assert_close(eigen(scale * [[2, 1], [1, 2]]).values / scale, [3, 1])
  assert_close(svd(scale * [[3, 0], [0, -4]]).values / scale, [4, 3])
}
let plane = dataset("iris").x
for A in [zeros([0, 0]), [[1, nan], [nan, 1]], plane] { assert(not attempt(fn() = eigen(A)).ok) }
assert(not attempt(fn() = svd([1, 2])).ok)

# A learner of the classic classes takes 32-bit inputs.
let S = examples(single([1, 2, 3, 4]), [0, 0, 1, 1])
assert(risk(erm(Thresholds, zero_one, S), zero_one, S) == 0)

# Past 2,000 points `memorize` searches its sorted points.
let many = examples(vector(1..2001), vector(1..2001) % 2)
assert(risk(memorize(many), zero_one, many) == 0)
print("ok")
