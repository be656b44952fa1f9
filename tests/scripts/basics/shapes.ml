# Making arrays, and changing their shape.
print(shape(3), shape([]), shape(zeros([2, 0])), shape(["a", "b"]), shape([[1], [2, 3]]))
print(zeros(2), ones(3), text(eye(2)), zeros(0), zeros_like([5, 6]), zeros_like(5))
print(linspace(0, 1, 5), linspace(2, 3, 1), linspace(2, 3, 0), linspace(1, -1, 3))
print(text(reshape(1..6, [2, 3])), text(transpose([[1, 2, 3], [4, 5, 6]])), transpose([1, 2]))
print(flatten([[1, 2], [3, 4]]), flatten([[1], [], [[2], 3]]), flatten([["a"], "b"]), flatten(7))
print(concat([1], [], 2..3, 4), concat(["a"], [1]), concat([[1, 2], [3]]), concat())
print(text(concat([[1, 2]], [[3, 4]])), text(concat(eye(2), ones([2, 1]), axis = 2)))
print(text(concat([[1]], [[2, 3]])), concat([true], [], [false]))

assert(linspace(0.1, 0.7, 7)[7] == 0.7 and linspace(0, 1, 11)[4] == 0.3)
assert(transpose(reshape(1..24, [2, 3, 4]), [2, 3, 1])[3, 4, 1] == 12)

# 2^24 + 1 is the first whole number that 32 bits cannot hold.
assert(single([16777217])[1] == 16777216 and single(16777217) == 16777216)
assert((zeros_like(single([1])) + 16777217)[1] == 16777216)
assert((double(single([1])) + 16777216)[1] == 16777217)
